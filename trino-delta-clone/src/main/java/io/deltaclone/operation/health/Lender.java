package io.deltaclone.operation.health;

import io.deltaclone.format.delta.Snapshot;
import io.deltaclone.operation.source.ForeignFormat;
import io.deltaclone.storage.StoragePath;
import io.deltaclone.table.action.RemoveFile;
import io.deltaclone.table.definition.TableSetting;
import io.deltaclone.table.file.FileKey;
import io.deltaclone.table.file.FileKeySet;
import io.deltaclone.table.file.StoredFiles;

import java.time.Duration;
import java.time.Instant;
import java.util.LongSummaryStatistics;
import java.util.Optional;
import java.util.function.Supplier;
import java.util.stream.Stream;

import static com.google.common.collect.Comparators.min;

/**
 * A folder that one clone borrows from, as it was last seen.
 */
sealed interface Lender
{
    StoredFiles stored();

    /**
     * Whether its own upkeep is free to delete the file.
     */
    boolean hasRemoved(StoragePath file);

    /**
     * Notes a removed file that the clone needs.
     */
    default void risk(StoragePath file) {}

    /**
     * Why nothing holds the file for the clone; empty if something does.
     */
    Optional<String> exposure(StoragePath file);

    /**
     * The earliest time at which another engine's cleanup may take a file that was asked about.
     */
    Optional<Instant> safeUntil();

    /**
     * No VACUUM runs in a folder without a log, and our upkeep frees only what no clone needs.
     */
    record Dropped(StoredFiles stored, Supplier<Optional<String>> unclaimed)
            implements Lender
    {
        @Override
        public boolean hasRemoved(StoragePath file)
        {
            return false;
        }

        @Override
        public Optional<String> exposure(StoragePath file)
        {
            return unclaimed.get();
        }

        @Override
        public Optional<Instant> safeUntil()
        {
            return Optional.empty();
        }
    }

    /**
     * @param retention empty if nothing is known of the folder, so that its files may go at any time
     */
    record Foreign(StoredFiles stored, Optional<ForeignFormat.Retention> retention, StoragePath borrower)
            implements Lender
    {
        @Override
        public boolean hasRemoved(StoragePath file)
        {
            return retention.filter(known -> known.keeps(file)).isEmpty();
        }

        @Override
        public Optional<String> exposure(StoragePath file)
        {
            return retention.flatMap(known -> known.exposure(file, borrower));
        }

        @Override
        public Optional<Instant> safeUntil()
        {
            return retention.map(ForeignFormat.Retention::safeUntil).orElseGet(() -> Optional.of(Instant.now()));
        }
    }

    record Delta(Looks.Folder folder, Snapshot table, FileKeySet atRisk, Supplier<Optional<String>> unclaimed)
            implements Lender
    {
        @Override
        public StoredFiles stored()
        {
            return folder.stored();
        }

        @Override
        public boolean hasRemoved(StoragePath file)
        {
            return !folder.live().contains(FileKey.of(file));
        }

        @Override
        public void risk(StoragePath file)
        {
            atRisk.add(FileKey.of(file));
        }

        @Override
        public Optional<String> exposure(StoragePath file)
        {
            return unclaimed.get();
        }

        @Override
        public Optional<Instant> safeUntil()
        {
            // A file may have been removed just after the look
            Instant now = folder.seenAt();
            Duration retention = table.definition().setting(TableSetting.DELETED_FILE_RETENTION);
            if (atRisk.isEmpty()) {
                return Optional.of(now.plus(retention));
            }
            FileKeySet dated = new FileKeySet();
            LongSummaryStatistics removals = new LongSummaryStatistics();
            try (Stream<RemoveFile> tombstones = table.tombstones()) {
                tombstones.forEach(remove -> {
                    for (StoragePath file : remove.storedFiles(table.root())) {
                        // Tombstones come newest first, and a file's newest is the one that VACUUM goes by
                        if (atRisk.contains(FileKey.of(file)) && dated.add(FileKey.of(file))) {
                            removals.accept(remove.deletionTimestamp());
                        }
                    }
                });
            }
            // A file without a tombstone has outlived it, and may go at any time
            Instant earliest = dated.isEmpty() ? now : Instant.ofEpochMilli(removals.getMin()).plus(retention);
            return Optional.of(dated.size() < atRisk.size() ? min(now, earliest) : earliest);
        }
    }
}
