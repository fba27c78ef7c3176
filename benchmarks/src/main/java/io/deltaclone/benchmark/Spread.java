package io.deltaclone.benchmark;

import com.google.common.math.Quantiles;

import java.util.List;
import java.util.Random;
import java.util.stream.DoubleStream;

import static java.util.Locale.ROOT;

/**
 * How far chance may have moved a ratio of two medians, by a bootstrap.
 */
final class Spread
{
    private static final int FEWEST_RUNS = 5;
    private static final int RESAMPLES = 2000;

    private Spread() {}

    /**
     * The 95% interval of the first median divided by the second. Empty text if there are too few runs for one.
     */
    static String of(List<Double> dividends, List<Double> divisors)
    {
        if (Math.min(dividends.size(), divisors.size()) < FEWEST_RUNS) {
            return "";
        }
        Random random = new Random(0);
        double[] ratios = DoubleStream.generate(() -> resampledMedian(dividends, random) / resampledMedian(divisors, random)).limit(RESAMPLES).toArray();
        return String.format(ROOT, " (%.2f to %.2f)", Quantiles.scale(40).index(1).compute(ratios), Quantiles.scale(40).index(39).compute(ratios));
    }

    private static double resampledMedian(List<Double> values, Random random)
    {
        return Quantiles.median().computeInPlace(random.ints(values.size(), 0, values.size()).mapToDouble(values::get).toArray());
    }
}
