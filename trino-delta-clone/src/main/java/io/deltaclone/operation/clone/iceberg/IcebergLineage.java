package io.deltaclone.operation.clone.iceberg;

import com.google.common.collect.Maps;
import io.deltaclone.format.iceberg.IcebergTable;
import io.deltaclone.operation.clone.CloneCatalog;
import io.deltaclone.protect.EntryFolder;
import io.deltaclone.table.definition.PropertyChanges;
import io.deltaclone.table.lineage.ForeignTable;
import io.deltaclone.table.lineage.Lineage;
import org.apache.iceberg.DataOperations;
import org.apache.iceberg.Snapshot;
import org.apache.iceberg.TableMetadata;

import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;

/**
 * The {@code clone.*} properties of an Iceberg clone. They are a Delta clone's, with a snapshot id for each version.
 */
final class IcebergLineage
{
    /**
     * A digest of the definition that the clone was given.
     */
    static final String DEFINITION = "clone.definition";

    private IcebergLineage() {}

    static Optional<Lineage> of(IcebergTable table)
    {
        return Lineage.of(table.id(), table.metadata().properties(), table.root());
    }

    static Optional<Instant> expiry(IcebergTable table)
    {
        return Lineage.expiry(table.id(), table.metadata().properties(), table.root());
    }

    static ForeignTable source(Lineage lineage, CloneCatalog catalog)
    {
        return lineage.foreignOrigin(catalog.name()).orElseThrow();
    }

    static String digest(List<Integer> definitionIds, Map<String, String> properties)
    {
        return EntryFolder.keyOf(definitionIds.toString(), new TreeMap<>(Maps.filterKeys(properties, key -> !PropertyChanges.isLineage(key))).toString());
    }

    /**
     * A phrase that describes a change that the clone's source lacks; empty if there is none. Compaction doesn't count.
     */
    static Optional<String> ownChange(IcebergTable clone, Lineage lineage)
    {
        TableMetadata table = clone.metadata();
        if (!digest(List.of(table.currentSchemaId(), table.defaultSpecId(), table.defaultSortOrderId()), table.properties()).equals(table.properties().get(DEFINITION))) {
            return Optional.of("its schema, partitioning or properties have changed");
        }
        long id = clone.current().id();
        while (id != lineage.baseVersion()) {
            Snapshot snapshot = table.snapshot(id);
            if (snapshot == null) {
                return Optional.of("its snapshots no longer reach back to %s, so it may have changes".formatted(lineage.baseVersion()));
            }
            if (!DataOperations.REPLACE.equals(snapshot.operation()) || snapshot.parentId() == null) {
                return Optional.of("its snapshot %s changed rows".formatted(id));
            }
            id = snapshot.parentId();
        }
        return Optional.empty();
    }
}
