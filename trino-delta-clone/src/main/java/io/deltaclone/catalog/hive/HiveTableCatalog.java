package io.deltaclone.catalog.hive;

import com.google.inject.Inject;
import io.deltaclone.catalog.CatalogSession;
import io.deltaclone.catalog.CatalogTable;
import io.deltaclone.catalog.ForeignEntry;
import io.deltaclone.catalog.OpenIcebergTable;
import io.deltaclone.catalog.ReservedSchemas;
import io.deltaclone.catalog.TableCatalog;
import io.deltaclone.format.delta.DeltaLog;
import io.deltaclone.format.delta.DeltaLogs;
import io.deltaclone.format.iceberg.IcebergTable;
import io.deltaclone.storage.Storage;
import io.deltaclone.storage.StorageFactory;
import io.deltaclone.storage.StoragePath;
import io.deltaclone.table.lineage.SourceFormat;
import io.trino.metastore.Column;
import io.trino.metastore.Database;
import io.trino.metastore.Table;
import io.trino.metastore.TableInfo;
import io.trino.plugin.hive.metastore.MetastoreTypeConfig;
import io.trino.spi.TrinoException;
import io.trino.spi.connector.ConnectorSession;
import io.trino.spi.connector.RelationType;
import io.trino.spi.connector.SchemaNotFoundException;
import io.trino.spi.connector.SchemaTableName;
import io.trino.spi.connector.TableNotFoundException;
import io.trino.spi.security.TrinoPrincipal;

import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;

import static com.google.common.collect.ImmutableList.toImmutableList;
import static com.google.common.collect.ImmutableMap.toImmutableMap;
import static io.deltaclone.error.DeltaCloneErrorCode.DELTA_CLONE_INVALID_ARGUMENT;
import static io.deltaclone.error.DeltaCloneErrorCode.DELTA_CLONE_INVALID_LOCATION;
import static io.deltaclone.error.DeltaCloneErrorCode.DELTA_CLONE_METASTORE_ERROR;
import static io.trino.plugin.hive.util.HiveUtil.isHiveSystemSchema;
import static io.trino.plugin.hive.util.HiveUtil.isIcebergTable;
import static io.trino.spi.StandardErrorCode.TRANSACTION_CONFLICT;
import static io.trino.spi.StandardErrorCode.UNSUPPORTED_TABLE_TYPE;

/**
 * Tables in a Hive metastore, Glue or a file metastore, all reached with the catalog's own credentials.
 */
final class HiveTableCatalog
        implements TableCatalog
{
    private final Metastores metastores;
    private final EntryRenamer renamer;
    private final IcebergEntries iceberg;
    private final StorageFactory storages;
    private final DeltaLogs logs;
    private final CatalogSession settings;
    private final int longestName;

    @Inject
    HiveTableCatalog(
            Metastores metastores,
            EntryRenamer renamer,
            IcebergEntries iceberg,
            StorageFactory storages,
            DeltaLogs logs,
            CatalogSession settings,
            MetastoreTypeConfig config)
    {
        this.metastores = metastores;
        this.renamer = renamer;
        this.iceberg = iceberg;
        this.storages = storages;
        this.logs = logs;
        this.settings = settings;
        this.longestName = switch (config.getMetastoreType()) {
            case FILE -> 128;
            case THRIFT -> 256;
            default -> 255;
        };
    }

    @Override
    public void checkNewName(String schema)
    {
        if (ReservedSchemas.contains(schema) || isHiveSystemSchema(schema)) {
            throw ReservedSchemas.refusal(schema);
        }
        checkLength(schema);
    }

    @Override
    public void checkNewName(SchemaTableName table)
    {
        checkLength(table.getTableName());
    }

    private void checkLength(String name)
    {
        if (name.length() > longestName) {
            throw new TrinoException(DELTA_CLONE_INVALID_ARGUMENT,
                    "The name %s has more than the %s characters that the metastore allows. Choose a shorter one"
                            .formatted(name, longestName));
        }
    }

    @Override
    public Optional<ForeignEntry> findForeignEntry(ConnectorSession session, SchemaTableName name)
    {
        return metastores.findForeignEntry(session, name).map(entry -> new ForeignEntry(
                name,
                isIcebergTable(entry) ? SourceFormat.ICEBERG : SourceFormat.PARQUET,
                Stream.concat(entry.getDataColumns().stream(), entry.getPartitionColumns().stream()).map(Column::getName).toList()));
    }

    @Override
    public Optional<StoragePath> folderOf(ConnectorSession session, SchemaTableName name)
    {
        Optional<Table> entry = metastores.findCurrentEntry(session, name).filter(found -> !TableEntries.isView(found));
        try {
            return entry.flatMap(TableEntries::location).map(storage(session)::locate)
                    .or(() -> entry.map(found -> found.getParameters().get(IcebergEntries.METADATA_LOCATION))
                            .map(file -> storage(session).locate(file).parent().parent()));
        }
        catch (TrinoException _) {
            // It lies on a store that this catalog has no file system for
            return Optional.empty();
        }
    }

    @Override
    public DeltaLog log(ConnectorSession session, CatalogTable table)
    {
        return logs.open(storage(session), table.location()).byPath().definedByChecksums(settings.loadsFromChecksums(session));
    }

    @Override
    public Optional<OpenIcebergTable> findIceberg(ConnectorSession session, SchemaTableName name)
    {
        return metastores.findForeignEntry(session, name)
                .filter(entry -> isIcebergTable(entry))
                .map(entry -> iceberg.open(session, storage(session), entry));
    }

    @Override
    public void createIceberg(ConnectorSession session, SchemaTableName name, IcebergTable table)
    {
        iceberg.create(session, name, table);
    }

    @Override
    public List<String> listSchemas(ConnectorSession session)
    {
        return metastores.of(session).getAllDatabases().stream()
                .filter(schema -> !isHiveSystemSchema(schema))
                .collect(toImmutableList());
    }

    @Override
    public boolean schemaExists(ConnectorSession session, String schema)
    {
        return !isHiveSystemSchema(schema) && metastores.of(session).getDatabase(schema).isPresent();
    }

    @Override
    public Optional<StoragePath> schemaLocation(ConnectorSession session, String schema)
    {
        return metastores.of(session).getDatabase(schema)
                .orElseThrow(() -> new SchemaNotFoundException(schema))
                .getLocation()
                .filter(location -> !location.isEmpty())
                .map(storage(session)::locate);
    }

    @Override
    public Optional<String> schemaIdentity(ConnectorSession session, String schema)
    {
        Database database = metastores.of(session).getDatabase(schema).orElseThrow(() -> new SchemaNotFoundException(schema));
        return Optional.of(database.getParameters().getOrDefault(TableEntries.QUERY_ID, "") + database.getLocation().orElse(""))
                .filter(identity -> !identity.isEmpty());
    }

    @Override
    public void createSchema(ConnectorSession session, String schema, Optional<StoragePath> location, TrinoPrincipal owner)
    {
        if (ReservedSchemas.contains(schema)) {
            throw ReservedSchemas.refusal(schema);
        }
        location.ifPresent(storage(session)::checkAllowed);
        Optional<TrinoPrincipal> recordedOwner = metastores.owner(session).map(_ -> owner);
        metastores.of(session).createDatabase(Database.builder()
                .setDatabaseName(schema)
                .setLocation(location.map(StoragePath::toString))
                .setOwnerName(recordedOwner.map(TrinoPrincipal::getName))
                .setOwnerType(recordedOwner.map(TrinoPrincipal::getType))
                .setParameters(Map.of(TableEntries.QUERY_ID, session.getQueryId()))
                .build());
    }

    @Override
    public void dropSchema(ConnectorSession session, String schema)
    {
        metastores.of(session).dropDatabase(schema, false);
    }

    @Override
    public Map<SchemaTableName, RelationType> listRelations(ConnectorSession session, String schema)
    {
        if (isHiveSystemSchema(schema)) {
            return Map.of();
        }
        return metastores.of(session).getTables(schema).stream()
                .collect(toImmutableMap(TableInfo::tableName, table -> table.extendedRelationType().toRelationType(), (first, _) -> first));
    }

    @Override
    public boolean exists(ConnectorSession session, SchemaTableName name)
    {
        return metastores.findEntry(session, name).isPresent();
    }

    @Override
    public boolean isDeltaTable(ConnectorSession session, SchemaTableName name)
    {
        return metastores.findEntry(session, name).filter(TableEntries::isDelta).isPresent();
    }

    @Override
    public boolean isOtherFormat(ConnectorSession session, SchemaTableName name)
    {
        return metastores.findEntry(session, name).filter(TableEntries::isOtherFormat).isPresent();
    }

    @Override
    public Optional<CatalogTable> findTable(ConnectorSession session, SchemaTableName name)
    {
        if (isHiveSystemSchema(name.getSchemaName())) {
            return Optional.empty();
        }
        return metastores.findEntry(session, name)
                .filter(entry -> !TableEntries.isView(entry))
                .map(entry -> toTable(session, name, entry));
    }

    @Override
    public void forgetCached(ConnectorSession session, SchemaTableName name)
    {
        metastores.forget(session, name);
    }

    @Override
    public void forgetCached(ConnectorSession session)
    {
        metastores.forgetAll(session);
    }

    @Override
    public StoragePath newManagedLocation(ConnectorSession session, SchemaTableName name)
    {
        StoragePath schemaFolder = schemaLocation(session, name.getSchemaName())
                .orElseThrow(() -> new TrinoException(DELTA_CLONE_INVALID_LOCATION, "Schema %s has no location, so table %s needs one. Give the table a location, or create the schema WITH (location = '...')"
                        .formatted(name.getSchemaName(), name)));
        return TableCatalog.newFolderIn(schemaFolder, name);
    }

    @Override
    public void createTable(ConnectorSession session, CatalogTable table)
    {
        Table entry = TableEntries.newEntry(table, metastores.owner(session), session.getQueryId());
        metastores.createEntry(
                session,
                settings.storesMetadata(session) ? StoredMetadata.addTo(entry, log(session, table)) : entry,
                "If the table is missing, its files are at %s: register them, or run the statement again".formatted(table.location()));
    }

    @Override
    public boolean dropTable(ConnectorSession session, SchemaTableName name)
    {
        return metastores.dropEntry(session, name, "SHOW TABLES tells whether it is gone. None of its files has been deleted");
    }

    @Override
    public void checkUnchanged(ConnectorSession session, CatalogTable table)
    {
        unchangedEntry(session, table);
    }

    @Override
    public void renameTable(ConnectorSession session, CatalogTable table, SchemaTableName newName)
    {
        renamer.rename(session, unchangedEntry(session, table), table.managed(), newName);
    }

    private Table unchangedEntry(ConnectorSession session, CatalogTable table)
    {
        Table entry = metastores.findCurrentEntry(session, table.name()).orElseThrow(() -> new TableNotFoundException(table.name()));
        Optional<Boolean> sameFolder = TableEntries.location(entry).map(storage(session)::locate).map(table.location()::equals);
        // Of an Iceberg clone only the registry knows whether it is managed, and its entry need not name a folder
        boolean unchanged = TableEntries.isDelta(entry)
                ? sameFolder.orElse(false) && table.managed() == (TableEntries.isManaged(entry) && !renamer.hasCurrentTwin(session, entry))
                : !TableEntries.isView(entry) && sameFolder.orElse(true);
        if (!unchanged) {
            throw new TrinoException(TRANSACTION_CONFLICT, "Another statement has renamed or replaced %s. Look at what the name stands for now, and run the statement again".formatted(table.name()));
        }
        return entry;
    }

    private CatalogTable toTable(ConnectorSession session, SchemaTableName name, Table entry)
    {
        if (!TableEntries.isDelta(entry)) {
            throw new TrinoException(UNSUPPORTED_TABLE_TYPE, "%s is not a Delta Lake table: its format is %s. Use a catalog for that format, or name one in delta.hive-catalog-name"
                    .formatted(name, TableEntries.formatName(entry)));
        }
        String location = TableEntries.location(entry)
                .orElseThrow(() -> new TrinoException(DELTA_CLONE_METASTORE_ERROR, "The metastore has no location for %s. Call unregister_table, then register_table with its location".formatted(name)));
        return new CatalogTable(name, storage(session).locate(location), TableEntries.isManaged(entry) && !renamer.hasTwin(session, entry));
    }

    private Storage storage(ConnectorSession session)
    {
        return storages.create(session.getIdentity());
    }
}
