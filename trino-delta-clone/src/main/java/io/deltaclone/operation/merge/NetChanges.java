package io.deltaclone.operation.merge;

import io.deltaclone.format.delta.Snapshot;
import io.deltaclone.operation.call.Call;
import io.deltaclone.operation.merge.row.NetRows;
import io.deltaclone.operation.merge.side.Side;
import io.deltaclone.operation.merge.side.Sides;
import io.deltaclone.operation.merge.side.Wording;
import io.deltaclone.table.FileComparison;
import io.deltaclone.table.definition.TableDefinition;
import io.deltaclone.table.schema.TrinoTypes;

import java.util.List;
import java.util.Set;
import java.util.function.Function;

import static io.deltaclone.error.DeltaCloneErrorCode.DELTA_CLONE_NOT_COMPARABLE;
import static java.util.Locale.ENGLISH;

/**
 * Compares the rows of tables or versions, wherever those rows have been moved.
 */
public record NetChanges(Call call, Merger merger)
{
    /**
     * For any two tables. Unless they have the same columns in the same order, no row of one is a row of the other.
     */
    public NetRows between(Snapshot before, Snapshot after)
    {
        if (!haveSameColumns(before, after)) {
            return new NetRows(count(after), count(before));
        }
        return compare(sides(before, after), after.definition());
    }

    /**
     * What the incoming side of a merge has changed.
     */
    public NetRows of(MergePlan plan)
    {
        Sides sides = plan.sides().with(plan.sides().base(), plan.sides().incoming(), plan.sides().incoming());
        if (!sides.incoming().changesRows()) {
            return NetRows.NONE;
        }
        return sides.base().fits(plan.definition()) && sides.incoming().fits(plan.definition())
                ? compare(sides, plan.definition())
                : new NetRows(count(sides.incoming().table()), count(sides.base().table()));
    }

    /**
     * In doubt they do.
     */
    public boolean differ(Snapshot before, Snapshot after)
    {
        if (before.root().equals(after.root()) && FileComparison.ofVersions(before, after).isEmpty()) {
            return false;
        }
        Sides sides = sides(before, after);
        return !haveSameColumns(before, after) || merger.hasOtherRows(call, sides, sides.incoming());
    }

    public long count(Snapshot table)
    {
        Sides sides = sides(table, table);
        return NetRows.count(merger.rowReader(call, sides), sides.incoming());
    }

    private NetRows compare(Sides sides, TableDefinition definition)
    {
        return Merger.needingFiles(sides, () -> NetRows.of(merger.rowReader(call, sides), sides, definition));
    }

    private static boolean haveSameColumns(Snapshot one, Snapshot other)
    {
        Function<Snapshot, List<List<?>>> columns = table -> table.definition().schema().fields().stream()
                .<List<?>>map(field -> List.of(field.name().toLowerCase(ENGLISH), TrinoTypes.toTrino(field.type())))
                .toList();
        return columns.apply(one).equals(columns.apply(other));
    }

    private static Sides sides(Snapshot before, Snapshot after)
    {
        String action = "compare the rows at %s with those at %s".formatted(before.root(), after.root());
        Side incoming = new Side("after", after, after.definition(), true, true);
        return new Sides(
                new Side("before", before, before.definition(), false, true),
                incoming,
                incoming,
                after.definition(),
                Set.of(),
                new Wording(action, "one", "the other", DELTA_CLONE_NOT_COMPARABLE, "", "", false));
    }
}
