package io.deltaclone.scan;

import com.google.common.collect.ImmutableSet;
import io.deltaclone.scan.skipping.Column;
import io.trino.spi.predicate.TupleDomain;

import java.util.Optional;
import java.util.OptionalLong;
import java.util.Set;

/**
 * What the planner has pushed into a scan.
 *
 * @param enforced on columns that come from the log; exactly the matching files are read
 * @param hint on other columns; lets files, row groups and pages be skipped, while the engine still filters
 * @param limit the scan may stop after this many rows
 * @param columns those that the query uses, once that is known
 * @param constrained every column that the query has a condition on
 * @param leavesExpression whether a condition that is no list or range of values is left to the engine
 * @param singleRow the scan stands for an aggregation that the log has answered, and yields one row
 * @param moving the rows go to a table procedure, and no user sees them
 */
public record Selection(
        TupleDomain<Column> enforced,
        TupleDomain<Column> hint,
        OptionalLong limit,
        Optional<Set<Column>> columns,
        Set<Column> constrained,
        boolean leavesExpression,
        boolean singleRow,
        boolean moving)
{
    static final Selection ALL =
            new Selection(TupleDomain.all(), TupleDomain.all(), OptionalLong.empty(), Optional.empty(), Set.of(), false, false, false);

    public Selection withFilter(TupleDomain<Column> enforced, TupleDomain<Column> hint, Set<Column> constrained, boolean leavesExpression)
    {
        return new Selection(enforced, hint, limit, columns, ImmutableSet.copyOf(constrained), leavesExpression, singleRow, moving);
    }

    public Selection withLimit(long limit)
    {
        return new Selection(enforced, hint, OptionalLong.of(limit), columns, constrained, leavesExpression, singleRow, moving);
    }

    public Selection withColumns(Set<Column> columns)
    {
        return new Selection(enforced, hint, limit, Optional.of(ImmutableSet.copyOf(columns)), constrained, leavesExpression, singleRow, moving);
    }

    /**
     * Keeps what was enforced, which tells a write in the same query what has been read.
     */
    public Selection asSingleRow()
    {
        return new Selection(enforced, TupleDomain.all(), OptionalLong.empty(), Optional.empty(), Set.of(), false, true, moving);
    }

    public Selection asMoving()
    {
        return new Selection(enforced, hint, limit, columns, constrained, leavesExpression, singleRow, true);
    }

    public TupleDomain<Column> filter()
    {
        return enforced.intersect(hint);
    }
}
