package io.deltaclone.operation.clone;

import io.deltaclone.testing.Sampled;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;

import static io.deltaclone.error.DeltaCloneErrorCode.DELTA_CLONE_HAS_CHANGES;
import static io.deltaclone.error.DeltaCloneErrorCode.DELTA_CLONE_SCHEMA_CONFLICT;
import static org.assertj.core.api.Assertions.assertThat;

@Sampled(oneIn = 3)
final class TestSchemaOnlyFromOtherFormats
        extends IcebergCloneTest
{
    private static final String NESTED =
            "CREATE TABLE src AS SELECT 1 id, 10 v, CAST(ARRAY[ROW(1)] AS array(row(a integer))) list, MAP(ARRAY[1], ARRAY[2]) m";

    @ParameterizedTest
    @ValueSource(strings = {"delta", "iceberg"})
    void bothSidesNewColumnsKeepTheirValues(String format)
    {
        String dev = cloneAs(format, NESTED);
        run("ALTER TABLE %s ADD COLUMN ours integer".formatted(dev), "INSERT INTO %s (id, ours) VALUES (2, 20)".formatted(dev));
        inIceberg(
                "ALTER TABLE src ADD COLUMN theirs integer",
                "ALTER TABLE src ADD COLUMN list.element.b integer",
                "ALTER TABLE src ALTER COLUMN id SET DATA TYPE bigint",
                "ALTER TABLE src RENAME COLUMN v TO w");
        run(schemaOnly(), "INSERT INTO %s (id, theirs, list) VALUES (3, 30, ARRAY[ROW(3, 4)])".formatted(dev));
        inIceberg(
                "ALTER TABLE src RENAME COLUMN theirs TO renamed",
                "ALTER TABLE src ADD COLUMN later integer",
                "INSERT INTO src (id, renamed) VALUES (4, 40)");
        run(schemaOnly(), schemaOnly());

        assertThat(rows("SELECT id, w, ours, renamed, later, list[1].a, list[1].b, m[1] FROM %s ORDER BY id".formatted(dev)))
                .containsExactly(
                        row(1L, 10, null, null, null, 1, null, 2),
                        row(2L, null, 20, null, null, null, null, null),
                        row(3L, null, null, 30, null, 3, 4, null));
        if (format.equals("delta")) {
            assertThat(ids("\"dev$diff\"")).containsExactly(2L, 3L);
        }
        assertFails(refresh("dev"), DELTA_CLONE_HAS_CHANGES, "have changed");
        run(refresh("dev").replace(")", ", true)"));
        assertThat(rows("TABLE " + dev)).containsExactlyInAnyOrderElementsOf(rows("TABLE " + ice("src")));
    }

    @ParameterizedTest
    @ValueSource(strings = {"delta", "iceberg"})
    void theSourcesColumnsAreNoChangeOfTheClone(String format)
    {
        String dev = cloneAs(format, "CREATE TABLE src AS SELECT 1 id, 10 v");
        long first = format.equals("delta") ? 0 : snapshotId("dev");
        inIceberg("ALTER TABLE src DROP COLUMN v", "ALTER TABLE src ADD COLUMN note varchar", "INSERT INTO src VALUES (2, 'new')");
        // Only an earlier schema has the source's highest id
        inIceberg("ALTER TABLE src ADD COLUMN gone integer", "ALTER TABLE src DROP COLUMN gone");
        run(schemaOnly());
        assertThat(rows("TABLE " + dev)).containsExactly(row(1, null));

        run(refresh("dev"));
        assertThat(rows("TABLE " + dev)).containsExactlyInAnyOrder(row(1, null), row(2, "new"));
        assertThat(rows("SELECT * FROM %s FOR VERSION AS OF %s".formatted(dev, first))).containsExactly(row(1, 10));
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
                                            INSERT INTO dev VALUES (2, 20) | ALTER TABLE src DROP COLUMN v | has dropped v
                                            ALTER TABLE dev ADD COLUMN x date | ALTER TABLE src ADD COLUMN x date | new column named x
                                            ALTER TABLE dev RENAME COLUMN v TO a | ALTER TABLE src RENAME COLUMN v TO b | both have changed
                                            ALTER TABLE dev SET PROPERTIES partitioning = ARRAY['v'] | ALTER TABLE src DROP COLUMN v | partitions
                                            SELECT 1 | ALTER TABLE src DROP COLUMN v; ALTER TABLE src ADD COLUMN v integer | replaced the column v
                                            SELECT 1 | CREATE OR REPLACE TABLE src (id integer, v varchar) | a type that
                                            SELECT 1 | CREATE OR REPLACE TABLE src (id integer, v integer NOT NULL) | required
                                            """)
    void anIcebergCloneRefusesWhatWouldHideValues(String inClone, String inSource, String reason)
    {
        cloneAs("iceberg", "CREATE TABLE src AS SELECT 1 id, 10 v");
        inIceberg(inClone);
        inIceberg(inSource.split(";"));
        String before = metadataFile("dev");
        assertFails(schemaOnly(), DELTA_CLONE_SCHEMA_CONFLICT, reason);
        assertThat(metadataFile("dev")).isEqualTo(before);
    }

    @ParameterizedTest
    @ValueSource(strings = {"none", "name", "id"})
    void anIcebergCloneOfADeltaTable(String mapping)
    {
        run("CREATE TABLE src WITH (column_mapping_mode = '%s') AS SELECT 1 id, ARRAY[10] list, DOUBLE '0.5' d".formatted(mapping),
                shallow("src", "dev", AS_ICEBERG),
                shallow("src", "untouched", AS_ICEBERG));
        inIceberg(
                "ALTER TABLE dev ADD COLUMN ours integer",
                "ALTER TABLE dev RENAME COLUMN list TO items",
                "INSERT INTO dev (id, ours) VALUES (2, 20)");
        run("ALTER TABLE src ADD COLUMN theirs array(integer) FIRST", "INSERT INTO src (id, theirs) VALUES (4, ARRAY[40])", schemaOnly());
        inIceberg("INSERT INTO dev (id, theirs) VALUES (3, ARRAY[30])");
        if (mapping.equals("none")) {
            run("ALTER TABLE src SET PROPERTIES column_mapping_mode = 'name'");
        }
        run("ALTER TABLE src RENAME COLUMN theirs TO renamed", "ALTER TABLE src RENAME COLUMN d TO e", schemaOnly());
        assertThat(rows("SELECT id, items[1], e, ours, renamed[1] FROM %s ORDER BY id".formatted(ice("dev"))))
                .containsExactly(row(1, 10, 0.5, null, null), row(2, null, null, 20, null), row(3, null, null, null, 30));
        assertThat(column("SELECT key FROM %s WHERE value = 'counts'".formatted(ice("dev$properties"))))
                .containsExactly("write.metadata.metrics.column.e");

        run(schemaOnly().replace(".dev", ".untouched"), refresh("untouched"), refresh("dev").replace(")", ", true)"));
        for (String clone : List.of("dev", "untouched")) {
            assertThat(rows("TABLE " + ice(clone))).containsExactlyInAnyOrderElementsOf(rows("TABLE src"));
        }
    }

    @Test
    void aDropIsRefusedWhileABranchOfTheCloneHasRowsOfItsOwn()
    {
        cloneAs("iceberg", "CREATE TABLE src AS SELECT 1 id, 10 v");
        long base = snapshotId("dev");
        inIceberg("INSERT INTO dev VALUES (2, 20)", "ALTER TABLE src DROP COLUMN v");
        edit("dev", table -> table.manageSnapshots().createBranch("audit").rollbackTo(base).commit());
        assertFails(schemaOnly(), DELTA_CLONE_SCHEMA_CONFLICT, "a branch of the clone");
    }

    @Test
    void aNewDeltaColumnNeverShowsTheValuesOfARenamedOne()
    {
        run("CREATE TABLE src AS SELECT 1 id, 10 v", shallow("src", "dev", AS_ICEBERG), "ALTER TABLE src ADD COLUMN w integer FIRST");
        inIceberg("ALTER TABLE dev RENAME COLUMN v TO w");
        assertFails(schemaOnly(), DELTA_CLONE_SCHEMA_CONFLICT, "new column named w");
    }

    @Test
    void aWidenedDeltaColumnBringsSparksSettingAlong()
    {
        run("CREATE TABLE src AS SELECT SMALLINT '1' id",
                shallow("src", "dev", AS_ICEBERG),
                "ALTER TABLE src ALTER COLUMN id SET DATA TYPE bigint",
                schemaOnly());
        assertThat(rows("TABLE " + ice("dev"))).containsExactly(row(1L));
        assertThat(rows("TABLE " + ice("dev$properties"))).contains(row("read.parquet.vectorization.enabled", "false"));
        // It is no change of the clone
        run(refresh("dev"));
    }

    @Test
    void aFolderOfParquetFilesGainsAColumn()
            throws IOException
    {
        Path folder = Files.createDirectories(path(lake.newLocation()));
        Files.copy(parquetFile("SELECT 1 id", false), folder.resolve("a.parquet"));
        run("CALL system.shallow_clone('file://%s', '%s.dev')".formatted(folder, schema));
        Files.copy(parquetFile("SELECT 2 id, 20 v", false), folder.resolve("b.parquet"));
        run(schemaOnly());
        assertThat(rows("TABLE dev")).containsExactly(row(1, null));

        run(refresh("dev"), "INSERT INTO dev VALUES (3, 30)");
        Files.copy(parquetFile("SELECT 4 id, 400 w", false), folder.resolve("c.parquet"));
        run(schemaOnly());
        assertThat(rows("SELECT id, v, w FROM dev")).containsExactlyInAnyOrder(row(1, null, null), row(2, 20, null), row(3, 30, null));
    }

    private String cloneAs(String format, String creation)
    {
        inIceberg(creation);
        run(shallow("src", "dev", "format => '%s'".formatted(format)));
        return format.equals("delta") ? "dev" : ice("dev");
    }

    private String schemaOnly()
    {
        return "CALL system.refresh_clone(clone => '%s.dev', schema_only => true)".formatted(schema);
    }
}
