package io.deltaclone.operation.purge;

import com.google.common.collect.ImmutableList;
import com.google.inject.Inject;
import io.airlift.units.DataSize;
import io.deltaclone.format.delta.Snapshot;
import io.deltaclone.format.parquet.ParquetFailures;
import io.deltaclone.format.parquet.ParquetFile;
import io.deltaclone.format.parquet.ParquetFiles;
import io.deltaclone.job.copy.FileWork;
import io.deltaclone.storage.StoragePath;
import io.deltaclone.table.action.AddFile;
import io.deltaclone.table.definition.TableDefinition;
import io.deltaclone.table.file.FileKey;
import io.deltaclone.table.file.FileKeySet;
import io.deltaclone.table.file.Lenders;
import io.deltaclone.table.schema.DeltaField;
import io.deltaclone.write.common.WriteTarget;
import io.trino.parquet.ParquetReaderOptions;

import java.io.IOException;
import java.util.List;
import java.util.regex.Pattern;
import java.util.stream.Stream;

import static io.trino.memory.context.AggregatedMemoryContext.newSimpleAggregatedMemoryContext;

/**
 * Finds the live files that a purge has to rewrite: those that are borrowed, or hold more than the table shows.
 */
public record FileInspector(ParquetFiles parquet, FileWork fileWork)
{
    private static final Pattern WIDE_BOUNDS = Pattern.compile("\"tightBounds\"\\s*:\\s*false");

    @Inject
    public FileInspector {}

    /**
     * @param files with their statistics as logged
     */
    FileKeySet toRewrite(Snapshot table, Stream<AddFile> files, Runnable checkCancelled)
    {
        TableDefinition definition = table.definition();
        List<DeltaField> columns = ImmutableList.<DeltaField>builder()
                .addAll(WriteTarget.of(table).storesPartitionColumns() ? definition.schema().fields() : definition.dataFields())
                .addAll(WriteTarget.rowTrackingFields(definition))
                .build();
        FileKeySet found = new FileKeySet();
        fileWork.forEach(files, checkCancelled, add -> {
            StoragePath path = table.root().resolveUri(add.path());
            if (add.deletionVector().isPresent()
                    || Lenders.isBorrowed(table.root(), path)
                    || add.stats().filter(stats -> WIDE_BOUNDS.matcher(stats.toStringUtf8()).find()).isPresent()
                    || !storesOnly(table, path, columns)) {
                synchronized (found) {
                    found.add(FileKey.ofDataFile(table.root(), add));
                }
            }
        });
        return found;
    }

    // Only the footer can tell: the log keeps no record of dropped columns, and a clone's files may have columns that it never had.
    private boolean storesOnly(Snapshot table, StoragePath path, List<DeltaField> columns)
    {
        table.storage().checkAllowed(path);
        // Otherwise a small file would be fetched whole
        ParquetReaderOptions options = ParquetReaderOptions.builder(parquet.options()).withSmallFileThreshold(DataSize.ofBytes(0)).build();
        try (ParquetFile file = parquet.open(table.storage().inputFile(path), newSimpleAggregatedMemoryContext(), options)) {
            return file.storesOnly(columns, table.definition().mapping());
        }
        catch (IOException e) {
            throw ParquetFailures.describe(path.toString(), e);
        }
    }
}
