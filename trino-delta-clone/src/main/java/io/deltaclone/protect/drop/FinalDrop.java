package io.deltaclone.protect.drop;

import io.deltaclone.catalog.CatalogTable;
import io.deltaclone.error.Failures;
import io.deltaclone.protect.Cleanup;
import io.deltaclone.protect.CloneCatalog;
import io.deltaclone.protect.pin.SnapshotPins;
import io.deltaclone.table.TableName;
import io.trino.spi.TrinoException;
import io.trino.spi.connector.ConnectorSession;

import java.time.Duration;
import java.time.Instant;
import java.util.Optional;

import static io.deltaclone.error.DeltaCloneErrorCode.DELTA_CLONE_FILES_IN_USE;
import static io.trino.spi.StandardErrorCode.NOT_SUPPORTED;

/**
 * The drop of a table whose catalog deletes the folder itself. No file can be kept back, so it is refused wherever one would have to be.
 *
 * @param cleanup keeps new clones from borrowing between the look at the claims and the drop
 */
record FinalDrop(Drops drops, Cleanup cleanup, CatalogTable table)
{
    /**
     * @return false if the cause has ceased to apply, so that the table stays
     */
    boolean run(Optional<Drops.Cause> cause, Duration retention)
    {
        ConnectorSession session = drops.session();
        CloneCatalog catalog = drops.catalog();
        TableName name = catalog.qualify(table.name());
        String why = "Can't drop %s: Unity Catalog manages it and would delete its files".formatted(name);
        if (!cleanup.deletable().isWholeFolder()) {
            throw new TrinoException(DELTA_CLONE_FILES_IN_USE, why + ", which a clone, a branch or a running statement needs. "
                    + "Detach or drop the clones that \"%s$clones\" lists first. ".formatted(table.name().getTableName())
                    + "A clone in system.dropped_tables needs them for as long as it can be undropped");
        }
        // Reading the clones takes time, and this drop can't be taken back once it turns out that a statement came in between
        if (!cause.map(Drops.Cause::applies).orElse(true)) {
            return false;
        }
        if (cause.isPresent() && (retention.isPositive() || drops.hasBranches(table) || cause.get().mayHoldOnlyCopy())) {
            throw new TrinoException(NOT_SUPPORTED, why + ", so that this %s could not be undone. ".formatted(cause.get().operation())
                    + "Keep what you need in a deep_clone, and then use DROP TABLE");
        }
        if (retention.isPositive()) {
            throw new TrinoException(NOT_SUPPORTED, why + ", so that it could not be undropped. "
                    + "Keep what you need in a deep_clone, and then drop it with the session property drop_retention at 0s");
        }
        cleanup.checkHeld();
        // Otherwise the table may have been renamed instead, and need its claims
        if (catalog.tables().dropTable(session, table) || catalog.folderUsers(session).find(table.location(), Instant.now()).isEmpty()) {
            Failures.tolerate("drop the branches of", name, () -> new BranchDrops(drops).dropAllOf(table));
            Failures.tolerate("take back the claims of", name, () -> catalog.registry(session).forget(table.location()));
            new SnapshotPins(session, catalog).releaseUnneeded(table.location());
        }
        return true;
    }
}
