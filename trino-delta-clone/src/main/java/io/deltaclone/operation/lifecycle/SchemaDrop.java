package io.deltaclone.operation.lifecycle;

import io.airlift.log.Logger;
import io.deltaclone.error.Failures;
import io.deltaclone.operation.lineage.SchemaManifests;
import io.deltaclone.protect.CloneCatalog;
import io.deltaclone.protect.registry.SchemaRecord;
import io.deltaclone.storage.Storage;
import io.deltaclone.storage.StoragePath;
import io.deltaclone.storage.TableFolders;
import io.trino.spi.TrinoException;
import io.trino.spi.connector.ConnectorSession;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.Optional;

/**
 * Drops a schema's entry, with its empty folder and what the registry says of its origin.
 */
public record SchemaDrop(ConnectorSession session, CloneCatalog catalog)
{
    private static final Logger log = Logger.get(SchemaDrop.class);

    /**
     * Comes before the schema's first table goes, or a publish could take the missing tables for ones that it is to drop.
     */
    public void forgetOrigin(String schema)
    {
        Failures.tolerate("forget the origin of", schema, () -> catalog.schemaRecord(session, schema).delete());
    }

    /**
     * @return false if the schema holds anything
     */
    public boolean dropIfEmpty(String schema)
    {
        // Glue drops a schema with whatever is in it, so a cached listing will not do
        catalog.tables().forgetCached(session);
        if (!catalog.tables().listRelations(session, schema).isEmpty()) {
            return false;
        }
        SchemaRecord origin = catalog.schemaRecord(session, schema);
        dropEmptied(schema);
        origin.delete();
        return true;
    }

    public void dropEmptied(String schema)
    {
        Optional<StoragePath> folder = reachableFolder(schema);
        String key = catalog.schemaKey(session, schema);
        catalog.tables().dropSchema(session, schema);
        Failures.tolerate("forget the marks of", schema, () -> catalog.registry(session).clonedSchema(key).deleteMarks());
        folder.ifPresent(path -> Failures.tolerate("delete the manifest in", path, () ->
                new SchemaManifests(session, catalog, path).delete(schema)));
        folder.ifPresent(path -> deleteIfWithoutFiles(catalog.storage(session), path));
    }

    private Optional<StoragePath> reachableFolder(String schema)
    {
        try {
            return catalog.tables().schemaLocation(session, schema);
        }
        catch (TrinoException e) {
            log.debug(e, "Can't reach the folder of schema %s", schema);
            return Optional.empty();
        }
    }

    private static void deleteIfWithoutFiles(Storage storage, StoragePath folder)
    {
        try {
            storage.checkAllowed(folder);
            if (!TableFolders.holdsFiles(storage, folder)) {
                storage.deleteEmptyFolders(folder);
            }
        }
        catch (IOException | UncheckedIOException | TrinoException e) {
            log.warn(e, "Can't remove the empty folder %s of a dropped schema", folder);
        }
    }
}
