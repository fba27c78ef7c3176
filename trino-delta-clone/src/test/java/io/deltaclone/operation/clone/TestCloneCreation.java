package io.deltaclone.operation.clone;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import com.google.common.hash.HashCode;
import org.junit.jupiter.api.Test;

import javax.management.Attribute;
import javax.management.JMException;
import javax.management.ObjectName;

import java.io.IOException;
import java.lang.management.ManagementFactory;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.FileTime;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.function.BiFunction;

import static com.google.common.collect.Iterables.getOnlyElement;
import static com.google.common.io.MoreFiles.deleteRecursively;
import static com.google.common.io.RecursiveDeleteOption.ALLOW_INSECURE;
import static io.deltaclone.error.DeltaCloneErrorCode.DELTA_CLONE_FILE_MISSING;
import static io.deltaclone.error.DeltaCloneErrorCode.DELTA_CLONE_INVALID_ARGUMENT;
import static io.deltaclone.error.DeltaCloneErrorCode.DELTA_CLONE_INVALID_LOCATION;
import static io.deltaclone.error.DeltaCloneErrorCode.DELTA_CLONE_INVALID_PROPERTY;
import static io.deltaclone.error.DeltaCloneErrorCode.DELTA_CLONE_LOCATION_NOT_EMPTY;
import static io.deltaclone.error.DeltaCloneErrorCode.DELTA_CLONE_LOCATION_OVERLAP;
import static io.deltaclone.error.DeltaCloneErrorCode.DELTA_CLONE_NOT_A_DELTA_TABLE;
import static io.deltaclone.error.DeltaCloneErrorCode.DELTA_CLONE_NOT_PARQUET;
import static io.deltaclone.error.DeltaCloneErrorCode.DELTA_CLONE_UNSUPPORTED_FEATURE;
import static io.deltaclone.error.DeltaCloneErrorCode.DELTA_CLONE_VERSION_NOT_FOUND;
import static io.deltaclone.storage.TestingStorage.commit;
import static io.deltaclone.write.ForeignCommits.actions;
import static io.deltaclone.write.ForeignCommits.contents;
import static io.trino.spi.StandardErrorCode.SCHEMA_NOT_FOUND;
import static io.trino.spi.StandardErrorCode.TABLE_ALREADY_EXISTS;
import static io.trino.spi.StandardErrorCode.TABLE_NOT_FOUND;
import static io.trino.testing.TestingNames.randomNameSuffix;
import static org.assertj.core.api.Assertions.assertThat;

final class TestCloneCreation
        extends CloneTest
{
    private static final String VECTORS = "deletion_vectors_enabled = true";

    @Test
    void shallowCloneBorrowsAndLeavesTheSourceAlone()
            throws IOException
    {
        createSource("src", VECTORS);
        run("DELETE FROM src WHERE id = 1", "COMMENT ON TABLE src IS 'all \"orders\"'", "COMMENT ON COLUMN src.id IS 'key'");
        Map<Path, HashCode> before = contents(folder("src"));
        run(shallow("src", "dev"));

        assertThat(ids("dev")).containsExactly(2, 3, 4);
        assertThat(files(folder("dev"))).map(file -> file.getFileName().toString())
                .containsExactly(
                        "00000000000000000000.checkpoint.parquet",
                        "00000000000000000000.crc",
                        "00000000000000000000.json",
                        "_last_checkpoint",
                        "extended_stats.json");
        assertThat((String) value("SHOW CREATE TABLE dev")).contains("COMMENT 'all \"orders\"'", "COMMENT 'key'");
        assertThat(actions("dev", "add")).hasSize(2).allMatch(add -> add.path("path").asText().startsWith("file:/") && add.path("dataChange").asBoolean() && add.has("stats"));
        assertThat(actions("dev", "add")).map(add -> add.at("/deletionVector/storageType").asText()).containsExactlyInAnyOrder("p", "");
        JsonNode info = getOnlyElement(actions("dev", "commitInfo"));
        assertThat(info.path("operation").asText()).isEqualTo("CLONE");
        assertThat(info.at("/operationParameters/source").asText()).isEqualTo("lake." + schema + ".src");
        assertThat(info.at("/operationParameters/sourceVersion").asLong()).isEqualTo(version("src"));
        assertThat(info.at("/operationMetrics/sourceNumOfFiles").asText()).isEqualTo("2");
        assertThat(info.at("/operationMetrics/numCopiedFiles").asText()).isEqualTo("0");

        run("UPDATE dev SET id = 20 WHERE id = 2", "DELETE FROM dev WHERE id = 3", "ALTER TABLE dev EXECUTE optimize");
        vacuum("dev");
        assertThat(ids("dev")).containsExactly(4, 20);
        run("DROP TABLE dev");
        assertThat(contents(folder("src"))).isEqualTo(before);
    }

    @Test
    void deepCloneOfACloneNeedsNothingAfterwards()
            throws IOException
    {
        createSource("src", VECTORS);
        run("DELETE FROM src WHERE id = 1", shallow("src", "dev"), "INSERT INTO dev VALUES (5, 'x')", shallow("dev", "dev2"), deep("dev2", "copy"));
        assertThat(ids("dev2")).containsExactly(2, 3, 4, 5);
        Map<Path, HashCode> originals = contents(folder("src"));
        originals.putAll(contents(folder("dev")));
        Map<Path, HashCode> copies = contents(folder("copy"));
        assertThat(dataFiles(folder("copy"))).hasSize(4).map(copies::get).isSubsetOf(originals.values());
        assertThat(actions("copy", "add")).map(add -> add.at("/deletionVector/storageType").asText()).containsExactlyInAnyOrder("u", "", "");
        assertThat(getOnlyElement(actions("copy", "commitInfo")).at("/operationMetrics/numCopiedFiles").asText()).isEqualTo("3");

        for (Path gone : List.of(folder("src"), folder("dev"), folder("dev2"))) {
            deleteRecursively(gone, ALLOW_INSECURE);
        }
        assertThat(ids("copy")).containsExactly(2, 3, 4, 5);
    }

    @Test
    void filesWithEqualNamesUnderTwoRootsStayApart()
            throws IOException
    {
        run("CREATE TABLE one AS SELECT 1 id", "CREATE TABLE two AS SELECT 2 id", "CREATE TABLE both_roots (id integer)");
        for (String table : List.of("one", "two")) {
            Path file = Files.copy(getOnlyElement(dataFiles(folder(table))), Files.createDirectories(path(lake.newLocation())).resolve("data.parquet"));
            commit("both_roots", "{\"add\":{\"path\":\"%s\",\"partitionValues\":{},\"size\":%s,\"modificationTime\":1,\"dataChange\":true}}".formatted(file, Files.size(file)));
        }
        run(shallow("both_roots", "dev"), deep("both_roots", "copy"));
        assertThat(ids("dev")).containsExactly(1, 2);
        assertThat(ids("copy")).containsExactly(1, 2);
    }

    @Test
    void versionTimestampLocationAndProperties()
            throws IOException
    {
        createSource("src");
        run("INSERT INTO src VALUES (5, 'x')");
        Files.setLastModifiedTime(folder("src").resolve("_delta_log/00000000000000000000.json"), FileTime.from(Instant.parse("2024-03-01T12:00:00Z")));
        String location = lake.newLocation() + " é+%20";
        run(shallow("src", "v0", "version => 0", "location => ' %s/ '".formatted(location), "properties => MAP(ARRAY['DELTA.enableChangeDataFeed', 'team'], ARRAY['TRUE', 'a\"b'])"),
                deep("src", "t0", "timestamp => '2024-03-03'"),
                "CALL system.shallow_clone('%s/', ' LAKE . \"%s\" . \"By \"\"Path\" ')".formatted(lake.location(session, "src"), schema));
        assertThat(ids("v0")).containsExactly(1, 2, 3, 4);
        assertThat(ids("t0")).containsExactly(1, 2, 3, 4);
        assertThat(ids("\"by \"\"path\"")).hasSize(5);
        assertThat(lake.location(session, "v0")).isEqualTo(location);
        assertThat(properties("v0")).containsEntry("delta.enableChangeDataFeed", "true").containsEntry("team", "a\"b").containsEntry("delta.minWriterVersion", "4");

        run("DROP TABLE v0");
        assertThat(files(path(location))).isNotEmpty();
        assertFails(shallow("src", "x", "timestamp => '2024-03-01 13:59:59 +02:00'"), DELTA_CLONE_VERSION_NOT_FOUND, "2024-03-01T12:00:00Z");
    }

    @Test
    void ifNotExistsLeavesTheTargetAlone()
    {
        createSource("src");
        run(shallow("src", "dev", "mode => ' If_Not_Exists '"), "INSERT INTO src VALUES (5, 'x')", deep("src", "dev", "mode => 'if_not_exists'"));
        assertThat(ids("dev")).hasSize(4);
        assertThat(lastOperation("dev", "phase")).isEqualTo("skipped");
        assertFails(shallow("src", "dev"), TABLE_ALREADY_EXISTS, "mode => 'replace'");
    }

    @Test
    void lineageAndExpiryAreNotInherited()
    {
        createSource("src");
        run(shallow("src", "dev", "expires_after => '7 days'", "read_only => true"), shallow("dev", "dev2"), "INSERT INTO dev2 VALUES (5, 'x')");
        assertThat(properties("dev")).containsKeys("clone.expiresAt", "clone.readOnly");
        assertThat(properties("dev2")).doesNotContainKeys("clone.expiresAt", "clone.readOnly").containsEntry("clone.sourceTable", "dev");
        assertFails(shallow("src", "x", "properties => MAP(ARRAY['clone.expiresAt'], ARRAY['2020-01-01T00:00:00Z'])"), DELTA_CLONE_INVALID_PROPERTY, "clone.expiresAt");
    }

    @Test
    void onlyADeepCloneCarriesStreamPositions()
            throws IOException
    {
        createSource("src");
        commit("src", "{\"txn\":{\"appId\":\"stream\",\"version\":7}}");
        run(shallow("src", "dev"), deep("src", "copy"));
        assertThat(actions("dev", "txn")).isEmpty();
        assertThat(getOnlyElement(actions("copy", "txn")).path("version").asInt()).isEqualTo(7);
    }

    @Test
    void refusalsLeaveNothingBehind()
            throws IOException
    {
        createSource("src");
        run("DELETE FROM src WHERE p = '5%'", "CREATE VIEW v AS SELECT 1 x");
        vacuum("src");
        for (String feature : List.of("futureFeature", "catalogManaged")) {
            createSource(feature);
            commit(feature, "{\"protocol\":{\"minReaderVersion\":1,\"minWriterVersion\":7,\"writerFeatures\":[\"%s\"]}}".formatted(feature));
        }
        createSource("uncounted");
        commit("uncounted",
                "{\"protocol\":{\"minReaderVersion\":1,\"minWriterVersion\":7,\"writerFeatures\":[\"rowTracking\",\"domainMetadata\"]}}",
                "{\"add\":" + ((ObjectNode) actions("uncounted", "add").getFirst()).without("stats") + "}");
        Path schemaFolder = folder("src").getParent();
        Path occupied = Files.writeString(Files.createDirectories(path(lake.newLocation())).resolve("notes.txt"), "mine").getParent();
        List<Path> before = files(schemaFolder);

        for (BiFunction<String, String, String> clone : List.<BiFunction<String, String, String>>of((source, more) -> shallow(source, "x", more), (source, more) -> deep(source, "x", more))) {
            assertFails(clone.apply("missing", "version => NULL"), TABLE_NOT_FOUND, "missing");
            assertFails(clone.apply("v", "version => NULL"), DELTA_CLONE_NOT_A_DELTA_TABLE, "view");
            assertFails(clone.apply("src", "version => 9"), DELTA_CLONE_VERSION_NOT_FOUND, "from 0 to 1");
            assertFails(clone.apply("src", "version => 0"), DELTA_CLONE_FILE_MISSING, "vacuumed");
            assertFails(clone.apply("uncounted", "version => NULL"), DELTA_CLONE_UNSUPPORTED_FEATURE, "rowTracking", "row count");
            assertFails(clone.apply("futurefeature", "version => NULL"), DELTA_CLONE_UNSUPPORTED_FEATURE, "futureFeature");
            assertFails(clone.apply("catalogmanaged", "version => NULL"), DELTA_CLONE_UNSUPPORTED_FEATURE, "catalog-managed");
            assertFails(clone.apply("src", "location => '%s'".formatted(occupied)), DELTA_CLONE_LOCATION_NOT_EMPTY, occupied.toString());
            assertFails(clone.apply("src", "location => '%s/inner'".formatted(folder("src"))), DELTA_CLONE_LOCATION_OVERLAP, "source's folder");
            assertFails(clone.apply("src", "location => '%s'".formatted(schemaFolder)), DELTA_CLONE_LOCATION_OVERLAP, "source's folder");
            assertFails(clone.apply("src", "location => 'dbfs:/x'"), DELTA_CLONE_INVALID_LOCATION, "dbfs");
        }
        assertFails("CALL system.shallow_clone('%s.src', 'nowhere.x')".formatted(schema), SCHEMA_NOT_FOUND, "nowhere");
        assertFails("CALL system.shallow_clone('nowhere.src', '%s.x')".formatted(schema), SCHEMA_NOT_FOUND, "nowhere");
        assertFails("CALL system.shallow_clone('%s', '%s.x')".formatted(occupied, schema), DELTA_CLONE_NOT_PARQUET, occupied.toString());

        assertThat(files(schemaFolder)).isEqualTo(before);
        assertThat(column("SHOW TABLES")).doesNotContain("x");
        for (Path entry : files(lake.folder().resolve("registry"))) {
            assertThat(Files.readString(entry)).doesNotContain(schema);
        }
    }

    @Test
    void badArgumentsAreNamed()
    {
        createSource("src");
        Map.of(
                        "mode => 'overwrite'", "'if_not_exists'",
                        "timestamp => '01/02/2026'", "'2026-12-01'",
                        "version => -1", "version",
                        "version => 0, timestamp => '2026-01-01'", "version and timestamp",
                        "expires_after => 'soon'", "'7d'",
                        "link => 'soft'", "'symbolic'",
                        "format => 'hudi'", "'delta'",
                        "location => 'relative/folder'", "location",
                        "properties => MAP(ARRAY['a'], ARRAY[CAST(NULL AS varchar)])", "properties")
                .forEach((argument, hint) -> assertFails(shallow("src", "x", argument), DELTA_CLONE_INVALID_ARGUMENT, hint));
        assertFails(deep("src", "x", "link => 'hard'"), DELTA_CLONE_INVALID_ARGUMENT, "shallow_clone");
        for (String name : List.of("'src'", "'a.b.c.d'", "'a.'", "'a.\"b'", "''", "NULL", "'tpch.tiny.nation'")) {
            assertFails("CALL system.shallow_clone(%s, '%s.x')".formatted(name, schema), DELTA_CLONE_INVALID_ARGUMENT, "Argument source");
        }
        assertFails(shallow("src", "x", "properties => MAP(ARRAY['delta.apendOnly'], ARRAY['true'])"), DELTA_CLONE_INVALID_PROPERTY, "delta.apendOnly");
        assertFails(shallow("src", "x", "properties => MAP(ARRAY['delta.appendOnly'], ARRAY['yes'])"), DELTA_CLONE_INVALID_PROPERTY, "'true' or 'false'");
    }

    @Test
    void countersGoToJmx()
            throws JMException
    {
        String catalog = "counted_" + randomNameSuffix();
        lake.addCatalog(catalog, Map.of());
        createSource("src");
        run("CREATE SCHEMA %s.s".formatted(catalog), "CALL %s.system.deep_clone('%s', 's.copy')".formatted(catalog, lake.location(session, "src")));
        assertFails("CALL %s.system.deep_clone('s.missing', 's.other')".formatted(catalog), TABLE_NOT_FOUND, "missing");

        ObjectName counters = new ObjectName("deltaclone.clone.progress:type=CloneStats,name=" + catalog);
        assertThat(ManagementFactory.getPlatformMBeanServer().getAttributes(counters, new String[] {"OperationsRunning", "OperationsFinished", "OperationsFailed", "FilesCopied", "BytesCopied"}).asList())
                .map(Attribute::getValue)
                .containsExactly(0L, 1L, 1L, 2L, value("SELECT own_bytes FROM %s.system.clones WHERE schema_name = 's' AND table_name = 'copy'".formatted(catalog)));
    }

    @Test
    void linkClonesHoldRelativePaths()
            throws IOException
    {
        createSource("src", VECTORS);
        run("DELETE FROM src WHERE id = 1", shallow("src", "soft", "link => 'symbolic'"), shallow("src", "hard", "link => 'HARD'"), shallow("soft", "below"));
        for (String clone : List.of("soft", "hard")) {
            assertThat(actions(clone, "add")).noneMatch(add -> add.path("path").asText().contains("/"));
        }
        assertThat(dataFiles(folder("soft"))).filteredOn(Files::isSymbolicLink).hasSize(2);
        assertThat(cloneState("soft", "status")).isEqualTo("healthy");
        assertThat(cloneState("hard", "status")).isEqualTo("independent");

        run("TRUNCATE TABLE src");
        vacuum("src");
        vacuum("soft");
        assertThat(ids("soft")).containsExactly(2, 3, 4);
        run("DROP TABLE soft");
        assertThat(ids("below")).containsExactly(2, 3, 4);
        vacuum("src", "break");
        assertThat(dataFiles(folder("src"))).isEmpty();
        assertThat(ids("hard")).containsExactly(2, 3, 4);
    }
}
