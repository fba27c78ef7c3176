package io.deltaclone.operation.publish;

import io.deltaclone.storage.StoragePath;
import io.deltaclone.table.file.CopyNames;
import io.deltaclone.testing.Sampled;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;

import static io.deltaclone.error.DeltaCloneErrorCode.DELTA_CLONE_APPEND_ONLY;
import static io.deltaclone.error.DeltaCloneErrorCode.DELTA_CLONE_DUPLICATE_KEY;
import static io.deltaclone.error.DeltaCloneErrorCode.DELTA_CLONE_FILE_MISSING;
import static io.deltaclone.error.DeltaCloneErrorCode.DELTA_CLONE_HAS_CHANGES;
import static io.deltaclone.error.DeltaCloneErrorCode.DELTA_CLONE_INVALID_ARGUMENT;
import static io.deltaclone.error.DeltaCloneErrorCode.DELTA_CLONE_INVALID_PROPERTY;
import static io.deltaclone.error.DeltaCloneErrorCode.DELTA_CLONE_INVALID_SCHEMA_CHANGE;
import static io.deltaclone.error.DeltaCloneErrorCode.DELTA_CLONE_NO_ROW_KEY;
import static io.deltaclone.error.DeltaCloneErrorCode.DELTA_CLONE_PUBLISH_CONFLICT;
import static org.assertj.core.api.Assertions.assertThat;

@Sampled(oneIn = 2)
final class TestRowMerge
        extends PublishTest
{
    @ParameterizedTest
    @CsvSource({"shallow,true", "shallow,false", "deep,true", "deep,false"})
    void mergesGoBothWaysAndApplyNothingTwice(String depth, boolean vectors)
    {
        createValues("deletion_vectors_enabled = " + vectors);
        run(cloning(depth, ""), "UPDATE dev SET v = 11 WHERE id = 1", "INSERT INTO dev VALUES (5, 50)");
        run("UPDATE src SET v = 22 WHERE id = 2", "INSERT INTO src VALUES (6, 60)", "ALTER TABLE src EXECUTE optimize", rebase(), rebase());
        assertThat(values("dev")).containsExactly(11, 22, 30, 40, 50, 60);
        assertThat(values("src")).containsExactly(10, 22, 30, 40, 60);
        assertThat(diff()).containsExactlyInAnyOrder(row(1, 10, "delete"), row(1, 11, "insert"), row(5, 50, "insert"));
        assertFails(refresh(), DELTA_CLONE_HAS_CHANGES, "merge => true");

        run("DELETE FROM src WHERE id = 3", "DELETE FROM dev WHERE id = 4", merge(), merge());
        assertThat(values("src")).containsExactly(11, 22, 50, 60);
        assertThat(properties("dev")).containsEntry("clone.formatVersion", "1");
        run("UPDATE dev SET v = 12 WHERE id = 1", rebase(), publish(), refresh());
        assertThat(values("dev")).containsExactly(12, 22, 50, 60);
        run("DROP TABLE dev");
        assertThat(values("src")).containsExactly(12, 22, 50, 60);
    }

    @Test
    void duplicatesAreCountedWhereverTheyLie()
            throws IOException
    {
        createValues("");
        run("INSERT INTO src VALUES (1, 10), (9, 90)", cloning("shallow", ""));
        String oneCopy = "DELETE FROM %s WHERE id = 1 AND \"$path\" = (SELECT \"$path\" FROM %1$s WHERE id = 2)";
        run(oneCopy.formatted("src"), oneCopy.formatted("dev"), merge());
        assertThat(values("src")).containsExactly(20, 30, 40, 90);

        run("DELETE FROM dev WHERE id = 1");
        assertRefused(merge(), DELTA_CLONE_PUBLISH_CONFLICT, "1 row", "base (id = 1, v = 10)", "\"dev$conflicts\"");
        assertRefused(rebase(), DELTA_CLONE_PUBLISH_CONFLICT, "base (id = 1, v = 10)");
        assertThat(rows("SELECT * FROM \"dev$conflicts\"")).containsExactly(row(1, 10, "base"));
        assertThat(column("SELECT error FROM system.clone_operations WHERE target LIKE '%%.%s.%%' AND phase = 'failed'".formatted(schema)))
                .hasSize(2)
                .allSatisfy(error -> assertThat((String) error).contains("both changed").doesNotContain("v = 10"));

        run("INSERT INTO dev VALUES (1, 10), (7, 70)");
        assertThat(rows("SELECT * FROM \"dev$conflicts\"")).isEmpty();
        run(merge());
        assertThat(values("src")).containsExactly(20, 30, 40, 70, 90);
    }

    @ParameterizedTest
    @ValueSource(strings = {"", "row_key = ARRAY['id']"})
    void filesThatNeitherSideHasTouchedAreNotRead(String properties)
            throws IOException
    {
        createValues(properties);
        run("INSERT INTO src VALUES (9, 90)", cloning("shallow", ""));
        Files.writeString(path((String) value("SELECT \"$path\" FROM src WHERE id = 9")), "unreadable");
        run("UPDATE dev SET v = 11 WHERE id = 1", "UPDATE src SET v = 22 WHERE id = 2", merge(), rebase());
        assertThat(values("(SELECT * FROM src WHERE id < 9)")).containsExactly(11, 22, 30, 40);
        run("UPDATE dev SET v = 31 WHERE id = 3", "UPDATE src SET v = 32 WHERE id = 3");
        assertRefused(merge(), DELTA_CLONE_PUBLISH_CONFLICT, "v = 30");
    }

    @Test
    void changesToDifferentFilesReadNoRows()
            throws IOException
    {
        branch("");
        run("UPDATE dev SET id = 10 WHERE id = 1", "UPDATE src SET id = 30 WHERE id = 3");
        for (Object file : column("SELECT DISTINCT \"$path\" FROM src")) {
            Files.write(path((String) file), new byte[(int) Files.size(path((String) file))]);
        }
        run(merge());
        assertThat(column("SELECT id FROM src WHERE p = 'a'")).containsExactlyInAnyOrder(10, 2);
    }

    @ParameterizedTest
    @CsvSource({"clone,11,51", "' SOURCE ',12,52"})
    void aKeyPairsUpRowsAndSettlesConflicts(String winner, int first, int fifth)
            throws IOException
    {
        createValues("");
        run(cloning("shallow", ""), "UPDATE dev SET v = 11 WHERE id = 1", "INSERT INTO dev VALUES (5, 51)");
        run("UPDATE src SET v = 12 WHERE id = 1", "INSERT INTO src VALUES (5, 52)");
        run("UPDATE dev SET v = 21 WHERE id = 2", "UPDATE src SET v = 21 WHERE id = 2", "DELETE FROM dev WHERE id = 3");
        String onConflict = "on_conflict => '%s'".formatted(winner);
        assertRefused(publish("merge => true, " + onConflict), DELTA_CLONE_NO_ROW_KEY, "row_key");
        assertFails("SELECT * FROM \"dev$changes\"", DELTA_CLONE_NO_ROW_KEY, "row_key");

        run("ALTER TABLE dev SET PROPERTIES row_key = ARRAY['ID']");
        assertRefused(merge(), DELTA_CLONE_PUBLISH_CONFLICT, "2 keys", "clone (id = 1, v = 11)", "source (id = 5, v = 52)");
        assertThat(rows("SELECT * FROM \"dev$conflicts\"")).containsExactlyInAnyOrder(
                row(1, 10, "base"), row(1, 11, "clone"), row(1, 12, "source"), row(5, 51, "clone"), row(5, 52, "source"));
        assertThat(rows("SELECT id, _change_type, _changed_columns, _before.v, _after.v FROM \"dev$changes\"")).containsExactlyInAnyOrder(
                row(1, "update", List.of("v"), 10, 11),
                row(2, "update", List.of("v"), 20, 21),
                row(3, "delete", List.of(), 30, null),
                row(5, "insert", List.of(), null, 51));

        run("CALL system.deep_clone('%1$s.src', '%1$s.before')".formatted(schema), rebase(onConflict));
        assertThat(values("dev")).containsExactly(first, 21, 40, fifth);
        assertThat(values("src")).isEqualTo(values("before"));
        run(publish(), "UPDATE dev SET v = 11 WHERE id = 4", "UPDATE src SET v = 12 WHERE id = 4", publish("merge => true, " + onConflict));
        run(merge(), rebase());
        assertThat(values("src")).containsExactly(first, 21, first, fifth).isEqualTo(values("dev"));
    }

    @Test
    void aKeyThatIsNotUniqueIsShown()
            throws IOException
    {
        createValues("row_key = ARRAY['id']");
        run(cloning("shallow", ""), "INSERT INTO dev VALUES (5, 50), (5, 51)", "INSERT INTO src VALUES (6, 60)");
        assertRefused(merge(), DELTA_CLONE_DUPLICATE_KEY, "clone (id = 5, v = 50)", "clone (id = 5, v = 51)");
        assertFails("SELECT count(*) FROM \"dev$changes\"", DELTA_CLONE_DUPLICATE_KEY, "id = 5");
        run("ALTER TABLE dev SET PROPERTIES row_key = ARRAY['id', 'v']", merge());
        assertThat(values("src")).containsExactly(10, 20, 30, 40, 50, 51, 60);
    }

    @Test
    void theKeyFollowsItsColumns()
    {
        run("CREATE TABLE src (\"the, id\" integer, v integer) WITH (column_mapping_mode = 'name', row_key = ARRAY['the, id'])");
        assertFails("ALTER TABLE src SET PROPERTIES row_key = ARRAY['nope']", DELTA_CLONE_INVALID_PROPERTY, "nope is no column");
        assertFails("ALTER TABLE src DROP COLUMN \"the, id\"", DELTA_CLONE_INVALID_SCHEMA_CHANGE, "row_key");
        run(cloning("shallow", ""), "ALTER TABLE dev RENAME COLUMN \"the, id\" TO \"it's\"", "INSERT INTO dev VALUES (1, 1)");
        assertThat((String) value("SHOW CREATE TABLE dev")).contains("row_key = ARRAY['it''s']");
        assertThat(rows("SELECT \"it's\", _after.\"it's\" FROM \"dev$changes\"")).containsExactly(row(1, 1));
        run("ALTER TABLE dev SET PROPERTIES row_key = DEFAULT");
        assertThat(properties("dev")).doesNotContainKey("row_key");
    }

    @Test
    void argumentsThatContradictEachOtherAreRefused()
    {
        branch("");
        assertFails(publish("on_conflict => 'clone'"), DELTA_CLONE_INVALID_ARGUMENT, "merge => true");
        assertFails(publish("merge => true, on_conflict => 'mine'"), DELTA_CLONE_INVALID_ARGUMENT, "on_conflict", "'source'");
        assertFails(rebase("discard_changes => true"), DELTA_CLONE_INVALID_ARGUMENT, "contradict");
    }

    @ParameterizedTest
    @ValueSource(strings = {"none", "name", "id"})
    void eachSideAddsAColumn(String mapping)
            throws IOException
    {
        createValues("column_mapping_mode = '%s'".formatted(mapping));
        run(cloning("shallow", ""), "ALTER TABLE dev ADD COLUMN ours varchar", "UPDATE dev SET ours = 'a' WHERE id = 1");
        run("ALTER TABLE src ADD COLUMN theirs varchar", "UPDATE src SET theirs = 'b' WHERE id = 2", merge());
        run("INSERT INTO dev VALUES (5, 50, 'c')", merge(), "ALTER TABLE dev ADD COLUMN more varchar");
        run("INSERT INTO dev VALUES (6, 60, 'd', 'e')", rebase());
        assertThat(rows("SELECT id, ours, more FROM \"dev$diff\"")).containsExactly(row(6, "d", "e"));
        run(publish());
        for (String table : List.of("src", "dev")) {
            assertThat(rows("SELECT id, ours, theirs, more FROM %s WHERE id NOT IN (3, 4)".formatted(table))).containsExactlyInAnyOrder(
                    row(1, "a", null, null), row(2, null, "b", null), row(5, "c", null, null), row(6, "d", null, "e"));
        }
        run("ALTER TABLE dev ADD COLUMN same varchar", "ALTER TABLE src ADD COLUMN same integer");
        assertRefused(merge(), DELTA_CLONE_PUBLISH_CONFLICT, "new column named same");
    }

    @Test
    void rowsFollowARenamedColumnButNotADroppedOne()
            throws IOException
    {
        createValues("column_mapping_mode = 'name'");
        run(cloning("shallow", ""), "UPDATE dev SET v = 11 WHERE id = 1", "ALTER TABLE src RENAME COLUMN v TO w");
        run("UPDATE src SET w = 22 WHERE id = 2", merge());
        assertThat(column("SELECT w FROM src ORDER BY id")).containsExactly(11, 22, 30, 40);
        run(refresh(), "INSERT INTO dev VALUES (5, 50)", "ALTER TABLE src DROP COLUMN w");
        assertRefused(merge(), DELTA_CLONE_PUBLISH_CONFLICT, "has dropped a column");
        run("ALTER TABLE dev DROP COLUMN w", merge());
        assertThat(ids("src")).containsExactly(1, 2, 3, 4, 5);
    }

    @ParameterizedTest
    @ValueSource(booleans = {true, false})
    void theFeedShowsTheNetRowsOfAMerge(boolean vectors)
    {
        createValues("change_data_feed_enabled = true, deletion_vectors_enabled = " + vectors);
        run(cloning("shallow", ""), "UPDATE dev SET v = 11 WHERE id = 1", "INSERT INTO dev VALUES (5, 50)");
        run("UPDATE src SET v = 22 WHERE id = 2", "ALTER TABLE src EXECUTE optimize");
        long before = version("src");
        run(merge());
        assertThat(rows("SELECT id, v, _change_type FROM TABLE(system.table_changes('%s', 'src', %s))".formatted(schema, before)))
                .containsExactlyInAnyOrder(row(1, 10, "delete"), row(1, 11, "insert"), row(5, 50, "insert"));
    }

    @Test
    void aColumnThatTheSourceHasBroughtBackKeepsItsValues()
            throws IOException
    {
        createValues("column_mapping_mode = 'name'");
        run("ALTER TABLE src ADD COLUMN w integer", "ALTER TABLE src DROP COLUMN v", cloning("shallow", ""));
        run("UPDATE dev SET w = 1 WHERE id = 1", "CALL system.revert('%s.src', 2)".formatted(schema));
        assertRefused(merge(), DELTA_CLONE_PUBLISH_CONFLICT, "1 row");
        run("UPDATE dev SET w = NULL", "INSERT INTO dev VALUES (5, 5)", merge());
        assertThat(values("src")).containsExactly(10, 20, 30, 40, null);
    }

    @Test
    void rowsOfANarrowerTypeAreWrittenAnew()
    {
        createValues("");
        run(cloning("shallow", ""), "INSERT INTO dev VALUES (5, 50)");
        run("CREATE OR REPLACE TABLE src AS SELECT id, CAST(v AS bigint) v FROM src", merge());
        assertThat(values("src")).containsExactly(10L, 20L, 30L, 40L, 50L);
        assertThat(CopyNames.isCopy(StoragePath.parse((String) value("SELECT \"$path\" FROM src WHERE id = 5")))).isFalse();
    }

    @Test
    void aFeatureOfDiscardedChangesIsNotPublished()
            throws IOException
    {
        createValues("");
        run(cloning("shallow", ""), "ALTER TABLE dev SET PROPERTIES deletion_vectors_enabled = true");
        run("CALL system.refresh_clone('%s.dev', true)".formatted(schema), "INSERT INTO dev VALUES (5, 50)");
        run("INSERT INTO src VALUES (6, 60)", rebase(), publish());
        assertThat(actions("src", "protocol")).hasSize(1);
        run("ALTER TABLE dev ADD COLUMN seen timestamp(6)", "INSERT INTO src VALUES (7, 70)", rebase(), publish());
        assertThat(actions("src", "protocol").getLast().toString()).contains("timestampNtz").doesNotContain("deletionVectors");
    }

    @Test
    void aKeyThatWasGivenAsAnOverrideFollowsTheClone()
    {
        createValues("column_mapping_mode = 'name'");
        assertFails(cloning("shallow", "properties => MAP(ARRAY['row_key'], ARRAY['nope'])"), DELTA_CLONE_INVALID_PROPERTY, "nope");
        run(cloning("shallow", "properties => MAP(ARRAY['row_key'], ARRAY['id'])"), "ALTER TABLE dev RENAME COLUMN id TO k");
        run("UPDATE dev SET v = 11 WHERE k = 1", "UPDATE src SET v = 12 WHERE id = 1", rebase("on_conflict => 'clone'"));
        assertThat(properties("dev")).containsEntry("row_key", "k");
        run(publish());
        assertThat(column("SELECT v FROM src ORDER BY k")).containsExactly(11, 20, 30, 40);
        assertThat(properties("src")).doesNotContainKey("row_key");
    }

    @Test
    void anAppendOnlyCloneIsNotToldToDiscardItsRows()
    {
        createValues("extra_properties = MAP(ARRAY['delta.appendOnly'], ARRAY['true'])");
        run("INSERT INTO src VALUES (6, 60)", cloning("shallow", ""), "INSERT INTO dev VALUES (5, 50)", "ALTER TABLE src EXECUTE optimize");
        assertFails(rebase(), DELTA_CLONE_APPEND_ONLY, "Publish it with merge => true");
        run(merge());
        assertThat(values("src")).containsExactly(10, 20, 30, 40, 50, 60);
    }

    @Test
    void aStreamThatWritesToADeepCloneIsNotTurnedBack()
            throws IOException
    {
        createValues("");
        String position = "{\"txn\":{\"appId\":\"stream\",\"version\":%s}}";
        commit("src", position.formatted(5));
        run(cloning("deep", ""), "INSERT INTO dev VALUES (5, 50)", "INSERT INTO src VALUES (6, 60)");
        commit("dev", position.formatted(9));
        run(rebase());
        assertThat(actions("dev", "txn").getLast().get("version").asLong()).isEqualTo(9);
    }

    @Test
    void moreRowsThanTheLedgerKeepsInMemory()
    {
        run("CREATE TABLE src AS SELECT a * 1000 + b AS id, 0 AS v FROM UNNEST(sequence(0, 149)) x(a), UNNEST(sequence(0, 999)) y(b)");
        run(cloning("shallow", ""), "UPDATE dev SET v = 1 WHERE id % 3 = 1", "UPDATE src SET v = 2 WHERE id % 3 = 2", merge());
        assertThat(rows("SELECT count(DISTINCT id), count(*), count_if(v = id % 3) FROM src"))
                .containsExactly(row(150_000L, 150_000L, 150_000L));
    }

    @Test
    void aMergeSaysWhenAVacuumHasTakenItsBase()
            throws IOException
    {
        createValues("");
        Path base = path((String) value("SELECT DISTINCT \"$path\" FROM src"));
        run(cloning("shallow", ""), "DELETE FROM dev WHERE id = 1", "DELETE FROM src WHERE id = 2");
        Files.delete(base);
        assertRefused(merge(), DELTA_CLONE_FILE_MISSING, "vacuumed");
    }

    @Test
    void aChangeFeedNeedsTheVectorsOfTheBaseEvenIfTheSourceIsUnchanged()
            throws IOException
    {
        createValues("change_data_feed_enabled = true, deletion_vectors_enabled = true");
        run("DELETE FROM src WHERE id = 1", cloning("deep", ""), "UPDATE dev SET v = 22 WHERE id = 2");
        runWithoutMinRetention("CALL system.vacuum('%s', 'dev', '0s')".formatted(schema));
        assertRefused(publish(), DELTA_CLONE_FILE_MISSING, "vacuumed");
        run("ALTER TABLE dev SET PROPERTIES change_data_feed_enabled = false", publish());
        assertThat(values("src")).containsExactly(22, 30, 40);
    }
}
