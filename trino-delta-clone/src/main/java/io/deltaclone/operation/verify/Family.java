package io.deltaclone.operation.verify;

import com.google.common.collect.Sets;
import io.deltaclone.format.delta.Snapshot;
import io.deltaclone.storage.StoragePath;
import io.deltaclone.table.lineage.Lineage;

import java.util.Optional;
import java.util.Set;

/**
 * What a table's own log says of where its files may also lie.
 *
 * @param ids of the table and of all that it descends from
 */
public record Family(StoragePath root, Set<String> ids, Optional<StoragePath> source)
{
    static Family of(Snapshot table)
    {
        Optional<Lineage> lineage = Lineage.of(table);
        Set<String> ids = Sets.union(Set.of(table.tableId()), lineage.map(Lineage::ancestors).orElse(Set.of()));
        return new Family(table.root(), Set.copyOf(ids), lineage.map(Lineage::sourceLocation));
    }
}
