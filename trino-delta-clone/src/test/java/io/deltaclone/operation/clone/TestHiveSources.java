package io.deltaclone.operation.clone;

import com.fasterxml.jackson.databind.json.JsonMapper;
import com.fasterxml.jackson.databind.node.ObjectNode;
import com.google.common.collect.Iterables;
import com.google.common.collect.Lists;
import com.google.common.hash.HashCode;
import io.deltaclone.testing.HiveCatalogs;
import io.deltaclone.testing.Lake;
import io.deltaclone.testing.Sampled;
import org.junit.jupiter.api.Test;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.FileTime;
import java.time.Instant;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

import static io.deltaclone.error.DeltaCloneErrorCode.DELTA_CLONE_FILE_MISSING;
import static io.deltaclone.error.DeltaCloneErrorCode.DELTA_CLONE_HAS_CHANGES;
import static io.deltaclone.error.DeltaCloneErrorCode.DELTA_CLONE_INCOMPATIBLE_FILES;
import static io.deltaclone.error.DeltaCloneErrorCode.DELTA_CLONE_INVALID_ARGUMENT;
import static io.deltaclone.error.DeltaCloneErrorCode.DELTA_CLONE_LOCATION_NOT_ALLOWED;
import static io.deltaclone.error.DeltaCloneErrorCode.DELTA_CLONE_LOCATION_OVERLAP;
import static io.deltaclone.error.DeltaCloneErrorCode.DELTA_CLONE_NOT_A_DELTA_TABLE;
import static io.deltaclone.error.DeltaCloneErrorCode.DELTA_CLONE_NOT_PARQUET;
import static io.deltaclone.error.DeltaCloneErrorCode.DELTA_CLONE_SOURCE_CHANGED;
import static io.deltaclone.error.DeltaCloneErrorCode.DELTA_CLONE_UNSUPPORTED_FEATURE;
import static io.deltaclone.storage.TestingStorage.write;
import static io.deltaclone.write.ForeignCommits.actions;
import static io.deltaclone.write.ForeignCommits.contents;
import static io.trino.spi.StandardErrorCode.PERMISSION_DENIED;
import static io.trino.spi.StandardErrorCode.UNSUPPORTED_TABLE_TYPE;
import static io.trino.testing.TestingNames.randomNameSuffix;
import static org.assertj.core.api.Assertions.assertThat;

@Sampled(oneIn = 2)
final class TestHiveSources
        extends ParquetSourceTest
{
    private static final String TWO_PARTITIONS = "CREATE TABLE src WITH (partitioned_by = ARRAY['p']) AS SELECT * FROM (VALUES (1, VARCHAR 'a b'), (2, 'a b'), (3, '5%'), (4, '5%')) t(id, p)";

    @Test
    void allTypesWithTheirStatistics()
            throws IOException
    {
        hive(
                """
                CREATE TABLE src (b boolean, i1 tinyint, i2 smallint, i4 integer COMMENT 'a "number"', i8 bigint, f real, d double, small decimal(5, 2), wide decimal(38, 10), s varchar, v varchar(3),
                    c char(4), bytes varbinary, day date, at timestamp(6), list array(row(x integer, at timestamp(6))), pairs map(varchar, array(bigint)), nested row(a integer, deep row(b varchar)))
                COMMENT 'every type'""",
                """
                INSERT INTO src VALUES
                    (true, -128, -32768, -5, 9223372036854775807, 1.5, nan(), -123.45, 1234567890123456789012345678.0123456789, 'Zürich', 'abc', 'ab', X'00ff', DATE '1500-02-28',
                        TIMESTAMP '1969-12-31 23:59:59.999999', ARRAY[ROW(1, TIMESTAMP '2020-01-01 00:00:00.123456'), NULL], MAP(ARRAY['k'], ARRAY[ARRAY[1, NULL]]), ROW(1, ROW('x'))),
                    (false, 127, 7, 9, -1, -0.5, 2e0, 0.1, -1, '', '', 'abcd', X'', DATE '2026-12-25', TIMESTAMP '2026-03-29 02:30:00', ARRAY[], MAP(), ROW(NULL, NULL)),
                    (NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL)""");
        run(shallow("src", "lent"), deep("src", "copied"));

        // EXCEPT ALL sorts, and maps have no order
        String select = "SELECT b, i1, i2, i4, i8, f, d, small, wide, s, v, c, bytes, day, at, list, map_entries(pairs), nested FROM ";
        assertSameRows(select + "lent", select + "hive.%s.src".formatted(schema), 3);
        assertSameRows(select + "copied", select + "hive.%s.src".formatted(schema), 3);
        assertThat(columns("lent")).contains("v varchar", "c varchar", "at timestamp(6)", "wide decimal(38,10)");
        assertThat((String) value("SHOW CREATE TABLE lent")).contains("COMMENT 'every type'", "COMMENT 'a \"number\"'");
        assertThat(dataFiles(folder("lent"))).isEmpty();
        assertThat(Iterables.getOnlyElement(actions("lent", "add")).get("stats").asText()).isEqualTo(
                """
                {"numRecords":3,\
                "minValues":{"i1":-128,"i2":-32768,"i4":-5,"i8":-1,"small":-123.45,"wide":-1.0000000000,"s":"","v":"","c":"ab","day":"1500-02-28","nested":{"a":1,"deep":{"b":"x"}}},\
                "maxValues":{"i1":127,"i2":7,"i4":9,"i8":9223372036854775807,"small":0.10,"wide":1234567890123456789012345678.0123456789,"s":"Zürich","v":"abc","c":"abcd","day":"2026-12-25",\
                "nested":{"a":1,"deep":{"b":"x"}}},\
                "nullCount":{"b":1,"i1":1,"i2":1,"i4":1,"i8":1,"f":1,"d":1,"small":1,"wide":1,"s":1,"v":1,"c":1,"bytes":1,"day":1,"at":1,"nested":{"a":2,"deep":{"b":2}}}}""");
    }

    @Test
    void partitionsOfEveryTypeAndInEveryPlace()
            throws IOException
    {
        Path root = Files.createDirectories(path(lake.newLocation()));
        hive(
                """
                CREATE TABLE src (id integer, s varchar, c char(3), n bigint, m decimal(4, 2), day date, b boolean, d double)
                WITH (partitioned_by = ARRAY['s', 'c', 'n', 'm', 'day', 'b', 'd'], external_location = 'local://%s')""".formatted(root),
                "INSERT INTO src VALUES (1, 'a/b=c%20 d:', 'x', -1, 1.5, DATE '2026-01-02', true, 0.25), (2, NULL, NULL, NULL, NULL, NULL, NULL, NULL)");
        Path elsewhere = write(path(lake.newLocation()).resolve("000000_0"), "SELECT 3 id, 'in the file too' s").getParent();
        hive("CALL system.register_partition('%s', 'src', ARRAY['s', 'c', 'n', 'm', 'day', 'b', 'd'], ARRAY['far', 'abc', '7', '2', '2026-01-03', 'false', '1'], 'local://%s')".formatted(schema, elsewhere));
        // None of these three holds rows of the table
        write(root.resolve("s=stray/file"), "SELECT 4 id");
        Files.writeString(elsewhere.resolve("_SUCCESS"), "done");
        Files.createFile(elsewhere.resolve("000001_0"));
        run(shallow("src", "c"));

        assertEqualsHive("c", "src", 3);
        assertThat(column("SELECT id FROM c WHERE s = 'far' OR day IS NULL ORDER BY id")).containsExactly(2, 3);
        assertThat(cloneState("c", "status")).isEqualTo("unprotected");
        assertFails(deep("src", "x", "location => 'file://%s/inner'".formatted(elsewhere)), DELTA_CLONE_LOCATION_OVERLAP, elsewhere.toString());

        hive("CALL system.register_partition('%s', 'src', ARRAY['s', 'c', 'n', 'm', 'day', 'b', 'd'], ARRAY['twin', 'abc', '7', '2', '2026-01-03', 'false', '1'], 'local://%s')".formatted(schema, elsewhere));
        assertFails(refresh("c"), DELTA_CLONE_INCOMPATIBLE_FILES, "000000_0", "two partitions");
    }

    @Test
    void refreshFollowsFilesAndColumns()
            throws IOException
    {
        hive("CREATE TABLE src (id integer, old varchar, p varchar) WITH (partitioned_by = ARRAY['p'])");
        run(deep("src", "c"));
        assertThat(columns("c")).containsExactly("id integer", "old varchar", "p varchar");
        hive("INSERT INTO src VALUES (1, 'x', 'a'), (2, 'y', 'b')");
        run(refresh("c"));
        List<Path> known = parquetFiles(hiveFolder("src"));
        assertThat(known).hasSize(2);

        runWithoutFooters(known, refresh("c"));
        assertThat(version("c")).isEqualTo(1);
        hive("INSERT INTO src VALUES (3, 'z', 'c')");
        runWithoutFooters(known, refresh("c"));
        assertThat(lastOperation("c", "files_total")).isEqualTo(1L);
        assertEqualsHive("c", "src", 3);

        hive("ALTER TABLE src ADD COLUMN added bigint", "ALTER TABLE src DROP COLUMN old", "INSERT INTO src VALUES (4, 40, 'd')", "DELETE FROM src WHERE p = 'b'");
        run(refresh("c"));
        assertEqualsHive("c", "src", 3);
        assertThat(actions("c", "add")).hasSize(4);

        // A file that the clone has given up comes back with its statistics
        run("DELETE FROM c WHERE p = 'c'");
        assertFails(refresh("c"), DELTA_CLONE_HAS_CHANGES, "changed rows");
        run(deep("src", "c", "mode => 'replace'"));
        assertEqualsHive("c", "src", 3);
        assertThat(actions("c", "add").getLast().get("stats").asText()).contains("\"minValues\":{\"id\":3");
    }

    @Test
    void fileOverwrittenUnderItsName()
            throws IOException
    {
        hive("CREATE TABLE src (id integer)");
        Path file = write(hiveFolder("src").resolve("000000_0"), "SELECT 1 id");
        Files.setLastModifiedTime(file, FileTime.from(Instant.now().minusSeconds(60)));
        long size = Files.size(file);
        run(shallow("src", "lent"), deep("src", "copied"), shallow("src", "linked", "link => 'symbolic'"));
        assertThat(ids("linked")).containsExactly(1);
        assertThat(write(file, "SELECT 2 id")).hasSize(size);

        assertThat(ids("copied")).containsExactly(1);
        for (String clone : List.of("lent", "linked")) {
            assertFails("SELECT id FROM " + clone, DELTA_CLONE_FILE_MISSING, "overwritten", "refresh_clone");
            assertFails("ALTER TABLE %s EXECUTE detach".formatted(clone), DELTA_CLONE_FILE_MISSING, "overwritten");
            assertThat(cloneState(clone, "status")).isEqualTo("broken");
        }
        assertThat(dataFiles(folder("lent"))).isEmpty();

        for (String clone : List.of("lent", "copied", "linked")) {
            run(refresh(clone));
            assertThat(column("SELECT id FROM %s WHERE id = 2".formatted(clone))).containsExactly(2);
        }
        // Readers disagree about a commit that both removes and adds a path
        assertThat(actions("lent", "remove")).isEmpty();
        assertThat(Files.readString(folder("lent").resolve("_delta_log/00000000000000000001.crc"))).contains("\"numFiles\":1,");
        assertThat(column("SELECT id FROM copied FOR VERSION AS OF 0")).containsExactly(1);
    }

    @Test
    void nothingDoneToACloneTouchesTheSource()
            throws IOException
    {
        hive(TWO_PARTITIONS);
        Map<Path, HashCode> before = contents(hiveFolder("src"));
        run(shallow("src", "c"), shallow("c", "second"));
        assertThat(rows("SELECT table_name, source_version, versions_behind, borrowed_files, files_at_risk, safe_until, status FROM system.clones WHERE schema_name = '%s'".formatted(schema)))
                .containsExactlyInAnyOrder(
                        row("c", null, null, 2L, 0L, null, "unprotected"),
                        row("second", 0L, 0L, 2L, 0L, null, "unprotected"));
        run(maintain());
        assertThat(dataFiles(folder("c"))).isEmpty();

        run("UPDATE c SET id = 9 WHERE id = 1", "ALTER TABLE c EXECUTE detach");
        assertThat(rows("TABLE \"c$diff\"")).containsExactlyInAnyOrder(row(1, "a b", "delete"), row(9, "a b", "insert"));
        assertFails("CALL system.publish_clone('%s.c')".formatted(schema), DELTA_CLONE_UNSUPPORTED_FEATURE, "parquet", "only a Delta table");
        run("CALL system.clone_schema('%1$s', '%1$s_copy')".formatted(schema));
        assertThat(column("SHOW TABLES FROM %s_copy".formatted(schema))).containsExactly("c", "second");

        run("ALTER TABLE second EXECUTE optimize", "DELETE FROM second WHERE p = '5%'");
        vacuum("second");
        run("DROP TABLE second");
        for (String statement : List.of("DROP TABLE src", "DROP SCHEMA %s CASCADE".formatted(schema), "CALL system.unregister_table('%s', 'src')".formatted(schema), deep("c", "src", "mode => 'replace'"))) {
            assertFails(statement, UNSUPPORTED_TABLE_TYPE, "not a Delta Lake table");
        }
        assertThat(contents(hiveFolder("src"))).isEqualTo(before);

        run(shallow("src", "orphan"));
        hive("DROP TABLE src");
        assertThat(ids("c")).containsExactly(2, 3, 4, 9);
        assertThat(cloneState("orphan", "status")).isEqualTo("broken");
        assertFails(refresh("orphan"), DELTA_CLONE_SOURCE_CHANGED, "dropped");
    }

    @Test
    void bucketsAndNarrowerFiles()
            throws IOException
    {
        hive("CREATE TABLE buckets WITH (bucketed_by = ARRAY['id'], bucket_count = 4) AS SELECT * FROM (VALUES 1, 2, 5) t(id)",
                "CREATE TABLE src (id bigint, d double, m decimal(12, 4), r row(a bigint, b varchar))");
        write(hiveFolder("src").resolve("narrow"), "SELECT 7 id, REAL '0.5' d, 1.25 m, CAST(ROW(2, true) AS row(\"A\" smallint, gone boolean)) r, 'x' dropped");
        write(hiveFolder("src").resolve("nulls"), "SELECT CAST(NULL AS integer) id");
        run(shallow("buckets", "b"), shallow("src", "c"));

        assertEqualsHive("b", "buckets", 3);
        assertEqualsHive("c", "src", 2);
        assertThat(column("SELECT id FROM c WHERE id = 7 AND m = 1.25 AND r.a = 2 AND r.b IS NULL")).containsExactly(7L);

        write(hiveFolder("src").resolve("text"), "SELECT CAST(ROW('2') AS row(a varchar)) r");
        assertFails(refresh("c"), DELTA_CLONE_INCOMPATIBLE_FILES, "src/text", "r.a as varchar", "bigint");
        write(hiveFolder("src").resolve("text"), "SELECT 1 _col0");
        assertFails(refresh("c"), DELTA_CLONE_INCOMPATIBLE_FILES, "src/text", "none of the columns");
    }

    @Test
    void timestampsThatTheWriterMovedToUtcAreInstants()
    {
        String source = "%s.%s.src".formatted(HiveCatalogs.hiveInTokyo(), schema);
        run("CREATE TABLE %s AS SELECT TIMESTAMP '2026-01-01 09:00:00.000001' at".formatted(source), shallow("src", "c"), refresh("c"));

        assertThat(value("SELECT at = TIMESTAMP '2026-01-01 09:00:00.000001 Asia/Tokyo' FROM c")).isEqualTo(true);
        assertThat(columns("c")).containsExactly("at timestamp(6) with time zone");
    }

    @Test
    void refusals()
            throws IOException
    {
        hive(TWO_PARTITIONS,
                "CREATE TABLE orc (id integer) WITH (format = 'ORC')",
                "CREATE TABLE acid (id integer)",
                "CREATE TABLE positional (id integer) WITH (extra_properties = MAP(ARRAY['parquet.column.index.access'], ARRAY['true']))",
                "CREATE VIEW v AS TABLE src");
        // The file metastore makes no transactional tables
        Path entry = hiveFolder("acid").resolve(".trinoSchema");
        ObjectNode acid = (ObjectNode) new JsonMapper().readTree(entry.toFile());
        acid.withObject("parameters").put("transactional", "true");
        Files.writeString(entry, acid.toString());

        assertFails(shallow("orc", "x"), DELTA_CLONE_NOT_PARQUET, "orc", "ORC");
        assertFails(shallow("acid", "x"), DELTA_CLONE_NOT_PARQUET, "transactional");
        assertFails(shallow("positional", "x"), DELTA_CLONE_NOT_PARQUET, "by position");
        assertFails(shallow("v", "x"), DELTA_CLONE_NOT_A_DELTA_TABLE, "view");
        assertFails(shallow("src", "x", "version => 0"), DELTA_CLONE_INVALID_ARGUMENT, "Argument version", "Parquet table");
        assertFails(deep("src", "x", "timestamp => '2026-01-01'"), DELTA_CLONE_INVALID_ARGUMENT, "Argument timestamp");
        write(hiveFolder("src").resolve("p=a b/HIVE_UNION_SUBDIR_1/000000_0"), "SELECT 5 id");
        assertFails(shallow("src", "x"), DELTA_CLONE_INCOMPATIBLE_FILES, "HIVE_UNION_SUBDIR_1", "hive.recursive-directories");
        assertThat(column("SHOW TABLES")).doesNotContain("x");
    }

    @Test
    void catalogSettings()
            throws IOException
    {
        hive(TWO_PARTITIONS);
        write(hiveFolder("src").resolve("p=a b/HIVE_UNION_SUBDIR_1/000000_0"), "SELECT 5 id");
        String clone = "CALL %s.system.shallow_clone('" + schema + ".src', '" + schema + ".%s')";

        assertFails(clone.formatted(twin("delta.register-table-procedure.enabled", "false"), "x"), PERMISSION_DENIED, "not a Delta table", "delta.register-table-procedure.enabled");
        run(clone.formatted(twin("hive.recursive-directories", "true"), "all_files"));
        assertThat(ids("all_files")).containsExactly(1, 2, 3, 4, 5);

        Path allowed = Files.createDirectories(path(lake.newLocation()));
        String confined = twin("hive.recursive-directories", "false", "delta.clone.allowed-locations", "file://%s,file://%s".formatted(lake.folder().resolve(Lake.CATALOG), allowed));
        run(clone.formatted(confined, "top_files"));
        assertEqualsHive("top_files", "src", 4);
        Path elsewhere = write(path(lake.newLocation()).resolve("file"), "SELECT 6 id").getParent();
        hive("DROP TABLE src",
                "CREATE TABLE src (id integer, p varchar) WITH (partitioned_by = ARRAY['p'], external_location = 'local://%s')".formatted(allowed),
                "CALL system.register_partition('%s', 'src', ARRAY['p'], ARRAY['far'], 'local://%s')".formatted(schema, elsewhere));
        assertFails(clone.formatted(confined, "x"), DELTA_CLONE_LOCATION_NOT_ALLOWED, elsewhere.toString());
        assertFails("CALL %s.system.deep_clone('file://%s', '%s.x')".formatted(confined, elsewhere, schema), DELTA_CLONE_LOCATION_NOT_ALLOWED, elsewhere.toString());
    }

    /**
     * Adds a catalog on the metastore of {@code lake}.
     */
    private String twin(String... keysAndValues)
    {
        Map<String, String> properties = new HashMap<>(Map.of("hive.metastore.catalog.dir", "file://" + lake.folder().resolve(Lake.CATALOG)));
        Lists.partition(List.of(keysAndValues), 2).forEach(pair -> properties.put(pair.getFirst(), pair.getLast()));
        String name = "twin_" + randomNameSuffix();
        lake.addCatalog(name, properties);
        return name;
    }
}
