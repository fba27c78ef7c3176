package io.deltaclone.protect;

import io.deltaclone.error.Failures;
import io.deltaclone.protect.registry.Registry;
import io.deltaclone.storage.RealPaths;
import io.deltaclone.storage.Storage;
import io.deltaclone.storage.StoragePath;
import io.deltaclone.storage.StoredFile;
import io.deltaclone.storage.TableFolders;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.HashSet;
import java.util.Set;
import java.util.stream.Stream;

/**
 * Finds the other tables and the registries that have come to lie inside a table's folder, as when another engine made them there.
 */
final class Enclaves
{
    private Enclaves() {}

    static Set<StoragePath> find(Storage storage, StoragePath folder, Set<StoragePath> registries)
    {
        RealPaths realPaths = new RealPaths(storage);
        StoragePath real = realPaths.of(folder);
        Set<StoragePath> enclaves = new HashSet<>();
        for (StoragePath registry : registries) {
            StoragePath realRegistry = realPaths.of(registry);
            if (real.contains(realRegistry)) {
                enclaves.add(real.relativize(realRegistry).map(folder::child).orElse(folder));
            }
        }
        try (Stream<StoredFile> files = storage.list(folder)) {
            files.map(StoredFile::path).forEach(file -> {
                TableFolders.tableDescribedBy(file).filter(table -> folder.relativize(table).isPresent()).ifPresent(enclaves::add);
                Registry.markedBy(file).filter(folder::contains).ifPresent(enclaves::add);
            });
        }
        catch (IOException | UncheckedIOException e) {
            throw Failures.ofStorage("list", folder, e);
        }
        return enclaves;
    }
}
