package io.deltaclone.operation.upkeep;

import io.deltaclone.testing.Client;
import io.deltaclone.testing.Crash;
import io.deltaclone.testing.Folders;
import io.deltaclone.testing.Lake;
import io.deltaclone.testing.StorageSpy;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.atomic.AtomicInteger;

import static io.trino.spi.StandardErrorCode.SCHEMA_NOT_FOUND;
import static io.trino.testing.TestingAccessControlManager.TestingPrivilegeType.DROP_TABLE;
import static io.trino.testing.TestingAccessControlManager.privilege;
import static io.trino.testing.assertions.Assert.assertEventually;
import static org.assertj.core.api.Assertions.assertThat;

final class TestBackgroundUpkeep
{
    private static final Map<String, String> OFTEN = Map.of(
            "delta.clone.maintenance-interval", "300ms",
            "delta.clone.maintenance-user", "janitor",
            "delta.clone.administrators", "keeper");
    private static final String RUNS = "FROM system.clone_operations WHERE operation = 'maintain_clones'";

    private final Site site = new Site();

    @AfterEach
    void stop()
            throws IOException
    {
        site.close();
    }

    @Test
    void itRescuesAndDropsOnlyWhatWasApproved()
    {
        Client client = site.start(Map.of());
        client.create("src", 1);
        String clone = "CALL system.shallow_clone(source => 'main.src', target => 'main.%s', expires_after => '%s')";
        String expire = "ALTER TABLE %s SET PROPERTIES expires_at = '%s'";
        client.run(clone.formatted("approved", "0s"), "INSERT INTO approved VALUES 2");
        client.run(clone.formatted("refreshed", "0s"), "CALL system.refresh_clone('main.refreshed')");
        client.run(clone.formatted("postponed", "0s"));
        client.run(expire.formatted("postponed", Instant.now()));
        client.run(clone.formatted("hastened", "1d"), expire.formatted("hastened", "2020-01-01"));
        client.run("CALL system.shallow_clone('main.src', 'main.altered')", expire.formatted("altered", "2020-01-01"));
        client.run(clone.formatted("lifted", "0s"));
        Object former = client.value("SELECT value FROM \"lifted$properties\" WHERE key = 'clone.expiresAt'");
        client.run("ALTER TABLE lifted SET PROPERTIES expires_at = DEFAULT", expire.formatted("lifted", former));
        Lake.shared().runner().getAccessControl().deny(privilege("unentitled", DROP_TABLE));
        try {
            client.run(clone.formatted("unentitled", "0s"));
        }
        finally {
            Lake.shared().runner().getAccessControl().reset();
        }
        client.run("CALL system.clone_schema(source => 'main', target => 'pr', include => ARRAY['src'], expires_after => '0s')");
        client.create("pr.built", 3);
        client.run("TRUNCATE TABLE src");

        Client keeper = site.start(OFTEN);
        assertEventually(() -> assertThat(keeper.column("SELECT phase " + RUNS)).contains("finished"));
        Site.stop(keeper);
        assertThat(client.tables("main")).containsExactly("altered", "hastened", "lifted", "src", "unentitled");
        assertThat(client.tables("pr")).containsExactly("built");
        assertThat(client.column("SELECT DISTINCT files_at_risk FROM system.clones")).containsExactly(0L);
        assertThat(client.rows("SELECT table_name, dropped_by FROM system.dropped_tables WHERE recoverable_until > now()"))
                .containsExactly(List.of("approved", "janitor"));
        assertThat(client.column(
                "SELECT DISTINCT split_part(target, '.', 3) FROM system.clone_operations WHERE operation = 'expire' AND phase = 'skipped'"))
                .containsExactlyInAnyOrder("altered", "hastened", "lifted", "unentitled");

        client.run("CALL system.maintain_clones()");
        assertThat(client.tables("main")).containsExactly("src");
        assertThat(client.column("SHOW SCHEMAS")).doesNotContain("pr");
    }

    @Test
    void oneNodeRunsAtATimeAndAnotherTakesOver()
    {
        CountDownLatch release = new CountDownLatch(1);
        AtomicInteger inside = new AtomicInteger();
        AtomicInteger looks = new AtomicInteger();
        StorageSpy holding = new StorageSpy();
        holding.listen(event -> {
            if (Crash.before("list", "registry/pins").test(event)) {
                inside.incrementAndGet();
                release.await();
            }
        });
        StorageSpy counting = new StorageSpy();
        counting.listen(event -> {
            looks.addAndGet(Crash.before("list", "registry/maintenance").test(event) ? 1 : 0);
            inside.addAndGet(Crash.before("list", "registry/pins").test(event) ? 1 : 0);
        });
        Client first = site.start(holding, OFTEN);
        try {
            assertEventually(() -> assertThat(inside).hasValue(1));
            site.start(counting, OFTEN);
            assertEventually(() -> assertThat(looks).hasValueGreaterThan(8));
            assertThat(inside).hasValue(1);
        }
        finally {
            release.countDown();
        }
        Site.stop(first);
        int before = inside.get();
        assertEventually(() -> assertThat(inside).hasValueGreaterThan(before));
    }

    @Test
    void runsKeepTheIntervalAcrossNodes()
    {
        Client client = site.start(OFTEN);
        site.start(OFTEN);
        assertEventually(() -> assertThat(client.column("SELECT phase " + RUNS)).hasSizeGreaterThan(5));
        Site.stop(client);
        // A row's time is a little later than its turn's, so only the whole span can be relied on
        Client reader = site.start(Map.of());
        List<Object> runs = reader.rows("SELECT count(*), date_diff('millisecond', min(started_at), max(started_at)) " + RUNS).getFirst();
        assertThat((long) runs.getLast()).isGreaterThanOrEqualTo(((long) runs.getFirst() - 3) * 300);
    }

    @Test
    void aFailureShowsInTheTableAndInJmx()
            throws IOException
    {
        Path damaged = Files.writeString(Files.createDirectories(site.registry.resolve("dropped")).resolve("damaged.json"), "{");
        Client client = site.start(OFTEN);
        assertEventually(() -> assertThat(site.statistic("LastMaintenanceFailed")).isEqualTo(true));
        assertThat((long) site.statistic("MaintenanceRunsFailed")).isPositive();
        String error = "SELECT DISTINCT error %s AND phase = 'failed'".formatted(RUNS);
        assertThat((String) client.as("janitor").value(error)).contains("damaged.json");
        assertThat((String) client.as("keeper").value(error)).contains("damaged.json");
        assertThat((String) client.value(error)).doesNotContain("damaged.json");

        Files.delete(damaged);
        assertEventually(() -> assertThat((long) site.statistic("MaintenanceRunsFinished")).isPositive());
        assertThat(site.statistic("LastMaintenanceFailed")).isEqualTo(false);
        Site.stop(client);
        assertThat(Folders.files(site.registry.resolve("maintenance"))).hasSizeLessThan(2);
    }

    @Test
    @Tag("slow")
    void upkeepAndPlansStayOnTheCoordinator()
    {
        StorageSpy spy = new StorageSpy();
        Set<String> nodes = ConcurrentHashMap.newKeySet();
        spy.listen(event -> {
            if (event.subject().contains("/registry/")) {
                nodes.add(event.node());
            }
        });
        Lake.Builder cluster = Lake.builder().workers(1).module(spy).catalog(Lake.CATALOG, OFTEN)
                .runner(runner -> runner.addCoordinatorProperty("node-scheduler.include-coordinator", "false"));
        try (Lake lake = cluster.build()) {
            lake.execute("CREATE TABLE src AS SELECT 1 id");
            lake.execute("CALL system.shallow_clone('main.src', 'main.dev')");
            lake.execute("TRUNCATE TABLE src");
            assertThat(lake.execute("SELECT needed_by FROM TABLE(system.vacuum_plan('main.src', '0s'))").getOnlyValue())
                    .isEqualTo("lake.main.dev");
            assertEventually(() -> assertThat(lake.execute("SELECT status FROM system.clones").getOnlyValue()).isEqualTo("independent"));
            assertThat(nodes).containsExactly((String) lake.execute("SELECT node_id FROM system.runtime.nodes WHERE coordinator")
                    .getOnlyValue());
        }
    }

    @Test
    void aDroppedSchemaIsKnownWhileItHasLeftWork()
    {
        Client client = site.start(Map.of());
        client.run("CREATE SCHEMA gone");
        client.create("gone.src", 1);
        client.run("CALL system.shallow_clone('gone.src', 'main.dev')", "DROP SCHEMA gone CASCADE", "DROP TABLE dev");
        client.run("CALL system.maintain_clones('gone')");
        client.assertFails("CALL system.maintain_clones('gone')", SCHEMA_NOT_FOUND, "has left nothing");
    }
}
