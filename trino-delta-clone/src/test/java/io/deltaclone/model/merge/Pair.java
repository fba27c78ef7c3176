package io.deltaclone.model.merge;

import com.google.common.collect.ImmutableMultiset;
import com.google.common.collect.Iterables;
import com.google.common.collect.Multiset;
import com.google.common.hash.Hashing;
import io.deltaclone.testing.FrugalClient;
import io.deltaclone.testing.Lake;
import io.deltaclone.testing.TableScanner;
import io.deltaclone.testing.Workbench;
import io.trino.Session;
import io.trino.spi.QueryId;
import io.trino.testing.MaterializedResult;
import io.trino.testing.QueryFailedException;

import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.Optional;
import java.util.Random;
import java.util.Set;
import java.util.function.Function;
import java.util.stream.IntStream;
import java.util.stream.Stream;

import static org.assertj.core.api.Assertions.assertThat;

/**
 * A table {@code src} and its clone {@code dev} in a schema of their own, beside what the model holds of them.
 */
final class Pair
{
    final Random random;
    final String schema;
    final boolean keyed;
    final Side source;
    final Side clone;
    final List<String> statements = new ArrayList<>();
    // The last state that the two had in common
    State base;
    boolean sourceCompacted;
    // The source's version that the last publish made, and whether the base is still that publish's
    int lastPublish;
    boolean baseIsLastPublish;
    // From then on, any earlier version may lack its files
    boolean vacuumed;

    private final Lake lake;
    private final FrugalClient client;
    private final TableScanner scanner;
    private final Multiset<Situation> met;

    private Pair(Lake lake, Session session, int seed, Multiset<Situation> met)
    {
        this.lake = lake;
        this.client = new FrugalClient(lake, session);
        this.scanner = new TableScanner(lake.runner(), session);
        this.met = met;
        this.schema = session.getSchema().orElseThrow();
        // Random's first values are alike for neighbouring seeds
        this.random = new Random(Hashing.murmur3_128().hashInt(seed).asLong());
        this.keyed = seed % 2 == 1;

        String properties = "change_data_feed_enabled = true, checkpoint_interval = 5, deletion_vectors_enabled = " + (seed % 4 >= 2)
                + (keyed ? ", row_key = ARRAY['id']" : "")
                + (random.nextBoolean() ? ", partitioned_by = ARRAY['p']" : "")
                + (random.nextBoolean() ? ", column_mapping_mode = '%s'".formatted(seed % 3 == 1 ? "id" : "name") : "");
        run("CREATE TABLE src (id integer, v integer, p varchar) WITH (%s)".formatted(properties));
        this.source = new Side("src", Workbench.localPath(scanner.location("src")));
        source.record(new State(Set.of(Row.KEY, "v", "p"), ImmutableMultiset.of()), Optional.empty());
        for (int file = 0; file < 2; file++) {
            State filled = source.state().withRows(Stream.concat(source.state().rows().stream(), firstRows(file).stream()));
            run(Edits.insertion(source, firstRows(file)));
            source.record(filled, Optional.empty());
        }
        run("CALL system.%s_clone('%2$s.src', '%2$s.dev')".formatted(seed % 3 == 0 ? "deep" : "shallow", schema));
        this.clone = new Side("dev", Workbench.localPath(scanner.location("dev")));
        clone.record(source.state(), Optional.empty());
        base = source.state();
    }

    static Pair create(Lake lake, String catalog, int seed, Multiset<Situation> met)
    {
        return new Pair(lake, lake.newSchema(catalog), seed, met);
    }

    // Without a key, each row has a copy in the other file.
    private List<Row> firstRows(int file)
    {
        return IntStream.range(0, 4)
                .mapToObj(id -> Row.of(List.of(Row.KEY, "v", "p"), List.of(keyed ? 4 * file + id : id, 0, id % 2 == 0 ? "a" : "b")))
                .toList();
    }

    /**
     * Runs a statement that is to give one side this state and leave the other's, and compares both with the model.
     *
     * @return whether it succeeded
     */
    boolean change(String sql, Refusals refusals, Side side, State expected)
    {
        Optional<QueryId> query = attempt(sql, refusals, client::executeForId);
        for (Side each : List.of(source, clone)) {
            if (query.isPresent()) {
                each.record(each == side ? expected : each.state(), query);
            }
            assertThat(each.hasVersion(each.version() + 1)).as("a commit to %s by a refused statement", each).isFalse();
            check(each);
        }
        return query.isPresent();
    }

    void check(Side side)
    {
        MaterializedResult found = scanner.scan(side.name);
        assertThat(found.getColumnNames()).as("columns of %s", side).containsExactlyInAnyOrderElementsOf(side.state().columns());
        assertThat(Row.allOf(found)).as("rows of %s", side).containsExactlyInAnyOrderElementsOf(side.state().rows());
    }

    void run(String sql)
    {
        query(sql, Refusals.NONE);
    }

    Optional<MaterializedResult> query(String sql, Refusals refusals)
    {
        return attempt(sql, refusals, client::execute);
    }

    private <T> Optional<T> attempt(String sql, Refusals refusals, Function<String, T> execute)
    {
        statements.add(sql);
        try {
            T result = execute.apply(sql);
            assertThat(refusals.required()).as("it should have been refused with one of %s", refusals.codes()).isFalse();
            return Optional.of(result);
        }
        catch (QueryFailedException e) {
            String code = lake.errorCode(e).getName();
            if (!refusals.codes().contains(code)) {
                throw new AssertionError("it was refused with %s: %s".formatted(code, e.getMessage()), e);
            }
            statements.add(statements.removeLast() + " /* " + code + " */");
            return Optional.empty();
        }
    }

    Refusals unlessVacuumed()
    {
        return Refusals.NONE.mayIf(vacuumed, "FILE_MISSING");
    }

    boolean isPublishUndone()
    {
        return source.isUndone(lastPublish);
    }

    /**
     * Once the source has reverted a publish, the clone may hold the only copy of those rows, and nothing may take them from it unasked.
     */
    Refusals refusalsOfMerge(String code)
    {
        return unlessVacuumed()
                .mustIf(isPublishUndone() && baseIsLastPublish && !source.state().rows().equals(base.rows()), code)
                .mayIf(isPublishUndone(), code);
    }

    ThreeWay mergeInto(Side target)
    {
        return new ThreeWay(base, other(target).state(), target.state(), keyed);
    }

    Side other(Side side)
    {
        return side == source ? clone : source;
    }

    Side anySide()
    {
        return random.nextBoolean() ? source : clone;
    }

    <T> Optional<T> anyOf(Collection<T> choices)
    {
        return choices.isEmpty() ? Optional.empty() : Optional.of(Iterables.get(choices, random.nextInt(choices.size())));
    }

    boolean oneIn(int times)
    {
        return random.nextInt(times) == 0;
    }

    void countIf(boolean condition, Situation situation)
    {
        met.add(situation, condition ? 1 : 0);
    }
}
