package io.deltaclone.job.copy;

import io.airlift.log.Logger;
import io.deltaclone.format.delta.Snapshot;
import io.deltaclone.storage.StoragePath;
import io.deltaclone.storage.StoredFile;
import io.deltaclone.table.TableVersion;
import io.deltaclone.table.file.FileKey;
import io.deltaclone.table.file.FileKeySet;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.time.Instant;
import java.util.Optional;
import java.util.stream.Stream;

import static com.google.common.collect.Comparators.max;

/**
 * The sizes of a source's files, from one listing and kept as a key for each. On S3 a thousand of them then cost one request,
 * where each copy would make its own. Thread-safe.
 */
public final class SourceListing
{
    public static final SourceListing NONE = new SourceListing();

    private static final Logger log = Logger.get(SourceListing.class);
    private static final long FEWEST_COPIES = 32;
    // The folder may hold far more than is to be copied
    private static final long LISTED_FOR_EACH_COPY = 4;

    private final FileKeySet sized = new FileKeySet();
    private Instant newest = Instant.EPOCH;

    private SourceListing() {}

    /**
     * Lists nothing where that would not pay, or where the source is not Delta and so may overwrite its files.
     */
    public static SourceListing of(TableVersion source, StoragePath target, long copies)
    {
        if (copies < FEWEST_COPIES || !(source instanceof Snapshot) || !isOnS3(source.root()) || !isOnS3(target)) {
            return NONE;
        }
        SourceListing listing = new SourceListing();
        try (Stream<StoredFile> files = source.storage().list(source.root())) {
            files.limit(copies * LISTED_FOR_EACH_COPY).forEach(listing::add);
        }
        catch (IOException | UncheckedIOException e) {
            log.debug(e, "Can't list %s, so each of its files is measured as it is copied", source.root());
        }
        return listing;
    }

    /**
     * If the source was listed with its size, a time after which it had not been written.
     */
    Optional<Instant> unchangedSince(Transfer transfer)
    {
        return Optional.of(newest).filter(_ ->
                !sized.isEmpty() && transfer.size().isPresent() && sized.contains(key(transfer.from(), transfer.size().getAsLong())));
    }

    private void add(StoredFile file)
    {
        sized.add(key(file.path(), file.size()));
        newest = max(newest, file.lastModified());
    }

    private static boolean isOnS3(StoragePath path)
    {
        return path.canonicalScheme().equals("s3");
    }

    private static FileKey key(StoragePath file, long size)
    {
        return FileKey.ofText(file.canonical() + "\0" + size);
    }
}
