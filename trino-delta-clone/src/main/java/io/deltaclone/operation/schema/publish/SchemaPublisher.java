package io.deltaclone.operation.schema.publish;

import com.google.inject.Inject;
import io.deltaclone.error.Failures;
import io.deltaclone.job.progress.Operations;
import io.deltaclone.operation.call.Call;
import io.deltaclone.operation.call.ConflictRetries;
import io.deltaclone.operation.call.Problems;
import io.deltaclone.operation.schema.edit.Edit;
import io.deltaclone.operation.schema.edit.SchemaEditor;
import io.deltaclone.protect.CloneCatalog;
import io.deltaclone.protect.entry.ClonedSchema;
import io.deltaclone.protect.entry.Keys;
import io.deltaclone.protect.entry.ReviewedPlan;
import io.deltaclone.protect.registry.SchemaRecord;
import io.trino.spi.TrinoException;
import io.trino.spi.connector.ConnectorSession;

import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.atomic.AtomicBoolean;

import static io.deltaclone.error.DeltaCloneErrorCode.DELTA_CLONE_PUBLISH_CONFLICT;
import static io.deltaclone.error.DeltaCloneErrorCode.DELTA_CLONE_UNEXPECTED_PLAN;

/**
 * Carries out a {@link SchemaPlan}, whole or not at all as far as that can be.
 */
public record SchemaPublisher(CloneCatalog catalog, SchemaPlanner planner, SchemaEditor.Factory editors, Operations operations)
{
    private static final String OPERATION = "publish_schema";

    @Inject
    public SchemaPublisher {}

    public void publish(Call call, SchemaPlanner.Request request, Optional<String> expectedPlan)
    {
        String clone = catalog.name() + "." + request.cloneSchema();
        SchemaPlan first = operations.listingFailure(call.session(), OPERATION, clone, request.source().orElse(""), () ->
                ConflictRetries.get(() -> checkedPlan(call, request, expectedPlan)));
        SchemaEditor editor = editors.create(call, catalog, first.source(), OPERATION);
        SchemaPlanner.Request pinned =
                new SchemaPlanner.Request(request.cloneSchema(), Optional.of(first.source()), request.merge(), request.prune());
        AtomicBoolean isFirstTry = new AtomicBoolean(true);
        editor.finish(() -> {
            SchemaPlan plan = isFirstTry.getAndSet(false) ? first : checkedPlan(call, pinned, expectedPlan);
            List<Edit> edits = plan.pending().flatMap(change -> change.edits().stream()).toList();
            if (!edits.isEmpty()) {
                editor.commitTogether(edits, () -> {
                    // In this order, since the announcement gives the plan another id
                    expectedPlan.filter(plan.id()::equals).ifPresent(id ->
                            catalog.registry(call.session()).reviewedPlans().put(reviewKey(plan, id), new ReviewedPlan(plan.parts())));
                    announce(call.session(), plan);
                });
                Failures.tolerate("record the published views of", clone, () -> recordViews(call.session(), plan));
            }
            plan.changes().forEach(change -> change.bookkeeping().run());
            // From now on the id stands for nothing to do, so a later rerun can't bring back what has been reverted or dropped
            expectedPlan.ifPresent(id -> Failures.tolerate("close the reviewed plan of", clone, () ->
                    catalog.registry(call.session()).reviewedPlans().put(reviewKey(plan, id), new ReviewedPlan(Set.of()))));
        });
    }

    private SchemaPlan checkedPlan(Call call, SchemaPlanner.Request request, Optional<String> expectedPlan)
    {
        SchemaPlan plan = planner.plan(call, request);
        Problems conflicts = new Problems();
        plan.pending().filter(change -> change.action() == PlannedChange.Action.CONFLICT).forEach(change ->
                conflicts.add(change.name(), new TrinoException(DELTA_CLONE_PUBLISH_CONFLICT, change.reason().orElseThrow())));
        conflicts.throwIfAny("Can't publish schema %s to %s, because of these:".formatted(plan.cloneSchema(), plan.source()), true);
        expectedPlan.ifPresentOrElse(id -> checkReviewed(call.session(), plan, id), () -> checkNeedsNoReview(plan));
        return plan;
    }

    // A plan that has been begun has another id from then on, and what is left of it is still as it was reviewed.
    private void checkReviewed(ConnectorSession session, SchemaPlan plan, String expected)
    {
        if (!plan.id().equals(expected) && catalog.registry(session).reviewedPlans().find(reviewKey(plan, expected))
                .filter(reviewed -> reviewed.parts().containsAll(plan.parts()))
                .isEmpty()) {
            throw new TrinoException(DELTA_CLONE_UNEXPECTED_PLAN, ("Can't publish schema %s with expected_plan => '%s': one of the two "
                    + "schemas has changed since, or merge or prune differ. Review diff_schema again, and pass its plan_id")
                    .formatted(plan.cloneSchema(), expected));
        }
    }

    private static void checkNeedsNoReview(SchemaPlan plan)
    {
        List<String> views = plan.pending().filter(PlannedChange::runsAsPublisher).map(PlannedChange::name).toList();
        if (!views.isEmpty()) {
            throw new TrinoException(DELTA_CLONE_UNEXPECTED_PLAN, ("Can't publish schema %s unreviewed: the views %s would run with your "
                    + "rights. Read their text in diff_schema, and pass its plan_id as expected_plan")
                    .formatted(plan.cloneSchema(), views));
        }
    }

    private static String reviewKey(SchemaPlan plan, String id)
    {
        return Keys.of(plan.origin().id(), plan.source(), id);
    }

    // The record comes first, so that a later try knows the marks of this one, and the names that it has given or taken.
    private void announce(ConnectorSession session, SchemaPlan plan)
    {
        SchemaRecord record = catalog.schemaRecord(session, plan.cloneSchema());
        Map<String, ClonedSchema.Base> known = record.read().bases();
        Map<String, ClonedSchema.Base> bases = new HashMap<>();
        for (PlannedChange change : plan.pending().toList()) {
            Optional<ClonedSchema.Base> base = Optional.ofNullable(known.get(change.name()))
                    .filter(found -> found.state() != ClonedSchema.State.FORGOTTEN);
            boolean movesName = change.edits().size() > 1
                    || change.action() == PlannedChange.Action.DROP
                    || change.action() == PlannedChange.Action.CREATE;
            if (base.isEmpty()) {
                ClonedSchema.State state = movesName ? ClonedSchema.State.MOVED : ClonedSchema.State.CLONED;
                bases.put(change.name(), ClonedSchema.Base.none(state, plan.source()));
            }
            else if (base.get().source().equals(plan.source()) && change.action() != PlannedChange.Action.PUBLISH) {
                boolean hasMoved = movesName || base.get().state() == ClonedSchema.State.MOVED;
                bases.put(change.name(), base.get().in(hasMoved ? ClonedSchema.State.MOVED : ClonedSchema.State.REPLACED));
            }
        }
        if (!bases.isEmpty()) {
            record.add(new ClonedSchema(Optional.of(plan.origin()), bases));
        }
    }

    // The mark in a published view goes when the source redefines it. The clone's view must not look unpublished then.
    private void recordViews(ConnectorSession session, SchemaPlan plan)
    {
        List<PlannedChange> views = plan.pending().filter(change -> change.isView() && change.action() != PlannedChange.Action.DROP)
                .toList();
        if (views.isEmpty()) {
            return;
        }
        SchemaRecord record = catalog.schemaRecord(session, plan.cloneSchema());
        Map<String, ClonedSchema.Base> known = record.read().bases();
        Map<String, ClonedSchema.Base> bases = new HashMap<>();
        views.forEach(view -> Optional.ofNullable(known.get(view.name())).filter(base -> base.source().equals(plan.source()))
                .ifPresent(base -> bases.put(
                        view.name(),
                        base.withPublishedView(new ClonedSchema.PublishedView(view.brought(), session.getQueryId())))));
        record.add(new ClonedSchema(Optional.empty(), bases));
    }
}
