package io.deltaclone.protect;

import io.deltaclone.format.delta.Snapshot;
import io.deltaclone.storage.RealPaths;
import io.deltaclone.storage.StoragePath;
import io.deltaclone.storage.TableFolders;

import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/**
 * Finds where a table's data has gone.
 */
public final class Descendants
{
    private Descendants() {}

    /**
     * The entries of its clones and of theirs, unless their logs are known to be gone.
     */
    public static List<CloneEntry> of(Snapshot table, List<Registry> registries)
    {
        Map<StoragePath, CloneEntry> found = new LinkedHashMap<>();
        for (Registry registry : registries) {
            RealPaths realPaths = new RealPaths(registry.storage());
            registry.clones().all().values().stream()
                    .filter(entry -> !entry.location().equals(table.root()))
                    // Another engine's clone names no ancestors
                    .filter(entry -> entry.ancestors().contains(table.tableId()) || entry.borrowsFrom().stream().anyMatch(folder -> realPaths.overlap(folder, table.root())))
                    .filter(entry -> !registry.isKnownEmpty(TableFolders.logFolder(entry.location())))
                    .forEach(entry -> found.merge(entry.location(), entry, CloneEntry::mergedWith));
        }
        return List.copyOf(found.values());
    }
}
