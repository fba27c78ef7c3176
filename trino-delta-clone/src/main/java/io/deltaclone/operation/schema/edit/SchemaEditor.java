package io.deltaclone.operation.schema.edit;

import com.google.inject.Inject;
import io.deltaclone.error.Failures;
import io.deltaclone.job.Job;
import io.deltaclone.job.StagedJob;
import io.deltaclone.job.progress.Operation;
import io.deltaclone.job.progress.Operations;
import io.deltaclone.operation.call.Call;
import io.deltaclone.operation.call.ConflictRetries;
import io.deltaclone.operation.call.TableWork;
import io.deltaclone.operation.upkeep.AutomaticDrops;
import io.deltaclone.protect.CloneCatalog;
import io.trino.spi.TrinoException;
import io.trino.spi.connector.ConnectorSession;
import io.trino.spi.connector.SchemaTableName;

import java.util.List;
import java.util.Queue;
import java.util.Set;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.ConcurrentSkipListSet;
import java.util.concurrent.atomic.AtomicBoolean;

import static io.deltaclone.error.DeltaCloneErrorCode.DELTA_CLONE_INCOMPLETE;
import static io.trino.spi.StandardErrorCode.TRANSACTION_CONFLICT;
import static java.util.Comparator.comparing;

/**
 * Carries out a statement's edits to one schema. Thread-safe.
 */
public final class SchemaEditor
{
    private final Factory tools;
    private final Call call;
    private final ConnectorSession session;
    private final CloneCatalog catalog;
    private final String schema;
    private final String operation;
    private final Set<String> done = new ConcurrentSkipListSet<>();

    public record Factory(Job job, AutomaticDrops drops, Operations operations)
    {
        @Inject
        public Factory {}

        /**
         * @param operation as {@code system.clone_operations} is to call it
         */
        public SchemaEditor create(Call call, CloneCatalog catalog, String schema, String operation)
        {
            return new SchemaEditor(this, call, catalog, schema, operation);
        }
    }

    private SchemaEditor(Factory tools, Call call, CloneCatalog catalog, String schema, String operation)
    {
        this.tools = tools;
        this.call = call;
        this.session = call.session();
        this.catalog = catalog;
        this.schema = schema;
        this.operation = operation;
    }

    /**
     * Runs work that plans and calls {@link #commitTogether}, again when another writer gets in first. If it fails half way, the error
     * says how far it has come.
     */
    public void finish(Runnable work)
    {
        try {
            ConflictRetries.run(work);
        }
        catch (TrinoException e) {
            if (done.isEmpty()) {
                throw e;
            }
            throw new TrinoException(Failures.isOutcomeUnknown(e) ? e::getErrorCode : DELTA_CLONE_INCOMPLETE, ("This %s has changed %s in "
                    + "%s, and then stopped. The same statement finishes the rest; revert(target => '%s', query_id => '%s') takes that "
                    + "part back. It stopped at this: %s")
                    .formatted(
                            operation,
                            String.join(", ", done),
                            schema,
                            schema.replace("'", "''"),
                            session.getQueryId(),
                            e.getRawMessage()), e);
        }
    }

    /**
     * Puts every file in place and looks at every target once more, and only then makes the commits, one right after the other.
     *
     * @param beforeFirst runs last before the first change that a reader can see
     */
    public void commitTogether(List<Edit> edits, Runnable beforeFirst)
    {
        AtomicBoolean committing = new AtomicBoolean();
        // A kill that comes among the commits would only leave the schema half changed
        Runnable checkCancelled = () -> {
            if (!committing.get()) {
                call.checkCancelled().run();
            }
        };
        TableWork work = new TableWork(catalog.config().getTableConcurrency(), checkCancelled);
        Queue<Staged> staged = new ConcurrentLinkedQueue<>();
        try {
            work.forEach(only(Edit.Commit.class, edits), edit -> staged.add(stage(edit, checkCancelled)));
            journal().announce(edits);
            only(Edit.View.class, edits).forEach(view -> view.isDone(session, catalog));
            only(Edit.Drop.class, edits).forEach(this::checkStillApplies);
            work.forEach(staged, table -> table.job().check());
            beforeFirst.run();
            committing.set(true);
            work.forEach(staged, table -> tools.operations().complete(table.progress(), () -> {
                table.job().commit();
                return done.add(table.name().getTableName());
            }));
            // Views follow at once, since a redefined one may need its table's new columns
            edits.stream().filter(SchemaEditor::changesExistingView).forEach(this::apply);
        }
        finally {
            committing.set(true);
            staged.forEach(table -> tools.operations().fail(table.progress(), "Another table has stopped the statement"));
            work.forEach(staged, table -> Failures.tolerate("end the job on", table.name(), table.job()::close));
        }
        // Those that free a name come before those that take one
        edits.stream()
                .filter(edit -> !(edit instanceof Edit.Commit) && !changesExistingView(edit))
                .sorted(comparing(edit -> edit instanceof Edit.Undrop || (edit instanceof Edit.View view && view.after().isPresent())))
                .forEach(this::apply);
    }

    private static boolean changesExistingView(Edit edit)
    {
        return edit instanceof Edit.View view && view.before().isPresent();
    }

    private record Staged(SchemaTableName name, StagedJob job, Operation progress) {}

    private Staged stage(Edit.Commit edit, Runnable checkCancelled)
    {
        Operation progress = tools.operations().start(session, checkCancelled, operation, edit.source(), catalog.qualify(edit.name()));
        try {
            return new Staged(edit.name(), tools.job().stage(session, edit.plan(), progress), progress);
        }
        catch (Throwable e) {
            tools.operations().fail(progress, Failures.describe(e));
            throw e;
        }
    }

    public boolean hasChangedAnything()
    {
        return !done.isEmpty();
    }

    public SchemaJournal journal()
    {
        return new SchemaJournal(session, catalog, schema);
    }

    /**
     * For an edit that has been announced in the {@link #journal}.
     */
    public void apply(Edit edit)
    {
        switch (edit) {
            case Edit.View view -> view.apply(session, catalog);
            case Edit.Undrop undrop -> undrop.undrop().run();
            case Edit.Drop drop -> {
                if (!tools.drops().drop(call, catalog, drop.table(), drop.cause(), drop.condition())) {
                    throw changed(drop);
                }
            }
            case Edit.Commit _ -> throw new IllegalArgumentException("A commit is made together with the others");
        }
        done.add(edit.name().getTableName());
    }

    private void checkStillApplies(Edit.Drop drop)
    {
        if (!drop.condition().test(catalog.tables().open(session, drop.table().table()))) {
            throw changed(drop);
        }
    }

    private TrinoException changed(Edit.Drop drop)
    {
        return new TrinoException(TRANSACTION_CONFLICT, "%s was about to be dropped, but is being written to. Run the statement again"
                .formatted(catalog.qualify(drop.name())));
    }

    private static <T extends Edit> List<T> only(Class<T> kind, List<Edit> edits)
    {
        return edits.stream().filter(kind::isInstance).map(kind::cast).toList();
    }
}
