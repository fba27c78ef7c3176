package io.deltaclone.operation.publish;

import io.deltaclone.testing.Lake;
import io.deltaclone.testing.Sampled;
import io.deltaclone.testing.StorageSpy;
import io.trino.Session;
import io.trino.spi.security.Identity;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestInstance;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.api.parallel.Execution;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.stream.Stream;

import static io.trino.testing.TestingNames.randomNameSuffix;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.junit.jupiter.api.TestInstance.Lifecycle.PER_CLASS;
import static org.junit.jupiter.api.parallel.ExecutionMode.SAME_THREAD;

/**
 * With a worker, two catalogs, access rules, and storage that fails or lets rivals in.
 */
@TestInstance(PER_CLASS)
@Execution(SAME_THREAD)
@Sampled(oneIn = 2)
final class TestPublishOnACluster
{
    private static final String RULES =
            """
            {"tables": [
              {"user": "admin", "privileges": ["SELECT", "INSERT", "DELETE", "UPDATE", "OWNERSHIP"]},
              {"user": "reader", "privileges": ["SELECT"]},
              {"user": "appender", "privileges": ["SELECT", "INSERT"]},
              {"user": "writer", "privileges": ["SELECT", "INSERT", "DELETE"]}],
             "schemas": [{"user": "admin", "owner": true}, {"schema": "main", "owner": true}],
             "functions": [{"function": "changed_rows", "privileges": ["EXECUTE"]}, {"catalog": "system", "privileges": ["EXECUTE"]}],
             "procedures": [{"privileges": ["EXECUTE"]}]}""";

    private final StorageSpy storage = new StorageSpy();
    private Lake lake;
    private String schema;

    @BeforeAll
    void start(@TempDir Path folder)
            throws IOException
    {
        Path rules = Files.writeString(folder.resolve("rules.json"), RULES);
        lake = Lake.builder().workers(1).module(storage).runner(runner -> runner.setSystemAccessControl("file", Map.of("security.config-file", rules.toString()))).build();
        lake.addCatalog("sandbox", Map.of("delta.clone.accept-from", "lake", "delta.clone.registry-location", lake.newLocation()));
    }

    @AfterAll
    void stop()
    {
        lake.close();
    }

    @BeforeEach
    void branch()
    {
        storage.reset();
        schema = "s_" + randomNameSuffix();
        run("CREATE SCHEMA @", "CREATE TABLE src WITH (deletion_vectors_enabled = true) AS SELECT * FROM (VALUES 1, 2) t(id)", "CALL system.shallow_clone('@.src', '@.dev')", "INSERT INTO dev VALUES 3");
    }

    @Test
    void aPublishNeedsTheRightsToItsChanges()
    {
        String publish = "CALL system.publish_clone('@.dev')";
        assertDenied("reader", publish);
        as("appender", publish);
        run("DELETE FROM dev WHERE id = 1");
        assertDenied("appender", publish);
        as("writer", publish);
        for (String change : List.of("ALTER TABLE dev ADD COLUMN v integer", "COMMENT ON TABLE dev IS 'x'", "COMMENT ON COLUMN dev.id IS 'x'", "ALTER TABLE dev SET PROPERTIES checkpoint_interval = 7")) {
            run(change);
            assertDenied("writer", publish);
            run(publish);
        }
        assertThat(ids("src")).containsExactly(2, 3);
    }

    @Test
    void betweenCatalogs()
    {
        run("CREATE SCHEMA sandbox.@", "CALL system.deep_clone('@.src', 'sandbox.@.dev')", "UPDATE sandbox.@.dev SET id = 20 WHERE id = 2");
        assertThat(as("admin", "SELECT id FROM sandbox.@.\"dev$diff\" ORDER BY id")).containsExactly(2, 20);
        assertDenied("writer", "CALL system.publish_clone('sandbox.@.dev')");
        assertThatThrownBy(() -> run("CALL sandbox.system.publish_clone('@.dev')")).hasMessageContaining("Call lake.system.publish_clone(");
        run("CALL system.publish_clone('sandbox.@.dev')", "DROP TABLE sandbox.@.dev");
        assertThat(ids("src")).containsExactly(1, 20);
    }

    @Test
    void aCrashBeforeTheBaseMovesAddsNothingTwice()
    {
        publishWithoutMovingTheBase();
        assertThat(ids("\"dev$diff\"")).isEmpty();
        run("INSERT INTO dev VALUES 4");
        assertThat(ids("\"dev$diff\"")).containsExactly(4);
        publishWithoutMovingTheBase();
        run("DELETE FROM src WHERE id = 3", "CALL system.publish_clone('@.dev', true)");
        assertThat(ids("src")).containsExactly(1, 2, 4);
        run("CALL system.refresh_clone('@.dev')");
        assertThat(ids("dev")).containsExactly(1, 2, 4);
    }

    @Test
    void aRefreshSeesAPublishThatWasCutOff()
    {
        publishWithoutMovingTheBase();
        run("INSERT INTO src VALUES 4", "CALL system.refresh_clone('@.dev')");
        assertThat(ids("dev")).containsExactly(1, 2, 3, 4);
    }

    @Test
    void aRestoreDoesNotForgetAPublish()
    {
        publishWithoutMovingTheBase();
        run("CALL system.deep_clone('@.src', '@.backup')", "INSERT INTO dev VALUES 4");
        publishWithoutMovingTheBase();
        run("CALL system.deep_clone(source => '@.backup', target => '@.src', mode => 'replace')");
        assertThatThrownBy(() -> run("CALL system.publish_clone('@.dev', true)"))
                .hasMessageContaining("restored or replaced in its version 3");
        assertThat(ids("src")).containsExactly(1, 2, 3);
    }

    @Test
    void aPublishOutlastsItsSetTransaction()
    {
        publishWithoutMovingTheBase();
        run("ALTER TABLE src SET PROPERTIES checkpoint_interval = 1, extra_properties = MAP(ARRAY['delta.setTransactionRetentionDuration'], ARRAY['interval 0 seconds'])");
        run("DELETE FROM src WHERE id = 3", "CALL system.publish_clone('@.dev', true)");
        assertThat(ids("src")).containsExactly(1, 2);
    }

    @Test
    void aFailedCopyChangesNothing()
    {
        storage.listen(event -> {
            if (event.method().equals("copy")) {
                throw new IOException("disk full");
            }
        });
        assertThatThrownBy(() -> run("CALL system.publish_clone('@.dev')")).hasMessageContaining("disk full");
        storage.reset();
        assertThat(ids("src")).containsExactly(1, 2);
        run("CALL system.publish_clone('@.dev')");
        assertThat(ids("src")).containsExactly(1, 2, 3);
    }

    @Test
    void rivalsDuringTheCopy()
    {
        duringTheNextCopy("CALL system.publish_clone('@.dev')");
        run("CALL system.publish_clone('@.dev', true)", "INSERT INTO dev VALUES 4");
        assertThat(ids("src")).containsExactly(1, 2, 3);

        duringTheNextCopy("INSERT INTO src VALUES 5");
        assertThatThrownBy(() -> run("CALL system.publish_clone('@.dev')")).hasMessageContaining("merge => true");
        run("INSERT INTO dev VALUES 6");
        duringTheNextCopy("INSERT INTO dev VALUES 7");
        run("CALL system.publish_clone('@.dev', true)");
        assertThat(ids("src")).containsExactly(1, 2, 3, 4, 5, 6);
        assertThat(ids("\"dev$diff\"")).containsExactly(7);

        run("DELETE FROM dev WHERE id = 1");
        duringTheNextCopy("DELETE FROM src WHERE id = 2");
        run("CALL system.publish_clone('@.dev', true)");
        assertThat(ids("src")).containsExactly(3, 4, 5, 6, 7);
    }

    private void duringTheNextCopy(String rival)
    {
        AtomicBoolean ran = new AtomicBoolean();
        storage.listen(event -> {
            if (event.method().equals("copy") && event.done() && !ran.getAndSet(true)) {
                run(rival);
            }
        });
    }

    private void publishWithoutMovingTheBase()
    {
        String clone = lake.location(session("admin"), "dev");
        storage.listen(event -> {
            if (event.method().equals("stageCommit") && event.subject().contains(clone)) {
                throw new IOException("cut off");
            }
        });
        run("CALL system.publish_clone('@.dev')");
        storage.reset();
        assertThat(as("admin", "SELECT value FROM \"dev$properties\" WHERE key = 'clone.baseVersion'")).containsExactly("0");
    }

    private List<Object> ids(String table)
    {
        return as("admin", "SELECT id FROM %s ORDER BY id".formatted(table));
    }

    private Session session(String user)
    {
        return Session.builder(lake.runner().getDefaultSession()).setSchema(schema).setIdentity(Identity.ofUser(user)).setOriginalIdentity(Identity.ofUser(user)).build();
    }

    private void run(String... statements)
    {
        Stream.of(statements).forEach(statement -> as("admin", statement));
    }

    private List<Object> as(String user, String statement)
    {
        return lake.rows(session(user), statement.replace("@", schema)).stream().map(List::getFirst).toList();
    }

    private void assertDenied(String user, String statement)
    {
        assertThatThrownBy(() -> as(user, statement)).hasMessageContaining("Access Denied");
    }
}
