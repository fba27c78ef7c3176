package io.deltaclone.operation.publish;

import io.deltaclone.testing.Sampled;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

import java.io.IOException;
import java.util.List;

import static io.deltaclone.error.DeltaCloneErrorCode.DELTA_CLONE_HAS_CHANGES;
import static io.deltaclone.error.DeltaCloneErrorCode.DELTA_CLONE_HISTORY_CONFLICT;
import static io.deltaclone.error.DeltaCloneErrorCode.DELTA_CLONE_INVALID_ARGUMENT;
import static io.deltaclone.error.DeltaCloneErrorCode.DELTA_CLONE_READ_ONLY;
import static io.deltaclone.error.DeltaCloneErrorCode.DELTA_CLONE_REVERT_CONFLICT;
import static io.deltaclone.error.DeltaCloneErrorCode.DELTA_CLONE_SCHEMA_CONFLICT;
import static io.deltaclone.error.DeltaCloneErrorCode.DELTA_CLONE_SOURCE_CHANGED;
import static org.assertj.core.api.Assertions.assertThat;

/**
 * {@code refresh_clone(schema_only => true)} between Delta tables.
 */
@Sampled(oneIn = 3)
final class TestSchemaOnly
        extends PublishTest
{
    private static final String MAPPED = "column_mapping_mode = 'name'";

    @ParameterizedTest
    @CsvSource({"none, true", "name, false", "id, true", "id, false"})
    void bothSidesNewColumnsKeepTheirValues(String mapping, boolean publishesFirst)
    {
        createValues("column_mapping_mode = '%s'".formatted(mapping));
        run(cloning("shallow", ""),
                "ALTER TABLE dev ADD COLUMN ours integer",
                "INSERT INTO dev VALUES (5, 50, 500)",
                "ALTER TABLE src ADD COLUMN theirs integer",
                "INSERT INTO src VALUES (6, 60, 600)",
                schemaOnly(),
                "INSERT INTO dev (id, ours, theirs) VALUES (7, 70, 700)",
                "ALTER TABLE src ADD COLUMN later integer",
                "ALTER TABLE dev EXECUTE refresh(schema_only => true)");
        String all = "SELECT id, ours, theirs, later FROM %s WHERE id > 3 ORDER BY id";
        assertThat(rows(all.formatted("dev"))).containsExactly(row(4, null, null, null), row(5, 500, null, null), row(7, 70, 700, null));
        assertThat(column("SELECT id FROM \"dev$diff\"")).containsExactlyInAnyOrder(5, 7);
        assertFails(refresh(), DELTA_CLONE_HAS_CHANGES, "have changed");

        run(publishesFirst ? merge() : rebase(), publishesFirst ? rebase() : merge());
        assertThat(rows(all.formatted("src"))).isEqualTo(rows(all.formatted("dev")))
                .containsExactly(row(4, null, null, null), row(5, 500, null, null), row(6, null, 600, null), row(7, 70, 700, null));
        assertThat(properties("dev")).doesNotContainKey("clone.baseSchema").containsEntry("clone.formatVersion", "1");
    }

    @Test
    void theSourcesColumnsAreNoChangeOfTheClone()
    {
        branch("");
        run("ALTER TABLE src SET PROPERTIES " + MAPPED + ", row_key = ARRAY['id'], change_data_feed_enabled = true",
                "ALTER TABLE src RENAME COLUMN p TO part",
                "ALTER TABLE src ALTER COLUMN id SET DATA TYPE bigint",
                "ALTER TABLE src ADD COLUMN note varchar FIRST",
                "INSERT INTO src VALUES ('new', 5, 'c')",
                schemaOnly());
        assertThat(rows("SELECT * FROM dev WHERE part > 'a'")).containsExactlyInAnyOrder(row(null, 3L, "b"), row(null, 4L, "b"));
        assertThat(properties("dev")).containsEntry("clone.formatVersion", "5").doesNotContainKey("delta.enableChangeDataFeed");
        assertThat(diff()).isEmpty();

        List<Long> versions = List.of(version("src"), version("dev"));
        run(schemaOnly(), publish());
        assertThat(List.of(version("src"), version("dev"))).isEqualTo(versions);
        run("ALTER TABLE src DROP COLUMN note", schemaOnly());
        assertThat(column("DESCRIBE dev")).containsExactly("id", "part");
        assertFails("CALL system.revert('%s.dev', %s)".formatted(schema, version("dev")), DELTA_CLONE_REVERT_CONFLICT, "new base");
        run(refresh());
        assertThat(ids("dev")).containsExactly(1L, 2L, 3L, 4L, 5L);
    }

    @Test
    void aPublishNeitherBringsBackNorRenamesWhatWasTakenIn()
    {
        createValues(MAPPED);
        run(cloning("deep", ""), "ALTER TABLE src ADD COLUMN a integer", schemaOnly(), "INSERT INTO dev VALUES (5, 50, 500)", publish());
        run("ALTER TABLE src ADD COLUMN b integer", "ALTER TABLE src ADD COLUMN c integer", schemaOnly());
        run("ALTER TABLE src RENAME COLUMN b TO renamed", "ALTER TABLE src DROP COLUMN c", "COMMENT ON COLUMN dev.v IS 'ours'", merge());
        assertThat(column("DESCRIBE src")).containsExactly("id", "v", "a", "renamed");
        assertThat(value("SELECT sum(a) FROM src")).isEqualTo(500L);
    }

    // The source has used up the id of the clone's column, and its files still hold values under that id.
    @Test
    void aDroppedColumnsValuesNeverShowUnderAnother()
    {
        createValues("column_mapping_mode = 'id'");
        run(cloning("shallow", ""),
                "ALTER TABLE dev ADD COLUMN ours integer",
                "ALTER TABLE src ADD COLUMN gone integer",
                "INSERT INTO src VALUES (5, 50, 500)",
                "ALTER TABLE src DROP COLUMN gone",
                "ALTER TABLE src ADD COLUMN theirs integer",
                schemaOnly(),
                merge());
        assertThat(rows("SELECT ours, theirs FROM src WHERE id = 5")).containsExactly(row(null, null));
    }

    @Test
    void aBranchTakesTheSchemaAfterAMergeEitherWay()
    {
        createValues("column_mapping_mode = 'id'");
        String branch = "CALL system.%s_clone(clone => '" + schema + ".src@b', %s => true)";
        run("CREATE BRANCH b IN TABLE src",
                "INSERT INTO src@b VALUES (5, 50)",
                "INSERT INTO src VALUES (6, 60)",
                branch.formatted("refresh", "merge"),
                "ALTER TABLE src ADD COLUMN a integer",
                branch.formatted("refresh", "schema_only"),
                "UPDATE src@b SET a = 1 WHERE id = 6",
                "ALTER TABLE src ADD COLUMN c integer",
                branch.formatted("publish", "merge"),
                branch.formatted("refresh", "schema_only"),
                "UPDATE src@b SET c = 2 WHERE id = 5",
                branch.formatted("publish", "merge"));
        assertThat(rows("SELECT * FROM src WHERE id > 4")).containsExactlyInAnyOrder(row(5, 50, null, 2), row(6, 60, 1, null));
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
                                            UPDATE dev SET v = 0 WHERE id = 1 | ALTER TABLE src DROP COLUMN v | has dropped v
                                            ALTER TABLE dev ADD COLUMN x date | ALTER TABLE src ADD COLUMN x date | new column named x
                                            ALTER TABLE dev RENAME COLUMN v TO a | ALTER TABLE src RENAME COLUMN v TO b | both have changed
                                            SELECT 1 | ALTER TABLE src DROP COLUMN v; ALTER TABLE src ADD COLUMN v integer | replaced or removed
                                            SELECT 1 | DELETE FROM src; ALTER TABLE src ADD COLUMN x date NOT NULL | NOT NULL of x
                                            """)
    void whatWouldHideValuesIsRefused(String inClone, String inSource, String reason)
            throws IOException
    {
        createValues(MAPPED);
        run(cloning("shallow", ""), inClone);
        run(inSource.split(";"));
        assertRefused(schemaOnly(), DELTA_CLONE_SCHEMA_CONFLICT, reason);
    }

    @ParameterizedTest
    @ValueSource(strings = {"1 id", "1 id, 'text' v", "1 id, BIGINT '1' v"})
    void aSourceWithOtherFilesIsRefused(String columns)
            throws IOException
    {
        createValues("");
        run(cloning("shallow", ""), "CREATE OR REPLACE TABLE src AS SELECT " + columns);
        assertRefused(schemaOnly(), DELTA_CLONE_SCHEMA_CONFLICT, "other files");
    }

    @Test
    void aColumnThatIsBackComesOnlyWithItsValues()
            throws IOException
    {
        createValues(MAPPED);
        run(cloning("shallow", ""), "ALTER TABLE src DROP COLUMN v", schemaOnly(), "INSERT INTO dev VALUES 5");
        run("CALL system.revert('%s.src', 1)".formatted(schema));
        assertRefused(schemaOnly(), DELTA_CLONE_SCHEMA_CONFLICT, "brought back");
        run(rebase(), merge());
        assertThat(values("src")).containsExactly(10, 20, 30, 40, null).isEqualTo(values("dev"));
    }

    @Test
    void aRestoreOfTheCloneDropsNoColumnOfTheSource()
    {
        createValues(MAPPED);
        run(cloning("shallow", ""), "ALTER TABLE src ADD COLUMN a integer", "INSERT INTO src VALUES (5, 50, 500)", schemaOnly());
        run("CALL system.shallow_clone(source => '%s.dev', target => 'dev', version => 0, mode => 'replace')".formatted(schema),
                "INSERT INTO dev VALUES (6, 60)",
                merge());
        assertThat(rows("SELECT * FROM src WHERE id > 4")).containsExactlyInAnyOrder(row(5, 50, 500), row(6, 60, null));
    }

    @Test
    void whatWasTakenInOutlastsARevertAndAPurgeAndIsNotInherited()
    {
        createValues(MAPPED);
        run(cloning("deep", ""), "ALTER TABLE dev ADD COLUMN ours integer", "ALTER TABLE src ADD COLUMN a integer", schemaOnly());
        run("CALL system.revert('%s.dev', 1)".formatted(schema), "CALL system.deep_clone('%s.dev', 'child')".formatted(schema));
        assertThat(properties("child")).doesNotContainKey("clone.baseSchema").containsEntry("clone.formatVersion", "1");
        run("INSERT INTO child VALUES (5, 50, 500)", "CALL system.publish_clone('%s.child')".formatted(schema), merge());
        assertThat(rows("SELECT * FROM src WHERE id > 4")).containsExactly(row(5, 50, 500));

        run(refresh(), "ALTER TABLE src ADD COLUMN b integer", schemaOnly(), "ALTER TABLE dev EXECUTE purge");
        assertThat(properties("dev")).doesNotContainKey("clone.baseSchema").containsEntry("clone.formatVersion", "3");
        run("INSERT INTO src VALUES (6, 60, 600, 6000)", refresh());
        assertThat(rows("SELECT * FROM dev WHERE id > 4")).containsExactlyInAnyOrder(row(5, 50, 500, null), row(6, 60, 600, 6000));
    }

    @Test
    void aFilteredCloneAndASchemasCloneStillPublish()
    {
        createSource(MAPPED);
        run("CALL system.clone_schema('%s', '%1$s_dev')".formatted(schema),
                "ALTER TABLE src EXECUTE shallow_clone(target => 'dev') WHERE p = 'a'",
                "ALTER TABLE src RENAME COLUMN p TO part",
                "ALTER TABLE src ADD COLUMN a integer",
                schemaOnly(),
                "INSERT INTO dev VALUES (5, 'a', 50)",
                publish(),
                "CALL system.refresh_clone(clone => '%s_dev.src', schema_only => true)".formatted(schema),
                "INSERT INTO %s_dev.src VALUES (6, 'c', 60)".formatted(schema),
                "CALL system.publish_schema(clone => '%s_dev', merge => true)".formatted(schema));
        assertThat(rows("SELECT count(*), sum(a) FROM src")).containsExactly(row(6L, 110L));
    }

    @Test
    void otherRefusals()
            throws IOException
    {
        createValues("");
        run(cloning("shallow", "history => true"), "ALTER TABLE src ADD COLUMN a integer");
        assertRefused(schemaOnly(), DELTA_CLONE_HISTORY_CONFLICT, "version number");
        assertRefused(rebase("schema_only => true"), DELTA_CLONE_INVALID_ARGUMENT, "merge");
        assertRefused(schemaOnly().replace(")", ", discard_changes => true)"), DELTA_CLONE_INVALID_ARGUMENT, "discard_changes");

        run("DROP TABLE dev", cloning("deep", "read_only => true"), "ALTER TABLE src ADD COLUMN b integer");
        assertRefused(schemaOnly(), DELTA_CLONE_READ_ONLY, "read");

        run("DROP TABLE dev", cloning("deep", "follow => 'name'"), "DROP TABLE src", "CREATE TABLE src AS SELECT 1 id");
        assertRefused(schemaOnly(), DELTA_CLONE_SOURCE_CHANGED, "rebuilt");
    }

    private String schemaOnly()
    {
        return "CALL system.refresh_clone(clone => '%s.dev', schema_only => true)".formatted(schema);
    }
}
