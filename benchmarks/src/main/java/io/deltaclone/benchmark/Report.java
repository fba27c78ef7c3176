package io.deltaclone.benchmark;

import com.google.common.base.Ascii;
import com.sun.management.OperatingSystemMXBean;
import io.deltaclone.benchmark.Comparison.Figure;
import io.deltaclone.benchmark.Results.Failure;

import java.io.IOException;
import java.lang.management.ManagementFactory;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;

/**
 * Gathers the results of a run, and shows each as it comes.
 */
final class Report
{
    private final Path data;
    private final boolean small;
    private final List<Comparison> comparisons = new ArrayList<>();
    private final List<Failure> failures = new ArrayList<>();
    private Row row = Row.values()[0];

    Report(Path data, boolean small)
    {
        this.data = data;
        this.small = small;
    }

    /**
     * What is added from now on belongs to this row.
     */
    void start(Row row)
    {
        this.row = row;
        Progress.say("Row " + row);
    }

    void add(String work, Timings ours, Timings peer, Target target)
    {
        for (Cache cache : Cache.values()) {
            if (ours.runs(cache) > 0) {
                Spread spread = Spread.of(ours.seconds().get(cache), peer.seconds().get(cache)).orElse(null);
                add(new Comparison(row, work, cache, figure(ours, cache), peer.name(), figure(peer, cache), spread, target, null, null));
            }
        }
    }

    void addAgainstBudget(String work, Timings ours, String budget, Duration allowed)
    {
        Figure limit = new Figure(allowed.toMillis() / 1000.0, 0);
        Figure found = figure(ours, Cache.WARM);
        add(new Comparison(row, work, Cache.WARM, found, "our budget of " + budget, limit, null, Target.NO_SLOWER, null, null));
    }

    void addAgainstFloor(String work, Cache cache, double seconds, Duration floor)
    {
        Figure least = new Figure(floor.toMillis() / 1000.0, 0);
        add(new Comparison(row, work, cache, new Figure(seconds, 1), "our requests' floor", least, null, Target.within(2), null, null));
    }

    void addCount(String work, Cache cache, String counted, double ours, int most)
    {
        addCount(work, cache, counted, ours, "our budget", most);
    }

    void addCount(String work, Cache cache, String counted, double ours, String peer, int most)
    {
        add(new Comparison(row, work, cache, new Figure(ours, 1), peer, new Figure(most, 0), null, Target.NO_MORE, counted, null));
    }

    private void add(Comparison comparison)
    {
        comparisons.add(comparison);
        Progress.say(Results.line(comparisons.getLast()));
    }

    void addFailure(Throwable failure)
    {
        failures.add(new Failure(row, Ascii.truncate(failure.toString().replaceAll("[\\s|]+", " "), 200, "...")));
        Progress.say(Results.line(failures.getLast()));
    }

    Results results()
            throws IOException
    {
        return new Results(hardware(), small, List.copyOf(comparisons), List.copyOf(failures));
    }

    private static Figure figure(Timings timings, Cache cache)
    {
        return new Figure(timings.median(cache), timings.runs(cache));
    }

    private String hardware()
            throws IOException
    {
        String processor = Files.readAllLines(Path.of("/proc/cpuinfo")).stream()
                .filter(line -> line.startsWith("model name"))
                .map(line -> line.substring(line.indexOf(':') + 1).strip())
                .findFirst()
                .orElse(System.getProperty("os.arch"));
        return "%s cores of %s, %s GiB of memory, %s on Linux %s, Java %s.".formatted(
                Runtime.getRuntime().availableProcessors(),
                processor,
                Math.round(ManagementFactory.getPlatformMXBean(OperatingSystemMXBean.class).getTotalMemorySize() / (double) (1 << 30)),
                Files.getFileStore(data).type(),
                System.getProperty("os.version"),
                System.getProperty("java.version"));
    }
}
