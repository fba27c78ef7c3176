package io.deltaclone.operation.clone;

import com.google.common.collect.Sets;
import com.google.common.collect.Streams;
import com.google.inject.Injector;
import com.google.inject.Key;
import com.google.inject.Provider;
import io.deltaclone.operation.clone.AccessCase.Outcome;
import io.deltaclone.testing.Damage;
import io.deltaclone.testing.FolderImage;
import io.deltaclone.testing.Folders;
import io.deltaclone.testing.Lake;
import io.deltaclone.testing.Workbench;
import io.deltaclone.trino.read.MetadataTable;
import io.trino.Session;
import io.trino.spi.connector.SystemTable;
import io.trino.spi.connector.TableProcedureMetadata;
import io.trino.spi.function.table.ConnectorTableFunction;
import io.trino.spi.procedure.Procedure;
import io.trino.spi.security.Identity;
import io.trino.testing.QueryFailedException;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestInstance;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.api.parallel.Execution;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.stream.Stream;

import static java.util.Locale.ENGLISH;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.junit.jupiter.api.TestInstance.Lifecycle.PER_CLASS;
import static org.junit.jupiter.api.parallel.ExecutionMode.SAME_THREAD;

/**
 * Under Trino's file-based rules, and between catalogs.
 */
@TestInstance(PER_CLASS)
@Execution(SAME_THREAD)
final class TestCloneAccess
{
    private static final String RULES =
            """
            {"tables": [
              {"user": "admin", "privileges": ["SELECT", "INSERT", "DELETE", "UPDATE", "OWNERSHIP", "GRANT_SELECT"]},
              {"schema": "system", "privileges": ["SELECT"]},
              {"schema": "prod", "table": ".*@.*", "privileges": ["SELECT", "INSERT", "DELETE", "UPDATE", "OWNERSHIP"]},
              {"user": "stranger", "schema": "prod", "privileges": []},
              {"user": "filtered", "schema": "prod", "table": "twin[$]history", "privileges": ["SELECT"], "filter": "version = 0"},
              {"schema": "prod", "table": ".*[$].*", "privileges": ["SELECT"]},
              {"user": "filtered", "schema": "prod", "privileges": ["SELECT", "INSERT", "DELETE", "OWNERSHIP"], "filter": "id = 1"},
              {"user": "masked", "schema": "prod", "privileges": ["SELECT", "INSERT", "DELETE", "OWNERSHIP"], "columns": [{"name": "secret", "mask": "'***'"}]},
              {"user": "partial", "schema": "prod", "privileges": ["SELECT", "INSERT", "DELETE", "OWNERSHIP"], "columns": [{"name": "secret", "allow": false}]},
              {"user": "writer", "schema": "prod", "privileges": ["SELECT", "INSERT", "DELETE", "UPDATE"]},
              {"user": "reader|colleague", "schema": "prod", "privileges": ["SELECT", "GRANT_SELECT"]},
              {"schema": "main|copied|staging", "privileges": ["SELECT", "INSERT", "DELETE", "UPDATE", "OWNERSHIP", "GRANT_SELECT"]}],
             "schemas": [{"user": "admin", "owner": true}, {"schema": "main|copied", "owner": true}],
             "functions": [{"privileges": ["EXECUTE"]}],
             "procedures": [{"user": "colleague", "procedure": "deep_clone", "privileges": []}, {"privileges": ["EXECUTE"]}]}""";

    private static final String SECRET = "hush";

    private Provider<Injector> injector;
    private Lake lake;
    private String sourceLocation;
    private String lostLocation;

    @BeforeAll
    void start(@TempDir Path folder)
            throws IOException
    {
        Path rules = Files.writeString(folder.resolve("rules.json"), RULES);
        lake = Lake.builder()
                .catalog(Lake.CATALOG, Map.of("delta.register-table-procedure.enabled", "false", "delta.vacuum.min-retention", "0s"))
                .catalogProperty("delta.clone.administrators", "admin,reader,filtered,masked,partial")
                .module(binder -> injector = binder.getProvider(Injector.class))
                .runner(runner -> runner.setSystemAccessControl("file", Map.of("security.config-file", rules.toString())))
                .build();
        lake.addCatalog("dev", Map.of("delta.clone.accept-from", "lake", "delta.clone.registry-location", lake.newLocation()));
        lake.addCatalog("closed", Map.of());
        as("admin",
                "CREATE SCHEMA prod",
                "CREATE SCHEMA hidden",
                "CREATE SCHEMA dev.main",
                "CREATE SCHEMA dev.prod",
                "CREATE TABLE prod.src WITH (partitioned_by = ARRAY['secret'], change_data_feed_enabled = true) AS SELECT id, '%s' secret FROM (VALUES 1, 2, 3) t(id)".formatted(SECRET),
                "CALL system.shallow_clone('prod.src', 'main.behind')",
                "CALL system.shallow_clone('prod.src', 'prod.twin')",
                "INSERT INTO prod.twin VALUES (4, '%s')".formatted(SECRET),
                "CALL system.clone_schema(source => 'prod', target => 'staging', include => ARRAY['twin'])",
                "INSERT INTO staging.twin VALUES (6, '%s')".formatted(SECRET),
                "CALL system.shallow_clone('prod.src', 'prod.src@b')",
                "INSERT INTO prod.src@b VALUES (5, '%s')".formatted(SECRET),
                "CALL system.shallow_clone('prod.src', 'prod.rival')",
                "ALTER TABLE prod.rival SET PROPERTIES row_key = ARRAY['id']",
                "UPDATE prod.rival SET secret = '%s, too' WHERE id = 3".formatted(SECRET),
                // This leaves work for refresh_clone, maintain_clones and vacuum
                "DELETE FROM prod.src WHERE id = 3",
                "COMMENT ON COLUMN prod.src.id IS 'changed'",
                "CREATE TABLE main.wanted AS SELECT * FROM (VALUES 1, 2) t(id)");
        as("admin",
                "CREATE TABLE dev.prod.own AS TABLE prod.src",
                "CALL dev.system.shallow_clone(source => 'prod.own', target => 'main.frozen', format => 'iceberg')",
                "INSERT INTO dev.prod.own TABLE prod.src");
        dropAndLoseTables();
        as("admin", "CALL system.deep_clone('prod.twin', 'attic.spare')");
        for (String table : List.of("prod.src", "prod.twin")) {
            Damage.blemish(Workbench.localPath((String) lake.value(session("admin"), "SELECT min(\"$path\") FROM %s WHERE id = 1"
                    .formatted(table))));
        }
        sourceLocation = lake.location(session("admin"), "prod.src");
        lake.execute(Session.builder(session("admin")).setSchema("prod").build(), "CREATE VIEW ids AS SELECT id FROM src WHERE id IN (SELECT id FROM main.wanted)");
    }

    private void dropAndLoseTables()
            throws IOException
    {
        as("admin", "CREATE TABLE prod.gone AS TABLE prod.src", "CREATE SCHEMA attic", "CREATE TABLE attic.lender AS SELECT 1 id");
        as("admin", "CALL system.shallow_clone('attic.lender', 'attic.lost', '%s')".formatted(lake.newLocation()));
        Session careful = Session.builder(session("admin")).setCatalogSessionProperty(Lake.CATALOG, "drop_retention", "1d").build();
        lake.execute(careful, "DROP TABLE prod.gone");
        lostLocation = lake.location(careful, "attic.lost");
        Path lost = lake.tableFolder(careful, "attic.lost");
        as("admin", "CALL system.unregister_table('attic', 'lost')");
        Folders.delete(lost);
    }

    @AfterAll
    void stop()
    {
        lake.close();
    }

    @Test
    void anExecuteFormNeedsTheRightToItsCall()
    {
        assertThatThrownBy(() -> as("colleague", "ALTER TABLE prod.src EXECUTE deep_clone('main.x')"))
                .hasMessageContaining("Access Denied: Cannot execute procedure lake.system.deep_clone");
    }

    @Test
    void everyEntryPointHasACase()
    {
        Injector connector = injector.get();
        List<String> entryPoints = Streams.concat(
                        connector.getInstance(new Key<Set<Procedure>>() {}).stream().map(Procedure::getName),
                        connector.getInstance(new Key<Set<TableProcedureMetadata>>() {}).stream().map(procedure -> procedure.getName().toLowerCase(ENGLISH)),
                        connector.getInstance(new Key<Set<ConnectorTableFunction>>() {}).stream().map(ConnectorTableFunction::getName),
                        connector.getInstance(new Key<Set<SystemTable>>() {}).stream().map(table -> table.getTableMetadata().getTable().getTableName()),
                        connector.getInstance(new Key<Set<MetadataTable>>() {}).stream().map(table -> "$" + table.suffix()),
                        Stream.of("$diff", "$changes"))
                .toList();
        assertThat(AccessCase.all()).map(AccessCase::entryPoint).hasSameElementsAs(entryPoints);
    }

    @ParameterizedTest
    @MethodSource("io.deltaclone.operation.clone.AccessCase#all")
    void eachUserGetsWhatTheRulesAllow(AccessCase expected)
            throws IOException
    {
        FolderImage start = new FolderImage(lake.folder());
        Map<String, Outcome> outcomes = new TreeMap<>();
        for (String user : expected.outcomes().keySet()) {
            try {
                String statement = expected.statement().replace("LOCATION", sourceLocation).replace("LOST", lostLocation);
                boolean showsRows = lake.execute(session(user), statement).getRowCount() > 0 && statement.startsWith("SELECT");
                // All that this procedure changes is the registry
                boolean hasForgotten = expected.entryPoint().equals("forget_clone")
                        && !new FolderImage(lake.folder()).files().containsAll(start.files());
                outcomes.put(user, showsRows || hasForgotten || hasChangedTables(start) ? Outcome.ALLOWED : Outcome.NOTHING);
            }
            catch (QueryFailedException e) {
                // The engine has its own words for a table procedure
                assertThat(e.getMessage()).as(user).containsPattern("Access Denied|not supported for table with (row filter|column masks)").doesNotContain(SECRET);
                assertThat(hasChangedTables(start)).as("a change by %s", user).isFalse();
                outcomes.put(user, Outcome.DENIED);
            }
            finally {
                start.restore();
            }
        }
        assertThat(outcomes).isEqualTo(expected.outcomes());
    }

    private boolean hasChangedTables(FolderImage start)
            throws IOException
    {
        return Sets.symmetricDifference(start.files(), new FolderImage(lake.folder()).files()).stream().anyMatch(file -> !file.startsWith(lake.folder().resolve("registry")));
    }

    @Test
    void aBranchHasTheFiltersAndMasksOfItsTable()
    {
        String branch = "prod.src FOR VERSION AS OF 'b'";
        assertThat(lake.rows(session("filtered"), "SELECT id FROM " + branch)).containsExactly(List.of(1));
        assertThat(lake.value(session("masked"), "SELECT DISTINCT secret FROM " + branch)).isEqualTo("***");
        assertDenied("partial", "SELECT secret FROM " + branch);
        assertDenied("filtered", "SELECT version FROM prod.\"twin@main$history\"");
        assertDenied("stranger", "SELECT id FROM " + branch);
        assertThatThrownBy(() -> as("stranger", "SELECT id FROM prod.\"src@b\"")).hasMessageContaining("FOR VERSION AS OF 'b'");
        assertThatThrownBy(() -> as("stranger", "SELECT id FROM prod.\"src@main\"")).hasMessageContaining("FOR VERSION AS OF 'main'");
        assertThatThrownBy(() -> as("stranger", "SELECT id FROM prod.\"src@b\" FOR VERSION AS OF 0")).hasMessageContaining("not exist");
        assertThatThrownBy(() -> as("stranger", "SELECT id FROM prod.\"src@b\" FOR VERSION AS OF 'main'"))
                .hasMessageContaining("is a branch");

        Session masked = Session.builder(session("masked")).setCatalogSessionProperty(Lake.CATALOG, "drop_retention", "1d").build();
        as("admin", "CALL system.shallow_clone('prod.src', 'prod.src@regretted')");
        lake.execute(masked, "CALL system.drop_branch('prod.src@regretted')");
        assertDenied("masked", "CALL system.undrop_table('prod.src@regretted', 'main.unmasked')");
    }

    @Test
    void aPurgeNeedsTheRightToDropAndNamesNoHiddenClone()
    {
        assertDenied("writer", "ALTER TABLE prod.twin EXECUTE purge(on_clones => 'keep')");

        as("admin",
                "CREATE TABLE main.erased AS SELECT 1 id",
                "CALL system.deep_clone('main.erased', 'main.seen')",
                "CALL system.deep_clone('main.erased', 'hidden.unseen')");
        assertThat(lake.rows(session("writer"), "ALTER TABLE main.erased EXECUTE purge"))
                .contains(List.of("clones_with_old_rows_count", 2L), List.of("old_rows_in lake.main.seen", 1L))
                .noneMatch(row -> row.toString().contains("unseen"));
        as("admin", "DROP TABLE main.erased", "DROP TABLE main.seen", "DROP TABLE hidden.unseen");
    }

    @Test
    void aHistoryNeedsTheRightToColumnsThatHaveGone()
    {
        as("admin", "CREATE TABLE prod.cleaned AS TABLE prod.src", "CREATE OR REPLACE TABLE prod.cleaned AS SELECT 1 id");
        assertDenied("partial", "CALL system.deep_clone(source => 'prod.cleaned', target => 'main.cleaned', history => true)");
        as("partial", "CALL system.deep_clone('prod.cleaned', 'main.cleaned')");
        as("admin", "DROP TABLE main.cleaned", "DROP TABLE prod.cleaned");
    }

    @Test
    void aMissingTableLooksLikeAForbiddenOne()
    {
        assertDenied("stranger", "CALL system.shallow_clone('prod.missing', 'main.x')");
    }

    @Test
    void aDropperNeedsTheRightToReadWhatComesBack()
    {
        Session masked = Session.builder(session("masked")).setCatalogSessionProperty(Lake.CATALOG, "drop_retention", "1d").build();
        as("admin", "CREATE TABLE prod.regretted AS TABLE prod.src");
        lake.execute(masked, "DROP TABLE prod.regretted");

        assertDenied("masked", "CALL system.undrop_table('prod.regretted', 'main.unmasked')");
        assertDenied("colleague", "CALL system.undrop_table('prod.regretted', 'main.theirs')");
        assertDenied("stranger", "CALL system.undrop_table('prod.missing', 'main.x')");
    }

    @Test
    void theTargetNeedsRightsToo()
    {
        as("reader", "CALL system.shallow_clone('prod.src', 'main.mine')");
        assertDenied("reader", "CALL system.shallow_clone('prod.src', 'prod.other')");
        assertDenied("reader", "CALL system.shallow_clone(source => 'main.mine', target => 'prod.src', mode => 'replace')");
        assertThatThrownBy(() -> as("admin", "CALL system.shallow_clone('%s', 'main.x')".formatted(sourceLocation)))
                .hasMessageContaining("delta.register-table-procedure.enabled=true");
    }

    @Test
    void usersSeeAndMaintainOnlyTheirClones()
    {
        as("admin", "CALL system.shallow_clone(source => 'prod.src', target => 'hidden.expired', expires_after => '0s')");
        as("reader", "CALL system.maintain_clones('hidden')");
        for (String query : List.of(
                "SELECT count(*) FROM system.clones WHERE schema_name = 'hidden'",
                "SELECT count(*) FROM system.clone_operations WHERE target = 'lake.hidden.expired'",
                "SELECT count(*) FROM prod.\"src$clones\" WHERE schema_name = 'hidden'")) {
            assertThat(lake.value(session("reader"), query)).isEqualTo(0L);
            assertThat(lake.value(session("admin"), query)).isEqualTo(1L);
        }
        as("admin", "CALL system.maintain_clones('hidden')");
        assertThat(lake.rows(session("admin"), "SHOW TABLES FROM hidden")).isEmpty();
    }

    @Test
    void clonedViewsBelongToTheCaller()
    {
        as("reader", "CALL system.clone_schema('prod', 'dev.copied')");
        as("admin", "CREATE TABLE hidden.t AS SELECT 1 id", "CREATE VIEW main.peek AS SELECT * FROM hidden.t");
        assertThat(lake.value(session("reader"), "SELECT id FROM main.peek")).isEqualTo(1);
        as("reader", "CALL system.clone_schema(source => 'main', target => 'copied', include => ARRAY['peek'])");
        assertDenied("reader", "SELECT id FROM copied.peek");
        as("admin", "DROP TABLE hidden.t", "DELETE FROM dev.copied.src WHERE id = 1");
        assertThat(lake.value(session("reader"), "SELECT id FROM dev.copied.ids")).isEqualTo(2);
    }

    @Test
    void betweenCatalogs()
    {
        as("admin", "CREATE TABLE prod.shared AS SELECT 1 id", "CREATE TABLE dev.main.native AS SELECT 1 id");
        assertThatThrownBy(() -> as("reader", "CALL system.shallow_clone('prod.shared', 'closed.main.x')")).hasMessageContaining("delta.clone.accept-from=lake");
        as("reader", "CALL system.shallow_clone('prod.shared', 'dev.main.mine')");
        as("admin", "TRUNCATE TABLE prod.shared", "INSERT INTO prod.shared VALUES 2", "CALL system.vacuum('prod', 'shared', '0s')");
        assertThat(lake.value(session("reader"), "SELECT id FROM dev.main.mine")).isEqualTo(1);
        assertThat(lake.value(session("admin"), "SELECT catalog_name FROM prod.\"shared$clones\"")).isEqualTo("dev");

        assertDenied("colleague", "CALL system.refresh_clone('dev.main.mine')");
        assertDenied("colleague", "CALL system.deep_clone(source => 'prod.shared', target => 'dev.main.mine', mode => 'replace')");
        assertDenied("reader", "CALL system.deep_clone(source => 'prod.shared', target => 'dev.main.native', mode => 'replace')");
        assertThatThrownBy(() -> as("reader", "CALL dev.system.refresh_clone('main.mine')")).hasMessageContaining("Call lake.system.refresh_clone('dev.main.mine')");
        as("reader", "CALL system.refresh_clone('dev.main.mine')");
        assertThat(lake.value(session("reader"), "SELECT id FROM dev.main.mine")).isEqualTo(2);
    }

    private Session session(String user)
    {
        return Session.builder(lake.runner().getDefaultSession()).setIdentity(Identity.ofUser(user)).setOriginalIdentity(Identity.ofUser(user)).build();
    }

    private void as(String user, String... statements)
    {
        Stream.of(statements).forEach(statement -> lake.execute(session(user), statement));
    }

    private void assertDenied(String user, String statement)
    {
        assertThatThrownBy(() -> as(user, statement)).hasMessageContaining("Access Denied");
    }
}
