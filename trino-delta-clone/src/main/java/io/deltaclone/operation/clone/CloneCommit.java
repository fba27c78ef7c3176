package io.deltaclone.operation.clone;

import io.deltaclone.format.delta.DeltaLog;
import io.deltaclone.format.delta.RowIdAssigner;
import io.deltaclone.format.delta.Snapshot;
import io.deltaclone.format.delta.Transaction;
import io.deltaclone.job.copy.Copier;
import io.deltaclone.job.copy.FileWork;
import io.deltaclone.job.copy.Placement;
import io.deltaclone.job.copy.SourceListing;
import io.deltaclone.job.copy.Transfer;
import io.deltaclone.job.copy.Transfers;
import io.deltaclone.job.progress.Operation;
import io.deltaclone.job.progress.Operation.Phase;
import io.deltaclone.protect.CloneEntry;
import io.deltaclone.protect.Lease;
import io.deltaclone.protect.PendingClone;
import io.deltaclone.protect.Registry;
import io.deltaclone.storage.LinkKind;
import io.deltaclone.storage.StoragePath;
import io.deltaclone.storage.TableFolders;
import io.deltaclone.table.TableVersion;
import io.deltaclone.table.action.Action;
import io.deltaclone.table.action.AddFile;
import io.deltaclone.table.definition.TableDefinition;
import io.deltaclone.table.definition.TableSetting;
import io.deltaclone.table.file.FileTotals;
import io.deltaclone.table.file.Lenders;
import io.deltaclone.table.file.StoredFiles;
import io.deltaclone.table.lineage.CloneKind;
import io.deltaclone.table.lineage.Lineage;
import io.trino.spi.TrinoException;
import io.trino.spi.connector.ConnectorSession;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Predicate;
import java.util.stream.Stream;

import static io.deltaclone.error.DeltaCloneErrorCode.DELTA_CLONE_APPEND_ONLY;
import static io.deltaclone.error.DeltaCloneErrorCode.DELTA_CLONE_FILE_MISSING;
import static io.deltaclone.error.DeltaCloneErrorCode.DELTA_CLONE_STORAGE_ERROR;

/**
 * Puts a planned clone's files in place and commits it. Creating, replacing, refreshing and restoring differ only in their plans.
 */
final class CloneCommit
{
    static final String OPERATION = "CLONE";

    private final ConnectorSession session;
    private final ClonePlan plan;
    private final Operation operation;
    private final FileWork fileWork;
    private final TableVersion source;
    private final DeltaLog log;
    private final Registry registry;
    private final Set<StoragePath> knownLenders;
    private final Predicate<StoragePath> isStored;
    private final FileTotals sourceTotals;
    private final FileDifference difference;

    private FileTotals transferred = FileTotals.NONE;

    CloneCommit(ConnectorSession session, ClonePlan plan, TableVersion source, Set<StoragePath> sourceFolders, Operation operation, FileWork fileWork)
    {
        this.session = session;
        this.plan = plan;
        this.operation = operation;
        this.fileWork = fileWork;
        this.source = source;
        this.log = plan.target().catalog().log(session, plan.table().location());
        this.registry = plan.target().catalog().registry(session);
        this.knownLenders = sourceFolders;
        Predicate<StoragePath> mayBorrow = borrowingRule();
        // A link into a descendant would borrow from it
        Optional<LinkKind> link = plan.kind().link().filter(kind -> kind == LinkKind.HARD || !isRestoreFromDescendant());
        // A replace is how a table that has lost files is mended, so it does not take the log's word for them
        this.isStored = plan.existing().isPresent() && plan.mode() == CloneMode.REPLACE ? new StoredFiles(log.storage(), log.root())::contains : _ -> true;
        this.sourceTotals = source.totals();
        this.difference = new FileDifference(source.root(), log.root(), ComparedFiles.of(plan, source, sourceTotals), plan.existing().isPresent(), plan.repartitions(), () -> new Placement(source, log.root(), link, mayBorrow), isStored);
    }

    private Predicate<StoragePath> borrowingRule()
    {
        if (plan.kind() != CloneKind.SHALLOW) {
            return _ -> false;
        }
        if (!isRestoreFromDescendant()) {
            return _ -> true;
        }
        Set<StoragePath> ownLenders = registry.cloneAt(log.root()).map(CloneEntry::borrowsFrom).orElse(Set.of());
        return file -> !source.root().contains(file) && (log.root().contains(file) || ownLenders.stream().anyMatch(folder -> folder.contains(file)));
    }

    private boolean isRestoreFromDescendant()
    {
        return plan.isRestore() && !source.root().equals(log.root());
    }

    void run(Lease<PendingClone> lease)
    {
        FileTotals added = difference.added();
        List<Action> stateChanges = CloneDefinition.stateChanges(source, plan.existing(), plan.kind());
        operation.expect(added);
        if (added.files() == 0 && !difference.hasRepairs() && difference.removed().files() == 0 && stateChanges.isEmpty() && plan.existing().filter(this::isDefinedAsPlanned).isPresent()) {
            operation.targetVersion(plan.existing().orElseThrow().version());
            return;
        }
        if (difference.removed().files() > 0 && plan.existing().orElseThrow().definition().setting(TableSetting.APPEND_ONLY)) {
            throw new TrinoException(DELTA_CLONE_APPEND_ONLY, "Can't refresh %s: it is append-only, and its source has removed or compacted files. Set delta.appendOnly to false on the clone, then refresh with discard_changes => true"
                    .formatted(plan.target().qualifiedName()));
        }
        if (plan.kind() != CloneKind.SHALLOW || plan.existing().isPresent()) {
            checkRowCounts();
            operation.enter(Phase.COPYING);
            transferFiles(plan.kind() == CloneKind.DEEP ? SourceListing.of(source, log.root(), added.files()) : SourceListing.NONE);
        }

        operation.enter(Phase.COMMITTING);
        Lenders lenders = new Lenders(log.storage(), log.root(), knownLenders);
        Transaction transaction = plan.existing()
                .map(table -> table.begin(OPERATION).definition(plan.definition()).readWholeTable().withoutRebase().evenIfReadOnly())
                .orElseGet(() -> log.create(plan.definition(), OPERATION).checkpointed());
        stateChanges.forEach(transaction::action);
        plan.existing().ifPresent(table -> Detours.marks(plan.source(), table).forEach(transaction::action));
        if (difference.maySupersede()) {
            transaction.superseding();
        }
        if (plan.startsRowTracking()) {
            transaction.restating(() -> difference.kept().filter(add -> add.rowIds().isEmpty()));
        }
        Snapshot committed = transaction.user(session)
                .parameter("source", plan.source().displayName())
                .parameter("sourceVersion", Long.toString(source.version()))
                .parameter("isShallow", Boolean.toString(plan.kind() != CloneKind.DEEP))
                .metric("sourceTableSize", sourceTotals.bytes())
                .metric("sourceNumOfFiles", sourceTotals.files())
                .metric("numRemovedFiles", difference.removed().files())
                .metric("removedFilesSize", difference.removed().bytes())
                .metric("numCopiedFiles", transferred.files())
                .metric("copiedFilesSize", transferred.bytes())
                .actions(difference::removes)
                .actions(() -> difference.adds().map(placed -> admit(placed.add(), lenders)))
                .lastCheck(() -> {
                    checkReachable(lenders.folders());
                    register(lenders.folders());
                    operation.checkCancelled();
                    lease.checkHeld();
                })
                .commit();
        operation.targetVersion(committed.version());
        // A rival for the same folder may have written its entry over ours just before it lost
        if (plan.existing().isEmpty() && registry.cloneAt(log.root()).filter(entry -> entry.borrowsFrom().containsAll(lenders.folders()) && entry.names().contains(plan.target().qualifiedName())).isEmpty()) {
            register(lenders.folders());
        }
    }

    // The base version moves with every commit, so it alone is no reason for one, unless the clone has changed since.
    private boolean isDefinedAsPlanned(Snapshot table)
    {
        Map<String, String> properties = new HashMap<>(plan.definition().metadata().configuration());
        Optional<Lineage> lineage = Lineage.of(table);
        lineage.ifPresent(present -> properties.replace(Lineage.BASE_VERSION, Long.toString(present.baseVersion())));
        for (String key : List.of(TableSetting.IN_COMMIT_TIMESTAMPS_SINCE_VERSION.key(), TableSetting.IN_COMMIT_TIMESTAMPS_SINCE_TIME.key())) {
            properties.compute(key, (_, _) -> table.definition().metadata().configuration().get(key));
        }
        return table.definition().equals(new TableDefinition(plan.definition().protocol(), plan.definition().metadata().withConfiguration(properties)))
                && (plan.keepsLineage() || lineage.flatMap(present -> OwnChanges.find(table, present)).isEmpty());
    }

    // The commit would find this too, but only after all the copying.
    private void checkRowCounts()
    {
        if (plan.kind() != CloneKind.SHALLOW && RowIdAssigner.isActive(plan.definition())) {
            try (Stream<Placement.Placed> adds = difference.adds()) {
                adds.forEach(placed -> RowIdAssigner.requireRowCount(source.root(), placed.add()));
            }
        }
    }

    private void transferFiles(SourceListing listing)
    {
        Copier copier = new Copier(source.storage(), log.storage(), plan.adopted() ? Optional.of(Copier.reusableSince(plan.definition())) : Optional.empty());
        Transfers transfers = new Transfers(plan.existing(), isStored);
        try (Stream<Placement.Placed> adds = difference.toPutInPlace()) {
            Stream<Map.Entry<Placement.Placed, List<Transfer>>> work = adds.map(placed -> Map.entry(placed, count(transfers.stillToDo(placed))))
                    .filter(file -> !file.getValue().isEmpty() || plan.isRestore());
            fileWork.forEach(work, operation::checkCancelled, file -> {
                file.getValue().forEach(transfer -> copier.run(transfer, listing).ifPresent(operation::copied));
                if (plan.isRestore()) {
                    checkStillThere(file.getKey());
                }
                operation.placed(file.getKey().add().size());
            });
        }
    }

    private List<Transfer> count(List<Transfer> transfers)
    {
        for (Transfer transfer : transfers) {
            if (transfer.link().isEmpty() && transfer.size().isPresent()) {
                transferred = transferred.plusFile(transfer.size().getAsLong());
            }
        }
        return transfers;
    }

    // A restore brings back files that the table had given up, and that another engine may have vacuumed.
    private void checkStillThere(Placement.Placed placed)
    {
        for (StoragePath file : placed.add().storedFiles(log.root())) {
            if (placed.transfers().stream().map(Transfer::to).noneMatch(file::equals) && !SourceCheck.exists(log.storage(), file)) {
                throw new TrinoException(DELTA_CLONE_FILE_MISSING, "Can't restore %s: file %s has been vacuumed or deleted. Restore from a deep clone, or a later version".formatted(plan.target().qualifiedName(), file));
            }
        }
    }

    private AddFile admit(AddFile add, Lenders lenders)
    {
        operation.checkCancelled();
        for (StoragePath file : add.storedFiles(log.root())) {
            if (Lenders.isBorrowed(log.root(), file)) {
                source.storage().checkAllowed(file);
                log.storage().checkAllowed(file);
                lenders.lenderOf(lenders.lent(file));
            }
        }
        // Row ids belong to one table, so only its own old versions keep them
        return (source.tableId().equals(plan.definition().metadata().id()) ? add : add.withRowIds(Optional.empty())).withDataChange(true);
    }

    private void checkReachable(Set<StoragePath> lenders)
    {
        if (plan.source().catalog().name().equals(plan.target().catalog().name())) {
            return;
        }
        for (StoragePath folder : lenders) {
            try {
                TableFolders.holdsFiles(log.storage(), folder);
            }
            catch (IOException | UncheckedIOException e) {
                throw new TrinoException(DELTA_CLONE_STORAGE_ERROR, "Catalog %s can't read %s, which a shallow clone would borrow from: %s. Grant it read access, or use deep_clone"
                        .formatted(plan.target().catalog().name(), folder, e.getMessage()), e);
            }
        }
    }

    // Written before the commit, so that the clone is never there unprotected.
    private void register(Set<StoragePath> lenders)
    {
        Optional<CloneEntry> earlier = registry.cloneAt(log.root());
        if (plan.keepsLineage() && earlier.isEmpty() && lenders.isEmpty()) {
            return;
        }
        Optional<CloneEntry> unchanged = earlier.filter(_ -> plan.keepsLineage());
        CloneEntry entry = new CloneEntry(
                log.root(),
                Set.of(plan.target().qualifiedName()),
                unchanged.map(CloneEntry::kind).orElse(plan.kind()),
                unchanged.map(CloneEntry::source).orElse(plan.source().displayName()),
                lenders,
                plan.keepsLineage() ? Set.of() : plan.source().selfAndAncestors(),
                unchanged.map(CloneEntry::madeElsewhere).orElse(false),
                Optional.empty(),
                plan.target().catalog().registries().newLeaseEnd());
        registry.put(earlier.filter(found -> !registry.isStale(found)).map(entry::mergedWith).orElse(entry));
    }
}
