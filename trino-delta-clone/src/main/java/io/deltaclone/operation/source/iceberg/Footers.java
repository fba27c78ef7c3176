package io.deltaclone.operation.source.iceberg;

import io.airlift.units.DataSize;
import io.deltaclone.format.iceberg.FileColumns;
import io.deltaclone.format.iceberg.IcebergFailures;
import io.deltaclone.format.iceberg.IcebergSnapshot;
import io.deltaclone.format.parquet.ParquetFile;
import io.deltaclone.format.parquet.ParquetFiles;
import io.deltaclone.job.copy.FileWork;
import io.deltaclone.table.file.FileKey;
import io.deltaclone.table.file.FileKeySet;
import io.trino.filesystem.TrinoInputFile;
import io.trino.parquet.ParquetReaderOptions;
import org.apache.iceberg.FileScanTask;
import org.apache.iceberg.mapping.NameMapping;

import java.util.HashMap;
import java.util.Map;
import java.util.Optional;
import java.util.function.BiConsumer;
import java.util.function.Predicate;
import java.util.stream.Stream;

import static io.trino.memory.context.AggregatedMemoryContext.newSimpleAggregatedMemoryContext;

/**
 * What the footers of a snapshot's data files say about their columns. A manifest can't tell: its metrics may cover a column that the
 * file lacks, and it has neither names nor word of missing ids. The heap has 16 bytes a file.
 */
final class Footers
{
    private final Map<FileColumns, FileKeySet> files = new HashMap<>();
    private final Map<FileColumns, Long> bytes = new HashMap<>();

    private Footers() {}

    /**
     * @param check is given each file that is read
     */
    static Footers read(
            IcebergSnapshot source,
            Predicate<FileScanTask> wanted,
            ParquetFiles parquet,
            FileWork fileWork,
            Runnable checkCancelled,
            BiConsumer<FileScanTask, FileColumns> check)
    {
        Footers footers = new Footers();
        Optional<NameMapping> mapping = FileColumns.nameMapping(source.table());
        // Otherwise a small file would be fetched whole
        ParquetReaderOptions options = ParquetReaderOptions.builder(parquet.options()).withSmallFileThreshold(DataSize.ofBytes(0)).build();
        try (Stream<FileScanTask> tasks = source.tasks(false)) {
            fileWork.forEach(tasks.filter(wanted), checkCancelled, task -> {
                String location = task.file().location();
                FileColumns columns = IcebergFailures.guard(location, () -> {
                    TrinoInputFile input = source.table().storage().inputFile(source.table().resolve(location));
                    try (ParquetFile file = parquet.open(input, newSimpleAggregatedMemoryContext(), options)) {
                        return FileColumns.of(source, mapping, location, file);
                    }
                });
                check.accept(task, columns);
                footers.add(task, columns);
            });
        }
        return footers;
    }

    /**
     * How much data is stored in each way.
     */
    Map<FileColumns, Long> bytes()
    {
        return bytes;
    }

    /**
     * Empty for a file that was not read.
     */
    Optional<FileColumns> of(FileScanTask task)
    {
        FileKey key = FileKey.ofText(task.file().location());
        return files.entrySet().stream().filter(entry -> entry.getValue().contains(key)).map(Map.Entry::getKey).findFirst();
    }

    private synchronized void add(FileScanTask task, FileColumns columns)
    {
        files.computeIfAbsent(columns, _ -> new FileKeySet()).add(FileKey.ofText(task.file().location()));
        bytes.merge(columns, task.file().fileSizeInBytes(), Long::sum);
    }
}
