package io.deltaclone.operation.clone;

import io.deltaclone.testing.Folders;
import io.trino.Session;
import io.trino.spi.security.Identity;
import org.junit.jupiter.api.Test;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.FileTime;
import java.time.Instant;
import java.util.List;
import java.util.stream.Stream;

import static io.deltaclone.error.DeltaCloneErrorCode.DELTA_CLONE_HAS_CHANGES;
import static io.deltaclone.error.DeltaCloneErrorCode.DELTA_CLONE_INCOMPLETE;
import static io.deltaclone.error.DeltaCloneErrorCode.DELTA_CLONE_INVALID_ARGUMENT;
import static io.deltaclone.error.DeltaCloneErrorCode.DELTA_CLONE_UNSUPPORTED_FEATURE;
import static io.trino.spi.StandardErrorCode.SCHEMA_NOT_FOUND;
import static io.trino.spi.StandardErrorCode.TABLE_ALREADY_EXISTS;
import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

final class TestCloneSchema
        extends CloneTest
{
    private final String target = schema + "_dev";

    private String cloneSchema(String... arguments)
    {
        return "CALL system.clone_schema(source => '%s', target => '%s'%s)".formatted(schema, target, Stream.of(arguments).map(argument -> ", " + argument).collect(joining()));
    }

    private List<Object> cloned()
    {
        return column("SHOW TABLES FROM " + target);
    }

    @Test
    void clonesTablesAndRepointsViews()
    {
        createSource("orders");
        createSource("tmp_x");
        createSource("tmpy");
        run("CREATE VIEW short_name AS SELECT id FROM orders",
                "CREATE VIEW long_name AS SELECT %1$s.orders.id, '%1$s.orders' text FROM %1$s.orders JOIN LAKE.\"%1$s\".short_name s ON s.id = orders.id".formatted(schema));
        Session other = Session.builder(session).setIdentity(Identity.ofUser("other")).build();
        lake.execute(other, cloneSchema("exclude => ARRAY['TMP\\_%']", "expires_after => '7d'"));
        assertThat(cloned()).containsExactlyInAnyOrder("orders", "tmpy", "short_name", "long_name");

        run("DELETE FROM %s.orders WHERE id > 1".formatted(target));
        assertThat(column("SELECT id FROM %s.short_name".formatted(target))).containsExactly(1);
        assertThat(rows("SELECT * FROM %s.long_name".formatted(target))).containsExactly(row(1, schema + ".orders"));
        assertThat(ids("long_name")).hasSize(4);
        assertThat(value("SELECT count(expires_at) FROM system.clones WHERE schema_name = '%s'".formatted(target))).isEqualTo(2L);
    }

    @Test
    void takesOneInstantAndLeavesOutYoungerTables()
            throws IOException
    {
        createSource("old");
        run("INSERT INTO old VALUES (5, 'x')");
        createSource("young");
        Files.setLastModifiedTime(folder("old").resolve("_delta_log/00000000000000000000.json"), FileTime.from(Instant.parse("2024-01-01T00:00:00Z")));
        String location = lake.newLocation();
        run(cloneSchema("deep => true", "timestamp => '2025-01-01'", "location => '%s'".formatted(location)));
        assertThat(cloned()).containsExactly("old");
        assertThat(ids(target + ".old")).hasSize(4);
        assertThat(Folders.dataFiles(path(location))).hasSize(2);
        assertThat((String) value("SELECT error FROM system.clone_operations WHERE phase = 'skipped' AND target = 'lake.%s.young'".formatted(target))).contains("created after");
    }

    @Test
    void checksEverythingBeforeItStarts()
            throws IOException
    {
        for (String table : List.of("a", "b", "c")) {
            createSource(table);
        }
        commit("b", "{\"protocol\":{\"minReaderVersion\":1,\"minWriterVersion\":7,\"writerFeatures\":[\"futureFeature\"]}}");
        assertFails(cloneSchema(), DELTA_CLONE_UNSUPPORTED_FEATURE, "Nothing was cloned", schema + ".b", "futureFeature");
        assertThat(column("SHOW SCHEMAS")).doesNotContain(target);

        run("CREATE SCHEMA " + target, "CREATE TABLE %s.c (x bigint)".formatted(target));
        assertFails(cloneSchema(), DELTA_CLONE_INCOMPLETE, schema + ".b", schema + ".c", "already exists");
        run(cloneSchema("include => ARRAY['a', 'c']", "mode => 'if_not_exists'"));
        assertThat(cloned()).containsExactly("a", "c");
        assertFails("CALL system.clone_schema('%1$s', '%1$s')".formatted(schema), DELTA_CLONE_INVALID_ARGUMENT, "target");
        assertFails("CALL system.clone_schema('nowhere', 'x')", SCHEMA_NOT_FOUND, "nowhere");
    }

    @Test
    void runningItAgainFinishesAtTheSameInstant()
            throws IOException
    {
        createSource("a");
        createSource("b");
        run("CREATE VIEW v AS SELECT * FROM a");
        Path hidden = dataFiles(folder("b")).getFirst();
        Path away = Files.move(hidden, hidden.resolveSibling("_away"));
        assertFails(cloneSchema("deep => true"), DELTA_CLONE_INCOMPLETE, schema + ".b", hidden.getFileName().toString());
        assertThat(cloned()).containsExactly("a", "v");

        Files.move(away, hidden);
        run("INSERT INTO b VALUES (5, 'x')", "CREATE TABLE later (x bigint)", cloneSchema("deep => true"));
        assertThat(cloned()).containsExactly("a", "b", "v");
        assertThat(ids(target + ".b")).hasSize(4);
        assertFails(cloneSchema("deep => true"), TABLE_ALREADY_EXISTS, "Nothing was cloned");
    }

    @Test
    void scheduledRefreshPrunesUnchangedClones()
    {
        for (String table : List.of("kept", "gone", "edited")) {
            createSource(table);
        }
        String scheduled = cloneSchema("mode => 'refresh'", "prune => true");
        run("CREATE VIEW v AS SELECT 1 x", scheduled, "CALL system.deep_clone('%s.gone', '%s.gone_backup')".formatted(schema, target), "CREATE OR REPLACE VIEW v AS SELECT 2 x");
        run("INSERT INTO kept VALUES (5, 'x')", "DELETE FROM %s.edited WHERE id = 1".formatted(target), "DROP TABLE gone", "DROP TABLE edited", "CREATE TABLE %s.own (x bigint)".formatted(target), scheduled);
        assertThat(cloned()).containsExactlyInAnyOrder("kept", "edited", "own", "gone_backup", "v");
        assertThat(value("SELECT x FROM %s.v".formatted(target))).isEqualTo(2);
        run("CREATE OR REPLACE VIEW %s.v AS SELECT 3 x".formatted(target));
        assertFails(scheduled, DELTA_CLONE_HAS_CHANGES, target + ".v");
        assertThat(ids(target + ".kept")).hasSize(5);
        assertThat(ids(target + ".edited")).containsExactly(2, 3, 4);
    }
}
