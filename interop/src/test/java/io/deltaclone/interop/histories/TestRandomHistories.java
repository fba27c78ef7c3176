package io.deltaclone.interop.histories;

import com.google.common.hash.Hashing;
import io.airlift.log.Logger;
import io.deltaclone.interop.Spark;
import io.deltaclone.interop.Workspace;
import io.deltaclone.model.merge.MergeHistories;
import io.deltaclone.testing.Lake;
import io.deltaclone.testing.Sampling;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.Random;
import java.util.stream.IntStream;

import static org.assertj.core.api.Assertions.assertThat;

/**
 * Runs a {@link HistoryTrial} for each of a range of seeds. A seed alone decides its table, its history and its writer.
 */
@Tag("slow")
final class TestRandomHistories
{
    private static final Logger LOG = Logger.get(TestRandomHistories.class);
    private static final int FIRST_SEED = Integer.getInteger("history.seed", 1);
    private static final int TABLES = Integer.getInteger("history.tables", 4);
    private static final int STEPS = Integer.getInteger("history.steps", Sampling.size(3, 6));
    // Spark takes several times as long for each step
    private static final int TABLES_FOR_EACH_OF_SPARK = 4;

    @Test
    void weAgreeWithEachTablesWriter()
            throws IOException
    {
        Lake lake = Lake.shared();
        List<String> findings = new ArrayList<>();
        int checked = 0;
        int refusedSteps = 0;
        for (int seed = FIRST_SEED; seed < FIRST_SEED + TABLES; seed++) {
            Random random = new Random(Hashing.murmur3_128().hashInt(seed).asLong());
            boolean bySpark = seed % TABLES_FOR_EACH_OF_SPARK == 0;
            RandomTable table = RandomTable.create(random, bySpark ? ColumnType::isScalar : DeltaRsWriter::canPartitionBy);
            PeerWriter writer = bySpark ? new SparkWriter(table, random) : new DeltaRsWriter(table, random);
            HistoryTrial trial = new HistoryTrial(lake, lake.newSchema(), random, table, writer, Workspace.newFolder("history"));
            Optional<List<List<Object>>> written = trial.writeHistory(STEPS);
            LOG.info("Seed %s: %s", seed, trial);
            try {
                if (written.isPresent()) {
                    checked++;
                    trial.check(written.get());
                }
            }
            catch (AssertionError | RuntimeException e) {
                LOG.error(e, "Seed %s failed", seed);
                findings.add("Seed %s: %s%n%s".formatted(seed, trial, e.getMessage()));
            }
            refusedSteps += trial.refusedSteps();
        }
        LOG.info("Checked %s of %s tables; their writers refused %s steps", checked, TABLES, refusedSteps);
        assertThat(findings).isEmpty();
        assertThat(checked).as("tables that their writer could read").isGreaterThan(TABLES / 2);
    }

    @Test
    void sparkReadsWhatMergesAndRevertsLeave()
    {
        Spark spark = Spark.shared();
        MergeHistories histories = MergeHistories.inNewCatalog();
        // The first has a row key, deletion vectors and a shallow clone
        IntStream.range(0, Sampling.size(1, 6)).forEach(history -> histories.play(103 + history, table -> {
            String select = "SELECT %s FROM %s".formatted(String.join(", ", table.columns()), Spark.table(table.folder()));
            assertThat(spark.sql(select)).as(select).containsExactlyInAnyOrderElementsOf(table.rows());
        }));
    }
}
