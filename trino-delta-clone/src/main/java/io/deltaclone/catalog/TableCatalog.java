package io.deltaclone.catalog;

import com.google.common.base.Ascii;
import com.google.common.base.CharMatcher;
import com.google.inject.Inject;
import io.deltaclone.storage.Storage;
import io.deltaclone.storage.StorageFactory;
import io.deltaclone.storage.StoragePath;
import io.trino.metastore.Database;
import io.trino.metastore.Table;
import io.trino.metastore.TableInfo;
import io.trino.spi.TrinoException;
import io.trino.spi.connector.ConnectorSession;
import io.trino.spi.connector.RelationType;
import io.trino.spi.connector.SchemaNotFoundException;
import io.trino.spi.connector.SchemaTableName;
import io.trino.spi.connector.TableNotFoundException;
import io.trino.spi.security.PrincipalType;
import io.trino.spi.security.TrinoPrincipal;

import java.util.List;
import java.util.Map;
import java.util.Optional;

import static com.google.common.collect.ImmutableList.toImmutableList;
import static com.google.common.collect.ImmutableMap.toImmutableMap;
import static io.deltaclone.error.DeltaCloneErrorCode.DELTA_CLONE_INVALID_LOCATION;
import static io.deltaclone.error.DeltaCloneErrorCode.DELTA_CLONE_METASTORE_ERROR;
import static io.trino.plugin.hive.util.HiveUtil.isHiveSystemSchema;
import static io.trino.spi.StandardErrorCode.TRANSACTION_CONFLICT;
import static io.trino.spi.StandardErrorCode.UNSUPPORTED_TABLE_TYPE;
import static java.util.Comparator.comparing;
import static java.util.UUID.randomUUID;

/**
 * Schemas, and the names of tables with their locations. Nothing here reads a log, or moves or deletes a file.
 */
public class TableCatalog
{
    private static final CharMatcher PLAIN = CharMatcher.inRange('a', 'z').or(CharMatcher.inRange('0', '9')).or(CharMatcher.is('_'));
    private static final int FOLDER_NAME_LENGTH = 100;

    private final Metastores metastores;
    private final EntryRenamer renamer;
    private final StorageFactory storages;

    @Inject
    TableCatalog(Metastores metastores, EntryRenamer renamer, StorageFactory storages)
    {
        this.metastores = metastores;
        this.renamer = renamer;
        this.storages = storages;
    }

    public List<String> listSchemas(ConnectorSession session)
    {
        return metastores.of(session).getAllDatabases().stream()
                .filter(schema -> !isHiveSystemSchema(schema))
                .collect(toImmutableList());
    }

    public boolean schemaExists(ConnectorSession session, String schema)
    {
        return !isHiveSystemSchema(schema) && metastores.of(session).getDatabase(schema).isPresent();
    }

    public Optional<StoragePath> schemaLocation(ConnectorSession session, String schema)
    {
        return metastores.of(session).getDatabase(schema)
                .orElseThrow(() -> new SchemaNotFoundException(schema))
                .getLocation()
                .filter(location -> !location.isEmpty())
                .map(storage(session)::locate);
    }

    public void createSchema(ConnectorSession session, String schema, Optional<StoragePath> location)
    {
        createSchema(session, schema, location, new TrinoPrincipal(PrincipalType.USER, session.getUser()));
    }

    public void createSchema(ConnectorSession session, String schema, Optional<StoragePath> location, TrinoPrincipal owner)
    {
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

    /**
     * Drops the entry of an empty schema. Its folder stays.
     */
    public void dropSchema(ConnectorSession session, String schema)
    {
        metastores.of(session).dropDatabase(schema, false);
    }

    /**
     * Tables of every format, and views.
     */
    public Map<SchemaTableName, RelationType> listRelations(ConnectorSession session, String schema)
    {
        if (isHiveSystemSchema(schema)) {
            return Map.of();
        }
        return metastores.of(session).getTables(schema).stream()
                .collect(toImmutableMap(TableInfo::tableName, table -> table.extendedRelationType().toRelationType(), (first, _) -> first));
    }

    public List<SchemaTableName> listDeltaTables(ConnectorSession session, String schema)
    {
        return listRelations(session, schema).keySet().stream()
                .filter(name -> isDeltaTable(session, name))
                .sorted(comparing(SchemaTableName::getTableName))
                .collect(toImmutableList());
    }

    /**
     * Whether a table of any format, or a view, has this name.
     */
    public boolean exists(ConnectorSession session, SchemaTableName name)
    {
        return metastores.findEntry(session, name).isPresent();
    }

    public boolean isDeltaTable(ConnectorSession session, SchemaTableName name)
    {
        return metastores.findEntry(session, name).filter(TableEntries::isDelta).isPresent();
    }

    public boolean isOtherFormat(ConnectorSession session, SchemaTableName name)
    {
        return metastores.findEntry(session, name).filter(TableEntries::isOtherFormat).isPresent();
    }

    /**
     * The entry of a table that is not Delta, as the metastore has it now.
     */
    public Optional<Table> findForeignEntry(ConnectorSession session, SchemaTableName name)
    {
        if (isHiveSystemSchema(name.getSchemaName())) {
            return Optional.empty();
        }
        return metastores.findCurrentEntry(session, name).filter(TableEntries::isOtherFormat);
    }

    /**
     * Empty for a view; fails for a table of another format.
     */
    public Optional<CatalogTable> findTable(ConnectorSession session, SchemaTableName name)
    {
        if (isHiveSystemSchema(name.getSchemaName())) {
            return Optional.empty();
        }
        return metastores.findEntry(session, name)
                .filter(entry -> !TableEntries.isView(entry))
                .map(entry -> toTable(session, name, entry));
    }

    /**
     * For statements that discard a table's contents: a cached entry may name the folder of a table that has since been renamed.
     */
    public Optional<CatalogTable> findCurrentTable(ConnectorSession session, SchemaTableName name)
    {
        forgetCached(session, name);
        return findTable(session, name);
    }

    public void forgetCached(ConnectorSession session, SchemaTableName name)
    {
        metastores.forget(session, name);
    }

    public void forgetCached(ConnectorSession session)
    {
        metastores.forgetAll(session);
    }

    /**
     * A folder under the schema's that no table has had.
     */
    public StoragePath newManagedLocation(ConnectorSession session, SchemaTableName name)
    {
        StoragePath schemaFolder = schemaLocation(session, name.getSchemaName())
                .orElseThrow(() -> new TrinoException(DELTA_CLONE_INVALID_LOCATION, "Schema %s has no location, so table %s needs one. Give the table a location, or create the schema WITH (location = '...')"
                        .formatted(name.getSchemaName(), name)));
        String readable = Ascii.truncate(PLAIN.negate().replaceFrom(name.getTableName(), '_'), FOLDER_NAME_LENGTH, "");
        return schemaFolder.child(readable + "-" + randomUUID().toString().replace("-", ""));
    }

    /**
     * Makes the entry. After a failure other than {@code DELTA_CLONE_COMMIT_OUTCOME_UNKNOWN} it has not been made.
     */
    public void createTable(ConnectorSession session, CatalogTable table)
    {
        metastores.createEntry(
                session,
                TableEntries.newEntry(table, metastores.owner(session), session.getQueryId()),
                "If the table is missing, its files are at %s: register or delete them".formatted(table.location()));
    }

    /**
     * Drops the entry alone, whatever it is for. After a failure other than {@code DELTA_CLONE_COMMIT_OUTCOME_UNKNOWN} it is still there.
     */
    public void dropTable(ConnectorSession session, SchemaTableName name)
    {
        metastores.dropEntry(session, name, "SHOW TABLES tells whether it is gone. None of its files has been deleted");
    }

    /**
     * Fails if, since the table was looked up, its name has come to stand for another folder, or a rename has given or taken a second name.
     */
    public void checkUnchanged(ConnectorSession session, CatalogTable table)
    {
        unchangedEntry(session, table);
    }

    /**
     * The table's folder stays where it is.
     */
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
