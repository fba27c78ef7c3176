package io.deltaclone.format.delta;

import io.deltaclone.format.delta.json.ActionKind;
import io.deltaclone.format.delta.json.CommitFileReader;
import io.deltaclone.format.delta.json.LastCheckpoint;
import io.deltaclone.format.delta.json.LogNames;
import io.deltaclone.storage.Storage;
import io.deltaclone.storage.StoragePath;
import io.deltaclone.table.action.Action;
import io.deltaclone.table.action.CommitSummary;
import io.deltaclone.table.definition.TableDefinition;
import io.deltaclone.table.definition.TableFeature;
import io.deltaclone.table.definition.TableSetting;
import io.trino.filesystem.TrinoInputFile;
import io.trino.spi.TrinoException;

import java.time.Instant;
import java.util.EnumSet;
import java.util.Optional;
import java.util.function.Supplier;
import java.util.stream.Stream;

import static io.deltaclone.error.DeltaCloneErrorCode.DELTA_CLONE_NOT_A_DELTA_TABLE;
import static io.deltaclone.error.DeltaCloneErrorCode.DELTA_CLONE_UNSUPPORTED_FEATURE;
import static io.deltaclone.error.DeltaCloneErrorCode.DELTA_CLONE_VERSION_NOT_FOUND;
import static java.util.Objects.requireNonNull;

/**
 * One table's log, as one user reaches it. Every snapshot that it returns is one that this connector can read.
 */
public final class DeltaLog
{
    private final Storage storage;
    private final StoragePath root;
    private final LogFiles files;
    private final long defaultCheckpointInterval;
    private final boolean definedByChecksums;
    private final boolean byPath;

    DeltaLog(Storage storage, StoragePath root, LogFiles files, long defaultCheckpointInterval)
    {
        this(storage, root, files, defaultCheckpointInterval, true, false);
    }

    private DeltaLog(
            Storage storage,
            StoragePath root,
            LogFiles files,
            long defaultCheckpointInterval,
            boolean definedByChecksums,
            boolean byPath)
    {
        this.storage = storage;
        this.root = root;
        this.files = files;
        this.defaultCheckpointInterval = defaultCheckpointInterval;
        this.definedByChecksums = definedByChecksums;
        this.byPath = byPath;
    }

    /**
     * @param allowed whether a version's protocol and metadata may be taken from a checksum file, rather than from the log
     */
    public DeltaLog definedByChecksums(boolean allowed)
    {
        return new DeltaLog(storage, root, files, defaultCheckpointInterval, allowed, byPath);
    }

    /**
     * For a location that a user gave, or an entry that only points to a folder. The protocol bars that way to a catalog-managed table.
     */
    public DeltaLog byPath()
    {
        return new DeltaLog(storage, root, files, defaultCheckpointInterval, definedByChecksums, true);
    }

    public StoragePath root()
    {
        return root;
    }

    public Storage storage()
    {
        return storage;
    }

    /**
     * Empty only if the folder is known to hold no version.
     */
    public Optional<Snapshot> findLatest()
    {
        return withCatalog(() -> {
            LogListing listing = listUpTo(Long.MAX_VALUE);
            long version = listing.latestVersion();
            return version < 0 ? Optional.empty() : Optional.of(load(listing, version));
        });
    }

    /**
     * The latest version of the table that had this one. Empty if that table has been dropped or replaced since.
     */
    public Optional<Snapshot> findSuccessor(String tableId, long version)
    {
        return findLatest().filter(latest -> latest.tableId().equals(tableId) && latest.version() >= version);
    }

    public Snapshot latest()
    {
        return findLatest().orElseThrow(this::notATable);
    }

    public Snapshot atVersion(long version)
    {
        return withCatalog(() -> listAndLoad(version));
    }

    private Snapshot listAndLoad(long version)
    {
        boolean asksCatalog = files.store().isManaged();
        LogListing listing = listUpTo(version);
        if (listing.latestVersion() < 0) {
            throw notATable();
        }
        if (version > listing.latestVersion() && !asksCatalog && latest().version() >= version) {
            return listAndLoad(version);
        }
        if (version > listing.latestVersion() || version < listing.earliestVersion()) {
            throw new TrinoException(DELTA_CLONE_VERSION_NOT_FOUND, "The table at %s has no version %s. Choose one from %s to %s"
                    .formatted(root, version, earliestVersion(), listing.latestVersion()));
        }
        return load(listing, version);
    }

    /**
     * The last version committed at or before the instant.
     */
    public Snapshot atTimestamp(Instant instant)
    {
        return findAtTimestamp(instant).orElseThrow(() -> {
            Snapshot earliest = atVersion(earliestVersion());
            return new TrinoException(DELTA_CLONE_VERSION_NOT_FOUND, "The table at %s has no version as old as %s. Its oldest is version %s, of %s; choose a later time"
                    .formatted(root, instant, earliest.version(), earliest.timestamp()));
        });
    }

    public Optional<Snapshot> findAtTimestamp(Instant instant)
    {
        return withCatalog(() -> listAndLoad(instant));
    }

    private Optional<Snapshot> listAndLoad(Instant instant)
    {
        LogListing listing = files.listFrom(0);
        if (listing.latestVersion() < 0) {
            throw notATable();
        }
        return clock(listing).lastVersionUpTo(instant, listing.commits().tailMap(listing.earliestVersion(), true)).map(version -> load(listing, version));
    }

    /**
     * The oldest version that retention has left.
     */
    public long earliestVersion()
    {
        return files.listFrom(0).earliestVersion();
    }

    /**
     * The commits in the range that still exist, newest first. Their adds are not parsed.
     */
    public Stream<CommitSummary> history(long fromVersion, long toVersion)
    {
        return withCatalog(() -> listHistory(fromVersion, toVersion));
    }

    private Stream<CommitSummary> listHistory(long fromVersion, long toVersion)
    {
        LogListing listing = files.listFrom(0);
        if (fromVersion > toVersion || listing.commits().isEmpty()) {
            return Stream.empty();
        }
        CommitClock clock = clock(listing);
        return CommitClock.risingFileTimes(listing.commits()).subMap(fromVersion, true, toVersion, true).reversed().entrySet().stream()
                .map(commit -> clock.summarize(commit.getKey(), requireNonNull(listing.commits().get(commit.getKey())), commit.getValue()));
    }

    public Stream<Action> readCommit(long version)
    {
        return new CommitFileReader(commitFile(version), EnumSet.complementOf(EnumSet.of(ActionKind.SIDECAR))).stream();
    }

    public TrinoInputFile commitFile(long version)
    {
        return files.store().open(LogNames.commit(version));
    }

    /**
     * Starts version 0. Its commit fails with a conflict if the folder holds a table by then.
     */
    public Transaction create(TableDefinition table, String operation)
    {
        return new Transaction(this, Optional.empty(), operation).definition(table);
    }

    LogFiles files()
    {
        return files;
    }

    long checkpointInterval(TableDefinition table)
    {
        return table.metadata().configuration().containsKey(TableSetting.CHECKPOINT_INTERVAL.key()) ? table.setting(TableSetting.CHECKPOINT_INTERVAL) : defaultCheckpointInterval;
    }

    // A table's published commits always show that it is catalog-managed. What was read before that showed may be stale.
    private <T> T withCatalog(Supplier<T> reading)
    {
        boolean asksCatalog = files.store().isManaged();
        T result = reading.get();
        return asksCatalog || !files.store().isManaged() ? result : reading.get();
    }

    // The hint only shortens the listing. Unless a usable checkpoint turns up, the whole log is listed.
    private LogListing listUpTo(long version)
    {
        if (!root.isLocal() && !files.cache().isLong(root)) {
            // Reading the hint would take as long as listing a short log whole
            Optional<LogListing> whole = files.listIfShort();
            if (whole.isPresent()) {
                return whole.get();
            }
            files.cache().putLong(root);
        }
        long hint = LastCheckpoint.versionOrZero(files.store());
        if (hint > 0 && hint <= version) {
            LogListing recent = files.listFrom(hint);
            if (recent.checkpointUpTo(version).isPresent()) {
                return recent;
            }
        }
        return files.listFrom(0);
    }

    private CommitClock clock(LogListing listing)
    {
        return new CommitClock(files, load(listing, listing.latestVersion()).definition());
    }

    private Snapshot load(LogListing listing, long version)
    {
        LogSegment segment = listing.segmentAt(version, files::isWhole);
        TableDefinition table = definedByChecksums
                ? DefinitionLoader.load(files, segment, root)
                : DefinitionLoader.loadFromLog(files, segment, root);
        if (table.supports(TableFeature.CATALOG_MANAGED)) {
            if (byPath) {
                throw new TrinoException(DELTA_CLONE_UNSUPPORTED_FEATURE, ("Can't open the table at %s by its location: it is "
                        + "catalog-managed (feature catalogManaged), so only its catalog knows its latest commits. Use its name in a "
                        + "catalog with hive.metastore=unity").formatted(root));
            }
            files.store().markManaged();
        }
        return new Snapshot(this, segment, table);
    }

    private TrinoException notATable()
    {
        return new TrinoException(DELTA_CLONE_NOT_A_DELTA_TABLE, "There is no Delta table at %s: %s holds no commit. Check the location; if the table's files are gone, unregister it".formatted(root, files.store().folder()));
    }
}
