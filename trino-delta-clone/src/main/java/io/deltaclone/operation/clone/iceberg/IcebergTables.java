package io.deltaclone.operation.clone.iceberg;

import io.deltaclone.catalog.IcebergEntries;
import io.deltaclone.error.Failures;
import io.deltaclone.format.iceberg.IcebergFailures;
import io.deltaclone.format.iceberg.IcebergTable;
import io.deltaclone.format.iceberg.MetadataFiles;
import io.deltaclone.operation.clone.CloneCatalog;
import io.deltaclone.storage.Storage;
import io.deltaclone.storage.StoragePath;
import io.deltaclone.table.lineage.ForeignTable;
import io.trino.metastore.Table;
import io.trino.spi.TrinoException;
import io.trino.spi.connector.ConnectorSession;
import io.trino.spi.connector.SchemaTableName;
import org.apache.iceberg.TableMetadata;

import java.util.List;
import java.util.Optional;
import java.util.function.Function;

import static io.trino.plugin.hive.util.HiveUtil.isIcebergTable;

/**
 * Finds the Iceberg tables of a catalog's metastore, which other connectors rename and drop without a word.
 */
public record IcebergTables(ConnectorSession session, CloneCatalog catalog)
{
    record Named(SchemaTableName name, IcebergTable table) {}

    IcebergTable read(Table entry)
    {
        return IcebergTable.read(catalog.storage(session), IcebergEntries.metadataFile(entry));
    }

    /**
     * Empty if the name is free, or that of something else.
     */
    Optional<IcebergTable> find(SchemaTableName name)
    {
        return entry(name).map(this::read);
    }

    /**
     * The table with this id, under its old name or another in that schema.
     */
    Optional<Named> findAgain(SchemaTableName name, StoragePath location, String tableId)
    {
        Function<SchemaTableName, Optional<Named>> lookUp = candidate -> entry(candidate)
                // Other tables' metadata is none of our business, and may be out of reach
                .filter(entry -> candidate.equals(name) || mayLieAt(entry, location))
                .map(entry -> new Named(candidate, read(entry)))
                .filter(found -> found.table().id().equals(tableId));
        return lookUp.apply(name).or(() -> isGone(location) || !catalog.tables().schemaExists(session, name.getSchemaName())
                ? Optional.empty()
                : catalog.tables().listRelations(session, name.getSchemaName()).keySet().stream().flatMap(other -> lookUp.apply(other).stream()).findFirst());
    }

    /**
     * Whether any table of the metastore has its metadata in this folder. It looks at every one.
     */
    boolean isInUse(StoragePath location)
    {
        return catalog.tables().listSchemas(session).stream()
                .flatMap(schema -> catalog.tables().listRelations(session, schema).keySet().stream())
                .anyMatch(name -> entry(name).filter(entry -> mayLieAt(entry, location) && location.contains(catalog.storage(session).locate(IcebergEntries.metadataFile(entry)))).isPresent());
    }

    /**
     * By name if possible, or else from the latest metadata in its folder, which may not have been committed.
     */
    public Optional<IcebergTable> findAnywhere(ForeignTable table)
    {
        Storage storage = catalog.storage(session);
        return table.name()
                .flatMap(name -> find(name.inCatalog()))
                .filter(found -> found.id().equals(table.tableId()))
                .or(() -> MetadataFiles.latest(storage, table.location()).stream()
                        .map(file -> IcebergTable.read(storage, file.toString()))
                        .filter(found -> found.id().equals(table.tableId()))
                        .findFirst());
    }

    /**
     * Whether a table's metadata has been deleted, as Trino's DROP does.
     */
    boolean isGone(StoragePath location)
    {
        return catalog.registry(session).isKnownEmpty(MetadataFiles.folderOf(location));
    }

    /**
     * @return false if another commit got in first
     */
    boolean commit(SchemaTableName name, IcebergTable base, TableMetadata next, Optional<IcebergEntries.Description> description)
    {
        String file = base.writeSuccessor(next);
        try {
            if (catalog.icebergEntries().swap(session, name, base.metadata().metadataFileLocation(), file, description)) {
                return true;
            }
        }
        catch (TrinoException e) {
            if (!Failures.isOutcomeUnknown(e)) {
                discard(base, file);
            }
            throw e;
        }
        discard(base, file);
        return false;
    }

    // Left there, it would pass for the latest with whoever goes by the folder.
    private static void discard(IcebergTable table, String uncommitted)
    {
        IcebergFailures.guard(uncommitted, () -> {
            table.storage().delete(List.of(table.resolve(uncommitted)));
            return uncommitted;
        });
    }

    Optional<Table> entry(SchemaTableName name)
    {
        return catalog.tables().findForeignEntry(session, name).filter(entry -> isIcebergTable(entry));
    }

    private static boolean mayLieAt(Table entry, StoragePath location)
    {
        return entry.getParameters().getOrDefault(IcebergEntries.METADATA_LOCATION, "").contains("/" + location.name() + "/")
                || entry.getStorage().getOptionalLocation().orElse("").endsWith("/" + location.name());
    }
}
