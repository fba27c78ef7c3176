package io.deltaclone.trino.execute;

import io.deltaclone.scan.Selection;
import io.deltaclone.scan.TableHandle;
import io.deltaclone.scan.skipping.Column;
import io.deltaclone.table.filter.PartitionFilter;
import io.trino.spi.TrinoException;
import io.trino.spi.predicate.Domain;

import java.util.List;
import java.util.Map;
import java.util.Optional;

import static com.google.common.collect.ImmutableMap.toImmutableMap;
import static io.deltaclone.error.DeltaCloneErrorCode.DELTA_CLONE_INVALID_FILTER;

/**
 * The WHERE clause of an {@code ALTER TABLE ... EXECUTE}, as far as the engine has pushed it into the scan. What the engine does not even
 * offer to the scan, such as a subquery, it refuses itself before the statement runs.
 */
final class WhereClause
{
    private WhereClause() {}

    /**
     * Empty if the statement has none.
     */
    static Optional<PartitionFilter> toFilter(TableHandle scan)
    {
        Selection selection = scan.selection();
        for (Column column : selection.constrained()) {
            if (!column.partitions(scan.definition())) {
                List<String> names = scan.definition().metadata().partitionColumns();
                throw refusal(scan, "%s is no partition column. %s For any other condition, clone the whole table and DELETE from the clone"
                        .formatted(
                                column.name(),
                                names.isEmpty() ? "The table has none." : "The table has these: %s.".formatted(String.join(", ", names))));
            }
        }
        Map<Column, Domain> domains = selection.enforced().getDomains()
                .orElseThrow(() -> refusal(scan, "no partition can pass it. Check its bounds"));
        if (selection.leavesExpression() || !domains.keySet().containsAll(selection.constrained())) {
            throw refusal(scan, "it can't be stored as lists and ranges of values. Compare each partition column itself with constants, "
                    + "as in day >= DATE '2026-03-01', and join these conditions by AND");
        }
        return Optional.of(domains)
                .filter(found -> !found.isEmpty())
                .map(found -> PartitionFilter.of(
                        scan.definition(),
                        found.entrySet().stream().collect(toImmutableMap(column -> column.getKey().field(), Map.Entry::getValue))));
    }

    private static TrinoException refusal(TableHandle scan, String reasonAndRemedy)
    {
        return new TrinoException(
                DELTA_CLONE_INVALID_FILTER,
                "Can't clone %s with this WHERE clause: %s".formatted(scan.name(), reasonAndRemedy));
    }
}
