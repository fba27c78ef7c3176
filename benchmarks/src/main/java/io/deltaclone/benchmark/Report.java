package io.deltaclone.benchmark;

import com.google.common.base.Ascii;
import com.sun.management.OperatingSystemMXBean;

import java.io.IOException;
import java.lang.management.ManagementFactory;
import java.math.BigDecimal;
import java.math.MathContext;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;

import static java.util.Locale.ROOT;

final class Report
{
    private final Path data;
    private final boolean small;
    private final List<String> lines = new ArrayList<>();
    private boolean hasFailures;

    Report(Path data, boolean small)
    {
        this.data = data;
        this.small = small;
    }

    void add(String work, Timings ours, Timings peer, Target target)
    {
        for (Cache cache : Cache.values()) {
            if (ours.runs(cache) > 0) {
                double share = ours.median(cache) / peer.median(cache);
                Optional<Spread> spread = Spread.of(ours.seconds().get(cache), peer.seconds().get(cache));
                String ratio = share < 1
                        ? String.format(ROOT, "%.2f times faster", 1 / share) + spread.map(Spread::inverted).map(Spread::text).orElse("")
                        : String.format(ROOT, "%.2f times the time", share) + spread.map(Spread::text).orElse("");
                String result = (share <= target.greatestShare() ? "met" : "**missed**") + (spread.filter(found -> found.contains(target.greatestShare())).isPresent() ? ", within noise" : "");
                addLine(work, cache.toString(), figure(ours, cache), peer.name(), figure(peer, cache), ratio, target.text(), result);
            }
        }
    }

    void addFailure(Row row, Throwable failure)
    {
        hasFailures = true;
        String reason = Ascii.truncate(failure.toString().replaceAll("[\\s|]+", " "), 200, "...");
        addLine(row.toString(), "", "", "", "", "", "", "**failed**: " + reason);
    }

    boolean hasFailures()
    {
        return hasFailures;
    }

    String markdown()
            throws IOException
    {
        return """
               %s%s

               | Work | Caches | Our seconds (runs) | Against | Its seconds (runs) | Ratio (95%% interval) | Target | Result |
               |---|---|---|---|---|---|---|---|
               %s
               """.formatted(hardware(), small ? " Small tables: the targets are not meant for them." : "", String.join("\n", lines));
    }

    private void addLine(String... cells)
    {
        lines.add("| " + String.join(" | ", cells) + " |");
        Progress.say(lines.getLast());
    }

    private static String figure(Timings timings, Cache cache)
    {
        return new BigDecimal(timings.median(cache), new MathContext(3)).toPlainString() + " (" + timings.runs(cache) + ")";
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
