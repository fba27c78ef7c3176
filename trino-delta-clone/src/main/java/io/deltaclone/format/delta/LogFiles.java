package io.deltaclone.format.delta;

import io.deltaclone.format.delta.checkpoint.CheckpointReader;
import io.deltaclone.format.delta.json.ActionKind;
import io.deltaclone.format.delta.json.ActionQuery;
import io.deltaclone.format.delta.json.ActionReader;
import io.deltaclone.format.delta.json.CommitFileReader;
import io.deltaclone.format.delta.json.LiveTotals;
import io.deltaclone.format.delta.json.LogErrors;
import io.deltaclone.format.delta.json.LogNames;
import io.deltaclone.format.delta.json.VersionChecksum;
import io.deltaclone.format.parquet.ParquetFiles;
import io.deltaclone.storage.LogStore;
import io.deltaclone.storage.StoragePath;
import io.deltaclone.storage.StoredFile;
import io.deltaclone.table.action.Action;
import io.deltaclone.table.action.DeletionVector;
import io.deltaclone.table.action.FileAction;
import io.deltaclone.table.action.Sidecar;
import io.deltaclone.table.file.FileQuery;

import java.io.IOException;
import java.time.Instant;
import java.util.EnumSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;

/**
 * Reads one table's log files: small ones whole and through the cache, large ones as streams.
 */
record LogFiles(LogStore store, ParquetFiles parquet, LogCache cache, boolean verifiesChecksums)
{
    LogListing listFrom(long version)
    {
        try {
            return LogListing.of(store.folder(), store.listFrom(LogNames.prefix(version)));
        }
        catch (IOException e) {
            throw LogErrors.unreadable(store.folder(), e);
        }
    }

    /**
     * A file is read into the cache only for a query that wants its adds, so that describing a table never parses them.
     */
    ActionReader read(StoredFile file, ActionQuery query)
    {
        Optional<List<Action>> actions = cache.actions(file);
        if (actions.isEmpty() && query.kinds().contains(ActionKind.ADD) && cache.isSmall(file) && (query.table().isPresent() || !isParquet(file))) {
            try (Stream<Action> all = open(file, new ActionQuery(EnumSet.allOf(ActionKind.class), FileQuery.ALL, query.table())).stream()) {
                actions = Optional.of(isParquet(file) ? all.toList() : lastOfEachFile(all));
            }
            cache.putActions(file, actions.get());
        }
        return actions.map(all -> ActionReader.of(all.stream().filter(action -> query.kinds().contains(ActionKind.of(action))).toList()))
                .orElseGet(() -> open(file, query));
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
        return selective && isParquet(file) && !(cache.isSmall(file) && query.table().isPresent());
    }

    Optional<VersionChecksum> readChecksum(StoredFile file)
    {
        Optional<VersionChecksum> checksum = VersionChecksum.read(store, file);
        checksum.ifPresent(found -> cache.putTotals(file, found.live()));
        return checksum;
    }

    Optional<LiveTotals> recordedTotals(LogSegment segment)
    {
        return segment.checksum().filter(_ -> verifiesChecksums).flatMap(file -> cache.totals(file).or(() -> readChecksum(file).map(VersionChecksum::live)));
    }

    List<StoredFile> sidecarsOf(StoredFile checkpointPart)
    {
        StoragePath folder = store.folder().child(LogNames.SIDECARS);
        // Sidecars always lie in this folder, even when they are named by an absolute path
        return readAll(checkpointPart, ActionQuery.of(ActionKind.SIDECAR)).stream()
                .map(Sidecar.class::cast)
                .map(sidecar -> new StoredFile(folder.child(folder.resolveUri(sidecar.path()).name()), sidecar.sizeInBytes(), Instant.ofEpochMilli(sidecar.modificationTime())))
                .toList();
    }

    private ActionReader open(StoredFile file, ActionQuery query)
    {
        if (!isParquet(file)) {
            return new CommitFileReader(store.open(file), query.kinds());
        }
        boolean isSidecar = !file.path().parent().equals(store.folder());
        return CheckpointReader.open(parquet, isSidecar ? store.open(LogNames.SIDECARS + "/" + file.path().name()) : store.open(file), query);
    }

    private static boolean isParquet(StoredFile file)
    {
        return file.path().name().endsWith(".parquet");
    }

    // The protocol forbids two actions on one logical file in a commit. Where it happens anyway, Spark takes the last.
    private static List<Action> lastOfEachFile(Stream<Action> actions)
    {
        Map<Object, Action> last = new LinkedHashMap<>();
        actions.forEach(action -> last.put(action instanceof FileAction file ? List.of(file.path(), file.deletionVector().map(DeletionVector::uniqueId)) : new Object(), action));
        return List.copyOf(last.values());
    }
}
