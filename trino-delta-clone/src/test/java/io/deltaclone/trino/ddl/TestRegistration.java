package io.deltaclone.trino.ddl;

import io.deltaclone.testing.SharedLakeTest;
import io.trino.spi.StandardErrorCode;
import org.junit.jupiter.api.Test;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;

import static com.google.common.io.MoreFiles.deleteRecursively;
import static com.google.common.io.RecursiveDeleteOption.ALLOW_INSECURE;
import static io.deltaclone.error.DeltaCloneErrorCode.DELTA_CLONE_BAD_LOG;
import static io.deltaclone.error.DeltaCloneErrorCode.DELTA_CLONE_INVALID_LOCATION;
import static io.deltaclone.error.DeltaCloneErrorCode.DELTA_CLONE_NOT_A_DELTA_TABLE;
import static io.deltaclone.error.DeltaCloneErrorCode.DELTA_CLONE_UNSUPPORTED_FEATURE;
import static io.trino.spi.StandardErrorCode.ALREADY_EXISTS;
import static io.trino.spi.StandardErrorCode.INVALID_PROCEDURE_ARGUMENT;
import static io.trino.spi.StandardErrorCode.UNSUPPORTED_TABLE_TYPE;
import static org.assertj.core.api.Assertions.assertThat;

class TestRegistration
        extends SharedLakeTest
{
    @Test
    void unregisterKeepsManagedFiles()
    {
        run("CREATE TABLE t AS SELECT 1 x");
        Path folder = folder("t");
        run("CALL system.unregister_table('%s', 't')".formatted(schema));
        assertThat(column("SHOW TABLES")).isEmpty();

        run("CALL system.register_table(table_location => 'file:%s', table_name => 'u', schema_name => '%s')".formatted(folder, schema));
        assertThat(value("SELECT x FROM u")).isEqualTo(1);
    }

    @Test
    void badArgumentsAreRefused()
    {
        run("CREATE TABLE t (x integer)", "CREATE VIEW v AS SELECT 1 x");
        String location = lake.location(session, "t");
        String register = "CALL system.register_table('%s', '%s', '%s')";
        assertFails(register.formatted(schema, "u", lake.newLocation()), DELTA_CLONE_NOT_A_DELTA_TABLE, "_delta_log");
        assertFails(register.formatted(schema, "u", "dbfs:/mnt/t"), DELTA_CLONE_INVALID_LOCATION, "dbfs");
        assertFails(register.formatted(schema, "v", location), ALREADY_EXISTS, "already exists");
        assertFails(register.formatted("missing", "u", location), StandardErrorCode.NOT_FOUND, "missing");
        assertFails(register.formatted(schema, "", location), INVALID_PROCEDURE_ARGUMENT, "table_name");
        assertFails("CALL system.register_table('%s', 'u', NULL)".formatted(schema), INVALID_PROCEDURE_ARGUMENT, "table_location");
        assertFails("CALL system.unregister_table('%s', 'u')".formatted(schema), StandardErrorCode.NOT_FOUND, "not found");
        assertFails("CALL system.unregister_table('%s', 'v')".formatted(schema), UNSUPPORTED_TABLE_TYPE, "DROP VIEW");
        assertThat(column("SHOW TABLES")).containsExactly("t", "v");
    }

    @Test
    void brokenTablesHarmNoOthersAndCanBeDropped()
            throws IOException
    {
        run("CREATE TABLE good (x integer) COMMENT 'fine'", "CREATE TABLE gone (x integer)", "CREATE TABLE garbled (x integer)", "CREATE TABLE future (x integer)", "CREATE VIEW v AS SELECT 1 y");
        Path garbled = folder("garbled");
        commit("garbled", "{\"metaData\":{\"id\":");
        commit("future", "{\"protocol\":{\"minReaderVersion\":3,\"minWriterVersion\":7,\"readerFeatures\":[\"warp\"],\"writerFeatures\":[\"warp\"]}}");
        deleteRecursively(folder("gone"), ALLOW_INSECURE);

        assertThat(column("SHOW TABLES")).containsExactly("future", "garbled", "gone", "good", "v");
        assertThat(rows("SELECT table_name, column_name FROM information_schema.columns WHERE table_schema = '%s' ORDER BY 1".formatted(schema))).containsExactly(row("good", "x"), row("v", "y"));
        assertThat(rows("SELECT table_name, comment FROM system.metadata.table_comments WHERE catalog_name = 'lake' AND schema_name = '%s'".formatted(schema)))
                .hasSize(5)
                .contains(row("good", "fine"), row("gone", null));
        for (String statement : List.of(
                "SELECT * FROM %s",
                "SHOW CREATE TABLE %s",
                "INSERT INTO %s VALUES 1",
                "DELETE FROM %s",
                "UPDATE %s SET x = 1",
                "TRUNCATE TABLE %s",
                "ALTER TABLE %s ADD COLUMN y integer",
                "ALTER TABLE %s DROP COLUMN x",
                "ALTER TABLE %s EXECUTE optimize",
                "ALTER TABLE %s SET PROPERTIES read_only = true",
                "SHOW STATS FOR %s",
                "DESCRIBE %s")) {
            assertFails(statement.formatted("future"), DELTA_CLONE_UNSUPPORTED_FEATURE, "warp");
        }
        assertFails("SELECT * FROM gone", DELTA_CLONE_NOT_A_DELTA_TABLE, "unregister");
        assertFails("SELECT * FROM garbled", DELTA_CLONE_BAD_LOG, "00000000000000000001.json");

        run("DROP TABLE gone", "ALTER TABLE garbled RENAME TO moved", "DROP TABLE moved", "CALL system.unregister_table('%s', 'future')".formatted(schema));
        assertThat(column("SHOW TABLES")).containsExactly("good", "v");
        assertThat(garbled).doesNotExist();
    }

    @Test
    void renameNeverMovesAFolder()
    {
        String other = lake.newSchema().getSchema().orElseThrow();
        // The file metastore keeps this table's entry in the very same folder
        Path shared = lake.folder().resolve("lake").resolve(schema).resolve("external");
        run("CREATE TABLE managed AS SELECT 1 x", "CREATE TABLE external WITH (location = '%s') AS SELECT 2 x".formatted(shared));
        Path managed = folder("managed");

        run("ALTER TABLE managed RENAME TO %s.m".formatted(other), "ALTER TABLE external RENAME TO e", "ALTER TABLE %s.m RENAME TO %s.managed".formatted(other, schema));

        assertThat(List.of(folder("managed"), folder("e"))).containsExactly(managed, shared);
        assertThat(rows("SELECT * FROM managed, e")).containsExactly(row(1, 2));
        run("DROP TABLE managed", "DROP TABLE e");
        assertThat(managed).doesNotExist();
        assertThat(shared.resolve("_delta_log")).isNotEmptyDirectory();
    }

    @Test
    void renameCutShortLosesNoFiles()
            throws IOException
    {
        run("CREATE TABLE t AS SELECT 1 x", "ALTER TABLE t RENAME TO u", "ALTER TABLE u RENAME TO t");
        // An entry of t that names u, as the first step of renaming it to u leaves it
        Path entry = lake.folder().resolve("lake").resolve(schema).resolve("t/.trinoSchema");
        byte[] beforeDrop = Files.readAllBytes(entry);
        run("ALTER TABLE t RENAME TO u");
        Files.createDirectories(entry.getParent());
        Files.write(entry, beforeDrop);
        Path folder = folder("u");

        run("DROP TABLE t");
        assertThat(value("SELECT x FROM u")).isEqualTo(1);
        run("DROP TABLE u");
        assertThat(folder).doesNotExist();
    }
}
