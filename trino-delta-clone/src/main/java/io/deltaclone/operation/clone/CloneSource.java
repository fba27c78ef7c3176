package io.deltaclone.operation.clone;

import com.google.common.collect.Sets;
import io.deltaclone.format.delta.Snapshot;
import io.deltaclone.storage.StoragePath;
import io.deltaclone.table.TableName;
import io.deltaclone.table.TableVersion;
import io.deltaclone.table.definition.Protocols;
import io.deltaclone.table.lineage.SourceFormat;
import io.trino.spi.connector.SchemaTableName;

import java.util.Optional;
import java.util.Set;

/**
 * The version of a table that is to be cloned.
 *
 * @param name empty if it was given by location
 * @param table a {@link Snapshot} or a {@link ForeignVersion}
 * @param pinned whether the user chose the version, rather than taking the latest
 */
public record CloneSource(CloneCatalog catalog, Optional<SchemaTableName> name, TableVersion table, boolean pinned, Set<String> ancestors)
        implements AutoCloseable
{
    public CloneSource
    {
        Protocols.checkWritable(table.definition().protocol(), table.root(), "clone");
    }

    public StoragePath root()
    {
        return table.root();
    }

    public SourceFormat format()
    {
        return table instanceof ForeignVersion foreign ? foreign.format() : SourceFormat.DELTA;
    }

    /**
     * Empty unless the source is Delta.
     */
    public Optional<Snapshot> snapshot()
    {
        return table instanceof Snapshot snapshot ? Optional.of(snapshot) : Optional.empty();
    }

    public String displayName()
    {
        return name.map(catalog::qualify).map(TableName::toString).orElseGet(root()::toString);
    }

    @Override
    public void close()
    {
        if (table instanceof ForeignVersion foreign) {
            foreign.close();
        }
    }

    Set<StoragePath> folders()
    {
        return table instanceof ForeignVersion foreign ? foreign.folders() : Set.of(root());
    }

    /**
     * The ids of this table and of all that it descends from.
     */
    Set<String> selfAndAncestors()
    {
        return Sets.union(Set.of(table.tableId()), ancestors);
    }
}
