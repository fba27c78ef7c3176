package io.deltaclone.format.delta;

import com.google.common.collect.Lists;
import io.deltaclone.error.Failures;
import io.deltaclone.format.delta.json.LastCheckpoint;
import io.deltaclone.format.delta.json.LogNames;
import io.deltaclone.format.delta.json.PurgedCommit;
import io.deltaclone.kernel.CheckpointChoice;
import io.deltaclone.storage.LogStore;
import io.deltaclone.storage.StagedFile;
import io.deltaclone.storage.StoragePath;
import io.deltaclone.storage.StoredFile;
import io.deltaclone.table.action.RemoveFile;

import java.io.IOException;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Consumer;
import java.util.function.Predicate;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;

import static com.google.common.collect.ImmutableSet.toImmutableSet;

/**
 * Makes a log begin at one version. The steps go in the order of the methods here, and the table is whole between any two writes.
 */
public final class PurgedLog
{
    /**
     * That of the commit at which the log begins. It must change the metadata, so that it conflicts with every earlier writer.
     */
    public static final String OPERATION = "PURGE";

    // Also matches the hidden checksums and temporary copies that other engines name after a log file
    private static final Pattern VERSIONED = Pattern.compile("[._]*00(\\d{18})\\..+");

    private final Snapshot first;
    private final LogFiles files;
    private final LogStore store;

    public PurgedLog(Snapshot first)
    {
        this.first = first;
        this.files = first.log().files();
        this.store = files.store();
    }

    /**
     * Writes a checkpoint without tombstones and reads it back, since it is about to be all that describes the table.
     */
    public void writeCheckpoint()
            throws IOException
    {
        Checkpoints.write(first, files.recordedTotals(first.log().atVersion(first.version()).segment())
                .orElseGet(() -> CommitAttempt.countFiles(first)), Instant.ofEpochMilli(Long.MAX_VALUE));
        Snapshot reread = first.log().atVersion(first.version());
        try (Stream<RemoveFile> tombstones = reread.tombstones()) {
            if (!reread.segment().checkpoint().map(CheckpointChoice::version).equals(Optional.of(first.version()))
                    || LastCheckpoint.version(store) < first.version()
                    || tombstones.iterator().hasNext()
                    || !reread.countedTotals().equals(first.countedTotals())) {
                throw new IOException("The checkpoint of version %s is not as it was written".formatted(first.version()));
            }
        }
    }

    /**
     * Accepts the files in the log's folder, commits apart, that describe earlier versions.
     *
     * @param isOld decides for a file whose name gives no version, such as a sidecar or another connector's statistics
     */
    public Predicate<StoragePath> obsoleteFiles(Predicate<StoragePath> isOld)
    {
        Set<StoragePath> sidecars = files.listFrom(first.version()).checkpointParts().values().stream()
                .flatMap(part -> files.sidecarsOf(part).stream())
                .map(StoredFile::path)
                .collect(toImmutableSet());
        return file -> {
            if (sidecars.contains(file) || file.equals(store.folder().child(LogNames.LAST_CHECKPOINT))) {
                return false;
            }
            Matcher name = VERSIONED.matcher(file.name());
            if (!name.matches()) {
                return isOld.test(file);
            }
            long version = Long.parseLong(name.group(1));
            // A commit that was staged under this number before the purge took it is a failed writer's
            if (version == first.version() && file.name().contains(".json.")) {
                return isOld.test(file);
            }
            return version < first.version() && !file.equals(store.folder().child(LogNames.commit(version)));
        };
    }

    /**
     * Overwrites each earlier commit with a {@link PurgedCommit}. The newest goes first: that hides them all from this connector, and no
     * other engine puts a version together from what is left.
     *
     * @param runner may run the writes in parallel, and returns when they have ended
     */
    public void overwriteCommits(Consumer<Stream<Runnable>> runner)
    {
        long now = first.timestamp().toEpochMilli();
        List<Runnable> writes = Lists.transform(
                List.copyOf(files.listAllFrom(0).commits().headMap(first.version(), false).reversed().entrySet()),
                // Engines search in-commit timestamps by halving, so they must go on rising
                commit -> () -> overwrite(commit, now - (first.version() - commit.getKey())));
        writes.stream().limit(1).forEach(Runnable::run);
        runner.accept(writes.stream().skip(1));
    }

    private void overwrite(Map.Entry<Long, StoredFile> commit, long timestamp)
    {
        if (PurgedCommit.is(store, commit.getValue())) {
            return;
        }
        try (StagedFile file = store.stage(LogNames.commit(commit.getKey()))) {
            file.output().write(PurgedCommit.content(timestamp));
            file.publish();
        }
        catch (IOException e) {
            throw Failures.ofStorage("overwrite", commit.getValue().path(), e);
        }
    }
}
