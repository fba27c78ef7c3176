package io.deltaclone.operation.clone.delta;

import com.google.common.collect.Streams;
import com.google.common.util.concurrent.Uninterruptibles;
import io.deltaclone.catalog.OpenDeltaTable;
import io.deltaclone.format.delta.CommitRange;
import io.deltaclone.format.delta.DeltaLog;
import io.deltaclone.format.delta.LateStart;
import io.deltaclone.format.delta.RowIdAssigner;
import io.deltaclone.format.delta.Snapshot;
import io.deltaclone.format.delta.Transaction;
import io.deltaclone.format.delta.statistics.StatisticsFile;
import io.deltaclone.job.Work;
import io.deltaclone.job.copy.Copier;
import io.deltaclone.job.copy.FileWork;
import io.deltaclone.job.copy.Placement;
import io.deltaclone.job.copy.SourceListing;
import io.deltaclone.job.copy.Task;
import io.deltaclone.job.copy.Tasks;
import io.deltaclone.job.copy.Transfer;
import io.deltaclone.job.copy.Transfers;
import io.deltaclone.job.progress.Operation;
import io.deltaclone.operation.clone.CloneDecision;
import io.deltaclone.operation.clone.CloneMode;
import io.deltaclone.operation.lineage.CloneCommits;
import io.deltaclone.operation.lineage.Detours;
import io.deltaclone.operation.lineage.Publications;
import io.deltaclone.operation.lineage.RefreshCommit;
import io.deltaclone.protect.Loans;
import io.deltaclone.protect.entry.Loan;
import io.deltaclone.protect.registry.Registry;
import io.deltaclone.storage.RealPaths;
import io.deltaclone.storage.StoragePath;
import io.deltaclone.table.TableVersion;
import io.deltaclone.table.action.Action;
import io.deltaclone.table.action.AddFile;
import io.deltaclone.table.action.CommitSummary;
import io.deltaclone.table.action.DomainMetadata;
import io.deltaclone.table.action.FileAction;
import io.deltaclone.table.action.RemoveFile;
import io.deltaclone.table.action.SetTransaction;
import io.deltaclone.table.definition.TableDefinition;
import io.deltaclone.table.file.CopyNames;
import io.deltaclone.table.file.FileIdentity;
import io.deltaclone.table.file.FileKey;
import io.deltaclone.table.file.FileKeySet;
import io.deltaclone.table.file.FileQuery;
import io.deltaclone.table.file.FileTotals;
import io.deltaclone.table.file.Lenders;
import io.deltaclone.table.file.StoredFiles;
import io.deltaclone.table.lineage.CloneKind;
import io.trino.spi.TrinoException;
import io.trino.spi.connector.ConnectorSession;

import java.time.Duration;
import java.time.Instant;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Supplier;
import java.util.function.UnaryOperator;
import java.util.stream.LongStream;
import java.util.stream.Stream;

/**
 * The copies and the commits that give a Delta table its source's versions, under their numbers and with their times. All copies come
 * first, so that the commits lie close together.
 */
final class HistoryClone
        implements Work
{
    private static final Duration POLL = Duration.ofMillis(100);

    private final ConnectorSession session;
    private final HistoryPlan plan;
    private final CloneDecision<OpenDeltaTable> decision;
    private final CommitRange source;
    private final DeltaLog log;
    private final DeltaClonePlan start;
    private final Optional<FileDifference> catchUp;
    private final HistoryFiles files;
    private final Operation operation;
    // Files of old versions that the source has vacuumed. The clone lacks them as the source does
    private final FileKeySet gone = new FileKeySet();
    private FileTotals toPlace = FileTotals.NONE;
    private FileTotals transferred = FileTotals.NONE;

    /**
     * @param start has the version that the repeated commits build on
     * @param catchUp present if the target has been written to, so that its next commit must first make it equal that version
     */
    private HistoryClone(
            ConnectorSession session,
            HistoryPlan plan,
            DeltaClonePlan start,
            Optional<FileDifference> catchUp,
            HistoryFiles files,
            Operation operation)
    {
        this.session = session;
        this.plan = plan;
        this.decision = plan.decision();
        this.source = plan.source();
        this.log = plan.log();
        this.start = start;
        this.catchUp = catchUp;
        this.files = files;
        this.operation = operation;
    }

    /**
     * Empty if no version can have the source's number, so that an ordinary refresh has to do.
     */
    static Optional<Work> begin(ConnectorSession session, HistoryPlan plan, FileWork fileWork, Operation operation)
    {
        operation.cloning(plan.source().last().totals());
        if (plan.isComplete() && (plan.decision().mode() != CloneMode.REPLACE || !plan.decision().named())) {
            Snapshot table = plan.existing().orElseThrow();
            return Optional.of(gate -> DeltaClone.name(session, plan.toEqual(plan.last()), table, () ->
                    gate.pass(Loans.lendersOf(table, Optional.empty()))));
        }
        if (plan.first() > plan.last()) {
            return Optional.empty();
        }
        Optional<Snapshot> target = plan.existing().filter(_ -> !plan.startsLate());
        DeltaClonePlan start = plan.toEqual(target.map(Snapshot::version).orElse(plan.first()));
        Optional<FileDifference> catchUp = Optional.empty();
        if (target.isPresent()) {
            // The source's row ids could be those that the target has given to other rows
            if (RowIdAssigner.isActive(target.get().definition()) && !rowIds(target.get()).equals(rowIds(start.source()))) {
                return Optional.empty();
            }
            if (!difference(session, start).isEmpty()) {
                if (RowIdAssigner.isActive(plan.toEqual(plan.last()).definition())) {
                    return Optional.empty();
                }
                start = plan.toEqual(plan.first());
                catchUp = Optional.of(difference(session, start));
            }
        }
        HistoryFiles files = survey(session, plan, start, target, catchUp);
        HistoryClone work = new HistoryClone(session, plan, start, catchUp, files, operation);
        work.findGone(fileWork);
        operation.expect(work.toPlace);
        return Optional.of(work);
    }

    private static FileDifference difference(ConnectorSession session, DeltaClonePlan plan)
    {
        return FileDifference.of(plan, ComparedFiles.all(plan, plan.source().totals()), plan.placements(session), _ -> true);
    }

    private static List<?> rowIds(TableVersion table)
    {
        try (Stream<AddFile> adds = table.files(FileQuery.WITHOUT_STATS)) {
            long digest = adds.mapToLong(add -> FileKey.ofText(FileIdentity.ofData(table.root(), add) + " " + add.rowIds()).high()).sum();
            return List.of(digest, Optional.ofNullable(table.domains().get(DomainMetadata.ROW_TRACKING)));
        }
    }

    private static HistoryFiles survey(
            ConnectorSession session,
            HistoryPlan plan,
            DeltaClonePlan start,
            Optional<Snapshot> target,
            Optional<FileDifference> catchUp)
    {
        long first = catchUp.isPresent() ? plan.first() + 1 : plan.first();
        return HistoryFiles.of(
                plan,
                start.placements(session).get(),
                () -> start.source().files(FileQuery.WITHOUT_STATS),
                () -> LongStream.rangeClosed(first, plan.last()).boxed().flatMap(plan.source()::fileActions),
                () -> catchUp.map(difference -> Stream.concat(difference.kept(), difference.adds().map(Placement.Placed::add)))
                        .or(() -> target.map(table -> table.files(FileQuery.WITHOUT_STATS)))
                        .orElseGet(Stream::empty));
    }

    private boolean hasTasks()
    {
        return decision.kind() != CloneKind.SHALLOW || decision.isRestore();
    }

    // The last version's files have been vouched for, and must be there.
    private void findGone(FileWork fileWork)
    {
        if (!hasTasks()) {
            return;
        }
        Snapshot last = source.last();
        FileKeySet settled = new FileKeySet();
        RealPaths realPaths = new RealPaths(last.storage());
        HistoryFiles.forEach(() -> last.files(FileQuery.WITHOUT_STATS), AddFile.class, add -> add.storedFiles(last.root())
                .forEach(file -> settled.add(FileKey.of(CopyNames.isSymbolicLink(file) ? realPaths.of(file) : file))));
        try (Stream<Placement.Placed> all = placedFiles()) {
            Stream<StoragePath> doubtful = all.flatMap(this::countSources).filter(file -> settled.add(FileKey.of(file)));
            fileWork.forEach(doubtful, operation::checkCancelled, file -> {
                if (!StoredFiles.exists(last.storage(), file)) {
                    synchronized (gone) {
                        gone.add(FileKey.of(file));
                    }
                }
            });
        }
    }

    private Stream<StoragePath> countSources(Placement.Placed placed)
    {
        toPlace = toPlace.plusFile(placed.add().size());
        return placed.transfers().stream().map(Transfer::from);
    }

    private Stream<Placement.Placed> placedFiles()
    {
        Stream<Placement.Placed> atStart = plan.startsLate()
                ? start.source().files(FileQuery.WITHOUT_STATS).map(add -> files.repeat(add).file())
                : catchUp.map(FileDifference::toPutInPlace).orElseGet(Stream::empty);
        // The change feed of the first version reads the files that it removes. Later ones remove what has been placed already
        return Stream.concat(atStart, LongStream.rangeClosed(catchUp.isPresent() ? plan.first() + 1 : plan.first(), plan.last()).boxed()
                .flatMap(version -> source.fileActions(version).filter(action -> plan.startsLate() && version == plan.first()
                        ? !(action instanceof AddFile)
                        : !(action instanceof RemoveFile)))
                .map(action -> files.repeat(action).file()));
    }

    @Override
    public Optional<Tasks> tasks()
    {
        if (!hasTasks()) {
            return Optional.empty();
        }
        Snapshot last = source.last();
        Optional<Instant> reusableSince = Optional.of(Copier.reusableSince(start.definition())).filter(_ -> decision.adopted());
        SourceListing listing = SourceListing.of(last, log.root(), decision.kind() == CloneKind.DEEP ? toPlace.files() : 0);
        return Optional.of(new Tasks(last.storage(), log.storage(), listing, () -> {
            Transfers transfers = new Transfers(plan.existing());
            return placedFiles().map(placed -> new Task(
                    placed.add().size(),
                    transfers.stillToDo(placed).stream().filter(transfer -> !gone.contains(FileKey.of(transfer.from()))).toList(),
                    reusableSince,
                    decision.isRestore() ? placed.notTransferred(log.root()) : List.of())).map(this::count);
        }));
    }

    private Task count(Task task)
    {
        transferred = transferred.plus(task.copies());
        return task;
    }

    @Override
    public void checkCurrent()
    {
        plan.existing().ifPresent(table -> table.begin(CloneCommits.OPERATION).withoutRebase().checkConflicts());
    }

    @Override
    public long commit(Gate gate)
    {
        Lenders lenders = new Lenders(log.storage(), log.root(), Loan.lenders(decision.origin().folders()));
        Runnable pass = () -> gate.pass(lenders.folders());
        Optional<Snapshot> table = plan.existing();
        FileTotals removed = removedByRepeats();
        StatisticsFile statistics = new StatisticsFile(log);
        boolean outdated = table.isPresent() && (decision.mode() != CloneMode.REFRESH || statistics.isOutdatedBy(removed));
        Runnable forgetOutdated = outdated ? statistics::forget : () -> {};
        forgetOutdated.run();
        if (plan.startsLate()) {
            table = Optional.of(startLate(lenders, pass));
        }
        else if (catchUp.isPresent()) {
            table = Optional.of(catchUp(catchUp.get(), lenders, pass));
        }
        LiveFiles live = new LiveFiles(log.root());
        table.ifPresent(held -> live.apply(() -> held.files(FileQuery.WITHOUT_STATS)));
        for (long version = table.map(Snapshot::version).orElse(-1L) + 1; version <= plan.last(); version++) {
            try {
                table = Optional.of(repeat(table, source.at(version), live, lenders).lastCheck(pass).commit());
            }
            catch (TrinoException e) {
                throw decision.named() && version > plan.first() ? stoppedAt(version, e) : e;
            }
        }
        operation.changed(toPlace, removed);
        operation.transferred(transferred);
        forgetOutdated.run();
        statistics.inherit(source.last(), source.last().totals(), table.orElseThrow());
        return DeltaClone.name(session, start, table.orElseThrow(), () -> {});
    }

    // A commit's own failure says that nothing was changed, which is true only of that commit.
    private TrinoException stoppedAt(long version, TrinoException failure)
    {
        String message = "%s has got its source's versions up to %s. As for the next: %s";
        return new TrinoException(
                failure::getErrorCode,
                message.formatted(decision.table().name(), version - 1, failure.getRawMessage()),
                failure);
    }

    private FileTotals removedByRepeats()
    {
        return LongStream.rangeClosed(plan.first(), plan.last()).boxed().flatMap(source::fileActions)
                .map(action -> action instanceof RemoveFile remove ? FileTotals.NONE.plusFile(remove.size().orElse(0)) : FileTotals.NONE)
                .reduce(FileTotals.NONE, FileTotals::plus);
    }

    private Snapshot startLate(Lenders lenders, Runnable pass)
    {
        LateStart late = new LateStart(log);
        Snapshot original = source.at(plan.first());
        Snapshot reserved = plan.existing()
                .orElseGet(() -> late.reserve(plan.definition(original, Optional.empty(), 0)).user(session).lastCheck(pass).commit());
        TableDefinition definition = reserved.version() > 0 ? reserved.definition() : plan.definition(original, Optional.of(reserved));
        Supplier<Stream<Action>> commit = fileActions(original, lenders);
        Supplier<Stream<Action>> adds = () -> original.files().map(add -> admit(files.repeat(add), lenders));
        // Only reading them shows their lenders, which must be claimed before the log names a file of theirs
        HistoryFiles.forEach(() -> Stream.concat(adds.get(), commit.get()), Action.class, _ -> {});
        pass.run();

        List<Action> state = carried(Stream.concat(original.transactions().values().stream(), original.domains().values().stream()));
        Stream<Action> tombstones = commit.get().filter(RemoveFile.class::isInstance);
        late.writeCheckpoint(original.version(), definition, Streams.concat(state.stream(), adds.get(), tombstones));
        CommitSummary summary = source.summary(original.version());
        Stream<Action> actions = Stream.concat(carried(source.stateChanges(original.version()).stream()).stream(), commit.get());
        late.writeCommit(summary, RefreshCommit.tags(decision.table().name(), summary), definition, actions);
        awaitOtherCreations();
        pass.run();
        return late.release(original.version());
    }

    // Another job that found the folder empty before it was reserved would succeed with its own version 0 once the reservation has gone.
    private void awaitOtherCreations()
    {
        Registry registry = decision.target().catalog().registry(session);
        RealPaths realPaths = new RealPaths(log.storage());
        while (registry.attempts().intact().values().stream().anyMatch(attempt -> attempt.isLive() && attempt.isCreation()
                && !attempt.tableId().equals(decision.lineage().tableId()) && realPaths.overlap(attempt.location(), log.root()))) {
            operation.checkCancelled();
            Uninterruptibles.sleepUninterruptibly(POLL);
        }
    }

    private Snapshot catchUp(FileDifference difference, Lenders lenders, Runnable pass)
    {
        Snapshot original = source.at(plan.first());
        CommitSummary summary = source.summary(original.version());
        Transaction transaction = next(plan.existing(), original, summary)
                .repeating(new CommitSummary(original.version(), summary.timestamp(), Optional.empty()))
                .user(session)
                .parameter("source", decision.origin().displayName())
                .parameter(CloneCommits.SOURCE_VERSION, Long.toString(original.version()))
                .superseding();
        boolean keepsChanges = decision.mode() == CloneMode.REFRESH && !decision.request().discardChanges();
        CloneCommits.describe(transaction, original.tableId(), keepsChanges);
        start.stateChanges().forEach(transaction::action);
        return transaction.actions(difference::removes)
                .actions(() -> difference.adds()
                        .map(placed -> admit(new HistoryFiles.Repeated(placed.add().withDataChange(true), placed), lenders)))
                .lastCheck(pass)
                .commit();
    }

    private Transaction repeat(Optional<Snapshot> previous, Snapshot original, LiveFiles live, Lenders lenders)
    {
        CommitSummary summary = source.summary(original.version());
        Transaction transaction = next(previous, original, summary).repeating(summary);
        // The target may have taken the last number for a commit of its own, and so have missed the source's
        boolean isFirst = previous.isPresent() && original.version() == plan.first();
        Stream<Action> missed = isFirst ? start.stateChanges().stream() : Stream.empty();
        carried(Stream.concat(missed, source.stateChanges(original.version()).stream())).forEach(transaction::action);
        // The source is a clone of the target, and what has come back this way must not be published again
        if (decision.origin().lineage().filter(its -> its.sourceTableId().equals(decision.lineage().tableId())).isPresent()) {
            Publications.marks(original).forEach(transaction::action);
        }
        Supplier<Stream<Action>> actions = fileActions(original, lenders);
        if (!live.apply(actions)) {
            transaction.superseding();
        }
        return transaction.actions(actions::get);
    }

    private Transaction next(Optional<Snapshot> previous, Snapshot original, CommitSummary summary)
    {
        operation.checkCancelled();
        TableDefinition definition = plan.definition(original, previous);
        Transaction transaction = previous
                .map(table -> table.begin(CloneCommits.OPERATION).definition(definition).readWholeTable().withoutRebase().evenIfReadOnly())
                .orElseGet(() -> log.create(definition, CloneCommits.OPERATION));
        RefreshCommit.tags(decision.table().name(), summary).forEach(transaction::tag);
        previous.filter(_ -> decision.named() && (original.version() == plan.first() || original.version() == plan.last()))
                .ifPresent(table -> Detours.marks(source.last(), decision.origin().ancestors(), table).forEach(transaction::action));
        return transaction;
    }

    /**
     * Of set-transactions and domains, the last of each that a clone takes over.
     */
    private List<Action> carried(Stream<? extends Action> actions)
    {
        Map<List<?>, Action> last = new LinkedHashMap<>();
        actions.forEach(action -> {
            if (action instanceof SetTransaction position && decision.kind() == CloneKind.DEEP && !Publications.isMark(position)) {
                last.put(List.of(SetTransaction.class, position.appId()), position);
            }
            if (action instanceof DomainMetadata domain && (DomainMetadata.CLUSTERING_DOMAINS.contains(domain.domain())
                    || domain.domain().equals(DomainMetadata.ROW_TRACKING))) {
                last.put(List.of(DomainMetadata.class, domain.domain()), domain);
            }
        });
        return List.copyOf(last.values());
    }

    // Where the source swaps a file for its copy, both have one name in the clone. A commit may not hold both actions, so the add stays.
    private Supplier<Stream<Action>> fileActions(Snapshot original, Lenders lenders)
    {
        UnaryOperator<AddFile> safe = original.withSafeStatistics();
        Supplier<Stream<Action>> all = () -> source.fileActions(original.version()).map(action -> admit(files.repeat(action), lenders));
        FileKeySet added = new FileKeySet();
        FileKeySet removed = new FileKeySet();
        HistoryFiles.forEach(all, FileAction.class, file ->
                (file instanceof AddFile ? added : removed).add(FileKey.ofLogicalFile(log.root(), file)));
        return () -> all.get()
                .filter(action -> !(action instanceof RemoveFile remove) || !added.contains(FileKey.ofLogicalFile(log.root(), remove)))
                .map(action -> action instanceof AddFile add
                        ? safe.apply(add).withDataChange(add.dataChange() && !removed.contains(FileKey.ofLogicalFile(log.root(), add)))
                        : action);
    }

    private Action admit(HistoryFiles.Repeated repeated, Lenders lenders)
    {
        operation.checkCancelled();
        AddFile file = repeated.file().add();
        // A link that was never made, to a file that is gone, leads to no lender
        if (!(repeated.action() instanceof RemoveFile)
                && repeated.file().transfers().stream().noneMatch(transfer -> gone.contains(FileKey.of(transfer.from())))) {
            start.admit(file.storedFiles(log.root()), lenders);
        }
        return repeated.action();
    }
}
