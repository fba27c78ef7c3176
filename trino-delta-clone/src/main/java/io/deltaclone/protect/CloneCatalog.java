package io.deltaclone.protect;

import com.google.inject.Inject;
import io.deltaclone.catalog.CatalogTable;
import io.deltaclone.catalog.CloneConfig;
import io.deltaclone.catalog.FolderUsers;
import io.deltaclone.catalog.IcebergTables;
import io.deltaclone.catalog.OpenDeltaTable;
import io.deltaclone.catalog.OpenTable;
import io.deltaclone.catalog.ViewCatalog;
import io.deltaclone.format.delta.DeltaLog;
import io.deltaclone.format.delta.DeltaLogs;
import io.deltaclone.protect.entry.CloneRecord;
import io.deltaclone.protect.entry.Keys;
import io.deltaclone.protect.registry.Registry;
import io.deltaclone.protect.registry.SchemaRecord;
import io.deltaclone.storage.Memo;
import io.deltaclone.storage.Storage;
import io.deltaclone.storage.StorageFactory;
import io.deltaclone.storage.StoragePath;
import io.deltaclone.storage.TableFolders;
import io.deltaclone.table.BranchName;
import io.deltaclone.table.TableName;
import io.deltaclone.table.lineage.SourceFormat;
import io.trino.spi.TrinoException;
import io.trino.spi.catalog.CatalogName;
import io.trino.spi.connector.ConnectorSession;
import io.trino.spi.connector.SchemaTableName;

import java.util.List;
import java.util.Optional;
import java.util.function.BooleanSupplier;
import java.util.function.Predicate;
import java.util.regex.Pattern;
import java.util.stream.Stream;

import static io.deltaclone.error.DeltaCloneErrorCode.DELTA_CLONE_NOT_A_DELTA_TABLE;
import static io.trino.spi.StandardErrorCode.BRANCH_NOT_FOUND;
import static io.trino.spi.StandardErrorCode.SCHEMA_NOT_FOUND;
import static io.trino.spi.StandardErrorCode.TABLE_NOT_FOUND;

/**
 * All that cloning needs of one catalog. A clone has two of these, its source's and its target's, which are often the same.
 */
public record CloneCatalog(
        CatalogName catalogName,
        BranchCatalog tables,
        ViewCatalog views,
        StorageFactory storages,
        DeltaLogs logs,
        Registries registries,
        Leases leases,
        CloneConfig config,
        AttachedCatalogs attachments)
{
    private static final Pattern MANAGED_SUFFIX = Pattern.compile("-[0-9a-f]{32}$");

    @Inject
    public CloneCatalog {}

    public String name()
    {
        return catalogName.toString();
    }

    /**
     * Whether it belongs to another connector, and is reached through the procedures of its {@link #host}.
     */
    public boolean isAttached()
    {
        return !name().equals(host().name());
    }

    public CloneCatalog host()
    {
        return attachments.host();
    }

    /**
     * The host and then the catalogs that are attached to it: all those in which one call can check the caller's rights.
     */
    public List<CloneCatalog> group()
    {
        return Stream.concat(Stream.of(host()), attachments.all().stream()).toList();
    }

    public Optional<CloneCatalog> inGroup(String name)
    {
        return group().stream().filter(catalog -> catalog.name().equals(name)).findFirst();
    }

    /**
     * The catalog in this group to look a recorded name up in. The host stands in for the others that share its registry.
     */
    public CloneCatalog keeperOf(TableName name)
    {
        return inGroup(name.catalog()).orElseGet(this::host);
    }

    public boolean keeps(TableName name)
    {
        return keeperOf(name).name().equals(name());
    }

    public TableName qualify(SchemaTableName name)
    {
        return TableName.of(name(), name);
    }

    /**
     * For what has no table's name: a location, or a folder that is still to become a table.
     */
    public Storage storage(ConnectorSession session)
    {
        return storages.create(session.getIdentity());
    }

    /**
     * For a table that is known by its folder alone.
     */
    public DeltaLog log(ConnectorSession session, StoragePath table)
    {
        return logs.open(session.getIdentity(), table);
    }

    public Registry registry(ConnectorSession session)
    {
        return registries.own(session.getIdentity());
    }

    /**
     * The same in every catalog that has this schema, and another for any namesake.
     */
    public String schemaKey(ConnectorSession session, String schema)
    {
        return Keys.of(schema, tables.schemaIdentity(session, schema).orElse(name()));
    }

    public SchemaRecord schemaRecord(ConnectorSession session, String schema)
    {
        return registry(session).clonedSchema(schemaKey(session, schema));
    }

    public IcebergTables icebergTables(ConnectorSession session)
    {
        return new IcebergTables(session, tables, storage(session));
    }

    public FolderUsers folderUsers(ConnectorSession session)
    {
        return new FolderUsers(session, tables, storage(session));
    }

    public OpenDeltaTable open(ConnectorSession session, SchemaTableName name)
    {
        return tables.open(session, table(session, name));
    }

    public CatalogTable entryOf(ConnectorSession session, OpenTable table)
    {
        if (table instanceof OpenDeltaTable delta) {
            return delta.table();
        }
        // Of an Iceberg table only the registry knows whether its folder was made for it
        boolean managed = table.lineage().isPresent()
                && registry(session).clones().find(table.root()).filter(CloneRecord::managed).isPresent();
        return new CatalogTable(table.name(), table.root(), managed);
    }

    public CatalogTable table(ConnectorSession session, SchemaTableName name)
    {
        checkSchemaExists(session, name.getSchemaName());
        return tables.findCurrentTable(session, name).orElseThrow(() -> whyNoTable(session, name));
    }

    private TrinoException whyNoTable(ConnectorSession session, SchemaTableName name)
    {
        if (tables.exists(session, name)) {
            return new TrinoException(DELTA_CLONE_NOT_A_DELTA_TABLE, ("%s is a view, not a table. Name a Delta table; "
                    + "clone_schema copies views").formatted(qualify(name)));
        }
        return BranchName.parse(name).filter(branch -> tables.isDeltaTable(session, branch.table()))
                .map(this::noSuchBranch)
                .orElseGet(() -> new TrinoException(TABLE_NOT_FOUND, "Table %s does not exist. Check the name with SHOW TABLES"
                        .formatted(qualify(name))));
    }

    public TrinoException noSuchBranch(BranchName name)
    {
        return new TrinoException(BRANCH_NOT_FOUND, "Table %s has no branch '%s'. SHOW BRANCHES and system.clones list those that it has"
                .formatted(qualify(name.table()), name.branch()));
    }

    public void checkSchemaExists(ConnectorSession session, String schema)
    {
        if (!tables.schemaExists(session, schema)) {
            throw new TrinoException(SCHEMA_NOT_FOUND, "Schema %s does not exist in catalog %s. Check the name, or run CREATE SCHEMA first"
                    .formatted(schema, name()));
        }
    }

    /**
     * A new table's folder must be empty, and apart from other tables and from registries.
     */
    public void checkFree(ConnectorSession session, StoragePath folder)
    {
        registries.checkApartFromRegistries(session.getIdentity(), folder);
        TableFolders.checkFree(storage(session), folder);
    }

    /**
     * The same for a folder whose name has just been made up. The store's answer is the same for all such folders in one place.
     */
    public void checkUnused(ConnectorSession session, StoragePath folder, Memo memo)
    {
        registries.checkApartFromRegistries(session.getIdentity(), folder);
        storage(session).checkAllowed(folder);
        memo.check(() -> TableFolders.checkFree(storage(session), folder), "room in", name(), folder.parent());
    }

    public void checkSchemaLocation(ConnectorSession session, StoragePath folder)
    {
        registries.checkOutsideRegistries(session.getIdentity(), folder);
        TableFolders.checkOutsideTables(storage(session), folder.child("table"));
    }

    /**
     * The names that a clone has in this catalog now. Its records may come from another catalog on the same metastore, so only the folder
     * decides.
     */
    public List<SchemaTableName> namesOf(ConnectorSession session, CloneRecord clone, Predicate<String> inSchema)
    {
        List<SchemaTableName> recorded = clone.names().stream().filter(this::keeps).map(TableName::inCatalog).distinct()
                .filter(name -> inSchema.test(name.getSchemaName()))
                .toList();
        List<SchemaTableName> current = recorded.stream().filter(name -> tables.standsFor(session, name, clone.location())).toList();
        // Only other connectors rename an Iceberg table
        if (current.isEmpty() && !recorded.isEmpty() && clone.format() == SourceFormat.ICEBERG
                && !TableFolders.isKnownEmpty(storage(session), clone.location())) {
            return recorded.stream().flatMap(name -> tables.findAgain(session, name, clone.location()).stream()).limit(1).toList();
        }
        return current;
    }

    /**
     * Whether this catalog's own cleanups look after a folder that was given by location. False in doubt.
     */
    public boolean owns(ConnectorSession session, StoragePath folder)
    {
        try {
            return nameAfter(folder).filter(name -> tables.standsFor(session, name, folder))
                    .or(() -> registry(session).clones().find(folder)
                            .flatMap(clone -> namesOf(session, clone, _ -> true).stream().findFirst()))
                    .map(name -> !isRegisteredFromStranger(session, name, folder))
                    .orElseGet(() -> registry(session).findDrop(folder)
                            .filter(dropped -> !isManagedByStranger(session, folder, () -> !dropped.managed()))
                            .isPresent());
        }
        catch (TrinoException _) {
            return false;
        }
    }

    /**
     * Whether a table of this catalog is the managed table of another, which does not honour this one's claims.
     */
    public boolean isRegisteredFromStranger(ConnectorSession session, SchemaTableName name, StoragePath folder)
    {
        // Only an external Delta table can have been registered from elsewhere
        return isManagedByStranger(session, folder, () -> !manages(session, name, folder)
                && (tables.isDeltaTable(session, name) || TableFolders.isTable(storage(session), folder)));
    }

    // The strangers are asked last, since the statement then waits for each one's metastore, even for one that is down.
    private boolean isManagedByStranger(ConnectorSession session, StoragePath folder, BooleanSupplier isPossible)
    {
        // An attached catalog has no Delta table
        if (isAttached() || !MANAGED_SUFFIX.matcher(folder.name()).find()) {
            return false;
        }
        List<CloneCatalog> strangers = registries.strangers(session.getIdentity());
        return !strangers.isEmpty() && isPossible.getAsBoolean()
                && nameAfter(folder).filter(theirs -> strangers.stream().anyMatch(other -> other.manages(session, theirs, folder)))
                .isPresent();
    }

    private boolean manages(ConnectorSession session, SchemaTableName name, StoragePath folder)
    {
        try {
            return tables.isDeltaTable(session, name) && tables.findTable(session, name)
                    .filter(table -> table.managed() && table.location().equals(folder))
                    .isPresent();
        }
        catch (TrinoException _) {
            return false;
        }
    }

    // A folder usually bears the name that its table was made with, and lies in one that bears the schema's.
    private static Optional<SchemaTableName> nameAfter(StoragePath folder)
    {
        String schema = folder.parent().name().replaceFirst("\\.db$", "");
        String table = MANAGED_SUFFIX.matcher(folder.name()).replaceFirst("");
        return schema.isEmpty() || table.isEmpty() ? Optional.empty() : Optional.of(new SchemaTableName(schema, table));
    }
}
