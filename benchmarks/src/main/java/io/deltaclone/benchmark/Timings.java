package io.deltaclone.benchmark;

import com.google.common.collect.ListMultimap;
import com.google.common.math.Quantiles;

record Timings(String name, ListMultimap<Cache, Double> seconds)
{
    int runs(Cache cache)
    {
        return seconds.get(cache).size();
    }

    double median(Cache cache)
    {
        return Quantiles.median().compute(seconds.get(cache));
    }
}
