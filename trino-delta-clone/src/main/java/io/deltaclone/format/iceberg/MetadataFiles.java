package io.deltaclone.format.iceberg;

import io.deltaclone.storage.Storage;
import io.deltaclone.storage.StoragePath;
import io.deltaclone.storage.StoredFile;
import io.deltaclone.storage.TableFolders;
import io.deltaclone.table.file.StoredFiles;
import io.trino.spi.TrinoException;
import org.apache.iceberg.Snapshot;

import java.util.List;
import java.util.Optional;
import java.util.TreeMap;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;

import static com.google.common.collect.ImmutableList.toImmutableList;
import static java.util.Comparator.comparing;
import static java.util.UUID.randomUUID;
import static java.util.stream.Collectors.groupingBy;

/**
 * The names of a table's metadata files, by which the latest is found without a catalog.
 */
public final class MetadataFiles
{
    private static final String FOLDER = "metadata";
    private static final Pattern NUMBERED = Pattern.compile("v?(\\d{1,9})[-.].*");

    private MetadataFiles() {}

    public static StoragePath folderOf(StoragePath table)
    {
        return table.child(FOLDER);
    }

    /**
     * The files with the highest number; more than one if a writer has lost a race and left its file behind.
     *
     * @param folder a table's folder, or its metadata folder
     */
    public static List<StoragePath> latest(Storage storage, StoragePath folder)
    {
        List<StoragePath> latest = latestIn(storage, folderOf(folder));
        return latest.isEmpty() && folder.name().equals(FOLDER) ? latestIn(storage, folder) : latest;
    }

    /**
     * Whether the folder's metadata files are only what a catalog's purge has left: those that were too old for the table's log of them.
     * The snapshots that they name are gone. False in doubt.
     */
    public static boolean areLeftovers(Storage storage, StoragePath table)
    {
        try {
            // The latest file may never have been committed
            List<StoragePath> files = newestFirst(storage, folderOf(table)).stream().limit(2).flatMap(List::stream).toList();
            return !files.isEmpty() && files.stream()
                    .map(file -> IcebergTable.read(storage, file.toString()))
                    .allMatch(MetadataFiles::hasLostAllSnapshots);
        }
        catch (TrinoException _) {
            return false;
        }
    }

    private static boolean hasLostAllSnapshots(IcebergTable table)
    {
        return !table.metadata().snapshots().isEmpty() && table.metadata().snapshots().stream()
                .map(Snapshot::manifestListLocation)
                .allMatch(list -> list != null && !StoredFiles.exists(table.storage(), table.resolve(list)));
    }

    static String nameAfter(Optional<StoragePath> previous)
    {
        return "%05d-%s.metadata.json".formatted(previous.map(MetadataFiles::number).orElse(-1) + 1, randomUUID());
    }

    private static List<StoragePath> latestIn(Storage storage, StoragePath folder)
    {
        return newestFirst(storage, folder).stream().findFirst().orElse(List.of());
    }

    /**
     * The files of each number in a metadata folder.
     */
    static List<List<StoragePath>> newestFirst(Storage storage, StoragePath folder)
    {
        return IcebergFailures.guard(folder, () -> {
            try (Stream<StoredFile> files = storage.list(folder)) {
                return List.copyOf(files.map(StoredFile::path)
                        .filter(file -> TableFolders.isIcebergMetadata(file) && file.parent().equals(folder))
                        .sorted(comparing(StoragePath::name))
                        .collect(groupingBy(MetadataFiles::number, TreeMap::new, toImmutableList()))
                        .descendingMap()
                        .values());
            }
        });
    }

    private static int number(StoragePath file)
    {
        Matcher name = NUMBERED.matcher(file.name());
        return name.matches() ? Integer.parseInt(name.group(1)) : -1;
    }
}
