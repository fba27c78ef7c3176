package io.deltaclone.benchmark;

import org.jspecify.annotations.Nullable;

import java.math.BigDecimal;

import static java.util.Locale.ROOT;

/**
 * One piece of work, timed for this connector and for one peer.
 *
 * @param spread that of {@link #share()}, if there were enough runs
 */
record Comparison(Row row, String work, Cache cache, Figure ours, String peer, Figure theirs, @Nullable Spread spread, Target target)
{
    record Figure(double median, int runs)
    {
        String seconds()
        {
            return new BigDecimal(String.format(ROOT, "%.3g", median)).toPlainString();
        }

        String secondsAndRuns()
        {
            return seconds() + " (" + runs + ")";
        }
    }

    /**
     * Our time divided by the peer's.
     */
    double share()
    {
        return ours.median() / theirs.median();
    }

    boolean meetsTarget()
    {
        return share() <= target.greatestShare();
    }

    boolean withinNoise()
    {
        return spread != null && spread.contains(target.greatestShare());
    }

    /**
     * Some peers are this connector doing other work. Their names all start alike.
     */
    boolean againstOurselves()
    {
        return peer.startsWith("our ");
    }

    String ratio()
    {
        return share() < 1 ? String.format(ROOT, "%.2f times faster", 1 / share()) : String.format(ROOT, "%.2f times the time", share());
    }

    String interval()
    {
        if (spread == null) {
            return "";
        }
        return (share() < 1 ? spread.inverted() : spread).text();
    }

    String verdict()
    {
        return (meetsTarget() ? "met" : "**missed**") + (withinNoise() ? ", within noise" : "");
    }
}
