package io.deltaclone.operation.clone.delta;

import com.google.common.collect.Maps;
import io.deltaclone.catalog.CatalogTable;
import io.deltaclone.catalog.OpenDeltaTable;
import io.deltaclone.format.delta.Snapshot;
import io.deltaclone.format.delta.json.ActionSpool;
import io.deltaclone.job.Work;
import io.deltaclone.job.copy.Tasks;
import io.deltaclone.job.progress.Operation;
import io.deltaclone.operation.call.Call;
import io.deltaclone.operation.call.CloneRights;
import io.deltaclone.operation.clone.CloneDecision;
import io.deltaclone.operation.clone.CloneMaker;
import io.deltaclone.operation.clone.CloneTarget;
import io.deltaclone.operation.merge.Branch;
import io.deltaclone.operation.merge.MergePlan;
import io.deltaclone.operation.merge.MergedVersion;
import io.deltaclone.operation.merge.Merger;
import io.deltaclone.operation.merge.row.RowWriter;
import io.deltaclone.operation.merge.side.Sides;
import io.deltaclone.operation.merge.side.Winner;
import io.deltaclone.operation.merge.side.Wording;
import io.deltaclone.operation.source.Origin;
import io.deltaclone.protect.CloneCatalog;
import io.deltaclone.table.definition.TableDefinition;
import io.deltaclone.table.definition.TableSetting;
import io.deltaclone.table.lineage.LastingMarks;
import io.deltaclone.table.lineage.Lineage;
import io.deltaclone.table.lineage.SourceFormat;

import java.util.HashMap;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;

/**
 * Refreshes a clone and keeps its changes. The clone is made to equal what its source would be with those changes, so that it has the
 * source's newest files again, and the next merge has little to read.
 */
public record MergingMaker(Call call, DeltaMaker plain, Merger merger, Winner winner)
        implements CloneMaker<OpenDeltaTable>
{
    @Override
    public SourceFormat format()
    {
        return plain.format();
    }

    @Override
    public Origin origin()
    {
        return plain.origin();
    }

    @Override
    public LastingMarks marks()
    {
        return plain.marks();
    }

    @Override
    public OpenDeltaTable existing(CloneTarget target)
    {
        return plain.existing(target);
    }

    @Override
    public Optional<OpenDeltaTable> committedIn(CloneCatalog catalog, CatalogTable table)
    {
        return plain.committedIn(catalog, table);
    }

    @Override
    public long nextVersion(Optional<OpenDeltaTable> existing)
    {
        return plain.nextVersion(existing);
    }

    @Override
    public Optional<String> ownChange(OpenDeltaTable clone, Lineage lineage)
    {
        // A table that is put back from its descendant records no new base, and would get the same changes at every merge
        return origin().selfAndAncestors().contains(clone.tableId()) ? plain.ownChange(clone, lineage) : Optional.empty();
    }

    @Override
    public Optional<String> changeSince(OpenDeltaTable table, long version)
    {
        return plain.changeSince(table, version);
    }

    @Override
    public Function<Operation, Work> plan(CloneDecision<OpenDeltaTable> decision)
    {
        // A schema's refresh chooses to merge a table well before its turn, and it may have been dropped or replaced since
        if (decision.existing().flatMap(OpenDeltaTable::lineage).isEmpty()) {
            return plain.plan(decision);
        }
        Snapshot clone = decision.existing().orElseThrow().snapshot();
        Snapshot source = plain.source().snapshot().orElseThrow(decision.target()::cannotMerge);
        Lineage lineage = Lineage.of(clone).orElseThrow();
        if (!lineage.sourceTableId().equals(source.tableId()) || plain.ownChange(decision.existing().orElseThrow(), lineage).isEmpty()) {
            return plain.plan(decision);
        }
        Branch branch = Branch.of(decision.target().qualifiedName(), clone, lineage, source);
        Wording wording = branch.wording("refresh " + branch.name(), mayReadAll(decision.target(), clone));
        branch.checkEarlierPublishes(wording);
        Sides sides = branch.sidesInClone(wording);
        branch.checkNoDetour(sides);
        MergePlan plan = merger.plan(call, sides, winner);
        if (plan.isEmpty()) {
            return plain.plan(decision);
        }
        boolean keepsSettings = decision.request().options().expiresAfter().isEmpty() && decision.lineage().follow() == lineage.follow();
        if (source.version() == lineage.sourceVersion() && branch.baseVersion() == lineage.baseVersion() && keepsSettings) {
            return _ -> _ -> clone.version();
        }
        Map<String, String> properties = new HashMap<>(branch.overriddenProperties());
        properties.putAll(decision.lineage().withBase(source.version(), clone.version(), true).toProperties());
        RowWriter writer = merger.writer(call, sides, clone, forWriting(plan.definition()));
        Function<Operation, Work> refresh = plain.plan(
                decision,
                new MergedVersion(plan, new ActionSpool()),
                properties,
                _ -> new MergedVersion(plan, writer.write(plan.rows())));
        return operation -> new Discarding(writer.orDiscard(() -> refresh.apply(operation)), writer);
    }

    private boolean mayReadAll(CloneTarget target, Snapshot clone)
    {
        return target.catalog().name().equals(origin().catalog().name())
                && CloneRights.allowed(() -> call.rights().checkCanReadAll(target.name(), clone));
    }

    // A refresh has no change files, and the source's row ids mean nothing in the clone.
    private static TableDefinition forWriting(TableDefinition table)
    {
        Set<String> off = Set.of(TableSetting.CHANGE_DATA_FEED.key(), TableSetting.ROW_TRACKING.key());
        Map<String, String> properties = Maps.filterKeys(table.metadata().configuration(), key -> !off.contains(key));
        return new TableDefinition(table.protocol(), table.metadata().withConfiguration(properties));
    }

    @Override
    public void close()
    {
        plain.close();
    }

    private record Discarding(Work work, RowWriter writer)
            implements Work
    {
        @Override
        public Optional<Tasks> tasks()
        {
            return work.tasks();
        }

        @Override
        public void prepare()
        {
            work.prepare();
        }

        @Override
        public long commit(Gate gate)
        {
            return writer.orDiscard(() -> work.commit(gate));
        }
    }
}
