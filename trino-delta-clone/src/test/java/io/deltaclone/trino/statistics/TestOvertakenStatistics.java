package io.deltaclone.trino.statistics;

import io.deltaclone.testing.Workbench;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

import java.nio.file.Path;
import java.util.List;
import java.util.Map;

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
}
