package io.deltaclone.operation.merge.side;

import io.deltaclone.table.definition.TableDefinition;

import java.util.Set;

/**
 * What is to be merged: the target gets what the incoming side has changed since the base.
 *
 * @param into the definition to which the incoming changes are applied
 * @param overridden the properties that a clone has set for itself alone
 */
public record Sides(Side base, Side incoming, Side target, TableDefinition into, Set<String> overridden, Wording wording)
{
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
        return new Sides(base, incoming, target, into, overridden, wording);
    }
}
