package io.deltaclone.operation.publish;

import com.google.inject.Inject;
import io.airlift.log.Logger;
import io.deltaclone.catalog.OpenDeltaTable;
import io.deltaclone.format.delta.Snapshot;
import io.deltaclone.format.delta.Transaction;
import io.deltaclone.job.Intent;
import io.deltaclone.job.Job;
import io.deltaclone.job.progress.Operation;
import io.deltaclone.job.progress.Operations;
import io.deltaclone.operation.call.Call;
import io.deltaclone.operation.call.ConflictRetries;
import io.deltaclone.operation.lineage.MarkedTable;
import io.deltaclone.operation.lineage.OwnChanges;
import io.deltaclone.operation.lineage.Publications;
import io.deltaclone.operation.lineage.SourceCatalog;
import io.deltaclone.operation.merge.Branch;
import io.deltaclone.operation.merge.MergeCommit;
import io.deltaclone.operation.merge.MergePlan;
import io.deltaclone.operation.merge.Merger;
import io.deltaclone.operation.merge.definition.DefinitionChange;
import io.deltaclone.operation.merge.row.Conflicts;
import io.deltaclone.operation.merge.side.Sides;
import io.deltaclone.operation.merge.side.Winner;
import io.deltaclone.operation.merge.side.Wording;
import io.deltaclone.protect.CloneCatalog;
import io.deltaclone.scan.WholeTableAccess;
import io.deltaclone.table.TableName;
import io.deltaclone.table.definition.Protocols;
import io.deltaclone.table.definition.TableDefinition;
import io.deltaclone.table.lineage.LastingMarks;
import io.deltaclone.table.lineage.Lineage;
import io.deltaclone.table.lineage.SourceFormat;
import io.trino.spi.TrinoException;
import io.trino.spi.connector.ConnectorSession;
import io.trino.spi.connector.SchemaTableName;
import io.trino.spi.security.AccessDeniedException;

import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.LongConsumer;
import java.util.stream.Stream;

import static io.deltaclone.error.DeltaCloneErrorCode.DELTA_CLONE_BUSY;
import static io.deltaclone.error.DeltaCloneErrorCode.DELTA_CLONE_NOT_A_CLONE;
import static io.deltaclone.error.DeltaCloneErrorCode.DELTA_CLONE_PUBLISH_CONFLICT;
import static io.deltaclone.error.DeltaCloneErrorCode.DELTA_CLONE_SOURCE_CHANGED;
import static io.deltaclone.error.DeltaCloneErrorCode.DELTA_CLONE_UNEXPECTED_VERSION;
import static io.deltaclone.error.DeltaCloneErrorCode.DELTA_CLONE_UNSUPPORTED_FEATURE;

/**
 * Commits a clone's changes to its source, and then moves the clone's base past them.
 */
public final class Publisher
{
    private static final Logger log = Logger.get(Publisher.class);

    private final CloneCatalog caller;
    private final Job job;
    private final Merger merger;
    private final Operations operations;

    /**
     * @param merge empty for a publish that refuses a source which has changed
     */
    public record Request(CloneCatalog cloneCatalog, SchemaTableName cloneName, Optional<Winner> merge, Optional<Long> expectedVersion)
    {
        TableName qualifiedName()
        {
            return cloneCatalog.qualify(cloneName);
        }
    }

    @Inject
    Publisher(CloneCatalog caller, Job job, Merger merger, Operations operations)
    {
        this.caller = caller;
        this.job = job;
        this.merger = merger;
        this.operations = operations;
    }

    public void publish(Call call, Request request)
    {
        Snapshot clone = openClone(call, request);
        Lineage lineage = lineage(call, request, clone);
        SchemaTableName sourceName = sourceName(request, lineage);
        request.expectedVersion().ifPresent(expected -> checkAudited(request, clone, expected));

        operations.track(call.session(), call.checkCancelled(), "publish_clone", request.qualifiedName(), caller.qualify(sourceName), operation -> {
            operation.sourceVersion(clone.version());
            ConflictRetries.run(() -> {
                operation.enter(Operation.Phase.PLANNING);
                switch (plan(call, request, clone, lineage, Map.of())) {
                    case Publication.Commit commit -> job.run(call.session(), commit.plan(), operation);
                    case Publication.Needless needless -> {
                        needless.bookkeeping().run();
                        operation.skip(needless.reason());
                    }
                }
            });
        });
    }

    /**
     * For a clone in the caller's catalog.
     *
     * @param parameters for the commit
     */
    public Publication plan(Call call, OpenDeltaTable clone, Optional<Winner> merge, Map<String, String> parameters)
    {
        Request request = new Request(caller, clone.name(), merge, Optional.empty());
        checkPublishable(call, request, clone.snapshot());
        return plan(call, request, clone.snapshot(), lineage(call, request, clone.snapshot()), parameters);
    }

    /**
     * The rows that would stop a merge now, with the clone's columns. The stream must be closed.
     */
    public Stream<Conflicts.Row> conflicts(Call call, SchemaTableName name, Snapshot clone)
    {
        Request request = new Request(caller, name, Optional.of(Winner.NEITHER), Optional.empty());
        WholeTableAccess.check(call.rights().accessControl(), name, clone.definition(), "list the conflicts of");
        if (Lineage.of(clone).flatMap(Lineage::sourceCatalog).isPresent()) {
            throw new TrinoException(DELTA_CLONE_UNSUPPORTED_FEATURE, ("Can't list the conflicts of %s: its source lies in another "
                    + "catalog, where your rights can't be checked. Join its $diff to the source instead")
                    .formatted(request.qualifiedName()));
        }
        Lineage lineage = lineage(call, request, clone);
        Snapshot source = openSource(call, request, lineage, sourceName(request, lineage)).snapshot();
        Branch branch = Branch.of(request.qualifiedName(), clone, lineage, source);
        Wording wording = branch.wording("list the conflicts of " + request.qualifiedName(), true);
        return merger.conflicts(call, branch.sidesInClone(wording))
                .map(conflicts -> conflicts.rows(clone.definition()))
                .orElseGet(Stream::empty);
    }

    private static SchemaTableName sourceName(Request request, Lineage lineage)
    {
        return lineage.sourceName().orElseThrow(() -> new AccessDeniedException(("Cannot publish %s: its source was given by location, "
                + "so your rights to it can't be checked. Register the source, and clone it by name").formatted(request.qualifiedName())));
    }

    // The caller's access control knows nothing of a clone in another catalog.
    private boolean canCheckRights(Request request)
    {
        return request.cloneCatalog().name().equals(caller.name());
    }

    private Snapshot openClone(Call call, Request request)
    {
        if (canCheckRights(request)) {
            call.rights().checkCanSelect(request.cloneName());
        }
        Snapshot clone = request.cloneCatalog().open(call.session(), request.cloneName()).snapshot();
        checkPublishable(call, request, clone);
        return clone;
    }

    private void checkPublishable(Call call, Request request, Snapshot clone)
    {
        if (canCheckRights(request)) {
            WholeTableAccess.check(call.rights().accessControl(), request.cloneName(), clone.definition(), "publish");
        }
        Protocols.checkWritable(clone.definition().protocol(), clone.root(), "publish");
    }

    private Lineage lineage(Call call, Request request, Snapshot clone)
    {
        TableName name = request.qualifiedName();
        Lineage lineage = Lineage.of(clone).orElseThrow(() -> new TrinoException(DELTA_CLONE_NOT_A_CLONE, "%s records no source to publish to. Name a table made by shallow_clone or deep_clone".formatted(name)));
        SourceCatalog.checkIsCaller(call.session(), caller, name, lineage, "publish");
        if (lineage.sourceFormat() != SourceFormat.DELTA) {
            throw new TrinoException(DELTA_CLONE_UNSUPPORTED_FEATURE, "Can't publish %s: its source, %s, has the format %s, and only a Delta table can be published to. Write the rows of its $diff there with that format's connector"
                    .formatted(name, lineage.source(), lineage.sourceFormat().label()));
        }
        return lineage;
    }

    // A publish itself commits to the clone, and running it again must not fail for that.
    private static void checkAudited(Request request, Snapshot clone, long expected)
    {
        Optional<String> objection = expected < 0 || expected > clone.version() ? Optional.of("it has no such version") : OwnChanges.since(clone, expected);
        objection.ifPresent(reason -> {
            throw new TrinoException(DELTA_CLONE_UNEXPECTED_VERSION, "Can't publish %s with expected_version => %s: %s. Audit version %s, its latest, and pass that"
                    .formatted(request.qualifiedName(), expected, reason, clone.version()));
        });
    }

    private Publication plan(Call call, Request request, Snapshot clone, Lineage lineage, Map<String, String> parameters)
    {
        SchemaTableName sourceName = sourceName(request, lineage);
        OpenDeltaTable opened = openSource(call, request, lineage, sourceName);
        Snapshot source = opened.snapshot();
        new MarkedTable(request.qualifiedName().toString(), Set.of(), LastingMarks.of(clone.definition()))
                .checkMayPublishTo(MarkedTable.of(call.session(), caller, sourceName, Optional.of(opened)));
        Branch branch = Branch.of(request.qualifiedName(), clone, lineage, source);
        Wording wording = branch.wording(
                "publish %s to %s".formatted(request.qualifiedName(), caller.qualify(sourceName)),
                canCheckRights(request));
        branch.checkEarlierPublishes(wording);
        boolean hasChanges = branch.hasChanges();
        if (!hasChanges && branch.baseVersion() == lineage.baseVersion()) {
            return new Publication.Needless("The clone has no changes", () -> {});
        }

        FilteredPublish.checkRows(branch, wording);
        Sides sides = branch.sides(source.definition(), wording);
        Optional<String> divergence = divergence(call, sides, request.merge().isEmpty());
        Optional<Long> ifUnchanged = Optional.of(source.version()).filter(_ -> divergence.isEmpty());
        if (!hasChanges) {
            return new Publication.Needless("The changes have been published", () ->
                    moveBase(call.session(), branch, branch.baseVersion(), ifUnchanged));
        }
        if (divergence.isEmpty()) {
            sides = sides.with(sides.base(), sides.incoming(), sides.target().withBaseRows());
        }
        else if (request.merge().isEmpty()) {
            throw wording.refusal(DELTA_CLONE_PUBLISH_CONFLICT, "%s. Nothing was changed. Pass merge => true to keep the changes of both"
                    .formatted(divergence.get()));
        }
        branch.checkNoDetour(sides);
        source.checkWritable();
        MergePlan plan = merger.plan(call, sides, request.merge().orElse(Winner.NEITHER));
        if (plan.isEmpty()) {
            return new Publication.Needless("The source has the clone's changes already", () ->
                    moveBase(call.session(), branch, clone.version(), ifUnchanged));
        }
        FilteredPublish.checkDefinition(plan);
        Intent intent = Intent.toChange(caller, opened, Intent.Reading.of(call.session(), request.cloneCatalog(), clone));
        Transaction commit = describe(branch, request.merge().isPresent());
        parameters.forEach(commit::parameter);
        divergence.ifPresent(_ -> commit.parameter(Publications.DIVERGED, "true"));
        LongConsumer afterwards = version ->
                moveBase(call.session(), branch, clone.version(), ifUnchanged.filter(read -> version == read + 1).map(_ -> version));
        return new Publication.Commit(
                plan,
                MergeCommit.of(call, merger, intent, plan, commit, () -> checkNotRefreshed(branch), afterwards));
    }

    /**
     * How the source has come to differ from the base; empty if it has not.
     *
     * @param exactly whether to read the rows, rather than take it from the log that they have changed
     */
    private Optional<String> divergence(Call call, Sides sides, boolean exactly)
    {
        return DefinitionChange.of(sides, sides.target()).describe()
                .map("the source has changed its %s"::formatted)
                .or(() -> Optional.of("the source has changed rows since the clone's base")
                        .filter(_ -> exactly ? merger.hasOtherRows(call, sides, sides.target()) : sides.target().changesRows()));
    }

    private static Transaction describe(Branch branch, boolean merge)
    {
        Transaction commit = branch.source().begin(Publications.OPERATION)
                .parameter("clone", branch.name().toString())
                .parameter("cloneVersion", Long.toString(branch.head().version()))
                .parameter("baseVersion", Long.toString(branch.baseVersion()))
                .parameter("merge", Boolean.toString(merge));
        Publications.marks(branch.head()).forEach(commit::action);
        return merge ? commit : commit.readWholeTable().withoutRebase();
    }

    // A refresh that merges moves the base into the source, where this publish's rows would then look like the source's own.
    private static void checkNotRefreshed(Branch branch)
    {
        Optional<Lineage> now = branch.head().log().findLatest().flatMap(Lineage::of);
        if (now.filter(lineage -> lineage.keptChangesSince(branch.head().version())).isPresent()) {
            throw new TrinoException(
                    DELTA_CLONE_BUSY,
                    "%s was refreshed while it was being published. Nothing was changed; publish it again".formatted(branch.name()));
        }
    }

    // Rights are asked for before the name is looked up, so that the error gives nothing away.
    private OpenDeltaTable openSource(Call call, Request request, Lineage lineage, SchemaTableName name)
    {
        call.rights().checkCanSelect(name);
        Optional<OpenDeltaTable> found = caller.tables().isDeltaTable(call.session(), name)
                ? Optional.of(caller.open(call.session(), name))
                : Optional.empty();
        found.ifPresent(source -> call.rights().checkCanReadAll(name, source.snapshot()));
        return found.filter(source -> source.tableId().equals(lineage.sourceTableId()))
                .orElseThrow(() -> new TrinoException(DELTA_CLONE_SOURCE_CHANGED, ("Can't publish %s: its source, %s, has been dropped or "
                        + "renamed. Give the source its name back, or deep_clone the clone to a new name")
                        .formatted(request.qualifiedName(), lineage.source())));
    }

    /**
     * @param equalSourceVersion the version of the source that the new base equals; after a merge there is none, and the clone stays behind
     */
    private static void moveBase(ConnectorSession session, Branch branch, long baseVersion, Optional<Long> equalSourceVersion)
    {
        try {
            ConflictRetries.run(() -> {
                Snapshot clone = branch.head().log().latest();
                Optional<Lineage> moved = Lineage.of(clone)
                        .filter(now -> now.tableId().equals(branch.head().tableId()) && now.baseVersion() < baseVersion)
                        .map(now -> now.withBase(equalSourceVersion.orElse(now.sourceVersion()), baseVersion, false));
                if (moved.isEmpty()) {
                    return;
                }
                Map<String, String> properties = moved.get().movedIn(clone.definition().metadata().configuration());
                clone.begin("SET TBLPROPERTIES")
                        .user(session)
                        .parameter("publishedVersion", Long.toString(baseVersion))
                        .definition(new TableDefinition(clone.definition().protocol(), clone.definition().metadata().withConfiguration(properties)))
                        .commit();
            });
        }
        catch (TrinoException e) {
            // The publish has happened, and the source's set-transaction says so
            log.warn(e, "Could not record in %s that its version %s is published; the next publish will", branch.name(), baseVersion);
        }
    }
}
