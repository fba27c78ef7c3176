package io.deltaclone.operation.clone;

import com.google.common.collect.Comparators;
import com.google.inject.Inject;
import io.deltaclone.format.delta.DeltaLog;
import io.deltaclone.format.delta.Snapshot;
import io.deltaclone.format.delta.Transaction;
import io.deltaclone.job.copy.Copier;
import io.deltaclone.job.copy.FileWork;
import io.deltaclone.job.copy.Placement;
import io.deltaclone.job.copy.Transfer;
import io.deltaclone.job.copy.Transfers;
import io.deltaclone.job.progress.Operation;
import io.deltaclone.job.progress.Operation.Phase;
import io.deltaclone.operation.clone.iceberg.SnapshotPins;
import io.deltaclone.protect.Lease;
import io.deltaclone.protect.PendingClone;
import io.deltaclone.protect.Registry;
import io.deltaclone.table.action.AddFile;
import io.deltaclone.table.definition.Protocols;
import io.deltaclone.table.file.FileQuery;
import io.deltaclone.table.file.FileTotals;
import io.deltaclone.table.file.Lenders;
import io.trino.spi.connector.ConnectorSession;
import io.trino.spi.connector.SchemaTableName;

import java.time.Instant;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;

/**
 * Copies borrowed files into a clone and commits them in place of the originals, without changing a row.
 */
public final class Detacher
{
    public enum Scope
    {
        ALL,
        AT_RISK,
    }

    private final CloneCatalog catalog;
    private final FileWork fileWork;
    private final SourceStates sources;

    @Inject
    Detacher(CloneCatalog catalog, FileWork fileWork, SourceStates sources)
    {
        this.catalog = catalog;
        this.sources = sources;
        this.fileWork = fileWork;
    }

    public static boolean borrows(Snapshot table)
    {
        try (Stream<AddFile> files = table.files(FileQuery.WITHOUT_STATS)) {
            return files.anyMatch(add -> borrows(table, add));
        }
    }

    private static boolean borrows(Snapshot table, AddFile add)
    {
        return add.storedFiles(table.root()).stream().anyMatch(file -> Lenders.isBorrowed(table.root(), file));
    }

    /**
     * The copies to make, for workers to do ahead of {@link #finish}. A file counts as done once it is handed out. The stream must be closed.
     */
    public Stream<Transfer> transfers(ConnectorSession session, Snapshot clone, Scope scope, Operation operation)
    {
        Placement placement = placement(session, clone, scope);
        operation.expect(toMove(clone, placement));
        operation.enter(Phase.COPYING);
        Transfers transfers = new Transfers(Optional.of(clone));
        return moves(clone, placement, FileQuery.WITHOUT_STATS).mapMulti((move, out) -> {
            transfers.stillToDo(move.to()).forEach(out);
            operation.placed(move.from().size());
        });
    }

    /**
     * Copies what is not there yet and commits. Where a writer gets in first it plans again, so the table stays in use.
     *
     * @param copiedSince copies made since then are this statement's own, whatever the table's retention
     * @return the files that were replaced
     */
    public FileTotals finish(ConnectorSession session, SchemaTableName name, DeltaLog log, Scope scope, Instant copiedSince, Operation operation)
    {
        return ConflictRetries.get(() -> tryOnce(session, name, log.latest(), scope, copiedSince, operation));
    }

    private FileTotals tryOnce(ConnectorSession session, SchemaTableName name, Snapshot clone, Scope scope, Instant copiedSince, Operation operation)
    {
        Protocols.checkWritable(clone.definition().protocol(), clone.root(), "detach");
        Placement placement = placement(session, clone, scope);
        FileTotals moved = toMove(clone, placement);
        operation.expect(moved);
        Snapshot result = moved.files() == 0 ? clone : copyAndCommit(session, name, clone, placement, moved, copiedSince, operation);
        operation.targetVersion(result.version());
        if (scope == Scope.ALL) {
            Registry registry = catalog.registry(session);
            registry.cloneAt(clone.root()).ifPresent(entry -> registry.put(entry.withDetachedAt(Instant.now())));
        }
        if (SnapshotPins.mayHavePinned(result)) {
            new SnapshotPins(session, catalog).releaseUnneeded(clone.root());
        }
        return moved;
    }

    private Snapshot copyAndCommit(ConnectorSession session, SchemaTableName name, Snapshot clone, Placement placement, FileTotals moved, Instant copiedSince, Operation operation)
    {
        PendingClone pending = new PendingClone(catalog.qualify(name), clone.root(), false, clone.tableId(), session.getUser(), PendingClone.ON_EXISTING_TABLE, clone.root(), clone.version(), Instant.EPOCH);
        try (Lease<PendingClone> lease = catalog.registries().post(session.getIdentity(), pending)) {
            operation.enter(Phase.WAITING);
            catalog.registries().awaitCleanups(session.getIdentity(), Set.of(clone.root()), operation::checkCancelled);

            operation.enter(Phase.COPYING);
            Copier copier = new Copier(clone.storage(), clone.storage(), Optional.of(Comparators.min(copiedSince, Copier.reusableSince(clone.definition()))));
            Transfers transfers = new Transfers(Optional.of(clone));
            try (Stream<Move> moves = moves(clone, placement, FileQuery.WITHOUT_STATS)) {
                fileWork.forEach(moves.map(move -> Map.entry(move.from().size(), transfers.stillToDo(move.to()))), operation::checkCancelled, file -> {
                    file.getValue().forEach(transfer -> copier.run(transfer).ifPresent(operation::copied));
                    operation.placed(file.getKey());
                });
            }

            operation.enter(Phase.COMMITTING);
            long now = System.currentTimeMillis();
            return clone.begin("DETACH")
                    .user(session)
                    .evenIfReadOnly()
                    .tag(Transaction.ROW_IDS_PRESERVED, "true")
                    .metric("numCopiedFiles", moved.files())
                    .metric("copiedFilesSize", moved.bytes())
                    .actions(() -> moves(clone, placement, FileQuery.ALL).flatMap(move -> Stream.of(move.from().remove(now, false), move.to().add().withDataChange(false))))
                    .lastCheck(lease::checkHeld)
                    .commit();
        }
    }

    private Placement placement(ConnectorSession session, Snapshot clone, Scope scope)
    {
        if (scope == Scope.ALL) {
            return new Placement(clone, clone.root(), Optional.empty(), _ -> false);
        }
        CloneHealth health = sources.health(session, clone);
        return new Placement(clone, clone.root(), Optional.empty(), file -> !health.canBeRescued(file));
    }

    private static FileTotals toMove(Snapshot clone, Placement placement)
    {
        try (Stream<Move> moves = moves(clone, placement, FileQuery.WITHOUT_STATS)) {
            return FileTotals.of(moves.map(Move::from));
        }
    }

    private static Stream<Move> moves(Snapshot clone, Placement placement, FileQuery query)
    {
        return clone.files(query).filter(add -> borrows(clone, add)).map(add -> new Move(add, placement.place(add))).filter(move -> !move.to().transfers().isEmpty());
    }

    private record Move(AddFile from, Placement.Placed to) {}
}
