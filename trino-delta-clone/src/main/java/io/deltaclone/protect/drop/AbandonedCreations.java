package io.deltaclone.protect.drop;

import io.deltaclone.catalog.CatalogTable;
import io.deltaclone.catalog.FolderUsers;
import io.deltaclone.catalog.OpenDeltaTable;
import io.deltaclone.error.Failures;
import io.deltaclone.protect.Cleanup;
import io.deltaclone.protect.CloneCatalog;
import io.deltaclone.protect.entry.Attempt;
import io.deltaclone.protect.entry.DroppedTable;
import io.deltaclone.protect.entry.DroppedTable.State;
import io.deltaclone.protect.registry.Registry;
import io.deltaclone.storage.StoragePath;
import io.deltaclone.storage.TableFolders;
import io.deltaclone.table.lineage.SourceFormat;
import io.trino.spi.connector.ConnectorSession;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.time.Instant;
import java.util.Optional;
import java.util.stream.Stream;

/**
 * Clears away the folder and the claims of a job that set out to make a table, and has ended without one.
 */
public record AbandonedCreations(ConnectorSession session, CloneCatalog catalog, Runnable checkCancelled)
{
    /**
     * @param sourceIsThere whether the source is known to hold all that the job copied, as it is just after a lost race
     */
    public void clear(String key, Attempt attempt, FolderUsers users, boolean sourceIsThere)
    {
        Registry registry = catalog.registry(session);
        try (Cleanup cleanup = catalog.leases().beginNameChange(session.getIdentity(), attempt.location(), checkCancelled)) {
            // The same statement may have been run again, and be going on in this folder or have finished there
            if (cleanup.hasRunningJob() || registry.attempts().find(key).isEmpty()) {
                return;
            }
            clearFolder(registry, cleanup, attempt, users, sourceIsThere);
            registry.attempts().delete(key);
        }
        catch (IOException | UncheckedIOException e) {
            throw Failures.ofStorage("clear", attempt.location(), e);
        }
    }

    private void clearFolder(Registry registry, Cleanup cleanup, Attempt attempt, FolderUsers users, boolean sourceIsThere)
            throws IOException
    {
        StoragePath location = attempt.location();
        DroppedTable table = new DroppedTable(
                attempt.target(),
                location,
                true,
                Optional.empty(),
                Optional.empty(),
                Optional.empty(),
                "abandon",
                Optional.of(attempt.user()),
                Instant.now(),
                Optional.empty(),
                State.DELETING);
        DroppedFolder folder = new DroppedFolder(registry, cleanup, table);
        boolean described = !folder.description().isEmpty();
        boolean becameTable = catalog.tables().standsFor(session, attempt.target().inCatalog(), location)
                || !registry.dropsAt(location).isEmpty()
                || (described && users.find(location, Instant.now()).isPresent());
        if (becameTable) {
            return;
        }
        Optional<OpenDeltaTable> committed = registry.log(location).findLatest()
                .map(snapshot -> new OpenDeltaTable(new CatalogTable(attempt.target().inCatalog(), location, true), snapshot));
        boolean untouched = Stream.of(SourceFormat.DELTA, SourceFormat.ICEBERG)
                .anyMatch(format -> JobFiles.areAllIn(registry.storage(), location, format));
        if (!untouched || !committed.map(found -> found.tableId().equals(attempt.tableId()) && found.isAsCloned()).orElse(true)) {
            // The folder is in other use by now
            if (!described) {
                registry.forget(location);
            }
            return;
        }
        if (!sourceIsThere && committed.isPresent() && TableFolders.holdsData(registry.storage(), location)) {
            new DroppedFolder(registry, cleanup, table.recoverableFor(Drops.GRACE)).record(State.RECOVERABLE);
            return;
        }
        folder.dispose(false);
    }
}
