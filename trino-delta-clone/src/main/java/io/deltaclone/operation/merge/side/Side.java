package io.deltaclone.operation.merge.side;

import io.deltaclone.format.delta.Snapshot;
import io.deltaclone.scan.diff.SchemaFit;
import io.deltaclone.storage.StoragePath;
import io.deltaclone.table.action.Metadata;
import io.deltaclone.table.definition.TableDefinition;

import java.util.Optional;
import java.util.Set;

import static com.google.common.collect.ImmutableSet.toImmutableSet;

/**
 * One of the three versions in a merge.
 *
 * @param label names the side beside its rows
 * @param definition in the same terms as the other two, so that a clone's overrides are no difference
 * @param changesRows false if it is known to have the base's rows, in whatever files
 * @param byPosition whether its columns stand for the others' by their places, as between tables that share no history
 */
public record Side(String label, Snapshot table, TableDefinition definition, boolean changesRows, boolean byPosition)
{
    public Side(String label, Snapshot table, TableDefinition definition, boolean changesRows)
    {
        this(label, table, definition, changesRows, false);
    }

    public static Side base(String label, Snapshot table, TableDefinition definition)
    {
        return new Side(label, table, definition, false);
    }

    public StoragePath root()
    {
        return table.root();
    }

    public Side withBaseRows()
    {
        return base(label, table, definition);
    }

    /**
     * Of its columns and all fields within them.
     */
    public Set<String> physicalNames()
    {
        return physicalNames(definition);
    }

    public static Set<String> physicalNames(TableDefinition definition)
    {
        return definition.schema().allFields().map(field -> field.physicalName(definition.mapping())).collect(toImmutableSet());
    }

    /**
     * What to read this side's files with, to get rows with the given columns.
     */
    public TableDefinition readAs(TableDefinition wanted)
    {
        if (byPosition) {
            return definition;
        }
        return definition.schema().equals(wanted.schema()) && definition.mapping() == wanted.mapping()
                ? wanted
                : SchemaFit.blindToExtraColumns(definition, wanted);
    }

    public boolean fits(TableDefinition wanted)
    {
        // The three are versions of one table, in which a column that one has dropped is meant to be gone
        Metadata asOneTable = definition.metadata().withIdentity(wanted.metadata().id(), Optional.empty());
        return SchemaFit.fits(new TableDefinition(definition.protocol(), asOneTable), readAs(wanted));
    }
}
