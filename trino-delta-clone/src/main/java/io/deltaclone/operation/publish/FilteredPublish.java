package io.deltaclone.operation.publish;

import io.deltaclone.format.delta.Snapshot;
import io.deltaclone.operation.merge.Branch;
import io.deltaclone.operation.merge.MergePlan;
import io.deltaclone.operation.merge.definition.MergedFit;
import io.deltaclone.operation.merge.definition.NewRules;
import io.deltaclone.operation.merge.side.Side;
import io.deltaclone.operation.merge.side.Wording;
import io.deltaclone.scan.diff.SchemaFit;
import io.deltaclone.table.action.AddFile;
import io.deltaclone.table.definition.TableDefinition;
import io.deltaclone.table.file.FileQuery;
import io.deltaclone.table.filter.Partitions;

import java.util.Optional;
import java.util.stream.Stream;

import static io.deltaclone.error.DeltaCloneErrorCode.DELTA_CLONE_OUTSIDE_FILTER;

/**
 * A merge sees only the partitions that a filtered clone has of its source. These checks refuse the changes that would reach beyond them.
 */
final class FilteredPublish
{
    private FilteredPublish() {}

    /**
     * Such rows were written without a look at what the source has there. Leaving them behind would make a publish incomplete.
     */
    static void checkRows(Branch branch, Wording wording)
    {
        Snapshot clone = branch.head();
        branch.lineage().filter().map(filter -> filter.in(clone.definition(), clone.root())).ifPresent(partitions -> {
            try (Stream<AddFile> files = clone.files(FileQuery.WITHOUT_STATS)) {
                if (!files.allMatch(add -> partitions.contains(add.partitionValues()))) {
                    throw wording.refusal(DELTA_CLONE_OUTSIDE_FILTER, ("it has rows outside the partitions that it was cloned with. "
                            + "Nothing was changed. They are those WHERE NOT coalesce(%s, false). Move them into its partitions; or save "
                            + "them in another table, and delete them from the clone").formatted(partitions.toFilter()));
                }
            }
        });
    }

    /**
     * Columns and constraints are the whole table's, so they must suit the files that the merge has not seen.
     */
    static void checkDefinition(MergePlan plan)
    {
        Side source = plan.sides().target();
        source.table().partitions().filter(_ -> plan.changesDefinition()).map(Partitions::toFilter).ifPresent(filter -> objection(plan)
                .ifPresent(change -> {
                    throw plan.sides().wording().refusal(DELTA_CLONE_OUTSIDE_FILTER, ("it has only the partitions WHERE %s, and %s would "
                            + "reach the others too. Nothing was changed. Make that change in the source itself, and publish with "
                            + "merge => true; or save the rows of its $diff in another table, and apply them to a new clone")
                            .formatted(filter, change));
                }));
    }

    private static Optional<String> objection(MergePlan plan)
    {
        Side source = plan.sides().target();
        TableDefinition merged = plan.definition();
        if (!SchemaFit.keepsEveryField(source.definition(), merged)) {
            return Optional.of("dropping a column");
        }
        if (!new MergedFit(plan.sides(), merged).suitsTargetFiles()) {
            return Optional.of("its change of types or partitioning");
        }
        Side unseen = new Side(source.label(), source.table(), source.definition(), true);
        return NewRules.of(merged, unseen).rules().values().stream().findFirst().map(rule -> "the new " + rule);
    }
}
