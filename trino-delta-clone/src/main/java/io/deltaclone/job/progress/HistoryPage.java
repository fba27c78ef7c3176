package io.deltaclone.job.progress;

import com.fasterxml.jackson.annotation.JsonIgnore;
import io.deltaclone.protect.entry.Leased;

import java.time.Instant;
import java.util.List;

import static java.util.Objects.requireNonNull;

/**
 * A registry entry with some operations of one query. Once they have all ended, it never changes again.
 */
record HistoryPage(List<Operation.Status> operations, Instant writtenAt, Instant leaseUntil)
        implements Leased
{
    HistoryPage
    {
        operations = List.copyOf(operations);
        requireNonNull(writtenAt, "writtenAt is missing");
        requireNonNull(leaseUntil, "leaseUntil is missing");
    }

    @JsonIgnore
    boolean isFinal()
    {
        return operations.stream().allMatch(operation -> operation.endedAt().isPresent());
    }

    /**
     * What was still running when its node fell silent has failed.
     */
    List<Operation.Status> asOfNow()
    {
        return isLive() ? operations : operations.stream().map(operation -> operation.cutOffAt(writtenAt)).toList();
    }
}
