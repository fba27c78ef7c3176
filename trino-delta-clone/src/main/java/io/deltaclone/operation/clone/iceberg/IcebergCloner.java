package io.deltaclone.operation.clone.iceberg;

import com.google.common.collect.ImmutableSet;
import com.google.common.collect.Sets;
import com.google.inject.Inject;
import io.airlift.log.Logger;
import io.deltaclone.catalog.HiveColumns;
import io.deltaclone.error.Failures;
import io.deltaclone.format.iceberg.IcebergFailures;
import io.deltaclone.format.iceberg.IcebergTable;
import io.deltaclone.format.iceberg.MetadataFiles;
import io.deltaclone.format.parquet.ParquetFiles;
import io.deltaclone.job.copy.FileWork;
import io.deltaclone.job.progress.Operation;
import io.deltaclone.operation.clone.AsOf;
import io.deltaclone.operation.clone.Call;
import io.deltaclone.operation.clone.CloneCatalog;
import io.deltaclone.operation.clone.CloneMode;
import io.deltaclone.operation.clone.CloneOptions;
import io.deltaclone.operation.clone.CloneTarget;
import io.deltaclone.operation.clone.Sources;
import io.deltaclone.protect.IcebergCloneEntry;
import io.deltaclone.protect.Lease;
import io.deltaclone.protect.PendingClone;
import io.deltaclone.protect.Registry;
import io.deltaclone.storage.Storage;
import io.deltaclone.storage.StoragePath;
import io.deltaclone.storage.TableFolders;
import io.deltaclone.table.lineage.Lineage;
import io.deltaclone.table.lineage.SourceFormat;
import io.trino.metastore.Table;
import io.trino.spi.TrinoException;
import io.trino.spi.connector.ConnectorSession;
import io.trino.spi.connector.SchemaTableName;
import org.apache.iceberg.ManifestFile;
import org.apache.iceberg.TableMetadata;

import java.io.IOException;
import java.time.Instant;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;

import static io.deltaclone.error.DeltaCloneErrorCode.DELTA_CLONE_NOT_AN_ICEBERG_TABLE;
import static io.deltaclone.error.DeltaCloneErrorCode.DELTA_CLONE_SOURCE_CHANGED;
import static io.trino.spi.StandardErrorCode.TABLE_NOT_FOUND;
import static io.trino.spi.StandardErrorCode.TRANSACTION_CONFLICT;

/**
 * Makes a clone that is an Iceberg table appear whole or not at all: a pending entry in the registry, the files, the metadata, and then the
 * catalog's entry, which is the commit.
 */
public final class IcebergCloner
{
    private static final Logger log = Logger.get(IcebergCloner.class);

    private final CloneCatalog caller;
    private final Sources sources;
    private final ParquetFiles parquet;
    private final FileWork fileWork;

    @Inject
    IcebergCloner(CloneCatalog caller, Sources sources, ParquetFiles parquet, FileWork fileWork)
    {
        this.caller = caller;
        this.sources = sources;
        this.parquet = parquet;
        this.fileWork = fileWork;
    }

    public IcebergSource byName(Call call, SchemaTableName name, AsOf asOf)
    {
        call.rights().checkCanSelect(name);
        Optional<Table> entry = new IcebergTables(call.session(), caller).entry(name);
        if (entry.isEmpty()) {
            caller.checkSchemaExists(call.session(), name.getSchemaName());
            throw caller.tables().exists(call.session(), name)
                    ? new TrinoException(DELTA_CLONE_NOT_AN_ICEBERG_TABLE, "%s is not an Iceberg table, so its clone can't be one. Leave out format".formatted(caller.qualify(name)))
                    : new TrinoException(TABLE_NOT_FOUND, "Table %s does not exist. Check the name with SHOW TABLES".formatted(caller.qualify(name)));
        }
        sources.checkForeignAllowed(name);
        return IcebergSource.byEntry(call, caller, entry.get(), asOf);
    }

    public IcebergSource byLocation(Call call, String location, AsOf asOf)
    {
        sources.checkLocationsAllowed();
        StoragePath path = caller.storage(call.session()).locate(location);
        caller.storage(call.session()).checkAllowed(path);
        return IcebergSource.byLocation(call, caller, path, asOf);
    }

    /**
     * A table whose write.metadata.path was set later in its life has only outdated files in its own folder.
     */
    public void checkFolderIsCurrent(Call call, Lineage lineage)
    {
        IcebergTable found = byLocation(call, lineage.sourceLocation().toString(), AsOf.LATEST).table();
        if (found.snapshotsSince(lineage.sourceVersion()).isEmpty() && Instant.ofEpochMilli(found.metadata().lastUpdatedMillis()).isBefore(lineage.createdAt())) {
            throw new TrinoException(DELTA_CLONE_SOURCE_CHANGED, "The latest metadata in %s is older than the snapshot that was cloned. Clone from the current metadata file with mode => 'replace'".formatted(lineage.sourceLocation()));
        }
    }

    /**
     * Empty unless the target is an Iceberg table, which must then be a clone.
     */
    public Optional<Lineage> lineageOf(ConnectorSession session, CloneTarget target)
    {
        return new IcebergTables(session, target.catalog()).find(target.name()).map(table -> IcebergLineage.of(table).orElseThrow(target::notAClone));
    }

    public void run(Call call, IcebergSource source, CloneTarget target, CloneOptions options, boolean discardChanges, Operation operation)
    {
        operation.sourceVersion(source.snapshot().id());
        if (options.pinSnapshot()) {
            SnapshotPins.checkPossible(SourceFormat.ICEBERG, source.name(), source.catalog(), target);
        }
        Optional<IcebergClonePlan> planned = new IcebergClonePlanner(call, source, target, options).plan(discardChanges);
        if (planned.isEmpty()) {
            operation.skip("The target exists");
            return;
        }
        IcebergClonePlan plan = planned.get();
        new SnapshotPins(call.session(), target.catalog()).thenRelease(plan.table().location(), () -> run(call, plan, operation));
    }

    private void run(Call call, IcebergClonePlan plan, Operation operation)
    {
        ConnectorSession session = call.session();
        CloneCatalog catalog = plan.target().catalog();
        IcebergSource source = plan.source();
        StoragePath location = plan.table().location();
        PendingClone pending = new PendingClone(
                plan.target().qualifiedName(),
                location,
                plan.table().managed(),
                plan.lineage().tableId(),
                session.getUser(),
                plan.existing().isPresent() ? PendingClone.ON_EXISTING_TABLE : plan.statement(),
                source.table().root(),
                source.snapshot().id(),
                Instant.EPOCH);
        Set<StoragePath> folders = Sets.union(source.folders(session), Set.of(location));
        try (Lease<PendingClone> lease = catalog.registries().post(session.getIdentity(), pending)) {
            try {
                for (CloneCatalog involved : ImmutableSet.of(source.catalog(), catalog)) {
                    involved.registries().awaitCleanups(session.getIdentity(), folders, operation::checkCancelled);
                }
                if (plan.pinsSnapshot()) {
                    new SnapshotPins(session, catalog).pin(call, plan.target(), location, SourceFormat.ICEBERG, plan.lineage());
                }
                commit(session, plan, lease, operation);
            }
            catch (RuntimeException e) {
                if (plan.existing().isPresent() || !settleFailedCreation(session, plan, lease, e)) {
                    throw e;
                }
                if (plan.mode() != CloneMode.IF_NOT_EXISTS) {
                    throw plan.target().alreadyExists();
                }
                operation.skip("The target exists");
            }
        }
    }

    private void commit(ConnectorSession session, IcebergClonePlan plan, Lease<PendingClone> lease, Operation operation)
    {
        CloneCatalog catalog = plan.target().catalog();
        if (plan.isDone()) {
            register(session, plan);
            operation.targetVersion(plan.existing().orElseThrow().current().id());
            return;
        }
        Storage storage = catalog.storage(session);
        StoragePath location = plan.table().location();
        List<ManifestFile> manifests = IcebergFailures.guard(location, () -> new CloneManifests(plan, storage, plan.snapshotId(), parquet, fileWork, operation).write());
        TableMetadata metadata = plan.metadata().build(storage, location.toString(), plan.lineage().tableId(), plan.properties(), plan.snapshotId(), manifests);
        register(session, plan);
        operation.checkCancelled();
        lease.checkHeld();
        if (plan.existing().isEmpty()) {
            String file = IcebergTable.writeFirst(storage, metadata);
            catalog.icebergEntries().create(session, plan.target().name(), location, file, HiveColumns.describe(metadata));
            if (plan.adopted()) {
                forgetEarlierTries(session, plan, storage.locate(file));
            }
        }
        else if (!new IcebergTables(session, catalog).commit(plan.target().name(), plan.existing().get(), metadata, Optional.of(HiveColumns.describe(metadata)))) {
            throw new TrinoException(TRANSACTION_CONFLICT, "%s was changed while it was being cloned to. Run the statement again".formatted(plan.target().qualifiedName()));
        }
        operation.targetVersion(plan.snapshotId());
    }

    private static void register(ConnectorSession session, IcebergClonePlan plan)
    {
        Registry registry = plan.target().catalog().registry(session);
        StoragePath location = plan.table().location();
        Set<StoragePath> lenders = new HashSet<>(plan.kind().borrows() ? plan.source().folders(session) : Set.of());
        registry.icebergCloneAt(location).ifPresent(earlier -> lenders.addAll(earlier.borrowsFrom()));
        registry.icebergClones().put(
                Registry.keyOf(location),
                new IcebergCloneEntry(location, plan.target().qualifiedName(), plan.lineage().tableId(), plan.table().managed(), plan.kind(), plan.source().displayName(), lenders));
    }

    // Their metadata files would make the folder's latest ambiguous, and a rival's registry entry may lie over ours.
    private static void forgetEarlierTries(ConnectorSession session, IcebergClonePlan plan, StoragePath committed)
    {
        Registry registry = plan.target().catalog().registry(session);
        try {
            register(session, plan);
            registry.forgetTriesAt(plan.table().location(), registry.pendingFor(plan.target().qualifiedName()));
            List<StoragePath> latest = MetadataFiles.latest(registry.storage(), plan.table().location());
            registry.storage().delete(latest.stream().filter(file -> latest.contains(committed) && !file.equals(committed)).toList());
        }
        catch (IOException | TrinoException e) {
            log.warn(e, "Could not tidy up after earlier tries at %s", plan.target().qualifiedName());
        }
    }

    /**
     * Leaves the pending entry wherever the folder may hold something that the same statement can use.
     *
     * @return whether another statement made the table first
     */
    private static boolean settleFailedCreation(ConnectorSession session, IcebergClonePlan plan, Lease<PendingClone> lease, RuntimeException failure)
    {
        CloneCatalog catalog = plan.target().catalog();
        Registry registry = catalog.registry(session);
        StoragePath folder = plan.table().location();
        try {
            boolean shared = registry.hasRival(plan.target().qualifiedName(), folder, lease);
            catalog.tables().forgetCached(session, plan.target().name());
            if (Failures.isOutcomeUnknown(failure) || !catalog.tables().exists(session, plan.target().name())) {
                if (!Failures.isOutcomeUnknown(failure) && !shared) {
                    registry.icebergClones().delete(Registry.keyOf(folder));
                }
                if (!registry.isKnownEmpty(folder)) {
                    lease.abandon();
                }
                return false;
            }
            Optional<IcebergTable> winner = new IcebergTables(session, catalog).find(plan.target().name()).filter(table -> table.root().equals(folder));
            if (winner.isPresent()) {
                registry.icebergCloneAt(folder).ifPresent(entry -> registry.icebergClones().put(Registry.keyOf(folder), entry.withTableId(winner.get().id())));
            }
            else if (plan.table().managed() && !shared && !TableFolders.isTable(registry.storage(), folder)) {
                registry.storage().deleteFolder(folder);
                registry.icebergClones().delete(Registry.keyOf(folder));
            }
            return true;
        }
        catch (IOException | RuntimeException e) {
            failure.addSuppressed(e);
            lease.abandon();
            return false;
        }
    }
}
