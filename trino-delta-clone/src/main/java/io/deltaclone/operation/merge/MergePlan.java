package io.deltaclone.operation.merge;

import io.deltaclone.operation.merge.row.RowEdits;
import io.deltaclone.operation.merge.side.Sides;
import io.deltaclone.table.action.DomainMetadata;
import io.deltaclone.table.definition.TableDefinition;

import java.util.List;

/**
 * One merge, decided but not begun: it has no conflict, and nothing has been written.
 *
 * @param definition the target's, after the merge
 * @param changesRows false if the files only hold the same rows in another way
 * @param byKey whether a row that the target gains meanwhile could be a conflict
 */
public record MergePlan(
        Sides sides,
        TableDefinition definition,
        List<DomainMetadata> domains,
        FileMerge files,
        RowEdits rows,
        boolean changesRows,
        boolean byKey)
{
    public boolean changesDefinition()
    {
        return !definition.equals(sides.into()) || !domains.isEmpty();
    }

    public boolean adds()
    {
        return files.added().files() > 0 || rows.adds();
    }

    public boolean removes()
    {
        return files.removed().files() > 0 || rows.removes();
    }

    public boolean isEmpty()
    {
        return !changesDefinition() && !adds() && !removes();
    }

    public MergePlan withDefinition(TableDefinition other)
    {
        return new MergePlan(sides, other, domains, files, rows, changesRows, byKey);
    }
}
