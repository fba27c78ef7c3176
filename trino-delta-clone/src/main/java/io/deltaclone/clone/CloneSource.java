package io.deltaclone.clone;

import com.google.common.collect.Sets;
import io.deltaclone.log.Snapshot;
import io.deltaclone.log.feature.Protocols;
import io.deltaclone.registry.TableName;
import io.deltaclone.storage.StoragePath;
import io.trino.spi.connector.SchemaTableName;

import java.util.Optional;
import java.util.Set;

/**
 * The version of a table that is to be cloned.
 *
 * @param name empty if it was given by location
 * @param pinned whether the user chose the version, rather than taking the latest
 */
public record CloneSource(CloneCatalog catalog, Optional<SchemaTableName> name, Snapshot snapshot, boolean pinned, Set<String> ancestors)
{
    public CloneSource
    {
        Protocols.checkWritable(snapshot.definition().protocol(), snapshot.root(), "clone");
    }

    public StoragePath root()
    {
        return snapshot.root();
    }

    public String displayName()
    {
        return name.map(catalog::qualify).map(TableName::toString).orElseGet(root()::toString);
    }

    /**
     * The ids of this table and of all that it descends from.
     */
    Set<String> selfAndAncestors()
    {
        return Sets.union(Set.of(snapshot.tableId()), ancestors);
    }
}
