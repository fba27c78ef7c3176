package io.deltaclone.operation.clone.iceberg;

import io.deltaclone.catalog.OpenIcebergTable;
import io.deltaclone.format.delta.Snapshot;
import io.deltaclone.operation.clone.CloneDecision;
import io.deltaclone.operation.clone.CloneMode;
import io.deltaclone.protect.entry.Keys;
import io.deltaclone.storage.StoragePath;
import io.deltaclone.table.action.AddFile;
import io.deltaclone.table.action.CommitSummary;
import io.deltaclone.table.action.FileAction;
import io.deltaclone.table.action.RemoveFile;
import io.deltaclone.table.file.FileQuery;
import io.deltaclone.table.file.FileTotals;
import org.apache.iceberg.DataFile;
import org.apache.iceberg.StructLike;
import org.jspecify.annotations.Nullable;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.NavigableSet;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.stream.Stream;

import static com.google.common.collect.ImmutableSet.toImmutableSet;

/**
 * What turns a clone's manifests into those of its Delta source. A file that the source's new commits name leaves its manifest, and
 * comes back in a new one if it is live.
 *
 * @param kept the manifests that stay as they are
 * @param reworked each list becomes one manifest, without the files in {@code leaving}
 * @param leaving by their locations in the clone
 * @param added the files for the new manifests; each stream must be closed
 */
record ManifestChanges(
        List<ManifestPair> kept,
        List<List<ManifestPair>> reworked,
        Set<String> leaving,
        FileTotals removedTotals,
        Function<FileQuery, Stream<AddFile>> added,
        FileTotals addedTotals)
{
    /**
     * A digest of the source's commit that was cloned. A log that has been put back from a backup gives its number to another.
     */
    static final String SOURCE_COMMIT = "clone.sourceCommit";

    // Their file actions are held on the heap
    private static final long MAX_NEW_LOG_BYTES = 16 << 20;
    // Each refresh adds a manifest, however few files it brings
    private static final int MOST_SMALL_MANIFESTS = 16;
    private static final int FILES_OF_A_SMALL_MANIFEST = FileGroups.FILES_A_GROUP / 4;

    static ManifestChanges of(Conversion conversion, boolean keepsHistory, FileTotals totals)
    {
        CloneDecision<OpenIcebergTable> decision = conversion.decision();
        // A replace is how a clone that has lost files is mended, so it looks at each
        return decision.existing()
                .filter(_ -> keepsHistory && decision.mode() == CloneMode.REFRESH)
                .filter(clone -> clone.isAsCloned() && conversion.definition().keepsEntriesOf(clone.table().metadata()))
                .flatMap(clone -> clone.lineage()
                        .filter(before -> before.kind() == decision.kind() && before.filter().equals(decision.lineage().filter())
                                && before.sourceLocation().equals(conversion.source().root()))
                        .filter(before -> digest(conversion.source(), before.sourceVersion()).equals(clone.properties().get(SOURCE_COMMIT)))
                        .flatMap(before -> conversion.source().fileActionsSince(before.sourceVersion(), MAX_NEW_LOG_BYTES))
                        .flatMap(actions -> ManifestPair.in(clone.table().current())
                                .flatMap(pairs -> after(conversion, actions, pairs, totals))))
                .orElseGet(() ->
                        new ManifestChanges(List.of(), List.of(), Set.of(), FileTotals.NONE, conversion.source()::filesAsLogged, totals));
    }

    private static String digest(Snapshot source, long version)
    {
        try (Stream<CommitSummary> commit = source.log().history(version, version)) {
            return digest(commit.findFirst());
        }
    }

    static String digest(Optional<CommitSummary> commit)
    {
        return Keys.of(commit.flatMap(CommitSummary::info).map(info -> info.json().toString()).orElse(""));
    }

    private static Optional<ManifestChanges> after(
            Conversion conversion,
            List<FileAction> actions,
            List<ManifestPair> pairs,
            FileTotals totals)
    {
        Set<String> leaving = actions.stream()
                .flatMap(conversion.entries()::possibleLocations)
                .map(StoragePath::toString)
                .collect(toImmutableSet());
        Map<String, FileTotals> losses = new ConcurrentHashMap<>();
        conversion.forEach(candidates(conversion, actions, pairs), pair -> {
            try (Stream<DataFile> files = conversion.target().current().dataFilesWithoutStats(pair.data())) {
                files.filter(file -> leaving.contains(file.location()))
                        .forEach(file -> losses.merge(pair.data().path(), new FileTotals(1, file.fileSizeInBytes()), FileTotals::plus));
            }
        });
        List<AddFile> added = actions.stream().filter(AddFile.class::isInstance).map(AddFile.class::cast).toList();
        FileTotals removed = losses.values().stream().reduce(FileTotals.NONE, FileTotals::plus);
        // The clone may hold a file under a name that the commits don't give away. Then the numbers don't add up
        if (pairs.stream().mapToLong(ManifestPair::files).sum() - removed.files() + added.size() != totals.files()) {
            return Optional.empty();
        }

        Predicate<ManifestPair> isSmall = pair -> pair.files() < FILES_OF_A_SMALL_MANIFEST;
        boolean merges = pairs.stream().filter(isSmall).count() > MOST_SMALL_MANIFESTS;
        List<ManifestPair> kept = new ArrayList<>();
        List<List<ManifestPair>> reworked = new ArrayList<>();
        List<ManifestPair> merged = new ArrayList<>();
        for (ManifestPair pair : pairs) {
            if (losses.getOrDefault(pair.data().path(), FileTotals.NONE).files() == pair.files()) {
                continue;
            }
            if (merges && isSmall.test(pair)) {
                if (merged.isEmpty() || merged.stream().mapToInt(ManifestPair::files).sum() >= FileGroups.FILES_A_GROUP) {
                    merged = new ArrayList<>();
                    reworked.add(merged);
                }
                merged.add(pair);
            }
            else if (losses.containsKey(pair.data().path())) {
                reworked.add(List.of(pair));
            }
            else {
                kept.add(pair);
            }
        }
        return Optional.of(new ManifestChanges(kept, reworked, leaving, removed, _ -> added.stream(), FileTotals.of(added.stream())));
    }

    private static Stream<ManifestPair> candidates(Conversion conversion, List<FileAction> actions, List<ManifestPair> pairs)
    {
        DeltaEntries entries = conversion.entries();
        // An old writer's remove does not say which partition its file was in
        Map<Optional<List<String>>, NavigableSet<Integer>> hashes = new HashMap<>();
        for (FileAction action : actions) {
            Optional<Map<String, @Nullable String>> values = switch (action) {
                case AddFile add -> Optional.of(add.partitionValues());
                case RemoveFile remove -> remove.partitionValues().filter(known -> !known.isEmpty());
            };
            hashes.computeIfAbsent(values.map(entries::partitionTexts), _ -> new TreeSet<>()).add(entries.hash(action));
        }
        return pairs.stream().filter(pair -> {
            Predicate<StructLike> mayHold = pair.mayHold(conversion.definition().metadata().spec());
            return hashes.entrySet().stream().anyMatch(named -> named.getKey().map(entries::partition).map(mayHold::test).orElse(true)
                    && !named.getValue().subSet(pair.leastHash(), true, pair.greatestHash(), true).isEmpty());
        });
    }
}
