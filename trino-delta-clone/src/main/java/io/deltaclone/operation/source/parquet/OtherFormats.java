package io.deltaclone.operation.source.parquet;

import com.google.common.collect.ImmutableSet;
import io.airlift.log.Logger;
import io.deltaclone.storage.RealPaths;
import io.deltaclone.storage.Storage;
import io.deltaclone.storage.StoragePath;
import io.deltaclone.storage.StoredFile;
import io.trino.spi.TrinoException;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.regex.Pattern;
import java.util.stream.Stream;

import static io.deltaclone.error.DeltaCloneErrorCode.DELTA_CLONE_NOT_PARQUET;

/**
 * Refuses the files of tables that keep some which are no longer, or not yet, part of them. Thread-safe.
 */
final class OtherFormats
{
    private static final Logger log = Logger.get(OtherFormats.class);
    private static final int FILES_TO_SAMPLE = 100;
    private static final List<Format> FORMATS = List.of(
            new Format("a Delta table", Pattern.compile("_delta_log"), Optional.of("_delta_log")),
            new Format("an Iceberg table", Pattern.compile(".*\\.metadata\\.json|snap-\\d+-.*\\.avro|[0-9a-f-]{36}-m\\d+\\.avro"), Optional.of("metadata")),
            new Format("a Hudi table", Pattern.compile("\\.hoodie"), Optional.of(".hoodie")),
            new Format("the output of a Spark stream", Pattern.compile("_spark_metadata"), Optional.of("_spark_metadata")),
            new Format("a transactional Hive table", Pattern.compile("base_\\d{7,}(_v\\d+)?|(delete_)?delta_\\d{7,}_\\d{7,}(_v?\\d+)*"), Optional.empty()));

    /**
     * @param marker the name of a file or folder that gives it away
     * @param folder where, in its table's folder, to look for that
     */
    private record Format(String description, Pattern marker, Optional<String> folder) {}

    private final Storage storage;
    private final Set<StoragePath> checked = ConcurrentHashMap.newKeySet();

    OtherFormats(Storage storage)
    {
        this.storage = storage;
    }

    /**
     * @param name one of the names on the way from the folder to a file
     */
    static void checkName(StoragePath folder, String name)
    {
        for (Format format : FORMATS) {
            if (format.marker().matcher(name).matches()) {
                throw new TrinoException(DELTA_CLONE_NOT_PARQUET, "%s is not a plain folder of Parquet files: %s in it belongs to %s, where not every file counts. Give one table's own folder, or copy the rows with CREATE TABLE AS"
                        .formatted(folder, name, format.description()));
            }
        }
    }

    /**
     * Refuses a folder that is such a table's, or lies in one.
     */
    void checkOutside(StoragePath folder)
    {
        for (StoragePath start : ImmutableSet.of(folder, new RealPaths(storage).of(folder))) {
            for (StoragePath above = start; checked.add(above); above = above.parent()) {
                for (Format format : FORMATS) {
                    if (isTable(above, format)) {
                        throw new TrinoException(DELTA_CLONE_NOT_PARQUET, "The files in %s belong to %s at %s, where not every file counts. Give that table's own folder, or copy the rows with CREATE TABLE AS"
                                .formatted(folder, format.description(), above));
                    }
                }
            }
        }
    }

    private boolean isTable(StoragePath table, Format format)
    {
        if (format.folder().isEmpty()) {
            return false;
        }
        boolean folderIsMarker = format.marker().matcher(format.folder().get()).matches();
        try (Stream<StoredFile> files = storage.list(table.child(format.folder().get()))) {
            return files.limit(FILES_TO_SAMPLE).anyMatch(file -> folderIsMarker || (file.path().parent().parent().equals(table) && format.marker().matcher(file.path().name()).matches()));
        }
        catch (IOException | UncheckedIOException | TrinoException e) {
            // Credentials are often good for one prefix only
            log.debug(e, "Can't tell whether %s is a table", table);
            return false;
        }
    }
}
