package io.deltaclone.protect;

import com.google.common.collect.ImmutableMap;
import com.google.inject.Inject;
import io.deltaclone.catalog.CatalogTable;
import io.deltaclone.catalog.ForeignEntry;
import io.deltaclone.catalog.OpenIcebergTable;
import io.deltaclone.catalog.TableCatalog;
import io.deltaclone.format.delta.DeltaLog;
import io.deltaclone.format.iceberg.IcebergTable;
import io.deltaclone.storage.Storage;
import io.deltaclone.storage.StoragePath;
import io.deltaclone.table.BranchName;
import io.deltaclone.table.definition.CatalogRules;
import io.trino.spi.TrinoException;
import io.trino.spi.connector.ConnectorSession;
import io.trino.spi.connector.RelationType;
import io.trino.spi.connector.SchemaTableName;
import io.trino.spi.security.TrinoPrincipal;

import java.util.List;
import java.util.Map;
import java.util.Optional;

import static io.deltaclone.error.DeltaCloneErrorCode.DELTA_CLONE_BRANCH_HIDDEN;
import static io.deltaclone.error.DeltaCloneErrorCode.DELTA_CLONE_INVALID_BRANCH;
import static io.trino.spi.StandardErrorCode.TABLE_ALREADY_EXISTS;

/**
 * The metastore's tables, and their branches under names like {@code orders@audit}, so that what works on a clone works on a branch.
 * A table that has such a name itself wins. Listings leave branches out.
 * <p>
 * Rights to a branch are its table's. A name that the engine has checked as it is spelled must therefore never be looked up here.
 */
public final class BranchCatalog
        implements TableCatalog
{
    private final TableCatalog metastore;
    private final Branches branches;

    @Inject
    BranchCatalog(TableCatalog metastore, Branches branches)
    {
        this.metastore = metastore;
        this.branches = branches;
    }

    public Branches branches()
    {
        return branches;
    }

    /**
     * The branch that a name would stand for, whether or not that exists.
     */
    public Optional<BranchName> asBranch(ConnectorSession session, SchemaTableName name)
    {
        return BranchName.parse(name).filter(_ -> !metastore.exists(session, name));
    }

    /**
     * The name under which a branch is found here, for a statement that gives table and branch apart.
     */
    public SchemaTableName nameOf(ConnectorSession session, BranchName name)
    {
        if (name.isMain()) {
            return name.table();
        }
        if (!name.isValid()) {
            throw new TrinoException(
                    DELTA_CLONE_INVALID_BRANCH,
                    "'%s' can't be a branch's name. Choose one of 1 to 128 characters without @, $ or spaces".formatted(name.branch()));
        }
        if (metastore.exists(session, name.asTableName())) {
            throw new TrinoException(DELTA_CLONE_BRANCH_HIDDEN,
                    "The table or view %s hides the branch %s of %s. Rename it, or use another branch"
                            .formatted(name.asTableName(), name.branch(), name.table()));
        }
        return name.asTableName();
    }

    private Optional<CatalogTable> findBranch(ConnectorSession session, SchemaTableName name)
    {
        return asBranch(session, name).flatMap(branch -> branches.findTable(session, branch.table()).flatMap(table -> branch.isMain()
                ? Optional.of(table)
                : branches.find(session, table, branch.branch()).map(entry -> entry.in(table.name()))));
    }

    @Override
    public boolean exists(ConnectorSession session, SchemaTableName name)
    {
        return metastore.exists(session, name) || findBranch(session, name).isPresent();
    }

    @Override
    public boolean isDeltaTable(ConnectorSession session, SchemaTableName name)
    {
        return metastore.isDeltaTable(session, name) || findBranch(session, name).isPresent();
    }

    @Override
    public Optional<CatalogTable> findTable(ConnectorSession session, SchemaTableName name)
    {
        return metastore.findTable(session, name).or(() -> findBranch(session, name));
    }

    @Override
    public Optional<StoragePath> folderOf(ConnectorSession session, SchemaTableName name)
    {
        return metastore.folderOf(session, name).or(() -> BranchName.parse(name)
                // This goes past the cache, and passes over a table on a store that the catalog can't reach
                .flatMap(branch -> metastore.folderOf(session, branch.table()))
                .flatMap(_ -> findBranch(session, name))
                .map(CatalogTable::location));
    }

    @Override
    public Map<StoragePath, SchemaTableName> unlistedFolders(ConnectorSession session)
    {
        return ImmutableMap.<StoragePath, SchemaTableName>builder()
                .putAll(metastore.unlistedFolders(session))
                .putAll(branches.folders(session))
                .buildKeepingLast();
    }

    @Override
    public void forgetCached(ConnectorSession session, SchemaTableName name)
    {
        metastore.forgetCached(session, name);
        BranchName.parse(name).ifPresent(branch -> metastore.forgetCached(session, branch.table()));
    }

    @Override
    public void createTable(ConnectorSession session, CatalogTable table)
    {
        if (table.isBranch()) {
            branches.add(session, table);
        }
        else if (findBranch(session, table.name()).isPresent()) {
            throw new TrinoException(TABLE_ALREADY_EXISTS, "%s is the name of a branch. Choose another name".formatted(table.name()));
        }
        else {
            metastore.createTable(session, table);
        }
    }

    @Override
    public boolean dropTable(ConnectorSession session, CatalogTable table)
    {
        if (table.isBranch()) {
            branches.remove(session, table);
            return true;
        }
        return metastore.dropTable(session, table);
    }

    @Override
    public void checkUnchanged(ConnectorSession session, CatalogTable table)
    {
        if (table.isBranch()) {
            branches.entryOf(session, table);
        }
        else {
            metastore.checkUnchanged(session, table);
        }
    }

    @Override
    public boolean deletesFolderOf(ConnectorSession session, CatalogTable table)
    {
        return !table.isBranch() && metastore.deletesFolderOf(session, table);
    }

    @Override
    public void checkHas(Ability ability, SchemaTableName name)
    {
        metastore.checkHas(ability, name);
    }

    @Override
    public boolean vendsCredentials()
    {
        return metastore.vendsCredentials();
    }

    @Override
    public Optional<Storage> storageOfReaders(ConnectorSession session, StoragePath table)
    {
        return metastore.storageOfReaders(session, table);
    }

    @Override
    public List<String> listSchemas(ConnectorSession session)
    {
        return metastore.listSchemas(session);
    }

    @Override
    public boolean schemaExists(ConnectorSession session, String schema)
    {
        return metastore.schemaExists(session, schema);
    }

    @Override
    public Optional<StoragePath> schemaLocation(ConnectorSession session, String schema)
    {
        return metastore.schemaLocation(session, schema);
    }

    @Override
    public Optional<String> schemaIdentity(ConnectorSession session, String schema)
    {
        return metastore.schemaIdentity(session, schema);
    }

    @Override
    public void createSchema(ConnectorSession session, String schema, Optional<StoragePath> location, TrinoPrincipal owner)
    {
        metastore.createSchema(session, schema, location, owner);
    }

    @Override
    public void dropSchema(ConnectorSession session, String schema)
    {
        metastore.dropSchema(session, schema);
    }

    @Override
    public void checkNewName(String schema)
    {
        metastore.checkNewName(schema);
    }

    @Override
    public void checkNewName(SchemaTableName table)
    {
        metastore.checkNewName(table);
    }

    @Override
    public Map<SchemaTableName, RelationType> listRelations(ConnectorSession session, String schema)
    {
        return metastore.listRelations(session, schema);
    }

    @Override
    public boolean isOtherFormat(ConnectorSession session, SchemaTableName name)
    {
        return metastore.isOtherFormat(session, name);
    }

    @Override
    public Optional<ForeignEntry> findForeignEntry(ConnectorSession session, SchemaTableName name)
    {
        return metastore.findForeignEntry(session, name);
    }

    @Override
    public DeltaLog log(ConnectorSession session, CatalogTable table)
    {
        return metastore.log(session, table);
    }

    @Override
    public Optional<OpenIcebergTable> findIceberg(ConnectorSession session, SchemaTableName name)
    {
        return metastore.findIceberg(session, name);
    }

    @Override
    public void forgetCached(ConnectorSession session)
    {
        metastore.forgetCached(session);
    }

    @Override
    public StoragePath newManagedLocation(ConnectorSession session, SchemaTableName name)
    {
        return metastore.newManagedLocation(session, name);
    }

    @Override
    public boolean prefersCatalogManaged()
    {
        return metastore.prefersCatalogManaged();
    }

    @Override
    public StoragePath newCatalogManagedLocation(ConnectorSession session, SchemaTableName name)
    {
        return metastore.newCatalogManagedLocation(session, name);
    }

    @Override
    public CatalogRules rulesForNew(ConnectorSession session, CatalogTable table)
    {
        return table.isBranch() ? CatalogRules.NONE : metastore.rulesForNew(session, table);
    }

    @Override
    public void createIceberg(ConnectorSession session, SchemaTableName name, IcebergTable table)
    {
        metastore.createIceberg(session, name, table);
    }

    @Override
    public boolean dropTable(ConnectorSession session, SchemaTableName name)
    {
        return metastore.dropTable(session, name);
    }

    @Override
    public void renameTable(ConnectorSession session, CatalogTable table, SchemaTableName newName)
    {
        metastore.renameTable(session, table, newName);
    }
}
