package io.deltaclone.operation.publish;

import io.deltaclone.testing.Sampled;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;

import static io.deltaclone.error.DeltaCloneErrorCode.DELTA_CLONE_FILE_MISSING;
import static io.deltaclone.error.DeltaCloneErrorCode.DELTA_CLONE_HAS_CHANGES;
import static io.deltaclone.error.DeltaCloneErrorCode.DELTA_CLONE_INVALID_ARGUMENT;
import static io.deltaclone.error.DeltaCloneErrorCode.DELTA_CLONE_PUBLISH_CONFLICT;
import static io.deltaclone.error.DeltaCloneErrorCode.DELTA_CLONE_REVERT_CONFLICT;
import static io.deltaclone.error.DeltaCloneErrorCode.DELTA_CLONE_VERSION_NOT_FOUND;
import static java.util.Locale.ENGLISH;
import static org.assertj.core.api.Assertions.assertThat;

@Sampled(oneIn = 2)
final class TestRevert
        extends PublishTest
{
    @ParameterizedTest
    @ValueSource(booleans = {true, false})
    void aBadDeleteIsUndoneOnceAndLaterWritesStay(boolean vectors)
    {
        createValues("change_data_feed_enabled = true, deletion_vectors_enabled = " + vectors);
        run("DELETE FROM src WHERE id < 3", "INSERT INTO src VALUES (5, 50)", "UPDATE src SET v = 44 WHERE id = 4");
        run("ALTER TABLE src EXECUTE optimize", revert(1), revert(1));
        assertThat(values("src")).containsExactly(10, 20, 30, 44, 50);
        assertThat(rows("SELECT id, _change_type, _commit_version FROM TABLE(system.table_changes('%s', 'src', 4))".formatted(schema)))
                .containsExactlyInAnyOrder(row(1, "insert", 5L), row(2, "insert", 5L));

        run(revert(5), revert(5));
        assertThat(values("src")).containsExactly(30, 44, 50);
        run(revert(1), revert(6), revert(1));
        assertThat(values("src")).containsExactly(10, 20, 30, 44, 50);
    }

    @Test
    void aQueryIsFoundByItsId()
    {
        createValues("");
        run("UPDATE src SET v = 0", "INSERT INTO src VALUES (5, 50)");
        String query = (String) value("SELECT operation_parameters['queryId'] FROM \"src$history\" WHERE version = 1");
        String revert = "CALL system.revert(target => '%s.src', query_id => ' %s ')";
        run(revert.formatted(schema, query.toUpperCase(ENGLISH)));
        assertThat(values("src")).containsExactly(10, 20, 30, 40, 50);
        assertFails(revert.formatted(schema, "other"), DELTA_CLONE_VERSION_NOT_FOUND, "no commit by query 'other'");
        assertFails("CALL system.revert('%s.src')".formatted(schema), DELTA_CLONE_INVALID_ARGUMENT, "version or query_id");
        assertFails(revert(0), DELTA_CLONE_INVALID_ARGUMENT, "made the table");
        assertFails(revert(9), DELTA_CLONE_VERSION_NOT_FOUND, "no version 9");
        assertFails(revert(-1), DELTA_CLONE_VERSION_NOT_FOUND, "no version -1");
    }

    @Test
    void aLaterChangeOfTheSameRowsStopsIt()
    {
        createValues("row_key = ARRAY['id']");
        run("UPDATE src SET v = 11 WHERE id = 1", "UPDATE src SET v = 12 WHERE id = 1");
        assertFails(revert(1), DELTA_CLONE_REVERT_CONFLICT, "now (id = 1, v = 12)");
        run("DELETE FROM src WHERE id = 2", "INSERT INTO src VALUES (2, 22)");
        assertFails(revert(3), DELTA_CLONE_REVERT_CONFLICT, "version 2 (id = 2, v = 20)");
        run(revert(2), revert(1));
        assertThat(values("src")).containsExactly(10, 22, 30, 40);
    }

    @Test
    void whatARestoreHasUndoneIsNotUndoneAgain()
    {
        createValues("");
        String restore = "CALL system.shallow_clone(source => '%1$s.src', target => '%1$s.src', version => %2$s, mode => 'replace')";
        run("DELETE FROM src WHERE id = 1", restore.formatted(schema, 0), revert(1));
        assertThat(values("src")).containsExactly(10, 20, 30, 40);
        run(restore.formatted(schema, 1), revert(1));
        assertThat(values("src")).containsExactly(10, 20, 30, 40);
        run("DELETE FROM src WHERE id = 2", "CREATE OR REPLACE TABLE src AS SELECT 2 AS id, 20 AS v");
        assertFails(revert(5), DELTA_CLONE_REVERT_CONFLICT, "version 6 replaced the whole table");
    }

    @Test
    void columnsAndAReplaceAreUndoneUnlessValuesWouldGo()
    {
        createValues("column_mapping_mode = 'name'");
        run("ALTER TABLE src DROP COLUMN v", "INSERT INTO src VALUES 5", revert(1));
        assertThat(values("src")).containsExactly(10, 20, 30, 40, null);
        run("CREATE OR REPLACE TABLE src WITH (column_mapping_mode = 'name', partitioned_by = ARRAY['p']) AS SELECT 'x' AS x, 1 AS p");
        run(revert(4));
        assertThat(values("src")).containsExactly(10, 20, 30, 40, null);
        run("ALTER TABLE src ADD COLUMN w integer", "UPDATE src SET w = 1");
        assertFails(revert(6), DELTA_CLONE_REVERT_CONFLICT, "would drop a column");
        run("ALTER TABLE src DROP COLUMN v", "UPDATE src SET w = 2");
        assertFails(revert(8), DELTA_CLONE_REVERT_CONFLICT, "do not fit");
    }

    @ParameterizedTest
    @ValueSource(booleans = {true, false})
    void itSaysWhenAVacuumHasTakenTheRows(boolean rewritten)
            throws IOException
    {
        createValues("");
        Path original = path((String) value("SELECT DISTINCT \"$path\" FROM src"));
        run("DELETE FROM src WHERE id = 1", rewritten ? "UPDATE src SET v = 44 WHERE id = 4" : "INSERT INTO src VALUES (5, 50)");
        Files.delete(original);
        assertFails(revert(1), DELTA_CLONE_FILE_MISSING, "vacuumed");
        assertThat(version("src")).isEqualTo(2);
    }

    @Test
    void aCloneGetsItsBorrowedRowsBack()
    {
        createValues("");
        run(cloning("shallow", ""), "DELETE FROM dev", "CALL system.revert('%s.dev', 1)".formatted(schema));
        assertThat(diff()).isEmpty();
        run("DROP TABLE src");
        assertThat(values("dev")).containsExactly(10, 20, 30, 40);
    }

    @Test
    void aRestoreOrAReplaceThatWasRevertedDoesNotCount()
    {
        createValues("");
        String restore = "CALL system.shallow_clone(source => '%1$s.src', target => '%1$s.src', version => 1, mode => 'replace')";
        run("DELETE FROM src WHERE id = 1", revert(1), restore.formatted(schema), revert(3), revert(1));
        assertThat(values("src")).containsExactly(10, 20, 30, 40);
        run("DELETE FROM src WHERE id = 2", "CREATE OR REPLACE TABLE src AS SELECT 9 AS id, 90 AS v", revert(6), revert(5));
        assertThat(values("src")).containsExactly(10, 20, 30, 40);
    }

    @ParameterizedTest
    @ValueSource(strings = {"discard_changes", "merge"})
    void aRefreshCannotBeReverted(String argument)
            throws IOException
    {
        createValues("");
        run(cloning("shallow", ""), "INSERT INTO dev VALUES (5, 50)", "INSERT INTO src VALUES (6, 60)");
        run("CALL system.refresh_clone(clone => '%s.dev', %s => true)".formatted(schema, argument));
        assertRefused("CALL system.revert('%s.dev', 2)".formatted(schema), DELTA_CLONE_REVERT_CONFLICT, "new base", "FOR VERSION AS OF 1");
    }

    @Test
    void theCloneKeepsWhatARevertHasTakenOutOfItsSource()
            throws IOException
    {
        createValues("");
        run(cloning("shallow", ""), "INSERT INTO dev VALUES (5, 50)", publish(), revert(1));
        assertRefused(refresh(), DELTA_CLONE_HAS_CHANGES, "version 2 reverted");
        assertRefused(rebase(), DELTA_CLONE_PUBLISH_CONFLICT, "version 2 reverted");
        run("UPDATE dev SET v = 55 WHERE id = 5");
        assertRefused(merge(), DELTA_CLONE_PUBLISH_CONFLICT, "version 2 reverted");
        run(revert(2), publish());
        assertThat(values("src")).containsExactly(10, 20, 30, 40, 55);
    }

    @Test
    void laterFilesAreNotLeftUnderAWiderType()
    {
        run("CREATE TABLE src AS SELECT BIGINT '1' AS v", "CREATE OR REPLACE TABLE src AS SELECT 2 AS v", "INSERT INTO src VALUES 3");
        assertFails(revert(1), DELTA_CLONE_REVERT_CONFLICT, "do not fit");
    }

    private String revert(long version)
    {
        return "CALL system.revert('%s.src', %s)".formatted(schema, version);
    }
}
