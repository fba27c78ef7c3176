package io.deltaclone.protect;

import com.fasterxml.jackson.annotation.JsonIgnore;
import io.deltaclone.storage.StoragePath;
import io.deltaclone.table.TableName;

import java.time.Instant;
import java.util.stream.Stream;

import static java.util.Objects.requireNonNull;

/**
 * A clone, refresh, detach or publish that has started. While live it protects the source version and the copies made so far;
 * after a failure it tells the next try which folder to go on with.
 *
 * @param statement a digest of the arguments, by which a repeated statement knows its own work
 */
public record PendingClone(
        TableName target,
        StoragePath location,
        boolean managed,
        String tableId,
        String user,
        String statement,
        StoragePath sourceLocation,
        long sourceVersion,
        Instant leaseUntil)
        implements Leased
{
    /**
     * The {@code statement} of work on a table that exists, whose folder nobody may adopt.
     */
    public static final String ON_EXISTING_TABLE = "";

    public PendingClone
    {
        Stream.of(target, location, tableId, user, statement, sourceLocation, leaseUntil).forEach(field -> requireNonNull(field, "a field is missing"));
    }

    @JsonIgnore
    public boolean isCreation()
    {
        return !statement.equals(ON_EXISTING_TABLE);
    }

    public PendingClone until(Instant leaseUntil)
    {
        return new PendingClone(target, location, managed, tableId, user, statement, sourceLocation, sourceVersion, leaseUntil);
    }
}
