package io.deltaclone.catalog.unity;

import io.deltaclone.catalog.CatalogTable;
import io.deltaclone.storage.StoragePath;
import io.deltaclone.table.definition.TableDefinition;
import io.trino.spi.TrinoException;
import io.trino.spi.connector.SchemaTableName;
import io.unitycatalog.client.model.CreateTable;
import io.unitycatalog.client.model.DataSourceFormat;
import io.unitycatalog.client.model.TableInfo;
import io.unitycatalog.client.model.TableType;
import org.jspecify.annotations.Nullable;

import java.util.Map;

import static io.deltaclone.catalog.unity.UnityEntries.toUrl;
import static io.trino.spi.StandardErrorCode.UNSUPPORTED_TABLE_TYPE;

/**
 * What a table's entry in Unity Catalog says. A table whose folder this connector has chosen is entered as external, with a mark. So its
 * folder is deleted by our DROP, which spares what clones need, and never by Unity Catalog, which would not.
 */
final class TableInfos
{
    // The folder is its value, so that the mark means nothing in an entry that has copied this one's properties
    private static final String MANAGED_FOLDER = "trino_managed_location";

    private TableInfos() {}

    /**
     * The caller adds its catalog and schema.
     */
    static CreateTable newEntry(CatalogTable table, TableDefinition definition)
    {
        CreateTable entry = new CreateTable()
                .name(table.name().getTableName())
                .tableType(TableType.EXTERNAL)
                .dataSourceFormat(DataSourceFormat.DELTA)
                .storageLocation(toUrl(table.location()))
                .columns(UnityColumns.of(definition));
        definition.metadata().description().ifPresent(entry::comment);
        if (table.managed()) {
            entry.putPropertiesItem(MANAGED_FOLDER, table.location().name());
        }
        return entry;
    }

    /**
     * Whether our DROP is to delete the folder.
     */
    static boolean ownsFolder(TableInfo entry, StoragePath folder)
    {
        return entry.getTableType() == TableType.EXTERNAL && has(entry.getProperties(), MANAGED_FOLDER, folder.name());
    }

    static void checkDelta(SchemaTableName name, TableInfo entry)
    {
        if (!isDelta(entry)) {
            String what = isTable(entry) ? "format is " + entry.getDataSourceFormat() : "type is " + entry.getTableType();
            throw new TrinoException(UNSUPPORTED_TABLE_TYPE, ("%s is not a Delta Lake table: in Unity Catalog its %s. Use another engine "
                    + "for it. A folder of Parquet files can be cloned by its location").formatted(name, what));
        }
    }

    static boolean isDelta(TableInfo entry)
    {
        return isTable(entry) && entry.getDataSourceFormat() == DataSourceFormat.DELTA;
    }

    static boolean has(@Nullable Map<String, String> properties, String key, String value)
    {
        return properties != null && value.equals(properties.get(key));
    }

    private static boolean isTable(TableInfo entry)
    {
        return entry.getTableType() == TableType.EXTERNAL || entry.getTableType() == TableType.MANAGED;
    }
}
