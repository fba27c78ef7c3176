package io.deltaclone.format.delta;

import com.google.common.collect.ListMultimap;
import com.google.common.collect.MultimapBuilder;
import com.google.common.collect.Multimaps;
import io.deltaclone.format.delta.json.LogNames;
import io.deltaclone.kernel.CheckpointChoice;
import io.deltaclone.storage.StoragePath;
import io.deltaclone.storage.StoredFile;
import io.trino.spi.TrinoException;

import java.util.ArrayList;
import java.util.List;
import java.util.NavigableMap;
import java.util.Optional;
import java.util.TreeMap;
import java.util.function.Predicate;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.LongStream;

import static io.deltaclone.error.DeltaCloneErrorCode.DELTA_CLONE_BAD_LOG;
import static java.util.Comparator.comparingLong;
import static java.util.Comparator.reverseOrder;

/**
 * The files of a log from some version on, by kind.
 */
record LogListing(
        StoragePath folder,
        NavigableMap<Long, StoredFile> commits,
        NavigableMap<Long, StoredFile> checksums,
        ListMultimap<Long, StoredFile> checkpointParts,
        List<Compaction> compactions)
{
    private static final Pattern VERSIONED = Pattern.compile("00(\\d{18})\\.(.+)");
    private static final Pattern COMPACTION_END = Pattern.compile("00(\\d{18})\\.compacted\\.json");

    /**
     * Stands for the commits from {@code first} to {@code last}.
     */
    record Compaction(long first, long last, StoredFile file) {}

    static LogListing of(StoragePath folder, List<StoredFile> files)
    {
        LogListing listing = new LogListing(folder, new TreeMap<>(), new TreeMap<>(), MultimapBuilder.treeKeys().arrayListValues().build(), new ArrayList<>());
        for (StoredFile file : files) {
            Matcher name = VERSIONED.matcher(file.path().name());
            if (!name.matches()) {
                continue;
            }
            long version = Long.parseLong(name.group(1));
            Matcher compaction = COMPACTION_END.matcher(name.group(2));
            if (name.group(2).equals("json")) {
                listing.commits.put(version, file);
            }
            else if (name.group(2).equals("crc")) {
                listing.checksums.put(version, file);
            }
            else if (compaction.matches()) {
                listing.compactions.add(new Compaction(version, Long.parseLong(compaction.group(1)), file));
            }
            // An empty checkpoint is one that its writer never finished
            else if (file.size() > 0 && CheckpointChoice.isCheckpoint(file.path().name())) {
                listing.checkpointParts.put(version, file);
            }
        }
        return listing;
    }

    /**
     * A purge writes a checkpoint, and then overwrites the commit before it. Whatever is still left below that is on its way out.
     */
    LogListing withoutPurged(Predicate<StoredFile> isPurged)
    {
        return checkpointParts.keySet().stream()
                .sorted(reverseOrder())
                .filter(version -> Optional.ofNullable(commits.get(version - 1)).filter(isPurged).isPresent())
                .findFirst()
                .map(first -> new LogListing(
                        folder,
                        new TreeMap<>(commits.tailMap(first, true)),
                        new TreeMap<>(checksums.tailMap(first, true)),
                        Multimaps.filterKeys(checkpointParts, version -> version >= first),
                        compactions.stream().filter(compaction -> compaction.first() >= first).toList()))
                .orElse(this);
    }

    Optional<CheckpointChoice> checkpointUpTo(long version)
    {
        return CheckpointChoice.latestComplete(List.copyOf(checkpointParts.values()), version);
    }

    /**
     * -1 if the listing holds no version.
     */
    long latestVersion()
    {
        return Math.max(commits.isEmpty() ? -1 : commits.lastKey(), checkpointUpTo(Long.MAX_VALUE).map(CheckpointChoice::version).orElse(-1L));
    }

    /**
     * The oldest version that can still be rebuilt, given a listing of the whole log.
     */
    long earliestVersion()
    {
        return commits.containsKey(0L) ? 0 : firstCheckpoint(0, Long.MAX_VALUE).orElse(0L);
    }

    /**
     * The oldest version in a range that has a complete checkpoint.
     */
    Optional<Long> firstCheckpoint(long from, long upTo)
    {
        return checkpointParts.keySet().stream()
                .filter(version -> version >= from && version <= upTo)
                .filter(version -> CheckpointChoice.latestComplete(checkpointParts.get(version), version).isPresent())
                .findFirst();
    }

    /**
     * The commits are the truth. Writers' compactions have been known to drop or misorder actions, so one is read only in place of
     * commits that are missing or not whole.
     */
    LogSegment segmentAt(long version, Predicate<StoredFile> isWhole)
    {
        Optional<CheckpointChoice> checkpoint = checkpointUpTo(version);
        long firstCommit = checkpoint.map(choice -> choice.version() + 1).orElse(0L);
        List<LogSegment.Change> changes = new ArrayList<>();
        long next = version;
        while (next >= firstCommit) {
            long last = next;
            Optional<Compaction> compaction = compactions.stream()
                    .filter(candidate -> candidate.last() == last && candidate.first() >= firstCommit && candidate.first() < last && candidate.file().size() > 0)
                    .filter(candidate -> LongStream.rangeClosed(candidate.first(), last)
                            .mapToObj(commits::get)
                            .anyMatch(commit -> commit == null || !isWhole.test(commit)))
                    .min(comparingLong(Compaction::first));
            StoredFile file = compaction.map(Compaction::file).orElse(commits.get(last));
            if (file == null) {
                throw new TrinoException(DELTA_CLONE_BAD_LOG, "Log file %s is missing, and no checkpoint stands in for it. Restore it from a backup".formatted(folder.child(LogNames.commit(last))));
            }
            // A commit may have no actions, but a writer of checksums always says what it did
            if (file.size() == 0 && checksums.containsKey(last)) {
                throw new TrinoException(DELTA_CLONE_BAD_LOG, "Log file %s has been emptied. Restore it from a backup".formatted(file.path()));
            }
            changes.add(new LogSegment.Change(file, checksumOf(last)));
            next = compaction.map(Compaction::first).orElse(last) - 1;
        }
        return new LogSegment(version, changes, checkpoint, Optional.ofNullable(commits.get(version)), checksumOf(version));
    }

    // One that is older than its commit is left over from an earlier commit of that number.
    private Optional<StoredFile> checksumOf(long version)
    {
        StoredFile commit = commits.get(version);
        return Optional.ofNullable(checksums.get(version)).filter(checksum -> commit == null || !checksum.lastModified().isBefore(commit.lastModified()));
    }
}
