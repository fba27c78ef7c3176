package io.deltaclone.interop;

import io.deltaclone.interop.FaultyProxy.Fault;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.IntStream;

import static io.deltaclone.interop.Rows.row;
import static org.assertj.core.api.Assertions.assertThat;

@Tag("slow")
final class TestKilledServer
{
    private static final String CATALOG = "killed";
    private static final String CLONE = "CALL system.deep_clone('s.source', 's.copy')";

    @Test
    void testTheSameStatementFinishesTheCloneAfterARestart()
            throws Exception
    {
        Path data = Workspace.newFolder("data");
        String bucket = Minio.shared().createBucket();
        try (FaultyProxy s3 = FaultyProxy.beforeMinio(); ExecutorService background = Executors.newSingleThreadExecutor()) {
            Path catalog = s3.writeCatalog(CATALOG, bucket, Map.of(
                    "hive.metastore.catalog.dir", "file://" + data.resolve(CATALOG),
                    "fs.local.enabled", "true",
                    "local.location", "/",
                    "delta.clone.copy-concurrency", "1"));
            List<String> options = List.of("--heap=1g", "--catalog=" + catalog);
            CompletableFuture<Fault> afterDeath = new CompletableFuture<>();
            try (RealServer server = new RealServer(data, options, Map.of())) {
                server.sql(CATALOG, "CREATE SCHEMA s WITH (location = 's3://%s/s')".formatted(bucket));
                server.sql(CATALOG, "CREATE TABLE s.source WITH (partitioned_by = ARRAY['id']) AS SELECT 'x' v, id FROM UNNEST(sequence(1, 6)) t(id)");

                // One copy runs at a time, so three are done when the fourth arrives
                AtomicInteger copies = new AtomicInteger();
                CountDownLatch halfWay = new CountDownLatch(1);
                s3.inject(request -> {
                    if (!request.isCopy() || copies.incrementAndGet() <= 3) {
                        return Fault.NONE;
                    }
                    halfWay.countDown();
                    return afterDeath.join();
                });
                background.submit(() -> server.sql(CATALOG, CLONE));
                assertThat(halfWay.await(2, TimeUnit.MINUTES)).isTrue();
                server.kill();
            }
            finally {
                afterDeath.complete(Fault.DROP_REQUEST);
                // The client would go on asking for its query
                background.shutdownNow();
            }

            s3.reset();
            try (RealServer server = new RealServer(data, options, Map.of())) {
                assertThat(server.sql(CATALOG, "SHOW TABLES FROM s")).containsExactly(row("source"));
                server.sql(CATALOG, CLONE);
                assertThat(s3.requests()).filteredOn(FaultyProxy.Request::isCopy).hasSize(3);
                server.sql(CATALOG, "DROP TABLE s.source");

                String file = (String) server.sql(CATALOG, "SELECT min(\"$path\") FROM s.copy").getFirst().getFirst();
                String folder = file.substring(0, file.indexOf('/', file.indexOf("/copy-") + 1));
                assertThat(DeltaRs.shared().read(folder)).containsExactlyInAnyOrderElementsOf(IntStream.rangeClosed(1, 6).mapToObj(id -> row("x", id)).toList());
                assertThat(Minio.shared().client().listObjectsV2(request -> request.bucket(bucket)).contents())
                        .as("no folder was given up, and no work is left pending")
                        .allMatch(object -> ("s3://%s/%s".formatted(bucket, object.key())).startsWith(folder)
                                || object.key().startsWith("registry/borrowers/")
                                || object.key().startsWith("registry/operations/"));
            }
        }
    }
}
