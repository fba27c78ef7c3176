package io.deltaclone.operation.clone.races;

import com.google.common.collect.Maps;
import com.google.common.collect.Sets;
import io.deltaclone.operation.clone.races.Racetrack.Ending;
import io.deltaclone.operation.clone.races.Racetrack.Refusal;
import io.deltaclone.testing.FolderImage;
import io.deltaclone.testing.Leases;
import io.deltaclone.testing.SchemaReader.Held;
import io.deltaclone.testing.Workbench;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.stream.Stream;

import static org.assertj.core.api.Assertions.assertThat;

/**
 * Races two statements on schemas. Each name must end as some serial order leaves it in which every acknowledged statement has run. Unless
 * a statement says that it has stopped half way, one and the same order must account for all of production.
 */
final class SchemaRace
{
    private static final Set<String> SCHEMA_REFUSALS =
            Set.of("DELTA_CLONE_INCOMPLETE", "DELTA_CLONE_BUSY", "DELTA_CLONE_UNEXPECTED_PLAN");
    private static final String STOPPED_HALF_WAY = "(?s)(This \\w+ has changed|All else was cloned).*";
    private static final String REPLACING_THE_VIEW = "(?s)call \\d+, (getTable|replaceTable)metastore\\[main, v[,\\]].*";
    private static final Set<String> SCHEMA_IS_GONE = Set.of("SCHEMA_NOT_FOUND", "DELTA_CLONE_NOT_A_CLONE");

    /**
     * @param ran which of the two have succeeded in it: 0 for the first, and 1 for the second
     */
    private record Serial(Set<Integer> ran, Map<String, Held> contents) {}

    /**
     * @param insertedIntoDropped whether the rival's row is in a table that the other statement has dropped, and an undrop brings back
     */
    private record Left(Map<String, Held> contents, boolean insertedIntoDropped) {}

    private final Racetrack track;
    private final Workbench bench;
    private final List<SchemaStatement> pair;
    private final FolderImage start;
    private final List<String> sql;
    private final List<Serial> serials = new ArrayList<>();
    private final Map<List<String>, Left> checked = new HashMap<>();

    SchemaRace(Racetrack track, SchemaStatement first, SchemaStatement second)
    {
        this.track = track;
        this.bench = track.bench();
        this.pair = List.of(first, second);
        Stream<String> needs = pair.stream().distinct().flatMap(statement -> statement.needs().stream());
        this.start = bench.setUp(Stream.concat(SchemaStatement.COMMON_SETUP.stream(), needs).toList());
        this.sql = pair.stream().map(statement -> bench.withIds(statement.sql())).toList();
    }

    PairRace.Report run()
            throws InterruptedException
    {
        serials.add(new Serial(Set.of(), contents()));
        runInOrder(0, 1);
        runInOrder(1, 0);
        List<Ending> trials = new ArrayList<>();
        Set<Object> outcomes = new HashSet<>();
        Map<String, String> findings = new LinkedHashMap<>();
        track.race(start, List.of(sql.getFirst()), List.of(sql.getLast()), (place, ending) -> {
            trials.add(ending);
            try {
                Left left = checked.computeIfAbsent(bench.image().outlineSince(start), _ -> checkAftermath());
                outcomes.add(List.of(ending.winners(), left));
                judge(place, List.of(ending.first(), ending.second()), left);
            }
            catch (AssertionError | RuntimeException e) {
                findings.putIfAbsent(e.toString().replaceAll("\\p{XDigit}{4,}", "#"), "held before %s; %s".formatted(place, ending));
            }
        });
        return new PairRace.Report(0, trials.size(), outcomes, findings);
    }

    private void runInOrder(int earlier, int later)
    {
        bench.restore(start);
        assertThat(track.attempt(List.of(sql.get(earlier)))).as("the refusal of %s alone", pair.get(earlier)).isEmpty();
        serials.add(new Serial(Set.of(earlier), contents()));
        if (track.attempt(List.of(sql.get(later))).isEmpty()) {
            serials.add(new Serial(Set.of(0, 1), contents()));
        }
    }

    private void judge(String place, List<Optional<Refusal>> endings, Left left)
    {
        Map<String, Held> contents = left.contents();
        Set<Integer> whole = new HashSet<>();
        Set<Integer> partly = new HashSet<>();
        for (int side : List.of(0, 1)) {
            Optional<Refusal> refusal = endings.get(side);
            refusal.ifPresent(found -> checkClean(found, pair.get(side), pair.get(1 - side)));
            boolean piecemeal = switch (pair.get(side)) {
                // It passes over a table that is being changed
                case EXPIRE -> true;
                case DROP_SCHEMA -> refusal.isPresent();
                case PUBLISH -> refusal.isEmpty() && pair.get(1 - side).discards();
                case INSERT_INTO_PRUNED, INSERT_INTO_CREATED -> left.insertedIntoDropped();
                // A metastore can't replace a view on the condition that it is as it was just read
                case REDEFINE_VIEW -> side == 1 && place.matches(REPLACING_THE_VIEW);
                default -> false;
            };
            if (piecemeal || refusal.filter(found -> found.message().matches(STOPPED_HALF_WAY)).isPresent()) {
                partly.add(side);
            }
            else if (refusal.isEmpty()) {
                whole.add(side);
            }
        }
        List<Serial> possible = serials.stream().filter(serial -> Sets.union(whole, partly).containsAll(serial.ran())).toList();
        if (partly.isEmpty()) {
            assertThat(possible.stream().filter(serial -> serial.ran().equals(whole)).map(serial -> production(serial.contents())))
                    .as("production after the serial orders")
                    .contains(production(contents));
        }
        for (String name : Sets.union(contents.keySet(), serials.getFirst().contents().keySet())) {
            Held atStart = serials.getFirst().contents().get(name.replace("other.", "main."));
            if (refreshes() && name.startsWith("other.") && atStart != null && atStart.equals(contents.get(name))) {
                continue;
            }
            Set<Integer> writers = Sets.filter(whole, side -> changesAlone(side, name));
            assertThat(possible.stream().filter(serial -> serial.ran().containsAll(writers)).map(serial -> serial.contents().get(name)))
                    .as("%s after the serial orders", name)
                    .contains(contents.get(name));
        }
    }

    // A refresh takes production as it was when it began, whatever has been published since.
    private boolean refreshes()
    {
        return pair.stream().anyMatch(SchemaStatement::isRefresh);
    }

    private boolean changesAlone(int side, String name)
    {
        return serials.stream().filter(serial -> serial.ran().equals(Set.of(side)))
                .anyMatch(serial -> !Objects.equals(serial.contents().get(name), serials.getFirst().contents().get(name)));
    }

    private static void checkClean(Refusal refusal, SchemaStatement refused, SchemaStatement other)
    {
        boolean clean = PairRace.CLEAN_REFUSALS.contains(refusal.code())
                || SCHEMA_REFUSALS.contains(refusal.code())
                || (other.deletesATable() && Sets.union(PairRace.FOLDER_IS_GONE, SCHEMA_IS_GONE).contains(refusal.code()));
        assertThat(clean).withFailMessage("%s failed with %s", refused, refusal.code()).isTrue();
    }

    /**
     * A wrong base shows only in the next publish, and a borrowed file only once its lender has gone.
     */
    private Left checkAftermath()
    {
        Map<String, Held> contents = contents();
        Leases.lapse(bench.lake());
        boolean late = isInDropped(SchemaStatement.INSERT_INTO_PRUNED, "gone", 22)
                || isInDropped(SchemaStatement.INSERT_INTO_CREATED, "fresh", 32);
        SchemaStatement again = pair.contains(SchemaStatement.REVERT) ? SchemaStatement.REVERT : SchemaStatement.PUBLISH;
        boolean finished = track.attempt(List.of(pair.contains(again) ? sql.get(pair.indexOf(again)) : again.sql())).isEmpty();
        Map<String, Held> later = contents();
        later.forEach((name, held) -> assertThat(held.ids()).as("%s after another %s", name, again).doesNotHaveDuplicates());
        if (finished && again == SchemaStatement.PUBLISH) {
            later.keySet().stream().filter(name -> name.startsWith("other.") && later.containsKey(name.replace("other.", "main.")))
                    .forEach(name -> checkArrived(name, later));
        }
        if (refreshes()) {
            // A table that was pruned and cloned again at once has just been published as a new one
            bench.run(SchemaStatement.REFRESH_MERGING.sql().replace(")", ", follow => 'name')"));
            assertThat(bench.schemas().read("other")).as("the clone, once published and refreshed again")
                    .containsAllEntriesOf(bench.schemas().read("main"));
        }
        bench.run("DROP SCHEMA IF EXISTS other CASCADE");
        bench.run("CALL system.maintain_clones()");
        assertThat(production(contents())).as("production without its clone").isEqualTo(production(later));
        return new Left(contents, late);
    }

    private boolean isInDropped(SchemaStatement insert, String table, int id)
    {
        if (!pair.contains(insert)) {
            return false;
        }
        FolderImage image = bench.image();
        boolean found = track.attempt(List.of("CALL system.undrop_table('main.%s', 'back')".formatted(table))).isEmpty()
                && bench.read("back").orElseThrow().ids().contains(id);
        bench.restore(image);
        return found;
    }

    // What the clone has been given since it was made must be in production, unless the rival has deleted it there.
    private void checkArrived(String name, Map<String, Held> contents)
    {
        if (!pair.contains(SchemaStatement.DELETE_FROM_CHANGED)) {
            List<Integer> added = contents.get(name).ids().stream().filter(id -> !Set.of(1, 2, 11, 21).contains(id)).toList();
            assertThat(contents.get(name.replace("other.", "main.")).ids()).as("the rows of %s, once published again", name)
                    .containsAll(added);
        }
    }

    private Map<String, Held> contents()
    {
        Map<String, Held> contents = new TreeMap<>();
        for (String schema : List.of("main", "other")) {
            bench.schemas().read(schema).forEach((name, held) -> contents.put(schema + "." + name, held));
        }
        return contents;
    }

    private static Map<String, Held> production(Map<String, Held> contents)
    {
        return Maps.filterKeys(contents, name -> name.startsWith("main."));
    }
}
