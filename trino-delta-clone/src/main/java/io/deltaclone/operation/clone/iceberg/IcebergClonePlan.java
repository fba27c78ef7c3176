package io.deltaclone.operation.clone.iceberg;

import com.google.common.collect.Maps;
import io.deltaclone.catalog.CatalogTable;
import io.deltaclone.format.iceberg.CloneMetadata;
import io.deltaclone.format.iceberg.IcebergTable;
import io.deltaclone.operation.clone.CloneMode;
import io.deltaclone.operation.clone.CloneTarget;
import io.deltaclone.protect.PendingClone;
import io.deltaclone.protect.SnapshotPin;
import io.deltaclone.table.lineage.CloneKind;
import io.deltaclone.table.lineage.Lineage;

import java.util.Map;
import java.util.Optional;

/**
 * One Iceberg clone, decided but not begun.
 *
 * @param existing the table to be replaced
 * @param adopted whether the folder may hold copies already
 * @param statement identifies the request, see {@link PendingClone}
 * @param properties the clone's, its lineage among them
 */
record IcebergClonePlan(
        IcebergSource source,
        CloneTarget target,
        CatalogTable table,
        Optional<IcebergTable> existing,
        boolean adopted,
        CloneMode mode,
        String statement,
        CloneMetadata metadata,
        Lineage lineage,
        Map<String, String> properties)
{
    CloneKind kind()
    {
        return lineage.kind();
    }

    long snapshotId()
    {
        return lineage.baseVersion();
    }

    boolean pinsSnapshot()
    {
        return properties.containsKey(SnapshotPin.WANTED);
    }

    /**
     * Whether the target is all that it would become. A replace of a deep clone also looks for lost files, so it always has work.
     */
    boolean isDone()
    {
        Map<String, String> wanted = Maps.filterKeys(properties, key -> !key.equals(Lineage.BASE_VERSION));
        return (mode == CloneMode.REFRESH || kind().borrows()) && existing
                .filter(clone -> wanted.equals(Maps.filterKeys(clone.metadata().properties(), key -> !key.equals(Lineage.BASE_VERSION))))
                .filter(clone -> IcebergLineage.of(clone).flatMap(before -> IcebergLineage.ownChange(clone, before)).isEmpty())
                .isPresent();
    }
}
