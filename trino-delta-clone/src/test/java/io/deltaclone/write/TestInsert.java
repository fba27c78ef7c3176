package io.deltaclone.write;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.json.JsonMapper;
import com.google.common.hash.HashCode;
import io.airlift.slice.Slice;
import io.deltaclone.testing.Lake;
import io.deltaclone.testing.SharedLakeTest;
import io.trino.Session;
import org.junit.jupiter.api.Test;

import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.stream.Stream;

import static com.google.common.collect.Iterables.getOnlyElement;
import static io.airlift.slice.Slices.utf8Slice;
import static io.deltaclone.write.ForeignCommits.contents;
import static io.deltaclone.write.ForeignCommits.liveFiles;
import static io.deltaclone.write.ForeignCommits.stats;
import static io.trino.spi.StandardErrorCode.DIVISION_BY_ZERO;
import static io.trino.testing.assertions.Assert.assertEventually;
import static io.trino.testing.assertions.TrinoExceptionAssert.assertTrinoExceptionThrownBy;
import static org.assertj.core.api.Assertions.assertThat;

final class TestInsert
        extends SharedLakeTest
{
    private static final JsonMapper JSON = new JsonMapper();

    @Test
    void testStatistics()
            throws IOException
    {
        run(
                """
                CREATE TABLE t WITH (partitioned_by = ARRAY['p']) AS SELECT * FROM (VALUES
                    (1, 1, 1.50, REAL '0.5', DATE '2020-01-02', TIMESTAMP '1969-12-31 23:59:59.999001 UTC', TIMESTAMP '2020-01-01 00:00:00.000999',
                        CAST(ROW(7, ROW('x')) AS ROW(a int, b ROW(c varchar))), ARRAY[1], true, CAST(NULL AS int)),
                    (1, -3, 2.25, REAL '-1.5', NULL, TIMESTAMP '2020-01-01 01:00:00.000001 +01:00', NULL, NULL, NULL, false, NULL)
                ) v(p, i, d, r, day, ts, ntz, s, list, flag, nothing)""");

        assertThat(onlyStats("t")).isEqualTo(JSON.readTree(
                """
                {"numRecords": 2,
                 "minValues": {"i": -3, "d": 1.50, "r": -1.5, "day": "2020-01-02", "ts": "1969-12-31T23:59:59.999Z", "ntz": "2020-01-01T00:00:00.000", "s": {"a": 7, "b": {"c": "x"}}},
                 "maxValues": {"i": 1, "d": 2.25, "r": 0.5, "day": "2020-01-02", "ts": "2020-01-01T00:00:00.001Z", "ntz": "2020-01-01T00:00:00.001", "s": {"a": 7, "b": {"c": "x"}}},
                 "nullCount": {"i": 0, "d": 0, "r": 0, "day": 1, "ts": 0, "ntz": 1, "s": {"a": 1, "b": {"c": 1}}, "list": 1, "flag": 0, "nothing": 2}}"""));
    }

    @Test
    void testBoundsThatEnginesDisagreeOnAreLeftOut()
            throws IOException
    {
        run(
                """
                CREATE TABLE t AS SELECT * FROM (VALUES (nan(), infinity(), DATE '10000-01-01'), (1e0, 1e0, DATE '2000-01-01')) v(not_a_number, endless, far)""");

        assertThat(onlyStats("t").get("minValues")).isEqualTo(JSON.readTree("{\"endless\": 1.0, \"far\": \"2000-01-01\"}"));
        assertThat(onlyStats("t").get("maxValues")).isEmpty();
        assertThat(value("SELECT count(*) FROM t WHERE is_nan(not_a_number) AND endless > 5 AND far > DATE '3000-01-01'")).isEqualTo(1L);
    }

    @Test
    void testTruncatedBoundsEncloseTheText()
            throws IOException
    {
        int[] alphabet = {'a', '~', 0x7F, 0xE9, 0xFFFD, 0x1F600, Character.MAX_CODE_POINT};
        Random random = new Random(7);
        List<String> texts = Stream.generate(() -> new String(random.ints(40, 0, alphabet.length).map(index -> alphabet[index]).toArray(), 0, 30 + random.nextInt(6))).limit(40).toList();
        run("CREATE TABLE t WITH (partitioned_by = ARRAY['p']) AS SELECT * FROM UNNEST(ARRAY['%s']) WITH ORDINALITY v(s, p)".formatted(String.join("', '", texts)));

        assertThat(actions("t", "add")).hasSize(40).allSatisfy(add -> {
            Slice text = utf8Slice(texts.get(add.at("/partitionValues/p").asInt() - 1));
            String min = stats(add).at("/minValues/s").asText();
            assertThat(utf8Slice(min)).isLessThanOrEqualTo(text);
            assertThat(min.codePoints().count()).isBetween(30L, 32L);
            JsonNode max = stats(add).at("/maxValues/s");
            if (max.isMissingNode()) {
                assertThat(text.toStringUtf8().codePoints().toArray()[32]).isEqualTo(Character.MAX_CODE_POINT);
            }
            else {
                assertThat(utf8Slice(max.asText())).isGreaterThanOrEqualTo(text);
            }
        });
    }

    @Test
    void testChoiceOfStatisticsColumns()
            throws IOException
    {
        String select = "SELECT 1 a, CAST(ROW(2, 3) AS ROW(x int, y int)) s, 4 \"b.c\"";
        run("CREATE TABLE counted WITH (extra_properties = MAP(ARRAY['delta.dataSkippingNumIndexedCols'], ARRAY['2'])) AS " + select,
                "CREATE TABLE named WITH (extra_properties = MAP(ARRAY['delta.dataSkippingStatsColumns'], ARRAY['S.y, `b.c`'])) AS " + select);

        assertThat(onlyStats("counted").get("minValues")).hasToString("{\"a\":1,\"s\":{\"x\":2}}");
        assertThat(onlyStats("named").get("minValues")).hasToString("{\"s\":{\"y\":3},\"b.c\":4}");
    }

    @Test
    void testPartitionFolders()
            throws IOException
    {
        String tooLong = "x".repeat(300);
        run("CREATE TABLE t WITH (partitioned_by = ARRAY['p']) AS SELECT 1 id, p FROM UNNEST(ARRAY['a b', 'x/y', '5%%', 'c++', '..', '', '%s']) v(p)".formatted(tooLong));

        assertThat(actions("t", "add").stream().map(add -> add.get("path").asText().split("/")[0]).filter(folder -> folder.startsWith("p=")))
                .containsExactlyInAnyOrder("p=a%20b", "p=x%252Fy", "p=5%2525", "p=c++", "p=..", "p=__HIVE_DEFAULT_PARTITION__");
        assertThat(folder("t").resolve("p=x%2Fy")).isDirectory();
        assertThat(column("SELECT p FROM t")).containsExactlyInAnyOrder("a b", "x/y", "5%", "c++", "..", null, tooLong);
    }

    @Test
    void testMorePartitionsThanOpenFiles()
            throws IOException
    {
        Session oneWriter = Session.builder(session).setSystemProperty("task_max_writer_count", "1").build();
        lake.execute(oneWriter, "CREATE TABLE t WITH (partitioned_by = ARRAY['p']) AS SELECT orderkey, custkey % 250 p FROM tpch.tiny.orders");

        assertThat(actions("t", "add")).hasSize(250);
        assertThat(rows("SELECT p, sum(orderkey) FROM t GROUP BY 1")).containsExactlyInAnyOrderElementsOf(rows("SELECT custkey % 250, sum(orderkey) FROM tpch.tiny.orders GROUP BY 1"));
    }

    @Test
    void testTargetFileSizeAndCompression()
            throws IOException
    {
        Session small = Session.builder(session)
                .setCatalogSessionProperty(Lake.CATALOG, "target_max_file_size", "100kB")
                .setCatalogSessionProperty(Lake.CATALOG, "compression_codec", "SNAPPY")
                .build();
        run("CREATE TABLE large AS SELECT * FROM tpch.tiny.lineitem");
        lake.execute(small, "CREATE TABLE small AS SELECT * FROM tpch.tiny.lineitem");

        assertThat(actions("small", "add")).hasSizeGreaterThan(actions("large", "add").size()).allSatisfy(add -> {
            assertThat(add.get("path").asText()).endsWith(".snappy.parquet");
            assertThat(folder("small").resolve(add.get("path").asText())).hasSize(add.get("size").asLong());
        });
        assertThat(rows("TABLE small EXCEPT ALL TABLE large")).isEmpty();
        assertThat(value("SELECT count(*) FROM small")).isEqualTo(60175L);
    }

    @Test
    void testNothingIsCommittedForNoRows()
            throws IOException
    {
        run("CREATE TABLE t AS SELECT 1 id",
                "INSERT INTO t SELECT id FROM t WHERE id % 2 = 0",
                "DELETE FROM t WHERE id = 2",
                "UPDATE t SET id = 3 WHERE id = 2",
                "ALTER TABLE t EXECUTE optimize",
                "EXPLAIN INSERT INTO t VALUES 4");

        assertThat(actions("t", "commitInfo")).hasSize(1);
    }

    @Test
    void testReplace()
            throws IOException
    {
        run("CREATE TABLE t AS SELECT 1 id",
                "CREATE OR REPLACE TABLE t WITH (partitioned_by = ARRAY['p']) AS SELECT 'a' s, 2 p",
                "CREATE OR REPLACE TABLE t AS SELECT s || 'b' s FROM t");

        assertThat(rows("TABLE t")).containsExactly(row("ab"));
        assertThat(rows("SELECT * FROM t FOR VERSION AS OF 0")).containsExactly(row(1));
        assertThat(actions("t", "commitInfo")).hasSize(3);
        assertThat(liveFiles(folder("t"))).hasSize(1);
    }

    @Test
    void testFailedWritesLeaveNoFiles()
            throws IOException
    {
        Session small = Session.builder(session).setCatalogSessionProperty(Lake.CATALOG, "target_max_file_size", "1kB").build();
        String failsLate = "SELECT orderkey / (orderkey - 60000) id FROM tpch.tiny.lineitem";
        String location = lake.newLocation();
        run("CREATE TABLE t AS SELECT BIGINT '1' id");
        Path folder = folder("t");
        Map<Path, HashCode> before = contents(folder);

        for (String statement : List.of("INSERT INTO t ", "CREATE OR REPLACE TABLE t AS ", "CREATE TABLE fresh WITH (location = '%s') AS ".formatted(location))) {
            assertTrinoExceptionThrownBy(() -> lake.execute(small, statement + failsLate)).hasErrorCode(DIVISION_BY_ZERO);
        }

        assertEventually(() -> {
            assertThat(folder.toFile().list()).hasSize(2);
            assertThat(path(location).toFile().list()).isNullOrEmpty();
        });
        assertThat(contents(folder)).isEqualTo(before);
        assertThat(column("SHOW TABLES")).containsExactly("t");
    }

    private JsonNode onlyStats(String table)
            throws IOException
    {
        return stats(getOnlyElement(actions(table, "add")));
    }
}
