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
import io.trino.spi.TrinoException;
import io.trino.spi.connector.ConnectorSession;
import io.trino.spi.connector.RelationType;
import io.trino.spi.connector.SchemaNotFoundException;
import io.trino.spi.connector.SchemaTableName;
import io.trino.spi.connector.TableNotFoundException;
import io.trino.spi.security.TrinoPrincipal;
import io.unitycatalog.client.model.SchemaInfo;
import io.unitycatalog.client.model.TableInfo;
import io.unitycatalog.client.model.TableType;

import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.regex.Pattern;

import static com.google.common.collect.ImmutableMap.toImmutableMap;
import static io.deltaclone.catalog.unity.TableInfos.checkDelta;
import static io.deltaclone.catalog.unity.TableInfos.isDelta;
import static io.deltaclone.catalog.unity.UnityEntries.fromUrl;
import static io.deltaclone.error.DeltaCloneErrorCode.DELTA_CLONE_INVALID_ARGUMENT;
import static io.deltaclone.error.DeltaCloneErrorCode.DELTA_CLONE_INVALID_LOCATION;
import static io.deltaclone.error.DeltaCloneErrorCode.DELTA_CLONE_METASTORE_ERROR;
import static io.trino.spi.StandardErrorCode.NOT_SUPPORTED;
import static io.trino.spi.StandardErrorCode.TRANSACTION_CONFLICT;
import static java.util.Locale.ENGLISH;

/**
 * The schemas and Delta tables of one catalog in Unity Catalog.
 */
final class UnityTableCatalog
        implements TableCatalog
{
    private static final Pattern NEW_NAME = Pattern.compile("[a-z0-9_@-]{1,255}");

    private final UnityEntries entries;
    private final UnityChanges changes;
    private final UnityCommits commits;
    private final StagingTables staging;
    private final StorageFactory storages;
    private final DeltaLogs logs;
    private final CatalogSession settings;
    private final boolean vendsCredentials;
    private final boolean prefersCatalogManaged;

    @Inject
    UnityTableCatalog(
            UnityEntries entries,
            UnityChanges changes,
            UnityCommits commits,
            StagingTables staging,
            StorageFactory storages,
            DeltaLogs logs,
            CatalogSession settings,
            UnityConfig config)
    {
        this.entries = entries;
        this.changes = changes;
        this.commits = commits;
        this.staging = staging;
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
        changes.createSchema(schema, location, session.getQueryId());
    }

    @Override
    public void dropSchema(ConnectorSession session, String schema)
    {
        changes.dropSchema(schema, schema(schema));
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
        return entries.findTable(name).filter(TableInfos::isDelta).isPresent();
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
        String schema = schema(name.getSchemaName()).getName();
        changes.createTable(table, schema, latest, session.getQueryId(), () -> standsFor(session, name, table.location()));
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
        return changes.dropTable(name, entry);
    }

    @Override
    public boolean dropTable(ConnectorSession session, CatalogTable table)
    {
        return changes.dropTable(table.name(), unchangedEntry(session, table));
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
        changes.renameTable(
                table.name(),
                newName,
                () -> unchangedEntry(session, table),
                () -> standsFor(session, newName, table.location()));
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
        commits.note(folder, entry);
        return new CatalogTable(name, folder, TableInfos.ownsFolder(entry, folder));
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
