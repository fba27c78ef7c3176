package io.deltaclone.operation.revert;

import com.google.inject.Inject;
import io.deltaclone.catalog.OpenDeltaTable;
import io.deltaclone.format.delta.CommitSummary;
import io.deltaclone.format.delta.Snapshot;
import io.deltaclone.format.delta.Transaction;
import io.deltaclone.job.Intent;
import io.deltaclone.job.Job;
import io.deltaclone.job.progress.Operation;
import io.deltaclone.job.progress.Operations;
import io.deltaclone.operation.call.Call;
import io.deltaclone.operation.call.ConflictRetries;
import io.deltaclone.operation.lineage.CloneCommits;
import io.deltaclone.operation.lineage.OwnChanges;
import io.deltaclone.operation.lineage.Reversal;
import io.deltaclone.operation.merge.MergeCommit;
import io.deltaclone.operation.merge.MergePlan;
import io.deltaclone.operation.merge.Merger;
import io.deltaclone.operation.merge.side.Side;
import io.deltaclone.operation.merge.side.Sides;
import io.deltaclone.operation.merge.side.Winner;
import io.deltaclone.operation.merge.side.Wording;
import io.deltaclone.protect.CloneCatalog;
import io.deltaclone.scan.WholeTableAccess;
import io.deltaclone.scan.diff.SchemaFit;
import io.deltaclone.table.FileComparison;
import io.deltaclone.table.TableName;
import io.deltaclone.table.lineage.Lineage;
import io.trino.spi.TrinoException;
import io.trino.spi.connector.SchemaTableName;

import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;
import java.util.stream.LongStream;
import java.util.stream.Stream;

import static io.deltaclone.error.DeltaCloneErrorCode.DELTA_CLONE_INVALID_ARGUMENT;
import static io.deltaclone.error.DeltaCloneErrorCode.DELTA_CLONE_REVERT_CONFLICT;
import static io.deltaclone.error.DeltaCloneErrorCode.DELTA_CLONE_VERSION_NOT_FOUND;

/**
 * Undoes a commit by a new one. That is a merge in which the commit's version is the base, and the version before it comes in.
 */
public final class Reverter
{
    private final CloneCatalog catalog;
    private final Job job;
    private final Merger merger;
    private final Operations operations;

    @Inject
    Reverter(CloneCatalog catalog, Job job, Merger merger, Operations operations)
    {
        this.catalog = catalog;
        this.job = job;
        this.merger = merger;
        this.operations = operations;
    }

    public void revertVersion(Call call, SchemaTableName name, long version)
    {
        revert(call, name, table -> {
            try (Stream<CommitSummary> commit = table.log().history(version, version)) {
                return List.of(commit.findFirst().orElseThrow(() -> new TrinoException(DELTA_CLONE_VERSION_NOT_FOUND,
                        "The log of %s has no version %s. Its $history lists those that it has"
                                .formatted(catalog.qualify(name), version))));
            }
        });
    }

    public void revertQuery(Call call, SchemaTableName name, String queryId)
    {
        revert(call, name, table -> {
            try (Stream<CommitSummary> newestFirst = table.log().history(0, table.version())) {
                List<CommitSummary> commits = newestFirst
                        .filter(commit -> CloneCommits.parameter(commit, "queryId").equals(Optional.of(queryId)))
                        .toList();
                if (commits.isEmpty()) {
                    throw new TrinoException(DELTA_CLONE_VERSION_NOT_FOUND, ("The log of %s has no commit by query '%s'. Its $history "
                            + "gives each commit's queryId in operation_parameters").formatted(catalog.qualify(name), queryId));
                }
                return commits;
            }
        });
    }

    private void revert(Call call, SchemaTableName name, Function<Snapshot, List<CommitSummary>> newestFirst)
    {
        call.rights().checkCanSelect(name);
        Snapshot table = open(call, name).snapshot();
        TableName qualified = catalog.qualify(name);
        for (CommitSummary commit : newestFirst.apply(table)) {
            operations.track(call.session(), call.checkCancelled(), "revert", qualified, qualified, operation -> {
                operation.sourceVersion(commit.version());
                ConflictRetries.run(() -> tryOnce(call, name, table.tableId(), Reversal.of(commit), operation));
            });
        }
    }

    private OpenDeltaTable open(Call call, SchemaTableName name)
    {
        OpenDeltaTable table = catalog.open(call.session(), name);
        checkCanRead(call, name, table.snapshot());
        table.snapshot().checkWritable();
        return table;
    }

    private void tryOnce(Call call, SchemaTableName name, String tableId, Reversal reversal, Operation operation)
    {
        operation.enter(Operation.Phase.PLANNING);
        OpenDeltaTable opened = open(call, name);
        Snapshot table = opened.snapshot();
        Wording wording = new Wording(
                "revert version %s of %s".formatted(reversal.version(), catalog.qualify(name)),
                "the revert",
                "a later commit",
                DELTA_CLONE_REVERT_CONFLICT,
                "Revert the later commits first; or read the old version with FOR VERSION AS OF, and make the change by hand",
                "Revert the later commits first; or find the commit's rows with changed_rows, and put them back by hand",
                true);
        if (!table.tableId().equals(tableId)) {
            throw wording.conflict("another table has taken its name");
        }
        if (reversal.isDone(table, version ->
                wording.conflict("version %s replaced the whole table, and may have undone it already".formatted(version)))) {
            operation.skip("The commit has been reverted");
            return;
        }
        Sides sides = sides(call, name, table, reversal.version(), wording);
        MergePlan plan = merger.plan(call, sides, Winner.NEITHER);
        if (sides.target().changesRows() && !SchemaFit.keepsEveryField(table.definition(), plan.definition())) {
            throw wording.conflict("that would drop a column, and a later commit has written rows");
        }
        if (plan.isEmpty()) {
            operation.skip("Nothing is left to revert");
            return;
        }
        Intent intent = Intent.toChange(catalog, opened, Intent.Reading.of(call.session(), catalog, sides.incoming().table()));
        // Two reverts of one DELETE would not get in each other's way otherwise
        Transaction commit = reversal.describe(table.begin(Reversal.OPERATION)).readWholeTable().withoutRebase();
        job.run(call.session(), MergeCommit.of(call, merger, intent, plan, commit, () -> {}), operation);
    }

    private static Sides sides(Call call, SchemaTableName name, Snapshot table, long version, Wording wording)
    {
        if (version == 0) {
            throw wording.refusal(
                    DELTA_CLONE_INVALID_ARGUMENT,
                    "it made the table, so there is nothing to go back to. Name a later version");
        }
        if (version <= table.log().earliestVersion()) {
            throw wording.refusal(DELTA_CLONE_VERSION_NOT_FOUND, "the version before it has left the log (delta.logRetentionDuration). "
                    + "Take the rows from a deep clone of that time, if you have one");
        }
        Snapshot after = table.log().atVersion(version);
        Snapshot before = table.log().atVersion(version - 1);
        checkCanRead(call, name, after);
        checkCanRead(call, name, before);
        checkKeepsBase(before, after, wording);
        boolean changedSince = LongStream.rangeClosed(version + 1, table.version()).anyMatch(later -> OwnChanges.changesRows(table, later))
                && !FileComparison.ofVersions(after, table).isEmpty();
        return new Sides(
                Side.base("version " + version, after, after.definition()),
                new Side("version " + before.version(), before, before.definition(), OwnChanges.changesRows(table, version)),
                new Side("now", table, table.definition(), changedSince),
                table.definition(),
                Set.of(),
                wording);
    }

    // The base would stay, so whatever a refresh had taken in would count as deleted by the clone, and a publish would pass that on.
    private static void checkKeepsBase(Snapshot before, Snapshot after, Wording wording)
    {
        Optional<Lineage> lineage = Lineage.of(after);
        if (lineage.isPresent() && !lineage.equals(Lineage.of(before))) {
            throw wording.refusal(DELTA_CLONE_REVERT_CONFLICT, ("it gave the clone a new base, which a revert can't take back. Nothing was "
                    + "changed. Read the rows that you want with FOR VERSION AS OF %s, and write them to the clone")
                    .formatted(before.version()));
        }
    }

    // Masks are given by column name, so the names of each version count.
    private static void checkCanRead(Call call, SchemaTableName name, Snapshot version)
    {
        WholeTableAccess.check(call.rights().accessControl(), name, version.definition(), "revert");
    }
}
