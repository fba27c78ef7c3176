package io.deltaclone.operation.source.iceberg;

import com.google.common.base.Suppliers;
import com.google.common.collect.Comparators;
import com.google.common.collect.Sets;
import com.google.common.primitives.Longs;
import io.deltaclone.format.iceberg.IcebergRefs;
import io.deltaclone.format.iceberg.IcebergSnapshot;
import io.deltaclone.format.iceberg.IcebergTable;
import io.deltaclone.operation.source.ForeignFormat;
import io.deltaclone.protect.CloneCatalog;
import io.deltaclone.protect.entry.SnapshotPin;
import io.deltaclone.storage.StoragePath;
import io.deltaclone.table.file.FileKey;
import io.deltaclone.table.file.FileKeySet;
import io.deltaclone.table.lineage.ForeignTable;
import io.deltaclone.table.lineage.Lineage;
import io.trino.spi.connector.ConnectorSession;
import org.apache.iceberg.ContentFile;
import org.apache.iceberg.ManifestFile;
import org.apache.iceberg.Snapshot;
import org.apache.iceberg.SnapshotRef;
import org.apache.iceberg.TableProperties;

import java.time.Duration;
import java.time.Instant;
import java.util.Comparator;
import java.util.HashMap;
import java.util.HashSet;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Predicate;
import java.util.function.Supplier;
import java.util.stream.Stream;

import static java.util.Comparator.comparing;

/**
 * The files that an Iceberg table's snapshot expiry leaves alone: those of its current snapshot, of the branch or tag that was
 * cloned, and of the snapshots that clones have pinned.
 */
final class SnapshotRetention
        implements ForeignFormat.Retention
{
    private final Optional<IcebergTable> table;
    private final StoragePath root;
    private final Optional<String> ref;
    private final FileKeySet pinned = new FileKeySet();
    private final Map<StoragePath, FileKeySet> pinnedByClone = new HashMap<>();
    private final FileKeySet current = new FileKeySet();
    // What a shallow clone has borrowed is its own source's to keep
    private final Optional<Supplier<SnapshotRetention>> lender;
    private Optional<Instant> safeUntil = Optional.empty();
    private boolean askedLender;

    private SnapshotRetention(Optional<IcebergTable> table, ForeignTable reference, Optional<Supplier<SnapshotRetention>> lender)
    {
        this.table = table;
        this.root = reference.location();
        this.ref = reference.ref();
        this.lender = lender;
    }

    /**
     * @param borrowers the ids of the tables that have asked; replaces can make a circle of them
     */
    static SnapshotRetention read(ConnectorSession session, CloneCatalog catalog, ForeignTable reference, Set<String> borrowers)
    {
        Optional<IcebergTable> table = catalog.icebergTables(session).findAnywhere(reference);
        Optional<Supplier<SnapshotRetention>> lender = table.flatMap(found ->
                        Lineage.of(found.id(), found.metadata().properties(), found.root()))
                .filter(lineage -> lineage.kind().borrows() && !borrowers.contains(lineage.tableId()))
                .map(lineage -> Suppliers.memoize(() -> lineage.foreignOrigin(catalog.name())
                        .map(origin -> read(
                                session,
                                origin.name().map(catalog::keeperOf).orElse(catalog),
                                origin,
                                Sets.union(borrowers, Set.of(lineage.tableId()))))
                        // A Delta lender is asked about here only once its log is gone, and then nothing keeps its files
                        .orElseGet(() -> new SnapshotRetention(Optional.empty(), reference, Optional.empty()))));
        SnapshotRetention retention = new SnapshotRetention(table, reference, lender);
        table.ifPresent(found -> {
            Set<String> seen = new HashSet<>();
            collectTagged(found, SnapshotPin::isTag, seen, retention.pinned);
            retention.heads(found).forEach(head -> collect(head, seen, retention.current));
        });
        return retention;
    }

    private Stream<IcebergSnapshot> heads(IcebergTable found)
    {
        return Stream.concat(Stream.of(found.current()), ref.flatMap(name -> IcebergRefs.find(found, name)).stream());
    }

    private static void collectTagged(IcebergTable table, Predicate<String> tags, Set<String> seenManifests, FileKeySet keys)
    {
        table.metadata().refs().forEach((name, tag) -> {
            if (tags.test(name)) {
                collect(table.atSnapshot(tag.snapshotId()), seenManifests, keys);
            }
        });
    }

    // Another clone's pin goes when that clone does.
    @Override
    public Optional<String> exposure(StoragePath file, StoragePath clone)
    {
        if (lender.isPresent() && !root.contains(file)) {
            return lender.get().get().exposure(file, clone);
        }
        FileKeySet held = pinnedByClone.computeIfAbsent(clone, _ -> {
            FileKeySet keys = new FileKeySet();
            table.ifPresent(found -> collectTagged(found, name -> name.startsWith(SnapshotPin.tagPrefix(clone)), new HashSet<>(), keys));
            return keys;
        });
        return held.contains(FileKey.of(file))
                ? Optional.empty()
                : Optional.of(("Snapshot expiry in the Iceberg table at %s may take its files. Clone that table with pin_snapshot, or "
                + "make the clone deep")
                              .formatted(root));
    }

    private static void collect(IcebergSnapshot snapshot, Set<String> seenManifests, FileKeySet keys)
    {
        for (ManifestFile manifest : snapshot.manifests()) {
            if (seenManifests.add(manifest.path())) {
                try (Stream<ContentFile<?>> files = snapshot.files(manifest)) {
                    files.forEach(file -> keys.add(FileKey.of(snapshot.table().resolve(file.location()))));
                }
            }
        }
    }

    @Override
    public boolean keeps(StoragePath file)
    {
        if (lender.isPresent() && !root.contains(file)) {
            askedLender = true;
            return lender.get().get().keeps(file);
        }
        if (pinned.contains(FileKey.of(file))) {
            return true;
        }
        boolean live = current.contains(FileKey.of(file));
        Instant expiry = table.map(found -> earliestExpiry(found, live)).orElse(Instant.MIN);
        safeUntil = Optional.of(Comparators.min(safeUntil.orElse(expiry), expiry));
        return live;
    }

    @Override
    public Optional<Instant> safeUntil()
    {
        return Stream.concat(safeUntil.stream(), lender.filter(_ -> askedLender).flatMap(found -> found.get().safeUntil()).stream())
                .min(Comparator.naturalOrder())
                .map(earliest -> Comparators.max(earliest, Instant.now()));
    }

    // A snapshot's age counts from its commit, not from when it stopped being current.
    private Instant earliestExpiry(IcebergTable table, boolean live)
    {
        long tableAge = Optional.ofNullable(table.metadata().properties().get(TableProperties.MAX_SNAPSHOT_AGE_MS))
                .map(Longs::tryParse)
                .orElse(TableProperties.MAX_SNAPSHOT_AGE_MS_DEFAULT);
        // A branch may keep its snapshots for less time than the table does
        long maximumAge = Math.min(tableAge, ref.map(table.metadata()::ref).map(SnapshotRef::maxSnapshotAgeMs).orElse(tableAge));
        Stream<Snapshot> holders = live ? heads(table).flatMap(head -> head.snapshot().stream()) : table.metadata().snapshots().stream();
        Optional<Snapshot> oldestHolder = holders.min(comparing(Snapshot::timestampMillis));
        return oldestHolder.map(snapshot -> Instant.ofEpochMilli(snapshot.timestampMillis()).plusMillis(Math.min(maximumAge, Duration.ofDays(365_000).toMillis()))).orElse(Instant.MIN);
    }
}
