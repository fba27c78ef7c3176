package io.deltaclone.operation.publish;

import com.google.inject.Inject;
import io.airlift.log.Logger;
import io.deltaclone.catalog.OpenDeltaTable;
import io.deltaclone.format.delta.Snapshot;
import io.deltaclone.job.Intent;
import io.deltaclone.job.Job;
import io.deltaclone.job.progress.Operation;
import io.deltaclone.job.progress.Operations;
import io.deltaclone.operation.call.Call;
import io.deltaclone.operation.call.ConflictRetries;
import io.deltaclone.operation.lineage.CloneBase;
import io.deltaclone.operation.lineage.Detours;
import io.deltaclone.operation.lineage.OwnChanges;
import io.deltaclone.operation.lineage.Publications;
import io.deltaclone.operation.lineage.SourceCatalog;
import io.deltaclone.protect.CloneCatalog;
import io.deltaclone.scan.WholeTableAccess;
import io.deltaclone.table.TableName;
import io.deltaclone.table.definition.Protocols;
import io.deltaclone.table.definition.TableDefinition;
import io.deltaclone.table.lineage.Lineage;
import io.deltaclone.table.lineage.SourceFormat;
import io.trino.spi.TrinoException;
import io.trino.spi.connector.ConnectorSession;
import io.trino.spi.connector.SchemaTableName;
import io.trino.spi.security.AccessDeniedException;

import java.util.HashMap;
import java.util.Map;
import java.util.Optional;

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
    private final NetChangeFeed changeFeed;
    private final Operations operations;

    public record Request(CloneCatalog cloneCatalog, SchemaTableName cloneName, boolean merge, Optional<Long> expectedVersion)
    {
        TableName qualifiedName()
        {
            return cloneCatalog.qualify(cloneName);
        }
    }

    @Inject
    Publisher(CloneCatalog caller, Job job, NetChangeFeed changeFeed, Operations operations)
    {
        this.caller = caller;
        this.job = job;
        this.changeFeed = changeFeed;
        this.operations = operations;
    }

    public void publish(Call call, Request request)
    {
        Snapshot clone = openClone(call, request);
        Lineage lineage = lineage(call, request, clone);
        SchemaTableName sourceName = lineage.sourceName().orElseThrow(() -> new AccessDeniedException(
                "Cannot publish %s: its source was given by location, so your rights to it can't be checked. Register the source, and clone it by name".formatted(request.qualifiedName())));
        request.expectedVersion().ifPresent(expected -> checkAudited(request, clone, expected));

        operations.track(call.session(), call.checkCancelled(), "publish_clone", request.qualifiedName(), caller.qualify(sourceName), operation -> {
            operation.sourceVersion(clone.version());
            ConflictRetries.run(() -> tryOnce(call, request, clone, lineage, sourceName, operation));
        });
    }

    private Snapshot openClone(Call call, Request request)
    {
        CloneCatalog catalog = request.cloneCatalog();
        boolean local = catalog.name().equals(caller.name());
        if (local) {
            call.rights().checkCanSelect(request.cloneName());
        }
        Snapshot clone = catalog.open(call.session(), request.cloneName()).snapshot();
        if (local) {
            WholeTableAccess.check(call.rights().accessControl(), request.cloneName(), clone.definition(), "publish");
        }
        Protocols.checkWritable(clone.definition().protocol(), clone.root(), "publish");
        return clone;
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

    private void tryOnce(Call call, Request request, Snapshot clone, Lineage lineage, SchemaTableName sourceName, Operation operation)
    {
        operation.enter(Operation.Phase.PLANNING);
        OpenDeltaTable opened = openSource(call, request, lineage, sourceName);
        Snapshot source = opened.snapshot();
        Publications published = Publications.of(clone, lineage, source);
        // Another publish may have taken a later version than ours
        long baseVersion = Math.min(published.baseVersion(), clone.version());
        Branch branch = new Branch(request.qualifiedName(), caller.qualify(sourceName), lineage, CloneBase.load(clone, baseVersion, request.qualifiedName()), clone, source);
        checkEarlierPublishes(branch, published);
        boolean hasChanges = OwnChanges.since(clone, baseVersion).isPresent();
        if (!hasChanges && baseVersion == lineage.baseVersion()) {
            operation.skip("The clone has no changes");
            return;
        }

        DefinitionChange inSource = DefinitionChange.ofSource(branch);
        Optional<String> sourceRowChange = branch.sourceRowChange();
        Optional<String> divergence = inSource.describe().map("the source has changed its %s"::formatted).or(() -> sourceRowChange);
        if (!hasChanges) {
            moveBase(call.session(), branch, baseVersion, Optional.of(source.version()).filter(_ -> divergence.isEmpty()));
            operation.skip("The changes have been published");
            return;
        }
        if (divergence.isPresent() && !request.merge()) {
            throw branch.refusal(DELTA_CLONE_PUBLISH_CONFLICT, "%s. Nothing was changed. Pass merge => true to keep the changes of both".formatted(divergence.get()));
        }

        if (sourceRowChange.isPresent() && Detours.mayHaveReached(source, lineage)) {
            throw branch.conflict("the source has been restored or refreshed from a table that descends from the clone, and may have some of its changes already");
        }
        source.checkWritable();
        PublishPlan plan = PublishPlan.of(branch, inSource, sourceRowChange.isPresent());
        PublishRights.check(call.rights(), plan);
        if (plan.isEmpty()) {
            operation.targetVersion(source.version());
        }
        else {
            Intent intent = Intent.toChange(caller, opened, Intent.Reading.of(call.session(), request.cloneCatalog(), clone));
            job.run(call.session(), new PublishCommit(call.session(), intent, plan, request.merge(), changeFeed, operation), operation);
        }
        Optional<Long> equalVersion = Optional.of(operation.status().targetVersion().orElseThrow())
                .filter(version -> divergence.isEmpty() && version <= source.version() + 1);
        moveBase(call.session(), branch, clone.version(), equalVersion);
    }

    private static void checkEarlierPublishes(Branch branch, Publications published)
    {
        if (published.isOvertakenByCopy()) {
            throw branch.conflict("a copy of its folder, which has the same table id, has been published");
        }
        published.undoing().ifPresent(restore -> {
            throw branch.refusal(DELTA_CLONE_PUBLISH_CONFLICT,
                    ("%s. Nothing was changed, and the clone still has those rows. Find them with "
                            + "changed_rows and write them to the source; after that, refresh the clone with discard_changes => true")
                            .formatted(restore));
        });
    }

    // Rights are asked for before the name is looked up, so that the error gives nothing away.
    private OpenDeltaTable openSource(Call call, Request request, Lineage lineage, SchemaTableName name)
    {
        call.rights().checkCanSelect(name);
        return Optional.of(name)
                .filter(_ -> caller.tables().isDeltaTable(call.session(), name))
                .map(_ -> caller.open(call.session(), name))
                .map(source -> {
                    call.rights().checkCanReadAll(name, source.snapshot());
                    return source;
                })
                .filter(source -> source.tableId().equals(lineage.sourceTableId()))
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
                if (Lineage.of(clone).filter(now -> now.tableId().equals(branch.head().tableId()) && now.baseVersion() < baseVersion).isEmpty()) {
                    return;
                }
                Map<String, String> properties = new HashMap<>(clone.definition().metadata().configuration());
                properties.put(Lineage.BASE_VERSION, Long.toString(baseVersion));
                equalSourceVersion.ifPresent(version -> properties.put(Lineage.SOURCE_VERSION, Long.toString(version)));
                clone.begin("SET TBLPROPERTIES")
                        .user(session)
                        .parameter("publishedVersion", Long.toString(baseVersion))
                        .definition(new TableDefinition(clone.definition().protocol(), clone.definition().metadata().withConfiguration(properties)))
                        .commit();
            });
        }
        catch (TrinoException e) {
            // The publish has happened, and the source's set-transaction says so
            log.warn(e, "Could not record in %s that its version %s is published; the next publish will", branch.cloneName(), baseVersion);
        }
    }
}
