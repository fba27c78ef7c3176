package io.deltaclone.format.delta.json;

import io.deltaclone.table.definition.TableDefinition;
import io.deltaclone.table.file.FileQuery;

import java.util.EnumSet;
import java.util.Optional;
import java.util.Set;

/**
 * What to read from a log file. Only {@code kinds} is binding; {@code files} says what may be left out of the adds.
 *
 * @param table needed to read statistics, and to use the hint
 */
public record ActionQuery(Set<ActionKind> kinds, FileQuery files, Optional<TableDefinition> table)
{
    public static ActionQuery of(ActionKind first, ActionKind... others)
    {
        return new ActionQuery(EnumSet.of(first, others), FileQuery.WITHOUT_STATS, Optional.empty());
    }

    public ActionQuery withKinds(Set<ActionKind> kinds)
    {
        return new ActionQuery(kinds, files, table);
    }

    public ActionQuery withSidecars()
    {
        Set<ActionKind> more = EnumSet.of(ActionKind.SIDECAR);
        more.addAll(kinds);
        return withKinds(more);
    }
}
