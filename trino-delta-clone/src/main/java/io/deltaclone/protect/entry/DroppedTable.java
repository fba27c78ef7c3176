package io.deltaclone.protect.entry;

import com.fasterxml.jackson.annotation.JsonIgnore;
import io.deltaclone.storage.StoragePath;
import io.deltaclone.table.TableName;

import java.time.Duration;
import java.time.Instant;
import java.util.Optional;
import java.util.stream.Stream;

import static java.util.Objects.requireNonNull;

/**
 * A table that is being dropped, or has been dropped while its folder or its claims are still there. It is written before the catalog's
 * entry goes, so that no crash leaves a folder that nothing lists.
 *
 * @param tableId of an external Delta table, whose folder may be put to other use
 * @param metadataFile present for an Iceberg table
 * @param branchOf for a branch, the folder of its table
 * @param operation what dropped it: {@code drop}, {@code expire}, {@code prune}, {@code revert}, {@code abandon} or {@code orphan}
 */
public record DroppedTable(
        TableName name,
        StoragePath location,
        boolean managed,
        Optional<String> tableId,
        Optional<String> metadataFile,
        Optional<StoragePath> branchOf,
        String operation,
        Optional<String> droppedBy,
        Instant droppedAt,
        Optional<Instant> recoverableUntil,
        State state)
{
    public enum State
    {
        /**
         * The catalog may still have the table, under any name.
         */
        UNCONFIRMED,
        /**
         * It has no name, and its folder is whole.
         */
        RECOVERABLE,
        /**
         * Its folder may be partly deleted.
         */
        DELETING,
        /**
         * Only the files on its list of kept files are left to delete.
         */
        LISTED,
    }

    public DroppedTable
    {
        Stream.of(name, location, operation, droppedAt, state).forEach(field -> requireNonNull(field, "a field is missing"));
    }

    @JsonIgnore
    public boolean isWithinRetention()
    {
        return recoverableUntil.filter(Instant.now()::isBefore).isPresent();
    }

    public DroppedTable in(State next)
    {
        Optional<Instant> until = recoverableUntil.filter(_ -> next == State.UNCONFIRMED || next == State.RECOVERABLE);
        return new DroppedTable(name, location, managed, tableId, metadataFile, branchOf, operation, droppedBy, droppedAt, until, next);
    }

    public DroppedTable recoverableFor(Duration retention)
    {
        Optional<Instant> until = Optional.of(droppedAt.plus(retention)).filter(_ -> retention.isPositive());
        return new DroppedTable(name, location, managed, tableId, metadataFile, branchOf, operation, droppedBy, droppedAt, until, state);
    }
}
