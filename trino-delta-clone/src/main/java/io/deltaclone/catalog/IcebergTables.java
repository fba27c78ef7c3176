package io.deltaclone.catalog;

import io.deltaclone.format.iceberg.IcebergTable;
import io.deltaclone.format.iceberg.MetadataFiles;
import io.deltaclone.storage.Storage;
import io.deltaclone.storage.StoragePath;
import io.deltaclone.table.lineage.ForeignTable;
import io.trino.spi.connector.ConnectorSession;
import io.trino.spi.connector.SchemaTableName;

import java.util.Optional;
import java.util.function.Predicate;

/**
 * Finds Iceberg tables again, which other connectors rename and drop without a word.
 */
public record IcebergTables(ConnectorSession session, TableCatalog tables, Storage storage)
{
    /**
     * The table with this id, under its old name or another in that schema.
     */
    public Optional<OpenIcebergTable> findAgain(SchemaTableName name, StoragePath folder, String tableId)
    {
        Predicate<OpenIcebergTable> same = table -> table.tableId().equals(tableId);
        return tables.findIceberg(session, name).filter(same)
                .or(() -> tables.findAgain(session, name, folder).flatMap(renamed -> tables.findIceberg(session, renamed)).filter(same));
    }

    /**
     * By name if possible, or else from the latest metadata in its folder, which may not have been committed.
     */
    public Optional<IcebergTable> findAnywhere(ForeignTable table)
    {
        return table.name()
                .flatMap(name -> tables.findIceberg(session, name.inCatalog()))
                .map(OpenIcebergTable::table)
                .filter(found -> found.id().equals(table.tableId()))
                .or(() -> MetadataFiles.latest(storage, table.location()).stream()
                        .map(file -> IcebergTable.read(storage, file.toString()))
                        .filter(found -> found.id().equals(table.tableId()))
                        .findFirst());
    }
}
