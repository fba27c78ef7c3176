package io.deltaclone.protect.drop;

import io.deltaclone.error.Failures;
import io.deltaclone.storage.Storage;
import io.deltaclone.storage.StoragePath;
import io.deltaclone.storage.StoredFile;
import io.deltaclone.storage.TableFolders;
import io.deltaclone.table.action.ChangeFile;
import io.deltaclone.table.file.CopyNames;
import io.deltaclone.table.lineage.SourceFormat;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/**
 * Recognises the files that a job writes into its target's folder.
 */
public final class JobFiles
{
    private static final Pattern ICEBERG = Pattern.compile(
            "data/clone-[^/]*|metadata/(clone-[^/]*|snap-[^/]*-clone\\.avro|00000-[^/]*\\.metadata\\.json)");

    private JobFiles() {}

    /**
     * Whether nobody but a job that creates a table there has written to the folder.
     */
    public static boolean areAllIn(Storage storage, StoragePath folder, SourceFormat format)
    {
        try (Stream<StoredFile> files = storage.list(folder)) {
            return files.map(StoredFile::path).allMatch(file -> format == SourceFormat.ICEBERG
                    ? isIceberg(folder, file)
                    : isDelta(folder, file) || TableFolders.logFolder(folder).contains(file));
        }
        catch (IOException | UncheckedIOException e) {
            throw Failures.ofStorage("list", folder, e);
        }
    }

    static boolean isOne(StoragePath folder, StoragePath file)
    {
        return isDelta(folder, file) || isIceberg(folder, file);
    }

    private static boolean isDelta(StoragePath folder, StoragePath file)
    {
        return CopyNames.isCopy(file) && (file.parent().equals(folder) || file.parent().equals(folder.child(ChangeFile.FOLDER)));
    }

    private static boolean isIceberg(StoragePath folder, StoragePath file)
    {
        return ICEBERG.matcher(folder.relativize(file).orElse("")).matches();
    }
}
