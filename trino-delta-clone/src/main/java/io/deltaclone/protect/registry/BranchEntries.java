package io.deltaclone.protect.registry;

import io.deltaclone.error.Failures;
import io.deltaclone.protect.entry.BranchEntry;
import io.deltaclone.protect.entry.Keys;
import io.deltaclone.storage.Storage;
import io.deltaclone.storage.StoragePath;

import java.util.List;
import java.util.Optional;

/**
 * The entries of branches, a folder for each table. So a table's branches take one listing, however many others there are.
 */
public final class BranchEntries
{
    private final EntryFolder<BranchEntry> entries;

    BranchEntries(Storage storage, StoragePath folder)
    {
        this.entries = new EntryFolder<>(storage, folder, BranchEntry.class);
    }

    public EntryFolder<BranchEntry> all()
    {
        return entries;
    }

    /**
     * Those of every table that has lain in a folder.
     */
    public List<BranchEntry> of(StoragePath table)
    {
        return List.copyOf(entries.read(entries.keys(Keys.of(table))).values());
    }

    /**
     * At most one for each table that has lain in the folder.
     */
    public List<BranchEntry> named(StoragePath table, String branch)
    {
        List<String> keys = entries.keys(Keys.of(table)).stream().filter(key -> key.startsWith(prefix(table, branch))).toList();
        return List.copyOf(entries.read(keys).values());
    }

    /**
     * The entry as it is now, unless its name has since been dropped or given to another branch.
     */
    public Optional<BranchEntry> current(BranchEntry entry)
    {
        return entries.find(keyOf(entry)).filter(found -> found.location().equals(entry.location()));
    }

    public void put(BranchEntry entry)
    {
        entries.put(keyOf(entry), entry);
    }

    public void delete(BranchEntry entry)
    {
        entries.delete(keyOf(entry));
        Failures.tolerate("delete the empty folder of", entry.table(), () -> entries.deleteIfEmpty(Keys.of(entry.tableLocation())));
    }

    private static String keyOf(BranchEntry entry)
    {
        return prefix(entry.tableLocation(), entry.name()) + "-" + Keys.of(entry.tableId());
    }

    private static String prefix(StoragePath table, String branch)
    {
        return Keys.of(table) + "/" + Keys.of(branch);
    }
}
