package io.deltaclone.catalog.rest;

import com.google.common.base.CharMatcher;
import io.deltaclone.catalog.CatalogTable;
import io.deltaclone.catalog.ForeignEntry;
import io.deltaclone.catalog.OpenIcebergTable;
import io.deltaclone.catalog.TableCatalog;
import io.deltaclone.format.delta.DeltaLog;
import io.deltaclone.format.iceberg.IcebergTable;
import io.deltaclone.storage.Storage;
import io.deltaclone.storage.StoragePath;
import io.deltaclone.storage.stores.CatalogStorageFactory;
import io.deltaclone.table.lineage.SourceFormat;
import io.trino.spi.TrinoException;
import io.trino.spi.connector.ConnectorSession;
import io.trino.spi.connector.RelationType;
import io.trino.spi.connector.SchemaNotFoundException;
import io.trino.spi.connector.SchemaTableName;
import io.trino.spi.connector.TableNotFoundException;
import io.trino.spi.security.TrinoPrincipal;
import org.apache.iceberg.catalog.Namespace;
import org.apache.iceberg.catalog.TableIdentifier;
import org.apache.iceberg.rest.responses.LoadTableResponse;
import org.apache.iceberg.types.Types;

import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Supplier;

import static com.google.common.collect.ImmutableMap.toImmutableMap;
import static io.deltaclone.error.DeltaCloneErrorCode.DELTA_CLONE_INVALID_ARGUMENT;
import static io.deltaclone.error.DeltaCloneErrorCode.DELTA_CLONE_UNSUPPORTED_FEATURE;
import static io.trino.spi.StandardErrorCode.TRANSACTION_CONFLICT;

/**
 * The tables of an Iceberg REST catalog. Nothing is cached. Schemas and renames are left to the Iceberg connector.
 */
final class RestTableCatalog
        implements TableCatalog
{
    private final String catalog;
    private final RestServer server;
    private final RestNames names;
    private final RestCredentials credentials;
    private final CatalogStorageFactory storages;
    private final RestCommits commits;

    RestTableCatalog(RestSettings settings, RestServer server, RestCredentials credentials, CatalogStorageFactory storages)
    {
        this.catalog = settings.name();
        this.server = server;
        this.names = new RestNames(server, settings);
        this.credentials = credentials;
        this.storages = storages;
        this.commits = new RestCommits(catalog, server);
    }

    @Override
    public List<String> listSchemas(ConnectorSession session)
    {
        return ask(() -> names.namespacesBelow(Namespace.empty())
                .flatMap(namespace -> names.schemaOf(namespace).stream())
                .distinct()
                .toList());
    }

    @Override
    public boolean schemaExists(ConnectorSession session, String schema)
    {
        return ask(() -> server.namespace(names.namespace(schema))).isPresent();
    }

    @Override
    public Optional<StoragePath> schemaLocation(ConnectorSession session, String schema)
    {
        Map<String, String> properties = ask(() -> server.namespace(names.namespace(schema)))
                .orElseThrow(() -> new SchemaNotFoundException(schema));
        return Optional.ofNullable(properties.get("location")).map(location -> locate(session, location));
    }

    @Override
    public Optional<String> schemaIdentity(ConnectorSession session, String schema)
    {
        return Optional.empty();
    }

    @Override
    public void checkNewName(String schema) {}

    @Override
    public void checkNewName(SchemaTableName table)
    {
        if (CharMatcher.anyOf("@$").matchesAnyOf(table.getTableName())) {
            throw new TrinoException(DELTA_CLONE_INVALID_ARGUMENT, ("Trino's Iceberg connector could neither read nor drop %s.%s. "
                    + "Choose a name without @ or $").formatted(catalog, table));
        }
    }

    @Override
    public void checkHas(Ability ability, SchemaTableName name)
    {
        if (ability == Ability.ICEBERG_TABLES && !ask(server::registersTables)) {
            throw new TrinoException(DELTA_CLONE_UNSUPPORTED_FEATURE, ("The REST catalog %s does not register tables, so it can't take "
                    + "a clone. Clone to another catalog, or copy the rows with CREATE TABLE AS").formatted(catalog));
        }
        if (ability == Ability.SHALLOW_ICEBERG_CLONES && ask(server::isPolaris)) {
            throw new TrinoException(DELTA_CLONE_UNSUPPORTED_FEATURE, ("The REST catalog %s is Polaris, whose purge ignores gc.enabled, "
                    + "so a DROP of %s could delete its source's files. Use deep_clone").formatted(catalog, name));
        }
    }

    @Override
    public Map<SchemaTableName, RelationType> listRelations(ConnectorSession session, String schema)
    {
        return ask(() -> server.tablesIn(names.namespace(schema))).stream()
                .flatMap(table -> names.nameOf(table).stream())
                .distinct()
                .collect(toImmutableMap(name -> name, _ -> RelationType.TABLE));
    }

    // Another engine may have given a clone a name that Trino can't spell, and its folder must not pass for unused.
    @Override
    public Map<StoragePath, SchemaTableName> unlistedFolders(ConnectorSession session)
    {
        Map<StoragePath, SchemaTableName> folders = new HashMap<>();
        List<TableIdentifier> unlisted = ask(() -> names.namespacesBelow(Namespace.empty())
                .flatMap(namespace -> server.tablesIn(namespace).stream())
                .filter(table -> names.nameOf(table).isEmpty())
                .toList());
        unlisted.forEach(table -> ask(() -> server.load(table)).flatMap(found -> folderOf(session, found))
                .ifPresent(folder -> folders.put(folder, new SchemaTableName(table.namespace().toString(), table.name()))));
        return folders;
    }

    @Override
    public boolean exists(ConnectorSession session, SchemaTableName name)
    {
        return load(name).isPresent();
    }

    @Override
    public boolean isDeltaTable(ConnectorSession session, SchemaTableName name)
    {
        return false;
    }

    @Override
    public boolean isOtherFormat(ConnectorSession session, SchemaTableName name)
    {
        return exists(session, name);
    }

    @Override
    public Optional<ForeignEntry> findForeignEntry(ConnectorSession session, SchemaTableName name)
    {
        return load(name).map(found -> new ForeignEntry(
                name,
                SourceFormat.ICEBERG,
                found.tableMetadata().schema().columns().stream().map(Types.NestedField::name).toList()));
    }

    @Override
    public Optional<StoragePath> folderOf(ConnectorSession session, SchemaTableName name)
    {
        return load(name).flatMap(found -> folderOf(session, found));
    }

    private Optional<StoragePath> folderOf(ConnectorSession session, LoadTableResponse table)
    {
        try {
            return Optional.of(locate(session, table.tableMetadata().location()));
        }
        catch (TrinoException _) {
            // It lies on a store that this catalog has no file system for
            return Optional.empty();
        }
    }

    @Override
    public Optional<CatalogTable> findTable(ConnectorSession session, SchemaTableName name)
    {
        if (exists(session, name)) {
            throw notForDelta();
        }
        return Optional.empty();
    }

    @Override
    public Optional<OpenIcebergTable> findIceberg(ConnectorSession session, SchemaTableName name)
    {
        TableIdentifier id = ask(() -> names.table(name));
        return ask(() -> server.load(id)).map(found -> {
            credentials.learn(id, found);
            IcebergTable table = IcebergTable.of(storages.create(session.getIdentity()), found.tableMetadata());
            return new OpenIcebergTable(name, table, next -> commits.update(id, table, next));
        });
    }

    @Override
    public void forgetCached(ConnectorSession session, SchemaTableName name) {}

    @Override
    public void forgetCached(ConnectorSession session) {}

    @Override
    public StoragePath newManagedLocation(ConnectorSession session, SchemaTableName name)
    {
        Namespace namespace = ask(() -> names.namespace(name.getSchemaName()));
        StoragePath folder = schemaLocation(session, name.getSchemaName())
                .map(schema -> TableCatalog.newFolderIn(schema, name))
                .orElseGet(() -> {
                    // A server may choose one folder for all tables that ever have a name, so it is asked about a name that none has had
                    TableIdentifier unique = RestServer.unusedName(namespace);
                    return locate(session, ask(() -> server.stage(unique, Optional.empty())).tableMetadata().location());
                });
        credentials.expectTable(namespace, folder);
        return folder;
    }

    @Override
    public void createIceberg(ConnectorSession session, SchemaTableName name, IcebergTable table)
    {
        commits.register(ask(() -> names.table(name)), table);
    }

    @Override
    public boolean dropTable(ConnectorSession session, SchemaTableName name)
    {
        return commits.drop(ask(() -> names.table(name)));
    }

    @Override
    public void checkUnchanged(ConnectorSession session, CatalogTable table)
    {
        LoadTableResponse found = load(table.name()).orElseThrow(() -> new TableNotFoundException(table.name()));
        if (!folderOf(session, found).equals(Optional.of(table.location()))) {
            throw new TrinoException(TRANSACTION_CONFLICT, ("Another statement has renamed or replaced %s.%s. "
                    + "Look at what the name stands for now, and run the statement again").formatted(catalog, table.name()));
        }
    }

    @Override
    public boolean vendsCredentials()
    {
        return credentials.isEnabled();
    }

    // Other engines get credentials for the table that they read, and ask for no others.
    @Override
    public Optional<Storage> storageOfReaders(ConnectorSession session, StoragePath table)
    {
        return Optional.of(storages.create(session.getIdentity(), credentials.onlyOf(table)));
    }

    @Override
    public DeltaLog log(ConnectorSession session, CatalogTable table)
    {
        throw notForDelta();
    }

    @Override
    public void createTable(ConnectorSession session, CatalogTable table)
    {
        throw notForDelta();
    }

    @Override
    public void renameTable(ConnectorSession session, CatalogTable table, SchemaTableName newName)
    {
        throw notForDelta();
    }

    @Override
    public void createSchema(ConnectorSession session, String schema, Optional<StoragePath> location, TrinoPrincipal owner)
    {
        throw notForDelta();
    }

    @Override
    public void dropSchema(ConnectorSession session, String schema)
    {
        throw notForDelta();
    }

    private TrinoException notForDelta()
    {
        return new TrinoException(DELTA_CLONE_UNSUPPORTED_FEATURE, ("%s is an Iceberg REST catalog, and this statement is for Delta "
                + "tables. Use the Iceberg connector, or clone the table to Delta").formatted(catalog));
    }

    private Optional<LoadTableResponse> load(SchemaTableName name)
    {
        return ask(() -> server.load(names.table(name)));
    }

    private StoragePath locate(ConnectorSession session, String location)
    {
        return storages.create(session.getIdentity()).locate(location);
    }

    private <T> T ask(Supplier<T> request)
    {
        return RestFailures.guard(catalog, request);
    }
}
