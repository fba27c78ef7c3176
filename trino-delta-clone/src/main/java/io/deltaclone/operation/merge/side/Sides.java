package io.deltaclone.operation.merge.side;

import io.deltaclone.table.definition.ColumnIds;
import io.deltaclone.table.definition.TableDefinition;

import java.util.Set;

/**
 * What is to be merged: the target gets what the incoming side has changed since the base.
 *
 * @param into the definition to which the incoming changes are applied
 * @param overridden the properties that a clone has set for itself alone
 * @param lastSharedId the highest column id from before the sides parted. Each may have given a higher one to another field
 */
public record Sides(Side base, Side incoming, Side target, TableDefinition into, Set<String> overridden, Wording wording, int lastSharedId)
{
    public Sides(Side base, Side incoming, Side target, TableDefinition into, Set<String> overridden, Wording wording)
    {
        this(base, incoming, target, into, overridden, wording, ColumnIds.highest(base.definition().metadata()));
    }

    public Side side(Role role)
    {
        return switch (role) {
            case BASE -> base;
            case INCOMING -> incoming;
            case TARGET -> target;
        };
    }

    public Sides with(Side base, Side incoming, Side target)
    {
        return new Sides(base, incoming, target, into, overridden, wording, lastSharedId);
    }
}
