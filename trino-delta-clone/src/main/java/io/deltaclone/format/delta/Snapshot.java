package io.deltaclone.format.delta;

import com.google.common.collect.ImmutableMap;
import com.google.common.collect.Iterables;
import com.google.common.collect.Maps;
import io.deltaclone.format.delta.json.ActionKind;
import io.deltaclone.format.delta.json.ActionQuery;
import io.deltaclone.format.delta.json.LiveTotals;
import io.deltaclone.format.delta.json.ReadAhead;
import io.deltaclone.storage.Storage;
import io.deltaclone.storage.StoragePath;
import io.deltaclone.storage.StoredFile;
import io.deltaclone.storage.Together;
import io.deltaclone.table.TableVersion;
import io.deltaclone.table.action.Action;
import io.deltaclone.table.action.AddFile;
import io.deltaclone.table.action.CommitSummary;
import io.deltaclone.table.action.DomainMetadata;
import io.deltaclone.table.action.FileAction;
import io.deltaclone.table.action.Metadata;
import io.deltaclone.table.action.Protocol;
import io.deltaclone.table.action.RemoveFile;
import io.deltaclone.table.action.SetTransaction;
import io.deltaclone.table.definition.Protocols;
import io.deltaclone.table.definition.TableDefinition;
import io.deltaclone.table.definition.TableFeature;
import io.deltaclone.table.definition.TableSetting;
import io.deltaclone.table.file.FileQuery;
import io.deltaclone.table.file.FileTotals;
import io.deltaclone.table.filter.PartitionFilter;
import io.deltaclone.table.filter.Partitions;
import io.deltaclone.table.schema.DeltaStruct;
import io.deltaclone.table.value.SafeStatistics;
import io.trino.spi.TrinoException;

import java.time.Instant;
import java.util.ArrayList;
import java.util.Collection;
import java.util.EnumSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.Function;
import java.util.function.Supplier;
import java.util.function.UnaryOperator;
import java.util.stream.LongStream;
import java.util.stream.Stream;

import static io.deltaclone.error.DeltaCloneErrorCode.DELTA_CLONE_READ_ONLY;

/**
 * One version of a table. It holds no file list: each stream replays the log lazily and must be closed.
 */
public final class Snapshot
        implements TableVersion
{
    private static final int MAX_READ_AHEAD = 32;
    private static final int MAX_READ_AHEAD_BYTES = 256 << 10;

    private final DeltaLog log;
    private final LogSegment segment;
    private final TableDefinition definition;
    private final Optional<Partitions> partitions;

    Snapshot(DeltaLog log, LogSegment segment, TableDefinition definition)
    {
        this(log, segment, definition, Optional.empty());
    }

    private Snapshot(DeltaLog log, LogSegment segment, TableDefinition definition, Optional<Partitions> partitions)
    {
        this.log = log;
        this.segment = segment;
        this.definition = definition;
        this.partitions = partitions;
    }

    /**
     * This version as a clone with that filter sees it: as if it had no files in other partitions. A transaction that begins on it does
     * not mind what others commit to those. What cleanups and checkpoints read, such as tombstones, stays whole.
     *
     * @param filter takes the place of an earlier one
     */
    public Snapshot through(Optional<PartitionFilter> filter)
    {
        return new Snapshot(log, segment, definition, filter.map(present -> present.in(definition, root())));
    }

    /**
     * Present if only some partitions are seen.
     */
    public Optional<Partitions> partitions()
    {
        return partitions;
    }

    /**
     * The newest commit in a range that concerns the definition or the partitions that are seen; {@code after} if none does.
     */
    public long lastSeenCommit(long after, long upTo)
    {
        return LongStream.iterate(upTo, version -> version > after, version -> version - 1).filter(this::sees).findFirst().orElse(after);
    }

    private boolean sees(long commit)
    {
        if (partitions.isEmpty()) {
            return true;
        }
        try (Stream<Action> actions = log.readCommit(commit)) {
            return actions.anyMatch(action ->
                    action instanceof FileAction file ? mayShow(file) : action instanceof Metadata || action instanceof Protocol);
        }
    }

    /**
     * Whether an action of any version may be on a file that is seen.
     */
    public boolean mayShow(FileAction file)
    {
        return partitions.map(seen -> seen.mayContain(file)).orElse(true);
    }

    public DeltaLog log()
    {
        return log;
    }

    @Override
    public StoragePath root()
    {
        return log.root();
    }

    @Override
    public Storage storage()
    {
        return log.storage();
    }

    @Override
    public long version()
    {
        return segment.version();
    }

    @Override
    public TableDefinition definition()
    {
        return definition;
    }

    @Override
    public String tableId()
    {
        return definition.metadata().id();
    }

    public Instant timestamp()
    {
        return segment.commit()
                .map(commit -> new CommitClock(log.files(), definition).timeOf(version(), commit))
                .orElseGet(() -> segment.checkpointParts().getFirst().lastModified());
    }

    /**
     * For something small that follows from this version alone, and takes requests to find out. It is cached with the version's commit.
     */
    public <T> Optional<T> remembered(Class<T> type, Supplier<Optional<T>> search)
    {
        return segment.commit().map(commit -> log.files().cache().fact(commit, type, search)).orElseGet(search);
    }

    /**
     * The description of this version's own commit, unless only its checkpoint is left.
     */
    public Optional<CommitSummary> summary()
    {
        return segment.commit().map(commit -> new CommitClock(log.files(), definition).summarize(version(), commit, commit.lastModified()));
    }

    /**
     * Whether the log ends with this version's commit, judged by a listing alone.
     */
    public boolean endsLog()
    {
        Map.Entry<Long, StoredFile> last = log.files().listAllFrom(version()).commits().lastEntry();
        return last != null && last.getKey() == version()
                && segment.commit().filter(own -> own.size() == last.getValue().size()).isPresent();
    }

    /**
     * Fetches at once, into the cache, the small log files that a pass over the data files would fetch one by one.
     */
    public void readAhead()
    {
        LogFiles files = log.files();
        ActionQuery adds = new ActionQuery(Set.of(ActionKind.ADD), FileQuery.ALL, Optional.of(definition));
        List<Runnable> reads = new ArrayList<>(List.of(() -> files.recordedTotals(segment)));
        for (StoredFile commit : worthReadingAhead(segment.changeFiles())) {
            reads.add(() -> files.read(commit, ActionQuery.of(ActionKind.ADD, ActionKind.REMOVE)).close());
        }
        for (StoredFile part : worthReadingAhead(segment.checkpointParts())) {
            reads.add(() -> files.read(part, adds.withSidecars()).close());
        }
        Together.at(root()).forEach(reads, Runnable::run);
    }

    private List<StoredFile> worthReadingAhead(List<StoredFile> files)
    {
        return files.stream()
                .filter(file -> file.size() <= MAX_READ_AHEAD_BYTES)
                .limit(MAX_READ_AHEAD)
                .filter(log.files().cache()::isSmall)
                .toList();
    }

    public Stream<AddFile> files()
    {
        return files(FileQuery.ALL);
    }

    /**
     * The adds are fit to be committed to another table: see {@link SafeStatistics}.
     */
    @Override
    public Stream<AddFile> files(FileQuery query)
    {
        return query.withStats() ? filesAsLogged(query).map(withSafeStatistics()) : filesAsLogged(query);
    }

    /**
     * For a caller that shows the statistics, or itself allows for their writers' faults.
     */
    public Stream<AddFile> filesAsLogged(FileQuery query)
    {
        Stream<AddFile> files = replay(EnumSet.of(ActionKind.ADD), partitions.map(seen -> seen.narrow(query)).orElse(query))
                .map(AddFile.class::cast);
        return partitions.map(seen -> files.filter(add -> seen.contains(add.partitionValues()))).orElse(files);
    }

    /**
     * Every remove that the log still holds, expired or not.
     */
    public Stream<RemoveFile> tombstones()
    {
        return replay(EnumSet.of(ActionKind.REMOVE), FileQuery.WITHOUT_STATS).map(RemoveFile.class::cast);
    }

    /**
     * The live files and the tombstones of files removed at or after the cutoff, in one pass.
     */
    public Stream<FileAction> filesAndTombstones(Instant cutoff, boolean withStats)
    {
        long cutoffMillis = cutoff.toEpochMilli();
        return replay(EnumSet.of(ActionKind.ADD, ActionKind.REMOVE), withStats ? FileQuery.ALL : FileQuery.WITHOUT_STATS)
                .map(FileAction.class::cast)
                .filter(action -> !(action instanceof RemoveFile remove) || remove.deletionTimestamp() >= cutoffMillis);
    }

    /**
     * The last add or remove of each logical file that the commits after an earlier version name, read from them alone.
     * Empty if one of them is gone, or if together they are larger than given.
     */
    public Optional<List<FileAction>> fileActionsSince(long earlier, long maxBytes)
    {
        if (earlier >= version()) {
            return earlier == version() ? Optional.of(List.of()) : Optional.empty();
        }
        Collection<StoredFile> commits = log.files().listFrom(earlier + 1).commits().subMap(earlier, false, version(), true).descendingMap().values();
        if (commits.size() < version() - earlier || commits.stream().mapToLong(StoredFile::size).sum() > maxBytes) {
            return Optional.empty();
        }
        LogSegment recent = new LogSegment(version(), commits.stream().map(commit -> new LogSegment.Change(commit, Optional.empty())).toList(), Optional.empty(), segment.commit(), Optional.empty());
        try (Stream<Action> actions = replay(recent, EnumSet.of(ActionKind.ADD, ActionKind.REMOVE), FileQuery.ALL)) {
            UnaryOperator<AddFile> safe = withSafeStatistics();
            return Optional.of(actions.map(action -> action instanceof AddFile add ? safe.apply(add) : (FileAction) action)
                    .filter(this::mayShow)
                    .toList());
        }
    }

    /**
     * Tombstones older than this have expired by the table's own retention.
     */
    public Instant tombstoneCutoff()
    {
        return Instant.now().minus(definition.setting(TableSetting.DELETED_FILE_RETENTION));
    }

    @Override
    public FileTotals totals()
    {
        Optional<StoredFile> checksum = segment.checksum().filter(_ -> partitions.isEmpty());
        return checksum.flatMap(log.files()::totalsIn).map(LiveTotals::files).orElseGet(this::countedTotals);
    }

    /**
     * From the log itself, whatever a checksum file says.
     */
    FileTotals countedTotals()
    {
        try (Stream<AddFile> files = files(FileQuery.WITHOUT_STATS)) {
            return FileTotals.of(files);
        }
    }

    @Override
    public Map<String, SetTransaction> transactions()
    {
        return newest(ActionKind.TRANSACTION, SetTransaction.class, SetTransaction::appId);
    }

    @Override
    public Map<String, DomainMetadata> domains()
    {
        if (!definition.supports(TableFeature.DOMAIN_METADATA)) {
            return Map.of();
        }
        return ImmutableMap.copyOf(Maps.filterValues(newest(ActionKind.DOMAIN, DomainMetadata.class, DomainMetadata::domain), domain -> !domain.removed()));
    }

    public void checkWritable()
    {
        Protocols.checkWritable(definition.protocol(), root(), "write to");
        if (definition.isReadOnly()) {
            throw new TrinoException(DELTA_CLONE_READ_ONLY, "The table at %s is read-only. To change it, first run ALTER TABLE ... SET PROPERTIES read_only = false".formatted(root()));
        }
    }

    /**
     * For a refresh and a vacuum, which a read-only replica lets through.
     */
    public void checkRefreshable()
    {
        if (definition.isRefreshOnly()) {
            Protocols.checkWritable(definition.protocol(), root(), "write to");
        }
        else {
            checkWritable();
        }
    }

    public Transaction begin(String operation)
    {
        return new Transaction(log, Optional.of(this), operation);
    }

    LogSegment segment()
    {
        return segment;
    }

    /**
     * Makes an add of this version fit to be committed to another table.
     */
    public UnaryOperator<AddFile> withSafeStatistics()
    {
        return SafeStatistics.of(new DeltaStruct(definition.dataFields()), definition.mapping())
                .<UnaryOperator<AddFile>>map(safe -> add -> add.withStats(add.stats().map(safe::apply)))
                .orElse(UnaryOperator.identity());
    }

    private Stream<Action> replay(Set<ActionKind> kinds, FileQuery query)
    {
        return replay(segment, kinds, query);
    }

    private Stream<Action> replay(LogSegment files, Set<ActionKind> kinds, FileQuery query)
    {
        return new ReadAhead(new FileReplay(log.files(), root(), files, new ActionQuery(kinds, query, Optional.of(definition)))).stream();
    }

    private <T extends Action> Map<String, T> newest(ActionKind kind, Class<T> type, Function<T, String> key)
    {
        Map<String, T> newest = new TreeMap<>();
        for (StoredFile file : Iterables.concat(segment.changeFiles(), segment.checkpointParts())) {
            log.files().readAll(file, ActionQuery.of(kind)).reversed().stream().map(type::cast).forEach(action -> newest.putIfAbsent(key.apply(action), action));
        }
        return newest;
    }

    /**
     * Fails with a conflict unless the folder still holds this table.
     */
    public void checkNotDropped()
    {
        Snapshot _ = latestOrConflict();
    }

    Snapshot latestOrConflict()
    {
        return log.findSuccessor(tableId(), version())
                .orElseThrow(() -> ConflictCheck.conflict(root(), "the table was dropped or replaced"));
    }
}
