package io.deltaclone.operation.branch;

import com.google.inject.Inject;
import io.deltaclone.catalog.CatalogTable;
import io.deltaclone.catalog.OpenDeltaTable;
import io.deltaclone.error.Failures;
import io.deltaclone.job.progress.Operations;
import io.deltaclone.operation.call.Call;
import io.deltaclone.operation.clone.CloneMode;
import io.deltaclone.operation.clone.CloneOptions;
import io.deltaclone.operation.clone.CloneRequest;
import io.deltaclone.operation.clone.CloneTarget;
import io.deltaclone.operation.clone.Cloner;
import io.deltaclone.operation.clone.Refresher;
import io.deltaclone.operation.lifecycle.TableLifecycle;
import io.deltaclone.operation.lineage.BranchNames;
import io.deltaclone.operation.publish.Publisher;
import io.deltaclone.operation.source.AsOf;
import io.deltaclone.operation.source.SourceReference;
import io.deltaclone.protect.Branches;
import io.deltaclone.protect.CloneCatalog;
import io.deltaclone.protect.entry.BranchEntry;
import io.deltaclone.table.BranchName;
import io.deltaclone.table.lineage.CloneKind;
import io.deltaclone.table.lineage.Lineage;
import io.deltaclone.table.lineage.SourceFormat;
import io.trino.spi.TrinoException;
import io.trino.spi.connector.ConnectorSession;
import io.trino.spi.connector.SchemaTableName;

import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;

import static io.deltaclone.error.DeltaCloneErrorCode.DELTA_CLONE_CANNOT_FAST_FORWARD;
import static io.deltaclone.error.DeltaCloneErrorCode.DELTA_CLONE_HAS_CHANGES;
import static io.deltaclone.error.DeltaCloneErrorCode.DELTA_CLONE_INVALID_BRANCH;
import static io.deltaclone.error.DeltaCloneErrorCode.DELTA_CLONE_PUBLISH_CONFLICT;
import static io.trino.spi.StandardErrorCode.BRANCH_ALREADY_EXISTS;
import static io.trino.spi.StandardErrorCode.PERMISSION_DENIED;
import static io.trino.spi.StandardErrorCode.TABLE_ALREADY_EXISTS;

/**
 * Makes, drops and fast-forwards branches. Each is the statement that does the same to a clone.
 */
public final class Branching
{
    private final CloneCatalog catalog;
    private final Cloner cloner;
    private final Publisher publisher;
    private final Refresher refresher;
    private final TableLifecycle lifecycle;
    private final Operations operations;

    @Inject
    Branching(
            CloneCatalog catalog,
            Cloner cloner,
            Publisher publisher,
            Refresher refresher,
            TableLifecycle lifecycle,
            Operations operations)
    {
        this.catalog = catalog;
        this.cloner = cloner;
        this.publisher = publisher;
        this.refresher = refresher;
        this.lifecycle = lifecycle;
        this.operations = operations;
    }

    public List<String> list(ConnectorSession session, SchemaTableName table)
    {
        Stream<String> others = catalog.tables().branches().of(session, catalog.table(session, table)).stream().map(BranchEntry::name);
        return Stream.concat(Stream.of(BranchName.MAIN), others.sorted()).toList();
    }

    public boolean exists(ConnectorSession session, BranchName name)
    {
        Branches branches = catalog.tables().branches();
        return branches.findTable(session, name.table())
                .filter(table -> name.isMain() || branches.find(session, table, name.branch()).isPresent())
                .isPresent();
    }

    public void create(Call call, BranchName name, String from, CloneMode mode)
    {
        ConnectorSession session = call.session();
        refuseMain(name, "made or replaced");
        CloneTarget target = new CloneTarget(catalog, catalog.tables().nameOf(session, name), Optional.empty());
        SchemaTableName source = catalog.tables().nameOf(session, new BranchName(name.table(), from));
        String sourceText = catalog.qualify(source).toString();
        try {
            operations.track(session, call.checkCancelled(), "shallow_clone", sourceText, target.qualifiedName(), operation -> cloner.run(
                    call,
                    SourceReference.of(source, AsOf.LATEST),
                    SourceFormat.DELTA,
                    CloneRequest.of(target, CloneOptions.of(CloneKind.SHALLOW, mode), _ -> true),
                    operation));
        }
        catch (TrinoException e) {
            if (!Failures.hasCode(e, TABLE_ALREADY_EXISTS)) {
                throw e;
            }
            throw new TrinoException(BRANCH_ALREADY_EXISTS, "Table %s has a branch '%s' already. Choose another name"
                    .formatted(catalog.qualify(name.table()), name.branch()), e);
        }
    }

    public void drop(Call call, BranchName name)
    {
        call.rights().checkCanDrop(name.table());
        refuseMain(name, "dropped");
        CatalogTable table = catalog.table(call.session(), name.table());
        lifecycle.drop(call.session(), entryOf(call.session(), table, name).in(table.name()), call.checkCancelled());
    }

    /**
     * Makes one branch equal to another that is ahead of it: a publish if that was made from it, and a refresh if it was made from that.
     */
    public void fastForward(Call call, SchemaTableName table, String branch, String to)
    {
        if (!catalog.config().isFastForwardEnabled()) {
            throw new TrinoException(PERMISSION_DENIED, "FAST FORWARD is disabled, because Trino checks no right to write to the table for "
                    + "it. Call system.publish_clone or system.refresh_clone, or set delta.clone.fast-forward-enabled=true");
        }
        OpenDeltaTable behind = open(call, new BranchName(table, branch));
        OpenDeltaTable ahead = open(call, new BranchName(table, to));
        if (isMadeFrom(ahead, behind)) {
            explaining("publish_clone", ahead, () ->
                    publisher.publish(call, new Publisher.Request(catalog, ahead.name(), Optional.empty(), Optional.empty())));
        }
        else if (isMadeFrom(behind, ahead)) {
            explaining("refresh_clone", behind, () ->
                    refresher.refresh(call, new CloneTarget(catalog, behind.name(), Optional.empty()), false));
        }
        else if (!behind.root().equals(ahead.root())) {
            throw new TrinoException(DELTA_CLONE_CANNOT_FAST_FORWARD, ("Can't fast forward %s to %s, since neither was made from the "
                    + "other. Go one step at a time, by way of the sources that system.clones shows; if one of those has been dropped, "
                    + "write the rows that changed_rows gives").formatted(behind.name(), ahead.name()));
        }
    }

    private OpenDeltaTable open(Call call, BranchName name)
    {
        ConnectorSession session = call.session();
        if (!name.isMain()) {
            CatalogTable table = catalog.table(session, name.table());
            new BranchNames(session, catalog, call.checkCancelled()).follow(table, entryOf(session, table, name));
        }
        return catalog.open(session, catalog.tables().nameOf(session, name));
    }

    private BranchEntry entryOf(ConnectorSession session, CatalogTable table, BranchName name)
    {
        return catalog.tables().branches().find(session, table, name.branch()).orElseThrow(() -> catalog.noSuchBranch(name));
    }

    private static boolean isMadeFrom(OpenDeltaTable branch, OpenDeltaTable source)
    {
        return branch.table().isBranch() && branch.lineage().map(Lineage::sourceTableId).equals(Optional.of(source.tableId()));
    }

    // Their errors speak of arguments that FAST FORWARD does not have.
    private static void explaining(String procedure, OpenDeltaTable branch, Runnable work)
    {
        try {
            work.run();
        }
        catch (TrinoException e) {
            if (!Failures.hasCode(e, DELTA_CLONE_PUBLISH_CONFLICT) && !Failures.hasCode(e, DELTA_CLONE_HAS_CHANGES)) {
                throw e;
            }
            throw new TrinoException(e::getErrorCode, "%s. FAST FORWARD never merges; the procedure that can is system.%s('%s')"
                    .formatted(e.getRawMessage(), procedure, branch.name()), e);
        }
    }

    private void refuseMain(BranchName name, String action)
    {
        if (name.isMain()) {
            throw new TrinoException(DELTA_CLONE_INVALID_BRANCH,
                    "The branch main is the table %s itself, and can't be %s. Name another branch"
                            .formatted(catalog.qualify(name.table()), action));
        }
    }
}
