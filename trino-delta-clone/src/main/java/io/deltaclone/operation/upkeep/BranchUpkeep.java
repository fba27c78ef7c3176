package io.deltaclone.operation.upkeep;

import io.deltaclone.catalog.CatalogTable;
import io.deltaclone.catalog.FolderUsers;
import io.deltaclone.operation.call.Call;
import io.deltaclone.operation.call.CloneRights;
import io.deltaclone.operation.lineage.BranchNames;
import io.deltaclone.protect.Branches;
import io.deltaclone.protect.CloneCatalog;
import io.deltaclone.protect.drop.Drops;
import io.deltaclone.protect.entry.BranchEntry;
import io.deltaclone.protect.registry.Registry;
import io.deltaclone.storage.StoragePath;
import io.deltaclone.storage.TableFolders;
import io.trino.spi.connector.ConnectorSession;

import java.util.Optional;
import java.util.Set;

/**
 * Catches up with what other engines have done to the tables of branches.
 *
 * @param dropsOrphans whether a branch goes once its table has
 */
record BranchUpkeep(Call call, CloneCatalog catalog, FolderUsers users, boolean dropsOrphans)
{
    void maintain(BranchEntry entry)
    {
        ConnectorSession session = call.session();
        Optional<CatalogTable> table = findTable(entry);
        if (table.isPresent()) {
            if (CloneRights.allowed(() -> call.rights().checkCanRewrite(table.get().name()))) {
                new BranchNames(session, catalog, call.checkCancelled()).follow(table.get(), entry);
            }
        }
        else if (dropsOrphans && CloneRights.allowed(() -> call.rights().checkCanDrop(entry.table().inCatalog())) && isTableGone(entry)) {
            new Drops(session, catalog, call.checkCancelled())
                    .dropFor(orphaned(entry), entry.in(entry.table().inCatalog()), Optional.empty());
        }
    }

    private Optional<CatalogTable> findTable(BranchEntry entry)
    {
        ConnectorSession session = call.session();
        Branches branches = catalog.tables().branches();
        return Optional.of(entry.table().inCatalog())
                .filter(name -> catalog.tables().standsFor(session, name, entry.tableLocation()))
                .or(() -> users.find(entry.tableLocation(), session.getStart()))
                .flatMap(name -> branches.findTable(session, name))
                .filter(table -> branches.find(session, table, entry.name())
                        .map(BranchEntry::tableId).equals(Optional.of(entry.tableId())));
    }

    // A table that has only lost its name can be registered or undropped, and then has its branches again.
    private boolean isTableGone(BranchEntry entry)
    {
        ConnectorSession session = call.session();
        Registry registry = catalog.registry(session);
        StoragePath folder = entry.tableLocation();
        if (!registry.dropsAt(folder).isEmpty()) {
            return false;
        }
        return registry.log(folder).findLatest()
                .map(found -> entry.mayTell(found) && !entry.isOf(found))
                .orElseGet(() -> new ClaimUpkeep(session, catalog, users).isMounted(folder, Set.of(entry.table())));
    }

    private Drops.Cause orphaned(BranchEntry entry)
    {
        return new Drops.Cause()
        {
            @Override
            public String operation()
            {
                return "orphan";
            }

            @Override
            public boolean applies()
            {
                return isTableGone(entry);
            }

            @Override
            public boolean mayHoldOnlyCopy()
            {
                return TableFolders.mayHoldTable(catalog.storage(call.session()), entry.location());
            }
        };
    }
}
