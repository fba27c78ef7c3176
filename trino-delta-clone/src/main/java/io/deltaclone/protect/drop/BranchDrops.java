package io.deltaclone.protect.drop;

import io.airlift.log.Logger;
import io.deltaclone.catalog.CatalogTable;
import io.deltaclone.protect.CloneCatalog;
import io.deltaclone.protect.entry.BranchEntry;
import io.deltaclone.protect.entry.DroppedTable;
import io.deltaclone.protect.registry.Registry;
import io.deltaclone.storage.TableFolders;
import io.trino.spi.connector.TableNotFoundException;

import java.time.Duration;
import java.time.Instant;
import java.util.List;

import static java.util.Comparator.comparing;

/**
 * Drops the branches of a table that has been dropped for good.
 */
record BranchDrops(Drops drops)
{
    private static final Logger log = Logger.get(BranchDrops.class);

    void dropAllOf(CatalogTable table)
    {
        if (table.isBranch()) {
            return;
        }
        Registry registry = drops.catalog().registry(drops.session());
        // A branch may borrow from an older one, whose files could otherwise not go at once
        List<BranchEntry> newestFirst = registry.branches().of(table.location()).stream()
                .filter(entry -> table.managed()
                        || (entry.table().equals(drops.catalog().qualify(table.name())) && !hasTableStill(entry)))
                .sorted(comparing(BranchEntry::createdAt).reversed())
                .toList();
        for (BranchEntry entry : newestFirst) {
            // Whoever drops an external table expects to lose no file
            boolean keep = !table.managed() && TableFolders.holdsData(registry.storage(), entry.location());
            try {
                drops.drop(entry.in(table.name()), keep ? Drops.GRACE : Duration.ZERO);
            }
            catch (TableNotFoundException e) {
                log.debug("%s was dropped by another statement", e.getTableName());
            }
        }
    }

    // Several external tables may share a folder, and one that has been dropped may yet be undropped.
    private boolean hasTableStill(BranchEntry entry)
    {
        CloneCatalog catalog = drops.catalog();
        return catalog.registry(drops.session()).dropsAt(entry.tableLocation()).stream().anyMatch(DroppedTable::isWithinRetention)
                || catalog.folderUsers(drops.session()).find(entry.tableLocation(), Instant.now()).isPresent();
    }
}
