package io.deltaclone.trino.statistics;

import com.google.common.util.concurrent.Uninterruptibles;
import io.deltaclone.testing.Crash;
import io.deltaclone.testing.Workbench;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.atomic.AtomicBoolean;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

/**
 * Another statement removes the rows between an ANALYZE's last look at the log and its write.
 */
@Tag("slow")
final class TestOvertakenStatistics
{
    @Test
    void nothingOutlivesTheRows()
    {
        try (Workbench bench = Workbench.start(Map.of())) {
            for (String rival : List.of("CREATE OR REPLACE TABLE t AS SELECT 1 id", "TRUNCATE TABLE t", "DROP TABLE t")) {
                bench.setUp(List.of("CREATE TABLE t AS SELECT * FROM (VALUES 1, 2, 3) t(id)"));
                Path folder = bench.read("t").orElseThrow().folder();
                bench.spy().listen(event -> {
                    if (event.label().equals("analyze") && event.method().equals("stage") && !event.done()) {
                        bench.run(rival);
                    }
                });
                assertThatThrownBy(() -> bench.run("analyze", "ANALYZE t")).hasMessageContaining("replaced or dropped");
                bench.spy().reset();
                assertThat(rival.startsWith("DROP") ? folder : folder.resolve("_delta_log/_trino_meta/extended_stats.json")).doesNotExist();
            }
        }
    }

    // The other way round: the ANALYZE ends after the purge has listed the folder, and before its commit.
    @Test
    void noSketchOfAnErasedRowOutlivesAPurge()
    {
        try (Workbench bench = Workbench.start(Map.of())) {
            bench.setUp(List.of(
                    "CREATE TABLE t AS SELECT 1 id",
                    "INSERT INTO t VALUES 2",
                    "CALL system.drop_extended_stats('main', 't')"));
            Path statistics = bench.read("t").orElseThrow().folder().resolve("_delta_log/_trino_meta/extended_stats.json");
            CountDownLatch counted = new CountDownLatch(1);
            CountDownLatch committing = new CountDownLatch(1);
            AtomicBoolean purging = new AtomicBoolean();
            CompletableFuture<Object> analyzed = new CompletableFuture<>();
            bench.spy().listen(event -> {
                if (event.label().equals("analyze") && event.method().equals("stage") && !event.done()) {
                    counted.countDown();
                    committing.await();
                }
                if (purging.get() && Crash.beforeCommit("").test(event)) {
                    committing.countDown();
                    analyzed.join();
                }
            });
            analyzed.completeAsync(() -> bench.run("analyze", "ANALYZE t"));
            assertThat(Uninterruptibles.awaitUninterruptibly(counted, Duration.ofMinutes(1))).isTrue();
            bench.run("DELETE FROM t WHERE id = 2");
            purging.set(true);
            bench.run("ALTER TABLE t EXECUTE purge");

            assertThat(analyzed).isCompleted();
            assertThat(statistics).doesNotExist();
        }
    }
}
