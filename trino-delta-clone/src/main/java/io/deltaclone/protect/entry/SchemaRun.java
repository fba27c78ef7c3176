package io.deltaclone.protect.entry;

import java.time.Instant;

import static java.util.Objects.requireNonNull;

/**
 * A {@code clone_schema} that has not finished, so that running it again takes the same instant.
 */
public record SchemaRun(Instant asOf, Instant startedAt)
{
    public SchemaRun
    {
        requireNonNull(asOf, "asOf is missing");
        requireNonNull(startedAt, "startedAt is missing");
    }
}
