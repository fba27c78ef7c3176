package io.deltaclone.protect;

import com.google.common.collect.ImmutableSet;
import io.deltaclone.storage.StoragePath;
import io.deltaclone.table.TableName;
import io.deltaclone.table.lineage.CloneKind;

import java.util.Set;
import java.util.stream.Stream;

import static java.util.Objects.requireNonNull;

/**
 * The registry's record of a clone that is an Iceberg table. Its lineage is in its table properties.
 *
 * @param name the one that it had when it was last cloned or refreshed
 * @param managed whether expiry deletes its folder
 * @param borrowsFrom every folder that it has ever borrowed from
 */
public record IcebergCloneEntry(StoragePath location, TableName name, String tableId, boolean managed, CloneKind kind, String source, Set<StoragePath> borrowsFrom)
{
    public IcebergCloneEntry
    {
        Stream.of(location, name, tableId, kind, source).forEach(field -> requireNonNull(field, "a field is missing"));
        borrowsFrom = ImmutableSet.copyOf(borrowsFrom);
    }

    public IcebergCloneEntry withTableId(String tableId)
    {
        return new IcebergCloneEntry(location, name, tableId, managed, kind, source, borrowsFrom);
    }
}
