package io.deltaclone.operation.clone;

import com.google.common.collect.ImmutableSet;
import com.google.common.collect.Sets;
import com.google.common.util.concurrent.Uninterruptibles;
import com.google.inject.Inject;
import io.airlift.log.Logger;
import io.deltaclone.catalog.TableCatalog;
import io.deltaclone.error.Failures;
import io.deltaclone.job.copy.FileWork;
import io.deltaclone.job.progress.Operation;
import io.deltaclone.operation.clone.iceberg.SnapshotPins;
import io.deltaclone.protect.Lease;
import io.deltaclone.protect.PendingClone;
import io.deltaclone.protect.Registry;
import io.deltaclone.storage.Storage;
import io.deltaclone.storage.StoragePath;
import io.deltaclone.storage.TableFolders;
import io.deltaclone.table.TableVersion;
import io.deltaclone.table.lineage.SourceFormat;
import io.trino.spi.connector.ConnectorSession;

import java.io.IOException;
import java.time.Duration;
import java.time.Instant;
import java.util.LinkedHashSet;
import java.util.Set;

import static io.trino.spi.StandardErrorCode.TRANSACTION_CONFLICT;

/**
 * Makes a Delta clone appear whole or not at all: a pending entry in the registry, the files, one commit, then the catalog's entry.
 */
public final class Cloner
{
    private static final Logger log = Logger.get(Cloner.class);

    static final Duration RIVAL_POLL = Duration.ofMillis(100);

    private final FileWork fileWork;

    @Inject
    Cloner(FileWork fileWork)
    {
        this.fileWork = fileWork;
    }

    /**
     * The caller has checked the user's right to read the source.
     */
    public void run(Call call, CloneSource source, CloneTarget target, CloneOptions options, boolean discardChanges, Operation operation)
    {
        if (source.format().hasVersions()) {
            operation.sourceVersion(source.table().version());
        }
        if (options.pinSnapshot()) {
            SnapshotPins.checkPossible(source.format(), source.name(), source.catalog(), target);
        }
        new ClonePlanner(call, source, target, options).plan(discardChanges).ifPresentOrElse(
                plan -> {
                    if (plan.toPin().isPresent() || plan.existing().filter(SnapshotPins::mayHavePinned).isPresent()) {
                        new SnapshotPins(call.session(), target.catalog()).thenRelease(plan.table().location(), () -> run(call, plan, operation));
                    }
                    else {
                        run(call, plan, operation);
                    }
                },
                () -> operation.skip("The target exists"));
    }

    private void run(Call call, ClonePlan plan, Operation operation)
    {
        ConnectorSession session = call.session();
        CloneMode mode = plan.mode();
        CloneCatalog catalog = plan.target().catalog();
        TableVersion source = plan.source().table();
        PendingClone pending = new PendingClone(
                plan.target().qualifiedName(),
                plan.table().location(),
                plan.table().managed(),
                plan.definition().metadata().id(),
                session.getUser(),
                // Only a creation's folder may be adopted: this one belongs to a table
                plan.registered() && mode != CloneMode.CREATE ? PendingClone.ON_EXISTING_TABLE : plan.statement(),
                source.root(),
                source.version(),
                Instant.EPOCH);
        Set<StoragePath> sourceFolders = new LinkedHashSet<>(plan.source().folders());
        plan.source().catalog().registry(session).cloneAt(source.root()).ifPresent(entry -> sourceFolders.addAll(entry.borrowsFrom()));
        if (plan.kind().borrows() && !plan.source().catalog().name().equals(catalog.name())) {
            // The user may have no right to write there; while the two catalogs are configured as now, nothing rests on it
            tolerate(plan, () -> plan.source().catalog().registries().remember(session.getIdentity(), catalog.registries(), sourceFolders));
        }
        try (Lease<PendingClone> lease = catalog.registries().post(session.getIdentity(), pending)) {
            try {
                awaitCleanups(session, plan, sourceFolders, operation);
                plan.toPin().ifPresent(lineage -> new SnapshotPins(session, catalog).pin(call, plan.target(), plan.table().location(), SourceFormat.DELTA, lineage));
                plan.source().snapshot().ifPresent(snapshot -> SourceCheck.verify(snapshot, fileWork, operation::checkCancelled));
                TableVersion prepared = source instanceof ForeignVersion foreign ? foreign.prepareFor(catalog.storage(session), plan.table().location(), plan.existing(), operation::checkCancelled) : source;
                new CloneCommit(session, plan, prepared, sourceFolders, operation, fileWork).run(lease);
                if (!plan.registered()) {
                    catalog.tables().createTable(session, plan.table());
                }
            }
            catch (RuntimeException e) {
                if (plan.registered()) {
                    throw e;
                }
                boolean lostRace = settleFailedCreation(session, plan, lease, e);
                if (lostRace && mode == CloneMode.IF_NOT_EXISTS) {
                    operation.skip("The target exists");
                    return;
                }
                throw lostRace ? plan.target().alreadyExists() : e;
            }
        }
        if (plan.adopted()) {
            Registry registry = catalog.registry(session);
            tolerate(plan, () -> registry.forgetTriesAt(plan.table().location(), registry.pendingFor(plan.target().qualifiedName())));
        }
    }

    private static void awaitCleanups(ConnectorSession session, ClonePlan plan, Set<StoragePath> sourceFolders, Operation operation)
    {
        operation.enter(Operation.Phase.WAITING);
        for (CloneCatalog catalog : ImmutableSet.of(plan.source().catalog(), plan.target().catalog())) {
            catalog.registries().awaitCleanups(session.getIdentity(), Sets.union(sourceFolders, Set.of(plan.table().location())), operation::checkCancelled);
        }
        operation.enter(Operation.Phase.PLANNING);
    }

    /**
     * Leaves the pending entry wherever the folder may hold something that the same statement can use, or that a rival does.
     *
     * @return whether another statement made the table first
     */
    private static boolean settleFailedCreation(ConnectorSession session, ClonePlan plan, Lease<PendingClone> lease, RuntimeException failure)
    {
        CloneCatalog catalog = plan.target().catalog();
        StoragePath folder = plan.table().location();
        try {
            if (Failures.isOutcomeUnknown(failure)) {
                lease.abandon();
                return false;
            }
            Storage storage = catalog.storage(session);
            Registry registry = catalog.registry(session);
            if (Failures.hasCode(failure, TRANSACTION_CONFLICT)) {
                lease.close();
                awaitRival(session, plan, lease);
                if (!isTaken(session, plan)) {
                    return false;
                }
            }
            boolean shared = registry.hasRival(plan.target().qualifiedName(), folder, lease);
            // Read after the pending entries: a rival makes the catalog's entry before it withdraws its own
            if (isTaken(session, plan)) {
                boolean inUse = !catalog.tables().isOtherFormat(session, plan.target().name())
                        && catalog.tables().findTable(session, plan.target().name()).filter(table -> table.location().equals(folder)).isPresent();
                boolean ours = plan.table().managed() || catalog.log(session, folder).findLatest().filter(table -> table.tableId().equals(plan.definition().metadata().id())).isPresent();
                if (!inUse && !shared && ours) {
                    storage.deleteFolder(folder);
                    registry.clones().delete(Registry.keyOf(folder));
                }
                return true;
            }
            if (TableFolders.holdsFiles(storage, folder)) {
                lease.abandon();
            }
            else if (!shared) {
                storage.deleteEmptyFolders(folder);
                registry.clones().delete(Registry.keyOf(folder));
            }
        }
        catch (IOException | RuntimeException e) {
            failure.addSuppressed(e);
            lease.abandon();
        }
        return false;
    }

    // Whoever took version 0 under this name is about to make the catalog's entry.
    private static void awaitRival(ConnectorSession session, ClonePlan plan, Lease<PendingClone> lease)
    {
        CloneCatalog catalog = plan.target().catalog();
        Instant deadline = catalog.registries().newLeaseEnd();
        while (catalog.registry(session).hasRival(plan.target().qualifiedName(), plan.table().location(), lease) && !isTaken(session, plan) && Instant.now().isBefore(deadline)) {
            Uninterruptibles.sleepUninterruptibly(RIVAL_POLL);
        }
    }

    private static boolean isTaken(ConnectorSession session, ClonePlan plan)
    {
        TableCatalog tables = plan.target().catalog().tables();
        tables.forgetCached(session, plan.target().name());
        return tables.exists(session, plan.target().name());
    }

    private static void tolerate(ClonePlan plan, Runnable tidying)
    {
        try {
            tidying.run();
        }
        catch (RuntimeException e) {
            log.warn(e, "Could not update a registry for the clone %s", plan.target().qualifiedName());
        }
    }
}
