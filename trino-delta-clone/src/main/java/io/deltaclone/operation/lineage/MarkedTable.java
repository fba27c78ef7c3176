package io.deltaclone.operation.lineage;

import com.google.common.collect.ImmutableSet;
import io.deltaclone.catalog.OpenTable;
import io.deltaclone.protect.CloneCatalog;
import io.deltaclone.protect.registry.SchemaRecord;
import io.deltaclone.storage.Memo;
import io.deltaclone.table.BranchName;
import io.deltaclone.table.lineage.LastingMarks;
import io.deltaclone.table.lineage.LastingMarks.Mark;
import io.trino.spi.TrinoException;
import io.trino.spi.connector.ConnectorSession;
import io.trino.spi.connector.SchemaTableName;

import java.util.List;
import java.util.Optional;
import java.util.Set;

import static io.deltaclone.error.DeltaCloneErrorCode.DELTA_CLONE_MARKED;
import static java.util.Collections.disjoint;

/**
 * Holds the rules of {@link LastingMarks}, for one of the two tables between which rows are to pass.
 *
 * @param identities all that a mark may know the table by
 * @param marks its own, and those of its name
 */
public record MarkedTable(String displayName, Set<String> identities, LastingMarks marks)
{
    /**
     * @param table empty if the name is free
     */
    public static MarkedTable of(ConnectorSession session, CloneCatalog catalog, SchemaTableName name, Optional<? extends OpenTable> table)
    {
        return of(catalog, name, table, ofName(session, catalog, name, Memo.NONE));
    }

    public static MarkedTable of(CloneCatalog catalog, SchemaTableName name, Optional<? extends OpenTable> table, LastingMarks ofName)
    {
        String qualified = catalog.qualify(name).toString();
        return new MarkedTable(
                qualified,
                table.<Set<String>>map(open -> ImmutableSet.of(qualified, open.tableId(), open.root().canonical())).orElse(Set.of()),
                table.map(open -> LastingMarks.of(open.properties())).orElse(LastingMarks.NONE).plus(ofName));
    }

    public static LastingMarks ofName(ConnectorSession session, CloneCatalog catalog, SchemaTableName name, Memo memo)
    {
        return catalog.schemaRecord(session, name.getSchemaName()).marksOf(name.getTableName(), memo);
    }

    /**
     * Comes before the commit that marks a table, so that in a cloned schema the marks outlive a rebuild under that name.
     */
    public static void remember(ConnectorSession session, CloneCatalog catalog, SchemaTableName name, LastingMarks marks)
    {
        if (marks.isEmpty() || BranchName.parse(name).isPresent()) {
            return;
        }
        SchemaRecord schema = catalog.schemaRecord(session, name.getSchemaName());
        if (schema.read().origin().isPresent()) {
            schema.mark(name.getTableName(), marks);
        }
    }

    public void checkMayReplace(MarkedTable target)
    {
        for (Mark mark : List.of(Mark.PURGED, Mark.FILTERED)) {
            if (guards(mark, target)) {
                String remedy = mark == Mark.FILTERED
                        ? "It has only some of the partitions. Bring its rows over by publish_clone, INSERT or MERGE"
                        : "Make a deep_clone of it under a new name, and swap the names by RENAME TO";
                throw new TrinoException(DELTA_CLONE_MARKED, ("Can't replace or restore %s from %s: that is a %s clone of it, or comes "
                        + "from one, so rows could be lost. %s").formatted(target.displayName, displayName, mark.label(), remedy));
            }
        }
    }

    /**
     * For a cloned schema's name that has lost its table, before that is passed on to the source.
     */
    public void checkMayPrune(MarkedTable target)
    {
        if (guards(Mark.FILTERED, target)) {
            throw new TrinoException(DELTA_CLONE_MARKED, ("Can't drop %s in the name of %s, which was a filtered clone and never had all "
                    + "its partitions. Leave out prune; or, if the whole table is to go, drop it yourself")
                    .formatted(target.displayName, displayName));
        }
    }

    public void checkMayPublishTo(MarkedTable target)
    {
        if (!marks.beyond(Mark.PURGED, target.marks).isEmpty()) {
            throw new TrinoException(DELTA_CLONE_MARKED, ("Can't publish %s to %s: it is a purged clone, or comes from one, and its rows "
                    + "may be masked. Make the change in a new clone of the source, or in the source itself")
                    .formatted(displayName, target.displayName));
        }
    }

    public void checkMayRefreshFrom(MarkedTable source)
    {
        if (guards(Mark.MASKED, source)) {
            throw new TrinoException(DELTA_CLONE_MARKED, ("Can't refresh %s from %s: it was purged with changes of its own, and a refresh "
                    + "would bring back the rows that the purge removed. Make a new clone, and change and purge that")
                    .formatted(displayName, source.displayName));
        }
    }

    private boolean guards(Mark mark, MarkedTable other)
    {
        return !disjoint(marks.beyond(mark, other.marks), other.identities);
    }
}
