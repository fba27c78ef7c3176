package io.deltaclone.operation.clone;

import io.deltaclone.catalog.CatalogTable;
import io.deltaclone.format.delta.Snapshot;
import io.deltaclone.protect.PendingClone;
import io.deltaclone.protect.SnapshotPin;
import io.deltaclone.table.definition.TableDefinition;
import io.deltaclone.table.definition.TableSetting;
import io.deltaclone.table.lineage.CloneKind;
import io.deltaclone.table.lineage.Lineage;

import java.util.Optional;

/**
 * One clone, decided but not begun: every check that needs no file list has passed, and nothing has been written.
 *
 * @param existing the table that the folder holds, to be replaced
 * @param registered whether the catalog has its entry already
 * @param adopted whether an earlier try may have left files in the folder
 * @param statement identifies the request, see {@link PendingClone}
 */
record ClonePlan(
        CloneSource source,
        CloneTarget target,
        CatalogTable table,
        Optional<Snapshot> existing,
        boolean registered,
        boolean adopted,
        CloneMode mode,
        CloneKind kind,
        TableDefinition definition,
        String statement)
{
    /**
     * Whether a table is being put back from itself or from one of its descendants.
     */
    boolean isRestore()
    {
        return existing.filter(table -> source.selfAndAncestors().contains(table.tableId())).isPresent();
    }

    /**
     * Then every file needs row ids, those that stay too.
     */
    boolean startsRowTracking()
    {
        return definition.setting(TableSetting.ROW_TRACKING) && existing.filter(table -> !table.definition().setting(TableSetting.ROW_TRACKING)).isPresent();
    }

    /**
     * The lineage whose source version is to be pinned.
     */
    Optional<Lineage> toPin()
    {
        return Lineage.of(definition.metadata().id(), definition.metadata().configuration(), table.location()).filter(_ -> definition.metadata().configuration().containsKey(SnapshotPin.WANTED));
    }

    boolean repartitions()
    {
        return existing.filter(table -> !table.definition().partitionFields().equals(definition.partitionFields())).isPresent();
    }

    boolean keepsLineage()
    {
        return existing.filter(table -> keepsLineage(source, table)).isPresent();
    }

    /**
     * True of a restore, unless the target's own source has been rebuilt from it: then it goes on following that name.
     */
    static boolean keepsLineage(CloneSource source, Snapshot target)
    {
        boolean rebuiltSource = !source.table().tableId().equals(target.tableId())
                && Lineage.of(target).filter(lineage -> lineage.source().equals(source.displayName())).isPresent();
        return source.selfAndAncestors().contains(target.tableId()) && !rebuiltSource;
    }
}
