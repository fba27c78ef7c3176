package io.deltaclone.operation.clone;

import com.google.inject.Inject;
import io.deltaclone.catalog.OpenTable;
import io.deltaclone.format.iceberg.IcebergRefs;
import io.deltaclone.format.iceberg.IcebergTable;
import io.deltaclone.job.progress.Operation;
import io.deltaclone.job.progress.Operations;
import io.deltaclone.operation.call.Call;
import io.deltaclone.operation.lineage.SourceCatalog;
import io.deltaclone.operation.merge.side.Winner;
import io.deltaclone.operation.source.AsOf;
import io.deltaclone.operation.source.SourceAccess;
import io.deltaclone.operation.source.SourceReference;
import io.deltaclone.protect.CloneCatalog;
import io.deltaclone.table.lineage.Lineage;
import io.deltaclone.table.lineage.SourceFormat;
import io.trino.spi.TrinoException;
import io.trino.spi.connector.ConnectorSession;
import io.trino.spi.connector.SchemaTableName;

import java.time.Instant;
import java.util.Optional;

import static io.deltaclone.error.DeltaCloneErrorCode.DELTA_CLONE_SOURCE_CHANGED;

/**
 * Brings a clone up to the latest version of the source that it records.
 */
public final class Refresher
{
    private final CloneCatalog caller;
    private final Cloner cloner;
    private final SourceAccess access;
    private final Operations operations;

    @Inject
    Refresher(CloneCatalog caller, Cloner cloner, SourceAccess access, Operations operations)
    {
        this.caller = caller;
        this.cloner = cloner;
        this.access = access;
        this.operations = operations;
    }

    public void refresh(Call call, CloneTarget target, boolean discardChanges)
    {
        refresh(call, target, discardChanges, (clone, source, request, operation) ->
                cloner.run(call, source, clone.format(), request, operation));
    }

    /**
     * Keeps the clone's own changes.
     */
    public void merge(Call call, CloneTarget target, Winner winner)
    {
        refresh(call, target, false, (clone, source, request, operation) ->
                cloner.merge(call, source, clone.format(), request, winner, operation));
    }

    /**
     * What a refresh does, once the clone and its source have been found.
     */
    public interface Step
    {
        void run(OpenTable clone, SourceReference source, CloneRequest request, Operation operation);
    }

    public static OpenTable open(Call call, CloneTarget target)
    {
        // The second way says what is wrong with the name
        return target.catalog().tables().findOpen(call.session(), target.name())
                .orElseGet(() -> target.catalog().open(call.session(), target.name()));
    }

    /**
     * Makes the checks of a refresh, for one to which the clone's own changes are no obstacle.
     */
    public static <T extends OpenTable> CloneDecision<T> check(Call call, CloneMaker<T> maker, CloneRequest request)
    {
        return new ClonePlanner<>(call, maker, request.discardingChanges(true), Optional.empty()).decide().orElseThrow();
    }

    public void refresh(Call call, CloneTarget target, boolean discardChanges, Step step)
    {
        ConnectorSession session = call.session();
        caller.inGroup(target.catalog().name()).ifPresent(asked -> call.rights().in(asked).checkCanDrop(target.name()));
        OpenTable clone = open(call, target);
        Lineage lineage = clone.lineage().orElseThrow(target::notAClone);
        SourceCatalog.checkIsCaller(session, caller, target.qualifiedName(), lineage, "refresh");

        CloneOptions options = CloneOptions.of(lineage.kind(), CloneMode.REFRESH);
        CloneRequest request = CloneRequest.of(target, options, _ -> true).ofExistingTarget().discardingChanges(discardChanges);
        operations.track(session, call.checkCancelled(), "refresh_clone", lineage.source(), target.qualifiedName(), operation -> {
            Optional<SchemaTableName> name = lineage.sourceName();
            CloneCatalog keeper = lineage.qualifiedSource(target.catalog().name()).map(caller::keeperOf).orElse(caller);
            name.ifPresent(found -> checkStillThere(call.in(keeper), keeper, found, target, lineage));
            if (name.isEmpty() && lineage.sourceFormat() == SourceFormat.ICEBERG) {
                checkFolderIsCurrent(call, lineage);
            }
            String location = lineage.sourceLocation().toString();
            AsOf latest = AsOf.LATEST.on(lineage.sourceRef());
            step.run(clone, new SourceReference(Optional.of(keeper), name, location, latest, Optional.empty()), request, operation);
        });
    }

    private static void checkStillThere(Call call, CloneCatalog keeper, SchemaTableName source, CloneTarget target, Lineage lineage)
    {
        call.rights().checkCanSelect(source);
        if (!keeper.tables().exists(call.session(), source)) {
            throw new TrinoException(DELTA_CLONE_SOURCE_CHANGED, ("%s, the source of %s, has been dropped or renamed, so the clone may "
                    + "hold the last of its rows. Give the source its name back; or keep a deep_clone of the clone, and then clone from "
                    + "the successor with mode => 'replace'").formatted(lineage.source(), target.qualifiedName()));
        }
    }

    // An Iceberg table whose write.metadata.path was set later in its life has only outdated files in its own folder.
    private void checkFolderIsCurrent(Call call, Lineage lineage)
    {
        IcebergTable found = IcebergTable.at(caller.storage(call.session()), access.locate(call, lineage.sourceLocation().toString()));
        if (IcebergRefs.snapshotsSince(found, lineage.sourceRef(), lineage.sourceVersion()).isEmpty()
                && Instant.ofEpochMilli(found.metadata().lastUpdatedMillis()).isBefore(lineage.createdAt())) {
            throw new TrinoException(DELTA_CLONE_SOURCE_CHANGED, ("The latest metadata in %s is older than the snapshot that was cloned. "
                    + "Clone from the current metadata file with mode => 'replace'").formatted(lineage.sourceLocation()));
        }
    }
}
