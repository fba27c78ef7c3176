package io.deltaclone.operation.publish;

import io.deltaclone.testing.Sampled;
import io.trino.testing.TransactionBuilder;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.LocalDate;
import java.util.List;

import static io.deltaclone.error.DeltaCloneErrorCode.DELTA_CLONE_BASE_EXPIRED;
import static io.deltaclone.error.DeltaCloneErrorCode.DELTA_CLONE_INVALID_ARGUMENT;
import static io.deltaclone.error.DeltaCloneErrorCode.DELTA_CLONE_NOT_A_CLONE;
import static io.deltaclone.error.DeltaCloneErrorCode.DELTA_CLONE_NOT_COMPARABLE;
import static io.deltaclone.error.DeltaCloneErrorCode.DELTA_CLONE_VERSION_NOT_FOUND;
import static io.trino.spi.StandardErrorCode.TABLE_NOT_FOUND;
import static org.assertj.core.api.Assertions.assertThat;

@Sampled(oneIn = 2)
final class TestDiff
        extends PublishTest
{
    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void showsNetRowsAndNotMovedOnes(boolean vectors)
    {
        branch("deletion_vectors_enabled = " + vectors);
        assertThat(diff()).isEmpty();
        run("INSERT INTO dev VALUES (5, 'a'), (5, 'a'), (1, 'a'), (9, NULL)", "UPDATE dev SET id = 30 WHERE id = 3", "DELETE FROM dev WHERE id = 9", "INSERT INTO src VALUES (7, 'a')");
        List<List<Object>> expected = List.of(row(5, "a", "insert"), row(5, "a", "insert"), row(1, "a", "insert"), row(3, "b", "delete"), row(30, "b", "insert"));
        assertThat(diff()).containsExactlyInAnyOrderElementsOf(expected);
        run("ALTER TABLE dev EXECUTE detach");
        assertThat(diff()).containsExactlyInAnyOrderElementsOf(expected);
        run("ALTER TABLE dev EXECUTE optimize");
        assertThat(diff()).containsExactlyInAnyOrderElementsOf(expected);
    }

    @Test
    void aDetachedCloneOutlivesItsSource()
    {
        createSource("deletion_vectors_enabled = true");
        run("DELETE FROM src WHERE id = 1", cloning("shallow", ""), "ALTER TABLE dev EXECUTE detach", "DROP TABLE src", "DELETE FROM dev WHERE id IN (2, 3)");
        assertThat(diff()).containsExactlyInAnyOrder(row(2, "a", "delete"), row(3, "b", "delete"));
    }

    @Test
    void readsOnlyFilesThatDiffer()
            throws IOException
    {
        branch("deletion_vectors_enabled = true");
        run("DELETE FROM dev WHERE id = 1");
        Files.delete(path((String) value("SELECT DISTINCT \"$path\" FROM src WHERE p = 'b'")));
        assertThat(diff()).containsExactly(row(1, "a", "delete"));
    }

    @ParameterizedTest
    @ValueSource(strings = {"name", "id"})
    void followsTheColumns(String mapping)
    {
        run("CREATE TABLE src WITH (column_mapping_mode = '%s') AS SELECT * FROM (VALUES (1, 'x', 10), (2, 'y', 20)) t(id, a, b)".formatted(mapping), cloning("shallow", ""));
        run("ALTER TABLE dev RENAME COLUMN a TO \"it's \"\"a\"\"\"", "ALTER TABLE dev DROP COLUMN b", "ALTER TABLE dev ADD COLUMN b date");
        assertThat(diff()).isEmpty();
        run("UPDATE dev SET b = DATE '2026-01-01' WHERE id = 2");
        assertThat(diff()).containsExactlyInAnyOrder(row(2, "y", null, "delete"), row(2, "y", LocalDate.of(2026, 1, 1), "insert"));
        assertThat(column("DESCRIBE \"dev$diff\"")).containsExactly("id", "it's \"a\"", "b", "_change_type");

        run("ALTER TABLE dev RENAME COLUMN b TO d");
        assertThat(rows("SELECT id, d FROM TABLE(system.changed_rows('%1$s.src', '%1$s.dev')) WHERE _change_type = 'delete'".formatted(schema))).contains(row(2, null));
        run("ALTER TABLE src ADD COLUMN d date");
        assertFails("SELECT * FROM TABLE(system.changed_rows('%1$s.src', '%1$s.dev'))".formatted(schema), DELTA_CLONE_NOT_COMPARABLE, "EXCEPT ALL");
    }

    @Test
    void aDroppedColumnStaysDropped()
    {
        run("CREATE TABLE src AS SELECT 1 id, 'secret' ssn, CAST(ROW(1, 'secret') AS row(a integer, b varchar)) s", "CREATE TABLE other AS SELECT * FROM src WITH NO DATA");
        run("ALTER TABLE src SET PROPERTIES column_mapping_mode = 'name'", "ALTER TABLE src DROP COLUMN ssn", "ALTER TABLE src DROP COLUMN s.b");
        assertThat(rows("SELECT id, ssn, s.a, s.b FROM TABLE(system.changed_rows('%1$s.src', '%1$s.other'))".formatted(schema))).containsExactly(row(1, null, 1, null));
    }

    @Test
    void countsManyEqualRows()
    {
        branch("");
        run("INSERT INTO dev SELECT 7, 'c' FROM tpch.tiny.lineitem");
        assertThat(value("SELECT count(*) FROM \"dev$diff\"")).isEqualTo(60_175L);
    }

    @Test
    void takesAnyName()
    {
        createSource("");
        run("CALL system.shallow_clone('%1$s.src', '%1$s.\"it''s 100%%s\"')".formatted(schema), "DELETE FROM \"it's 100%s\" WHERE id = 1");
        assertThat(rows("SELECT * FROM \"it's 100%s$diff\"")).containsExactly(row(1, "a", "delete"));
    }

    @Test
    void comparesTwoTablesOrVersions()
    {
        createSource("deletion_vectors_enabled = true");
        run(cloning("deep", ""), "DELETE FROM dev WHERE id = 1", "DELETE FROM src WHERE id = 2");
        assertThat(rows("SELECT * FROM TABLE(system.changed_rows('%1$s.src', ' LAKE.%1$s.Dev '))".formatted(schema))).containsExactlyInAnyOrder(row(1, "a", "delete"), row(2, "a", "insert"));
        assertThat(rows("SELECT * FROM TABLE(system.changed_rows(base => '%1$s.src', other => '%1$s.dev', base_version => 0, other_version => 0))".formatted(schema))).isEmpty();
        assertThat(rows("SELECT * FROM TABLE(system.changed_rows('%1$s.src', '%1$s.src', 1, 0))".formatted(schema))).containsExactly(row(2, "a", "insert"));
    }

    @Test
    void eachQueryOfATransactionSeesNewCommits()
    {
        branch("");
        TransactionBuilder.transaction(lake.runner().getTransactionManager(), lake.runner().getPlannerContext().getMetadata(), lake.runner().getAccessControl()).execute(session, transaction -> {
            String query = "SELECT count(*) FROM (SELECT id FROM \"dev$diff\" UNION ALL SELECT id FROM TABLE(system.changed_rows('%1$s.src', '%1$s.dev')))".formatted(schema);
            assertThat(lake.value(transaction, query)).isEqualTo(0L);
            run("INSERT INTO dev VALUES (5, 'a')");
            assertThat(lake.value(transaction, query)).isEqualTo(2L);
        });
    }

    @Test
    void refusesBadInput()
    {
        branch("");
        assertFails("SELECT * FROM \"src$diff\"", DELTA_CLONE_NOT_A_CLONE, "changed_rows");
        assertFails("SELECT * FROM \"missing$diff\"", TABLE_NOT_FOUND, "does not exist");
        assertFails("SELECT * FROM TABLE(system.changed_rows(NULL, 'a.b', 1))", DELTA_CLONE_INVALID_ARGUMENT, "base");
        assertFails("SELECT * FROM TABLE(system.changed_rows('a.b', 'tpch.tiny.nation'))", DELTA_CLONE_INVALID_ARGUMENT, "other", "own catalog");
        assertFails("SELECT * FROM TABLE(system.changed_rows('%1$s.src', '%1$s.dev', 9))".formatted(schema), DELTA_CLONE_VERSION_NOT_FOUND, "no version 9");
        assertThat(column("SHOW TABLES")).containsExactly("dev", "src");
        assertThat(rows("SELECT * FROM information_schema.columns WHERE table_schema = '%s' AND table_name = 'src$diff'".formatted(schema))).isEmpty();
        run("ALTER TABLE dev ADD COLUMN _change_type varchar");
        assertFails("SELECT * FROM \"dev$diff\"", DELTA_CLONE_NOT_COMPARABLE, "_change_type");
    }

    @Test
    void anExpiredBaseIsRefused()
            throws IOException
    {
        branch("checkpoint_interval = 2");
        run("INSERT INTO dev VALUES (5, 'a')", "INSERT INTO dev VALUES (6, 'a')");
        for (Path file : files(folder("dev").resolve("_delta_log"))) {
            if (file.getFileName().toString().matches("0{19}[01]\\..*")) {
                Files.delete(file);
            }
        }
        assertFails("SELECT * FROM \"dev$diff\"", DELTA_CLONE_BASE_EXPIRED, "version 0");
        assertRefused(publish(), DELTA_CLONE_BASE_EXPIRED, "version 0");
    }
}
