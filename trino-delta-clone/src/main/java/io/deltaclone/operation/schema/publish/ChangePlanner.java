package io.deltaclone.operation.schema.publish;

import io.deltaclone.catalog.OpenDeltaTable;
import io.deltaclone.error.Failures;
import io.deltaclone.operation.call.Call;
import io.deltaclone.operation.lineage.MarkedTable;
import io.deltaclone.operation.merge.row.NetRows;
import io.deltaclone.operation.schema.base.Bases;
import io.deltaclone.operation.schema.base.Relation;
import io.deltaclone.operation.schema.base.ViewText;
import io.deltaclone.operation.schema.edit.Edit;
import io.deltaclone.operation.schema.publish.PlannedChange.Action;
import io.deltaclone.operation.schema.publish.PlannedChange.Subject;
import io.deltaclone.operation.upkeep.DropCause;
import io.deltaclone.protect.CloneCatalog;
import io.deltaclone.protect.entry.ClonedSchema;
import io.trino.spi.ErrorType;
import io.trino.spi.TrinoException;
import io.trino.spi.connector.ConnectorSession;
import io.trino.spi.connector.ConnectorViewDefinition;
import io.trino.spi.connector.SchemaTableName;

import java.util.List;
import java.util.Optional;
import java.util.function.Supplier;
import java.util.stream.Stream;

import static io.deltaclone.error.DeltaCloneErrorCode.DELTA_CLONE_CANCELLED;
import static io.deltaclone.error.DeltaCloneErrorCode.DELTA_CLONE_FILE_MISSING;
import static io.trino.spi.StandardErrorCode.PERMISSION_DENIED;
import static io.trino.spi.StandardErrorCode.TRANSACTION_CONFLICT;

/**
 * Decides what a publish does about one name. It plans views and drops itself, and leaves tables to the {@link TablePlanner}.
 */
record ChangePlanner(
        Call call,
        CloneCatalog catalog,
        SchemaPlanner.Request request,
        ClonedSchema.Origin origin,
        Bases bases,
        TablePlanner tables)
{
    static final String REMEDY = ". To go on from the source as it is now, save what you need of the clone's under another name, "
            + "and call clone_schema for this name (include) with mode => 'refresh' and discard_changes => true";

    /**
     * Empty if neither schema has the name.
     */
    Optional<PlannedChange> plan(SchemaTableName inClone, Relation cloned)
    {
        ConnectorSession session = call.session();
        String name = inClone.getTableName();
        SchemaTableName inSource = new SchemaTableName(bases.source(), name);
        if (!(cloned instanceof Relation.Absent)) {
            call.rights().checkCanSelect(inClone);
        }
        Subject alone = new Subject(name, cloned, new Relation.Absent());
        if (isFromAnotherSource(name)) {
            return Optional.of(alone.none("It was cloned from another schema"));
        }
        // Most tables of a large schema end here, without a look at the source
        if (cloned.table().filter(table -> tables.isUntouchedClone(table, inSource)).isPresent()) {
            return Optional.of(alone.none());
        }
        Subject subject = new Subject(name, cloned, Relation.of(session, catalog, inSource));
        subject.source().table().ifPresent(_ -> call.rights().checkCanSelect(inSource));
        subject.source().view().ifPresent(view -> call.rights().checkCanRead(inSource, view));
        try {
            return switch (cloned) {
                case Relation.Table table -> Optional.of(tables.plan(subject, table.open(), inSource));
                case Relation.View view -> Optional.of(planView(subject, inClone, view.definition(), inSource));
                case Relation.Other _ -> Optional.of(subject.conflict(
                        "It is neither a Delta table nor a Trino view. Move it to another schema, and publish it by its own means"));
                case Relation.Absent _ -> subject.source() instanceof Relation.Absent
                        ? Optional.empty()
                        : Optional.of(planDrop(subject, inSource));
            };
        }
        catch (TrinoException e) {
            if (isRefusal(e)) {
                return Optional.of(subject.conflict(Failures.describe(e)));
            }
            throw e;
        }
    }

    // What the user can mend in one of the two tables is a row of the plan. A lack of rights, or a failing store, is not.
    private static boolean isRefusal(TrinoException failure)
    {
        return failure.getErrorCode().getType() == ErrorType.USER_ERROR
                ? Stream.of(PERMISSION_DENIED, TRANSACTION_CONFLICT, DELTA_CLONE_CANCELLED)
                  .noneMatch(code -> Failures.hasCode(failure, code))
                : Failures.hasCode(failure, DELTA_CLONE_FILE_MISSING);
    }

    private boolean isFromAnotherSource(String name)
    {
        return origin.sources().contains(bases.source()) && Optional.ofNullable(bases.record().bases().get(name))
                .filter(base -> origin.sources().contains(base.source()) && !base.source().equals(bases.source()))
                .isPresent();
    }

    private PlannedChange planView(Subject subject, SchemaTableName inClone, ConnectorViewDefinition view, SchemaTableName inSource)
    {
        call.rights().checkCanRead(inClone, view);
        ViewReturn way = new ViewReturn(call.session(), catalog, origin, bases, inSource, view, subject.source());
        ConnectorViewDefinition pointedBack = way.pointedBack();
        if (way.isUnchanged(pointedBack)) {
            return subject.none();
        }
        Optional<String> clash = bases.sourceChange(subject.name(), subject.source(), subject.source().table().isEmpty());
        if (clash.isPresent()) {
            return bases.wasPublished(subject.name(), view, subject.source())
                    ? subject.none("It has been published, and the source has changed it since")
                    : subject.conflict(clash.get() + REMEDY);
        }
        Optional<OpenDeltaTable> table = subject.source().table();
        Optional<String> objection = way.objection(pointedBack).or(() -> table.filter(_ -> !request.prune())
                .map(_ -> "It would take the place of a table. Pass prune => true to let that table be dropped"));
        if (objection.isPresent()) {
            return subject.conflict(objection.get());
        }
        String user = call.session().getUser();
        ConnectorViewDefinition published = ViewText.asPublished(pointedBack, catalog.name(), origin.id(), user);
        Edit.View edit = new Edit.View(inSource, subject.source().view(), Optional.of(published));
        edit.checkRights(call.rights());
        boolean isNew = subject.source() instanceof Relation.Absent;
        return subject.of(
                isNew ? Action.CREATE : Action.REPLACE,
                table.map(this::allRemoved).orElse(Optional::empty),
                Optional.of(ViewText.sql(pointedBack)),
                table.map(_ -> "It takes the place of a table")
                        .or(() -> Optional.of("It runs with the rights of whoever publishes it").filter(_ -> !view.isRunAsInvoker())),
                Stream.concat(table.map(this::drop).stream(), Stream.of(edit)).toList(),
                !view.isRunAsInvoker() && !(isNew && view.getOwner().equals(Optional.of(user))));
    }

    private PlannedChange planDrop(Subject subject, SchemaTableName inSource)
    {
        if (bases.isForgotten(subject.name())) {
            return subject.none("Its clone has gone without a DROP, as by expiry. If that had changes, system.dropped_tables may list it");
        }
        if (!request.prune()) {
            return subject.none("It has been dropped in the clone. Only prune => true drops it in the source");
        }
        Optional<String> clash = bases.sourceChange(subject.name(), subject.source(), false);
        if (clash.isPresent()) {
            return subject.conflict("It has been dropped in the clone, but %s. Leave out prune, or clone it again".formatted(clash.get()));
        }
        Optional<OpenDeltaTable> table = subject.source().table();
        Edit edit = table.map(this::drop).orElseGet(() -> {
            Edit.View drop = Edit.View.drop(inSource, subject.source().view().orElseThrow());
            drop.checkRights(call.rights());
            return drop;
        });
        Supplier<Optional<NetRows>> rows = table.map(this::allRemoved).orElse(Optional::empty);
        return subject.of(Action.DROP, rows, Optional.empty(), Optional.empty(), List.of(edit), false);
    }

    private Edit drop(OpenDeltaTable table)
    {
        call.rights().checkCanReadAll(table.name(), table.snapshot());
        call.rights().checkCanDrop(table.name());
        MarkedTable.of(call.session(), catalog, new SchemaTableName(request.cloneSchema(), table.name().getTableName()), Optional.empty())
                .checkMayPrune(MarkedTable.of(call.session(), catalog, table.name(), Optional.of(table)));
        return Edit.Drop.ifUnchanged(call.session(), catalog, table, DropCause.PUBLISH);
    }

    private Supplier<Optional<NetRows>> allRemoved(OpenDeltaTable table)
    {
        return () -> Optional.of(new NetRows(0, bases.rows().count(table.snapshot())));
    }
}
