package io.deltaclone.protect;

import com.google.common.collect.Comparators;
import io.deltaclone.format.delta.Snapshot;
import io.deltaclone.storage.RealPaths;
import io.deltaclone.storage.Storage;
import io.deltaclone.storage.StoragePath;
import io.deltaclone.table.action.AddFile;
import io.deltaclone.table.action.FileAction;
import io.deltaclone.table.file.FileQuery;
import io.trino.spi.TrinoException;

import java.time.Instant;
import java.util.List;
import java.util.stream.Stream;

import static io.deltaclone.error.DeltaCloneErrorCode.DELTA_CLONE_FILES_IN_USE;

/**
 * The files in one folder that other tables need: a clone's live files and those of its unexpired tombstones,
 * and all of the source version of a clone that is still being made.
 */
public final class CloneNeeds
{
    private final StoragePath folder;
    private final FolderFiles files;
    private boolean receivingCopies;

    private CloneNeeds(Storage storage, StoragePath folder)
    {
        this.folder = folder;
        this.files = new FolderFiles(storage, folder);
    }

    static CloneNeeds read(List<Registry> registries, Storage storage, StoragePath folder)
    {
        CloneNeeds needs = new CloneNeeds(storage, folder);
        for (Registry registry : registries) {
            // In this order: a clone commits before it withdraws its pending entry
            for (PendingClone pending : registry.pending().all().values()) {
                needs.add(pending.target().toString(), () -> needs.addPending(registry, registries.getFirst(), pending));
            }
            registry.icebergBorrowersOf(folder).stream().findFirst().ifPresent(clone -> {
                throw new TrinoException(DELTA_CLONE_FILES_IN_USE, "The Iceberg clone %s may need any file of %s. Drop it first".formatted(clone.name(), folder));
            });
            for (CloneEntry clone : registry.clones().all().values()) {
                needs.add(clone.location().toString(), () -> needs.addClone(registry, clone));
            }
        }
        return needs;
    }

    public boolean contains(StoragePath listed)
    {
        return files.contains(listed);
    }

    public boolean isEmpty()
    {
        return files.isEmpty();
    }

    /**
     * Whether a running statement is copying files into the folder that it has not committed yet.
     */
    public boolean isReceivingCopies()
    {
        return receivingCopies;
    }

    private void add(String clone, Runnable reading)
    {
        try {
            reading.run();
        }
        catch (TrinoException e) {
            throw new TrinoException(DELTA_CLONE_FILES_IN_USE, "Can't tell which files of %s the clone %s needs: %s".formatted(folder, clone, e.getRawMessage()), e);
        }
    }

    private void addPending(Registry registry, Registry own, PendingClone pending)
    {
        if (!pending.isLive()) {
            // It may have committed just as it was cut off; then its clone entry, written first, speaks for it
            return;
        }
        RealPaths realPaths = new RealPaths(registry.storage());
        receivingCopies |= realPaths.overlap(pending.location(), folder);
        if (realPaths.overlap(pending.sourceLocation(), folder)) {
            addAll(own.log(pending.sourceLocation()).atVersion(pending.sourceVersion()));
        }
        else if (registry.cloneAt(pending.sourceLocation()).or(() -> own.cloneAt(pending.sourceLocation())).filter(source -> borrowsHere(realPaths, source)).isPresent()) {
            addAll(registry.log(pending.sourceLocation()).atVersion(pending.sourceVersion()));
        }
    }

    private void addAll(Snapshot source)
    {
        try (Stream<AddFile> live = source.files(FileQuery.WITHOUT_STATS)) {
            files.addAll(source, live);
        }
    }

    private void addClone(Registry registry, CloneEntry entry)
    {
        if (entry.names().isEmpty() || entry.location().equals(folder) || !borrowsHere(new RealPaths(registry.storage()), entry)) {
            return;
        }
        registry.log(entry.location()).findLatest().ifPresent(clone -> {
            Instant cutoff = Comparators.max(clone.tombstoneCutoff(), entry.detachedAt().map(instant -> instant.plusMillis(1)).orElse(Instant.MIN));
            try (Stream<FileAction> needed = clone.filesAndTombstones(cutoff, false)) {
                files.addAll(clone, needed);
            }
        });
    }

    private boolean borrowsHere(RealPaths realPaths, CloneEntry entry)
    {
        return entry.borrowsFrom().stream().anyMatch(lender -> realPaths.overlap(lender, folder));
    }
}
