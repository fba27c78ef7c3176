package io.deltaclone.operation.clone;

import com.google.common.collect.Comparators;
import io.deltaclone.format.delta.Snapshot;
import io.deltaclone.protect.CloneEntry;
import io.deltaclone.protect.Registry;
import io.deltaclone.storage.RealPaths;
import io.deltaclone.storage.StoragePath;
import io.deltaclone.table.action.AddFile;
import io.deltaclone.table.action.RemoveFile;
import io.deltaclone.table.definition.TableSetting;
import io.deltaclone.table.file.FileKey;
import io.deltaclone.table.file.FileKeySet;
import io.deltaclone.table.file.FileQuery;
import io.deltaclone.table.file.FileStamp;
import io.deltaclone.table.file.FileTotals;
import io.deltaclone.table.file.Lenders;
import io.deltaclone.table.file.StoredFiles;

import java.time.Duration;
import java.time.Instant;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.LongSummaryStatistics;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Supplier;
import java.util.stream.Stream;

/**
 * How far a clone depends on other tables, and whether they still keep what it reads. It looks at live files only.
 */
public final class CloneHealth
{
    public enum Status
    {
        HEALTHY,
        AT_RISK,
        BROKEN,
        INDEPENDENT,
        UNKNOWN;

        public static Status of(boolean broken, long filesAtRisk, FileTotals borrowed)
        {
            if (broken) {
                return BROKEN;
            }
            if (filesAtRisk > 0) {
                return AT_RISK;
            }
            return borrowed.files() > 0 ? HEALTHY : INDEPENDENT;
        }
    }

    /**
     * @param safeUntil the earliest time at which another engine's VACUUM may take a file, going by the lenders' retention
     */
    public record Report(long ownBytes, FileTotals borrowed, long filesAtRisk, Optional<Instant> safeUntil, Status status) {}

    private final Snapshot clone;
    private final List<Registry> registries;
    private final Supplier<Optional<ForeignFormat.Retention>> foreignOrigin;
    private final Lenders lenders;
    private final RealPaths realPaths;
    private final Map<StoragePath, Lender> opened = new HashMap<>();
    private final FileKeySet atRisk = new FileKeySet();

    private long ownBytes;
    private FileTotals borrowed = FileTotals.NONE;
    private long filesAtRisk;
    private boolean broken;

    /**
     * @param registries the clone's own first
     * @param foreignOrigin speaks for the lenders without a log, if the clone descends from a table that is not Delta
     */
    CloneHealth(Snapshot clone, List<Registry> registries, Supplier<Optional<ForeignFormat.Retention>> foreignOrigin)
    {
        this.foreignOrigin = foreignOrigin;
        this.clone = clone;
        this.registries = registries;
        this.lenders = new Lenders(clone.storage(), clone.root(), registries.getFirst().cloneAt(clone.root()).map(CloneEntry::borrowsFrom).orElse(Set.of()));
        this.realPaths = new RealPaths(clone.storage());
    }

    /**
     * Whether a borrowed file is one that its table has removed, and that is still there to be copied.
     */
    public boolean canBeRescued(StoragePath file)
    {
        StoragePath lent = lenders.lent(file);
        Lender lender = lenderOf(lent);
        return lender.hasRemoved(lent) && lender.stored.contains(lent);
    }

    public Report report()
    {
        try (Stream<AddFile> files = clone.files(FileQuery.WITHOUT_STATS)) {
            files.forEach(this::count);
        }
        Optional<Instant> safeUntil = opened.values().stream().flatMap(lender -> lender.safeUntil().stream()).min(Comparator.naturalOrder());
        return new Report(ownBytes, borrowed, filesAtRisk, safeUntil.filter(_ -> !broken), Status.of(broken, filesAtRisk, borrowed));
    }

    private void count(AddFile add)
    {
        List<StoragePath> files = add.storedFiles(clone.root());
        boolean ownsData = !Lenders.isBorrowed(clone.root(), files.getFirst());
        ownBytes += ownsData ? add.size() : 0;
        List<StoragePath> lent = files.stream().filter(file -> Lenders.isBorrowed(clone.root(), file)).map(lenders::lent).toList();
        if (lent.isEmpty()) {
            return;
        }
        borrowed = borrowed.plusFile(ownsData ? 0 : add.size());
        broken |= lent.stream().anyMatch(file -> !lenderOf(file).stored.contains(file));
        broken |= !ownsData && FileStamp.of(add).filter(stamp -> lenderOf(lent.getFirst()).stored.wasOverwritten(lent.getFirst(), stamp)).isPresent();
        List<StoragePath> removed = lent.stream().filter(file -> lenderOf(file).hasRemoved(file)).toList();
        removed.forEach(file -> lenderOf(file).risk(file));
        filesAtRisk += removed.isEmpty() ? 0 : 1;
    }

    private Lender lenderOf(StoragePath lentFile)
    {
        return opened.computeIfAbsent(lenders.lenderOf(lentFile), Lender::new);
    }

    private final class Lender
    {
        private final Optional<Snapshot> table;
        private final boolean keptByDrop;
        private final Optional<ForeignFormat.Retention> foreign;
        private final StoredFiles stored;
        private final FileKeySet live = new FileKeySet();
        private int risked;

        Lender(StoragePath folder)
        {
            table = registries.getFirst().log(folder).findLatest();
            stored = new StoredFiles(clone.storage(), folder, table.isEmpty());
            // No VACUUM runs in a folder without a log, and ours frees only what no clone needs
            keptByDrop = table.isEmpty() && registries.stream()
                    .flatMap(registry -> registry.dropped().all().values().stream())
                    .anyMatch(dropped -> realPaths.overlap(dropped.location(), folder));
            foreign = table.isEmpty() && !keptByDrop ? foreignOrigin.get() : Optional.empty();
            table.ifPresent(snapshot -> {
                try (Stream<AddFile> files = snapshot.files(FileQuery.WITHOUT_STATS)) {
                    files.forEach(add -> add.storedFiles(folder).forEach(file -> live.add(FileKey.of(file))));
                }
            });
        }

        boolean hasRemoved(StoragePath file)
        {
            if (foreign.isPresent()) {
                return !foreign.get().keeps(file);
            }
            return !keptByDrop && !live.contains(FileKey.of(file));
        }

        void risk(StoragePath file)
        {
            risked += atRisk.add(FileKey.of(file)) ? 1 : 0;
        }

        Optional<Instant> safeUntil()
        {
            if (foreign.isPresent()) {
                return foreign.get().safeUntil();
            }
            Instant now = Instant.now();
            if (table.isEmpty()) {
                return Optional.of(now).filter(_ -> !keptByDrop);
            }
            Snapshot lender = table.get();
            Duration retention = lender.definition().setting(TableSetting.DELETED_FILE_RETENTION);
            if (risked == 0) {
                return Optional.of(now.plus(retention));
            }
            FileKeySet dated = new FileKeySet();
            LongSummaryStatistics removals = new LongSummaryStatistics();
            try (Stream<RemoveFile> tombstones = lender.tombstones()) {
                tombstones.forEach(remove -> {
                    for (StoragePath file : remove.storedFiles(lender.root())) {
                        // Tombstones come newest first, and a file's newest is the one that VACUUM goes by
                        if (atRisk.contains(FileKey.of(file)) && lender.root().contains(file) && dated.add(FileKey.of(file))) {
                            removals.accept(remove.deletionTimestamp());
                        }
                    }
                });
            }
            // A file without a tombstone has outlived it, and may go at any time
            Instant earliest = dated.isEmpty() ? now : Instant.ofEpochMilli(removals.getMin()).plus(retention);
            return Optional.of(dated.size() < risked ? Comparators.min(now, earliest) : earliest);
        }
    }
}
