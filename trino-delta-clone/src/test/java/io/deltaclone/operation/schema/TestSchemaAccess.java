package io.deltaclone.operation.schema;

import com.google.common.base.Throwables;
import io.deltaclone.testing.FolderImage;
import io.deltaclone.testing.FrugalClient;
import io.deltaclone.testing.Lake;
import io.deltaclone.testing.Sampled;
import io.deltaclone.testing.SchemaReader;
import io.deltaclone.testing.SchemaReader.Held;
import io.trino.Session;
import io.trino.spi.security.Identity;
import io.trino.testing.MaterializedRow;
import io.trino.testing.QueryFailedException;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestInstance;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.api.parallel.Execution;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.catchThrowableOfType;
import static org.junit.jupiter.api.TestInstance.Lifecycle.PER_CLASS;
import static org.junit.jupiter.api.parallel.ExecutionMode.SAME_THREAD;

/**
 * The statements on whole schemas under Trino's file-based rules. Each test starts from {@code prod} and its clone {@code dev}, in which
 * each name says what has been done to it. A user like {@code prod.changed:insert} has every right but that one.
 */
@TestInstance(PER_CLASS)
@Execution(SAME_THREAD)
@Sampled(oneIn = 2)
final class TestSchemaAccess
{
    private static final String RULES =
            """
            {"tables": [
              {"schema": "system", "privileges": ["SELECT"]},
              {"user": "reader", "privileges": ["SELECT"]},
              {"user": "publisher", "schema": "prod", "table": "changed", "privileges": ["SELECT", "INSERT", "DELETE"]},
              {"user": "publisher", "schema": "prod", "table": "(?!same).*", "privileges": ["SELECT", "OWNERSHIP"]},
              {"user": "publisher", "privileges": ["SELECT"]},
              %s,
              {"privileges": ["SELECT", "INSERT", "DELETE", "UPDATE", "OWNERSHIP", "GRANT_SELECT"]}],
             "schemas": [{"user": "reader|publisher|tenant|.*:sight", "schema": "prod|dev", "owner": false}, {"owner": true}],
             "functions": [{"privileges": ["EXECUTE"]}],
             "procedures": [{"privileges": ["EXECUTE"]}]}""";
    private static final String ALL = "\"privileges\": [\"SELECT\", \"INSERT\", \"DELETE\", \"UPDATE\", \"OWNERSHIP\"]";
    private static final Map<String, String> LACKS = Map.of(
            "select", ALL.replace("\"SELECT\", ", ""),
            "insert", ALL.replace("\"INSERT\", ", ""),
            "delete", ALL.replace("\"DELETE\", ", ""),
            "own", ALL.replace(", \"OWNERSHIP\"", ""),
            "rows", ALL + ", \"filter\": \"id = 2\"",
            "values", ALL + ", \"columns\": [{\"name\": \"secret\", \"mask\": \"'***'\"}]",
            "column", ALL + ", \"columns\": [{\"name\": \"secret\", \"allow\": false}]",
            "sight", "\"privileges\": []");
    private static final List<String> NAMES = List.of("changed", "rebuilt", "fresh", "dropped", "redefined", "grown", "same");
    private static final String READ = "select rows values column";

    private static final String SECRET = "hush";
    private static final String ROWS = "SELECT id, 'hush' secret FROM (VALUES %s) t(id)";
    private static final String DIFF = "SELECT %s FROM TABLE(system.diff_schema(clone => 'dev', merge => true, prune => true)) ORDER BY 1";
    private static final String PUBLISH = "CALL system.publish_schema(clone => 'dev', merge => true, prune => true)";
    private static final String REFRESH = "CALL system.clone_schema(source => 'prod', target => 'dev', mode => 'refresh', %s)";

    private Lake lake;
    private FolderImage start;

    @BeforeAll
    void start(@TempDir Path folder)
            throws IOException
    {
        String lacks = Stream.of("prod", "dev")
                .flatMap(schema -> NAMES.stream().flatMap(name -> LACKS.entrySet().stream().map(lack ->
                        "{\"user\": \"%1$s.%2$s:%3$s\", \"schema\": \"%1$s\", \"table\": \"%2$s\", %4$s}"
                                .formatted(schema, name, lack.getKey(), lack.getValue()))))
                .collect(joining(",\n"));
        Path rules = Files.writeString(folder.resolve("rules.json"), RULES.formatted(lacks));
        lake = Lake.builder()
                .catalogProperty("delta.clone.administrators", "admin")
                .runner(runner -> runner.setSystemAccessControl("file", Map.of("security.config-file", rules.toString())))
                .build();
        run("CREATE SCHEMA prod");
        Stream.of("changed", "rebuilt", "dropped", "same").forEach(name -> run("CREATE TABLE prod.%s AS %s".formatted(name, rows("1, 2"))));
        run("CREATE VIEW prod.redefined SECURITY INVOKER AS SELECT 1 id",
                "CREATE VIEW prod.grown SECURITY INVOKER AS SELECT 1 id",
                "CALL system.clone_schema('prod', 'dev')",
                "UPDATE dev.changed SET id = 3 WHERE id = 1",
                "CREATE OR REPLACE TABLE dev.rebuilt AS " + rows("2, 4"),
                "CREATE TABLE dev.fresh AS " + rows("5"),
                "DROP TABLE dev.dropped",
                "CREATE OR REPLACE VIEW dev.redefined SECURITY INVOKER AS SELECT 6 id",
                "DROP VIEW dev.grown",
                "CREATE TABLE dev.grown AS " + rows("7"));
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
    void aPublishNeedsEachRightThatItsPartsDoAndNoOther()
            throws IOException
    {
        assertDenied(PUBLISH, Stream.of(
                lacking("prod.changed", "insert delete"),
                lacking("prod.rebuilt prod.fresh prod.dropped prod.redefined prod.grown", "own"),
                lacking("dev.changed dev.rebuilt dev.fresh prod.changed prod.rebuilt prod.dropped", READ),
                lacking("dev.redefined prod.redefined prod.grown", "select"),
                List.of("reader")));
        as("publisher", PUBLISH);
        assertThat(contents("prod")).isEqualTo(contents("dev"));
    }

    @Test
    void aDiffNeedsOnlyToReadButToReadAll()
            throws IOException
    {
        String diff = DIFF.formatted("*");
        assertDenied(diff, Stream.of(
                lacking("dev.changed dev.rebuilt dev.fresh prod.changed prod.rebuilt prod.dropped", READ),
                lacking("dev.redefined prod.redefined", "select")));
        assertThat(as("reader", diff)).hasSameSizeAs(NAMES).isEqualTo(as("admin", diff));
        assertThat(new FolderImage(lake.folder()).outlineSince(start)).isEmpty();
    }

    @Test
    void aTableThatTheCallerCannotSeeIsNeitherNamedNorChanged()
            throws IOException
    {
        // To leave it out would be to publish half of the schema
        for (String statement : List.of(PUBLISH, DIFF.formatted("*"))) {
            assertThat(refusal("dev.fresh:sight", statement)).hasMessageContaining("Access Denied").hasMessageNotContaining("fresh");
        }
        assertDenied(PUBLISH, Stream.of(lacking("prod.changed prod.rebuilt prod.fresh prod.redefined", "sight")));

        assertThat(as("prod.dropped:sight", DIFF.formatted("table_name"))).hasSize(NAMES.size() - 1).doesNotContain(List.of("dropped"));
        as("prod.dropped:sight", PUBLISH);
        assertThat(contents("prod")).containsKeys("dropped", "fresh");
    }

    @Test
    void aTableThatTheClonerCouldNotSeeIsNotPruned()
    {
        as("prod.same:sight", "CALL system.clone_schema('prod', 'qa')");
        assertThat(contents("qa")).containsKey("changed").doesNotContainKey("same");
        run("CALL system.publish_schema(clone => 'qa', prune => true)");
        assertThat(contents("prod")).containsKey("same");
    }

    @Test
    void aViewGetsThePublishersRightsOnlyAsItWasReviewed()
    {
        // The publisher's own new view lends nothing that it didn't already
        run("CREATE VIEW dev.mine AS SELECT 8 id", PUBLISH);
        Map<String, Held> before = contents("prod");
        for (String view : List.of("redefined", "theirs")) {
            as("author", "CREATE OR REPLACE VIEW dev.%s AS SELECT 9 id".formatted(view));
            assertThat(code(refusal("admin", PUBLISH))).isEqualTo("DELTA_CLONE_UNEXPECTED_PLAN");
            String reviewed = reviewed();
            as("author", "CREATE OR REPLACE VIEW dev.%s AS SELECT 10 id".formatted(view));
            assertThat(code(refusal("admin", reviewed))).isEqualTo("DELTA_CLONE_UNEXPECTED_PLAN");
            assertThat(contents("prod")).isEqualTo(before);
            assertThat(as("admin", DIFF.formatted("schema_changes")).toString()).contains("SELECT 10 id");

            // A plan that has been carried out must not cover a later text either
            String current = reviewed();
            run(current);
            before = contents("prod");
            assertThat(before.get(view)).hasToString("SELECT 10 id");
            as("author", "CREATE OR REPLACE VIEW dev.%s AS SELECT 11 id".formatted(view));
            assertThat(code(refusal("admin", current))).isEqualTo("DELTA_CLONE_UNEXPECTED_PLAN");
            as("author", "CREATE OR REPLACE VIEW dev.%s AS SELECT 10 id".formatted(view));
        }
    }

    @Test
    void conflictingRowsShowOnlyToThoseWhoSeeAllOfBothSides()
            throws IOException
    {
        run("ALTER TABLE dev.changed SET PROPERTIES row_key = ARRAY['id']");
        String revert = revertOf("admin", PUBLISH);
        run("UPDATE prod.changed SET secret = 'hush, source'", "UPDATE dev.changed SET secret = 'hush, clone'");
        String merge = REFRESH.formatted("merge => true");
        // The table's own conflict has values to give away
        assertThat(refusal("admin", "CALL system.publish_clone('dev.changed', true)")).hasMessageContaining(SECRET);
        assertThat(Stream.of(PUBLISH, merge, revert)).allMatch(statement -> code(refusal("admin", statement)).endsWith("_CONFLICT"));
        assertDenied(PUBLISH, Stream.of(lacking("prod.changed dev.changed", READ)));
        assertDenied(revert, Stream.of(lacking("prod.changed", READ)));
        for (String user : lacking("prod.changed dev.changed", READ)) {
            assertThat(Throwables.getStackTraceAsString(refusal(user, merge))).as(user).doesNotContain(SECRET);
        }
        assertThat(as("admin", "SELECT * FROM system.clone_operations").toString())
                .contains("publish_schema", "clone_schema", "revert", "failed")
                .doesNotContain(SECRET);
    }

    @Test
    void aRevertNeedsEachRightThatItsPartsDo()
            throws IOException
    {
        Map<String, Held> before = contents("prod");
        // Without prune, so that nobody is denied for not being the dropper
        String revert = revertOf("admin", "CALL system.publish_schema('dev')");
        assertDenied(revert, Stream.of(
                lacking("prod.changed prod.rebuilt", "insert delete"),
                lacking("prod.fresh prod.redefined prod.grown", "own"),
                lacking("prod.changed prod.rebuilt prod.fresh", READ),
                List.of("reader")));
        as("prod.same:sight", revert);
        assertThat(contents("prod")).isEqualTo(before);
    }

    @Test
    void onlyTheDropperOrAnAdministratorRevertsAPrune()
            throws IOException
    {
        Map<String, Held> before = contents("prod");
        String revert = revertOf("author", PUBLISH);
        assertDenied(revert, Stream.of(List.of("colleague")));
        FolderImage published = new FolderImage(lake.folder());
        for (String user : List.of("author", "admin")) {
            published.restore();
            as(user, revert);
            assertThat(contents("prod")).as(user).isEqualTo(before);
        }
    }

    @Test
    void aViewComesBackWithItsOwnersRightsOnlyForThoseWhoMayAskForThat()
            throws IOException
    {
        as("owner", "CREATE VIEW prod.owned AS SELECT 8 id");
        run(REFRESH.formatted("include => ARRAY['owned']"), "CREATE OR REPLACE VIEW dev.owned SECURITY INVOKER AS SELECT 9 id");
        String revert = revertOf("author", "CALL system.publish_schema('dev')");
        assertDenied(revert, Stream.of(List.of("colleague")));
        as("owner", revert);
        assertThat(contents("prod").get("owned")).hasToString("SELECT 8 id");
    }

    @Test
    void aRefreshNeedsTheRightsToWhatItOverwrites()
            throws IOException
    {
        run("DROP TABLE prod.same", "CREATE VIEW prod.same SECURITY INVOKER AS SELECT 8 id", "INSERT INTO prod.changed " + rows("9"));
        assertDenied(REFRESH.formatted("merge => true"), Stream.of(lacking("dev.changed dev.same", "own"), lacking("prod.changed", READ)));
        String discard = REFRESH.formatted("discard_changes => true");
        assertDenied(discard, Stream.of(
                lacking("dev.changed dev.rebuilt dev.dropped dev.redefined dev.grown dev.same", "own"),
                lacking("prod.rebuilt", READ),
                lacking("prod.same", "select")));
        as("prod.changed:own", discard);
        assertThat(contents("dev")).containsAllEntriesOf(contents("prod"));
    }

    @Test
    void followingANameChecksTheRightsToTheNewTable()
            throws IOException
    {
        run("DROP TABLE prod.same", "CREATE TABLE prod.same AS SELECT 8 id");
        String refresh = REFRESH.formatted("follow => 'name', include => ARRAY['same']");
        as("prod.same:column", refresh);
        run("DROP TABLE prod.same", "CREATE TABLE prod.same AS " + rows("9"));
        for (String statement : List.of(refresh, "CALL system.refresh_clone('dev.same')")) {
            assertDenied(statement, Stream.of(lacking("prod.same", READ), lacking("dev.same", "own")));
        }
        as("colleague", "CALL system.refresh_clone('dev.same')");
        assertThat(contents("dev").get("same").ids()).containsExactly(9);
    }

    @Test
    void aSchemaExpiresOnlyForOneWhoMayDropAllOfIt()
    {
        run("DROP SCHEMA dev CASCADE",
                "CALL system.clone_schema(source => 'prod', target => 'dev', include => ARRAY['redefined'], expires_after => '0s')",
                "CREATE TABLE dev.fresh AS " + rows("5"));
        for (String user : List.of("tenant", "dev.fresh:own", "dev.redefined:own")) {
            as(user, "CALL system.maintain_clones()");
            assertThat(contents("dev")).as(user).containsOnlyKeys("fresh", "redefined");
        }
        as("colleague", "CALL system.maintain_clones()");
        assertThat(as("admin", "SHOW SCHEMAS")).doesNotContain(List.of("dev"));
    }

    private static List<String> lacking(String tables, String rights)
    {
        return Stream.of(tables.split(" ")).flatMap(table -> Stream.of(rights.split(" ")).map(right -> table + ":" + right)).toList();
    }

    /**
     * None of them may learn a value, or leave a trace in a table, the metastore or the registry.
     */
    private void assertDenied(String statement, Stream<List<String>> users)
            throws IOException
    {
        FolderImage before = new FolderImage(lake.folder());
        List<String> findings = new ArrayList<>();
        for (String user : users.flatMap(List::stream).toList()) {
            QueryFailedException failure = catchThrowableOfType(QueryFailedException.class, () -> as(user, statement));
            List<String> changes = new FolderImage(lake.folder()).outlineSince(before);
            if (failure == null || !failure.getMessage().contains("Access Denied")) {
                findings.add("%s: %s".formatted(user, failure == null ? "allowed" : failure.getMessage()));
            }
            else if (Throwables.getStackTraceAsString(failure).contains(SECRET) || !changes.isEmpty()) {
                findings.add("%s: %s, and changed %s".formatted(user, failure.getMessage(), changes));
            }
            if (!changes.isEmpty()) {
                before.restore();
            }
        }
        assertThat(findings).as(statement).isEmpty();
    }

    private QueryFailedException refusal(String user, String statement)
    {
        QueryFailedException failure = catchThrowableOfType(QueryFailedException.class, () -> as(user, statement));
        assertThat(failure).as("the refusal of %s: %s", user, statement).isNotNull();
        return failure;
    }

    private String code(QueryFailedException failure)
    {
        return lake.errorCode(failure).getName();
    }

    private String reviewed()
    {
        return PUBLISH.replace(")", ", expected_plan => '%s')".formatted(as("admin", DIFF.formatted("plan_id")).getFirst().getFirst()));
    }

    private String revertOf(String user, String statement)
    {
        return "CALL system.revert(target => 'prod', query_id => '%s')".formatted(client(user).executeForId(statement));
    }

    private static String rows(String ids)
    {
        return ROWS.formatted(ids);
    }

    private Map<String, Held> contents(String schema)
    {
        return new SchemaReader(lake, Lake.CATALOG).read(schema);
    }

    private void run(String... statements)
    {
        Stream.of(statements).forEach(statement -> as("admin", statement));
    }

    private List<List<Object>> as(String user, String statement)
    {
        return client(user).execute(statement).getMaterializedRows().stream().map(MaterializedRow::getFields).toList();
    }

    private FrugalClient client(String user)
    {
        Identity identity = Identity.ofUser(user);
        Session session = Session.builder(lake.runner().getDefaultSession()).setIdentity(identity).setOriginalIdentity(identity).build();
        return new FrugalClient(lake, session);
    }
}
