package io.deltaclone.catalog;

import io.deltaclone.storage.RealPaths;
import io.deltaclone.storage.Storage;
import io.deltaclone.storage.StoragePath;
import io.trino.spi.connector.ConnectorSession;
import io.trino.spi.connector.SchemaTableName;

import java.time.Instant;
import java.util.HashMap;
import java.util.HashSet;
import java.util.Map;
import java.util.Optional;
import java.util.Set;

/**
 * Tells whether any table of a catalog lies in a folder. That takes a look at every table, so it is done once, and only when asked. Not
 * thread-safe.
 */
public final class FolderUsers
{
    private final ConnectorSession session;
    private final TableCatalog tables;
    private final RealPaths realPaths;
    private Optional<Instant> lookedAt = Optional.empty();
    private final Map<StoragePath, SchemaTableName> names = new HashMap<>();

    public FolderUsers(ConnectorSession session, TableCatalog tables, Storage storage)
    {
        this.session = session;
        this.tables = tables;
        this.realPaths = new RealPaths(storage);
    }

    /**
     * @param notBefore the answer rests on a look that began no earlier than this
     */
    public Optional<SchemaTableName> find(StoragePath location, Instant notBefore)
    {
        StoragePath folder = realPaths.of(location);
        boolean stale = lookedAt.filter(time -> !time.isBefore(notBefore)).isEmpty();
        if (stale || (names.containsKey(folder) && !realFolderOf(names.get(folder)).equals(Optional.of(folder)))) {
            look();
        }
        return Optional.ofNullable(names.get(folder));
    }

    private void look()
    {
        Instant start = Instant.now();
        lookedAt = Optional.empty();
        names.clear();
        tables.forgetCached(session);
        // A table that is renamed during the look may be missed under both names, so a second round takes the names that are new
        Set<SchemaTableName> seen = new HashSet<>();
        for (int round = 0; round < 2; round++) {
            for (String schema : tables.listSchemas(session)) {
                for (SchemaTableName name : tables.listRelations(session, schema).keySet()) {
                    if (seen.add(name)) {
                        realFolderOf(name).ifPresent(folder -> names.put(folder, name));
                    }
                }
            }
        }
        tables.unlistedFolders(session).forEach((folder, name) -> names.putIfAbsent(realPaths.of(folder), name));
        lookedAt = Optional.of(start);
    }

    private Optional<StoragePath> realFolderOf(SchemaTableName name)
    {
        return tables.folderOf(session, name).map(realPaths::of);
    }
}
