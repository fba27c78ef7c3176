package io.deltaclone.catalog.unity;

import com.google.inject.Inject;
import io.deltaclone.catalog.CatalogSession;
import io.deltaclone.catalog.CatalogTable;
import io.deltaclone.catalog.ForeignEntry;
import io.deltaclone.catalog.OpenIcebergTable;
import io.deltaclone.catalog.ReservedSchemas;
import io.deltaclone.catalog.TableCatalog;
import io.deltaclone.format.delta.DeltaLog;
import io.deltaclone.format.delta.DeltaLogs;
import io.deltaclone.format.delta.Snapshot;
import io.deltaclone.format.iceberg.IcebergTable;
import io.deltaclone.storage.Storage;
import io.deltaclone.storage.StorageFactory;
import io.deltaclone.storage.StoragePath;
import io.deltaclone.table.definition.CatalogRules;
import io.deltaclone.table.definition.TableDefinition;
import io.trino.spi.TrinoException;
import io.trino.spi.connector.ConnectorSession;
import io.trino.spi.connector.RelationType;
import io.trino.spi.connector.SchemaNotFoundException;
import io.trino.spi.connector.SchemaTableName;
import io.trino.spi.connector.TableNotFoundException;
import io.trino.spi.security.TrinoPrincipal;
import io.unitycatalog.client.api.SchemasApi;
import io.unitycatalog.client.api.TablesApi;
import io.unitycatalog.client.delta.api.DeltaTablesApi;
import io.unitycatalog.client.delta.model.DeltaRenameTableRequest;
import io.unitycatalog.client.model.CreateSchema;
import io.unitycatalog.client.model.CreateTable;
import io.unitycatalog.client.model.DataSourceFormat;
import io.unitycatalog.client.model.SchemaInfo;
import io.unitycatalog.client.model.TableInfo;
import io.unitycatalog.client.model.TableType;
import org.jspecify.annotations.Nullable;

import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.regex.Pattern;

import static com.google.common.collect.ImmutableMap.toImmutableMap;
import static io.deltaclone.catalog.unity.UnityEntries.fromUrl;
import static io.deltaclone.catalog.unity.UnityEntries.toUrl;
import static io.deltaclone.error.DeltaCloneErrorCode.DELTA_CLONE_INVALID_ARGUMENT;
import static io.deltaclone.error.DeltaCloneErrorCode.DELTA_CLONE_INVALID_LOCATION;
import static io.deltaclone.error.DeltaCloneErrorCode.DELTA_CLONE_METASTORE_ERROR;
import static io.trino.spi.StandardErrorCode.NOT_SUPPORTED;
import static io.trino.spi.StandardErrorCode.SCHEMA_ALREADY_EXISTS;
import static io.trino.spi.StandardErrorCode.TABLE_ALREADY_EXISTS;
import static io.trino.spi.StandardErrorCode.TRANSACTION_CONFLICT;
import static io.trino.spi.StandardErrorCode.UNSUPPORTED_TABLE_TYPE;
import static java.util.Locale.ENGLISH;

/**
 * The schemas and Delta tables of one catalog in Unity Catalog. A table whose folder this connector has chosen is entered as external,
 * with a mark. So its folder is deleted by our DROP, which spares what clones need, and never by Unity Catalog, which would not.
 */
public final class UnityTableCatalog
        implements TableCatalog
{
    private static final Pattern NEW_NAME = Pattern.compile("[a-z0-9_@-]{1,255}");
    private static final String QUERY_ID = "trino_query_id";
    // The folder is its value, so that the mark means nothing in an entry that has copied this one's properties
    private static final String MANAGED_FOLDER = "trino_managed_location";

    private final UnityApi api;
    private final UnityEntries entries;
    private final UnityCommits commits;
    private final StagingTables staging;
    private final SchemasApi schemas;
    private final TablesApi tables;
    private final DeltaTablesApi deltaTables;
    private final StorageFactory storages;
    private final DeltaLogs logs;
    private final CatalogSession settings;
    private final boolean vendsCredentials;
    private final boolean prefersCatalogManaged;

    @Inject
    UnityTableCatalog(
            UnityApi api,
            UnityEntries entries,
            UnityCommits commits,
            StagingTables staging,
            StorageFactory storages,
            DeltaLogs logs,
            CatalogSession settings,
            UnityConfig config)
    {
        this.api = api;
        this.entries = entries;
        this.commits = commits;
        this.staging = staging;
        this.schemas = new SchemasApi(api.client());
        this.tables = new TablesApi(api.client());
        this.deltaTables = new DeltaTablesApi(api.client());
        this.storages = storages;
        this.logs = logs;
        this.settings = settings;
        this.vendsCredentials = config.isVendedCredentialsEnabled();
        this.prefersCatalogManaged = config.isCatalogManagedByDefault();
    }

    @Override
    public List<String> listSchemas(ConnectorSession session)
    {
        return entries.listSchemas().stream()
                .map(schema -> schema.getName().toLowerCase(ENGLISH))
                .filter(schema -> !ReservedSchemas.contains(schema))
                .distinct()
                .toList();
    }

    @Override
    public boolean schemaExists(ConnectorSession session, String schema)
    {
        return !ReservedSchemas.contains(schema) && entries.findSchema(schema).isPresent();
    }

    @Override
    public Optional<StoragePath> schemaLocation(ConnectorSession session, String schema)
    {
        Storage storage = storage(session);
        return fromUrl(schema(schema).getStorageRoot()).map(storage::locate)
                .or(() -> fromUrl(entries.catalog().getStorageRoot()).map(root -> storage.locate(root).child(schema)));
    }

    @Override
    public Optional<String> schemaIdentity(ConnectorSession session, String schema)
    {
        return Optional.ofNullable(schema(schema).getSchemaId());
    }

    @Override
    public void createSchema(ConnectorSession session, String schema, Optional<StoragePath> location, TrinoPrincipal owner)
    {
        checkNewName(schema);
        location.ifPresent(storage(session)::checkAllowed);
        CreateSchema request = new CreateSchema().catalogName(api.catalog()).name(schema).putPropertiesItem(QUERY_ID, session.getQueryId());
        location.map(UnityEntries::toUrl).ifPresent(request::storageRoot);
        try {
            api.change(
                    "create the schema " + schema,
                    () -> schemas.createSchema(request),
                    () -> entries.findSchema(schema).filter(found -> isMadeBy(session, found.getProperties())).isPresent(),
                    "SHOW SCHEMAS tells whether it is there");
        }
        catch (UnityFailure e) {
            throw e.isAlreadyExists() ? new TrinoException(SCHEMA_ALREADY_EXISTS, "Schema '%s' already exists".formatted(schema), e) : e;
        }
    }

    @Override
    public void dropSchema(ConnectorSession session, String schema)
    {
        SchemaInfo entry = schema(schema);
        api.change(
                "drop the schema " + schema,
                () -> schemas.deleteSchema(api.catalog() + "." + entry.getName(), false),
                () -> entries.findSchema(schema).filter(found -> Objects.equals(found.getSchemaId(), entry.getSchemaId())).isEmpty(),
                "SHOW SCHEMAS tells whether it is gone");
    }

    @Override
    public void checkNewName(String schema)
    {
        if (ReservedSchemas.contains(schema)) {
            throw ReservedSchemas.refusal(schema);
        }
        checkSpelling(schema);
    }

    @Override
    public void checkNewName(SchemaTableName table)
    {
        // A branch's own name lies in the registry
        checkSpelling(table.getTableName().replaceFirst("(?<=.)@.*", ""));
    }

    @Override
    public void checkHas(Ability ability, SchemaTableName name)
    {
        throw lacking(ability, name);
    }

    static TrinoException lacking(Ability ability, SchemaTableName name)
    {
        String message = switch (ability) {
            case VIEWS -> "Views are not supported in Unity Catalog, so %s can't be one. Keep the view in another catalog; "
                    + "clone_schema passes over the names in exclude";
            case MOVES_BETWEEN_SCHEMAS -> "Renaming a table into another schema is not supported in Unity Catalog. "
                    + "Make a deep_clone of %s there";
            case ICEBERG_TABLES, SHALLOW_ICEBERG_CLONES -> "Iceberg tables are not supported in Unity Catalog, so %s can't be one. "
                    + "Pass format => 'delta'";
        };
        return new TrinoException(NOT_SUPPORTED, message.formatted(name));
    }

    @Override
    public boolean vendsCredentials()
    {
        return vendsCredentials;
    }

    @Override
    public Map<SchemaTableName, RelationType> listRelations(ConnectorSession session, String schema)
    {
        return entries.listTables(schema).stream()
                .collect(toImmutableMap(table -> new SchemaTableName(schema, table.getName()), _ -> RelationType.TABLE, (one, _) -> one));
    }

    @Override
    public boolean exists(ConnectorSession session, SchemaTableName name)
    {
        return entries.findTable(name).isPresent();
    }

    @Override
    public boolean isDeltaTable(ConnectorSession session, SchemaTableName name)
    {
        return entries.findTable(name).filter(UnityTableCatalog::isDelta).isPresent();
    }

    @Override
    public boolean isOtherFormat(ConnectorSession session, SchemaTableName name)
    {
        return entries.findTable(name).filter(entry -> !isDelta(entry)).isPresent();
    }

    @Override
    public Optional<ForeignEntry> findForeignEntry(ConnectorSession session, SchemaTableName name)
    {
        // No entry here says enough to read a table of another format by
        entries.findTable(name).ifPresent(entry -> checkDelta(name, entry));
        return Optional.empty();
    }

    @Override
    public Optional<StoragePath> folderOf(ConnectorSession session, SchemaTableName name)
    {
        Optional<TableInfo> entry = entries.findTable(name);
        try {
            return entry.flatMap(found -> fromUrl(found.getStorageLocation())).map(storage(session)::locate);
        }
        catch (TrinoException _) {
            // It lies on a store that this catalog has no file system for
            return Optional.empty();
        }
    }

    @Override
    public Optional<CatalogTable> findTable(ConnectorSession session, SchemaTableName name)
    {
        return entries.findTable(name).map(entry -> toTable(session, name, entry));
    }

    @Override
    public DeltaLog log(ConnectorSession session, CatalogTable table)
    {
        DeltaLog log = logs.open(storage(session), table.location()).definedByChecksums(settings.loadsFromChecksums(session));
        return table.managed() || commits.remembers(table.location()) ? log : log.byPath();
    }

    @Override
    public Optional<OpenIcebergTable> findIceberg(ConnectorSession session, SchemaTableName name)
    {
        return Optional.empty();
    }

    @Override
    public void forgetCached(ConnectorSession session, SchemaTableName name) {}

    @Override
    public void forgetCached(ConnectorSession session) {}

    @Override
    public StoragePath newManagedLocation(ConnectorSession session, SchemaTableName name)
    {
        checkNewName(name);
        StoragePath schemaFolder = schemaLocation(session, name.getSchemaName()).orElseThrow(() -> new TrinoException(
                DELTA_CLONE_INVALID_LOCATION,
                ("Neither the schema nor the catalog of %s has a storage root in Unity Catalog. Give the table a location, or create the "
                        + "schema WITH (location = '...')").formatted(name)));
        return TableCatalog.newFolderIn(schemaFolder, name);
    }

    @Override
    public boolean prefersCatalogManaged()
    {
        return prefersCatalogManaged;
    }

    @Override
    public StoragePath newCatalogManagedLocation(ConnectorSession session, SchemaTableName name)
    {
        checkSpelling(name.getTableName());
        return staging.stage(storage(session), schema(name.getSchemaName()).getName(), name.getTableName());
    }

    @Override
    public CatalogRules rulesForNew(ConnectorSession session, CatalogTable table)
    {
        SchemaTableName name = table.name();
        return table.managed()
                ? staging.rulesFor(table.location(), () -> schema(name.getSchemaName()).getName(), name.getTableName())
                : CatalogRules.NONE;
    }

    @Override
    public void createTable(ConnectorSession session, CatalogTable table)
    {
        SchemaTableName name = table.name();
        checkSpelling(name.getTableName());
        // A folder that a user has given can't become a catalog-managed table
        Snapshot latest = (table.managed() ? log(session, table) : log(session, table).byPath()).latest();
        TableDefinition definition = latest.definition();
        boolean catalogManaged = CatalogRules.of(definition).isManaged();
        CreateTable request = new CreateTable()
                .catalogName(api.catalog())
                .schemaName(schema(name.getSchemaName()).getName())
                .name(name.getTableName())
                .tableType(TableType.EXTERNAL)
                .dataSourceFormat(DataSourceFormat.DELTA)
                .storageLocation(toUrl(table.location()))
                .columns(UnityColumns.of(definition))
                .putPropertiesItem(QUERY_ID, session.getQueryId());
        definition.metadata().description().ifPresent(request::comment);
        if (table.managed()) {
            request.putPropertiesItem(MANAGED_FOLDER, table.location().name());
        }
        try {
            api.change(
                    "create the table " + name,
                    catalogManaged
                            ? staging.promotion(request.getSchemaName(), request.getName(), latest)
                            : () -> tables.createTable(request),
                    () -> standsFor(session, name, table.location()),
                    "If the table is missing, its files are at %s: %srun the statement again"
                            .formatted(table.location(), catalogManaged ? "" : "register them, or "));
        }
        catch (UnityFailure e) {
            throw e.isAlreadyExists() ? alreadyExists(name, e) : e;
        }
    }

    @Override
    public void createIceberg(ConnectorSession session, SchemaTableName name, IcebergTable table)
    {
        throw lacking(Ability.ICEBERG_TABLES, name);
    }

    @Override
    public boolean deletesFolderOf(ConnectorSession session, CatalogTable table)
    {
        return unchangedEntry(session, table).getTableType() != TableType.EXTERNAL;
    }

    @Override
    public boolean dropTable(ConnectorSession session, SchemaTableName name)
    {
        TableInfo entry = entries.findTable(name).orElseThrow(() -> new TableNotFoundException(name));
        if (entry.getTableType() != TableType.EXTERNAL) {
            throw new TrinoException(NOT_SUPPORTED, ("%s is managed by Unity Catalog, which would delete its files along with its name. "
                    + "To keep them, make a deep_clone of it with a location").formatted(name));
        }
        return drop(name, entry);
    }

    @Override
    public boolean dropTable(ConnectorSession session, CatalogTable table)
    {
        return drop(table.name(), unchangedEntry(session, table));
    }

    private boolean drop(SchemaTableName name, TableInfo entry)
    {
        try {
            return api.change(
                    "drop the table " + name,
                    () -> tables.deleteTable(String.join(".", entry.getCatalogName(), entry.getSchemaName(), entry.getName())),
                    () -> entries.findTable(name).filter(found -> Objects.equals(found.getTableId(), entry.getTableId())).isEmpty(),
                    "SHOW TABLES tells whether it is gone");
        }
        catch (UnityFailure e) {
            throw e.isNotFound() ? new TableNotFoundException(name) : e;
        }
    }

    @Override
    public void checkUnchanged(ConnectorSession session, CatalogTable table)
    {
        unchangedEntry(session, table);
    }

    @Override
    public void renameTable(ConnectorSession session, CatalogTable table, SchemaTableName newName)
    {
        if (!newName.getSchemaName().equals(table.name().getSchemaName())) {
            throw lacking(Ability.MOVES_BETWEEN_SCHEMAS, table.name());
        }
        checkSpelling(newName.getTableName());
        TableInfo entry = unchangedEntry(session, table);
        DeltaRenameTableRequest request = new DeltaRenameTableRequest().newName(newName.getTableName());
        try {
            api.change(
                    "rename the table " + table.name(),
                    () -> {
                        // At a second try the name may be another table's
                        unchangedEntry(session, table);
                        deltaTables.renameTable(entry.getCatalogName(), entry.getSchemaName(), entry.getName(), request);
                        return null;
                    },
                    () -> standsFor(session, newName, table.location()),
                    "SHOW TABLES tells which name it has");
        }
        catch (UnityFailure e) {
            if (e.isUnknownRequest()) {
                throw new TrinoException(NOT_SUPPORTED, "Renaming a table is not supported by this Unity Catalog server. "
                        + "Make a deep_clone of %s under the new name".formatted(table.name()), e);
            }
            throw e.isAlreadyExists() ? alreadyExists(newName, e) : e;
        }
    }

    private static TrinoException alreadyExists(SchemaTableName name, UnityFailure cause)
    {
        return new TrinoException(TABLE_ALREADY_EXISTS, "Table already exists: '%s'".formatted(name), cause);
    }

    private TableInfo unchangedEntry(ConnectorSession session, CatalogTable table)
    {
        TableInfo entry = entries.findTable(table.name()).orElseThrow(() -> new TableNotFoundException(table.name()));
        if (!isDelta(entry) || !toTable(session, table.name(), entry).equals(table)) {
            throw new TrinoException(TRANSACTION_CONFLICT,
                    "Another statement has replaced %s. Look at what the name stands for now, and run the statement again"
                            .formatted(table.name()));
        }
        return entry;
    }

    private CatalogTable toTable(ConnectorSession session, SchemaTableName name, TableInfo entry)
    {
        checkDelta(name, entry);
        StoragePath folder = storage(session).locate(fromUrl(entry.getStorageLocation()).orElseThrow(() -> new TrinoException(
                DELTA_CLONE_METASTORE_ERROR,
                "Unity Catalog shows no location for %s. Check the rights of the user of hive.metastore.unity.token".formatted(name))));
        boolean managed = entry.getTableType() == TableType.EXTERNAL && has(entry.getProperties(), MANAGED_FOLDER, folder.name());
        commits.note(folder, entry);
        return new CatalogTable(name, folder, managed);
    }

    private static void checkDelta(SchemaTableName name, TableInfo entry)
    {
        if (!isDelta(entry)) {
            String what = isTable(entry) ? "format is " + entry.getDataSourceFormat() : "type is " + entry.getTableType();
            throw new TrinoException(UNSUPPORTED_TABLE_TYPE, ("%s is not a Delta Lake table: in Unity Catalog its %s. Use another engine "
                    + "for it. A folder of Parquet files can be cloned by its location").formatted(name, what));
        }
    }

    private static boolean isDelta(TableInfo entry)
    {
        return isTable(entry) && entry.getDataSourceFormat() == DataSourceFormat.DELTA;
    }

    private static boolean isTable(TableInfo entry)
    {
        return entry.getTableType() == TableType.EXTERNAL || entry.getTableType() == TableType.MANAGED;
    }

    private static boolean isMadeBy(ConnectorSession session, @Nullable Map<String, String> properties)
    {
        return has(properties, QUERY_ID, session.getQueryId());
    }

    private static boolean has(@Nullable Map<String, String> properties, String key, String value)
    {
        return properties != null && value.equals(properties.get(key));
    }

    private static void checkSpelling(String name)
    {
        if (!NEW_NAME.matcher(name).matches()) {
            throw new TrinoException(DELTA_CLONE_INVALID_ARGUMENT,
                    "Unity Catalog can't take the name '%s'. Choose one of at most 255 ASCII letters, digits, underscores and hyphens"
                            .formatted(name));
        }
    }

    private SchemaInfo schema(String schema)
    {
        return entries.findSchema(schema).orElseThrow(() -> new SchemaNotFoundException(schema));
    }

    private Storage storage(ConnectorSession session)
    {
        return storages.create(session.getIdentity());
    }
}
