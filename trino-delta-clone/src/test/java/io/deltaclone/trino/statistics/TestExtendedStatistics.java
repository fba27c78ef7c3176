package io.deltaclone.trino.statistics;

import io.deltaclone.testing.Folders;
import io.deltaclone.testing.Lake;
import io.deltaclone.testing.SharedLakeTest;
import io.trino.Session;
import io.trino.spi.StandardErrorCode;
import org.junit.jupiter.api.Test;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Stream;

import static io.deltaclone.error.DeltaCloneErrorCode.DELTA_CLONE_STORAGE_ERROR;
import static io.trino.spi.StandardErrorCode.INVALID_ANALYZE_PROPERTY;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

final class TestExtendedStatistics
        extends SharedLakeTest
{
    @Test
    void writesCollectThem()
    {
        run("CREATE TABLE t WITH (column_mapping_mode = 'name', partitioned_by = ARRAY['part']) AS " + numbers(1, 10));
        assertThat(distinct("t")).isEqualTo(10);
        double size = size("t");
        assertThat(size).isPositive();
        assertThat(size("(SELECT * FROM t WHERE part = 0)")).isEqualTo(size / 2);

        run("ALTER TABLE t RENAME COLUMN n TO m", "INSERT INTO t " + numbers(6, 15), "ALTER TABLE t RENAME COLUMN m TO n");
        assertThat(distinct("t")).isEqualTo(15);
        assertThat(size("t")).isEqualTo(2 * size);
        assertThat(statistic(without("extended_statistics_enabled"), "t", "n", 2)).isNull();

        run("CREATE BRANCH b IN TABLE t", "INSERT INTO t@b " + numbers(16, 20));
        assertThat(distinct("(SELECT * FROM t FOR VERSION AS OF 'b')")).isEqualTo(20);
        assertThat(distinct("t")).isEqualTo(15);
    }

    @Test
    void anInsertNeverPassesItsRowsOffAsTheTable()
    {
        lake.execute(without("extended_statistics_collect_on_write"), "CREATE TABLE t AS " + numbers(1, 10));
        run("INSERT INTO t " + numbers(11, 11));
        assertThat(distinct("t")).isNull();
        assertThat(analyze("t")).isEqualTo(11);
        assertThat(distinct("t")).isEqualTo(11);

        run("CREATE TABLE u (LIKE t)", "INSERT INTO u (n) VALUES 100, 200");
        assertThat(distinct("u")).isEqualTo(2);
    }

    @Test
    void analyzeReadsNewFilesUnlessTheCountIsOff()
    {
        Session quiet = without("extended_statistics_collect_on_write");
        run("CREATE TABLE t WITH (deletion_vectors_enabled = true) AS " + numbers(1, 10));
        double size = size("t");
        assertThat(analyze("t")).isZero();

        lake.execute(quiet, "INSERT INTO t " + numbers(11, 15));
        assertThat(analyze("t")).isEqualTo(5);
        assertThat(distinct("t")).isEqualTo(15);

        // The second INSERT moves the mark past the file of the first
        lake.execute(quiet, "INSERT INTO t " + numbers(16, 18));
        run("INSERT INTO t " + numbers(19, 20));
        assertThat(analyze("t")).isEqualTo(20);
        assertThat(distinct("t")).isEqualTo(20);
        assertThat(size("t")).isEqualTo(2 * size);

        run("INSERT INTO t " + numbers(1, 4), "DELETE FROM t WHERE n > 400");
        assertThat(analyze("t")).isEqualTo(8);
        assertThat(distinct("t")).isEqualTo(4);
        assertThat(analyze("t WITH (mode = 'full_refresh')")).isEqualTo(8);
    }

    @Test
    void analyzeProperties()
    {
        run("CREATE TABLE t WITH (partitioned_by = ARRAY['part']) AS " + numbers(1, 10), dropStatistics("t"));
        assertThat(distinct("t")).isNull();
        assertThat(analyze("t WITH (files_modified_after = current_timestamp + INTERVAL '1' DAY)")).isZero();

        Session strict = Session.builder(session)
                .setCatalogSessionProperty(Lake.CATALOG, "query_partition_filter_required", "true")
                .build();
        lake.execute(strict, "ANALYZE t WITH (columns = ARRAY['N'])");
        run("INSERT INTO t " + numbers(11, 12));
        assertThat(distinct("t")).isEqualTo(12);
        assertThat(statistic(session, "t", "text", 2)).isNull();

        assertFails("ANALYZE t", INVALID_ANALYZE_PROPERTY, "limited the statistics to the columns n", "full_refresh");
        assertFails("ANALYZE t WITH (columns = ARRAY['nope'])", INVALID_ANALYZE_PROPERTY, "'nope'");
        assertFails("ANALYZE t WITH (columns = ARRAY[NULL])", INVALID_ANALYZE_PROPERTY, "not a column");
        assertFails("ANALYZE t WITH (columns = ARRAY[])", INVALID_ANALYZE_PROPERTY, "empty");
        assertFails(dropStatistics("nope"), StandardErrorCode.NOT_FOUND, "nope");
        assertThatThrownBy(() -> lake.execute(without("extended_statistics_enabled"), "ANALYZE t")).hasMessageContaining("switched off");
        run("ANALYZE t WITH (mode = 'full_refresh')");
        assertThat(statistic(session, "t", "text", 2)).isEqualTo(12);
    }

    @Test
    void aCloneStartsWithItsSources()
    {
        run("CREATE TABLE t AS " + numbers(1, 10), "INSERT INTO t " + numbers(11, 15));
        run(call("shallow_clone", "t", "thin", ""), call("deep_clone", "t", "fat", ""));
        run(call("shallow_clone", "t", "old", ", version => 0"));
        assertThat(distinct("thin")).isEqualTo(15);
        assertThat(distinct("fat")).isEqualTo(15);
        assertThat(distinct("old")).isNull();

        run("INSERT INTO fat " + numbers(16, 17), "INSERT INTO t " + numbers(21, 25));
        run("CALL system.refresh_clone('%s.thin')".formatted(schema));
        assertThat(Stream.of("t", "thin", "fat").map(this::distinct)).containsExactly(20.0, 20.0, 17.0);
    }

    @Test
    void aCloneOfSomePartitionsStartsWithNoneAndAPurgeRemovesThem()
    {
        run("CREATE TABLE t WITH (partitioned_by = ARRAY['part']) AS " + numbers(1, 10));
        run("ALTER TABLE t EXECUTE shallow_clone(target => '%s.some') WHERE part = 0".formatted(schema));
        assertThat(file("some")).doesNotExist();

        assertThat(file("t")).exists();
        run("ALTER TABLE t EXECUTE purge");
        assertThat(file("t")).doesNotExist();
    }

    @Test
    void aCloneWithHistoryFollowsItsSources()
    {
        String refresh = "CALL system.refresh_clone('%s.replica')".formatted(schema);
        run("CREATE TABLE t AS " + numbers(1, 10), call("deep_clone", "t", "replica", ", history => true"));
        assertThat(distinct("replica")).isEqualTo(10);
        run("INSERT INTO t " + numbers(11, 15), refresh);
        assertThat(distinct("replica")).isEqualTo(15);

        lake.execute(without("extended_statistics_collect_on_write"), "CREATE OR REPLACE TABLE t AS " + numbers(1, 3));
        run(refresh);
        assertThat(file("replica")).doesNotExist();
    }

    @Test
    void theyGoWithTheRowsThatTheyDescribe()
    {
        String repeated = "SELECT a.* FROM (%s) a, UNNEST(sequence(1, 10))".formatted(numbers(1, 3));
        run("CREATE TABLE t AS " + numbers(1, 10), "CREATE OR REPLACE TABLE t AS " + repeated);
        assertThat(distinct("t")).isEqualTo(3);
        run("CALL system.revert('%s.t', 1)".formatted(schema));
        assertThat(distinct("t")).as("after a revert").isNull();

        run("ANALYZE t", call("shallow_clone", "t", "dev", ""), "DELETE FROM dev", "INSERT INTO dev " + repeated);
        run("CALL system.publish_clone('%s.dev')".formatted(schema));
        assertThat(distinct("t")).as("after a publish").isEqualTo(3);

        run(call("shallow_clone", "t", "t", ", version => 0, mode => 'replace'"));
        assertThat(distinct("t")).as("after a restore").isNull();
        run(call("deep_clone", "dev", "t", ", mode => 'replace'"));
        assertThat(distinct("t")).as("after a replacing clone").isEqualTo(3);

        lake.execute(without("extended_statistics_collect_on_write"), "CREATE OR REPLACE TABLE t AS " + numbers(1, 10));
        assertThat(distinct("t")).isNull();
        run("ANALYZE t", "TRUNCATE TABLE t");
        assertThat(file("t")).doesNotExist();
    }

    @Test
    void damagedOnesStopNothing()
            throws IOException
    {
        run("CREATE TABLE t AS " + numbers(1, 10));
        String good = Files.readString(file("t"));
        for (String bad : List.of(
                good.substring(0, 50),
                good.replace("\"modelVersion\":4", "\"modelVersion\":5"),
                good.replace("\"ndvSummary\":\"", "\"ndvSummary\":\"AAAA"))) {
            Files.writeString(file("t"), bad);
            assertThat(distinct("t")).isNull();
        }
        run("INSERT INTO t " + numbers(11, 11), call("shallow_clone", "t", "c", ""), "ANALYZE t");
        assertThat(distinct("t")).isEqualTo(11);

        // A file in place of their folder makes every write of them fail
        run("TRUNCATE TABLE t");
        Folders.delete(file("t").getParent());
        Files.createFile(file("t").getParent());
        run("INSERT INTO t " + numbers(1, 3), "CREATE OR REPLACE TABLE t AS " + numbers(1, 4));
        assertThat(value("SELECT sum(n) FROM t")).isEqualTo(1000L);
        assertFails("ANALYZE t", DELTA_CLONE_STORAGE_ERROR, "extended statistics");
    }

    // Spaced out, since the engine takes a column to have no more values than its range holds
    private static String numbers(int from, int to)
    {
        return "SELECT i * 100 n, format('%%05d', i) text, i %% 2 part, ARRAY[i] list FROM UNNEST(sequence(%s, %s)) t(i)"
                .formatted(from, to);
    }

    private String call(String procedure, String source, String target, String more)
    {
        return "CALL system.%s(source => '%s.%s', target => '%2$s.%s'%s)".formatted(procedure, schema, source, target, more);
    }

    private String dropStatistics(String table)
    {
        return "CALL system.drop_extended_stats('%s', '%s')".formatted(schema, table);
    }

    private long analyze(String table)
    {
        return lake.execute(session, "ANALYZE " + table).getUpdateCount().orElseThrow();
    }

    private Path file(String table)
    {
        return folder(table).resolve("_delta_log/_trino_meta/extended_stats.json");
    }

    private Session without(String switchedOff)
    {
        return Session.builder(session).setCatalogSessionProperty(Lake.CATALOG, switchedOff, "false").build();
    }

    private Double distinct(String relation)
    {
        return statistic(session, relation, "n", 2);
    }

    private Double size(String relation)
    {
        return statistic(session, relation, "text", 1);
    }

    private Double statistic(Session asking, String relation, String column, int position)
    {
        List<List<Object>> rows = lake.rows(asking, "SHOW STATS FOR " + relation);
        return (Double) rows.stream().filter(row -> column.equals(row.getFirst())).findFirst().orElseThrow().get(position);
    }
}
