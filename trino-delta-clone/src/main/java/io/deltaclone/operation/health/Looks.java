package io.deltaclone.operation.health;

import com.google.common.cache.Cache;
import com.google.common.cache.CacheBuilder;
import com.google.common.util.concurrent.ExecutionError;
import com.google.common.util.concurrent.UncheckedExecutionException;
import io.deltaclone.format.delta.DeltaLog;
import io.deltaclone.format.delta.Snapshot;
import io.deltaclone.storage.Storage;
import io.deltaclone.storage.StoragePath;
import io.deltaclone.table.action.AddFile;
import io.deltaclone.table.file.FileKey;
import io.deltaclone.table.file.FileKeySet;
import io.deltaclone.table.file.FileQuery;
import io.deltaclone.table.file.StoredFiles;

import java.time.Instant;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.ExecutionException;
import java.util.function.BooleanSupplier;
import java.util.function.Supplier;
import java.util.stream.Stream;

import static com.google.common.base.Throwables.throwIfUnchecked;
import static java.util.Objects.requireNonNullElse;

/**
 * What one statement has seen of the sources, so that a thousand clones of a table cost one look at it. A look may be as old as the
 * statement. So it serves to report, and to find that there is nothing to do; whatever changes a table looks again. Thread-safe.
 */
public final class Looks
{
    // A key takes up to 43 bytes, so this is about a twentieth of the heap
    private static final long MOST_KEYS = Runtime.getRuntime().maxMemory() / 1000;
    private static final int MOST_LOGS = 1000;
    private static final int MOST_ANSWERS = 10_000;

    private final Instant start = Instant.now();
    private final Cache<Place, Optional<Snapshot>> logs = CacheBuilder.newBuilder().maximumSize(MOST_LOGS).build();
    private final Cache<List<?>, Boolean> answers = CacheBuilder.newBuilder().maximumSize(MOST_ANSWERS).build();
    private final Cache<List<?>, Optional<Instant>> times = CacheBuilder.newBuilder().maximumSize(MOST_ANSWERS).build();
    // No folder outweighs the whole, or each clone of the largest table would read it again
    private final Cache<Place, Folder> folders = CacheBuilder.newBuilder()
            .concurrencyLevel(1)
            .maximumWeight(MOST_KEYS)
            .<Place, Folder>weigher((_, folder) -> Math.clamp(folder.keys(), (int) (MOST_KEYS / MOST_LOGS), (int) (MOST_KEYS / 2)))
            .build();

    // Another catalog has other credentials
    private record Place(String catalog, StoragePath folder) {}

    /**
     * @param table empty if it holds no Delta table
     * @param live that table's files
     * @param seenAt no later than the look
     */
    record Folder(Optional<Snapshot> table, FileKeySet live, StoredFiles stored, Instant seenAt)
    {
        long keys()
        {
            return (long) live.size() + stored.keys();
        }
    }

    public Optional<Snapshot> latest(DeltaLog log)
    {
        return once(logs, new Place(log.storage().catalog(), log.root()), log::findLatest);
    }

    /**
     * @param question equal for all who ask the same
     */
    public boolean answer(List<?> question, BooleanSupplier look)
    {
        return once(answers, question, look::getAsBoolean);
    }

    public Optional<Instant> time(List<?> question, Supplier<Optional<Instant>> look)
    {
        return once(times, question, look);
    }

    Folder folder(Storage storage, StoragePath folder, Supplier<Optional<Snapshot>> findTable)
    {
        Place place = new Place(storage.catalog(), folder);
        try {
            return once(folders, place, () -> read(storage, folder, findTable.get()));
        }
        catch (RuntimeException e) {
            // The log that was seen may have been deleted since, and would fail every further clone too
            logs.invalidate(place);
            throw e;
        }
    }

    private Folder read(Storage storage, StoragePath folder, Optional<Snapshot> table)
    {
        StoredFiles stored = StoredFiles.list(storage, folder, table.isEmpty());
        FileKeySet live = new FileKeySet();
        table.ifPresent(found -> {
            try (Stream<AddFile> files = found.files(FileQuery.WITHOUT_STATS)) {
                files.forEach(add -> add.storedFiles(found.root()).forEach(file -> live.add(FileKey.of(file))));
            }
        });
        return new Folder(table, live, stored, start);
    }

    private static <K, V> V once(Cache<K, V> seen, K key, Supplier<V> look)
    {
        try {
            return seen.get(key, look::get);
        }
        catch (ExecutionException | UncheckedExecutionException | ExecutionError e) {
            throwIfUnchecked(requireNonNullElse(e.getCause(), e));
            throw new IllegalStateException(e);
        }
    }
}
