package io.deltaclone.operation.upkeep;

import com.google.inject.Inject;
import io.deltaclone.catalog.CatalogTable;
import io.deltaclone.catalog.OpenDeltaTable;
import io.deltaclone.format.delta.Snapshot;
import io.deltaclone.format.delta.Transaction;
import io.deltaclone.job.Intent;
import io.deltaclone.job.Job;
import io.deltaclone.job.Plan;
import io.deltaclone.job.Work;
import io.deltaclone.job.copy.Copier;
import io.deltaclone.job.copy.Placement;
import io.deltaclone.job.copy.SourceListing;
import io.deltaclone.job.copy.Task;
import io.deltaclone.job.copy.Tasks;
import io.deltaclone.job.copy.Transfers;
import io.deltaclone.job.progress.Operation;
import io.deltaclone.operation.call.ConflictRetries;
import io.deltaclone.operation.health.CloneHealth;
import io.deltaclone.operation.health.SourceStates;
import io.deltaclone.protect.CloneCatalog;
import io.deltaclone.protect.pin.SnapshotPins;
import io.deltaclone.storage.Storage;
import io.deltaclone.storage.StoragePath;
import io.deltaclone.table.action.AddFile;
import io.deltaclone.table.definition.Protocols;
import io.deltaclone.table.file.FileQuery;
import io.deltaclone.table.file.FileTotals;
import io.deltaclone.table.file.Lenders;
import io.trino.spi.connector.ConnectorSession;

import java.time.Instant;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.Predicate;
import java.util.stream.Stream;

import static com.google.common.collect.Comparators.min;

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
    private final Job job;
    private final SourceStates sources;

    @Inject
    Detacher(CloneCatalog catalog, Job job, SourceStates sources)
    {
        this.catalog = catalog;
        this.job = job;
        this.sources = sources;
    }

    /**
     * Where a writer gets in first it plans again, so the table stays in use.
     *
     * @param copiedSince copies made since then are this statement's own, whatever the table's retention
     * @return the files that were replaced
     */
    public FileTotals detach(ConnectorSession session, CatalogTable table, Scope scope, Instant copiedSince, Operation operation)
    {
        return ConflictRetries.get(() -> {
            OpenDeltaTable clone = catalog.tables().open(session, table);
            Protocols.checkWritable(clone.snapshot().definition().protocol(), clone.root(), "detach");
            Moves moves = moves(session, clone, scope);
            FileTotals moved = moves.totals();
            operation.expect(moved);
            if (moved.files() == 0) {
                operation.targetVersion(clone.version());
            }
            else {
                Intent intent = Intent.toChange(catalog, clone, Intent.Reading.of(session, catalog, clone.snapshot()));
                job.run(session, new Detach(session, intent, moves, moved, copiedSince), operation);
            }
            if (scope == Scope.ALL) {
                recordIndependence(session, table);
            }
            return moved;
        });
    }

    /**
     * For when no job runs on the table any more.
     */
    public void releasePins(ConnectorSession session, OpenDeltaTable clone)
    {
        if (SnapshotPins.isWantedBy(clone)) {
            new SnapshotPins(session, catalog).releaseUnneeded(clone.root());
        }
    }

    // The time is taken first: a refresh that comes in between borrows again, and what it gives up later must still be kept.
    private void recordIndependence(ConnectorSession session, CatalogTable table)
    {
        Instant now = Instant.now();
        if (catalog.tables().log(session, table).findLatest().filter(latest -> !new OpenDeltaTable(table, latest).borrows()).isPresent()) {
            catalog.registry(session).clones().amend(table.location(), known -> known.loans().isEmpty() ? known : known.detached(now));
        }
    }

    private Moves moves(ConnectorSession session, OpenDeltaTable clone, Scope scope)
    {
        Predicate<StoragePath> staysBorrowed = _ -> false;
        if (scope == Scope.AT_RISK) {
            CloneHealth health = sources.health(session, clone, catalog.registry(session).clones().find(clone.root()));
            staysBorrowed = file -> !health.canBeRescued(file);
        }
        return new Moves(clone.snapshot(), new Placement(clone.snapshot(), clone.root(), Optional.empty(), staysBorrowed));
    }

    private record Move(AddFile from, Placement.Placed to) {}

    private record Moves(Snapshot table, Placement placement)
    {
        Stream<Move> stream(FileQuery query)
        {
            return table.files(query)
                    .filter(add -> add.storedFiles(table.root()).stream().anyMatch(file -> Lenders.isBorrowed(table.root(), file)))
                    .map(add -> new Move(add, placement.place(add)))
                    .filter(move -> !move.to().transfers().isEmpty());
        }

        FileTotals totals()
        {
            try (Stream<Move> moves = stream(FileQuery.WITHOUT_STATS)) {
                return FileTotals.of(moves.map(Move::from));
            }
        }

        Stream<Task> tasks(Instant copiedSince)
        {
            Optional<Instant> reusableSince = Optional.of(min(copiedSince, Copier.reusableSince(table.definition())));
            Transfers transfers = new Transfers(Optional.of(table));
            return stream(FileQuery.WITHOUT_STATS)
                    .map(move -> new Task(move.from().size(), transfers.stillToDo(move.to()), reusableSince, List.of()));
        }
    }

    private record Detach(ConnectorSession session, Intent intent, Moves moves, FileTotals moved, Instant copiedSince)
            implements Plan, Work
    {
        @Override
        public Work begin(Operation operation)
        {
            moves.table().checkNotDropped();
            return this;
        }

        @Override
        public Optional<Tasks> tasks()
        {
            Storage storage = moves.table().storage();
            return Optional.of(new Tasks(storage, storage, SourceListing.NONE, () -> moves.tasks(copiedSince)));
        }

        @Override
        public long commit(Gate gate)
        {
            long now = System.currentTimeMillis();
            return moves.table().begin("DETACH")
                    .user(session)
                    .evenIfReadOnly()
                    .tag(Transaction.ROW_IDS_PRESERVED, "true")
                    .metric("numCopiedFiles", moved.files())
                    .metric("copiedFilesSize", moved.bytes())
                    .actions(() -> moves.stream(FileQuery.ALL)
                            .flatMap(move -> Stream.of(move.from().remove(now, false), move.to().add().withDataChange(false))))
                    .lastCheck(() -> gate.pass(Set.of()))
                    .commit()
                    .version();
        }
    }
}
