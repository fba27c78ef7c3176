package io.deltaclone.benchmark;

import com.fasterxml.jackson.annotation.JsonInclude;
import org.jspecify.annotations.Nullable;

import java.math.BigDecimal;
import java.math.RoundingMode;

import static com.fasterxml.jackson.annotation.JsonInclude.Include.NON_NULL;
import static java.util.Locale.ROOT;

/**
 * One piece of work, timed or counted for this connector and for one peer.
 *
 * @param spread that of {@link #share()}, if there were enough runs
 * @param counted what the figures count, unless they are seconds
 * @param hardware where it was measured, unless that is the machine of its {@link Results}
 */
record Comparison(
        Row row,
        String work,
        Cache cache,
        Figure ours,
        String peer,
        Figure theirs,
        @Nullable Spread spread,
        Target target,
        @JsonInclude(NON_NULL) @Nullable String counted,
        @JsonInclude(NON_NULL) @Nullable String hardware)
{
    record Figure(double median, int runs)
    {
        String seconds()
        {
            return new BigDecimal(String.format(ROOT, "%.3g", median)).toPlainString();
        }

        // Rounded up, so that a count just over its target does not look equal to it
        String count()
        {
            return BigDecimal.valueOf(median).setScale(2, RoundingMode.UP).stripTrailingZeros().toPlainString();
        }
    }

    Comparison measuredOn(@Nullable String machine)
    {
        return new Comparison(row, work, cache, ours, peer, theirs, spread, target, counted, machine);
    }

    boolean timed()
    {
        return counted == null;
    }

    /**
     * One of the two figures, with its unit and, for a time, its number of runs.
     */
    String text(Figure figure)
    {
        return timed() ? "%s s (%s)".formatted(figure.seconds(), figure.runs()) : figure.count() + " " + counted;
    }

    /**
     * Our figure divided by the peer's.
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
        if (!timed()) {
            return String.format(ROOT, "%.2f times as many", share());
        }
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
