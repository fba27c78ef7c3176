package io.deltaclone.operation.source.parquet;

import com.google.common.base.Splitter;
import io.deltaclone.error.Failures;
import io.deltaclone.storage.Storage;
import io.deltaclone.storage.StoragePath;
import io.deltaclone.storage.StoredFile;
import io.trino.spi.TrinoException;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.Iterator;
import java.util.List;
import java.util.function.BiConsumer;
import java.util.function.Predicate;
import java.util.stream.Stream;

import static io.deltaclone.error.DeltaCloneErrorCode.DELTA_CLONE_FILE_MISSING;

/**
 * Finds the files with rows in a folder.
 */
record DataFiles(Storage storage, Runnable checkCancelled)
{
    /**
     * @param wanted is given the names on the way from the folder to each file, the file's own last
     */
    void forEach(StoragePath folder, Predicate<List<String>> wanted, BiConsumer<StoredFile, List<String>> action)
    {
        storage.checkAllowed(folder);
        try (Stream<StoredFile> files = storage.list(folder)) {
            for (Iterator<StoredFile> listing = files.iterator(); listing.hasNext(); ) {
                checkCancelled.run();
                StoredFile listed = listing.next();
                List<String> names = Splitter.on('/').splitToList(folder.relativize(listed.path()).orElse(""));
                if (listed.size() > 0 && !listed.path().name().endsWith("._COPYING_") && wanted.test(names)) {
                    storage.checkAllowed(listed.path());
                    action.accept(behindLink(listed), names);
                }
            }
        }
        catch (IOException | UncheckedIOException e) {
            throw Failures.ofStorage("list", folder, e);
        }
    }

    static boolean isHidden(String name)
    {
        return name.startsWith(".") || name.startsWith("_");
    }

    // A listing gives a link's own time, and does not enter a link to a folder.
    private StoredFile behindLink(StoredFile listed)
            throws IOException
    {
        if (!listed.path().isLocal()) {
            return listed;
        }
        return storage.find(listed.path()).orElseThrow(() -> new TrinoException(DELTA_CLONE_FILE_MISSING, "%s has just been deleted, or is a link that leads to no file. Remove such a link, and run the statement again".formatted(listed.path())));
    }
}
