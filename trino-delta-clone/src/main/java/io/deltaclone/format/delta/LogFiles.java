package io.deltaclone.format.delta;

import io.deltaclone.error.Failures;
import io.deltaclone.format.delta.checkpoint.CheckpointReader;
import io.deltaclone.format.delta.json.ActionKind;
import io.deltaclone.format.delta.json.ActionQuery;
import io.deltaclone.format.delta.json.ActionReader;
import io.deltaclone.format.delta.json.CommitFileReader;
import io.deltaclone.format.delta.json.LiveTotals;
import io.deltaclone.format.delta.json.LogErrors;
import io.deltaclone.format.delta.json.LogNames;
import io.deltaclone.format.delta.json.PurgedCommit;
import io.deltaclone.format.delta.json.VersionChecksum;
import io.deltaclone.format.delta.managed.CatalogLogStore;
import io.deltaclone.format.parquet.ParquetFiles;
import io.deltaclone.storage.StoragePath;
import io.deltaclone.storage.StoredFile;
import io.deltaclone.table.action.Action;
import io.deltaclone.table.action.DeletionVector;
import io.deltaclone.table.action.FileAction;
import io.deltaclone.table.action.RemoveFile;
import io.deltaclone.table.action.Sidecar;
import io.deltaclone.table.file.FileQuery;
import io.trino.spi.TrinoException;

import java.io.IOException;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;

import static io.deltaclone.error.DeltaCloneErrorCode.DELTA_CLONE_BAD_LOG;

/**
 * Reads one table's log files: small ones whole and through the cache, large ones as streams.
 */
record LogFiles(CatalogLogStore store, ParquetFiles parquet, LogCache cache, boolean verifiesChecksums)
{
    /**
     * Without the versions that a purge has removed.
     */
    LogListing listFrom(long version)
    {
        return listAllFrom(version).withoutPurged(commit -> PurgedCommit.is(store, commit));
    }

    /**
     * As {@link #listFrom} version 0, if that takes a single round trip to a remote store.
     */
    Optional<LogListing> listIfShort()
    {
        try {
            return store.listIfShort()
                    .map(files -> LogListing.of(store.folder(), files).withoutPurged(commit -> PurgedCommit.is(store, commit)));
        }
        catch (IOException e) {
            throw LogErrors.unreadable(store.folder(), e);
        }
    }

    LogListing listAllFrom(long version)
    {
        try {
            return LogListing.of(store.folder(), store.listFrom(LogNames.prefix(version)));
        }
        catch (IOException e) {
            throw LogErrors.unreadable(store.folder(), e);
        }
    }

    /**
     * Only the wanted kinds of action are decoded, so that a defect in any other stops nothing.
     */
    ActionReader read(StoredFile file, ActionQuery query)
    {
        if (!isCached(file, query)) {
            return open(file, query);
        }
        ActionQuery unfiltered = new ActionQuery(query.kinds(), FileQuery.ALL, query.table());
        return cache.actions(file, query.kinds())
                .or(() -> {
                    try (ActionReader reader = open(file, unfiltered)) {
                        return cache.putActions(file, query.kinds(), isParquet(file) ? reader : lastOfEachFile(reader));
                    }
                })
                .map(ActionReader::of)
                .orElseGet(() -> open(file, unfiltered));
    }

    // A commit's description is its first line, and a table's history would push all else out of the cache.
    private boolean isCached(StoredFile file, ActionQuery query)
    {
        return cache.isSmall(file) && !query.kinds().contains(ActionKind.COMMIT_INFO);
    }

    /**
     * Whether a commit's lines can be decoded. A large commit is taken to be whole.
     */
    boolean isWhole(StoredFile commit)
    {
        try {
            if (cache.isSmall(commit)) {
                read(commit, ActionQuery.of(ActionKind.ADD, ActionKind.REMOVE)).close();
            }
            return true;
        }
        catch (TrinoException e) {
            if (Failures.hasCode(e, DELTA_CLONE_BAD_LOG)) {
                return false;
            }
            throw e;
        }
    }

    /**
     * For the few actions of a file that are not about data files.
     */
    List<Action> readAll(StoredFile file, ActionQuery query)
    {
        try (Stream<Action> actions = read(file, query).stream()) {
            return actions.toList();
        }
    }

    /**
     * Whether {@link #read} may leave out some of the file's adds for this query.
     */
    boolean maySkipAdds(StoredFile file, ActionQuery query)
    {
        boolean selective = !query.files().hint().isAll() || query.files().fileNames().isPresent();
        return selective && isParquet(file) && !isCached(file, query);
    }

    Optional<VersionChecksum> readChecksum(StoredFile file)
    {
        Optional<VersionChecksum> checksum = VersionChecksum.read(store, file);
        checksum.ifPresent(found -> cache.putTotals(file, found.live()));
        return checksum;
    }

    Optional<LiveTotals> recordedTotals(LogSegment segment)
    {
        return segment.checksum().filter(_ -> verifiesChecksums).flatMap(this::totalsIn);
    }

    Optional<LiveTotals> totalsIn(StoredFile checksum)
    {
        return cache.totals(checksum).or(() -> readChecksum(checksum).map(VersionChecksum::live));
    }

    List<StoredFile> sidecarsOf(StoredFile checkpointPart)
    {
        return readAll(checkpointPart, ActionQuery.of(ActionKind.SIDECAR)).stream().map(Sidecar.class::cast).map(this::fileOf).toList();
    }

    StoredFile fileOf(Sidecar sidecar)
    {
        StoragePath folder = store.folder().child(LogNames.SIDECARS);
        // Sidecars always lie in this folder, even when they are named by an absolute path
        StoragePath path = folder.child(folder.resolveUri(sidecar.path()).name());
        return new StoredFile(path, sidecar.sizeInBytes(), Instant.ofEpochMilli(sidecar.modificationTime()));
    }

    private ActionReader open(StoredFile file, ActionQuery query)
    {
        if (!isParquet(file)) {
            ActionReader lines = new CommitFileReader(store.open(file), query.kinds());
            return file.path().name().endsWith(".compacted.json") ? new CompactionReader(lines, store.folder().parent(), file) : lines;
        }
        boolean isSidecar = !file.path().parent().equals(store.folder());
        return CheckpointReader.open(parquet, isSidecar ? store.open(LogNames.SIDECARS + "/" + file.path().name()) : store.open(file), query);
    }

    private static boolean isParquet(StoredFile file)
    {
        return file.path().name().endsWith(".parquet");
    }

    // The protocol forbids two actions on one logical file in a commit. Where it happens anyway, Spark takes the last.
    // Of two adds that differ in their vector, it is the last as well.
    private static ActionReader lastOfEachFile(ActionReader reader)
    {
        Set<Object> logicalFiles = new HashSet<>();
        Set<String> addedPaths = new HashSet<>();
        List<Action> last = new ArrayList<>();
        for (Action action : reader.stream().toList().reversed()) {
            if (!(action instanceof FileAction file)
                    || (logicalFiles.add(List.of(file.path(), file.deletionVector().map(DeletionVector::uniqueId)))
                    && (file instanceof RemoveFile || addedPaths.add(file.path())))) {
                last.add(action);
            }
        }
        return ActionReader.of(last.reversed());
    }
}
