package io.deltaclone.operation.schema.publish;

import com.google.common.collect.Sets;
import io.deltaclone.catalog.OpenDeltaTable;
import io.deltaclone.format.delta.Snapshot;
import io.deltaclone.job.Plan;
import io.deltaclone.operation.call.Call;
import io.deltaclone.operation.clone.CloneMode;
import io.deltaclone.operation.clone.CloneOptions;
import io.deltaclone.operation.clone.CloneRequest;
import io.deltaclone.operation.clone.CloneTarget;
import io.deltaclone.operation.clone.delta.DeltaMaker;
import io.deltaclone.operation.lineage.CloneDefinition;
import io.deltaclone.operation.lineage.OwnChanges;
import io.deltaclone.operation.lineage.Publications;
import io.deltaclone.operation.merge.MergePlan;
import io.deltaclone.operation.merge.row.NetRows;
import io.deltaclone.operation.merge.side.Winner;
import io.deltaclone.operation.publish.Publication;
import io.deltaclone.operation.schema.base.Bases;
import io.deltaclone.operation.schema.base.DefinitionDifference;
import io.deltaclone.operation.schema.base.Relation;
import io.deltaclone.operation.schema.base.TableChanges;
import io.deltaclone.operation.schema.edit.Edit;
import io.deltaclone.operation.schema.publish.PlannedChange.Action;
import io.deltaclone.operation.schema.publish.PlannedChange.Subject;
import io.deltaclone.operation.source.AsOf;
import io.deltaclone.operation.source.SourceReference;
import io.deltaclone.protect.CloneCatalog;
import io.deltaclone.protect.entry.ClonedSchema;
import io.deltaclone.table.definition.TableSetting;
import io.deltaclone.table.lineage.CloneKind;
import io.deltaclone.table.lineage.Lineage;
import io.trino.spi.TrinoException;
import io.trino.spi.connector.SchemaTableName;

import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;

import static io.trino.spi.StandardErrorCode.TRANSACTION_CONFLICT;

/**
 * Decides how a cloned schema's table reaches the source: a clone by its changes, and any other table whole.
 */
record TablePlanner(Call call, SchemaPlanner tools, SchemaPlanner.Request request, ClonedSchema.Origin origin, Bases bases)
{
    boolean isUntouchedClone(OpenDeltaTable table, SchemaTableName source)
    {
        return !mayBeOverwritten(source)
                && lineageTo(table, source).filter(lineage -> lineage.baseVersion() == table.version()).isPresent();
    }

    // By a publish of whatever had the clone's name meanwhile.
    private boolean mayBeOverwritten(SchemaTableName source)
    {
        return bases.of(source.getTableName()).filter(base -> base.state() != ClonedSchema.State.CLONED).isPresent();
    }

    private static Optional<Lineage> lineageTo(OpenDeltaTable table, SchemaTableName source)
    {
        return table.lineage().filter(lineage -> lineage.sourceCatalog().isEmpty() && lineage.sourceName().equals(Optional.of(source)));
    }

    PlannedChange plan(Subject subject, OpenDeltaTable table, SchemaTableName target)
    {
        Optional<Lineage> lineage = lineageTo(table, target);
        if (lineage.isEmpty()) {
            return planWhole(subject, table, target);
        }
        Optional<Snapshot> source = subject.source().table().map(OpenDeltaTable::snapshot)
                .filter(found -> found.tableId().equals(lineage.get().sourceTableId()));
        if (mayBeOverwritten(target) && source.filter(found -> !bases.isOverwritten(table, found)).isEmpty()) {
            return planWhole(subject, table, target);
        }
        // A publish that has been undone has left the clone no base to measure from
        if (source.filter(found -> Publications.of(table.snapshot(), lineage.get(), found).undoing().isPresent()).isPresent()) {
            return planWhole(subject, table, target);
        }
        if (source.isEmpty() && OwnChanges.since(table.snapshot(), lineage.get().baseVersion()).isEmpty()) {
            return subject.none();
        }
        return planChanges(subject, table, lineage.get(), target);
    }

    private PlannedChange planChanges(Subject subject, OpenDeltaTable clone, Lineage lineage, SchemaTableName target)
    {
        Optional<Winner> merge = Optional.of(Winner.NEITHER).filter(_ -> request.merge());
        if (cancelsOut(subject, clone, lineage)) {
            return subject.none();
        }
        return switch (tools.publisher().plan(call, clone, merge, Bases.marks(origin.id(), clone))) {
            case Publication.Needless needless -> subject.none(Optional.empty(), needless.bookkeeping());
            case Publication.Commit(MergePlan merged, Plan plan) -> {
                Snapshot source = merged.sides().target().table();
                PlannedChange change = subject.of(
                        Action.PUBLISH,
                        () -> Optional.of(bases.rows().of(merged)),
                        DefinitionDifference.between(merged.sides().into(), merged.definition()),
                        Optional.empty(),
                        List.of(new Edit.Commit(target, tools.catalog().qualify(clone.name()), plan, source.version())),
                        false);
                yield change.seeing(source, lineage.sourceVersion());
            }
        };
    }

    // As when dbt writes the same rows again. That must not conflict with what the source has done meanwhile.
    private boolean cancelsOut(Subject subject, OpenDeltaTable clone, Lineage lineage)
    {
        Snapshot head = clone.snapshot();
        long base = lineage.baseVersion();
        boolean hasKnownBase = !lineage.baseInSource() && subject.source().table()
                .map(source -> Publications.of(head, lineage, source.snapshot()))
                .filter(published -> published.baseVersion() != base || published.undoing().isPresent())
                .isEmpty();
        return hasKnownBase
                && bases.changes().since(head, base, true).isEmpty()
                && CloneDefinition.clustering(head).equals(CloneDefinition.clustering(head.log().atVersion(base)));
    }

    private PlannedChange planWhole(Subject subject, OpenDeltaTable table, SchemaTableName target)
    {
        Snapshot built = table.snapshot();
        call.rights().checkCanReadAll(table.name(), built);
        Optional<OpenDeltaTable> present = subject.source().table();
        Optional<Snapshot> source = present.map(OpenDeltaTable::snapshot);
        source.ifPresent(found -> call.rights().checkCanReadAll(target, found));
        if (source.filter(found -> bases.isPublished(table, found) || bases.changes().isSame(found, built)).isPresent()) {
            return subject.none();
        }
        Optional<String> clash = bases.sourceChange(subject.name(), subject.source(), true);
        if (clash.isPresent()) {
            return source.filter(found -> bases.equalsBase(table, found)).isPresent()
                    ? subject.none("It holds what its base did, and only the source has changed")
                    : subject.conflict("It can only replace its namesake whole, but " + clash.get() + ChangePlanner.REMEDY);
        }
        Set<String> overrides = Sets.difference(
                table.lineage().map(lineage -> lineage.overrides().keySet()).orElse(Set.of()),
                Set.of(TableSetting.COLUMN_MAPPING.key()));
        if (!overrides.isEmpty()) {
            return subject.conflict(("It would be published whole, with the properties %s that were meant for a clone alone. "
                    + "Build it anew with CREATE OR REPLACE TABLE ... AS").formatted(overrides));
        }
        Optional<Edit.View> viewDrop = subject.source().view().map(view -> Edit.View.drop(target, view));
        viewDrop.ifPresent(drop -> drop.checkRights(call.rights()));
        Plan copy = copy(table, target, present, viewDrop);
        Edit commit = new Edit.Commit(target, tools.catalog().qualify(table.name()), copy, source.map(Snapshot::version).orElse(-1L));
        return subject.of(
                subject.source() instanceof Relation.Absent ? Action.CREATE : Action.REPLACE,
                () -> Optional.of(source.map(found -> bases.rows().between(found, built))
                        .orElseGet(() -> new NetRows(bases.rows().count(built), 0))),
                source.flatMap(found -> DefinitionDifference.between(found.definition(), TableChanges.replacing(found, built))),
                viewDrop.map(_ -> "It takes the place of a view"),
                Stream.concat(viewDrop.stream(), Stream.of(commit)).toList(),
                false);
    }

    // Deep, so that the source never borrows from the clone.
    private Plan copy(OpenDeltaTable table, SchemaTableName name, Optional<OpenDeltaTable> present, Optional<Edit.View> viewDrop)
    {
        CloneCatalog catalog = tools.catalog();
        CloneTarget target = new CloneTarget(catalog, name, Optional.empty());
        CloneMode mode = present.isPresent() ? CloneMode.REPLACE : CloneMode.CREATE;
        Map<String, String> lasting = present.map(found -> TableChanges.lastingProperties(found.snapshot(), table.snapshot()))
                .orElse(Map.of());
        CloneOptions options = new CloneOptions(CloneKind.DEEP, mode, lasting, Optional.empty(), false, false);
        CloneRequest copying = CloneRequest.of(target, options, now -> present.filter(now::isSameVersionAs).isPresent())
                .publishing(Bases.marks(origin.id(), table))
                .displacing(viewDrop.map(drop -> () -> drop.apply(call.session(), catalog)));
        DeltaMaker maker = tools.makers().open(call, SourceReference.of(table.name(), AsOf.ofVersion(table.version())), target);
        return Optional.of(maker).filter(found -> found.origin().tableId().equals(table.tableId()))
                .flatMap(found -> tools.cloner().plan(call, found, present.isPresent() ? copying.ofExistingTarget() : copying))
                .orElseThrow(() ->
                        new TrinoException(TRANSACTION_CONFLICT, "%s or %s changed while the two were compared. Run the statement again"
                                .formatted(table.name(), name)));
    }
}
