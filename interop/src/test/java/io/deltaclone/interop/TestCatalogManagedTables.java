package io.deltaclone.interop;

import io.deltaclone.interop.FaultyProxy.Fault;
import io.deltaclone.testing.Client;
import io.deltaclone.testing.Folders;
import io.deltaclone.testing.Lake;
import io.unitycatalog.client.ApiException;
import io.unitycatalog.client.api.TablesApi;
import io.unitycatalog.client.delta.api.DeltaTablesApi;
import io.unitycatalog.client.delta.model.DeltaRenameTableRequest;
import io.unitycatalog.client.model.ColumnInfo;
import io.unitycatalog.client.model.TableInfo;
import io.unitycatalog.client.model.TableType;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.stream.LongStream;

import static com.google.common.io.MoreFiles.deleteRecursively;
import static com.google.common.io.RecursiveDeleteOption.ALLOW_INSECURE;
import static io.deltaclone.error.DeltaCloneErrorCode.DELTA_CLONE_BAD_LOG;
import static io.deltaclone.error.DeltaCloneErrorCode.DELTA_CLONE_CATALOG_MANAGED;
import static io.deltaclone.error.DeltaCloneErrorCode.DELTA_CLONE_COMMIT_OUTCOME_UNKNOWN;
import static io.deltaclone.error.DeltaCloneErrorCode.DELTA_CLONE_FILES_IN_USE;
import static io.deltaclone.error.DeltaCloneErrorCode.DELTA_CLONE_UNSUPPORTED_FEATURE;
import static io.deltaclone.testing.Statements.AS_ICEBERG;
import static io.deltaclone.testing.Statements.HISTORY;
import static io.deltaclone.testing.Statements.MAINTAIN;
import static io.deltaclone.testing.Statements.REFRESH;
import static io.deltaclone.testing.Statements.REPLACE;
import static io.deltaclone.testing.Statements.deep;
import static io.deltaclone.testing.Statements.merge;
import static io.deltaclone.testing.Statements.publish;
import static io.deltaclone.testing.Statements.refresh;
import static io.deltaclone.testing.Statements.register;
import static io.deltaclone.testing.Statements.shallow;
import static io.deltaclone.testing.Statements.vacuum;
import static org.assertj.core.api.Assertions.assertThat;

/**
 * Catalog-managed tables on a real Unity Catalog server, with Delta Kernel as a second reader and writer.
 */
final class TestCatalogManagedTables
        extends CatalogManagedTest
{
    @Test
    void readsAndPublishesWhatKernelHasLeftStaged()
    {
        String t = table("t");
        kernel.create(schema, "t");
        LongStream.rangeClosed(1, 3).forEach(id -> kernel.append(schema, "t", id));

        assertThat(unity.ids(t)).containsExactly(1L, 2L, 3L);
        assertThat(unity.ids(t + " FOR VERSION AS OF 2")).containsExactly(1L, 2L);
        assertThat(unity.column("SELECT version FROM %s.\"t$history\"".formatted(schema))).containsExactlyInAnyOrder(0L, 1L, 2L, 3L);
        assertThat(unity.column("SELECT version FROM %s.\"t$transactions\"".formatted(schema))).hasSize(4);
        unity.run(shallow(t, "managed_hive." + t));
        assertThat(hive.ids(t)).containsExactly(1L, 2L, 3L);
        assertThat(hive.status(t)).isEqualTo("unprotected");
        kernel.append(schema, "t", 4);
        assertThat(hive.state(t, "versions_behind")).isEqualTo(1L);
        assertThat(publishedVersions(t)).as("readers publish nothing").containsExactly(0L);

        unity.run("DELETE FROM %s WHERE id = 1".formatted(t));
        assertThat(publishedVersions(t)).containsExactly(0L, 1L, 2L, 3L, 4L, 5L);
        assertThat(kernel.ids(schema, "t")).containsExactly(2L, 3L, 4L);
        unity.run(shallow(t, "managed_hive." + t, REFRESH));
        assertThat(hive.ids(t)).containsExactly(2L, 3L, 4L);
        assertThat(Files.exists(hive.folder(t).resolve("_delta_log/_staged_commits"))).as("the clone is an ordinary table").isFalse();
    }

    @Test
    void kernelRacesUsAndNothingIsLost()
    {
        String t = create("t", 0);
        // One race is certain: Kernel takes the very version that we are proposing
        atCommit(() -> {
            kernel.append(schema, "t", 1);
            return Fault.NONE;
        });
        unity.run(insert(t, 2));

        // Too few to reach the server's limit on unpublished commits, whatever the order
        CompletableFuture<?> rival = CompletableFuture.runAsync(() -> LongStream.range(3, 8).forEach(id -> kernel.append(schema, "t", id)));
        LongStream.range(8, 13).forEach(id -> unity.run(insert(t, id)));
        rival.join();

        List<Long> all = LongStream.range(0, 13).boxed().toList();
        assertThat(unity.ids(t)).isEqualTo(all);
        assertThat(kernel.ids(schema, "t")).isEqualTo(all);
    }

    @Test
    @Tag("slow")
    void writesWhenKernelHasFilledTheCatalog()
    {
        String t = create("t", 0);
        LongStream.rangeClosed(1, 10).forEach(id -> kernel.append(schema, "t", id));
        unity.run(insert(t, 11));
        assertThat(kernel.ids(schema, "t")).isEqualTo(LongStream.rangeClosed(0, 11).boxed().toList());
    }

    @Test
    @Tag("slow")
    void theCatalogAndKernelFollowEveryChange()
            throws ApiException
    {
        String t = table("t");
        second.run(
                """
                CREATE TABLE %s (id bigint, price decimal(10, 2), tags map(varchar, array(row(a integer))), day date)
                WITH (partitioned_by = ARRAY['day'], column_mapping_mode = 'name', checkpoint_interval = 2, extra_properties = MAP(
                    ARRAY['delta.feature.catalogManaged', 'delta.enableRowTracking'], ARRAY['supported', 'true']))
                """.formatted(t));
        unity.run(
                "INSERT INTO %s (id) VALUES 1, 2, 3".formatted(t),
                "UPDATE %s SET id = 4 WHERE id = 3".formatted(t),
                "ALTER TABLE %s ADD COLUMN seen timestamp(6) COMMENT 'when'".formatted(t),
                "ALTER TABLE %s RENAME COLUMN price TO cost".formatted(t),
                "ALTER TABLE %s SET PROPERTIES change_data_feed_enabled = true".formatted(t),
                "COMMENT ON TABLE %s IS 'orders'".formatted(t),
                "DELETE FROM %s WHERE id = 1".formatted(t));

        TableInfo entry = entry("t");
        assertThat(entry.getTableType()).isEqualTo(TableType.MANAGED);
        assertThat(entry.getComment()).isEqualTo("orders");
        assertThat(entry.getColumns()).extracting(ColumnInfo::getName).containsExactly("id", "cost", "tags", "day", "seen");
        assertThat(entry.getProperties()).containsEntry("delta.enableChangeDataFeed", "true").containsKey("delta.feature.timestampNtz");
        assertThat(logFiles(t)).anyMatch(name -> name.contains("6.checkpoint"));
        assertThat(kernel.ids(schema, "t")).containsExactly(2L, 4L);
        assertThat(unity.column("SELECT id FROM TABLE(system.table_changes('%s', 't', 6))".formatted(schema))).containsExactly(1L);

        String other = create("other", 1);
        unity.run("CREATE OR REPLACE TABLE %s AS SELECT BIGINT '9' id".formatted(other));
        kernel.append(schema, "other", 10);
        assertThat(unity.ids(other)).containsExactly(9L, 10L);
        second.run("CREATE TABLE %s (id bigint)".formatted(table("plain")));
        assertThat(entry("plain").getTableType()).isEqualTo(TableType.EXTERNAL);
    }

    @Test
    void aCommitIsMadeOnceWhateverIsLost()
    {
        String t = create("t", 0);
        atCommit(() -> Fault.DROP_REPLY);
        unity.run(insert(t, 1));
        atCommit(() -> Fault.DROP_REQUEST);
        unity.run(insert(t, 2));
        // Another writer takes the version while ours is in doubt
        atCommit(() -> {
            second.run(insert(t, 3));
            return Fault.DROP_REQUEST;
        });
        unity.run(insert(t, 4));
        // Another writer publishes ours before we look, so that the catalog no longer says whose it was
        AtomicBoolean rivalHasRun = new AtomicBoolean();
        afterCommit(Fault.DROP_REPLY, () -> {
            if (!rivalHasRun.getAndSet(true)) {
                second.run(insert(t, 6));
            }
            return Fault.NONE;
        });
        unity.run(insert(t, 5));

        assertThat(unity.ids(t)).containsExactly(0L, 1L, 2L, 3L, 4L, 5L, 6L);
        assertThat(logFiles(t)).filteredOn(name -> name.startsWith("_staged_commits/0")).hasSize(6);
    }

    @Test
    @Tag("slow")
    void anUnknownOutcomeKeepsItsFiles()
    {
        String t = create("t", 0);
        afterCommit(Fault.DROP_REPLY, () -> Fault.DENY);
        unity.assertFails(insert(t, 1), DELTA_CLONE_COMMIT_OUTCOME_UNKNOWN, "may or may not");
        proxy.reset();
        assertThat(unity.ids(t)).containsExactly(0L, 1L);
        assertThat(kernel.ids(schema, "t")).containsExactly(0L, 1L);
    }

    @Test
    void anUnpublishedVersionHasNoCheckpointAndOutranksTheFolder()
            throws IOException
    {
        String t = table("t");
        unity.run("CREATE TABLE %s (id bigint) WITH (checkpoint_interval = 1)".formatted(t));
        withoutPublishing(() -> unity.run(insert(t, 1)));
        assertThat(publishedVersions(t)).containsExactly(0L);
        assertThat(logFiles(t)).noneMatch(name -> name.contains("checkpoint"));

        // As a writer leaves them that bypasses the catalog
        Path log = unity.folder(t).resolve("_delta_log");
        List<Path> strays = List.of(log.resolve("%020d.json".formatted(1)), log.resolve("%020d.json".formatted(2)));
        for (Path stray : strays) {
            Files.writeString(stray, "{\"commitInfo\":{\"txnId\":\"stray\"}}\n");
        }
        assertThat(unity.ids(t)).containsExactly(1L);
        assertThat(unity.value("SELECT max(version) FROM %s.\"t$history\"".formatted(schema))).isEqualTo(1L);
        unity.assertFails(insert(t, 2), DELTA_CLONE_BAD_LOG, "bypassed the catalog");

        Files.delete(strays.getLast());

        // As a copy that was cut short, which begins as the commit does
        Path staged = log.resolve(logFiles(t).stream().filter(name -> name.startsWith("_staged_commits/0")).findFirst().orElseThrow());
        Files.write(strays.getFirst(), Files.readAllLines(staged).subList(0, 1));
        unity.assertFails(insert(t, 2), DELTA_CLONE_BAD_LOG, "cut off while copying");
        Files.delete(strays.getFirst());
        unity.run(insert(t, 2));
        assertThat(publishedVersions(t)).containsExactly(0L, 1L, 2L);
        assertThat(logFiles(t)).anyMatch(name -> name.contains("2.checkpoint"));
        assertThat(unity.ids(t)).containsExactly(1L, 2L);
    }

    @Test
    void aLenderKeepsWhatOnlyAnUnpublishedCommitBorrows()
    {
        String t = table("t");
        hive.run("CREATE TABLE %s AS SELECT BIGINT '1' id".formatted(t), shallow(t, "managed." + t), insert(t, 2));
        withoutPublishing(() -> hive.run(shallow(t, "managed." + t, REFRESH)));
        assertThat(publishedVersions(t)).containsExactly(0L);

        hive.emptyAndVacuum(t);
        assertThat(unity.ids(t)).containsExactly(1L, 2L);

        // With no catalog to ask, the folder alone must not be believed
        proxy.injectAlways(Fault.DENY, _ -> true);
        hive.assertFails(vacuum(t), DELTA_CLONE_FILES_IN_USE, "unpublished commits");
        hive.run("DROP TABLE " + t);
        proxy.reset();
        hive.run(MAINTAIN);
        assertThat(unity.ids(t)).containsExactly(1L, 2L);
        assertThat(kernel.ids(schema, "t")).containsExactly(1L, 2L);
    }

    @Test
    @Tag("slow")
    void aRenamedBorrowerIsFoundByItsFolder()
            throws ApiException, IOException
    {
        String t = table("t");
        hive.run("CREATE TABLE %s AS SELECT BIGINT '1' id".formatted(t), shallow(t, "managed." + t), insert(t, 2));
        withoutPublishing(() -> hive.run(shallow(t, "managed." + t, REFRESH)));
        // With this file, the folder alone would seem to have every commit
        Files.writeString(unity.folder(t).resolve("_delta_log/%020d.json".formatted(1)), "{\"commitInfo\":{\"txnId\":\"stray\"}}\n");
        new DeltaTablesApi(UnityCatalog.shared().client()).renameTable(CATALOG, schema, "t", new DeltaRenameTableRequest().newName("u"));

        hive.emptyAndVacuum(t);
        assertThat(unity.ids(table("u"))).containsExactly(1L, 2L);
    }

    @Test
    @Tag("slow")
    void aFolderOutlivesAnotherEnginesDrop()
            throws ApiException, IOException
    {
        String t = table("t");
        String c = table("c");
        hive.run("CREATE TABLE %s AS SELECT BIGINT '1' id".formatted(t), shallow(t, "managed." + t));
        kernel.append(schema, "t", 2);
        unity.run(shallow(t, "managed_hive." + c));
        Path folder = unity.folder(t);
        new TablesApi(UnityCatalog.shared().client()).deleteTable(CATALOG + "." + t);

        assertThat(hive.status(c)).isNotEqualTo("healthy");
        hive.run("ALTER TABLE %s EXECUTE detach".formatted(c), "TRUNCATE TABLE " + t);
        hive.assertFails(vacuum(t), DELTA_CLONE_FILES_IN_USE, "If it was dropped");

        // As the server does a week later
        deleteRecursively(folder, ALLOW_INSECURE);
        unity.run("CALL system.maintain_clones('%s')".formatted(schema));
        hive.run(vacuum(t));
        assertThat(Folders.files(hive.folder(t))).noneMatch(file -> file.toString().endsWith(".parquet"));
        assertThat(hive.ids(c)).containsExactly(1L, 2L);
    }

    @Test
    @Tag("slow")
    void anIcebergCloneFollowsUnpublishedCommits()
    {
        Lake.shared().addIcebergCatalog("managed_as_iceberg", Map.of(
                "iceberg.catalog.type", "TESTING_FILE_METASTORE",
                "hive.metastore.catalog.dir", "local://" + Lake.shared().folder().resolve(hive.catalog())));
        Client iceberg = new Client("managed_as_iceberg");
        String t = table("t");
        String clone = "managed_hive." + t;
        unity.run("CREATE TABLE %s AS SELECT * FROM (VALUES BIGINT '1', 2) t(id)".formatted(t));
        withoutPublishing(() -> unity.run(insert(t, 3)));
        unity.run(shallow(t, clone, AS_ICEBERG));
        assertThat(iceberg.ids(t)).containsExactly(1L, 2L, 3L);
        assertThat(hive.status(t)).isEqualTo("unprotected");

        unity.run("DELETE FROM %s WHERE id = 1".formatted(t));
        kernel.append(schema, "t", 4);
        unity.run(refresh(clone));
        unity.assertFails("DROP TABLE " + t, DELTA_CLONE_FILES_IN_USE, "Unity Catalog manages it");
        assertThat(iceberg.ids(t)).containsExactly(2L, 3L, 4L);
        hive.assertFails(shallow(unity.location(t), table("c"), AS_ICEBERG), DELTA_CLONE_UNSUPPORTED_FEATURE, "catalog-managed");
    }

    @Test
    void clonesRefreshesAndPublishesBetweenManagedTables()
    {
        String t = create("t", 1);
        String c = table("c");
        unity.run(shallow(t, c));
        kernel.append(schema, "t", 2);
        unity.run(refresh(c));
        kernel.append(schema, "c", 3);
        unity.run(publish(c));
        assertThat(kernel.ids(schema, "t")).containsExactly(1L, 2L, 3L);

        kernel.append(schema, "t", 4);
        unity.run("DELETE FROM %s WHERE id = 1".formatted(c), merge(c), refresh(c));
        assertThat(kernel.ids(schema, "t")).containsExactly(2L, 3L, 4L);
        assertThat(kernel.ids(schema, "c")).containsExactly(2L, 3L, 4L);

        unity.assertFails("DROP TABLE " + t, DELTA_CLONE_FILES_IN_USE, "Unity Catalog manages it");
        unity.run("ALTER TABLE %s EXECUTE detach".formatted(c));
        assertThat(kernel.ids(schema, "c")).containsExactly(2L, 3L, 4L);
        unity.run("DROP TABLE " + c, "DROP TABLE " + t);
    }

    @Test
    @Tag("slow")
    void whatTheCatalogNeedsStaysOnItsSide()
            throws ApiException
    {
        String plain = table("plain");
        String managed = table("managed");
        second.run("CREATE TABLE %s AS SELECT BIGINT '1' id".formatted(plain), deep(plain, managed, "properties => " + FEATURE));
        assertThat(entry("managed").getTableType()).isEqualTo(TableType.MANAGED);
        String properties = "SELECT * FROM %s.\"plain$properties\" ORDER BY 1".formatted(schema);
        List<List<Object>> before = second.rows(properties);

        second.run(refresh(managed));
        assertThat(publishedVersions(managed)).as("nothing to refresh").containsExactly(0L);
        second.run(insert(plain, 2), refresh(managed), insert(managed, 3), publish(managed));
        assertThat(second.rows(properties)).isEqualTo(before);
        second.run(insert(plain, 4), insert(managed, 5), "CALL system.refresh_clone(clone => '%s', merge => true)".formatted(managed));
        assertThat(kernel.ids(schema, "managed")).containsExactly(1L, 2L, 3L, 4L, 5L);
        second.run(publish(managed), deep(plain, managed, REPLACE));
        assertThat(second.rows(properties)).isEqualTo(before);
        assertThat(second.ids(plain)).containsExactly(1L, 2L, 3L, 4L, 5L);

        String copy = table("copy");
        kernel.append(schema, "managed", 6);
        second.run(deep(managed, copy, HISTORY));
        assertThat(entry("copy").getTableType()).isEqualTo(TableType.EXTERNAL);
        assertThat(Spark.shared().read(second.location(copy))).hasSize(6);
        second.run(shallow(managed, table("dev")), insert(table("dev"), 7), publish(table("dev")));
        assertThat(kernel.ids(schema, "managed")).containsExactly(1L, 2L, 3L, 4L, 5L, 6L, 7L);
    }

    @Test
    @Tag("slow")
    void schemasAndBranchesWork()
    {
        String t = create("t", 1);
        String dev = schema + "_dev";
        unity.run(
                "CALL system.clone_schema('%s', '%s')".formatted(schema, dev),
                insert(dev + ".t", 2),
                "CREATE TABLE %s.u AS SELECT BIGINT '7' id".formatted(dev),
                "CALL system.publish_schema('%s')".formatted(dev));
        assertThat(kernel.ids(schema, "t")).containsExactly(1L, 2L);
        assertThat(kernel.ids(schema, "u")).containsExactly(7L);
        assertThat(unity.column("SELECT DISTINCT action FROM TABLE(system.diff_schema('%s'))".formatted(dev))).containsExactly("none");
        unity.run("DROP SCHEMA %s CASCADE".formatted(dev));

        unity.run(
                "CREATE BRANCH b IN TABLE " + t,
                "INSERT INTO %s@b VALUES 3".formatted(t),
                "ALTER BRANCH main IN TABLE %s FAST FORWARD TO b".formatted(t));
        assertThat(kernel.ids(schema, "t")).containsExactly(1L, 2L, 3L);
        unity.run("CALL system.revert('%s', 1)".formatted(t));
        assertThat(kernel.ids(schema, "t")).containsExactly(1L, 3L);
    }

    @Test
    @Tag("slow")
    void aCloneThatGotNoNameIsFinishedByTheSameStatement()
    {
        String t = create("t", 1);
        String c = table("c");
        proxy.injectAlways(Fault.DROP_REQUEST, request -> request.method().equals("POST") && request.path().endsWith("/tables"));
        unity.assertFails(deep(t, c), DELTA_CLONE_COMMIT_OUTCOME_UNKNOWN, "run the statement again");
        proxy.reset();
        unity.run(insert(t, 2), deep(t, c), MAINTAIN);
        assertThat(kernel.ids(schema, "c")).containsExactly(1L, 2L);
    }

    @Test
    @Tag("slow")
    void worksWithVendedCredentials()
    {
        Minio.shared().client().createBucket(request -> request.bucket(UnityCatalog.MANAGED_BUCKET));
        String bucket = "s3://" + UnityCatalog.MANAGED_BUCKET;
        Map<String, String> properties = new HashMap<>(UnityCatalog.shared().vendingCatalogProperties());
        properties.putAll(Map.of("delta.clone.registry-location", bucket + "/registry", "delta.clone.catalog-managed-by-default", "true"));
        Client vending = addCatalog("managed_vending", properties);
        String t = table("t");
        String c = table("c");
        vending.run(
                "CREATE SCHEMA %s WITH (location = '%s/tables')".formatted(schema, bucket),
                "CREATE TABLE %s AS SELECT BIGINT '1' id".formatted(t),
                insert(t, 2),
                shallow(t, c),
                insert(c, 3),
                publish(c),
                deep(t, table("d")));
        assertThat(vending.location(c)).contains("__unitystorage");
        assertThat(vending.ids(table("d"))).containsExactly(1L, 2L, 3L);
    }

    @Test
    void refusesWhatTheProtocolBars()
    {
        String t = create("t", 1);
        for (String statement : List.of(
                vacuum(t),
                "SELECT * FROM TABLE(system.vacuum_plan('%s', '7d'))".formatted(t),
                "ALTER TABLE %s EXECUTE optimize".formatted(t),
                "ALTER TABLE %s EXECUTE purge".formatted(t),
                "ALTER TABLE %s SET PROPERTIES deletion_vectors_enabled = false".formatted(t),
                "ALTER TABLE %s SET PROPERTIES extra_properties = MAP(ARRAY['io.unitycatalog.tableId'], ARRAY['1'])".formatted(t),
                deep(t, table("c"), HISTORY),
                "CREATE TABLE %s (id bigint) WITH (location = '%s', extra_properties = %s)"
                        .formatted(table("c"), Lake.shared().newLocation(), FEATURE))) {
            unity.assertFails(statement, DELTA_CLONE_CATALOG_MANAGED, "catalog");
        }
        unity.assertFails(register(table("again"), unity.location(t)), DELTA_CLONE_UNSUPPORTED_FEATURE, "catalog-managed");
        hive.assertFails(register(t, unity.location(t)), DELTA_CLONE_UNSUPPORTED_FEATURE, "catalog-managed");
        hive.assertFails(shallow(unity.location(t), t), DELTA_CLONE_UNSUPPORTED_FEATURE, "catalog-managed");
        String feature = "extra_properties = " + FEATURE;
        hive.assertFails("CREATE TABLE %s (id bigint) WITH (%s)".formatted(t, feature), DELTA_CLONE_CATALOG_MANAGED, "Only a new table");
        hive.create(t, 1);
        hive.assertFails("ALTER TABLE %s SET PROPERTIES %s".formatted(t, feature), DELTA_CLONE_CATALOG_MANAGED, "Only a new table");
        assertThat(publishedVersions(t)).containsExactly(0L);
    }
}
