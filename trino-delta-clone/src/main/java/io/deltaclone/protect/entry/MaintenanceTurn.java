package io.deltaclone.protect.entry;

import java.time.Instant;

import static java.util.Objects.requireNonNull;

/**
 * One node's run of a catalog's background upkeep.
 *
 * @param leaseUntil the epoch once the run has come to its end
 */
public record MaintenanceTurn(Instant startedAt, Instant leaseUntil)
        implements Leased
{
    public MaintenanceTurn
    {
        requireNonNull(startedAt, "startedAt is missing");
        requireNonNull(leaseUntil, "leaseUntil is missing");
    }
}
