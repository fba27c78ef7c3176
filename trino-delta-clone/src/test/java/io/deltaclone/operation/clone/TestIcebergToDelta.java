package io.deltaclone.operation.clone;

import com.google.common.hash.HashCode;
import io.deltaclone.testing.Lake;
import io.deltaclone.testing.Sampled;
import org.apache.iceberg.DataFiles;
import org.apache.iceberg.TableProperties;
import org.apache.iceberg.expressions.Literal;
import org.apache.iceberg.mapping.MappingUtil;
import org.apache.iceberg.mapping.NameMappingParser;
import org.apache.iceberg.types.Types;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;

import static io.deltaclone.error.DeltaCloneErrorCode.DELTA_CLONE_BAD_ICEBERG_METADATA;
import static io.deltaclone.error.DeltaCloneErrorCode.DELTA_CLONE_FILE_MISSING;
import static io.deltaclone.error.DeltaCloneErrorCode.DELTA_CLONE_LOCATION_NOT_ALLOWED;
import static io.deltaclone.error.DeltaCloneErrorCode.DELTA_CLONE_SOURCE_CHANGED;
import static io.deltaclone.error.DeltaCloneErrorCode.DELTA_CLONE_UNSUPPORTED_FEATURE;
import static io.deltaclone.error.DeltaCloneErrorCode.DELTA_CLONE_VERSION_NOT_FOUND;
import static io.deltaclone.write.ForeignCommits.actions;
import static io.deltaclone.write.ForeignCommits.contents;
import static io.trino.spi.StandardErrorCode.PERMISSION_DENIED;
import static org.assertj.core.api.Assertions.assertThat;

@Sampled(oneIn = 2)
final class TestIcebergToDelta
        extends IcebergCloneTest
{
    @Test
    void everyTypeThatDeltaHas()
            throws IOException
    {
        inIceberg(
                """
                CREATE TABLE src (id integer NOT NULL COMMENT 'the key', b boolean, l bigint, r real, d double, small decimal(5, 2), big decimal(30, 4), day date,
                    ts timestamp(6), tz timestamp(6) with time zone, "odd name" varchar, bin varbinary,
                    s row(a integer, n row(b varchar)), list array(row(c double)), m map(varchar, array(integer))) COMMENT 'all types'""",
                """
                INSERT INTO src VALUES
                    (1, true, 5000000000, 0.1, nan(), 1.25, 12345678901234567890.1234, DATE '1500-02-28', TIMESTAMP '2024-01-02 03:04:05.678901',
                        TIMESTAMP '1969-12-31 23:59:59.999999 UTC', 'a text that is longer than its bounds', X'00ff', ROW(1, ROW('x')), ARRAY[ROW(1.5e0), NULL], MAP(ARRAY['k'], ARRAY[ARRAY[1]])),
                    (2, NULL, NULL, NULL, 1, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL)""");
        Map<Path, HashCode> before = contents(icebergFolder("src"));

        run(shallow("src", "thin"), deep("src", "fat"));

        // EXCEPT ALL can't compare maps
        String comparable = "(SELECT id, b, l, r, d, small, big, day, ts, tz, \"odd name\", bin, s, list, map_entries(m) FROM %s)";
        assertSameRows(comparable.formatted("thin"), comparable.formatted(ice("src")));
        assertSameRows(comparable.formatted("fat"), comparable.formatted(ice("src")));
        run(shallow("src", "thin_iceberg", AS_ICEBERG), deep("thin_iceberg", "fat_iceberg", AS_ICEBERG));
        assertSameRows(comparable.formatted(ice("fat_iceberg")), comparable.formatted(ice("src")));
        assertThat(dataFiles(folder("thin"))).isEmpty();
        assertThat(contents(icebergFolder("src"))).isEqualTo(before);
        assertThat((String) value("SHOW CREATE TABLE thin")).contains("id integer NOT NULL COMMENT 'the key'", "COMMENT 'all types'");
        // Each of these lies at the edge of a bound that was rounded, truncated or blind to NaN
        assertThat(column(
                """
                SELECT id FROM thin WHERE ts = TIMESTAMP '2024-01-02 03:04:05.678901' AND tz = TIMESTAMP '1969-12-31 23:59:59.999999 UTC'
                    AND "odd name" = 'a text that is longer than its bounds' AND d <> 1 AND r = REAL '0.1' AND big = 12345678901234567890.1234 AND s.n.b = 'x'""")).containsExactly(1);
        assertThat(column("SELECT id FROM thin WHERE s.a IS NULL")).containsExactly(2);
    }

    @Test
    void identityPartitionsCarryOverAndHiddenOnesSkipByStatistics()
            throws IOException
    {
        inIceberg(
                """
                CREATE TABLE src WITH (partitioning = ARRAY['p', 'bucket(id, 2)', 'day(ts)', 'd', 'truncate(note, 1)', 'n', 'tz', 'maybe_empty']) AS SELECT * FROM (VALUES
                    (1, 'a b/c', TIMESTAMP '2024-01-01 01:00:00', DATE '2024-01-01', 'xx', 1.50, TIMESTAMP '2024-01-01 01:00:00.000001 UTC', ''),
                    (2, NULL, TIMESTAMP '2024-02-01 01:00:00', NULL, 'yy', NULL, NULL, NULL)) t(id, p, ts, d, note, n, tz, maybe_empty)""");
        run(shallow("src", "copy"));

        assertSameRows("copy", ice("src"));
        assertThat((String) value("SHOW CREATE TABLE copy")).contains("partitioned_by = ARRAY['p','d','n','tz']");
        // A query that opened this file would now fail
        Files.delete(path((String) value("SELECT \"$path\" FROM copy WHERE id = 1")));
        assertThat(column("SELECT note FROM copy WHERE ts > TIMESTAMP '2024-01-15 00:00:00'")).containsExactly("yy");
        assertThat(cloneState("copy", "status")).isEqualTo("broken");
    }

    @Test
    void aRefreshFollowsSchemaAndPartitionEvolution()
            throws IOException
    {
        inIceberg("CREATE TABLE src WITH (partitioning = ARRAY['p']) AS SELECT 1 id, 'a' p, 'first' x, 'second' y, 'old' gone, REAL '0.1' r, CAST(ROW(1, 2) AS row(a integer, b integer)) s");
        long first = snapshotId("src");
        run(shallow("src", "thin"), deep("src", "fat"));
        inIceberg(
                "ALTER TABLE src RENAME COLUMN x TO swap",
                "ALTER TABLE src RENAME COLUMN y TO x",
                "ALTER TABLE src RENAME COLUMN swap TO y",
                "ALTER TABLE src RENAME COLUMN s.a TO c",
                "ALTER TABLE src DROP COLUMN gone",
                "ALTER TABLE src ADD COLUMN gone varchar",
                "ALTER TABLE src ALTER COLUMN id SET DATA TYPE bigint",
                "ALTER TABLE src ALTER COLUMN r SET DATA TYPE double",
                "ALTER TABLE src SET PROPERTIES partitioning = ARRAY['bucket(id, 2)']",
                "INSERT INTO src VALUES (5000000000, 'b', 'y', 'x', 2, ROW(3, 4), 'new')");

        run(refresh("thin"), refresh("fat"), shallow("src", "past", "version => " + first));

        assertSameRows("thin", ice("src"));
        assertSameRows("fat", ice("src"));
        assertThat(rows("SELECT x, y, gone, s.c FROM thin WHERE id = 1 AND r > 0.1e0")).containsExactly(row("second", "first", null, 1));
        assertThat(dataFiles(folder("fat"))).hasSize(2);
        // One commit may not both add and remove a file
        assertThat(actions("thin", "remove")).isEmpty();
        assertThat(rows("SELECT id, x, gone FROM past")).containsExactly(row(1, "first", "old"));
        assertThat(rows("SELECT source_version, versions_behind FROM system.clones WHERE schema_name = '%s' AND table_name = 'past'".formatted(schema))).containsExactly(row(first, 1L));
    }

    @ParameterizedTest
    @ValueSource(ints = {2, 3})
    void deletesBecomeVectorsThatARefreshKnowsAgain(int formatVersion)
            throws IOException
    {
        inIceberg(
                "CREATE TABLE src WITH (format_version = %s, partitioning = ARRAY['p']) AS SELECT id, id %% 2 p FROM UNNEST(sequence(1, 100)) t(id)".formatted(formatVersion),
                "DELETE FROM src WHERE id < 10",
                "DELETE FROM src WHERE id = 50");
        run(shallow("src", "thin"), deep("src", "fat"), refresh("thin"));
        assertThat(version("thin")).isZero();
        assertThat(actions("thin", "add")).hasSize(2).allMatch(add -> add.at("/deletionVector/storageType").asText().equals("u"));

        inIceberg("UPDATE src SET id = -id WHERE id = 51");
        run(refresh("thin"), deep("src", "fat", "mode => 'replace'"));

        assertSameRows("thin", ice("src"));
        assertSameRows("fat", ice("src"));
        assertThat(value("SELECT count(*) FROM thin")).isEqualTo(90L);
        assertThat(actions("thin", "remove")).hasSize(1);
        assertThat(dataFiles(folder("thin"))).hasSize(3);
        assertThat(dataFiles(folder("fat"))).hasSize(6);
        inIceberg("DROP TABLE src");
        run("DELETE FROM fat WHERE id = 100");
        assertThat(value("SELECT count(*) FROM fat")).isEqualTo(89L);
    }

    @Test
    void byFolderMetadataFileAndTime()
    {
        inIceberg("CREATE TABLE src AS SELECT 1 id");
        String firstFile = metadataFile("src");
        Object firstTime = value("SELECT to_iso8601(max(made_current_at)) FROM " + ice("src$history"));
        inIceberg("INSERT INTO src VALUES 2");

        run("CALL system.shallow_clone('%s', '%s.by_file')".formatted(firstFile, schema),
                "CALL system.deep_clone('%s/', '%s.by_folder')".formatted(icebergFolder("src"), schema),
                shallow("src", "by_time", "timestamp => '%s'".formatted(firstTime)));

        assertThat(List.of(ids("by_file"), ids("by_folder"), ids("by_time"))).containsExactly(List.of(1), List.of(1, 2), List.of(1));
        run(refresh("by_file"));
        assertThat(ids("by_file")).containsExactly(1, 2);
        edit("src", table -> table.updateProperties().set(TableProperties.WRITE_METADATA_LOCATION, lake.newLocation()).commit());
        inIceberg("INSERT INTO src VALUES 3");
        run("CALL system.shallow_clone('%s', '%s.moved')".formatted(metadataFile("src"), schema));
        assertFails(refresh("moved"), DELTA_CLONE_SOURCE_CHANGED, "older than the snapshot");
        assertFails(shallow("src", "x", "version => 7"), DELTA_CLONE_VERSION_NOT_FOUND, "no snapshot 7");
        assertFails(shallow("src", "x", "timestamp => '2001-01-01'"), DELTA_CLONE_VERSION_NOT_FOUND, "2001-01-01");
        assertFails("CALL system.publish_clone('%s.by_time')".formatted(schema), DELTA_CLONE_UNSUPPORTED_FEATURE, "iceberg");
    }

    @Test
    void migratedFilesAreFoundByName()
            throws IOException
    {
        inIceberg("CREATE TABLE src WITH (partitioning = ARRAY['p']) AS SELECT 1 id, 'x' note, CAST(ROW(1) AS row(a integer)) s, 'a' p");
        Path migrated = parquetFile("SELECT 2 id, 'y' note, CAST(ROW(2) AS row(a integer)) s", false);
        edit("src", table -> {
            table.updateProperties().set(TableProperties.DEFAULT_NAME_MAPPING, NameMappingParser.toJson(MappingUtil.create(table.schema()))).commit();
            table.newAppend().appendFile(DataFiles.builder(table.spec())
                    .withPath("file://" + migrated)
                    .withFileSizeInBytes(migrated.toFile().length())
                    .withRecordCount(1)
                    .withPartitionPath("p=b")
                    .build()).commit();
        });
        inIceberg("ALTER TABLE src RENAME COLUMN note TO renamed");

        run(shallow("src", "copy"));

        assertSameRows("copy", ice("src"));
        assertThat(rows("SELECT renamed, s.a, p FROM copy WHERE id = 2")).containsExactly(row("y", 2, "b"));
        inIceberg("INSERT INTO src VALUES (3, 'z', NULL, 'a')");
        run(refresh("copy"));
        assertSameRows("copy", ice("src"));
        inIceberg("ALTER TABLE src DROP COLUMN renamed", "ALTER TABLE src SET PROPERTIES partitioning = ARRAY[]", "INSERT INTO src VALUES (4, NULL, 'c')");
        run(refresh("copy"));
        assertThat(rows("SELECT id, p FROM copy")).containsExactlyInAnyOrder(row(1, "a"), row(2, "b"), row(3, "a"), row(4, "c"));
    }

    @Test
    void whatDeltaWouldReadDifferentlyIsRefused()
            throws IOException
    {
        inIceberg(
                "CREATE TABLE orc WITH (format = 'ORC') AS SELECT 1 id",
                "CREATE TABLE equality AS SELECT 1 id",
                "CREATE TABLE defaulted WITH (format_version = 3) AS SELECT 1 id",
                "CREATE TABLE with_uuid (s row(u uuid))",
                "CREATE TABLE with_time (t time(6))");
        addEqualityDelete("equality", 1);
        edit("defaulted", table -> table.updateSchema().addColumn("seven", Types.IntegerType.get(), null, Literal.of(7)).commit());

        assertFails(shallow("orc", "x"), DELTA_CLONE_UNSUPPORTED_FEATURE, "is ORC", "format => 'iceberg'");
        assertFails(shallow("equality", "x"), DELTA_CLONE_UNSUPPORTED_FEATURE, "equality deletes");
        assertFails(shallow("defaulted", "x"), DELTA_CLONE_UNSUPPORTED_FEATURE, "column seven", "initial default");
        assertFails(shallow("with_uuid", "x"), DELTA_CLONE_UNSUPPORTED_FEATURE, "column s.u has type uuid");
        assertFails(deep("with_time", "x"), DELTA_CLONE_UNSUPPORTED_FEATURE, "column t has type time");
        assertThat(column("SHOW TABLES")).doesNotContain("x");
    }

    @Test
    void damagedMetadataIsNamed()
            throws IOException
    {
        inIceberg("CREATE TABLE src AS SELECT 1 id");
        Path metadata = path(metadataFile("src"));
        Path manifest = path((String) value("SELECT path FROM " + ice("src$manifests")));

        Files.writeString(manifest, "not Avro");
        assertFails(shallow("src", "x"), DELTA_CLONE_BAD_ICEBERG_METADATA, metadata.getParent().toString());
        Files.delete(manifest);
        assertFails(shallow("src", "x", AS_ICEBERG), DELTA_CLONE_FILE_MISSING, manifest.toString());
        Files.writeString(metadata, "{\"format-version\": ");
        assertFails(shallow("src", "x"), DELTA_CLONE_BAD_ICEBERG_METADATA, metadata.toString());
    }

    @Test
    void theCatalogsLimitsHold()
    {
        String metastore = "file://" + lake.folder().resolve(Lake.CATALOG);
        String outside = lake.newLocation();
        inIceberg("CREATE TABLE src WITH (data_location = '%s') AS SELECT 1 id".formatted(outside));
        lake.addCatalog(schema + "_fenced", Map.of("hive.metastore.catalog.dir", metastore, "delta.clone.allowed-locations", metastore));
        lake.addCatalog(schema + "_closed", Map.of("hive.metastore.catalog.dir", metastore, "delta.register-table-procedure.enabled", "false"));

        for (String format : List.of("format => 'delta'", AS_ICEBERG)) {
            assertFails(shallow("src", "x", format).replace("system.", schema + "_fenced.system."), DELTA_CLONE_LOCATION_NOT_ALLOWED, outside);
            assertFails(deep("src", "x", format).replace("system.", schema + "_fenced.system."), DELTA_CLONE_LOCATION_NOT_ALLOWED, outside);
            assertFails(shallow("src", "x", format).replace("system.", schema + "_closed.system."), PERMISSION_DENIED, "delta.register-table-procedure.enabled");
        }
    }
}
