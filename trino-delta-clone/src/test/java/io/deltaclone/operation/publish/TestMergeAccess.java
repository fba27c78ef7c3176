package io.deltaclone.operation.publish;

import com.google.common.base.Throwables;
import io.deltaclone.testing.FolderImage;
import io.deltaclone.testing.FrugalClient;
import io.deltaclone.testing.Lake;
import io.trino.Session;
import io.trino.spi.QueryId;
import io.trino.spi.security.Identity;
import io.trino.testing.QueryFailedException;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestInstance;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.api.parallel.Execution;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.catchThrowableOfType;
import static org.junit.jupiter.api.TestInstance.Lifecycle.PER_CLASS;
import static org.junit.jupiter.api.parallel.ExecutionMode.SAME_THREAD;

/**
 * Merges, reverts and their conflicts under Trino's file-based rules. Each test starts from {@code src} and its clone {@code dev}.
 */
@TestInstance(PER_CLASS)
@Execution(SAME_THREAD)
final class TestMergeAccess
{
    private static final String RULES =
            """
            {"tables": [
              {"schema": "system", "privileges": ["SELECT"]},
              {"user": "reader", "privileges": ["SELECT"]},
              {"user": "appender", "privileges": ["SELECT", "INSERT"]},
              {"user": "deleter", "privileges": ["SELECT", "DELETE"]},
              {"user": "writer", "privileges": ["SELECT", "INSERT", "DELETE", "UPDATE"]},
              %s, %s,
              {"privileges": ["SELECT", "INSERT", "DELETE", "UPDATE", "OWNERSHIP"]}],
             "schemas": [{"owner": true}],
             "functions": [{"privileges": ["EXECUTE"]}],
             "procedures": [{"privileges": ["EXECUTE"]}]}""";
    // Each of these users has every right but to see the whole of one table
    private static final String RESTRICTIONS =
            """
            {"user": "@_blind", "table": "@", "privileges": [WRITE]},
            {"user": "@_filtered", "table": "@", "privileges": ["SELECT", WRITE], "filter": "id = 2"},
            {"user": "@_masked", "table": "@", "privileges": ["SELECT", WRITE], "columns": [{"name": "secret", "mask": "'***'"}]},
            {"user": "@_partial", "table": "@", "privileges": ["SELECT", WRITE], "columns": [{"name": "secret", "allow": false}]}
            """.replace("WRITE", "\"INSERT\", \"DELETE\", \"UPDATE\", \"OWNERSHIP\"");
    private static final List<String> SEE_BOTH = List.of("admin", "reader", "appender", "deleter", "writer");
    private static final List<String> SEE_ONLY_CLONE = List.of("src_blind", "src_filtered", "src_masked", "src_partial");
    private static final List<String> SEE_ONLY_SOURCE = List.of("dev_blind", "dev_filtered", "dev_masked", "dev_partial");
    private static final List<String> USERS = Stream.of(SEE_BOTH, SEE_ONLY_CLONE, SEE_ONLY_SOURCE).flatMap(List::stream).toList();

    private static final String SECRET = "hush";
    private static final String PUBLISH = "CALL system.publish_clone(clone => 'main.dev', merge => true)";
    private static final String REFRESH = "CALL system.refresh_clone(clone => 'main.dev', merge => true)";
    private static final String REVERT = "CALL system.revert(target => 'main.src', version => 1)";

    private Lake lake;
    private FolderImage start;

    @BeforeAll
    void start(@TempDir Path folder)
            throws IOException
    {
        String rules = RULES.formatted(RESTRICTIONS.replace("@", "src"), RESTRICTIONS.replace("@", "dev"));
        Map<String, String> properties = Map.of("security.config-file", Files.writeString(folder.resolve("rules.json"), rules).toString());
        lake = Lake.builder().runner(runner -> runner.setSystemAccessControl("file", properties)).build();
        run("CREATE TABLE src WITH (row_key = ARRAY['id']) AS SELECT id, 'hush' secret FROM (VALUES 1, 2, 3) t(id)",
                "CALL system.shallow_clone('main.src', 'main.dev')");
        start = new FolderImage(lake.folder());
    }

    @AfterEach
    void restore()
            throws IOException
    {
        start.restore();
    }

    @AfterAll
    void stop()
    {
        lake.close();
    }

    @Test
    void aMergingPublishNeedsWhatAPlainOneDoes()
            throws IOException
    {
        run("UPDATE dev SET secret = 'hush, clone' WHERE id = 1");
        List<String> plain = whoMay("CALL system.publish_clone('main.dev')");
        run("DELETE FROM src WHERE id = 2");
        assertThat(whoMay(PUBLISH)).isEqualTo(plain).containsExactly("admin", "writer");
    }

    @Test
    void aMergingRefreshNeedsWhatAPlainOneDoes()
            throws IOException
    {
        run("DELETE FROM src WHERE id = 2");
        List<String> plain = whoMay("CALL system.refresh_clone('main.dev')");
        run("UPDATE dev SET secret = 'hush, clone' WHERE id = 1");
        assertThat(whoMay(REFRESH)).isSubsetOf(plain).contains("admin").doesNotContainAnyElementsOf(SEE_ONLY_CLONE);
    }

    @Test
    void winningAConflictNeedsTheRightToDeleteTheLosersRow()
            throws IOException
    {
        run("INSERT INTO src VALUES (4, 'hush, source')", "INSERT INTO dev VALUES (4, 'hush, clone')");
        assertThat(whoMay(PUBLISH.replace(")", ", on_conflict => 'clone')"))).containsExactly("admin", "writer");
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '"', value = {
            "INSERT INTO src VALUES (4, 'hush') | admin deleter writer",
            "DELETE FROM src                    | admin appender writer",
            "UPDATE src SET id = 4 WHERE id = 1 | admin writer",
    })
    void aRevertNeedsTheRightsToWhatItDoes(String change, String users)
            throws IOException
    {
        QueryId query = client("admin").executeForId(change);
        List<String> allowed = Stream.concat(Stream.of(users.split(" ")), SEE_ONLY_SOURCE.stream()).toList();
        assertThat(whoMay(REVERT)).isEqualTo(allowed);
        assertThat(whoMay("CALL system.revert(target => 'main.src', query_id => '%s')".formatted(query))).isEqualTo(allowed);
    }

    @Test
    void conflictsShowOnlyToThoseWhoSeeAllOfBothSides()
            throws IOException
    {
        run("UPDATE src SET secret = 'hush, source' WHERE id = 1", "UPDATE dev SET secret = 'hush, clone' WHERE id = 1");
        assertThat(whoMay("SELECT * FROM \"dev$conflicts\"")).isEqualTo(SEE_BOTH);
        assertThat(whoMay("SELECT count(*) FROM \"dev$conflicts\"")).isEqualTo(SEE_BOTH);
        for (String merge : List.of(PUBLISH, REFRESH)) {
            assertThat(whoIsShownRows(merge, "DELTA_CLONE_PUBLISH_CONFLICT")).as(merge).contains("admin").isSubsetOf(SEE_BOTH);
        }
    }

    @Test
    void aRepeatedKeyShowsOnlyToThoseWhoSeeAllOfBothSides()
    {
        run("ALTER TABLE dev SET PROPERTIES row_key = ARRAY['secret']", "INSERT INTO dev VALUES (4, 'hush')");
        run("DELETE FROM src WHERE id = 2");
        for (String merge : List.of(PUBLISH, REFRESH)) {
            assertThat(whoIsShownRows(merge, "DELTA_CLONE_DUPLICATE_KEY")).as(merge).contains("admin").isSubsetOf(SEE_BOTH);
        }
    }

    @Test
    void aRevertsConflictShowsOnlyToThoseWhoSeeAllOfTheTable()
    {
        run("UPDATE src SET secret = 'hush, first' WHERE id = 1", "UPDATE src SET secret = 'hush, second' WHERE id = 1");
        assertThat(whoIsShownRows(REVERT, "DELTA_CLONE_REVERT_CONFLICT")).contains("admin").doesNotContainAnyElementsOf(SEE_ONLY_CLONE);
    }

    @Test
    void changesNeedWhatTheDiffDoes()
            throws IOException
    {
        run("UPDATE dev SET secret = 'hush, clone' WHERE id = 1");
        assertThat(whoMay("SELECT * FROM \"dev$changes\""))
                .isEqualTo(whoMay("SELECT * FROM \"dev$diff\""))
                .containsAll(SEE_BOTH)
                .doesNotContainAnyElementsOf(SEE_ONLY_SOURCE);
    }

    /**
     * Each user starts from the same tables. Those who are denied must have learned no value and left no file in a table.
     */
    private List<String> whoMay(String statement)
            throws IOException
    {
        FolderImage before = new FolderImage(lake.folder());
        List<String> allowed = new ArrayList<>();
        for (String user : USERS) {
            try {
                client(user).execute(statement);
                allowed.add(user);
            }
            catch (QueryFailedException e) {
                assertThat(e.getMessage()).as(user).contains("Access Denied").doesNotContain(SECRET);
                assertThat(tableFiles(new FolderImage(lake.folder()))).as(user).isEqualTo(tableFiles(before));
            }
            before.restore();
        }
        return allowed;
    }

    private List<Path> tableFiles(FolderImage image)
    {
        return image.files().stream().filter(file -> !file.startsWith(lake.folder().resolve("registry"))).toList();
    }

    /**
     * Also checks that no value has entered {@code system.clone_operations}, which users see without the right to the rows.
     */
    private List<String> whoIsShownRows(String statement, String code)
    {
        List<String> shown = new ArrayList<>();
        for (String user : USERS) {
            QueryFailedException failure = catchThrowableOfType(QueryFailedException.class, () -> client(user).execute(statement));
            assertThat(failure).as("the refusal of %s", user).isNotNull();
            assertThat(lake.errorCode(failure).getName()).as(failure.getMessage()).isIn(code, "PERMISSION_DENIED");
            if (Throwables.getStackTraceAsString(failure).contains(SECRET)) {
                shown.add(user);
            }
        }
        assertThat(client("admin").execute("SELECT * FROM system.clone_operations").getMaterializedRows().toString())
                .contains("failed")
                .doesNotContain(SECRET);
        return shown;
    }

    private void run(String... statements)
    {
        Stream.of(statements).forEach(client("admin")::execute);
    }

    private FrugalClient client(String user)
    {
        Identity identity = Identity.ofUser(user);
        Session session = Session.builder(lake.runner().getDefaultSession()).setIdentity(identity).setOriginalIdentity(identity).build();
        return new FrugalClient(lake, session);
    }
}
