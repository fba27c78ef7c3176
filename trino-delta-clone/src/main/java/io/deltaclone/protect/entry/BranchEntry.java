package io.deltaclone.protect.entry;

import io.deltaclone.catalog.CatalogTable;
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
 * @param location the branch's own folder
 * @param managed whether dropping the branch deletes that folder
 */
public record BranchEntry(
        TableName table,
        StoragePath tableLocation,
        String tableId,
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

    public BranchEntry withTable(TableName newName)
    {
        return new BranchEntry(newName, tableLocation, tableId, name, location, managed, createdAt);
    }
}
