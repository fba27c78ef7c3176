package io.deltaclone.operation.replica;

import io.deltaclone.testing.Client;
import io.deltaclone.testing.Lake;
import org.junit.jupiter.api.Test;

import javax.management.JMException;
import javax.management.MBeanServer;
import javax.management.ObjectName;

import java.io.IOException;
import java.lang.management.ManagementFactory;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.FileTime;
import java.time.Duration;
import java.time.Instant;
import java.util.Map;

import static io.deltaclone.testing.Statements.HISTORY;
import static io.deltaclone.testing.Statements.deep;
import static io.deltaclone.testing.Statements.refresh;
import static io.trino.testing.TestingNames.randomNameSuffix;
import static io.trino.testing.assertions.Assert.assertEventually;
import static org.assertj.core.api.Assertions.assertThat;

final class TestLag
{
    @Test
    void lagIsTheAgeOfTheOldestCommitThatACloneLacks()
            throws IOException, JMException
    {
        String catalog = "lag_" + randomNameSuffix();
        Lake.shared().addCatalog(catalog, Map.of("delta.clone.registry-location", Lake.shared().newLocation()));
        Client client = new Client(catalog);
        client.run("CREATE SCHEMA main");
        client.create("src", 1);
        backdate(client, 0, 5);
        Instant start = Instant.now().minusSeconds(1);
        client.run(deep("src", "rep", HISTORY), deep("src", "backup", "read_only => true"));
        assertThat(client.column("SELECT to_milliseconds(lag) FROM system.clones")).containsExactly(0L, 0L);
        assertThat(client.column("SELECT to_unixtime(refreshed_at) FROM system.clones")).hasSize(2)
                .allSatisfy(time -> assertThat((double) time).isGreaterThan(start.getEpochSecond()));

        client.run("INSERT INTO src VALUES 2", "INSERT INTO src VALUES 3");
        backdate(client, 1, 3);
        assertThat(client.state("rep", "lag BETWEEN INTERVAL '3' HOUR AND INTERVAL '4' HOUR")).isEqualTo(true);
        MBeanServer server = ManagementFactory.getPlatformMBeanServer();
        ObjectName gauges = new ObjectName("deltaclone.operation.replica:type=ReplicaStats,name=" + catalog);
        assertThat((double) server.getAttribute(gauges, "MaxLagSeconds")).isBetween(3 * 3600.0, 4 * 3600.0);
        assertThat(server.getAttribute(gauges, "MostLaggingReplica")).isEqualTo("main.rep");
        assertThat(server.getAttribute(gauges, "Replicas")).isEqualTo(1L);
        assertThat((double) server.getAttribute(gauges, "MaxSecondsSinceRefresh")).isPositive().isLessThan(3600);

        double before = (double) client.state("rep", "to_unixtime(refreshed_at)");
        client.run(refresh("rep"));
        assertThat((double) client.state("rep", "to_unixtime(refreshed_at)")).isGreaterThan(before);
        assertThat(client.state("rep", "to_milliseconds(lag)")).isEqualTo(0L);

        client.run("CREATE BRANCH b IN TABLE src", deep("src@b", "of_branch", "read_only => true"));
        assertThat(client.state("of_branch", "to_milliseconds(lag)")).isEqualTo(0L);
        // The old source's log stands still, and another table has its name
        client.run("DROP BRANCH b IN TABLE src", "ALTER TABLE src RENAME TO old", "CREATE TABLE src AS SELECT 1 id");
        assertThat(client.state("rep", "lag IS NULL AND versions_behind = 0")).isEqualTo(true);

        client.run("DROP TABLE old");
        assertThat(client.state("rep", "lag IS NULL")).isEqualTo(true);
        assertEventually(() -> assertThat(server.getAttribute(gauges, "ReplicasWithUnknownLag")).isEqualTo(1L));
    }

    private static void backdate(Client client, long version, int hours)
            throws IOException
    {
        Path commit = client.folder("src").resolve("_delta_log/%020d.json".formatted(version));
        Files.setLastModifiedTime(commit, FileTime.from(Instant.now().minus(Duration.ofHours(hours))));
    }
}
