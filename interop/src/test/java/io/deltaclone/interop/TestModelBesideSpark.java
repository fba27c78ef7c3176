package io.deltaclone.interop;

import io.airlift.log.Logger;
import io.deltaclone.model.ModelRun;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

import java.util.List;
import java.util.concurrent.atomic.AtomicInteger;

import static org.assertj.core.api.Assertions.assertThat;

@Tag("slow")
final class TestModelBesideSpark
{
    @Test
    void sparkReadsWhatTheModelHolds()
    {
        Spark spark = Spark.shared();
        AtomicInteger checks = new AtomicInteger();
        new ModelRun(List.of(101L), 1).play(Integer.getInteger("model.interval", 20), table -> {
            assertThat(spark.read(table.folder())).as("Spark's rows of %s", table.folder()).containsExactlyInAnyOrderElementsOf(table.rows());
            checks.incrementAndGet();
        });
        assertThat(checks).hasPositiveValue();
        Logger.get(TestModelBesideSpark.class).info("Spark checked %s tables", checks);
    }
}
