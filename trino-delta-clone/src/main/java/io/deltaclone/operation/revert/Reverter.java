package io.deltaclone.operation.revert;

import com.google.common.collect.Maps;
import com.google.inject.Inject;
import io.deltaclone.catalog.OpenDeltaTable;
import io.deltaclone.format.delta.Snapshot;
import io.deltaclone.format.delta.Transaction;
import io.deltaclone.job.Intent;
import io.deltaclone.job.Job;
import io.deltaclone.job.Plan;
import io.deltaclone.job.progress.Operation;
import io.deltaclone.job.progress.Operations;
import io.deltaclone.operation.call.Call;
import io.deltaclone.operation.call.ConflictRetries;
import io.deltaclone.operation.lineage.CloneCommits;
import io.deltaclone.operation.lineage.CloneDefinition;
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
import io.deltaclone.table.action.CommitSummary;
import io.deltaclone.table.definition.PropertyChanges;
import io.deltaclone.table.definition.TableDefinition;
import io.deltaclone.table.lineage.Lineage;
import io.trino.spi.TrinoException;
import io.trino.spi.connector.SchemaTableName;

import java.time.Instant;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;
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
        revert(call, name, table -> List.of(findCommit(table, version).orElseThrow(() -> new TrinoException(
                DELTA_CLONE_VERSION_NOT_FOUND,
                "The log of %s has no version %s. Its $history lists those that it has".formatted(catalog.qualify(name), version)))));
    }

    public void revertQuery(Call call, SchemaTableName name, String queryId)
    {
        revert(call, name, table -> {
            try (Stream<CommitSummary> newestFirst = table.log().history(0, table.version())) {
                List<CommitSummary> commits = newestFirst.filter(commit -> CloneCommits.isByQuery(commit, queryId)).toList();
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
                ConflictRetries.run(() -> {
                    operation.enter(Operation.Phase.PLANNING);
                    plan(call, name, table.tableId(), commit, false).ifPresentOrElse(
                            plan -> job.run(call.session(), plan, operation),
                            () -> operation.skip("Nothing is left to revert"));
                });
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

    /**
     * Empty if nothing is left to revert.
     *
     * @param wholeClone whether a commit that cloned into the table is to be undone with the source and the base that it gave it
     */
    public Optional<Plan> plan(Call call, SchemaTableName name, String tableId, CommitSummary reverted, boolean wholeClone)
    {
        Reversal reversal = Reversal.of(reverted);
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
        Reversal.Outcome outcome = reversal.outcome(table);
        if (outcome instanceof Reversal.Outcome.Replaced(long version)) {
            throw wording.conflict("version %s replaced the whole table, and may have undone it already".formatted(version));
        }
        if (outcome.equals(new Reversal.Outcome.Known(true))) {
            return Optional.empty();
        }
        Sides sides = sides(call, name, table, reversal.version(), wording);
        MergePlan plan = withFormerLineage(merger.plan(call, sides, Winner.NEITHER), wholeClone && isPlainClone(table, reversal));
        if (sides.target().changesRows() && !SchemaFit.keepsEveryField(table.definition(), plan.definition())) {
            throw wording.conflict("that would drop a column, and a later commit has written rows");
        }
        if (plan.isEmpty()) {
            return Optional.empty();
        }
        Intent intent = Intent.toChange(catalog, opened, Intent.Reading.of(call.session(), catalog, sides.incoming().table()));
        // Two reverts of one DELETE would not get in each other's way otherwise
        Transaction commit = reversal.describe(table.begin(Reversal.OPERATION)).readWholeTable().withoutRebase();
        return Optional.of(MergeCommit.of(call, merger, intent, plan, commit, () -> {}, _ -> {}));
    }

    private static boolean isPlainClone(Snapshot table, Reversal reversal)
    {
        return findCommit(table, reversal.original())
                .filter(commit -> CloneCommits.isClone(commit) && CloneCommits.parameter(commit, CloneCommits.MERGE).isEmpty())
                .isPresent();
    }

    private static Optional<CommitSummary> findCommit(Snapshot table, long version)
    {
        try (Stream<CommitSummary> commit = table.log().history(version, version)) {
            return commit.findFirst();
        }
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
        // Cloning may have brought column mapping along, which nobody asked for and which must not stand in the way
        TableDefinition wanted = findCommit(table, version).filter(CloneCommits::isClone).isPresent()
                ? CloneDefinition.keepingMapping(before.definition(), after.definition())
                : before.definition();
        boolean changedSince = OwnChanges.changesRowsAfter(table, version) && !FileComparison.ofVersions(after, table).isEmpty();
        return new Sides(
                Side.base("version " + version, after, after.definition()),
                new Side("version " + before.version(), before, wanted, OwnChanges.changesRows(table, version)),
                new Side("now", table, table.definition(), changedSince),
                table.definition(),
                Set.of(),
                wording);
    }

    // If the base stayed, whatever a refresh had taken in would count as deleted by the clone, and a publish would pass that on.
    private static MergePlan withFormerLineage(MergePlan plan, boolean mayGoBack)
    {
        Snapshot before = plan.sides().incoming().table();
        Snapshot after = plan.sides().base().table();
        Snapshot now = plan.sides().target().table();
        Optional<Lineage> former = Lineage.of(before);
        Optional<Lineage> given = Lineage.of(after);
        if (given.equals(former) || (given.isEmpty() && !mayGoBack)) {
            return plan;
        }
        // A later change may be on its way to the source, measured against the new base
        if (!mayGoBack || !Lineage.of(now).equals(given) || (former.isPresent() && OwnChanges.since(now, after.version()).isPresent())) {
            throw plan.sides().wording().refusal(DELTA_CLONE_REVERT_CONFLICT, ("it gave the clone a new base, which this revert can't "
                    + "take back. Nothing was changed. Read the rows that you want with FOR VERSION AS OF %s, and write them to the clone")
                    .formatted(before.version()));
        }
        Map<String, String> properties = new HashMap<>(PropertyChanges.withoutLineage(plan.definition().metadata()).configuration());
        properties.putAll(Maps.filterKeys(before.definition().metadata().configuration(), PropertyChanges::isLineage));
        former.filter(lineage -> OwnChanges.since(before, lineage.baseVersion()).isEmpty())
                .ifPresent(_ -> properties.put(Lineage.BASE_VERSION, Long.toString(now.version() + 1)));
        // An expiry that has been changed or lifted since is a later change
        if (!Lineage.expiry(now).equals(Lineage.expiry(after))) {
            properties.compute(Lineage.EXPIRES_AT, (_, _) -> Lineage.expiry(now).map(Instant::toString).orElse(null));
        }
        // A revert needs no right to drop the clone, so it brings no approval back
        properties.compute(Lineage.APPROVED_EXPIRY, (key, _) -> now.definition().metadata().configuration().get(key));
        TableDefinition merged = plan.definition();
        return plan.withDefinition(new TableDefinition(merged.protocol(), merged.metadata().withConfiguration(properties)));
    }

    // Masks are given by column name, so the names of each version count.
    private static void checkCanRead(Call call, SchemaTableName name, Snapshot version)
    {
        WholeTableAccess.check(call.rights().accessControl(), name, version.definition(), "revert");
    }
}
