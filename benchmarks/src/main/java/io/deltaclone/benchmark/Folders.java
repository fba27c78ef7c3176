package io.deltaclone.benchmark;

import com.google.common.io.MoreFiles;
import com.google.common.io.RecursiveDeleteOption;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;

/**
 * The data folder: tables that stay, and this run's scratch folder on the same disk.
 */
final class Folders
{
    private final Path data;
    private final Path scratch;
    private int named;

    Folders(Path data)
            throws IOException
    {
        this.data = Files.createDirectories(data).toRealPath();
        this.scratch = Files.createTempDirectory(this.data, "run-");
    }

    Path data()
    {
        return data;
    }

    /**
     * A path in the scratch folder at which nothing lies yet. Its last part can serve as a table's name.
     */
    Path fresh(String prefix)
    {
        named++;
        return scratch.resolve(prefix + "_" + named);
    }

    void deleteScratch()
    {
        delete(scratch);
    }

    static void delete(Path folder)
    {
        try {
            MoreFiles.deleteRecursively(folder, RecursiveDeleteOption.ALLOW_INSECURE);
        }
        catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }
}
