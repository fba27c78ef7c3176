package io.deltaclone.operation.merge.row;

import io.deltaclone.operation.merge.side.Role;
import io.deltaclone.operation.merge.side.Side;
import io.deltaclone.scan.diff.ChangedRows;
import io.deltaclone.scan.skipping.DataFile;

import java.util.Optional;
import java.util.Set;

/**
 * Rows of one file, and the sides for which they count.
 *
 * @param number its place among the parts of a {@link Scope}
 * @param side the one with whose columns it is read
 */
record Part(int number, Side side, ChangedRows rows, Set<Role> roles)
{
    /**
     * A file that is read outside any scope, and so counts for no side.
     */
    static Part alone(Side side, DataFile file)
    {
        return new Part(0, side, allRows(side, file), Set.of());
    }

    static ChangedRows allRows(Side side, DataFile file)
    {
        return new ChangedRows(true, side.root(), file, Optional.empty());
    }

    /**
     * Whether these rows tell the incoming side from the base.
     */
    boolean isChange()
    {
        return roles.contains(Role.BASE) != roles.contains(Role.INCOMING);
    }
}
