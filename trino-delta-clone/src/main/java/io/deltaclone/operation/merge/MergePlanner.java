package io.deltaclone.operation.merge;

import io.deltaclone.operation.merge.definition.DefinitionMerge;
import io.deltaclone.operation.merge.definition.MergedFit;
import io.deltaclone.operation.merge.definition.NewRules;
import io.deltaclone.operation.merge.row.Conflicts;
import io.deltaclone.operation.merge.row.RowEdits;
import io.deltaclone.operation.merge.row.RowMerge;
import io.deltaclone.operation.merge.row.RowReader;
import io.deltaclone.operation.merge.side.Sides;
import io.deltaclone.operation.merge.side.Winner;
import io.deltaclone.table.definition.RowKey;
import io.deltaclone.table.definition.TableDefinition;
import io.deltaclone.table.definition.TableSetting;
import io.deltaclone.write.expression.term.Environment;
import io.trino.spi.TrinoException;

import java.util.List;
import java.util.Optional;

import static io.deltaclone.error.DeltaCloneErrorCode.DELTA_CLONE_NO_ROW_KEY;
import static io.deltaclone.error.DeltaCloneErrorCode.DELTA_CLONE_UNSUPPORTED_FEATURE;

/**
 * Decides one merge. Whole files are taken over where that gives the right rows, and rows are compared only where it would not.
 */
final class MergePlanner
{
    private static final int CONFLICTS_IN_MESSAGE = 3;

    private final RowReader reader;
    private final Sides sides;
    private final Winner winner;
    private final DefinitionMerge definitions;
    private final TableDefinition merged;
    private final MergedFit fit;

    MergePlanner(RowReader reader, Winner winner, DefinitionMerge definitions, TableDefinition merged)
    {
        this.reader = reader;
        this.sides = definitions.sides();
        this.winner = winner;
        this.definitions = definitions;
        this.merged = merged;
        this.fit = new MergedFit(sides, merged);
    }

    MergePlan plan()
    {
        if (winner != Winner.NEITHER && key().isEmpty()) {
            throw sides.wording().refusal(DELTA_CLONE_NO_ROW_KEY, "on_conflict needs a row_key, to tell which rows stand against each "
                    + "other. Run ALTER TABLE ... SET PROPERTIES row_key = ARRAY['id'] on either side, or leave on_conflict out");
        }
        if (sides.incoming().changesRows()) {
            fit.checkIncomingRowsFit();
        }
        if (!fit.isComparable() && (sides.incoming().changesRows() || !fit.suitsTargetFiles())) {
            return replaceFiles();
        }
        FileMerge files = FileMerge.since(sides.base().table(), sides);
        boolean byFile = fit.isComparable() && canCommit(files);
        NewRules forIncoming = NewRules.of(merged, sides.incoming());
        NewRules forTarget = NewRules.of(merged, sides.target());
        if ((byFile || !sides.incoming().changesRows()) && keyToMatch().isEmpty() && forIncoming.isEmpty() && forTarget.isEmpty()) {
            return plan(byFile ? files : FileMerge.none(sides), RowEdits.NONE);
        }
        RowMerge rows = mergeRows(CONFLICTS_IN_MESSAGE);
        rows.conflicts().checkNone();
        Environment environment = Environment.of(reader.session());
        forIncoming.check(environment, sides.wording(), sides.wording().incoming(), rows::forEachGainedPage);
        forTarget.check(environment, sides.wording(), sides.wording().target(), rows::forEachKeptPage);
        return byFile && rows.isPlain() ? plan(files, RowEdits.NONE) : planByRow(rows.edits());
    }

    /**
     * Empty if no rows need to be compared to know that none conflict.
     */
    Optional<Conflicts> conflicts()
    {
        if (!sides.incoming().changesRows() || !sides.target().changesRows()) {
            return Optional.empty();
        }
        if (!fit.isComparable()) {
            throw incomparable();
        }
        return Optional.of(mergeRows(Long.MAX_VALUE).conflicts());
    }

    private RowMerge mergeRows(long mostShown)
    {
        // A side that is known to have the base's rows needs no reading to find that out
        Sides compared = sides.incoming().changesRows() ? sides : sides.with(sides.incoming(), sides.incoming(), sides.target());
        return RowMerge.of(reader, new RowMerge.Request(compared, merged, keyToMatch(), winner, mostShown));
    }

    // Where rows can't be compared, a target that still has the base's rows can only take the incoming files in place of all its own.
    private MergePlan replaceFiles()
    {
        FileMerge files = FileMerge.since(sides.target().table(), sides);
        if (sides.target().changesRows() || !sides.incoming().fits(merged) || !NewRules.of(merged, sides.incoming()).isEmpty()) {
            throw incomparable();
        }
        if (!takes(files)) {
            throw sides.wording().refusal(DELTA_CLONE_UNSUPPORTED_FEATURE, ("%s has other columns, and files or deletion vectors that "
                    + "%s does not allow. Give both the same table properties, and run ALTER TABLE ... EXECUTE optimize")
                    .formatted(sides.wording().incoming(), sides.wording().target()));
        }
        return new MergePlan(sides, merged, definitions.domainChanges(), files, RowEdits.NONE, true, true);
    }

    private TrinoException incomparable()
    {
        return sides.wording().conflict("%s changes the columns or the partitioning, and rows that %s has written do not fit them"
                .formatted(sides.wording().incoming(), sides.wording().target()));
    }

    private boolean canCommit(FileMerge files)
    {
        boolean changesRows = sides.incoming().changesRows();
        return !files.clashes()
                && takes(files)
                && !(files.mayMoveRows() && fit.bringsBackColumn(sides.target()))
                // Rows that only move must not look deleted, to the feed's readers or to a table that allows no deletes
                && !(changesRows && merged.setting(TableSetting.CHANGE_DATA_FEED) && files.mayMoveRows())
                && !(changesRows && sides.into().setting(TableSetting.APPEND_ONLY) && files.removed().files() > 0);
    }

    private boolean takes(FileMerge files)
    {
        return files.added().files() == 0 || (fit.takesIncomingFiles() && (!files.addsVectors() || fit.takesVectors()));
    }

    private MergePlan planByRow(RowEdits edits)
    {
        // A commit that has change files must have all its rows in them
        if (edits.addsWholeFiles() && !(merged.setting(TableSetting.CHANGE_DATA_FEED) && edits.removes())) {
            FileMerge files = FileMerge.adding(edits::addsWhole, sides);
            if (canCommit(files)) {
                return plan(files, edits.withoutWholeFiles());
            }
        }
        return plan(FileMerge.none(sides), edits);
    }

    private MergePlan plan(FileMerge files, RowEdits rows)
    {
        return new MergePlan(sides, merged, definitions.domainChanges(), files, rows, sides.incoming().changesRows(), !key().isEmpty());
    }

    // A key matters only between two changes.
    private List<Integer> keyToMatch()
    {
        return sides.incoming().changesRows() && sides.target().changesRows() ? key() : List.of();
    }

    // The merged definition lacks a key that a clone was given as an override.
    private List<Integer> key()
    {
        TableDefinition owner = sides.overridden().contains(RowKey.PROPERTY) ? sides.incoming().definition() : merged;
        List<String> columns = merged.schema().fields().stream().map(field -> field.physicalName(merged.mapping())).toList();
        List<Integer> key = RowKey.columns(owner).stream().map(field -> columns.indexOf(field.physicalName(owner.mapping()))).toList();
        if (key.contains(-1)) {
            throw sides.wording().conflict("%s has dropped a column of the row_key".formatted(sides.wording().target()));
        }
        return key;
    }
}
