package io.deltaclone.catalog;

import com.google.common.base.Ascii;
import io.deltaclone.format.delta.DeltaLog;
import io.deltaclone.format.iceberg.IcebergTable;
import io.deltaclone.storage.Storage;
import io.deltaclone.storage.StoragePath;
import io.deltaclone.table.definition.CatalogRules;
import io.trino.spi.connector.ConnectorSession;
import io.trino.spi.connector.RelationType;
import io.trino.spi.connector.SchemaTableName;
import io.trino.spi.security.TrinoPrincipal;

import java.util.List;
import java.util.Map;
import java.util.Optional;

import static java.util.Comparator.comparing;
import static java.util.UUID.randomUUID;

/**
 * Schemas, and the way from a name to an opened table. Nothing behind this interface moves or deletes a table's files, unless
 * {@link #deletesFolderOf} says so.
 */
public interface TableCatalog
{
    /**
     * What some catalogs can't do.
     */
    enum Ability
    {
        VIEWS,
        MOVES_BETWEEN_SCHEMAS,
        ICEBERG_TABLES,
        SHALLOW_ICEBERG_CLONES,
    }

    List<String> listSchemas(ConnectorSession session);

    boolean schemaExists(ConnectorSession session, String schema);

    Optional<StoragePath> schemaLocation(ConnectorSession session, String schema);

    /**
     * Tells a schema from an earlier or later one of the same name, as far as the engine that made it has left anything to go by.
     */
    Optional<String> schemaIdentity(ConnectorSession session, String schema);

    void createSchema(ConnectorSession session, String schema, Optional<StoragePath> location, TrinoPrincipal owner);

    /**
     * Drops the entry of an empty schema. Its folder stays.
     */
    void dropSchema(ConnectorSession session, String schema);

    /**
     * Refuses a name that this catalog can't give to a schema, before any work is done for it.
     */
    void checkNewName(String schema);

    /**
     * Refuses a name that this catalog can't give to a table, before any work is done for it.
     */
    void checkNewName(SchemaTableName table);

    /**
     * Tables of every format, and views.
     */
    Map<SchemaTableName, RelationType> listRelations(ConnectorSession session, String schema);

    /**
     * Whether a table of any format, or a view, has this name.
     */
    boolean exists(ConnectorSession session, SchemaTableName name);

    boolean isDeltaTable(ConnectorSession session, SchemaTableName name);

    boolean isOtherFormat(ConnectorSession session, SchemaTableName name);

    /**
     * The entry of a table that is not Delta. Never cached.
     */
    Optional<ForeignEntry> findForeignEntry(ConnectorSession session, SchemaTableName name);

    /**
     * The folder of a table of any format, without opening the table. Never cached.
     */
    Optional<StoragePath> folderOf(ConnectorSession session, SchemaTableName name);

    /**
     * Empty for a view; fails for a table that is not Delta.
     */
    Optional<CatalogTable> findTable(ConnectorSession session, SchemaTableName name);

    /**
     * The table's log, with the credentials and the way to commit that this catalog has for it. The log need not exist yet.
     */
    DeltaLog log(ConnectorSession session, CatalogTable table);

    /**
     * Empty if the name is free, or stands for something else. Never cached.
     */
    Optional<OpenIcebergTable> findIceberg(ConnectorSession session, SchemaTableName name);

    void forgetCached(ConnectorSession session, SchemaTableName name);

    void forgetCached(ConnectorSession session);

    /**
     * A folder under the schema's that no table has had.
     */
    StoragePath newManagedLocation(ConnectorSession session, SchemaTableName name);

    /**
     * Whether a new table without a location is catalog-managed even if the statement does not ask for that.
     */
    default boolean prefersCatalogManaged()
    {
        return false;
    }

    /**
     * The folder that the catalog itself gives to a new catalog-managed table.
     */
    default StoragePath newCatalogManagedLocation(ConnectorSession session, SchemaTableName name)
    {
        throw CatalogRules.cannotBecomeManaged();
    }

    /**
     * What this catalog needs of a table that is about to be created.
     */
    default CatalogRules rulesForNew(ConnectorSession session, CatalogTable table)
    {
        return CatalogRules.NONE;
    }

    /**
     * A folder in the schema's, with the table's name and a random suffix.
     */
    static StoragePath newFolderIn(StoragePath schemaFolder, SchemaTableName name)
    {
        String readable = Ascii.truncate(name.getTableName().replaceAll("[^a-z0-9_]", "_"), 100, "");
        return schemaFolder.child(readable + "-" + randomUUID().toString().replace("-", ""));
    }

    /**
     * Makes the entry. After a failure other than {@code DELTA_CLONE_COMMIT_OUTCOME_UNKNOWN} it has not been made.
     */
    void createTable(ConnectorSession session, CatalogTable table);

    /**
     * As {@link #createTable}, for an Iceberg table whose metadata file has been written.
     */
    void createIceberg(ConnectorSession session, SchemaTableName name, IcebergTable table);

    /**
     * Drops the entry alone, whatever it is for. After a failure other than {@code DELTA_CLONE_COMMIT_OUTCOME_UNKNOWN} it is still there.
     *
     * @return false if the request failed and yet the name is gone, so that another engine may have renamed the table instead
     */
    boolean dropTable(ConnectorSession session, SchemaTableName name);

    /**
     * Fails if, since the table was looked up, its name has come to stand for another folder, or a rename has given or taken a second
     * name.
     */
    void checkUnchanged(ConnectorSession session, CatalogTable table);

    /**
     * The table's folder stays where it is.
     */
    void renameTable(ConnectorSession session, CatalogTable table, SchemaTableName newName);

    /**
     * Refuses by name what this catalog can't do, before any work is done for it.
     */
    default void checkHas(Ability ability, SchemaTableName name) {}

    /**
     * Whether the catalog deletes the table's folder along with its entry, whatever clones need from it.
     */
    default boolean deletesFolderOf(ConnectorSession session, CatalogTable table)
    {
        return false;
    }

    /**
     * Whether each folder has credentials of its own, so that reaching one table says nothing about another.
     */
    default boolean vendsCredentials()
    {
        return false;
    }

    /**
     * What those who read the table in a folder can reach, if that may be less than this catalog's own storage does.
     */
    default Optional<Storage> storageOfReaders(ConnectorSession session, StoragePath table)
    {
        return Optional.empty();
    }

    default boolean dropTable(ConnectorSession session, CatalogTable table)
    {
        return dropTable(session, table.name());
    }

    /**
     * The folders of the tables that {@link #listRelations} leaves out, each with the name that it was last known by.
     */
    default Map<StoragePath, SchemaTableName> unlistedFolders(ConnectorSession session)
    {
        return Map.of();
    }

    default OpenDeltaTable open(ConnectorSession session, CatalogTable table)
    {
        return new OpenDeltaTable(table, log(session, table).latest());
    }

    /**
     * The Delta or Iceberg table that has this name now.
     */
    default Optional<OpenTable> findOpen(ConnectorSession session, SchemaTableName name)
    {
        forgetCached(session, name);
        if (isDeltaTable(session, name)) {
            return findTable(session, name).map(table -> open(session, table));
        }
        return findIceberg(session, name).map(table -> table);
    }

    /**
     * For statements that discard a table's contents: a cached entry may name the folder of a table that has since been renamed.
     */
    default Optional<CatalogTable> findCurrentTable(ConnectorSession session, SchemaTableName name)
    {
        forgetCached(session, name);
        return findTable(session, name);
    }

    default List<SchemaTableName> listDeltaTables(ConnectorSession session, String schema)
    {
        return listRelations(session, schema).keySet().stream()
                .filter(name -> isDeltaTable(session, name))
                .sorted(comparing(SchemaTableName::getTableName))
                .toList();
    }

    default boolean standsFor(ConnectorSession session, SchemaTableName name, StoragePath folder)
    {
        return folderOf(session, name).equals(Optional.of(folder));
    }

    /**
     * The table in a folder: under the name that it had or, since other engines rename without a word, under another in that schema.
     */
    default Optional<SchemaTableName> findAgain(ConnectorSession session, SchemaTableName name, StoragePath folder)
    {
        if (standsFor(session, name, folder)) {
            return Optional.of(name);
        }
        if (!schemaExists(session, name.getSchemaName())) {
            return Optional.empty();
        }
        return listRelations(session, name.getSchemaName()).keySet().stream()
                .filter(other -> standsFor(session, other, folder))
                .findFirst();
    }
}
