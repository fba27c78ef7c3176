package io.deltaclone.operation.safety;

import io.deltaclone.testing.Client;
import io.deltaclone.testing.Folders;
import io.deltaclone.testing.Sampled;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;

import static com.google.common.collect.MoreCollectors.onlyElement;
import static io.deltaclone.error.DeltaCloneErrorCode.DELTA_CLONE_BRANCH_HIDDEN;
import static io.deltaclone.error.DeltaCloneErrorCode.DELTA_CLONE_CANNOT_FAST_FORWARD;
import static io.deltaclone.error.DeltaCloneErrorCode.DELTA_CLONE_HAS_CHANGES;
import static io.deltaclone.error.DeltaCloneErrorCode.DELTA_CLONE_INVALID_ARGUMENT;
import static io.deltaclone.error.DeltaCloneErrorCode.DELTA_CLONE_INVALID_BRANCH;
import static io.deltaclone.error.DeltaCloneErrorCode.DELTA_CLONE_PUBLISH_CONFLICT;
import static io.deltaclone.error.DeltaCloneErrorCode.DELTA_CLONE_SOURCE_CHANGED;
import static io.deltaclone.testing.Statements.EXPIRED;
import static io.deltaclone.testing.Statements.MAINTAIN;
import static io.deltaclone.testing.Statements.REPLACE;
import static io.deltaclone.testing.Statements.at;
import static io.deltaclone.testing.Statements.cloneSchema;
import static io.deltaclone.testing.Statements.deep;
import static io.deltaclone.testing.Statements.merge;
import static io.deltaclone.testing.Statements.publish;
import static io.deltaclone.testing.Statements.refresh;
import static io.deltaclone.testing.Statements.register;
import static io.deltaclone.testing.Statements.shallow;
import static io.deltaclone.testing.Statements.undrop;
import static io.deltaclone.testing.Statements.unregister;
import static io.deltaclone.testing.Statements.vacuum;
import static io.trino.spi.StandardErrorCode.BRANCH_ALREADY_EXISTS;
import static io.trino.spi.StandardErrorCode.BRANCH_NOT_FOUND;
import static io.trino.spi.StandardErrorCode.PERMISSION_DENIED;
import static io.trino.spi.StandardErrorCode.TABLE_ALREADY_EXISTS;
import static io.trino.spi.StandardErrorCode.UNSUPPORTED_TABLE_TYPE;
import static org.assertj.core.api.Assertions.assertThat;

@Sampled(oneIn = 2)
final class TestBranches
        extends SafetyTest
{
    private Client user;

    @BeforeEach
    void makeABranch()
    {
        user = catalog("forward", "home", registry("home"), Map.of("delta.clone.fast-forward-enabled", "true"));
        user.create("t", 1, 2);
        user.run("CREATE BRANCH b IN TABLE t", "INSERT INTO t@b VALUES 3");
    }

    @Test
    void aBranchIsWrittenAuditedAndPublished()
    {
        user.run(
                "UPDATE t@b SET id = 4 WHERE id = 1",
                "DELETE FROM t@B WHERE id = 2",
                "MERGE INTO t@b USING (VALUES 5) s(n) ON id = n WHEN NOT MATCHED THEN INSERT VALUES (n)");
        assertThat(ids("t", "b")).containsExactly(3, 4, 5);
        assertThat(ids("t", "main")).containsExactly(1, 2);
        assertThat(user.column("SHOW BRANCHES IN TABLE t")).containsExactlyInAnyOrder("main", "b");
        assertThat(user.tables("main")).containsExactly("t");
        assertThat(user.column("SELECT id FROM \"t@b$diff\" WHERE _change_type = 'delete'")).containsExactlyInAnyOrder(1, 2);
        assertThat(user.value("SELECT max(version) FROM \"t@b$history\"")).isEqualTo(4L);
        assertThat(user.value("SELECT table_name FROM \"t$clones\"")).isEqualTo("t@b");

        home.assertFails(forward("t", "main", "b"), PERMISSION_DENIED, "delta.clone.fast-forward-enabled=true", "publish_clone");
        user.run(forward("t", "main", "b"), "DROP BRANCH b IN TABLE t", "DROP BRANCH IF EXISTS b IN TABLE t", MAINTAIN);
        assertThat(user.ids("t")).containsExactly(3, 4, 5);
        user.assertFails("SELECT * FROM t FOR VERSION AS OF 'b'", BRANCH_NOT_FOUND, "no branch 'b'");
    }

    @Test
    void fastForwardNeverMergesOrDiscards()
    {
        user.run("CREATE BRANCH idle IN TABLE t", "CREATE BRANCH c IN TABLE t FROM b", "INSERT INTO t@main VALUES 7");
        user.assertFails(forward("t", "main", "b"), DELTA_CLONE_PUBLISH_CONFLICT, "system.publish_clone('main.t@b')");
        user.assertFails(forward("t", "b", "main"), DELTA_CLONE_HAS_CHANGES, "system.refresh_clone('main.t@b')");
        user.assertFails(forward("t", "main", "c"), DELTA_CLONE_CANNOT_FAST_FORWARD, "neither was made from the other");

        user.run(forward("t", "idle", "main"), "INSERT INTO t@c VALUES 8", forward("t", "b", "c"), merge("t@b"));
        assertThat(ids("t", "idle")).containsExactly(1, 2, 7);
        assertThat(user.ids("t")).containsExactly(1, 2, 3, 7, 8);

        user.run("CREATE BRANCH IF NOT EXISTS idle IN TABLE t");
        assertThat(ids("t", "idle")).containsExactly(1, 2, 7);
        user.run("CREATE OR REPLACE BRANCH idle IN TABLE t FROM c");
        assertThat(ids("t", "idle")).containsExactly(1, 2, 3, 8);
    }

    @Test
    void aBranchMergesByRowAcrossARename()
    {
        user.run(
                "CREATE TABLE k WITH (row_key = ARRAY['id']) AS SELECT * FROM (VALUES (1, 10), (2, 20)) t(id, n)",
                "CREATE BRANCH b IN TABLE k",
                "UPDATE k@b SET n = n + 1",
                "UPDATE k SET n = 12 WHERE id = 1");
        assertThat(user.column("SELECT id FROM \"k@b$changes\"")).containsExactlyInAnyOrder(1, 2);
        assertThat(user.column("SELECT n FROM \"k@b$conflicts\"")).containsExactlyInAnyOrder(10, 11, 12);

        user.run(
                "CALL system.refresh_clone(clone => 'main.k@b', merge => true, on_conflict => 'source')",
                "ALTER TABLE k RENAME TO m",
                "DELETE FROM m@b");
        user.run("CALL system.revert('main.m@b', %s)".formatted(user.value("SELECT max(version) FROM \"m@b$history\"")));
        user.run(forward("m", "main", "b"));
        assertThat(user.column("SELECT n FROM m ORDER BY id")).containsExactly(12, 21);
    }

    @Test
    void proceduresTakeABranchWhereverTheyTakeAClone()
            throws IOException
    {
        Path external = newFolder();
        user.run(shallow("t@main", "T@Own", at(external)), deep("t@b", "copy"), shallow("t", "t@brief", EXPIRED), MAINTAIN);
        assertThat(user.column("SHOW BRANCHES IN TABLE t")).containsExactlyInAnyOrder("main", "b", "own");
        assertThat(user.ids("copy")).containsExactly(1, 2, 3);

        user.run(publish("t@b"), refresh("t@own"));
        user.emptyAndVacuum("t");
        user.run(vacuum("t@b"));
        assertThat(ids("t", "own")).containsExactly(1, 2, 3);
        assertThat(ids("t", "b")).containsExactly(1, 2, 3);

        user.run("CALL system.drop_branch('main.t@own')");
        assertThat(user.column("SELECT table_name FROM system.clones")).containsExactlyInAnyOrder("copy", "t@b");
        assertThat(external.resolve("_delta_log")).exists();
    }

    @Test
    void badInputIsRefusedByName()
    {
        user.create("other", 9);
        user.assertFails("CREATE BRANCH B IN TABLE t", BRANCH_ALREADY_EXISTS, "already exists");
        user.assertFails("CREATE BRANCH c IN TABLE t FROM missing", BRANCH_NOT_FOUND, "missing");
        user.assertFails("CREATE BRANCH \"a$b\" IN TABLE t", DELTA_CLONE_INVALID_BRANCH, "without @, $");
        user.assertFails("CREATE OR REPLACE BRANCH main IN TABLE t FROM b", DELTA_CLONE_INVALID_BRANCH, "itself");
        user.assertFails("DROP BRANCH main IN TABLE t", DELTA_CLONE_INVALID_BRANCH, "itself");
        user.assertFails("CALL system.drop_branch('main.t@main')", DELTA_CLONE_INVALID_BRANCH, "itself");
        user.assertFails("CALL system.drop_branch('main.t')", DELTA_CLONE_INVALID_ARGUMENT, "'sales.orders@audit'");
        user.assertFails(publish("t@missing"), BRANCH_NOT_FOUND, "SHOW BRANCHES");
        user.assertFails("SELECT * FROM t FOR VERSION AS OF '0'", BRANCH_NOT_FOUND, "without quotes");
        user.assertFails(shallow("other", "t@c"), DELTA_CLONE_INVALID_BRANCH, "source must be");
        user.run(shallow("t", "plain@c"));
        assertThat(user.ids("\"plain@c\"")).containsExactly(1, 2);
        user.assertFails(shallow("other", "t@b", REPLACE), DELTA_CLONE_INVALID_BRANCH, "only from its table");
        user.assertFails("DROP TABLE \"t@b\"", UNSUPPORTED_TABLE_TYPE, "is a branch");
        user.assertFails("CREATE TABLE \"t@b\" (id int)", TABLE_ALREADY_EXISTS, "already exists");
        user.assertFails("ALTER TABLE other RENAME TO \"t@b\"", UNSUPPORTED_TABLE_TYPE, "is a branch");
        assertThat(ids("t", "b")).containsExactly(1, 2, 3);
        assertThat(user.ids("t")).containsExactly(1, 2);
    }

    @Test
    void aTableWithSuchANameStaysATable()
    {
        user.create("\"u@b\"", 9);
        user.run("ALTER TABLE t RENAME TO u", shallow("u@b", "main.\"u@copy\""), cloneSchema("main", "twin"));
        assertThat(user.tables("twin")).containsExactly("u", "u@b", "u@copy");
        assertThat(user.ids("twin.\"u@copy\"")).containsExactly(9);
        user.assertFails("SELECT * FROM u FOR VERSION AS OF 'b'", DELTA_CLONE_BRANCH_HIDDEN, "Rename it");
        user.assertFails("INSERT INTO u@b VALUES 1", DELTA_CLONE_BRANCH_HIDDEN, "u@b");
        user.assertFails(forward("u", "main", "b"), DELTA_CLONE_BRANCH_HIDDEN, "u@b");

        user.run("DROP TABLE u");
        assertThat(user.ids("\"u@b\"")).containsExactly(9);
    }

    @Test
    void branchesFollowTheirTableThroughARenameAndAnUndrop()
    {
        user.run("CREATE BRANCH c IN TABLE t FROM b", "INSERT INTO t@c VALUES 4", "ALTER TABLE t RENAME TO u");
        user.create("t", 9);
        assertThat(user.column("SHOW BRANCHES IN TABLE t")).containsExactly("main");
        assertThat(user.state("u@c", "source")).isEqualTo("forward.main.\"u@b\"");

        user.with("drop_retention", "1d").run("DROP TABLE u");
        user.run(MAINTAIN, undrop("u", "v"), publish("v@c"), publish("v@b"));
        assertThat(user.ids("v")).containsExactly(1, 2, 3, 4);
        assertThat(user.ids("t")).containsExactly(9);
    }

    @Test
    void aDroppedBranchComesBackOnlyToItsOwnTable()
    {
        user.create("other", 9);
        user.with("drop_retention", "1d").run("DROP BRANCH b IN TABLE t");
        user.assertFails(undrop("t@b", "other@b"), DELTA_CLONE_INVALID_BRANCH, "new_name without @");
        user.run("ALTER TABLE t RENAME TO u", undrop("t@b", "u@again"), publish("u@again"));
        assertThat(user.ids("u")).containsExactly(1, 2, 3);
    }

    @Test
    void branchesGoWithTheirSchemaButWhatAnotherCloneNeedsStays()
            throws IOException
    {
        Path schema = user.folder("t").getParent();
        user.run("CREATE BRANCH c IN TABLE t FROM b", "CREATE SCHEMA kept", shallow("t@c", "kept.clone"), "DROP SCHEMA main CASCADE");
        assertThat(user.ids("kept.clone")).containsExactly(1, 2, 3);
        user.run("DROP TABLE kept.clone", MAINTAIN);
        assertThat(Folders.files(schema)).isEmpty();
        assertThat(Folders.files(registry("home"))).map(Path::getFileName).map(Path::toString).containsExactly("format-2.json");
    }

    @Test
    void nothingAutomaticDestroysABranchsRows()
            throws IOException
    {
        user.run(shallow("t", "brief", EXPIRED), "CREATE BRANCH b IN TABLE brief", "INSERT INTO brief@b VALUES 4", MAINTAIN);
        user.run(undrop("brief"));
        assertThat(ids("brief", "b")).containsExactly(1, 2, 4);
        user.run("DROP TABLE brief", deep("t", "t@whole"));

        // Without its name, as after unregister_table, the table may yet come back
        Path folder = user.folder("t");
        Folders.delete(metastore("home").resolve("main/t"));
        user.run(MAINTAIN);
        assertThat(recoverable()).isEmpty();

        Folders.delete(folder);
        user.run(MAINTAIN);
        assertThat(recoverable()).containsExactlyInAnyOrder(row("t@b", "orphan"), row("t@whole", "orphan"));
        user.run(undrop("t@whole", "saved"));
        assertThat(user.ids("saved")).containsExactly(1, 2);
    }

    @Test
    void upkeepFindsATableThatAnotherEngineHasRenamed()
            throws IOException
    {
        Files.move(metastore("home").resolve("main/t"), metastore("home").resolve("main/u"));
        assertThat(ids("u", "b")).containsExactly(1, 2, 3);
        user.run(MAINTAIN, publish("u@b"));
        assertThat(user.status("u@b")).isEqualTo("healthy");
        assertThat(user.ids("u")).containsExactly(1, 2, 3);
    }

    @Test
    void anExternalTablesBranchesBelongToThatTableAlone()
            throws IOException
    {
        Path folder = newFolder();
        String create = "CREATE TABLE e WITH (location = 'file://%s') AS SELECT 1 id".formatted(folder);
        user.run(create, "CREATE BRANCH b IN TABLE e", "INSERT INTO e@b VALUES 2", register("alias", folder), "DROP TABLE alias");
        user.run(unregister("e"), MAINTAIN, register("e", folder));
        assertThat(ids("e", "b")).containsExactly(1, 2);

        user.run("DROP TABLE e");
        assertThat(recoverable()).containsExactly(row("e@b", "drop"));
        user.run(register("e", folder), undrop("e@b"), unregister("e"));

        Folders.delete(folder);
        user.run(create);
        assertThat(user.column("SHOW BRANCHES IN TABLE e")).containsExactly("main");
        user.run("CREATE BRANCH b IN TABLE e", MAINTAIN);
        assertThat(ids("e", "b")).containsExactly(1);
        assertThat(recoverable()).containsExactly(row("e@b", "orphan"));
    }

    @Test
    void anotherNameForTheFolderDoesNotTakeTheBranchesAlong()
            throws IOException
    {
        Client neighbour = catalog("neighbour", "neighbour", registry("home"), Map.of());
        neighbour.run(register("peek", user.folder("t")), "DROP TABLE peek");
        user.run(publish("t@b"));
        assertThat(user.ids("t")).containsExactly(1, 2, 3);
        user.assertFails(register("t@b", user.folder("t")), TABLE_ALREADY_EXISTS, "t@b");

        Path folder = newFolder();
        user.run("CREATE TABLE e WITH (location = 'file://%s') AS SELECT 1 id".formatted(folder), "CREATE BRANCH b IN TABLE e");
        user.run("INSERT INTO e@b VALUES 2", register("alias", folder));
        user.with("drop_retention", "30d").run("DROP TABLE e");
        user.run("DROP TABLE alias", undrop("e"));
        assertThat(ids("e", "b")).containsExactly(1, 2);

        user.run(unregister("e"));
        Folders.delete(folder);
        user.run("CREATE TABLE later WITH (location = 'file://%s') AS SELECT 9 id".formatted(folder), "DROP TABLE later");
        assertThat(recoverable()).isEmpty();
    }

    @Test
    void aTableThatAnotherEngineGivesANewIdKeepsItsBranches()
            throws IOException
    {
        Path folder = newFolder();
        user.run("CREATE TABLE e WITH (location = 'file://%s') AS SELECT 1 id".formatted(folder), "CREATE BRANCH b IN TABLE e");
        Path log = folder.resolve("_delta_log");
        String metadata = Files.readAllLines(log.resolve("00000000000000000000.json")).stream()
                .filter(line -> line.startsWith("{\"metaData\""))
                .collect(onlyElement());
        Files.writeString(log.resolve("00000000000000000001.json"), metadata.replaceFirst("\"id\":\"[^\"]*\"", "\"id\":\"other\""));
        user.run("INSERT INTO e@b VALUES 2", MAINTAIN);
        assertThat(ids("e", "b")).containsExactly(1, 2);
        user.assertFails(publish("e@b"), DELTA_CLONE_SOURCE_CHANGED, "dropped or renamed");
    }

    private List<Object> ids(String table, String branch)
    {
        return user.ids("%s FOR VERSION AS OF '%s'".formatted(table, branch));
    }

    private List<List<Object>> recoverable()
    {
        return user.rows(
                "SELECT table_name, operation FROM system.dropped_tables WHERE recoverable_until >= dropped_at + INTERVAL '1' DAY");
    }

    private static String forward(String table, String branch, String to)
    {
        return "ALTER BRANCH %s IN TABLE %s FAST FORWARD TO %s".formatted(branch, table, to);
    }
}
