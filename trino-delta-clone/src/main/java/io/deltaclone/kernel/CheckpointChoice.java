package io.deltaclone.kernel;

import com.google.common.collect.ListMultimap;
import com.google.common.collect.Multimaps;
import io.delta.kernel.internal.checkpoints.CheckpointInstance;
import io.delta.kernel.internal.checkpoints.Checkpointer;
import io.delta.kernel.internal.util.FileNames;
import io.deltaclone.storage.StoredFile;

import java.util.List;
import java.util.Optional;

/**
 * Kernel's rules for which files are checkpoints, when one is complete, and which to prefer.
 */
public record CheckpointChoice(long version, List<StoredFile> parts)
{
    public static boolean isCheckpoint(String fileName)
    {
        return FileNames.isCheckpointFile("/" + fileName);
    }

    public static Optional<CheckpointChoice> latestComplete(List<StoredFile> checkpointFiles, long notAfterVersion)
    {
        ListMultimap<CheckpointInstance, StoredFile> parts = Multimaps.index(checkpointFiles, file -> new CheckpointInstance("/" + file.path().name()));
        return Checkpointer.getLatestCompleteCheckpointFromList(List.copyOf(parts.keys()), new CheckpointInstance(notAfterVersion))
                .map(chosen -> new CheckpointChoice(chosen.version, parts.get(chosen)));
    }
}
