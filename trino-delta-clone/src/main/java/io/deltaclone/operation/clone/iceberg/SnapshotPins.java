package io.deltaclone.operation.clone.iceberg;

import io.airlift.log.Logger;
import io.deltaclone.error.Failures;
import io.deltaclone.format.delta.Snapshot;
import io.deltaclone.format.iceberg.IcebergSnapshot;
import io.deltaclone.format.iceberg.IcebergTable;
import io.deltaclone.format.iceberg.MetadataFiles;
import io.deltaclone.operation.clone.Call;
import io.deltaclone.operation.clone.CloneCatalog;
import io.deltaclone.operation.clone.CloneTarget;
import io.deltaclone.operation.clone.Detacher;
import io.deltaclone.protect.Cleanup;
import io.deltaclone.protect.Registry;
import io.deltaclone.protect.SnapshotPin;
import io.deltaclone.storage.StoragePath;
import io.deltaclone.table.lineage.Lineage;
import io.deltaclone.table.lineage.SourceFormat;
import io.trino.spi.TrinoException;
import io.trino.spi.connector.ConnectorSession;
import io.trino.spi.connector.SchemaTableName;
import org.apache.iceberg.SnapshotRef;
import org.apache.iceberg.TableMetadata;

import java.util.Map;
import java.util.Optional;
import java.util.function.Function;

import static io.deltaclone.error.DeltaCloneErrorCode.DELTA_CLONE_INVALID_ARGUMENT;
import static io.deltaclone.error.DeltaCloneErrorCode.DELTA_CLONE_SOURCE_CHANGED;
import static io.trino.spi.StandardErrorCode.TRANSACTION_CONFLICT;

/**
 * Keeps the snapshot that a clone borrows from out of its source's expiry, by a tag, and takes the tag off once the clone no longer needs it.
 */
public record SnapshotPins(ConnectorSession session, CloneCatalog catalog)
{
    private static final Logger log = Logger.get(SnapshotPins.class);

    private static final int MAX_TRIES = 20;

    public static void checkPossible(SourceFormat format, Optional<SchemaTableName> source, CloneCatalog sourceCatalog, CloneTarget target)
    {
        // The tag is a commit in the source's metastore, and the clone's DROP must be able to take it off again
        if (format != SourceFormat.ICEBERG || source.isEmpty() || !sourceCatalog.name().equals(target.catalog().name())) {
            throw new TrinoException(DELTA_CLONE_INVALID_ARGUMENT, "Argument pin_snapshot needs an Iceberg source that is given by name, and a target in the same catalog. Leave it out");
        }
    }

    public static boolean mayHavePinned(Snapshot table)
    {
        return table.definition().metadata().configuration().containsKey(SnapshotPin.WANTED);
    }

    /**
     * Called under the clone's pending entry, which keeps the tag until the clone is there.
     *
     * @param lineage the one that the clone is about to get
     */
    public void pin(Call call, CloneTarget clone, StoragePath location, SourceFormat cloneFormat, Lineage lineage)
    {
        SchemaTableName source = lineage.sourceName()
                .filter(_ -> lineage.sourceCatalog().isEmpty())
                .orElseThrow(() -> new TrinoException(DELTA_CLONE_INVALID_ARGUMENT, "%s pins its snapshots, so it must be refreshed from its source's name in the same catalog. Call refresh_clone".formatted(clone.qualifiedName())));
        call.rights().checkCanRewrite(source);
        if (lineage.sourceVersion() == IcebergSnapshot.NONE) {
            return;
        }
        SnapshotPin pin = new SnapshotPin(clone.qualifiedName(), location, cloneFormat, catalog.qualify(source), lineage.sourceLocation(), lineage.sourceTableId(), lineage.sourceVersion());
        registry().pins().put(pin.key(), pin);
        boolean found = change(pin, table -> table.metadata().ref(pin.tag()) != null ? Optional.empty() : Optional.of(TableMetadata.buildFrom(table.metadata())
                                                                                                                      .setRef(pin.tag(), SnapshotRef.tagBuilder(table.atSnapshot(pin.snapshotId()).id()).maxRefAgeMs(Long.MAX_VALUE).build())
                                                                                                                      .build()));
        if (!found) {
            throw new TrinoException(DELTA_CLONE_SOURCE_CHANGED, "%s was dropped or replaced while it was being cloned. Run the statement again".formatted(pin.source()));
        }
    }

    /**
     * Runs work on the table in a folder, and then releases the tags that it doesn't need. What can't be released is left to maintain_clones.
     */
    public void thenRelease(StoragePath location, Runnable work)
    {
        try {
            work.run();
        }
        catch (RuntimeException e) {
            if (!Failures.isOutcomeUnknown(e)) {
                releaseUnneeded(location);
            }
            throw e;
        }
        releaseUnneeded(location);
    }

    /**
     * Logs a failure.
     */
    public void releaseUnneeded(StoragePath location)
    {
        try {
            registry().pins().startingWith(Registry.keyOf(location)).values().forEach(this::releaseIfUnneeded);
        }
        catch (TrinoException e) {
            log.warn(e, "Could not release the snapshots that %s had pinned", location);
        }
    }

    public void releaseIfUnneeded(SnapshotPin pin)
    {
        if (isPendingOrNeeded(pin)) {
            return;
        }
        // A clone that starts now waits for this marker, and so can't rely on the tag while it goes
        try (Cleanup _ = catalog.registries().beginCleanup(session.getIdentity(), pin.location())) {
            if (!isPendingOrNeeded(pin)) {
                release(pin);
            }
        }
    }

    // In this order: a clone commits before it withdraws its pending entry.
    private boolean isPendingOrNeeded(SnapshotPin pin)
    {
        return registry().pendingFor(pin.cloneName()).values().stream().anyMatch(pending -> pending.isLive() && pending.location().equals(pin.location())) || isNeeded(pin);
    }

    private void release(SnapshotPin pin)
    {
        boolean found = change(pin, table -> Optional.ofNullable(table.metadata().ref(pin.tag())).map(_ -> TableMetadata.buildFrom(table.metadata()).removeRef(pin.tag()).build()));
        // Otherwise it may be in the metastore of another catalog that shares the registry
        if (found || registry().isKnownEmpty(pin.sourceLocation())) {
            registry().pins().delete(pin.key());
        }
    }

    private boolean isNeeded(SnapshotPin pin)
    {
        if (pin.cloneFormat() == SourceFormat.DELTA) {
            return registry().cloneAt(pin.location()).filter(entry -> !entry.names().isEmpty())
                    .flatMap(_ -> registry().log(pin.location()).findLatest())
                    .filter(clone -> asksFor(pin, Lineage.of(clone), clone.definition().metadata().configuration()) && Detacher.borrows(clone))
                    .isPresent();
        }
        return registry().icebergCloneAt(pin.location())
                .map(entry -> tables().findAgain(entry.name().inCatalog(), entry.location(), entry.tableId())
                        .map(IcebergTables.Named::table)
                        .map(clone -> asksFor(pin, IcebergLineage.of(clone), clone.metadata().properties()) && IcebergHealth.borrows(clone))
                        // It has been moved to another schema, or unregistered
                        .orElseGet(() -> !MetadataFiles.latest(registry().storage(), pin.location()).isEmpty()))
                .orElse(false);
    }

    private static boolean asksFor(SnapshotPin pin, Optional<Lineage> lineage, Map<String, String> properties)
    {
        return properties.containsKey(SnapshotPin.WANTED)
                && lineage.filter(found -> found.sourceTableId().equals(pin.sourceTableId()) && found.sourceVersion() == pin.snapshotId()).isPresent();
    }

    /**
     * @param change empty if there is nothing to do
     * @return false if the source can't be found
     */
    private boolean change(SnapshotPin pin, Function<IcebergTable, Optional<TableMetadata>> change)
    {
        for (int attempt = 0; attempt < MAX_TRIES; attempt++) {
            Optional<IcebergTables.Named> source = tables().findAgain(pin.source().inCatalog(), pin.sourceLocation(), pin.sourceTableId());
            if (source.isEmpty()) {
                return false;
            }
            Optional<TableMetadata> next = change.apply(source.get().table());
            if (next.isEmpty() || tables().commit(source.get().name(), source.get().table(), next.get(), Optional.empty())) {
                return true;
            }
        }
        throw new TrinoException(TRANSACTION_CONFLICT, "Other commits to %s got in first %s times while its tag %s was being changed. Run the statement again".formatted(pin.source(), MAX_TRIES, pin.tag()));
    }

    private Registry registry()
    {
        return catalog.registry(session);
    }

    private IcebergTables tables()
    {
        return new IcebergTables(session, catalog);
    }
}
