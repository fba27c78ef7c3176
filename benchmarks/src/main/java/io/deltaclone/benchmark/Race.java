package io.deltaclone.benchmark;

import com.google.common.collect.ArrayListMultimap;
import org.jspecify.annotations.Nullable;

import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.function.ToIntFunction;
import java.util.stream.Stream;

import static java.util.Locale.ROOT;
import static java.util.Objects.requireNonNullElse;

/**
 * Runs contestants in turns: first untimed, then with caches dropped, then warm.
 */
final class Race
{
    private final @Nullable Integer chosenRuns;
    private final boolean small;

    Race(@Nullable Integer chosenRuns, boolean small)
    {
        this.chosenRuns = chosenRuns;
        this.small = small;
    }

    boolean isSmall()
    {
        return small;
    }

    /**
     * Returns the contestants' timings, in their order.
     *
     * @param sources the folders that the work reads
     */
    List<Timings> run(String work, List<Path> sources, Contestant... contestants)
            throws Exception
    {
        List<Contestant> all = List.of(contestants);
        List<Timings> timings = all.stream().map(contestant -> new Timings(contestant.name(), ArrayListMultimap.create())).toList();

        for (Contestant contestant : turns(all, runs -> small ? Math.min(1, runs.warmUps()) : runs.warmUps())) {
            contestant.before().run();
            time(work, contestant, "warm-up");
        }
        for (Contestant contestant : turns(all, runs -> timed(runs, runs.dropped()))) {
            contestant.before().run();
            contestant.forget().run();
            pages("drop", sources);
            timings.get(all.indexOf(contestant)).seconds().put(Cache.DROPPED, time(work, contestant, "dropped"));
        }
        List<Contestant> warmTurns = turns(all, runs -> timed(runs, runs.warm()));
        if (!warmTurns.isEmpty()) {
            pages("load", sources);
        }
        for (Contestant contestant : warmTurns) {
            contestant.before().run();
            // Nobody pays for what the one before has left unwritten.
            Programs.run("sync");
            timings.get(all.indexOf(contestant)).seconds().put(Cache.WARM, time(work, contestant, "warm"));
        }
        return timings;
    }

    private int timed(Runs runs, int usual)
    {
        return runs.isTimed() ? requireNonNullElse(chosenRuns, small ? 1 : usual) : 0;
    }

    // Each round starts with the next contestant, so that none always follows the same other.
    private static List<Contestant> turns(List<Contestant> contestants, ToIntFunction<Runs> count)
    {
        int rounds = contestants.stream().map(Contestant::runs).mapToInt(count).max().orElseThrow();
        List<Contestant> turns = new ArrayList<>();
        for (int round = 0; round < rounds; round++) {
            for (int place = 0; place < contestants.size(); place++) {
                Contestant contestant = contestants.get((round + place) % contestants.size());
                if (round < count.applyAsInt(contestant.runs())) {
                    turns.add(contestant);
                }
            }
        }
        return turns;
    }

    private static double time(String work, Contestant contestant, String phase)
            throws Exception
    {
        long start = System.nanoTime();
        contestant.work().run();
        double seconds = (System.nanoTime() - start) / 1e9;
        Progress.say(String.format(ROOT, "  %s: %s, %s: %.3f s", work, contestant.name(), phase, seconds));
        contestant.after().run();
        return seconds;
    }

    private static void pages(String action, List<Path> folders)
    {
        Programs.python("pages.py", Stream.concat(Stream.of(action), folders.stream()).toArray());
    }
}
