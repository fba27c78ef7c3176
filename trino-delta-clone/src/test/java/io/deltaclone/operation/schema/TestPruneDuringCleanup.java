package io.deltaclone.operation.schema;

import io.deltaclone.testing.Workbench;
import org.junit.jupiter.api.Test;

import java.io.IOException;
import java.util.List;
import java.util.Map;
import java.util.concurrent.atomic.AtomicBoolean;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.catchThrowable;

final class TestPruneDuringCleanup
{
    @Test
    void tablesThatGoWithTheirSchemaAreNotPruned()
    {
        try (Workbench bench = Workbench.start(Map.of("delta.clone.table-concurrency", "1"))) {
            for (String cleanup : List.of("DROP SCHEMA dev CASCADE", "CALL system.maintain_clones('dev')")) {
                bench.setUp(List.of(
                        "CREATE TABLE first AS SELECT 1 id",
                        "CREATE TABLE second AS SELECT 1 id",
                        "CALL system.clone_schema(source => 'main', target => 'dev', expires_after => '0s')"));
                AtomicBoolean hasReadRecord = new AtomicBoolean();
                AtomicBoolean cleaned = new AtomicBoolean();
                bench.spy().listen(event -> {
                    // The schema's own entry goes last, and may be slow to
                    if (event.method().equals("dropDatabase")) {
                        throw new IOException("Not yet");
                    }
                    if (!event.label().equals("publish")) {
                        return;
                    }
                    hasReadRecord.compareAndSet(false, event.subject().contains("/cloned/"));
                    if (hasReadRecord.get() && event.subject().contains("[dev, first]") && !cleaned.getAndSet(true)) {
                        catchThrowable(() -> bench.run(cleanup));
                    }
                });
                catchThrowable(() -> bench.run("publish", "CALL system.publish_schema(clone => 'dev', prune => true)"));
                bench.spy().reset();
                assertThat(cleaned).isTrue();
                assertThat(bench.rows("SHOW TABLES FROM main")).as(cleanup).hasSize(2);
            }
        }
    }
}
