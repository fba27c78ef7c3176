package io.deltaclone.model.merge;

import io.airlift.log.Logger;
import io.deltaclone.testing.Sampling;
import org.junit.jupiter.api.Test;

import java.util.stream.IntStream;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assertions.assertAll;

final class TestMergeModel
{
    private static final int FIRST_SEED = Integer.getInteger("merges.seed", 1);
    private static final int HISTORIES = Integer.getInteger("merges.histories", Sampling.size(2, 24));
    private static final int HISTORIES_FOR_EVERY_SITUATION = 5;

    @Test
    void afterEachStatementBothTablesEqualAMergeOfMultisets()
    {
        MergeHistories histories = MergeHistories.inNewCatalog();
        assertAll(IntStream.range(FIRST_SEED, FIRST_SEED + HISTORIES).mapToObj(seed -> () -> {
            histories.play(seed, _ -> {});
            Logger.get(TestMergeModel.class).info("Up to seed %s: %s", seed, histories.met());
        }));
        if (System.getProperty("merges.seed") == null && HISTORIES >= HISTORIES_FOR_EVERY_SITUATION) {
            assertThat(histories.met().elementSet()).containsExactlyInAnyOrder(Situation.values());
        }
    }
}
