package io.deltaclone.protect.pin;

import io.deltaclone.catalog.OpenIcebergTable;
import io.deltaclone.catalog.OpenTable;
import io.deltaclone.error.Failures;
import io.deltaclone.format.iceberg.IcebergSnapshot;
import io.deltaclone.format.iceberg.IcebergTable;
import io.deltaclone.protect.Cleanup;
import io.deltaclone.protect.CloneCatalog;
import io.deltaclone.protect.entry.CloneRecord;
import io.deltaclone.protect.entry.Keys;
import io.deltaclone.protect.entry.SnapshotPin;
import io.deltaclone.protect.registry.Registry;
import io.deltaclone.storage.StoragePath;
import io.deltaclone.storage.TableFolders;
import io.trino.spi.TrinoException;
import io.trino.spi.connector.ConnectorSession;
import org.apache.iceberg.SnapshotRef;
import org.apache.iceberg.TableMetadata;

import java.util.Optional;
import java.util.function.Function;

import static io.deltaclone.error.DeltaCloneErrorCode.DELTA_CLONE_SOURCE_CHANGED;
import static io.trino.spi.StandardErrorCode.TRANSACTION_CONFLICT;

/**
 * The claim on an Iceberg source, whose upkeep reads no registry: a tag that keeps the borrowed snapshot from expiring. It is taken off
 * once the clone no longer needs it.
 */
public record SnapshotPins(ConnectorSession session, CloneCatalog catalog)
{
    private static final int MAX_TRIES = 20;

    public static boolean isWantedBy(OpenTable table)
    {
        return table.properties().containsKey(SnapshotPin.WANTED);
    }

    /**
     * Called by a running job, whose attempt keeps the tag until the clone is there.
     */
    public void pin(SnapshotPin pin)
    {
        if (pin.snapshotId() == IcebergSnapshot.NONE) {
            return;
        }
        registry().pins().put(pin.key(), pin);
        boolean found = change(pin, table -> table.metadata().ref(pin.tag()) == null ? Optional.of(tagged(table, pin)) : Optional.empty());
        if (!found) {
            throw new TrinoException(DELTA_CLONE_SOURCE_CHANGED,
                    "%s was dropped or replaced while it was being cloned. Run the statement again"
                            .formatted(pin.source()));
        }
    }

    private static TableMetadata tagged(IcebergTable table, SnapshotPin pin)
    {
        SnapshotRef tag = SnapshotRef.tagBuilder(table.atSnapshot(pin.snapshotId()).id()).maxRefAgeMs(Long.MAX_VALUE).build();
        return TableMetadata.buildFrom(table.metadata()).setRef(pin.tag(), tag).build();
    }

    /**
     * Releases the tags that the table in a folder doesn't need. What can't be released is left to maintain_clones.
     */
    public void releaseUnneeded(StoragePath location)
    {
        Failures.tolerate("release the snapshots pinned by", location, () ->
                registry().pins().startingWith(Keys.of(location)).values().forEach(this::releaseIfUnneeded));
    }

    public void releaseIfUnneeded(SnapshotPin pin)
    {
        if (isNeeded(pin)) {
            return;
        }
        // A job that starts now waits for this marker, and so can't rely on the tag while it goes
        try (Cleanup _ = catalog.leases().beginCleanup(session.getIdentity(), pin.location())) {
            if (!isNeeded(pin)) {
                release(pin);
            }
        }
    }

    // In this order: a job commits before it ends.
    private boolean isNeeded(SnapshotPin pin)
    {
        return registry().hasRunningJob(pin.location()) || registry().clones().find(pin.location())
                .filter(registry()::hasClaims)
                // A clone that can't be found may be recoverable, unregistered or on a disk that is away, for as long as it has its claims
                .filter(clone -> open(clone).map(table -> asksFor(pin, table)).orElse(true))
                .isPresent();
    }

    private Optional<OpenTable> open(CloneRecord clone)
    {
        return catalog.group().stream()
                .flatMap(keeper -> keeper.namesOf(session, clone, _ -> true).stream().limit(1)
                        .flatMap(name -> keeper.tables().findOpen(session, name).stream()))
                .filter(table -> table.root().equals(clone.location()))
                .findFirst();
    }

    private static boolean asksFor(SnapshotPin pin, OpenTable clone)
    {
        return isWantedBy(clone)
                && clone.lineage()
                .filter(found -> found.sourceTableId().equals(pin.sourceTableId()) && found.sourceVersion() == pin.snapshotId()).isPresent()
                && clone.borrows();
    }

    private void release(SnapshotPin pin)
    {
        boolean found = change(pin, table -> Optional.ofNullable(table.metadata().ref(pin.tag()))
                .map(_ -> TableMetadata.buildFrom(table.metadata()).removeRef(pin.tag()).build()));
        // Otherwise it may be in the metastore of another catalog that shares the registry
        if (found || TableFolders.isKnownEmpty(registry().storage(), pin.sourceLocation())) {
            registry().pins().delete(pin.key());
        }
    }

    /**
     * @param change empty if there is nothing to do
     * @return false if the source can't be found
     */
    private boolean change(SnapshotPin pin, Function<IcebergTable, Optional<TableMetadata>> change)
    {
        for (int attempt = 0; attempt < MAX_TRIES; attempt++) {
            Optional<OpenIcebergTable> source = catalog.keeperOf(pin.source()).icebergTables(session)
                    .findAgain(pin.source().inCatalog(), pin.sourceLocation(), pin.sourceTableId());
            if (source.isEmpty()) {
                return false;
            }
            if (change.apply(source.get().table()).map(source.get().committer()::commit).orElse(true)) {
                return true;
            }
        }
        throw new TrinoException(TRANSACTION_CONFLICT,
                "Other commits to %s got in first %s times while its tag %s was being changed. Run the statement again"
                        .formatted(pin.source(), MAX_TRIES, pin.tag()));
    }

    private Registry registry()
    {
        return catalog.registry(session);
    }
}
