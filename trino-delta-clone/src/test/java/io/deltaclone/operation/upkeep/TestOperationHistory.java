package io.deltaclone.operation.upkeep;

import com.google.common.hash.Hashing;
import io.deltaclone.testing.Client;
import io.deltaclone.testing.Connectors;
import io.deltaclone.testing.Crash;
import io.deltaclone.testing.Folders;
import io.deltaclone.testing.Lake;
import io.deltaclone.testing.Leases;
import io.deltaclone.testing.StorageSpy;
import io.opentelemetry.api.common.AttributeKey;
import io.opentelemetry.api.trace.StatusCode;
import io.opentelemetry.sdk.trace.data.EventData;
import io.opentelemetry.sdk.trace.data.SpanData;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.FileTime;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.Queue;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.atomic.AtomicBoolean;

import static com.google.common.collect.MoreCollectors.onlyElement;
import static io.deltaclone.DeltaCloneConnectorFactory.CONNECTOR_NAME;
import static io.deltaclone.error.DeltaCloneErrorCode.DELTA_CLONE_BAD_REGISTRY;
import static io.deltaclone.error.DeltaCloneErrorCode.DELTA_CLONE_FILES_IN_USE;
import static io.trino.testing.assertions.Assert.assertEventually;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

final class TestOperationHistory
{
    private static final String CLONE = "CALL system.shallow_clone('main.src', 'main.dev')";
    private static final String PHASES = "SELECT phase FROM system.clone_operations";

    private final Site site = new Site();
    private final StorageSpy spy = new StorageSpy();

    @AfterEach
    void stop()
            throws IOException
    {
        site.close();
    }

    @Test
    void rowsOutliveTheirServerAndShowNoValues()
            throws IOException
    {
        Client first = site.start(Map.of());
        first.run("CREATE TABLE src WITH (partitioned_by = ARRAY['the secret']) AS SELECT 1 id, 'very hush' \"the secret\"", CLONE);
        first.run("TRUNCATE TABLE src");
        first.assertFails("CALL system.vacuum('main', 'src', '0s', 'fail')", DELTA_CLONE_FILES_IN_USE, "hush");
        String all = "SELECT * FROM system.clone_operations ORDER BY started_at";
        List<List<Object>> before = first.rows(all);
        Site.stop(first);

        Client second = site.start(site.withRules(
                """
                {"user": "stranger", "privileges": []}, {"user": "half", "table": "dev", "privileges": []}, {"privileges": ["SELECT"]}"""));
        assertThat(second.rows(all)).hasSize(2).isEqualTo(before);
        assertThat((String) second.value("SELECT error FROM system.clone_operations WHERE phase = 'failed'")).contains("secret=***/");
        for (Path entry : entries()) {
            assertThat(entry).content().doesNotContain("hush");
        }
        assertThat(second.as("colleague").rows(all)).isEqualTo(before);
        assertThat(second.as("half").column("SELECT operation FROM system.clone_operations")).containsExactly("vacuum");
        assertThat(second.as("stranger").rows(all)).isEmpty();
        assertThat(second.rows(PHASES + " WHERE started_at > now() - INTERVAL '1' HOUR")).hasSize(2);
    }

    @Test
    void aJobWhoseServerFallsSilentHasFailed()
    {
        Client doomed = site.start(spy, Map.of());
        Client other = site.start(Map.of());
        doomed.create("src", 1);
        CountDownLatch end = new CountDownLatch(1);
        AtomicBoolean silent = new AtomicBoolean();
        spy.listen(event -> {
            if (silent.get() || Crash.beforeCommit("dev").test(event)) {
                end.await();
            }
        });
        CompletableFuture<Void> job = CompletableFuture.runAsync(() -> doomed.run(CLONE));
        try {
            assertEventually(() -> assertThat(other.column(PHASES)).singleElement().isIn("planning", "waiting", "copying", "committing"));
            silent.set(true);
            Leases.lapse(site.registry);
            assertThat(other.rows("SELECT phase, starts_with(error, 'Interrupted'), ended_at >= started_at FROM system.clone_operations"))
                    .containsExactly(List.of("failed", true, true));
        }
        finally {
            end.countDown();
        }
        job.join();
        assertEventually(() -> assertThat(other.column(PHASES)).containsExactly("finished"));
    }

    @Test
    void recordingNeitherHoldsUpNorFailsAStatement()
    {
        Client client = site.start(spy, Map.of("delta.clone.lease-duration", "10s"));
        client.create("src", 1);
        Queue<String> threads = new ConcurrentLinkedQueue<>();
        spy.listen(event -> {
            if (event.subject().contains("registry/operations")) {
                threads.add(Thread.currentThread().getName());
                throw new IOException("no room");
            }
        });
        client.run(CLONE);
        assertEventually(() -> assertThat((long) site.statistic("RecordingFailures")).isPositive());
        assertThat(threads).isNotEmpty().allMatch(name -> name.startsWith("delta-clone-history"));
        assertThat(client.rows("SELECT operation, phase FROM system.clone_operations"))
                .containsExactlyInAnyOrder(List.of("shallow_clone", "finished"), List.of("clone_operations", "failed"));

        spy.reset();
        Client other = site.start(Map.of());
        assertEventually(() -> assertThat(other.column(PHASES)).containsExactly("finished"));
    }

    @Test
    void aSchemasTablesShareTheirWrites()
    {
        Client client = site.start(spy, Map.of());
        int tables = 12;
        for (int i = 0; i < tables; i++) {
            client.run("CREATE TABLE t%s (id int)".formatted(i));
        }
        Queue<Instant> writes = new ConcurrentLinkedQueue<>();
        spy.listen(event -> {
            if (Crash.after("publish", "registry/operations").test(event)) {
                writes.add(Instant.now());
            }
        });
        Instant start = Instant.now();
        client.run("CALL system.clone_schema('main', 'dev')");
        Site.stop(client);
        // One a second, and one at the stop
        assertThat(writes).hasSizeBetween(1, (int) Duration.between(start, Instant.now()).toSeconds() + 1);
        assertThat(site.start(Map.of()).column(PHASES)).hasSize(tables).containsOnly("finished");
    }

    @Test
    void entriesGoAfterTheirWritersRetention()
            throws IOException
    {
        Path operations = Files.createDirectories(site.registry.resolve("operations"));
        FileTime twoDaysAgo = FileTime.from(Instant.now().minus(Duration.ofDays(2)));
        Path expired = Files.setLastModifiedTime(Files.writeString(operations.resolve("86400-a.json"), "{"), twoDaysAgo);
        Path anothers = Files.setLastModifiedTime(Files.writeString(operations.resolve("604800-b.json"), "{"), twoDaysAgo);
        Client client = site.start(Map.of("delta.clone.operations-retention", "1h"));
        client.create("src", 1);
        client.run(CLONE);
        assertEventually(() -> assertThat(expired).doesNotExist());
        assertThat(anothers).exists();
        assertThat(client.column(PHASES)).containsExactly("finished");
        assertThat(site.start(Map.of("delta.clone.operations-retention", "1ms")).column(PHASES)).isEmpty();
    }

    @Test
    void theStoredFormatIsRead()
            throws IOException
    {
        String fields =
                """
                {"formatVersion":2,"operations":[{"queryId":"q","user":"user","type":"vacuum","source":"a.b.c","sourceVersion":3,\
                "target":"a.b.c","targetVersion":null,"phase":"FINISHED","done":{"files":0,"bytes":0},"total":null,\
                "copied":{"files":0,"bytes":0},"startedAt":"NOW","endedAt":"NOW","message":null,"isOfSchema":false,\
                "deleted":{"files":1,"bytes":2},"kept":{"files":3,"bytes":4},"node":"n","id":"i"}],"writtenAt":"NOW","leaseUntil":"NOW"\
                """.replace("NOW", Instant.now().toString());
        String checksum = Hashing.sha256().hashString(fields + "}", UTF_8).toString().substring(0, 16);
        Path operations = Files.createDirectories(site.registry.resolve("operations"));
        Files.writeString(operations.resolve("604800-a.json"), fields + ",\"checksum\":\"%s\"}".formatted(checksum));
        Client client = site.start(Map.of());
        assertThat(client.rows("SELECT phase, files_deleted, bytes_deleted, files_kept, bytes_kept, node_id FROM system.clone_operations"))
                .containsExactly(List.of("finished", 1L, 2L, 3L, 4L, "n"));

        Files.writeString(operations.resolve("604800-b.json"), "{");
        assertThat(client.column("SELECT operation FROM system.clone_operations")).containsExactlyInAnyOrder("vacuum", "clone_operations");
    }

    @Test
    void aRegistryWithOnlyOperationsIsStillAway()
            throws IOException
    {
        Client development = site.start(Map.of());
        Client production = Connectors.addCatalog(
                site.name + "_prod",
                CONNECTOR_NAME,
                site.folder.resolve("prod"),
                site.folder.resolve("prod_registry"),
                Map.of("delta.clone.peer-registries", "file://" + site.registry));
        production.run("CREATE SCHEMA main");
        production.create("src", 1);
        development.run("CALL system.shallow_clone('%s', 'main.dev')".formatted(production.location("src")));
        production.emptyAndVacuum("src");
        Site.stop(development);

        Path away = Files.move(site.registry, site.folder.resolve("away"));
        Files.move(away.resolve("operations"), Files.createDirectories(site.registry).resolve("operations"));
        assertThat(entries()).isNotEmpty();
        production.assertFails("CALL system.vacuum('main', 'src', '0s')", DELTA_CLONE_BAD_REGISTRY, "is not there");
    }

    @Test
    void eachOperationHasASpan()
    {
        Client client = site.start(Map.of());
        client.create("src", 1);
        client.run(CLONE);
        SpanData span = span("shallow_clone");
        assertThat(span.getEvents()).map(EventData::getName).containsSubsequence("waiting", "committing");
        assertThat(span.getAttributes().get(AttributeKey.stringKey("trino.query_id")))
                .isEqualTo(client.value("SELECT query_id FROM system.clone_operations"));

        assertThatThrownBy(() -> client.run("CALL system.deep_clone('main.src', 'main.dev')")).hasMessageContaining("already exists");
        assertThat(span("deep_clone").getStatus().getStatusCode()).isEqualTo(StatusCode.ERROR);
    }

    private SpanData span(String operation)
    {
        return Lake.shared().runner().getSpans().stream()
                .filter(span -> span.getName().equals("delta-clone." + operation))
                .filter(span -> (site.name + ".main.dev").equals(span.getAttributes().get(AttributeKey.stringKey("delta_clone.target"))))
                .collect(onlyElement());
    }

    private List<Path> entries()
            throws IOException
    {
        return Folders.files(site.registry.resolve("operations"));
    }
}
