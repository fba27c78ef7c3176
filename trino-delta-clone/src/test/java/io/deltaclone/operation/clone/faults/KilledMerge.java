package io.deltaclone.operation.clone.faults;

import io.deltaclone.operation.clone.faults.Crashes.Crash;
import io.deltaclone.testing.Leases;
import io.deltaclone.testing.Workbench;

import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.Stream;

import static org.assertj.core.api.Assertions.assertThat;

/**
 * A merge that is killed, and the ids that the tables must hold once it has been made up for.
 *
 * @param changed the table that the statement changes
 * @param finished its ids once the statement has run
 * @param merged the ids of both tables once each has the other's changes
 */
record KilledMerge(Scenario scenario, String changed, List<Integer> finished, List<Integer> merged)
{
    private static final String PUBLISH = Scenario.PUBLISH_BY_ROW.statement();
    private static final String REFRESH = Scenario.REFRESH_BY_ROW.statement();

    static Stream<KilledMerge> all()
    {
        return Stream.of(
                new KilledMerge(Scenario.PUBLISH_BY_ROW, "src", List.of(1, 5, 6, 7), List.of(1, 5, 6, 7)),
                new KilledMerge(Scenario.PUBLISH_BY_KEY, "src", List.of(1, 5, 6), List.of(1, 5, 6)),
                new KilledMerge(Scenario.REFRESH_BY_ROW, "dev", List.of(1, 5, 6, 7), List.of(1, 5, 6, 7)),
                new KilledMerge(Scenario.REVERT, "src", List.of(1, 2, 4, 5), List.of(1, 2, 4, 5)));
    }

    /**
     * The states that differ most: the first after each commit, and the last before it.
     */
    static List<Crash> aroundCommits(List<Crash> crashes)
    {
        return IntStream.range(1, crashes.size())
                .filter(next -> commits(crashes.get(next)) > commits(crashes.get(next - 1)))
                .flatMap(next -> IntStream.of(next - 1, next))
                .distinct()
                .mapToObj(crashes::get)
                .toList();
    }

    private static long commits(Crash crash)
    {
        return crash.image().files().stream().filter(file -> file.getFileName().toString().matches("\\d{20}\\.json")).count();
    }

    void checkRunAgain(Workbench bench, Crash crash)
    {
        restart(bench, crash);
        bench.run(scenario.statement());
        assertThat(ids(bench, changed)).as("%s, after the same statement", changed).isEqualTo(finished);
        checkMergedBothWays(bench);
    }

    /**
     * Somebody may merge the other way before the statement comes again.
     */
    void checkRunAgainLater(Workbench bench, Crash crash)
    {
        restart(bench, crash);
        // The source wins here too, as in the scenario that has a conflict
        String refresh = scenario == Scenario.PUBLISH_BY_KEY ? REFRESH.replace(")", ", on_conflict => 'source')") : REFRESH;
        bench.run(changed.equals("dev") ? PUBLISH : refresh);
        bench.run(scenario.statement());
        checkMergedBothWays(bench);
    }

    private static void restart(Workbench bench, Crash crash)
    {
        bench.restore(crash.image());
        Leases.lapse(bench.lake());
    }

    private void checkMergedBothWays(Workbench bench)
    {
        bench.run(PUBLISH);
        bench.run(REFRESH);
        assertThat(List.of(ids(bench, "src"), ids(bench, "dev"))).as("both tables, once merged both ways").containsOnly(merged);
    }

    private static List<Integer> ids(Workbench bench, String table)
    {
        return bench.read(table).orElseThrow().ids();
    }

    @Override
    public String toString()
    {
        return scenario.name();
    }
}
