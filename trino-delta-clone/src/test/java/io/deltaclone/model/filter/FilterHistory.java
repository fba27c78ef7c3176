package io.deltaclone.model.filter;

import com.google.common.collect.Sets;
import io.deltaclone.testing.FrugalClient;
import io.deltaclone.testing.Lake;
import io.deltaclone.testing.TableScanner;
import io.trino.Session;
import io.trino.testing.MaterializedResult;
import io.trino.testing.QueryFailedException;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.EnumSet;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Random;
import java.util.Set;
import java.util.function.Predicate;
import java.util.stream.Stream;

import static java.util.Comparator.comparing;
import static java.util.stream.Collectors.joining;
import static java.util.stream.Collectors.toSet;
import static org.assertj.core.api.Assertions.assertThat;

/**
 * One history of {@code src} and its filtered clone {@code dev}. Every row that is written has a new id, so sets of rows are model enough.
 */
final class FilterHistory
{
    enum Situation
    {
        MOVED,
        MOVE_REFUSED,
        REFRESHED,
        REFRESH_KEPT_CHANGES,
        REFRESH_KEPT_OUTSIDE_ROWS,
        PUBLISHED_PAST_OTHER_PARTITIONS,
        PUBLISHED_WITH_BASE_IN_SOURCE,
        PUBLISH_MERGED,
        CONFLICT,
        OUTSIDE_ROWS_REFUSED,
    }

    private record Row(int id, Integer partition) {}

    private record Filter(String sql, Predicate<Integer> takes)
    {
        Set<Row> of(Set<Row> rows)
        {
            return rows.stream().filter(row -> takes.test(row.partition())).collect(toSet());
        }
    }

    private static final String CONFLICT = "DELTA_CLONE_PUBLISH_CONFLICT";
    private static final String HAS_CHANGES = "DELTA_CLONE_HAS_CHANGES";
    private static final List<Integer> PARTITIONS = Arrays.asList(0, 1, 2, 3, null);
    private static final List<Filter> FILTERS = List.of(
            new Filter("p < 2", p -> p != null && p < 2),
            new Filter("p BETWEEN 1 AND 2", p -> p != null && p >= 1 && p <= 2),
            new Filter("p > 1", p -> p != null && p > 1),
            new Filter("p IN (0, 3) OR p IS NULL", p -> p == null || p == 0 || p == 3),
            new Filter("p <> 1", p -> p != null && p != 1));

    private final Lake lake;
    private final long seed;
    private final Random random;
    private final Session session;
    private final String schema;
    private final FrugalClient client;
    private final TableScanner scanner;
    private final String depth;
    private final List<String> statements = new ArrayList<>();
    private final Set<Situation> met = EnumSet.noneOf(Situation.class);
    private final Set<Row> source = new HashSet<>();
    private Set<Row> clone = new HashSet<>();
    private Set<Row> base = Set.of();
    private Filter filter;
    private int nextId;
    // Writes that cancel out may still count as changes
    private boolean wasWritten;
    private boolean baseInSource;
    private boolean othersChanged;

    FilterHistory(Lake lake, long seed)
    {
        this.lake = lake;
        this.seed = seed;
        this.random = new Random(seed);
        this.session = lake.newSchema();
        this.schema = session.getSchema().orElseThrow();
        this.client = new FrugalClient(lake, session);
        this.scanner = new TableScanner(lake.runner(), session);
        this.depth = seed % 2 == 0 ? "deep" : "shallow";
        this.filter = pick(FILTERS);
    }

    Set<Situation> play(int steps)
    {
        try {
            run(("CREATE TABLE src (id integer, p integer) WITH (partitioned_by = ARRAY['p'], checkpoint_interval = 3, "
                    + "deletion_vectors_enabled = %s, column_mapping_mode = '%s', change_data_feed_enabled = %s)")
                    .formatted(random.nextBoolean(), pick(List.of("none", "name", "id")), random.nextBoolean()));
            insert("src", source, Stream.concat(PARTITIONS.stream(), PARTITIONS.stream()).toList());
            move(filter);
            for (int step = 0; step < steps; step++) {
                step();
                assertThat(rows(scanner.scan("src"))).as("src").containsExactlyInAnyOrderElementsOf(source);
                assertThat(rows(scanner.scan("dev"))).as("dev").containsExactlyInAnyOrderElementsOf(clone);
            }
            run("DROP TABLE src");
            assertThat(rows(scanner.scan("dev"))).as("dev alone").containsExactlyInAnyOrderElementsOf(clone);
            return met;
        }
        catch (AssertionError | RuntimeException e) {
            throw new AssertionError("Seed %s:%n%s%n%s".formatted(seed, String.join(";\n", statements), e.getMessage()), e);
        }
    }

    private void step()
    {
        switch (random.nextInt(16)) {
            case 0, 1, 2, 3 -> {
                Set<Row> others = Set.copyOf(Sets.difference(source, filter.of(source)));
                write("src", source, PARTITIONS);
                othersChanged |= !others.equals(Sets.difference(source, filter.of(source)));
            }
            case 4, 5, 6, 7 -> {
                write("dev", clone, PARTITIONS.stream().filter(random.nextInt(4) == 0 ? _ -> true : filter.takes()).toList());
                wasWritten = true;
            }
            case 8 -> run("ALTER TABLE %s EXECUTE optimize".formatted(pick(List.of("src", "dev"))));
            case 9 -> move(pick(FILTERS));
            case 10 -> refresh(random.nextBoolean());
            case 11 -> mergingRefresh();
            case 12, 13 -> publish(true);
            case 14 -> publish(false);
            default -> checkDiff();
        }
    }

    private void write(String table, Set<Row> rows, List<Integer> partitions)
    {
        int kind = rows.isEmpty() ? 0 : random.nextInt(3);
        if (kind == 0) {
            insert(table, rows, Arrays.asList(pick(partitions), pick(partitions)));
            return;
        }
        // The oldest rows are the likeliest to be changed on both sides
        Row old = pick(filter.of(rows).isEmpty() || random.nextBoolean() ? oldest(rows, rows.size()) : oldest(filter.of(rows), 2));
        rows.remove(old);
        if (kind == 1) {
            run("DELETE FROM %s WHERE id = %s".formatted(table, old.id()));
            return;
        }
        Row changed = new Row(nextId++, pick(partitions));
        rows.add(changed);
        run("UPDATE %s SET id = %s, p = %s WHERE id = %s".formatted(table, changed.id(), changed.partition(), old.id()));
    }

    private static List<Row> oldest(Set<Row> rows, int count)
    {
        return rows.stream().sorted(comparing(Row::id)).limit(count).toList();
    }

    private void insert(String table, Set<Row> rows, List<Integer> partitions)
    {
        List<Row> added = partitions.stream().map(partition -> new Row(nextId++, partition)).toList();
        rows.addAll(added);
        run("INSERT INTO %s VALUES %s".formatted(
                table,
                added.stream().map(row -> "(%s, %s)".formatted(row.id(), row.partition())).collect(joining(", "))));
    }

    private void move(Filter next)
    {
        String sql = "ALTER TABLE src EXECUTE %s_clone(target => 'dev', mode => 'refresh') WHERE %s".formatted(depth, next.sql());
        if (!succeedsUnlessChanged(sql)) {
            met.add(Situation.MOVE_REFUSED);
            return;
        }
        meet(Situation.MOVED, !next.equals(filter));
        filter = next;
        follow();
    }

    private void refresh(boolean discard)
    {
        String sql = "CALL system.refresh_clone('%s.dev', %s)".formatted(schema, discard);
        if (discard) {
            run(sql);
        }
        if (discard || succeedsUnlessChanged(sql)) {
            meet(Situation.REFRESHED, !base.equals(filter.of(source)));
            follow();
        }
    }

    private boolean succeedsUnlessChanged(String sql)
    {
        Optional<String> refusal = attempt(sql);
        assertThat(refusal.orElse("")).isIn(clone.equals(base) ? Arrays.asList("", wasWritten ? HAS_CHANGES : "") : List.of(HAS_CHANGES));
        return refusal.isEmpty();
    }

    private void follow()
    {
        base = filter.of(source);
        clone = new HashSet<>(base);
        wasWritten = false;
        baseInSource = false;
        othersChanged = false;
    }

    private void mergingRefresh()
    {
        if (isRefused("CALL system.refresh_clone(clone => '%s.dev', merge => true)".formatted(schema), !source.containsAll(lost()))) {
            return;
        }
        baseInSource = !clone.equals(base);
        meet(Situation.REFRESH_KEPT_CHANGES, baseInSource && !base.equals(filter.of(source)));
        meet(Situation.REFRESH_KEPT_OUTSIDE_ROWS, hasOutsideRows() && !base.equals(filter.of(source)));
        clone = new HashSet<>(Sets.union(Sets.difference(filter.of(source), lost()), gained()));
        base = filter.of(source);
    }

    private void publish(boolean merge)
    {
        String sql = "CALL system.publish_clone('%s.dev', %s)".formatted(schema, merge);
        boolean diverged = !base.equals(filter.of(source));
        Set<List<Object>> otherFiles = otherFiles();
        if (hasOutsideRows()) {
            assertThat(attempt(sql)).contains("DELTA_CLONE_OUTSIDE_FILTER");
            met.add(Situation.OUTSIDE_ROWS_REFUSED);
            run("DELETE FROM dev WHERE NOT coalesce(%s, false)".formatted(filter.sql()));
            clone = new HashSet<>(filter.of(clone));
        }
        else if (clone.equals(base)) {
            assertThat(attempt(sql).orElse("")).isIn("", wasWritten && diverged && !merge ? CONFLICT : "");
        }
        else if (!isRefused(sql, merge ? !source.containsAll(lost()) : diverged)) {
            meet(Situation.PUBLISH_MERGED, diverged);
            meet(Situation.PUBLISHED_PAST_OTHER_PARTITIONS, othersChanged && !merge);
            meet(Situation.PUBLISHED_WITH_BASE_IN_SOURCE, baseInSource);
            source.removeAll(lost());
            source.addAll(gained());
            base = Set.copyOf(clone);
            wasWritten = false;
            baseInSource = false;
        }
        assertThat(otherFiles()).as("the files of the other partitions").isEqualTo(otherFiles);
    }

    private Set<List<Object>> otherFiles()
    {
        return scanner.scanColumns("src", column -> Set.of("id", "p", "$path").contains(column.getName())).orElseThrow()
                .getMaterializedRows().stream()
                .filter(row -> !filter.takes().test((Integer) row.getField(1)))
                .map(row -> row.getFields())
                .collect(toSet());
    }

    private boolean isRefused(String sql, boolean conflicts)
    {
        assertThat(attempt(sql)).isEqualTo(Optional.of(CONFLICT).filter(_ -> conflicts));
        meet(Situation.CONFLICT, conflicts);
        return conflicts;
    }

    private void checkDiff()
    {
        List<List<Object>> expected = Stream.concat(
                        gained().stream().map(row -> Arrays.<Object>asList(row.id(), row.partition(), "insert")),
                        lost().stream().map(row -> Arrays.<Object>asList(row.id(), row.partition(), "delete")))
                .toList();
        assertThat(run("SELECT * FROM \"dev$diff\"").getMaterializedRows()).map(row -> row.getFields())
                .containsExactlyInAnyOrderElementsOf(expected);
    }

    private boolean hasOutsideRows()
    {
        return !filter.of(clone).equals(clone);
    }

    private Set<Row> lost()
    {
        return Set.copyOf(Sets.difference(base, clone));
    }

    private Set<Row> gained()
    {
        return Set.copyOf(Sets.difference(clone, base));
    }

    private void meet(Situation situation, boolean isMet)
    {
        if (isMet) {
            met.add(situation);
        }
    }

    private static List<Row> rows(MaterializedResult result)
    {
        return result.getMaterializedRows().stream().map(row -> new Row((Integer) row.getField(0), (Integer) row.getField(1))).toList();
    }

    private <T> T pick(List<T> choices)
    {
        return choices.get(random.nextInt(choices.size()));
    }

    private Optional<String> attempt(String sql)
    {
        try {
            run(sql);
            return Optional.empty();
        }
        catch (QueryFailedException e) {
            statements.add("-- " + e.getMessage());
            return Optional.of(lake.errorCode(e).getName());
        }
    }

    private MaterializedResult run(String sql)
    {
        statements.add(sql);
        return client.execute(sql);
    }
}
