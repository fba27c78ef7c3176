package io.deltaclone.write;

import io.deltaclone.table.schema.DeltaField;
import io.deltaclone.testing.Lake;
import io.deltaclone.testing.SharedLakeTest;
import io.trino.Session;
import io.trino.testing.QueryFailedException;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Callable;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.function.IntFunction;
import java.util.stream.IntStream;

import static com.google.common.collect.ImmutableSet.toImmutableSet;
import static io.deltaclone.write.ForeignCommits.liveFiles;
import static io.deltaclone.write.ForeignCommits.setColumnMetadata;
import static io.trino.spi.StandardErrorCode.TRANSACTION_CONFLICT;
import static io.trino.testing.assertions.Assert.assertEventually;
import static io.trino.testing.assertions.TrinoExceptionAssert.assertThatTrinoException;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

final class TestConcurrentWrites
        extends SharedLakeTest
{
    private static final int WRITERS = 4;

    @Test
    void testAppendsAllLand()
            throws Exception
    {
        run("CREATE TABLE t (id int) WITH (extra_properties = MAP(ARRAY['delta.enableRowTracking'], ARRAY['true']))");

        assertThat(race(3, writer -> "INSERT INTO t VALUES " + writer)).isEqualTo(3 * WRITERS);

        assertThat(rows("SELECT count(*), count(DISTINCT \"$row_id\") FROM t")).containsExactly(row(3L * WRITERS, 3L * WRITERS));
    }

    @Test
    void testChangesToDisjointPartitionsAllLand()
            throws Exception
    {
        run("CREATE TABLE t WITH (partitioned_by = ARRAY['p']) AS SELECT 0 v, p FROM UNNEST(sequence(0, 3)) u(p)");
        List<String> statements = List.of(
                "UPDATE t SET v = v + 1 WHERE p = 0",
                "MERGE INTO t USING (VALUES 1) s(x) ON p = 1 WHEN MATCHED THEN UPDATE SET v = v + x",
                "INSERT INTO t SELECT max(v) + 1, 2 FROM t WHERE p = 2",
                "DELETE FROM t WHERE p = 3");

        assertThat(race(3, statements::get)).isEqualTo(3 * WRITERS);

        assertThat(rows("SELECT p, max(v) FROM t GROUP BY p")).containsExactlyInAnyOrder(row(0L, 3), row(1L, 3), row(2L, 3));
    }

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void testNoUpdateIsLost(boolean vectors)
            throws Exception
    {
        run("CREATE TABLE t WITH (deletion_vectors_enabled = %s) AS SELECT id, 0 v FROM UNNEST(sequence(0, 9)) u(id)".formatted(vectors));

        int landed = race(3, writer -> "UPDATE t SET v = v + 1 WHERE id = " + writer % 2);

        assertThat(rows("SELECT count(*), sum(v) FROM t")).containsExactly(row(10L, (long) landed));
        assertThat(landed).isPositive();
        // The losers have deleted their files
        assertThat(files(folder("t")).stream().filter(file -> file.getFileName().toString().startsWith("part-")).map(file -> file.getFileName().toString()))
                .containsExactlyInAnyOrderElementsOf(actions("t", "add").stream().map(add -> add.get("path").asText()).collect(toImmutableSet()));
    }

    @Test
    void testUpsertsDoNotDoubleAKey()
            throws Exception
    {
        run("CREATE TABLE t (id int, v int)");

        int landed = race(2, _ -> "MERGE INTO t USING (VALUES 1) s(id) ON t.id = s.id WHEN MATCHED THEN UPDATE SET v = v + 1 WHEN NOT MATCHED THEN INSERT VALUES (1, 1)");

        assertThat(rows("TABLE t")).containsExactly(row(1, landed));
    }

    @Test
    void testOptimizeNeitherLosesNorRevivesRows()
            throws Exception
    {
        run("CREATE TABLE t WITH (deletion_vectors_enabled = true) AS SELECT id, 0 v FROM UNNEST(sequence(0, 9)) u(id)", "INSERT INTO t VALUES (10, 0)");

        race(3, writer -> writer % 2 == 0 ? "ALTER TABLE t EXECUTE optimize" : "UPDATE t SET v = v + 1 WHERE id = 1");

        long updates = actions("t", "commitInfo").stream().filter(info -> info.get("operation").asText().equals("MERGE")).count();
        assertThat(rows("SELECT count(*), sum(v) FROM t")).containsExactly(row(11L, updates));
        assertThat(liveFiles(folder("t"))).isNotEmpty();
    }

    @Test
    void testIdentityValuesAreUnique()
            throws Exception
    {
        run("CREATE TABLE t (id bigint, v int)");
        setColumnMetadata(folder("t"), "id", Map.of(DeltaField.IDENTITY_START, 1, DeltaField.IDENTITY_STEP, 1));

        long landed = race(2, writer -> "INSERT INTO t (v) VALUES " + writer);

        assertThat(rows("SELECT count(*), count(DISTINCT id), max(id) FROM t")).containsExactly(row(landed, landed, landed));
    }

    @Test
    void testKilledWriteLeavesNoFiles()
            throws Exception
    {
        run("CREATE TABLE t (id bigint)");
        Path folder = folder("t");
        Session small = Session.builder(session).setCatalogSessionProperty(Lake.CATALOG, "target_max_file_size", "100kB").build();
        String endless = "INSERT INTO %s.t SELECT orderkey FROM tpch.sf1000.orders".formatted(schema);

        try (ExecutorService executor = Executors.newSingleThreadExecutor()) {
            Future<?> insert = executor.submit(() -> lake.execute(small, endless));
            try {
                assertEventually(() -> assertThat(folder.toFile().list()).anyMatch(name -> name.startsWith("part-")));
            }
            finally {
                run("CALL system.runtime.kill_query('%s', 'test')".formatted(value("SELECT query_id FROM system.runtime.queries WHERE query = '%s'".formatted(endless))));
            }
            assertThatThrownBy(insert::get).hasMessageContaining("killed");
        }

        assertEventually(() -> assertThat(folder.toFile().list()).containsExactly("_delta_log"));
        assertThat(actions("t", "add")).isEmpty();
    }

    /**
     * Has each writer run its statement in every round, all at once. Gives the number that landed; the others must have conflicted.
     */
    private int race(int rounds, IntFunction<String> statements)
            throws Exception
    {
        int landed = 0;
        try (ExecutorService executor = Executors.newFixedThreadPool(WRITERS)) {
            List<Callable<Integer>> writers = IntStream.range(0, WRITERS).<Callable<Integer>>mapToObj(writer -> () -> attempt(statements.apply(writer))).toList();
            for (int round = 0; round < rounds; round++) {
                for (Future<Integer> outcome : executor.invokeAll(writers)) {
                    landed += outcome.get();
                }
            }
        }
        return landed;
    }

    private int attempt(String sql)
    {
        try {
            run(sql);
            return 1;
        }
        catch (QueryFailedException e) {
            assertThatTrinoException(e).hasErrorCode(TRANSACTION_CONFLICT);
            return 0;
        }
    }
}
