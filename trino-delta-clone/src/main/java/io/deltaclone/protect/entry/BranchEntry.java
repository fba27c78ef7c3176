package io.deltaclone.protect.entry;

import io.deltaclone.catalog.CatalogTable;
import io.deltaclone.format.delta.Snapshot;
import io.deltaclone.storage.StoragePath;
import io.deltaclone.table.BranchName;
import io.deltaclone.table.TableName;
import io.trino.spi.connector.SchemaTableName;

import java.time.Instant;
import java.util.Optional;
import java.util.stream.Stream;

import static java.util.Objects.requireNonNull;

/**
 * Gives a branch its name. It is tied to its table's folder, so that it follows the table through a rename or an undrop.
 *
 * @param table the name that the table was last seen with
 * @param tableId tells the table from a later one in the same folder
 * @param tableVersion one at which the table had that id; some engines give it a new one when they replace it
 * @param location the branch's own folder
 * @param managed whether dropping the branch deletes that folder
 */
public record BranchEntry(
        TableName table,
        StoragePath tableLocation,
        String tableId,
        long tableVersion,
        String name,
        StoragePath location,
        boolean managed,
        Instant createdAt)
{
    public BranchEntry
    {
        Stream.of(table, tableLocation, tableId, name, location, createdAt).forEach(field -> requireNonNull(field, "a field is missing"));
    }

    public CatalogTable in(SchemaTableName tableName)
    {
        return new CatalogTable(new BranchName(tableName, name).asTableName(), location, managed, Optional.of(tableLocation));
    }

    /**
     * Whether this is the table that the branch was made in.
     */
    public boolean isOf(Snapshot latest)
    {
        return latest.tableId().equals(tableId)
                || (tableVersion < latest.version() && mayTell(latest) && latest.log().atVersion(tableVersion).tableId().equals(tableId));
    }

    /**
     * False once the table's log no longer reaches back to the version that would show it.
     */
    public boolean mayTell(Snapshot latest)
    {
        return tableVersion >= latest.log().earliestVersion();
    }

    public BranchEntry withTable(TableName newName)
    {
        return new BranchEntry(newName, tableLocation, tableId, tableVersion, name, location, managed, createdAt);
    }
}
