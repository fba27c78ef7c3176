package io.deltaclone.model.filter;

import io.deltaclone.testing.Lake;
import io.deltaclone.testing.Sampling;
import org.junit.jupiter.api.Test;

import java.util.EnumSet;
import java.util.Set;

import static org.assertj.core.api.Assertions.assertThat;

/**
 * Plays random histories of a partitioned table and its filtered clone.
 */
final class TestFilterModel
{
    private static final long SEED = Long.getLong("filters.seed", 1);
    private static final int HISTORIES = Integer.getInteger("filters.histories", Sampling.size(1, 12));
    private static final int STEPS = 50;

    @Test
    void bothTablesFollowTheModel()
    {
        Set<FilterHistory.Situation> met = EnumSet.noneOf(FilterHistory.Situation.class);
        for (long seed = SEED; seed < SEED + HISTORIES; seed++) {
            met.addAll(new FilterHistory(Lake.shared(), seed).play(STEPS));
        }
        int all = FilterHistory.Situation.values().length;
        assertThat(met).hasSizeGreaterThanOrEqualTo(HISTORIES >= 12 ? all : all / 3);
    }
}
