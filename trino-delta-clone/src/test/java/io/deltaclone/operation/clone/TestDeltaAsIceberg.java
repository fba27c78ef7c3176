package io.deltaclone.operation.clone;

import com.fasterxml.jackson.databind.node.ObjectNode;
import com.google.common.hash.HashCode;
import io.deltaclone.testing.Lake;
import io.deltaclone.testing.Sampled;
import io.trino.Session;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.function.IntFunction;
import java.util.stream.IntStream;

import static io.deltaclone.error.DeltaCloneErrorCode.DELTA_CLONE_MARKED;
import static io.deltaclone.error.DeltaCloneErrorCode.DELTA_CLONE_NOT_AN_ICEBERG_TABLE;
import static io.deltaclone.error.DeltaCloneErrorCode.DELTA_CLONE_NOT_IN_ICEBERG;
import static io.trino.spi.StandardErrorCode.PERMISSION_DENIED;
import static io.trino.testing.TestingNames.randomNameSuffix;
import static io.trino.testing.assertions.TrinoExceptionAssert.assertTrinoExceptionThrownBy;
import static org.assertj.core.api.Assertions.assertThat;

/**
 * Trino's Iceberg connector reads the Iceberg clones of Delta tables.
 */
@Sampled(oneIn = 2)
final class TestDeltaAsIceberg
        extends IcebergCloneTest
{
    private static final String WITH_VECTORS = "deletion_vectors_enabled = true";
    private static final String NO_RETENTION = "properties => MAP(ARRAY['history.expire.max-snapshot-age-ms'], ARRAY['0'])";

    @ParameterizedTest
    @ValueSource(strings = {"none", "name", "id"})
    @Sampled(oneIn = 3)
    void partitionValuesAndVectorsCarryOver(String mapping)
            throws IOException
    {
        createSource("src", "column_mapping_mode = '%s', %s".formatted(mapping, WITH_VECTORS));
        run("INSERT INTO src VALUES (5, NULL), (6, NULL)", "DELETE FROM src WHERE id IN (1, 5)");
        run(shallow("src", "thin", AS_ICEBERG), deep("src", "fat", AS_ICEBERG));
        assertThat(rows("SELECT * FROM " + ice("thin"))).containsExactlyInAnyOrder(row(2, "a b"), row(3, "5%"), row(4, "5%"), row(6, null));
        assertThat(ownDataFiles("thin")).isEmpty();

        run("DELETE FROM src WHERE id IN (2, 3)", "INSERT INTO src VALUES (7, 'c')", refresh("thin"), refresh("fat"));
        assertSameRows(ice("thin"), "src");
        assertThat(cloneState("thin", "status")).isEqualTo("healthy");

        run("DROP TABLE src");
        inIceberg("DELETE FROM fat WHERE id = 4", "INSERT INTO fat VALUES (8, 'c')");
        assertThat(ids(ice("fat"))).containsExactly(6, 7, 8);
        assertThat(ids(ice("thin"))).containsExactly(4, 6, 7);
    }

    @Test
    void columnsFollowTheirIdsAndEarlierSnapshotsStayRight()
            throws IOException
    {
        run("CREATE TABLE src AS SELECT 1 id, 'first' x, 'second' y, 'old' z", shallow("src", "c", AS_ICEBERG));
        long first = snapshotId("c");
        run("ALTER TABLE src SET PROPERTIES column_mapping_mode = 'name'",
                "ALTER TABLE src RENAME COLUMN x TO swap",
                "ALTER TABLE src RENAME COLUMN y TO x",
                "ALTER TABLE src DROP COLUMN z",
                "ALTER TABLE src ADD COLUMN z varchar",
                "ALTER TABLE src ALTER COLUMN id SET DATA TYPE bigint",
                "INSERT INTO src VALUES (5000000000, 'a', 'b', 'new')",
                refresh("c"));

        assertThat(rows("SELECT id, swap, x, z FROM " + ice("c")))
                .containsExactlyInAnyOrder(row(1L, "first", "second", null), row(5000000000L, "a", "b", "new"));
        assertThat(rows("SELECT * FROM %s FOR VERSION AS OF %s".formatted(ice("c"), first)))
                .containsExactly(row(1, "first", "second", "old"));
        assertThat(ownDataFiles("c")).isEmpty();
    }

    @Test
    void aColumnAddedToTheCloneShowsNoDroppedOnesValues()
    {
        run("CREATE TABLE src WITH (column_mapping_mode = 'name') AS SELECT 1 id, 10 secret",
                "ALTER TABLE src DROP COLUMN secret",
                shallow("src", "c", AS_ICEBERG));
        inIceberg("ALTER TABLE c ADD COLUMN added integer");
        assertThat(rows("TABLE " + ice("c"))).containsExactly(row(1, null));
    }

    @Test
    void aWideningThatIcebergLacksRewritesTheNarrowFiles()
            throws IOException
    {
        run("CREATE TABLE src WITH (%s) AS SELECT id, DATE '2024-01-02' d, 1.5 n FROM (VALUES 1, 2) t(id)".formatted(WITH_VECTORS));
        run("DELETE FROM src WHERE id = 1",
                shallow("src", "c", AS_ICEBERG),
                "ALTER TABLE src ALTER COLUMN id SET DATA TYPE double",
                "ALTER TABLE src ALTER COLUMN d SET DATA TYPE timestamp(6)",
                "ALTER TABLE src ALTER COLUMN n SET DATA TYPE decimal(10, 3)",
                "INSERT INTO src VALUES (0.5, TIMESTAMP '2024-01-02 03:04:05', 1.125)",
                refresh("c"));
        assertSameRows(ice("c"), "src");
        assertThat(ownDataFiles("c")).hasSize(1);

        run("DELETE FROM src WHERE id = 2", refresh("c"));
        assertThat(ids(ice("c"))).containsExactly(0.5);
    }

    @Test
    void boundsSkipFilesAndLoseNoRow()
            throws IOException
    {
        String text = "'%s'".formatted("ü".repeat(70));
        String time = "TIMESTAMP '2024-01-02 03:04:05.678901 UTC'";
        run("CREATE TABLE src AS SELECT 1 id, %s t, %s ts, CAST(ROW(7) AS row(n integer)) s, CAST(NULL AS integer) e".formatted(text, time),
                "INSERT INTO src VALUES (2, 'a', TIMESTAMP '2020-01-01 00:00:00 UTC', ROW(8), 0)",
                shallow("src", "c", AS_ICEBERG));
        Files.delete(path((String) value("SELECT \"$path\" FROM src WHERE id = 2")));

        for (String filter : List.of("id = 1", "t = " + text, "ts = " + time, "s.n = 7", "e IS NULL")) {
            assertThat(column("SELECT id FROM %s WHERE %s".formatted(ice("c"), filter))).as(filter).containsExactly(1);
        }
    }

    // Only its footer shows that the file has other ids than the clone would give its columns.
    @Test
    void oneMisfitInTheSampleHasEveryFooterRead()
            throws IOException
    {
        String catalog = "sampling_" + randomNameSuffix();
        lake.addCatalog(catalog, Map.of(
                "hive.metastore.catalog.dir", "file://" + lake.folder().resolve(Lake.CATALOG),
                "delta.clone.as-iceberg.sampled-footers", "5"));
        run("CREATE TABLE src (b integer, a integer)");
        inIceberg("CREATE TABLE ice AS SELECT 1 a, 2 b");
        Path file = dataFiles(icebergFolder("ice").resolve("data")).getFirst();
        List<String> adds = new ArrayList<>();
        for (int copy = 0; copy < 10; copy++) {
            adds.add(add(Files.copy(file, folder("src").resolve(copy + ".parquet")).getFileName(), "{}", Files.size(file)));
        }
        commit("src", adds.toArray(String[]::new));

        run(shallow("src", "c", AS_ICEBERG).replace("system.", catalog + ".system."));

        assertThat(rows("SELECT b, a, count(*) FROM %s GROUP BY 1, 2".formatted(ice("c")))).containsExactly(row(2, 1, 10L));
    }

    @Test
    void aThirdTablesFileWithoutStatisticsIsCountedAndClaimed()
            throws IOException
    {
        run("CREATE TABLE owner AS SELECT * FROM (VALUES 1, 2, 3) t(id)", "CREATE TABLE src (id integer)");
        Path file = dataFiles(folder("owner")).getFirst();
        commit("src", add("file://" + file, "{}", Files.size(file)).replaceFirst(",\"stats\".*", "}}"));

        run(shallow("src", "c", AS_ICEBERG));

        assertThat(value("SELECT record_count FROM " + ice("c$files"))).isEqualTo(3L);
        run("DROP TABLE owner");
        assertThat(ids(ice("c"))).containsExactly(1, 2, 3);
    }

    @ParameterizedTest
    @ValueSource(booleans = {true, false})
    void aRefreshRewritesOnlyTheManifestsThatLoseAFile(boolean partitioned)
            throws IOException
    {
        run("CREATE TABLE src (id integer, p integer)" + (partitioned ? " WITH (partitioned_by = ARRAY['p'])" : ""));
        IntFunction<String> partition = file -> partitioned ? "{\"p\":\"%s\"}".formatted(file % 50) : "{}";
        commit("src", IntStream.range(0, 5000).mapToObj(file -> add(file, partition.apply(file), 9)).toArray(String[]::new));
        run(shallow("src", "c", AS_ICEBERG));
        List<Object> before = column("SELECT path FROM " + ice("c$manifests"));

        commit("src", "{\"remove\":{\"path\":\"77\",\"dataChange\":true}}", add(5000, partition.apply(5000), 9));
        run(refresh("c"));

        List<Object> after = column("SELECT path FROM " + ice("c$manifests"));
        assertThat(before).hasSizeGreaterThan(2).filteredOn(manifest -> !after.contains(manifest)).hasSize(1);
        assertThat(after).hasSize(before.size() + 1);
        assertThat(column("SELECT CAST(regexp_extract(file_path, '\\d+$') AS integer) FROM %s ORDER BY 1".formatted(ice("c$files"))))
                .isEqualTo(IntStream.rangeClosed(0, 5000).filter(file -> file != 77).boxed().toList());
    }

    @Test
    @Tag("slow")
    void smallManifestsAreMergedWithTheirVectors()
    {
        run("CREATE TABLE src (id integer) WITH (%s)".formatted(WITH_VECTORS), shallow("src", "c", AS_ICEBERG));
        for (int id = 1; id <= 18; id++) {
            run("INSERT INTO src VALUES %s, -%1$s".formatted(id), "DELETE FROM src WHERE id = -" + id, refresh("c"));
        }
        run("DELETE FROM src WHERE id = 3", refresh("c"));

        assertThat(column("SELECT path FROM " + ice("c$manifests"))).hasSize(4);
        assertSameRows(ice("c"), "src");
    }

    @Test
    void vacuumAndDropKeepJustWhatTheCloneNeeds()
            throws IOException
    {
        run("CREATE TABLE src AS SELECT 1 id", "INSERT INTO src VALUES 2", "DELETE FROM src WHERE id = 1");
        run(shallow("src", "c", AS_ICEBERG, NO_RETENTION));
        Path source = folder("src");
        List<Path> first = filesOf("c");
        run("INSERT INTO src VALUES 3", "DELETE FROM src", "INSERT INTO src VALUES 4");

        vacuum("src");
        assertThat(dataFiles(source)).hasSize(2).containsAll(first);
        assertThat(cloneState("c", "status")).isEqualTo("at_risk");

        run(refresh("c"), "INSERT INTO src VALUES 5");
        vacuum("src");
        assertThat(dataFiles(source)).hasSize(2).doesNotContainAnyElementsOf(first);

        run("DROP TABLE src", maintain());
        assertThat(dataFiles(source)).isEqualTo(filesOf("c"));
        assertThat(ids(ice("c"))).containsExactly(4);

        inIceberg("DROP TABLE c");
        run(maintain());
        assertThat(files(source)).isEmpty();
    }

    @Test
    void earlierSnapshotsOutliveAVacuumWithinTheirRetention()
    {
        run("CREATE TABLE src AS SELECT 1 id", shallow("src", "c", AS_ICEBERG));
        long first = snapshotId("c");
        run("UPDATE src SET id = 2", refresh("c"));

        vacuum("src");

        assertThat(ids(ice("c") + " FOR VERSION AS OF " + first)).containsExactly(1);
    }

    // A writer that stops between its metadata file and the catalog leaves the same behind.
    @Test
    void metadataThatWasNeverCommittedFreesNothing()
            throws IOException
    {
        run("CREATE TABLE src AS SELECT 1 id", shallow("src", "c", AS_ICEBERG, NO_RETENTION));
        Path clone = icebergFolder("c");
        String committed = path(metadataFile("c")).getFileName().toString();
        run("UPDATE src SET id = 2", refresh("c"));
        Files.delete(clone.resolve("_clone_committed"));
        inIceberg("CALL system.unregister_table('%s', 'c')".formatted(schema),
                "CALL system.register_table('%s', 'c', 'file://%s', '%s')".formatted(schema, clone, committed));

        vacuum("src");

        assertThat(ids(ice("c"))).containsExactly(1);
    }

    @Test
    void noCleanupOfTheCloneHarmsTheSource()
            throws IOException
    {
        createSource("src");
        run(shallow("src", "c", AS_ICEBERG));
        Map<Path, HashCode> before = contents(folder("src"));

        inIceberg("CREATE OR REPLACE TABLE c AS SELECT 7 id");
        expireSnapshots("c");
        vacuum("src");
        inIceberg("DROP TABLE c");

        assertThat(contents(folder("src"))).isEqualTo(before);
    }

    @Test
    void clonesOfTheCloneAreProtectedAndKeepItsMarks()
    {
        createSource("src");
        run("ALTER TABLE src EXECUTE shallow_clone(target => 'part', format => 'iceberg') WHERE p = '5%'");
        run(shallow("part", "ice", AS_ICEBERG), shallow("part", "back"), "INSERT INTO src VALUES (5, '5%'), (6, 'x')", refresh("part"));
        assertThat(ids(ice("part"))).containsExactly(3, 4, 5);
        assertFails(deep("back", "src", "mode => 'replace'"), DELTA_CLONE_MARKED, "src");

        inIceberg("DROP TABLE part");
        run(maintain(), "DROP TABLE src", maintain());

        assertThat(ids("back")).containsExactly(3, 4);
        run("DROP TABLE back", maintain());
        assertThat(ids(ice("ice"))).containsExactly(3, 4);
    }

    @Test
    void whatIcebergLacksIsNamed()
            throws IOException
    {
        run("CREATE TABLE dotted (\"a.b\" integer, a row(b integer))");
        assertFails(deep("dotted", "c", AS_ICEBERG), DELTA_CLONE_NOT_IN_ICEBERG, "a name with a dot", "a.b");

        run("CREATE TABLE nested (s row(v variant))");
        assertFails(deep("nested", "c", AS_ICEBERG), DELTA_CLONE_NOT_IN_ICEBERG, "nested variants", "column s");

        Path parquet = Files.createDirectories(path(lake.newLocation()));
        Files.copy(parquetFile("SELECT 1 id", false), parquet.resolve("data.parquet"));
        String ofFolder = "CALL system.shallow_clone(source => '%s', target => '%s.hive'%%s)".formatted(parquet, schema);
        assertFails(ofFolder.formatted(", " + AS_ICEBERG), DELTA_CLONE_NOT_AN_ICEBERG_TABLE, "no Iceberg metadata");
        run(ofFolder.formatted(""));
        assertFails(shallow("hive", "c", AS_ICEBERG), DELTA_CLONE_NOT_IN_ICEBERG, "overwritten in place", "deep_clone");

        run("CREATE TABLE src (id integer, v varchar)");
        ObjectNode metadata = (ObjectNode) actions("src", "metaData").getFirst();
        String columns = metadata.path("schemaString").asText();
        commit("src", "{\"metaData\":%s}".formatted(metadata.put("schemaString", columns.replace("string", "void"))));
        assertFails(deep("src", "c", AS_ICEBERG), DELTA_CLONE_NOT_IN_ICEBERG, "type void of column v");
        String collated = columns.replaceFirst("\\{}}]", "{\"__COLLATIONS\":{\"v\":\"spark.UTF8_LCASE\"}}}]");
        commit("src", "{\"metaData\":%s}".formatted(metadata.put("schemaString", collated)));
        assertFails(deep("src", "c", AS_ICEBERG), DELTA_CLONE_NOT_IN_ICEBERG, "collation of column v");
        assertThat(column("SHOW TABLES FROM iceberg." + schema)).doesNotContain("c");
    }

    @Test
    void theShallowFormIsOffUntilItIsEnabled()
    {
        String catalog = "careful_" + randomNameSuffix();
        lake.addCatalog(catalog, Map.of("delta.clone.as-iceberg.shallow-enabled", "false"));
        Session careful = lake.newSchema(catalog);
        String call = "CALL system.%%s_clone(source => '%s.src', target => 'c', %s)"
                .formatted(careful.getSchema().orElseThrow(), AS_ICEBERG);
        lake.execute(careful, "CREATE TABLE src AS SELECT 1 id");

        assertTrinoExceptionThrownBy(() -> lake.execute(careful, call.formatted("shallow")))
                .hasErrorCode(PERMISSION_DENIED)
                .hasMessageContaining("delta.clone.as-iceberg.shallow-enabled=true");
        lake.execute(careful, call.formatted("deep"));
    }

    private static String add(Object path, String partition, long size)
    {
        return ("{\"add\":{\"path\":\"%s\",\"partitionValues\":%s,\"size\":%s,\"modificationTime\":1,\"dataChange\":true,"
                + "\"stats\":\"{\\\"numRecords\\\":1}\"}}").formatted(path, partition, size);
    }

    private List<Path> filesOf(String clone)
    {
        return column("SELECT file_path FROM " + ice(clone + "$files")).stream().map(file -> path((String) file)).sorted().toList();
    }

    private List<Path> ownDataFiles(String clone)
            throws IOException
    {
        return files(icebergFolder(clone)).stream().filter(file -> file.toString().endsWith(".parquet")).toList();
    }
}
