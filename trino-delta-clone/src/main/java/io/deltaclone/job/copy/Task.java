package io.deltaclone.job.copy;

import com.fasterxml.jackson.annotation.JsonIgnore;
import io.deltaclone.storage.StoragePath;
import io.deltaclone.table.file.FileTotals;

import java.time.Instant;
import java.util.List;
import java.util.Optional;

/**
 * The work for one file of a commit. It can be sent to a worker, and be run any number of times.
 *
 * @param reusableSince a copy that an earlier try left is kept if it is this new; empty if the folder is known to hold none
 * @param mustExist what the commit names again without writing it, and a vacuum may have taken
 */
public record Task(long size, List<Transfer> transfers, Optional<Instant> reusableSince, List<StoragePath> mustExist)
{
    @JsonIgnore
    public boolean isEmpty()
    {
        return transfers.isEmpty() && mustExist.isEmpty();
    }

    /**
     * What Spark's metrics count as copied: no links, and no vector files.
     */
    public FileTotals copies()
    {
        return transfers.stream()
                .filter(transfer -> transfer.link().isEmpty() && transfer.size().isPresent())
                .map(transfer -> FileTotals.NONE.plusFile(transfer.size().orElseThrow()))
                .reduce(FileTotals.NONE, FileTotals::plus);
    }
}
