package io.deltaclone.benchmark;

import com.google.common.math.Quantiles;

import java.util.List;
import java.util.Optional;
import java.util.Random;
import java.util.stream.DoubleStream;

import static java.util.Locale.ROOT;

/**
 * How far chance may have moved a ratio of two medians: its 95% interval, by a bootstrap.
 */
record Spread(double low, double high)
{
    private static final int FEWEST_RUNS = 5;
    private static final int RESAMPLES = 2000;

    /**
     * Of the first median divided by the second. Empty if there are too few runs.
     */
    static Optional<Spread> of(List<Double> dividends, List<Double> divisors)
    {
        if (Math.min(dividends.size(), divisors.size()) < FEWEST_RUNS) {
            return Optional.empty();
        }
        Random random = new Random(0);
        double[] ratios = DoubleStream.generate(() -> resampledMedian(dividends, random) / resampledMedian(divisors, random)).limit(RESAMPLES).toArray();
        return Optional.of(new Spread(Quantiles.scale(40).index(1).compute(ratios), Quantiles.scale(40).index(39).compute(ratios)));
    }

    Spread inverted()
    {
        return new Spread(1 / high, 1 / low);
    }

    boolean contains(double ratio)
    {
        return low <= ratio && ratio <= high;
    }

    String text()
    {
        return String.format(ROOT, " (%.2f to %.2f)", low, high);
    }

    private static double resampledMedian(List<Double> values, Random random)
    {
        return Quantiles.median().computeInPlace(random.ints(values.size(), 0, values.size()).mapToDouble(values::get).toArray());
    }
}
