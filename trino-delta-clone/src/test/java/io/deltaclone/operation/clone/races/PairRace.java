package io.deltaclone.operation.clone.races;

import com.google.common.collect.Maps;
import com.google.common.collect.Sets;
import io.deltaclone.operation.clone.races.Racetrack.Ending;
import io.deltaclone.operation.clone.races.Racetrack.Refusal;
import io.deltaclone.operation.clone.races.Racetrack.Winners;
import io.deltaclone.testing.FolderImage;
import io.deltaclone.testing.StorageSpy.Event;
import io.deltaclone.testing.Workbench;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.FileTime;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.EnumSet;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.IntStream;
import java.util.stream.Stream;

import static org.assertj.core.api.Assertions.assertThat;

/**
 * Races pairs of statements, and takes what they may leave from running them one after the other.
 */
final class PairRace
{
    // What a statement may say when the other got in its way.
    static final Set<String> CLEAN_REFUSALS = Set.of(
            "TRANSACTION_CONFLICT",
            "NOT_FOUND",
            "TABLE_NOT_FOUND",
            "ALREADY_EXISTS",
            "TABLE_ALREADY_EXISTS",
            "BRANCH_NOT_FOUND",
            "BRANCH_ALREADY_EXISTS",
            // The name has been taken by an Iceberg table
            "UNSUPPORTED_TABLE_TYPE",
            "DELTA_CLONE_SOURCE_CHANGED",
            "DELTA_CLONE_HAS_CHANGES",
            "DELTA_CLONE_PUBLISH_CONFLICT",
            "DELTA_CLONE_OUTSIDE_FILTER",
            "DELTA_CLONE_REVERT_CONFLICT",
            "DELTA_CLONE_NOT_RECOVERABLE",
            "DELTA_CLONE_FILE_MISSING");
    // What it may say besides when the other deletes a table's folder while it reads or writes there
    static final Set<String> FOLDER_IS_GONE = Set.of(
            "DELTA_CLONE_NOT_A_DELTA_TABLE",
            "DELTA_CLONE_VERSION_NOT_FOUND",
            "DELTA_CLONE_BAD_LOG",
            "DELTA_CLONE_STORAGE_ERROR");
    // And when the other is a purge, which also deletes the files that earlier writers have staged
    private static final Set<String> HISTORY_IS_GONE = Set.of(
            "DELTA_CLONE_MARKED",
            "DELTA_CLONE_VERSION_NOT_FOUND",
            "DELTA_CLONE_BASE_EXPIRED",
            "DELTA_CLONE_HISTORY_GAP",
            "DELTA_CLONE_STORAGE_ERROR");

    /**
     * @param points the calls that the first statement makes when it runs alone
     * @param findings each fault, with the first place at which it showed
     */
    record Report(int points, int trials, Set<Object> outcomes, Map<String, String> findings) {}

    private static final String MERGED = "merged both ways";

    private record Outcome(Winners winners, Map<String, List<Integer>> tables)
    {
        boolean isOneMergeFrom(Outcome other)
        {
            return winners == other.winners
                    && tables.containsKey(MERGED)
                    && Stream.of("src", MERGED).allMatch(name -> tables.get(name).equals(other.tables.get(name)));
        }
    }

    private record Order(FolderImage start, Statement earlier, Statement later) {}

    private record State(FolderImage start, List<String> changes, boolean merges) {}

    private final Racetrack track;
    private final Workbench bench;
    private final Map<Order, List<Map<String, List<Integer>>>> orders = new HashMap<>();
    private final Map<List<Object>, Integer> calls = new HashMap<>();
    // Most trials leave just what another did. Dropping and reading the tables is what takes time, so that is done once for each state
    private final Map<State, Map<String, List<Integer>>> checked = new HashMap<>();

    PairRace(Racetrack track)
    {
        this.track = track;
        this.bench = track.bench();
    }

    int statesChecked()
    {
        return checked.size();
    }

    Report run(Statement first, Statement second)
            throws InterruptedException
    {
        Stream<String> needs = Sets.union(first.needs(), second.needs()).stream().sorted().flatMap(need -> need.statements().stream());
        FolderImage start = bench.setUp(Stream.concat(Statement.COMMON_SETUP.stream(), needs).toList());
        int points = calls.computeIfAbsent(List.of(start, first), _ -> countCalls(first));
        Set<Outcome> allowed = serialOutcomes(start, first, second);

        List<Ending> trials = new ArrayList<>();
        Set<Object> outcomes = new HashSet<>();
        Map<String, String> findings = new LinkedHashMap<>();
        Racetrack fair = first.isDml() || second.isDml() ? track.meddling(PairRace::keepNewFilesYoung) : track;
        fair.race(start, List.of(first.sql()), List.of(second.sql()), (place, ending) -> {
            trials.add(ending);
            try {
                Outcome outcome = new Outcome(ending.winners(), tables(start, first, second));
                outcomes.add(outcome);
                ending.first().ifPresent(refusal -> checkClean(refusal, first, second));
                ending.second().ifPresent(refusal -> checkClean(refusal, second, first));
                boolean serial = mayHaveRun(ending, first, second).anyMatch(ran -> allowed.contains(new Outcome(ran, outcome.tables())));
                assertThat(serial || isSerialButForCaution(outcome, allowed, first, second)
                        || (crossEachOther(first, second) && allowed.stream().anyMatch(outcome::isOneMergeFrom)))
                        .withFailMessage("%s is none of %s", outcome, allowed)
                        .isTrue();
            }
            catch (AssertionError | RuntimeException e) {
                findings.putIfAbsent(e.toString().replaceAll("\\p{XDigit}{4,}", "#"), "held before %s; %s".formatted(place, ending));
            }
        });
        return new Report(points, trials.size(), outcomes, findings);
    }

    /**
     * A statement has run if it succeeded. Only for maintain_clones that says nothing: it does all that its error doesn't name, and it
     * leaves a table that is being changed to its next call. A refresh of a history may own up to a part. One of the two must have run.
     */
    private static Stream<Winners> mayHaveRun(Ending ending, Statement first, Statement second)
    {
        return Stream.of(Winners.values()).filter(ran -> ran == ending.winners() || (ran != Winners.NEITHER
                && (saysNothing(first, ending.first()) || ending.first().isEmpty() == (ran != Winners.SECOND))
                && (saysNothing(second, ending.second()) || ending.second().isEmpty() == (ran != Winners.FIRST))));
    }

    private static boolean saysNothing(Statement statement, Optional<Refusal> refusal)
    {
        return statement.isUpkeep() || refusal.filter(found -> found.message().contains("has got its source's versions")).isPresent();
    }

    /**
     * An expiry keeps a clone recoverable for what it saw there, though the other statement takes that away at the same moment.
     */
    private static boolean isSerialButForCaution(Outcome outcome, Set<Outcome> allowed, Statement first, Statement second)
    {
        Map<String, List<Integer>> living = Maps.filterKeys(outcome.tables(), name -> !name.equals("dropped dev"));
        return EnumSet.of(first, second).contains(Statement.EXPIRE) && allowed.contains(new Outcome(outcome.winners(), living));
    }

    /**
     * A restore and a refresh each read the table that the other writes, so both may act on what they saw at their start.
     */
    private static boolean crossEachOther(Statement first, Statement second)
    {
        return Set.of(Statement.RESTORE, Statement.REFRESH_BY_ROW).equals(EnumSet.of(first, second));
    }

    private static void checkClean(Refusal refusal, Statement refused, Statement other)
    {
        boolean clean = CLEAN_REFUSALS.contains(refusal.code())
                || (other.deletesATable() && FOLDER_IS_GONE.contains(refusal.code()))
                || (refused.isPublish() && other.isRefresh() && refusal.code().equals("DELTA_CLONE_BUSY"))
                || (other.isPurge() && HISTORY_IS_GONE.contains(refusal.code()))
                || (refused.isPurge() && refusal.code().equals("DELTA_CLONE_BUSY"))
                || (refused.isUpkeep() && refusal.code().equals("DELTA_CLONE_INCOMPLETE"));
        assertThat(clean).withFailMessage("%s failed with %s", refused, refusal.code()).isTrue();
    }

    private int countCalls(Statement statement)
    {
        AtomicInteger count = new AtomicInteger();
        bench.spy().listen(event -> count.addAndGet(event.done() ? 0 : 1));
        Optional<Refusal> refusal = track.attempt(List.of(statement.sql()));
        bench.spy().reset();
        // A refresh is refused where the other statement needs a clone with changes
        assertThat(refusal.map(Refusal::code).orElse("")).as("%s alone: %s", statement, refusal).isIn("", "DELTA_CLONE_HAS_CHANGES");
        return count.get();
    }

    /**
     * Either statement may be refused, and must then have changed no row. Both may be only if each is refused when it runs alone.
     */
    private Set<Outcome> serialOutcomes(FolderImage start, Statement first, Statement second)
    {
        Set<Outcome> outcomes = new HashSet<>();
        outcomes.addAll(inOrder(new Order(start, first, second), Winners.FIRST));
        outcomes.addAll(inOrder(new Order(start, second, first), Winners.SECOND));
        // A purge's rewrite may fail a job that has just begun, which then stops the purge
        if (outcomes.isEmpty() || first.isPurge() || second.isPurge()) {
            bench.restore(start);
            outcomes.add(new Outcome(Winners.NEITHER, tables(start, first, second)));
        }
        return outcomes;
    }

    private List<Outcome> inOrder(Order order, Winners earlierAlone)
    {
        List<Map<String, List<Integer>>> steps = orders.computeIfAbsent(order, this::tablesAfterEachSuccess);
        return IntStream.range(0, steps.size())
                .mapToObj(step -> new Outcome(step == 0 ? earlierAlone : Winners.BOTH, steps.get(step)))
                .toList();
    }

    private List<Map<String, List<Integer>>> tablesAfterEachSuccess(Order order)
    {
        List<Map<String, List<Integer>>> steps = new ArrayList<>();
        FolderImage state = order.start();
        for (Statement statement : List.of(order.earlier(), order.later())) {
            bench.restore(state);
            if (track.attempt(List.of(statement.sql())).isPresent()) {
                break;
            }
            state = bench.image();
            steps.add(tables(order.start(), order.earlier(), order.later()));
        }
        return steps;
    }

    private Map<String, List<Integer>> tables(FolderImage start, Statement one, Statement other)
    {
        FolderImage now = bench.image();
        boolean merges = one.mergesRows() || other.mergesRows();
        return checked.computeIfAbsent(new State(start, now.outlineSince(start), merges), _ -> {
            Aftermath aftermath = new Aftermath(bench, now);
            Map<String, List<Integer>> tables = new TreeMap<>(aftermath.check());
            if (merges) {
                aftermath.mergeBothWays().ifPresent(ids -> tables.put(MERGED, ids));
            }
            return tables;
        });
    }

    /**
     * Only a vacuum's retention protects the files that DML has not committed yet. The races use none, so this stands in for it.
     */
    private static void keepNewFilesYoung(Event event)
            throws IOException
    {
        if (event.done() && event.method().startsWith("publish") && event.paths().getFirst().name().matches("(part|deletion_vector).*")) {
            Files.setLastModifiedTime(Path.of(event.paths().getFirst().path()), FileTime.from(Instant.now().plus(Duration.ofHours(1))));
        }
    }
}
