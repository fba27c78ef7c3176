package io.deltaclone.operation.clone.columns;

import com.google.inject.Inject;
import io.deltaclone.catalog.OpenDeltaTable;
import io.deltaclone.catalog.OpenIcebergTable;
import io.deltaclone.catalog.OpenTable;
import io.deltaclone.format.delta.Transaction;
import io.deltaclone.job.Intent;
import io.deltaclone.job.Job;
import io.deltaclone.job.Plan;
import io.deltaclone.job.Work;
import io.deltaclone.job.progress.Operation;
import io.deltaclone.operation.call.Call;
import io.deltaclone.operation.call.ConflictRetries;
import io.deltaclone.operation.clone.CloneDecision;
import io.deltaclone.operation.clone.CloneMaker;
import io.deltaclone.operation.clone.CloneTarget;
import io.deltaclone.operation.clone.HistoryRules;
import io.deltaclone.operation.clone.Refresher;
import io.deltaclone.operation.clone.delta.DeltaMaker;
import io.deltaclone.operation.clone.iceberg.IcebergMaker;
import io.deltaclone.operation.clone.iceberg.IcebergSchemaRefresh;
import io.deltaclone.operation.lineage.CloneCommits;
import io.deltaclone.operation.merge.Merger;
import io.deltaclone.operation.merge.SchemaOnlyMerge;
import io.deltaclone.operation.merge.side.Wording;
import io.deltaclone.table.lineage.Lineage;
import io.trino.spi.TrinoException;

import java.util.Optional;
import java.util.Set;

import static com.google.common.collect.MoreCollectors.onlyElement;
import static io.deltaclone.error.DeltaCloneErrorCode.DELTA_CLONE_HISTORY_CONFLICT;
import static io.deltaclone.error.DeltaCloneErrorCode.DELTA_CLONE_SCHEMA_CONFLICT;
import static io.deltaclone.error.DeltaCloneErrorCode.DELTA_CLONE_SOURCE_CHANGED;
import static io.trino.spi.StandardErrorCode.TRANSACTION_CONFLICT;

/**
 * Gives a clone its source's schema. Its rows, and the base that they are measured from, stay as they are.
 */
public record SchemaRefresher(Refresher refresher, Set<CloneMaker.Factory> formats, Merger merger, Job job)
{
    private static final String OPERATION = "REFRESH SCHEMA";

    @Inject
    public SchemaRefresher {}

    public void refresh(Call call, CloneTarget target)
    {
        refresher.refresh(call, target, false, (first, source, request, operation) -> ConflictRetries.run(() -> {
            // The clone is read first. A source that was read before a refresh or publish would seem to have dropped the newer columns
            OpenTable clone = Refresher.open(call, target);
            CloneMaker.Factory format = formats.stream().filter(factory -> factory.format() == first.format()).collect(onlyElement());
            try (CloneMaker<?> maker = format.open(call, source, target)) {
                CloneDecision<?> decision = Refresher.check(call, maker, request);
                if (maker.origin().format().hasVersions()) {
                    operation.sourceVersion(maker.origin().version());
                }
                plan(call, maker, decision, checkUnchanged(clone, decision)).ifPresentOrElse(
                        work -> job.run(call.session(), new Commit(intent(decision), work), operation),
                        () -> operation.skip("The clone has its source's schema"));
            }
        }));
    }

    private static OpenTable checkUnchanged(OpenTable before, CloneDecision<?> decision)
    {
        OpenTable clone = decision.existing().orElseThrow();
        if (!clone.isSameVersionAs(before) || !clone.properties().equals(before.properties())) {
            throw new TrinoException(TRANSACTION_CONFLICT, "%s was changed while it was being refreshed. Run the statement again"
                    .formatted(decision.target().qualifiedName()));
        }
        return clone;
    }

    private Optional<Work> plan(Call call, CloneMaker<?> maker, CloneDecision<?> decision, OpenTable clone)
    {
        CloneTarget target = decision.target();
        Wording wording = new Wording(
                "refresh the schema of " + target.qualifiedName(),
                "the clone",
                "the source",
                DELTA_CLONE_SCHEMA_CONFLICT,
                "Save the values that you need, alter the clone so that the two agree, and run this again; or refresh its rows too",
                "",
                false);
        Lineage lineage = clone.lineage().orElseThrow(target::notAClone);
        if (!maker.origin().isSourceOf(lineage)) {
            throw wording.refusal(DELTA_CLONE_SOURCE_CHANGED, ("%s has been rebuilt, and its columns are not those of the table that was "
                    + "cloned. Refresh without schema_only").formatted(lineage.source()));
        }
        if (HistoryRules.hasHistory(clone)) {
            throw wording.refusal(DELTA_CLONE_HISTORY_CONFLICT, "that would use up a version number of its source's history. "
                    + "Refresh without schema_only");
        }
        if (maker instanceof DeltaMaker delta && clone instanceof OpenDeltaTable table) {
            table.snapshot().checkRefreshable();
            SchemaOnlyMerge merge = SchemaOnlyMerge.of(target.qualifiedName(), table.snapshot(), lineage, delta.source().table(), wording);
            return merge.merge(call, merger).map(definition -> gate -> {
                // The clone's rows were checked at this very version
                Transaction commit = table.snapshot().begin(OPERATION).definition(definition).readWholeTable().withoutRebase()
                        .evenIfReadOnly()
                        .user(call.session())
                        .parameter("source", maker.origin().displayName())
                        .parameter(CloneCommits.SOURCE_VERSION, Long.toString(maker.origin().version()));
                if (merge.lineage().baseVersion() != lineage.baseVersion()) {
                    commit.parameter("publishedVersion", Long.toString(merge.lineage().baseVersion()));
                }
                return commit.lastCheck(() -> gate.pass(Set.of())).commit().version();
            });
        }
        if (maker instanceof IcebergMaker iceberg && clone instanceof OpenIcebergTable table) {
            @SuppressWarnings("unchecked") // it is this maker's decision
            CloneDecision<OpenIcebergTable> ofIceberg = (CloneDecision<OpenIcebergTable>) decision;
            return new IcebergSchemaRefresh(iceberg, table, lineage, wording)
                    .plan(iceberg.content().plan(ofIceberg, Optional.empty()).definition());
        }
        throw new IllegalStateException("Unknown maker of clones: " + maker.getClass());
    }

    // It borrows nothing new.
    private static Intent intent(CloneDecision<?> decision)
    {
        Intent refresh = decision.intent();
        return new Intent(refresh.catalog(), refresh.table(), refresh.tableId(), refresh.statement(), false, false, refresh.source());
    }

    private record Commit(Intent intent, Work work)
            implements Plan
    {
        @Override
        public Work begin(Operation operation)
        {
            return work;
        }
    }
}
