package io.deltaclone.format.delta;

import com.google.common.collect.ImmutableList;
import com.google.common.collect.Lists;
import io.deltaclone.kernel.CheckpointChoice;
import io.deltaclone.storage.StoredFile;

import java.util.List;
import java.util.Optional;

/**
 * The log files that make up one version.
 *
 * @param changes the commits after the checkpoint, newest first
 * @param commit this version's own, unless only its checkpoint is left
 */
record LogSegment(long version, List<Change> changes, Optional<CheckpointChoice> checkpoint, Optional<StoredFile> commit, Optional<StoredFile> checksum)
{
    static final LogSegment BEFORE_CREATION = new LogSegment(-1, List.of(), Optional.empty(), Optional.empty(), Optional.empty());

    /**
     * A commit or a compaction of several, with the checksum of the version that it leads to.
     */
    record Change(StoredFile file, Optional<StoredFile> checksum) {}

    List<StoredFile> changeFiles()
    {
        return Lists.transform(changes, Change::file);
    }

    List<StoredFile> checkpointParts()
    {
        return checkpoint.map(CheckpointChoice::parts).orElse(List.of());
    }

    LogSegment plus(StoredFile nextCommit)
    {
        List<Change> all = ImmutableList.<Change>builder().add(new Change(nextCommit, Optional.empty())).addAll(changes).build();
        return new LogSegment(version + 1, all, checkpoint, Optional.of(nextCommit), Optional.empty());
    }
}
