package io.deltaclone.operation.source.iceberg;

import io.deltaclone.format.iceberg.FileColumns;
import io.deltaclone.format.iceberg.IcebergSnapshot;
import io.deltaclone.format.parquet.ParquetFailures;
import io.deltaclone.format.parquet.ParquetFile;
import io.deltaclone.format.parquet.ParquetFiles;
import io.deltaclone.job.work.FooterFetch;
import io.deltaclone.job.work.FooterFetch.Decoder;
import io.deltaclone.job.work.Runner;
import io.deltaclone.storage.Storage;
import io.deltaclone.storage.StoragePath;
import io.deltaclone.table.file.FileKey;
import io.deltaclone.table.file.FileKeySet;
import org.apache.iceberg.FileScanTask;
import org.apache.iceberg.mapping.NameMapping;

import java.util.HashMap;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.concurrent.Callable;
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

    public record Fetch(Storage storage)
            implements FooterFetch
    {
        @Override
        public <R> R reading(StoragePath file, Callable<R> step)
        {
            try {
                return step.call();
            }
            catch (Exception e) {
                throw ParquetFailures.describe(file.toString(), e);
            }
        }
    }

    /**
     * @param check is given each file that is read
     */
    static Footers read(
            IcebergSnapshot source,
            Predicate<FileScanTask> wanted,
            ParquetFiles parquet,
            Runner runner,
            BiConsumer<FileScanTask, FileColumns> check)
    {
        Footers footers = new Footers();
        Optional<NameMapping> mapping = FileColumns.nameMapping(source.table());
        Decoder<FileScanTask, FileColumns> decoder = (task, footer) -> {
            try (ParquetFile file = parquet.open(footer, newSimpleAggregatedMemoryContext())) {
                return FileColumns.of(source, mapping, task.file().location(), file);
            }
        };
        try (Stream<FileScanTask> tasks = source.tasks(false)) {
            new Fetch(source.table().storage()).forEach(
                    runner,
                    tasks.filter(wanted),
                    task -> new FooterFetch.File(source.table().resolve(task.file().location()), OptionalLong.empty()),
                    decoder,
                    (task, columns) -> {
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
