package io.deltaclone.model.schema;

import com.google.common.collect.Multiset;
import io.deltaclone.testing.FrugalClient;
import io.deltaclone.testing.Lake;
import io.deltaclone.testing.SchemaReader;
import io.deltaclone.testing.SchemaReader.Held;
import io.trino.Session;
import io.trino.testing.MaterializedRow;
import io.trino.testing.QueryFailedException;

import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Random;
import java.util.TreeMap;
import java.util.function.Function;
import java.util.stream.Stream;

import static org.assertj.core.api.Assertions.assertThat;

/**
 * A schema and its clone, both in the model and in Trino.
 */
final class Environment
{
    final List<Name> names = Stream.of("a", "b", "c", "d", "e").map(Name::new).toList();
    final List<String> statements = new ArrayList<>();
    final Multiset<Situation> met;
    final Random random;
    final String source;
    final String clone;
    final boolean followsNames;

    private final Lake lake = Lake.shared();
    private final String catalog;
    private final FrugalClient client;
    private int serial;

    Environment(String catalog, int seed, Multiset<Situation> met)
    {
        this.catalog = catalog;
        this.met = met;
        // Neighbouring seeds would begin with nearly the same numbers
        this.random = new Random(new Random(seed).nextLong());
        this.source = "prod_" + seed;
        this.clone = "dev_" + seed;
        this.followsNames = seed % 2 == 1;
        this.client = new FrugalClient(lake, Session.builder(lake.runner().getDefaultSession()).setCatalog(catalog).build());
    }

    /**
     * A number that nothing in this history has had.
     */
    int next()
    {
        return ++serial;
    }

    boolean oneIn(int chances)
    {
        return random.nextInt(chances) == 0;
    }

    <T> T pick(List<T> choices)
    {
        return choices.get(random.nextInt(choices.size()));
    }

    void countIf(boolean arose, Situation situation)
    {
        met.add(situation, arose ? 1 : 0);
    }

    /**
     * @return the query's id
     */
    String run(String format, Object... arguments)
    {
        statements.add(format.formatted(arguments));
        return client.executeForId(statements.getLast()).toString();
    }

    List<List<Object>> rows(String format, Object... arguments)
    {
        statements.add(format.formatted(arguments));
        return client.execute(statements.getLast()).getMaterializedRows().stream().map(MaterializedRow::getFields).toList();
    }

    /**
     * @param codes a pattern of those with which it may be refused
     * @return the query's id; empty if it was refused
     */
    Optional<String> attempt(String statement, boolean mayRefuse, boolean mustRefuse, String codes)
    {
        try {
            String query = run("%s", statement);
            assertThat(mustRefuse).withFailMessage("It should have been refused").isFalse();
            return Optional.of(query);
        }
        catch (QueryFailedException e) {
            if (!mayRefuse && !mustRefuse) {
                throw e;
            }
            assertThat(lake.errorCode(e).getName()).as(e.getMessage()).matches(codes);
            statements.add("-- refused");
            return Optional.empty();
        }
    }

    String viewText(String schema, Content.View view)
    {
        return "SELECT %s id FROM %s.%s.anchor".formatted(view.number(), catalog, schema);
    }

    void check()
    {
        check(source, name -> name.source);
        check(clone, name -> name.clone);
    }

    void check(String schema, Function<Name, Content> side)
    {
        Map<String, Held> expected = new TreeMap<>(Map.of("anchor", new Held(Optional.empty(), List.of(0))));
        for (Name name : names) {
            switch (side.apply(name)) {
                case Content.Table table -> expected.put(name.text, new Held(Optional.empty(), table.rows().stream().sorted().toList()));
                case Content.View view -> expected.put(name.text, new Held(Optional.of(viewText(schema, view)), List.of()));
                case Content.Absent _ -> {}
            }
        }
        assertThat(new SchemaReader(lake, catalog).read(schema)).as(schema).isEqualTo(expected);
    }
}
