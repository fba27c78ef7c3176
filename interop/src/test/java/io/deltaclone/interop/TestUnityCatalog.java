package io.deltaclone.interop;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.json.JsonMapper;
import io.deltaclone.interop.UnityProxy.Reply;
import io.deltaclone.storage.StoragePath;
import io.deltaclone.testing.Folders;
import io.trino.Session;
import io.unitycatalog.client.ApiException;
import io.unitycatalog.client.api.TablesApi;
import io.unitycatalog.client.model.ColumnInfo;
import io.unitycatalog.client.model.TableInfo;
import io.unitycatalog.client.model.TableType;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

import java.io.File;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.atomic.AtomicInteger;

import static io.deltaclone.error.DeltaCloneErrorCode.DELTA_CLONE_COMMIT_OUTCOME_UNKNOWN;
import static io.deltaclone.error.DeltaCloneErrorCode.DELTA_CLONE_FILES_IN_USE;
import static io.deltaclone.error.DeltaCloneErrorCode.DELTA_CLONE_INVALID_ARGUMENT;
import static io.deltaclone.error.DeltaCloneErrorCode.DELTA_CLONE_METASTORE_ERROR;
import static io.deltaclone.error.DeltaCloneErrorCode.DELTA_CLONE_TOKEN_REJECTED;
import static io.deltaclone.interop.Rows.row;
import static io.deltaclone.storage.TestingStorage.with;
import static io.trino.spi.StandardErrorCode.NOT_SUPPORTED;
import static io.trino.spi.StandardErrorCode.PERMISSION_DENIED;
import static io.trino.spi.StandardErrorCode.TABLE_NOT_FOUND;
import static io.trino.spi.StandardErrorCode.TRANSACTION_CONFLICT;
import static io.trino.spi.StandardErrorCode.UNSUPPORTED_TABLE_TYPE;
import static io.trino.testing.TestingNames.randomNameSuffix;
import static java.util.Locale.ENGLISH;
import static java.util.Objects.requireNonNullElse;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

/**
 * A real Unity Catalog server as the metastore, with tables on local disk.
 */
final class TestUnityCatalog
        extends UnityTest
{
    private static final String TOKEN = "made-up-token";
    private static final String CATALOG_MANAGED = "properties => " + CatalogManagedTest.FEATURE;

    private UnityCatalog unity;

    @BeforeAll
    void start()
    {
        unity = UnityCatalog.shared();
        startBehindProxy(unity.catalogProperties(), Map.of(
                "hive.metastore.unity.token", TOKEN,
                "delta.clone.registry-location", lake.newLocation(),
                "delta.clone.accept-from", "lake",
                "delta.vacuum.min-retention", "0s"));
    }

    @BeforeEach
    void newSchema()
    {
        use(catalog, lake.newSchema(catalog).getSchema().orElseThrow());
    }

    @Test
    void tablesWithAndWithoutALocation()
            throws ApiException
    {
        run(
                """
                CREATE TABLE inside COMMENT 'c' WITH (partitioned_by = ARRAY['p'])
                AS SELECT 1 x, 'a' p, CAST(ROW(1.5, ARRAY[2]) AS row("a b" decimal(3, 1), c array(bigint))) r
                """,
                "CREATE TABLE outside WITH (location = '%s/with space 100%%25') AS SELECT 2 y".formatted(lake.newLocation()),
                "ALTER TABLE inside RENAME TO renamed");
        TableInfo entry = new TablesApi(unity.client()).getTable("unity.%s.renamed".formatted(schema), null, null);
        assertThat(entry.getTableType()).isEqualTo(TableType.EXTERNAL);
        assertThat(entry.getComment()).isEqualTo("c");
        assertThat(entry.getColumns()).extracting(ColumnInfo::getTypeText)
                .containsExactly("int", "string", "struct<`a b`:decimal(3,1),c:array<bigint>>");
        assertThat(entry.getColumns()).extracting(ColumnInfo::getPartitionIndex).containsExactly(null, 0, null);
        assertThat(column("SELECT x + y FROM renamed, outside")).containsExactly(3);

        Path inside = lake.tableFolder(session, "renamed");
        Path outside = lake.tableFolder(session, "outside");
        assertThat(outside).hasFileName("with space 100%25");
        lake.execute(session, "DROP SCHEMA %s CASCADE".formatted(schema));
        assertThat(inside).doesNotExist();
        assertThat(outside.resolve("_delta_log")).isNotEmptyDirectory();
        assertThat(column("SHOW SCHEMAS")).doesNotContain(schema);
    }

    @Test
    void cloneRefreshPublishAndProtection()
    {
        run("CREATE TABLE t AS SELECT 1 x", "CALL system.shallow_clone('S.t', 'S.c')", "CALL system.deep_clone('S.t', 'S.d')");
        run("INSERT INTO t VALUES 2", "CALL system.refresh_clone('S.c')", "INSERT INTO c VALUES 3", "CALL system.publish_clone('S.c')");
        assertThat(column("SELECT x FROM t")).containsExactlyInAnyOrder(1, 2, 3);
        assertThat(status("c")).containsExactly("healthy");

        Path source = lake.tableFolder(session, "t");
        run("DELETE FROM t", "CALL system.vacuum('S', 't', '0s')", "DROP TABLE t");
        assertThat(column("SELECT x FROM c")).containsExactlyInAnyOrder(1, 2, 3);
        assertThat(column("SELECT x FROM d")).containsExactly(1);
        run("DROP TABLE c", "CALL system.maintain_clones('S')");
        assertThat(source).doesNotExist();
    }

    @Test
    @Tag("slow")
    void schemasBranchesAndUndrop()
    {
        run("CREATE TABLE t AS SELECT 1 x",
                "CALL system.clone_schema('S', 'S_dev')",
                "INSERT INTO S_dev.t VALUES 2",
                "CREATE TABLE S_dev.added AS SELECT 5 x",
                "CALL system.publish_schema('S_dev')",
                "CREATE BRANCH \"v1.0\" IN TABLE t",
                "INSERT INTO t@\"v1.0\" VALUES 3",
                "ALTER BRANCH main IN TABLE t FAST FORWARD TO \"v1.0\"",
                "ALTER TABLE t EXECUTE deep_clone(target => 'S.d')");
        assertThat(column("SELECT x FROM d UNION ALL SELECT x FROM added")).containsExactlyInAnyOrder(1, 2, 3, 5);
        lake.execute(withRetention(), "DROP TABLE t");
        run("CALL system.undrop_table('S.t', 'S.back')", "CALL system.revert('S.back', 1)");
        assertThat(DeltaRs.shared().read(lake.location(session, "back"))).containsExactlyInAnyOrder(row(1), row(3));
    }

    @Test
    void aManagedLenderIsNotDroppedUnderItsClones()
            throws IOException
    {
        createManaged("m");
        run("CALL system.shallow_clone('S.m', 'S.z')");
        assertThat(status("z")).containsExactly("unprotected");
        assertThat(column("SELECT reason FROM system.clones WHERE schema_name = 'S'").toString()).contains("Unity Catalog manages");
        assertFails("DROP TABLE m", DELTA_CLONE_FILES_IN_USE, "would delete its files", "m$clones");
        assertFails("CALL system.unregister_table('S', 'm')", NOT_SUPPORTED, "managed by Unity Catalog");

        run("ALTER TABLE z EXECUTE detach(scope => 'all')");
        assertThatThrownBy(() -> lake.execute(withRetention(), "DROP TABLE m")).hasMessageContaining("could not be undropped");
        run("DROP TABLE m");
        assertThat(column("SHOW TABLES")).containsExactly("z");
        assertThat(column("SELECT x FROM z")).containsExactly(1);
    }

    @Test
    void aCloneDoesNotBorrowFromAManagedTableThatWasDroppedMeanwhile()
    {
        run("CREATE TABLE m WITH (extra_properties = %s) AS SELECT 1 x".formatted(CatalogManagedTest.FEATURE));
        // The clone has opened its source when it asks where its own folder is to lie
        proxy.intercept(1, request -> request.is("POST", "/staging-tables"), request -> {
            run("DROP TABLE m");
            return request.send();
        });
        String clone = "CALL system.shallow_clone(source => 'S.m', target => 'S.c', %s)".formatted(CATALOG_MANAGED);
        assertFails(clone, TRANSACTION_CONFLICT, "was dropped while this statement ran");
        assertThat(column("SHOW TABLES")).isEmpty();
    }

    @Test
    void aSchemaIsDroppedFromItsClonesToTheirManagedLenders()
            throws IOException
    {
        createManaged("a");
        run("CALL system.shallow_clone(source => 'S.a', target => 'S.b', %s)".formatted(CATALOG_MANAGED),
                "INSERT INTO b VALUES 2",
                "CALL system.shallow_clone(source => 'S.b', target => 'S.c', location => '%s')".formatted(lake.newLocation()),
                "CREATE SCHEMA S_other",
                "CALL system.shallow_clone('S.a', 'S_other.heir')");
        String drop = "DROP SCHEMA %s CASCADE".formatted(schema);
        assertFails(drop, DELTA_CLONE_FILES_IN_USE, "a$clones");
        assertThat(column("SHOW TABLES")).containsExactly("a");
        assertThat(column("SELECT x FROM S_other.heir")).containsExactly(1);

        // Another client drops a table just after it was looked up
        run("DROP TABLE S_other.heir");
        createEntry("gone", "EXTERNAL", "DELTA", writeTableAt(lake.newLocation()), "");
        proxy.intercept(1, request -> request.is("GET", schema + ".gone"), request -> {
            Reply reply = request.send();
            dropElsewhere("gone");
            return reply;
        });
        run(drop);
        assertThat(column("SHOW SCHEMAS")).doesNotContain(schema);
    }

    @Test
    @Tag("slow")
    void aManagedCloneStaysIfItsExpiryIsLiftedDuringTheDrop()
    {
        run("CREATE TABLE t AS SELECT 1 x",
                "CALL system.shallow_clone(source => 'S.t', target => 'S.c', expires_after => '1ms', %s)".formatted(CATALOG_MANAGED));
        File markers = new File(StoragePath.parse(properties.get("delta.clone.registry-location")).path(), "cleanups");
        // Under its marker the drop looks up the entry, finds the clone expired, and looks up who deletes the folder
        AtomicInteger looks = new AtomicInteger();
        proxy.intercept(request -> request.is("GET", "/tables/unity.%s.c".formatted(schema)), request -> {
            if (requireNonNullElse(markers.list(), new String[0]).length > 0 && looks.incrementAndGet() == 2) {
                run("ALTER TABLE c SET PROPERTIES expires_at = DEFAULT");
            }
            return request.send();
        });
        run("CALL system.maintain_clones('S')");
        assertThat(column("SELECT x FROM c")).containsExactly(1);

        proxy.passAll();
        run("ALTER TABLE c SET PROPERTIES expires_at = '2020-01-01'", "CALL system.maintain_clones('S')");
        assertThat(column("SHOW TABLES")).containsExactly("t");
    }

    @Test
    @Tag("slow")
    void aManagedCloneThatAnotherEngineHasDroppedLosesItsClaims()
            throws IOException
    {
        run("CREATE TABLE t AS SELECT 1 x",
                "CALL system.shallow_clone(source => 'S.t', target => 'S.c', %s)".formatted(CATALOG_MANAGED),
                "ALTER TABLE c RENAME TO d");
        Path source = lake.tableFolder(session, "t");
        Path clone = lake.tableFolder(session, "d");
        dropElsewhere("d");
        // The server would do so later
        Folders.delete(clone);
        run("CALL system.maintain_clones('S')", "DROP TABLE t");
        assertThat(source).doesNotExist();
    }

    @Test
    void aTableIsNotTakenFromASchemaThatDiffersInCase()
    {
        String own = schema;
        schema = own.toUpperCase(ENGLISH);
        send(unity, Optional.empty(), "POST", API + "schemas", "{'catalog_name': 'unity', 'name': '%s'}".formatted(schema));
        createEntry("t", "EXTERNAL", "DELTA", writeTableAt(lake.newLocation()), "");
        schema = own;
        assertThat(column("SHOW SCHEMAS")).containsOnlyOnce(schema);
        assertFails("DROP TABLE t", TABLE_NOT_FOUND, "does not exist");
    }

    @Test
    void whatItCannotDoIsRefusedByName()
    {
        run("CREATE TABLE t AS SELECT 1 x", "CREATE SCHEMA S_other");
        assertFails("CREATE VIEW v AS SELECT 1 x", NOT_SUPPORTED, "Views are not supported in Unity Catalog");
        assertFails("ALTER TABLE t RENAME TO S_other.t", NOT_SUPPORTED, "another schema");
        assertFails("CALL system.shallow_clone('S.t', 'S.\"a b\"')", DELTA_CLONE_INVALID_ARGUMENT, "can't take the name 'a b'");
        proxy.intercept(request -> request.is("POST", "/rename"), _ -> new Reply(404, "Not Found"));
        assertFails("ALTER TABLE t RENAME TO u", NOT_SUPPORTED, "not supported by this Unity Catalog server");

        Session hive = lake.newSchema();
        String source = hive.getSchema().orElseThrow();
        lake.execute(hive, "CREATE TABLE t AS SELECT 1 x");
        lake.execute(hive, "CREATE VIEW v AS SELECT 1 x");
        assertThatThrownBy(() -> lake.execute(hive, "CALL system.clone_schema('%s', '%s.%1$s')".formatted(source, catalog)))
                .hasMessageContaining("Views are not supported in Unity Catalog");
        assertThat(column("SHOW SCHEMAS")).doesNotContain(source);

        createEntry("plain", "EXTERNAL", "CSV", lake.newLocation(), "");
        assertFails("SELECT * FROM plain", UNSUPPORTED_TABLE_TYPE, "its format is CSV");
        assertFails("CALL system.deep_clone('S.plain', 'S.c')", UNSUPPORTED_TABLE_TYPE, "its format is CSV");
        assertThat(column("SHOW TABLES")).containsExactly("plain", "t");
    }

    @Test
    void listsAreReadToTheirLastPageAndNamesInAnyCase()
    {
        run("CREATE TABLE a AS SELECT 1 x", "CREATE TABLE b AS SELECT 2 x");
        createEntry("MixedCase", "EXTERNAL", "DELTA", writeTableAt(lake.newLocation()), "");
        proxy.intercept(request -> request.is("GET", "?catalog_name="), request -> request.target().contains("page_token")
                ? request.withTarget(request.target().replace("&page_token=first", "") + "&max_results=1").send()
                : new Reply(200, "{\"next_page_token\": \"first\"}"));
        assertThat(column("SHOW TABLES")).containsExactly("a", "b", "mixedcase");
        assertThat(column("SHOW SCHEMAS")).contains(schema);
        assertThat(column("SELECT x FROM mixedcase")).containsExactly(1);
    }

    @Test
    void failuresAreRetriedOrNamed()
    {
        run("CREATE TABLE t AS SELECT 1 x");
        assertThat(proxy.exchanges().getLast().request().authorization()).contains("Bearer " + TOKEN);
        for (int status : List.of(429, 503)) {
            proxy.intercept(1, request -> request.is("GET", "/tables/"), _ -> Reply.error(status, "UNAVAILABLE", "Later"));
            assertThat(column("SELECT x FROM t")).containsExactly(1);
        }
        proxy.intercept(_ -> true, _ -> Reply.error(401, "UNAUTHENTICATED", TOKEN + " has expired"));
        assertFails("SELECT x FROM t", DELTA_CLONE_TOKEN_REJECTED, "*** has expired", "hive.metastore.unity.token");
        proxy.intercept(_ -> true, _ -> Reply.error(403, "PERMISSION_DENIED", "Access denied"));
        assertFails("SELECT x FROM t", PERMISSION_DENIED, "Access denied");
        // Only Unity Catalog's own word counts as "no such table"
        proxy.intercept(_ -> true, _ -> new Reply(404, "<html>"));
        assertFails("DROP TABLE IF EXISTS t", DELTA_CLONE_METASTORE_ERROR, "HTTP 404", "hive.metastore.unity.uri");

        proxy.passAll();
        use(addCatalog(with(properties, Map.of("hive.metastore.unity.catalog-name", "missing"))), schema);
        assertFails("DROP TABLE IF EXISTS t", DELTA_CLONE_METASTORE_ERROR, "hive.metastore.unity.catalog-name");
    }

    @Test
    void aChangeWhoseReplyIsLostIsMadeOnce()
    {
        proxy.intercept(request -> !request.method().equals("GET"), request -> new Reply(502, "" + request.send().status()));
        run("CREATE SCHEMA S_more", "CREATE TABLE t AS SELECT 1 x", "ALTER TABLE t RENAME TO u");
        assertThat(column("SELECT x FROM u")).containsExactly(1);

        // Another client takes the name before the drop could be sent again
        String rival = writeTableAt(lake.newLocation());
        proxy.intercept(1, request -> request.is("DELETE", "/tables/"), request -> {
            request.send();
            createEntry("u", "EXTERNAL", "DELTA", rival, "");
            return new Reply(502, "");
        });
        run("DROP TABLE u");
        assertThat(lake.location(session, "u")).isEqualTo(rival);
    }

    @Test
    @Tag("slow")
    void aCreationInDoubtKeepsItsFiles()
    {
        String location = lake.newLocation();
        proxy.intercept(request -> request.is("POST", "/tables"), _ -> new Reply(504, ""));
        String creation = "CREATE TABLE t WITH (location = '%s') AS SELECT 1 x".formatted(location);
        assertFails(creation, DELTA_CLONE_COMMIT_OUTCOME_UNKNOWN, location);
        proxy.passAll();
        run("CALL system.register_table('S', 't', '%s')".formatted(location));
        assertThat(column("SELECT x FROM t")).containsExactly(1);
    }

    @Test
    void badPropertiesAreNamed()
    {
        Map.of("uri", "thrift://127.0.0.1:1", "catalog-name", "a.b", "token", "Bearer " + TOKEN).forEach((name, value) ->
                assertThatThrownBy(() -> addCatalog(with(properties, Map.of("hive.metastore.unity." + name, value))))
                        .hasStackTraceContaining("hive.metastore.unity.%s must".formatted(name))
                        .hasMessageNotContaining(TOKEN));
    }

    private void dropElsewhere(String table)
    {
        send(unity, Optional.empty(), "DELETE", API + "tables/unity.%s.%s".formatted(schema, table), "");
    }

    private Session withRetention()
    {
        return Session.builder(session).setCatalogSessionProperty(catalog, "drop_retention", "1d").build();
    }

    // With a plain log, as Unity Catalog's managed tables were before they became catalog-managed.
    private void createManaged(String table)
            throws IOException
    {
        JsonNode staged = new JsonMapper().readTree(send(
                unity,
                Optional.empty(),
                "POST",
                API + "staging-tables",
                "{'catalog_name': 'unity', 'schema_name': '%s', 'name': '%s'}".formatted(schema, table)));
        String location = writeTableAt(staged.get("staging_location").asText());
        createEntry(table, "MANAGED", "DELTA", location, "'io.unitycatalog.tableId': '%s'".formatted(staged.get("id").asText()));
    }

    private String writeTableAt(String location)
    {
        String name = "t_" + randomNameSuffix();
        lake.execute("CREATE TABLE lake.main.%s WITH (location = '%s') AS SELECT 1 x".formatted(name, location));
        lake.execute("CALL lake.system.unregister_table('main', '%s')".formatted(name));
        return StoragePath.parse(location).toString();
    }

    private void createEntry(String table, String type, String format, String location, String tableProperties)
    {
        send(unity, Optional.empty(), "POST", API + "tables",
                """
                {'catalog_name': 'unity', 'schema_name': '%s', 'name': '%s', 'table_type': '%s', 'data_source_format': '%s',
                 'storage_location': '%s', 'properties': {%s}, 'columns': [{'name': 'x', 'type_text': 'int', 'type_name': 'INT',
                 'type_json': '{\\'name\\': \\'x\\', \\'type\\': \\'integer\\', \\'nullable\\': true, \\'metadata\\': {}}', 'position': 0}]}
                """.formatted(schema, table, type, format, location, tableProperties));
    }
}
