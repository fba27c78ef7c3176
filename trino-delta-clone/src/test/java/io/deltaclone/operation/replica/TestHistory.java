package io.deltaclone.operation.replica;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.deltaclone.testing.Folders;
import io.deltaclone.testing.Sampled;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

import java.io.IOException;
import java.nio.file.Path;
import java.util.List;

import static io.deltaclone.error.DeltaCloneErrorCode.DELTA_CLONE_FILE_MISSING;
import static io.deltaclone.error.DeltaCloneErrorCode.DELTA_CLONE_HAS_CHANGES;
import static io.deltaclone.error.DeltaCloneErrorCode.DELTA_CLONE_HISTORY_CONFLICT;
import static io.deltaclone.error.DeltaCloneErrorCode.DELTA_CLONE_HISTORY_GAP;
import static io.deltaclone.error.DeltaCloneErrorCode.DELTA_CLONE_INVALID_ARGUMENT;
import static io.deltaclone.error.DeltaCloneErrorCode.DELTA_CLONE_INVALID_FILTER;
import static io.deltaclone.error.DeltaCloneErrorCode.DELTA_CLONE_INVALID_PROPERTY;
import static io.deltaclone.error.DeltaCloneErrorCode.DELTA_CLONE_MARKED;
import static io.deltaclone.error.DeltaCloneErrorCode.DELTA_CLONE_READ_ONLY;
import static io.deltaclone.error.DeltaCloneErrorCode.DELTA_CLONE_SOURCE_CHANGED;
import static io.deltaclone.error.DeltaCloneErrorCode.DELTA_CLONE_UNSUPPORTED_FEATURE;
import static io.deltaclone.error.DeltaCloneErrorCode.DELTA_CLONE_VERSION_NOT_FOUND;
import static io.deltaclone.storage.TestingStorage.commit;
import static io.deltaclone.testing.Statements.AS_ICEBERG;
import static io.deltaclone.testing.Statements.EXPIRED;
import static io.deltaclone.testing.Statements.HISTORY;
import static io.deltaclone.testing.Statements.REFRESH;
import static io.deltaclone.testing.Statements.REPLACE;
import static io.deltaclone.testing.Statements.deep;
import static io.deltaclone.testing.Statements.publish;
import static io.deltaclone.testing.Statements.refresh;
import static io.deltaclone.testing.Statements.shallow;
import static io.deltaclone.testing.Statements.vacuum;
import static io.deltaclone.write.ForeignCommits.actions;
import static org.assertj.core.api.Assertions.assertThat;

@Sampled(oneIn = 2)
final class TestHistory
        extends ReplicaTest
{
    @ParameterizedTest
    @ValueSource(strings = {"deep", "shallow", "hard", "symbolic"})
    void aCloneHasEachVersionAndARefreshAddsTheNewOnes(String kind)
    {
        createSource();
        run(switch (kind) {
            case "deep" -> deep(src, rep, HISTORY);
            case "shallow" -> shallow(src, rep, HISTORY);
            default -> shallow(src, rep, HISTORY, "link => '%s'".formatted(kind));
        });
        run("DELETE FROM src WHERE id = 5", "ALTER TABLE src EXECUTE optimize", "INSERT INTO src VALUES (7, 'c')");
        run(refresh(rep), refresh(rep));

        assertSameHistory("src", "rep", 0);
        Object time = value("SELECT to_iso8601(timestamp) FROM \"src$history\" WHERE version = 1");
        assertThat(ids("rep FOR TIMESTAMP AS OF from_iso8601_timestamp('%s')".formatted(time))).containsExactly(1, 2, 3, 4, 5);
        assertThat(rows("TABLE \"rep$diff\"")).isEmpty();
        run("DROP TABLE src");
        assertThat(ids("rep FOR VERSION AS OF 2")).containsExactly(1, 3, 4, 5);
    }

    @Test
    void itBeginsWhereTheSourcesLogDoes()
            throws IOException
    {
        createSource();
        Folders.expireLogBefore(folder("src"), 2);
        run(deep(src, rep, HISTORY), "DELETE FROM src WHERE id = 1", refresh(rep));

        assertSameHistory("src", "rep", 2);
        assertFails("SELECT * FROM rep FOR VERSION AS OF 0", DELTA_CLONE_VERSION_NOT_FOUND, "from 2 to 4");
        run(deep(rep, schema + ".next", HISTORY));
        assertSameHistory("src", "next", 2);
    }

    @Test
    void aVersionWhoseFilesAreVacuumedIsLostOnBoth()
    {
        createReplica();
        run("INSERT INTO src VALUES (7, 'c')", "DELETE FROM src WHERE p = 'c'", "INSERT INTO src VALUES (8, 'd')");
        client.run(vacuum(src), refresh(rep));

        assertFails("SELECT * FROM rep FOR VERSION AS OF 4", DELTA_CLONE_FILE_MISSING, "clone-");
        assertThat(ids("rep FOR VERSION AS OF 5")).containsExactly(1, 3, 5, 6);
        assertThat(ids("rep")).isEqualTo(ids("src"));
    }

    @Test
    void aGapIsRefused()
            throws IOException
    {
        createReplica();
        run("INSERT INTO src VALUES (7, 'c')", "INSERT INTO src VALUES (8, 'c')", "INSERT INTO src VALUES (9, 'c')");
        Folders.expireLogBefore(folder("src"), 6);

        assertFails(refresh(rep), DELTA_CLONE_HISTORY_GAP, "version 4", "history => false");
        assertThat(version("rep")).isEqualTo(3);
        run(deep(src, rep, REFRESH, "history => false"), "INSERT INTO src VALUES (10, 'c')", refresh(rep));
        assertThat(ids("rep")).isEqualTo(ids("src"));
        assertThat(version("rep")).isEqualTo(5);
    }

    @Test
    void aPurgeOfTheSourceIsAGapUntilTheReplicaIsPurgedToo()
    {
        createSource();
        run(deep(src, rep, HISTORY, "read_only => true"), "ALTER TABLE src EXECUTE purge");
        assertFails(refresh(rep), DELTA_CLONE_HISTORY_GAP, "was purged in its version 5");

        run(deep(src, schema + ".anew", HISTORY), "ALTER TABLE rep EXECUTE purge");
        run("INSERT INTO src VALUES (7, 'c')", "DELETE FROM src WHERE id = 5", refresh(rep), refresh(schema + ".anew"));
        assertSameHistory("src", "rep", 7);
        assertSameHistory("src", "anew", 6);
        assertFails("SELECT * FROM anew FOR VERSION AS OF 4", DELTA_CLONE_VERSION_NOT_FOUND, "from 5 to 7");
        assertFails("INSERT INTO rep VALUES (8, 'c')", DELTA_CLONE_READ_ONLY, "read-only");
    }

    @Test
    void theExecuteFormsRepeatTheHistoryOfAFilteredClone()
    {
        createSource();
        String part = "ALTER TABLE src EXECUTE shallow_clone(target => 'part', mode => 'refresh') WHERE p = '%s'";
        run(part.formatted("a b"), "ALTER TABLE part EXECUTE deep_clone(target => 'rep', history => true, read_only => true)");
        run(part.formatted("5%"), "INSERT INTO part VALUES (7, '5%')", "ALTER TABLE rep EXECUTE refresh");

        assertThat(ids("rep FOR VERSION AS OF 0")).containsExactly(1, 5, 6);
        assertThat(ids("rep FOR VERSION AS OF 2")).containsExactly(3, 7);
        assertFails(deep(rep, src, REPLACE), DELTA_CLONE_MARKED, "filtered");
        assertFails("ALTER TABLE src EXECUTE deep_clone(target => 'x', history => true) WHERE p = 'c'", DELTA_CLONE_INVALID_FILTER, "both");
    }

    // Earlier releases refuse the versions above 2
    @Test
    void aHistoryHasItsOwnFormatVersion()
    {
        String format = "SELECT value FROM \"rep$properties\" WHERE key = 'clone.formatVersion'";
        run("CREATE TABLE src AS SELECT 1 id", deep(src, rep, HISTORY));
        assertThat(value(format)).isEqualTo("3");
        run("INSERT INTO rep VALUES 2", publish(rep));
        assertThat(value(format)).isEqualTo("3");
        run(deep(src, rep, REFRESH, "history => false"));
        assertThat(value(format)).isEqualTo("1");
    }

    @Test
    void aRebuiltOrRewoundSourceIsRefused()
            throws IOException
    {
        createSource();
        Path folder = folder("src");
        Path backup = Folders.copy(folder, path(lake.newLocation()));
        run("INSERT INTO src VALUES (7, 'c')", deep(src, rep, HISTORY));
        Folders.delete(folder);
        Folders.copy(backup, folder);

        assertFails(refresh(rep), DELTA_CLONE_SOURCE_CHANGED, "no longer has the version 4");
        run("INSERT INTO src VALUES (8, 'c')", "INSERT INTO src VALUES (9, 'c')");
        assertFails(refresh(rep), DELTA_CLONE_SOURCE_CHANGED, "no longer has the version 4");
        run("DROP TABLE src", "CREATE TABLE src AS SELECT 1 id");
        assertFails(refresh(rep), DELTA_CLONE_SOURCE_CHANGED, src);
        assertFails(deep(src, rep, REFRESH, "follow => 'name'"), DELTA_CLONE_INVALID_ARGUMENT, "follow");
        assertFails(deep(src, rep, REPLACE, HISTORY), DELTA_CLONE_SOURCE_CHANGED, "history");
        assertThat(ids("rep")).containsExactly(1, 3, 5, 6, 7);
    }

    @Test
    void whatCannotHaveAHistoryIsRefused()
    {
        createReplica();
        String plain = schema + ".plain";
        run(deep(src, plain));
        assertFails(deep(src, plain, REFRESH, HISTORY), DELTA_CLONE_HISTORY_CONFLICT, plain);
        assertFails(deep(rep, rep, REPLACE, HISTORY, "version => 1"), DELTA_CLONE_HISTORY_CONFLICT, rep);
        assertFails(deep(src, rep, REFRESH, "version => 1"), DELTA_CLONE_HISTORY_CONFLICT, "later ones");
        assertFails(deep(src, rep, REFRESH, EXPIRED), DELTA_CLONE_INVALID_ARGUMENT, "expires_after");
        assertFails(
                deep(src, rep, REFRESH, "properties => MAP(ARRAY['delta.enablechangedatafeed'], ARRAY['false'])"),
                DELTA_CLONE_INVALID_PROPERTY,
                "history");
        lake.execute(lake.inIceberg(session), "CREATE TABLE ice AS SELECT 1 id");
        assertFails(deep(schema + ".ice", schema + ".x", HISTORY), DELTA_CLONE_UNSUPPORTED_FEATURE, "history");
        assertFails(deep(schema + ".ice", schema + ".x", HISTORY, AS_ICEBERG), DELTA_CLONE_UNSUPPORTED_FEATURE, "history");
    }

    @Test
    void aWriteTakesANumberAndTheNumbersMeetAgain()
    {
        createReplica();
        run("INSERT INTO rep VALUES (100, 'x')", "INSERT INTO src VALUES (7, 'c')");
        assertFails(refresh(rep), DELTA_CLONE_HAS_CHANGES, "version 4");

        // The source's version 4 has to go under the next number
        run("CALL system.refresh_clone('%s', true)".formatted(rep));
        assertThat(version("rep")).isEqualTo(5);
        assertThat(ids("rep")).isEqualTo(ids("src"));

        run("INSERT INTO src VALUES (8, 'c')", "DELETE FROM src WHERE id = 5", "UPDATE src SET id = 9 WHERE id = 7", refresh(rep));
        assertThat(ids("rep FOR VERSION AS OF 6")).isEqualTo(ids("src FOR VERSION AS OF 6"));
        assertSameHistory("src", "rep", 7);
    }

    @Test
    void aReplicaFollowsTheTableThatWasRebuiltFromIt()
    {
        createReplica();
        run("DROP TABLE src", "INSERT INTO rep VALUES (7, 'c'), (8, 'c'), (9, 'c')", "DELETE FROM rep WHERE id = 7");
        run(deep(rep, src, HISTORY), refresh(rep));
        // These take away files and a vector that the replica has under names of its own
        run("DELETE FROM src WHERE id = 8", "DELETE FROM src WHERE p = 'c'", refresh(rep));
        run("INSERT INTO src VALUES (10, 'c')", refresh(rep));

        assertSameHistory("src", "rep", 0);
        assertThat(client.state(src, "to_milliseconds(lag)")).isEqualTo(0L);
    }

    @Test
    void aSourceThatSurvivedTakesTheReplicasVersions()
    {
        createReplica();
        run("DELETE FROM rep WHERE id = 1", "INSERT INTO rep VALUES (7, 'c')", deep(rep, src, REFRESH, HISTORY));
        run(refresh(rep), "DELETE FROM src WHERE id IN (5, 7)", refresh(rep));

        assertSameHistory("src", "rep", 0);
        assertThat(ids("rep")).containsExactly(3, 6);
    }

    @Test
    void aCloneWithHistoryIsPublishedLikeAnyOther()
    {
        createSource();
        run(shallow(src, rep, HISTORY), "INSERT INTO rep VALUES (7, 'c')", publish(rep));
        assertThat(rows("TABLE \"src$properties\"").toString()).doesNotContainIgnoringCase("inCommitTimestamp");
        run("INSERT INTO src VALUES (8, 'c')", refresh(rep), publish(rep));
        assertThat(ids("rep")).isEqualTo(ids("src")).containsExactly(1, 3, 5, 6, 7, 8);
    }

    @Test
    void commitsOfOtherWritersThatDoNotAddUpAreRepeated()
            throws IOException
    {
        run("CREATE TABLE src AS SELECT 1 id", "INSERT INTO src VALUES 2", "INSERT INTO src VALUES 3", deep(src, rep, HISTORY));
        List<JsonNode> adds = actions("src", "add");
        commit("src", "{\"add\": %s}".formatted(((ObjectNode) adds.get(0)).put("dataChange", false)));
        commit("src", "{\"remove\": {\"path\": %s, \"dataChange\": true}}".formatted(adds.get(1).get("path")));
        commit("src", "{\"remove\": {\"path\": \"never.parquet\", \"size\": 7, \"dataChange\": true}}");
        run(refresh(rep), deep(src, schema + ".whole", HISTORY));

        assertThat(version("rep")).isEqualTo(5);
        assertThat(ids("rep")).isEqualTo(ids("whole")).containsExactly(1, 3);
    }

    @Test
    void aSourceThatSwapsItsFilesForCopiesKeepsItsRows()
    {
        run("CREATE TABLE base AS SELECT 1 id", shallow(schema + ".base", src), "ALTER TABLE src EXECUTE detach", deep(src, rep, HISTORY));
        assertThat(version("rep")).isEqualTo(1);
        assertThat(ids("rep")).containsExactly(1);
    }

    @Test
    void onlyItsRefreshAndVacuumWriteToAReadOnlyReplica()
    {
        createSource();
        String scheduled = deep(src, rep, REFRESH, "read_only => true");
        run(scheduled, "INSERT INTO src VALUES (7, 'c')", scheduled, "DELETE FROM src WHERE p = 'c'", refresh(rep));
        client.run(vacuum(rep));
        assertThat(ids("rep")).isEqualTo(ids("src"));
        assertFails("SELECT * FROM rep FOR VERSION AS OF 1", DELTA_CLONE_FILE_MISSING, "clone-");
        run(deep(rep, schema + ".dev"), "DELETE FROM dev");
        String swapped = deep(schema + ".dev", rep, REFRESH);
        for (String write : List.of("INSERT INTO rep VALUES (8, 'c')", "TRUNCATE TABLE rep", deep(src, rep, REPLACE), swapped)) {
            assertFails(write, DELTA_CLONE_READ_ONLY, "read-only");
        }

        // It does follow a source that was rebuilt from it
        run("DROP TABLE src", deep(rep, src), "INSERT INTO src VALUES (9, 'c')", scheduled);
        assertThat(ids("rep")).contains(9);

        run("ALTER TABLE rep SET PROPERTIES read_only = true");
        assertFails(scheduled, DELTA_CLONE_READ_ONLY, "read-only");
    }
}
