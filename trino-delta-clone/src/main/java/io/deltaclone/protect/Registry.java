package io.deltaclone.protect;

import io.deltaclone.format.delta.DeltaLog;
import io.deltaclone.format.delta.DeltaLogs;
import io.deltaclone.storage.RealPaths;
import io.deltaclone.storage.Storage;
import io.deltaclone.storage.StoragePath;
import io.deltaclone.storage.TableFolders;
import io.deltaclone.table.TableName;
import io.trino.spi.TrinoException;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.Optional;

import static java.util.UUID.randomUUID;

/**
 * One registry folder, with the storage and the logs through which its clones are reached.
 */
public record Registry(Storage storage, DeltaLogs logs, StoragePath folder)
{
    public EntryFolder<CloneEntry> clones()
    {
        return new EntryFolder<>(storage, folder.child("clones"), CloneEntry.class);
    }

    public EntryFolder<IcebergCloneEntry> icebergClones()
    {
        return new EntryFolder<>(storage, folder.child("iceberg"), IcebergCloneEntry.class);
    }

    public Optional<IcebergCloneEntry> icebergCloneAt(StoragePath location)
    {
        return icebergClones().find(keyOf(location));
    }

    /**
     * The Iceberg clones that have borrowed from a folder, unless they are known to be gone.
     */
    public List<IcebergCloneEntry> icebergBorrowersOf(StoragePath lender)
    {
        RealPaths realPaths = new RealPaths(storage);
        return icebergClones().all().values().stream()
                .filter(entry -> entry.borrowsFrom().stream().anyMatch(borrowed -> realPaths.overlap(borrowed, lender)) && !isKnownEmpty(entry.location().child("metadata")))
                .toList();
    }

    public EntryFolder<SnapshotPin> pins()
    {
        return new EntryFolder<>(storage, folder.child("pins"), SnapshotPin.class);
    }

    public EntryFolder<PendingClone> pending()
    {
        return new EntryFolder<>(storage, folder.child("pending"), PendingClone.class);
    }

    public EntryFolder<CleanupMarker> markers()
    {
        return new EntryFolder<>(storage, folder.child("cleanups"), CleanupMarker.class);
    }

    public EntryFolder<DroppedTable> dropped()
    {
        return new EntryFolder<>(storage, folder.child("dropped"), DroppedTable.class);
    }

    public EntryFolder<SchemaRun> schemaRuns()
    {
        return new EntryFolder<>(storage, folder.child("schemas"), SchemaRun.class);
    }

    public EntryFolder<KnownPeer> peers()
    {
        return new EntryFolder<>(storage, folder.child("peers"), KnownPeer.class);
    }

    public KeptFiles keptFiles(StoragePath droppedTable)
    {
        return new KeptFiles(storage, folder.child("kept/" + keyOf(droppedTable) + ".txt"), droppedTable);
    }

    public DeltaLog log(StoragePath table)
    {
        return logs.open(storage, table);
    }

    public Optional<CloneEntry> cloneAt(StoragePath location)
    {
        return clones().find(keyOf(location));
    }

    /**
     * False also if the folder can't be listed.
     */
    public boolean isKnownEmpty(StoragePath tableFolder)
    {
        try {
            return !TableFolders.holdsFiles(storage, tableFolder);
        }
        catch (IOException | UncheckedIOException | TrinoException _) {
            return false;
        }
    }

    public boolean isStale(CloneEntry entry)
    {
        return entry.leaseUntil().isBefore(Instant.now()) && isKnownEmpty(TableFolders.logFolder(entry.location()));
    }

    /**
     * Once a folder is a table's, no later clone may adopt it. A try that was killed a moment ago still looks live, and is forgotten too.
     */
    public void forgetTriesAt(StoragePath table, Map<String, PendingClone> tries)
    {
        tries.forEach((key, pending) -> {
            if (pending.location().equals(table) && (pending.isCreation() || !pending.isLive())) {
                pending().delete(key);
            }
        });
    }

    public void put(CloneEntry entry)
    {
        clones().put(keyOf(entry.location()), entry);
    }

    /**
     * The unfinished work on a name, by key.
     */
    public Map<String, PendingClone> pendingFor(TableName target)
    {
        return pending().startingWith(keyOf(target));
    }

    /**
     * Whether another running statement is making this table in the same folder.
     */
    public boolean hasRival(TableName target, StoragePath folder, Lease<PendingClone> own)
    {
        return pendingFor(target).entrySet().stream().anyMatch(other -> !other.getKey().equals(own.key()) && other.getValue().isLive() && other.getValue().location().equals(folder));
    }

    public static String newPendingKey(TableName target)
    {
        return keyOf(target) + "-" + randomUUID();
    }

    public static String keyOf(StoragePath table)
    {
        return EntryFolder.keyOf(table.canonical());
    }

    private static String keyOf(TableName name)
    {
        return EntryFolder.keyOf(name.catalog(), name.schema(), name.table());
    }
}
