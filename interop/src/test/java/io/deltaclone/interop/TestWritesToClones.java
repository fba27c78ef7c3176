package io.deltaclone.interop;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.json.JsonMapper;
import com.fasterxml.jackson.databind.node.ObjectNode;
import com.google.common.collect.HashMultiset;
import com.google.common.collect.Multiset;
import com.google.common.hash.HashCode;
import io.deltaclone.storage.StoragePath;
import io.deltaclone.table.schema.DeltaField;
import io.deltaclone.testing.Lake;
import io.trino.Session;
import io.trino.filesystem.local.LocalInputFile;
import io.trino.parquet.ParquetDataSource;
import io.trino.parquet.ParquetReaderOptions;
import io.trino.parquet.reader.MetadataReader;
import io.trino.plugin.base.metrics.FileFormatDataSourceStats;
import io.trino.plugin.hive.parquet.TrinoParquetDataSource;
import org.apache.parquet.schema.GroupType;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.stream.Stream;

import static io.deltaclone.interop.Rows.row;
import static io.deltaclone.write.ForeignCommits.actions;
import static io.deltaclone.write.ForeignCommits.contents;
import static io.deltaclone.write.ForeignCommits.liveFiles;
import static io.deltaclone.write.ForeignCommits.setColumnMetadata;
import static io.deltaclone.write.ForeignCommits.stats;
import static io.trino.spi.type.TimeZoneKey.UTC_KEY;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

/**
 * Spark makes a table. Its shallow clone is changed here, then by Spark, then here again; after that both engines must see the rows
 * that the statements call for and the same change feed, and the source must be untouched.
 */
final class TestWritesToClones
{
    private final Lake lake = Lake.shared();
    private final Session session = lake.newSchema();
    private final Path source = Workspace.newFolder("source");
    private Map<Path, HashCode> sourceContents;
    private Path clone;

    @BeforeAll
    static void startSpark()
    {
        Spark.shared();
    }

    @AfterEach
    void checkSourceAndLog()
            throws IOException
    {
        assertThat(contents(source)).isEqualTo(sourceContents);
        assertThat(lake.value(session, "SELECT count(*) FROM \"t$files\"")).isEqualTo((long) liveFiles(clone).size());

        here("ALTER TABLE t SET PROPERTIES checkpoint_interval = 1");
        assertThat(addsOfLatestCheckpoint()).isNotEmpty().containsExactlyInAnyOrderElementsOf(liveFiles(clone).stream().map(TestWritesToClones::lastingFields).toList());
    }

    @Test
    void testOddPartitionsWithVectors()
            throws IOException
    {
        inSource("CREATE TABLE t USING delta PARTITIONED BY (p) TBLPROPERTIES (delta.enableDeletionVectors = true, delta.enableChangeDataFeed = true) "
                        + "AS SELECT id, array('c++', 'new york', 'x/y', '5%', '1:2', 'Zürich')[id % 6] p FROM range(30)",
                "DELETE FROM t WHERE id < 12");
        cloneSource();

        here("DELETE FROM t WHERE id BETWEEN 12 AND 17", "UPDATE t SET id = id + 100, p = p || '!' WHERE id IN (18, 21)");
        inSpark("DELETE FROM t WHERE id IN (19, 118, 28, 29)");
        here("DELETE FROM t WHERE p = 'x/y'", "INSERT INTO t VALUES (200, '1:2')", "ALTER TABLE t EXECUTE optimize", "DELETE FROM t WHERE id = 22");

        assertRows("id, p", row(23, "Zürich"), row(24, "c++"), row(25, "new york"), row(27, "5%"), row(121, "5%!"), row(200, "1:2"));
        assertSameFeed("id, p");
    }

    @Test
    void testRowTrackingAndClustering()
            throws IOException
    {
        inSource("CREATE TABLE t USING delta CLUSTER BY (v) TBLPROPERTIES (delta.enableDeletionVectors = true, delta.enableChangeDataFeed = true, delta.enableRowTracking = true, "
                        + "delta.enableInCommitTimestamps = true, delta.dataSkippingStatsColumns = 'v') AS SELECT id, id v FROM range(6)",
                "DELETE FROM t WHERE id = 0");
        cloneSource();
        String rowIds = "SELECT id, _metadata.row_id FROM t WHERE id BETWEEN 2 AND 5";
        List<List<Object>> idsBefore = inSpark(rowIds);

        here("MERGE INTO t USING (VALUES 1, 2, 6) s(id) ON t.id = s.id WHEN MATCHED AND t.id = 1 THEN DELETE WHEN MATCHED THEN UPDATE SET v = 20 WHEN NOT MATCHED THEN INSERT VALUES (s.id, 60)");
        inSpark("UPDATE t SET v = v + 1 WHERE id IN (2, 3)");
        here("ALTER TABLE t EXECUTE optimize", "UPDATE t SET v = 40 WHERE id = 4");

        assertRows("id, v", row(2, 21), row(3, 4), row(4, 40), row(5, 5), row(6, 60));
        assertSameFeed("id, v");
        assertThat(inSpark(rowIds)).containsExactlyInAnyOrderElementsOf(idsBefore);
        assertThat(inSpark("SELECT id, _metadata.row_commit_version FROM t")).containsExactlyInAnyOrder(row(2, 2), row(3, 2), row(4, 4), row(5, 0), row(6, 1));

        here("ALTER TABLE t SET PROPERTIES extra_properties = MAP(ARRAY['delta.dataSkippingStatsColumns'], ARRAY['id'])", "INSERT INTO t VALUES (7, 70)");
        assertThat(stats(actions(clone, "add").getLast()).get("minValues")).hasToString("{\"id\":7,\"v\":70}");
    }

    @Test
    @Tag("slow")
    void testRandomPrefixesAndV2Checkpoints()
            throws IOException
    {
        inSource("CREATE TABLE t USING delta PARTITIONED BY (k) TBLPROPERTIES (delta.enableDeletionVectors = true, delta.randomizeFilePrefixes = true, delta.checkpointPolicy = 'v2', "
                        + "delta.columnMapping.mode = 'id', delta.checkpointInterval = 2, delta.enableRowTracking = true) AS SELECT id, id % 2 k FROM range(8)",
                "ALTER TABLE t SET TBLPROPERTIES (delta.enableChangeDataFeed = true)",
                "DELETE FROM t WHERE id < 2");
        cloneSource();

        here("DELETE FROM t WHERE id = 2", "UPDATE t SET k = 5 WHERE id = 3");
        inSpark("DELETE FROM t WHERE id = 4");
        here("UPDATE t SET id = 50 WHERE id = 5");

        assertRows("id, k", row(3, 5), row(50, 1), row(6, 0), row(7, 1));
        assertSameFeed("id, k");
    }

    @Test
    void testRenamedDroppedAndWidenedColumns()
            throws IOException
    {
        inSource("CREATE TABLE t USING delta TBLPROPERTIES (delta.columnMapping.mode = 'name', delta.enableTypeWidening = true) "
                        + "AS SELECT int(id) id, 'old' name, 'gone' gone, named_struct('a', int(id)) n FROM range(4)",
                "ALTER TABLE t RENAME COLUMN name TO `New.Name`",
                "ALTER TABLE t DROP COLUMN gone",
                "ALTER TABLE t ALTER COLUMN id TYPE bigint",
                "ALTER TABLE t SET TBLPROPERTIES (delta.enableChangeDataFeed = true)");
        cloneSource();

        here("UPDATE t SET id = 5000000000, \"new.name\" = 'big' WHERE id = 0");
        inSpark("DELETE FROM t WHERE id = 1");
        here("DELETE FROM t WHERE n.a = 2", "INSERT INTO t VALUES (9, 'new', NULL)");

        assertRows("*", row(5000000000L, "big", row(0)), row(3, "old", row(3)), row(9, "new", null));
        assertSameFeed("id, n");
    }

    @Test
    @Tag("slow")
    void testConstraintsAndDefaultsOnAnAppendOnlyTable()
            throws IOException
    {
        inSource("CREATE TABLE t (id bigint NOT NULL, qty int DEFAULT 7, code varchar(2), at timestamp DEFAULT current_timestamp()) USING delta "
                        + "TBLPROPERTIES (delta.feature.allowColumnDefaults = 'supported', delta.appendOnly = true)",
                "ALTER TABLE t ADD CONSTRAINT positive CHECK (qty>=1 AND id NOT IN (-1, -2) AND (code IS NULL OR length(code)<>1))",
                "INSERT INTO t (id) VALUES (1)");
        cloneSource();

        here("INSERT INTO t (id) VALUES 2");
        inSpark("INSERT INTO t (id, qty) VALUES (3, 1)");
        here("INSERT INTO t (id, qty, at) VALUES (4, 2, NULL)", "ALTER TABLE t EXECUTE optimize");

        assertRows("id, qty, at IS NULL", row(1, 7, false), row(2, 7, false), row(3, 1, false), row(4, 2, true));
        assertThatThrownBy(() -> here("INSERT INTO t (id) VALUES -2")).hasMessageContaining("CHECK constraint positive");
        assertThatThrownBy(() -> here("INSERT INTO t (id, code) VALUES (5, 'abc')")).hasMessageContaining("2 characters");
        assertThatThrownBy(() -> here("DELETE FROM t WHERE id = 1")).hasMessageContaining("append-only");
    }

    @Test
    @Tag("slow")
    void testGeneratedAndIdentityColumns()
            throws IOException
    {
        inSource("CREATE TABLE t (id bigint, ts timestamp, day date) USING delta PARTITIONED BY (day)");
        // Spark declares these only through its table builder
        setColumnMetadata(source, "id", Map.of(DeltaField.IDENTITY_START, 10, DeltaField.IDENTITY_STEP, 10, DeltaField.IDENTITY_ALLOW_EXPLICIT_INSERT, false));
        setColumnMetadata(source, "day", Map.of(DeltaField.GENERATION_EXPRESSION, "CAST(ts AS DATE)"));
        inSource("INSERT INTO t (ts) VALUES (TIMESTAMP '2020-01-01 12:00:00')");
        cloneSource();

        here("INSERT INTO t (ts) VALUES TIMESTAMP '2020-01-02 12:00:00 UTC'");
        inSpark("INSERT INTO t (ts) VALUES (TIMESTAMP '2020-01-03 12:00:00')");
        here("INSERT INTO t (ts) VALUES TIMESTAMP '2020-01-04 12:00:00 UTC'", "UPDATE t SET ts = ts + INTERVAL '10' DAY WHERE id = 10");

        assertRows("id, day(day)", row(10, 11), row(20, 2), row(30, 3), row(40, 4));
    }

    @Test
    @Tag("slow")
    void testCharAndVarcharAtAnyDepth()
            throws IOException
    {
        inSource("CREATE TABLE t (id int, code char(3), s struct<short: varchar(2), fixed: char(2)>) USING delta", "INSERT INTO t VALUES (1, 'a', struct('b', 'c'))");
        cloneSource();

        here("INSERT INTO t VALUES (2, 'a', ROW('b', 'c'))");

        // Spark does not pad what it stores, so a row from either engine must look the same to each
        assertRows("count(*), count(DISTINCT code), count(DISTINCT s.fixed)", row(2, 1, 1));
        assertThatThrownBy(() -> here("INSERT INTO t VALUES (3, 'a', ROW('long', 'c'))")).hasMessageContaining("column s.short");
    }

    @Test
    void testIcebergCompatibility()
            throws IOException
    {
        inSource("CREATE TABLE t USING delta PARTITIONED BY (p) TBLPROPERTIES (delta.enableIcebergCompatV2 = true) AS SELECT id, 'x' p, map('k', array(id)) m FROM range(2)");
        cloneSource();

        here("UPDATE t SET id = 5 WHERE id = 0");
        inSpark("DELETE FROM t WHERE id = 1");
        here("INSERT INTO t VALUES (7, 'y', NULL)");

        assertRows("*", row(5, "x", Map.of("k", row(0))), row(7, "y", null));
        assertThat(fieldIds(actions(clone, "add").getLast())).hasSize(6).isEqualTo(fieldIds(actions(clone, "add").getFirst()));
    }

    /**
     * The id of every field in a data file that has one, by its path.
     */
    private Map<String, Integer> fieldIds(JsonNode add)
            throws IOException
    {
        File file = new File(StoragePath.parse(clone.toString()).resolveUri(add.get("path").asText()).path());
        try (ParquetDataSource data = new TrinoParquetDataSource(new LocalInputFile(file), ParquetReaderOptions.defaultOptions(), new FileFormatDataSourceStats())) {
            Map<String, Integer> ids = new HashMap<>();
            collectIds(MetadataReader.readFooter(data, ParquetReaderOptions.defaultOptions(), Optional.empty(), Optional.empty()).getFileMetaData().getSchema(), "", ids);
            return ids;
        }
    }

    /**
     * As Spark's Parquet reader sees them.
     */
    private List<JsonNode> addsOfLatestCheckpoint()
            throws IOException
    {
        Path checkpoint = clone.resolve("_delta_log/%020d.checkpoint.parquet".formatted(lake.value(session, "SELECT max(version) FROM \"t$history\"")));
        Path copy = Files.copy(checkpoint, Workspace.newFolder("checkpoint").resolve("actions.parquet"));
        List<JsonNode> adds = new ArrayList<>();
        for (List<Object> add : Spark.shared().sql("SELECT to_json(`add`) FROM parquet.`%s` WHERE `add` IS NOT NULL".formatted(copy))) {
            adds.add(lastingFields(new JsonMapper().readTree((String) add.getFirst())));
        }
        return adds;
    }

    private static JsonNode lastingFields(JsonNode add)
    {
        return ((ObjectNode) add).retain("path", "partitionValues", "size", "modificationTime", "stats", "deletionVector", "baseRowId", "defaultRowCommitVersion");
    }

    private static void collectIds(GroupType group, String path, Map<String, Integer> ids)
    {
        group.getFields().forEach(field -> {
            Optional.ofNullable(field.getId()).ifPresent(id -> ids.put(path + field.getName(), id.intValue()));
            if (!field.isPrimitive()) {
                collectIds(field.asGroupType(), path + field.getName() + ".", ids);
            }
        });
    }

    private void inSource(String... statements)
    {
        Stream.of(statements).forEach(sql -> Spark.shared().sql(naming(source, sql)));
    }

    private void cloneSource()
            throws IOException
    {
        sourceContents = contents(source);
        here("CALL system.shallow_clone('file://%s', '%s.t')".formatted(source, session.getSchema().orElseThrow()));
        clone = lake.tableFolder(session, "t");
    }

    private void here(String... statements)
    {
        Session utc = Session.builder(session).setTimeZoneKey(UTC_KEY).build();
        Stream.of(statements).forEach(sql -> lake.execute(utc, sql));
    }

    private List<List<Object>> inSpark(String sql)
    {
        return Spark.shared().sql(naming(clone, sql));
    }

    @SafeVarargs
    private void assertRows(String columns, List<Object>... expected)
    {
        String select = "SELECT %s FROM t".formatted(columns);
        assertThat(Rows.of(lake.execute(session, select))).as("Trino").containsExactlyInAnyOrder(expected);
        assertThat(inSpark(select)).as("Spark").containsExactlyInAnyOrder(expected);
    }

    private void assertSameFeed(String columns)
    {
        List<List<Object>> feed = Spark.shared().sql("SELECT %s, _change_type, _commit_version FROM table_changes('%s', 0)".formatted(columns, Spark.table(clone)));
        String ours = "SELECT %s, _change_type, _commit_version FROM TABLE(system.table_changes('%s', 't'))".formatted(columns, session.getSchema().orElseThrow());
        assertThat(Rows.of(lake.execute(session, ours))).containsExactlyInAnyOrderElementsOf(feed);

        // Applying the feed from the start must give the table
        Multiset<List<Object>> replayed = HashMultiset.create();
        Multiset<List<Object>> taken = HashMultiset.create();
        feed.forEach(change -> (Set.of("insert", "update_postimage").contains(change.get(change.size() - 2)) ? replayed : taken).add(change.subList(0, change.size() - 2)));
        taken.addAll(Rows.of(lake.execute(session, "SELECT %s FROM t".formatted(columns))));
        assertThat(replayed).containsExactlyInAnyOrderElementsOf(taken);
        assertThat(feed).extracting(change -> change.get(change.size() - 2)).contains("insert", "delete", "update_preimage", "update_postimage");
    }

    private static String naming(Path table, String sql)
    {
        return sql.replaceFirst("\\bt\\b", Matcher.quoteReplacement(Spark.table(table)));
    }
}
