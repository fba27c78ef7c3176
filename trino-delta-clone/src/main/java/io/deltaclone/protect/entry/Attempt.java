package io.deltaclone.protect.entry;

import com.fasterxml.jackson.annotation.JsonIgnore;
import com.google.common.collect.ImmutableSet;
import io.deltaclone.storage.StoragePath;
import io.deltaclone.table.TableName;

import java.time.Instant;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;

import static java.util.Objects.requireNonNull;

/**
 * A job that has started. While its lease lasts it protects the version that it reads and the copies that it has made. After that it
 * tells the same statement which folder to go on in, and upkeep what to clear away.
 *
 * @param statement a digest of the arguments, by which a repeated statement knows its own work
 * @param firstVersion present if it also commits each of the source's versions from this one on, and so may stop at any of them.
 *         It is 0 for a new clone, wherever the source's log begins
 * @param lenders every folder that the source's files are known to lie in
 */
public record Attempt(
        TableName target,
        StoragePath location,
        boolean managed,
        String tableId,
        String user,
        String statement,
        StoragePath sourceLocation,
        long sourceVersion,
        Optional<Long> firstVersion,
        Set<StoragePath> lenders,
        Optional<Instant> startedAt,
        Instant leaseUntil)
        implements Leased
{
    /**
     * The {@code statement} of work on a table that exists, whose folder nobody may adopt.
     */
    public static final String ON_EXISTING_TABLE = "";

    public Attempt
    {
        Stream.of(target, location, tableId, user, statement, sourceLocation, leaseUntil)
                .forEach(field -> requireNonNull(field, "a field is missing"));
        lenders = ImmutableSet.copyOf(lenders);
    }

    @JsonIgnore
    public boolean isCreation()
    {
        return !statement.equals(ON_EXISTING_TABLE);
    }

    public Attempt until(Instant end)
    {
        return new Attempt(
                target, location, managed, tableId, user, statement, sourceLocation, sourceVersion, firstVersion, lenders, startedAt, end);
    }
}
