package io.deltaclone.operation.clone.faults;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.json.JsonMapper;
import com.google.common.collect.ImmutableMultiset;
import com.google.common.collect.Multiset;
import io.deltaclone.testing.FolderImage;
import io.deltaclone.testing.Leases;
import io.deltaclone.testing.Workbench;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.FileTime;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;

import static org.assertj.core.api.Assertions.assertThat;

/**
 * What a server that is killed in a scenario's statement leaves, and what {@code maintain_clones} makes of it when nobody runs it again.
 * A kill leaves the disk just as it is, staged files included, so one run with an image at each call stands for a kill at each.
 */
final class Crashes
{
    private static final JsonMapper JSON = new JsonMapper();

    record Crash(String place, FolderImage image) {}

    /**
     * @param dataFiles the folder of each data file
     */
    private record State(Map<String, Set<String>> tables, Map<String, Set<String>> tablesAfterUpkeep, Multiset<String> dataFiles) {}

    private final Workbench bench;
    private final Scenario scenario;
    private final Observer observer;
    private final Map<List<String>, Crash> distinct = new LinkedHashMap<>();
    private final Set<Path> usersFolders = new HashSet<>();
    private final List<State> oldAndNew = new ArrayList<>();
    private int calls;
    private String queryId;

    private Crashes(Workbench bench, Scenario scenario)
    {
        this.bench = bench;
        this.scenario = scenario;
        this.observer = new Observer(bench, scenario);
    }

    static Crashes of(Workbench bench, Scenario scenario)
            throws IOException
    {
        Crashes crashes = new Crashes(bench, scenario);
        crashes.record();
        return crashes;
    }

    int calls()
    {
        return calls;
    }

    /**
     * One for each state of the disk, since most calls only read.
     */
    List<Crash> distinct()
    {
        return List.copyOf(distinct.values());
    }

    String queryId()
    {
        return queryId;
    }

    private void record()
            throws IOException
    {
        FolderImage start = bench.setUp(scenario.setup());
        String statement = bench.withIds(scenario.statement());
        if (start.folders().contains(bench.externalFolder())) {
            usersFolders.add(bench.externalFolder());
        }
        if (scenario.statement().contains("unregister_table")) {
            usersFolders.add(bench.read("src").orElseThrow().folder());
        }
        bench.spy().listen(event -> {
            synchronized (distinct) {
                calls += event.done() ? 0 : 1;
                FolderImage image = bench.image();
                String place = "%s %s%s".formatted(event.done() ? "after" : "before", event.method(), event.subject());
                distinct.putIfAbsent(image.outlineSince(start), new Crash(place, image));
            }
        });
        try {
            queryId = bench.runForId(statement);
        }
        finally {
            bench.spy().reset();
        }
        for (FolderImage whole : List.of(start, bench.image())) {
            oldAndNew.add(afterUpkeep(whole));
        }
    }

    void check(Crash crash)
            throws IOException
    {
        State state = afterUpkeep(crash.image());
        State before = oldAndNew.getFirst();
        State after = oldAndNew.getLast();
        for (String table : scenario.tables()) {
            assertThat(state.tables().get(table)).as(table).isIn(Scenario.oldOrNew(table, before.tables(), after.tables()));
            assertThat(state.tablesAfterUpkeep().get(table)).as("%s after upkeep", table)
                    .isIn(Scenario.oldOrNew(table, before.tablesAfterUpkeep(), after.tablesAfterUpkeep()));
        }
        if (!scenario.leavesOrphansToVacuum()) {
            for (String folder : state.dataFiles().elementSet()) {
                assertThat(state.dataFiles().count(folder)).as("data files in %s", folder)
                        .isIn(before.dataFiles().count(folder), after.dataFiles().count(folder));
            }
        }
        observer.checkProtected(state.tablesAfterUpkeep());
    }

    private State afterUpkeep(FolderImage image)
            throws IOException
    {
        bench.restore(image);
        Map<String, Set<String>> tables = observer.tables();
        Leases.lapse(bench.lake());
        for (Path file : stagedFiles(image)) {
            // Only its age tells a dead writer's staged file from a running one's
            Files.setLastModifiedTime(file, FileTime.from(Instant.now().minus(Duration.ofDays(2))));
        }
        bench.run("CALL system.maintain_clones()");

        List<Path> abandoned = new ArrayList<>();
        Set<Path> listed = new HashSet<>(usersFolders);
        for (List<Object> row : bench.systemRows("dropped_tables", "location", "operation")) {
            Path folder = Workbench.localPath((String) row.getFirst());
            listed.add(folder);
            if (row.getLast().equals("abandon")) {
                abandoned.add(folder);
            }
        }
        Stream.concat(scenario.tables().stream().filter(name -> observer.viewText(name).isEmpty()), Stream.of("ice"))
                .map(bench::read)
                .flatMap(Optional::stream)
                .forEach(table -> listed.add(table.folder()));
        if (bench.read("src").isPresent()) {
            bench.run("SELECT location FROM \"src$clones\"").getOnlyColumn()
                    .forEach(clone -> listed.add(Workbench.localPath((String) clone)));
        }
        FolderImage left = bench.image();
        checkFolders(left, listed);
        checkRegistry(left, listed);
        // Upkeep never deletes in a source, so what a pin has not committed there is left to remove_orphan_files
        Optional<Path> pinned = bench.read("ice").map(Workbench.Table::folder);
        assertThat(stagedFiles(left)).as("staged files").allMatch(file -> (scenario.leavesOrphansToVacuum() && !file.startsWith(registry()))
                || Stream.concat(abandoned.stream(), pinned.stream()).anyMatch(file::startsWith));
        assertThat(bench.systemRows("clones", "table_name", "status")).as("system.clones")
                .noneMatch(row -> row.getFirst() != null && Stream.of("abandoned", "broken", "unknown").anyMatch(row::contains));
        List<Path> dataFiles = observer.dataFiles().stream().filter(file -> abandoned.stream().noneMatch(file::startsWith)).toList();
        return new State(tables, observer.tables(), ImmutableMultiset.copyOf(observer.foldersOf(dataFiles)));
    }

    private void checkFolders(FolderImage left, Set<Path> listed)
    {
        Stream<Path> files = left.files().stream()
                .filter(file -> !file.startsWith(registry()) && !file.toString().matches(".*\\.trino(Schema|Permissions/.*)"));
        Stream<Path> tableFolders = left.folders().stream()
                .filter(folder -> folder.equals(bench.externalFolder()) || folder.getFileName().toString().matches(".+-\\p{XDigit}{32}"));
        assertThat(Stream.concat(tableFolders, files).filter(path -> listed.stream().noneMatch(path::startsWith)))
                .as("files and folders that nothing lists")
                .isEmpty();
    }

    private void checkRegistry(FolderImage left, Set<Path> listed)
            throws IOException
    {
        List<String> unlisted = new ArrayList<>();
        List<Path> entries = left.files().stream().filter(file -> file.startsWith(registry()) && !isStaged(file)).toList();
        for (Path file : entries) {
            boolean accountedFor = switch (registry().relativize(file).getName(0).toString()) {
                case "claims" -> listed.contains(pathIn(file, "borrower"));
                case "borrowers", "branches", "pins", "dropped" -> listed.contains(pathIn(file, "location"));
                case "kept" -> Files.exists(registry().resolve("dropped").resolve(file.getFileName().toString().replace(".txt", ".json")));
                case "clones" -> file.endsWith("format-2.json");
                // It holds no file back, and lets the same statement go on at the same instant
                case "schemas" -> true;
                case "cloned" -> bench.rows("SHOW SCHEMAS").contains(List.of("other"));
                // A revert needs the one for 30 days, and the same statement the other
                case "changes", "reviewed" -> true;
                default -> false;
            };
            if (!accountedFor) {
                unlisted.add(registry().relativize(file).toString());
            }
        }
        assertThat(unlisted).as("registry entries that nothing lists").isEmpty();
    }

    private static Path pathIn(Path entry, String field)
            throws IOException
    {
        JsonNode location = JSON.readTree(entry.toFile()).required(field);
        return Workbench.localPath(location.asText());
    }

    private static List<Path> stagedFiles(FolderImage image)
    {
        return image.files().stream().filter(Crashes::isStaged).toList();
    }

    private static boolean isStaged(Path file)
    {
        return file.toString().contains("/registry/reports/") || file.getFileName().toString().startsWith(".delta-clone-staged-");
    }

    private Path registry()
    {
        return bench.lake().folder().resolve("registry");
    }
}
