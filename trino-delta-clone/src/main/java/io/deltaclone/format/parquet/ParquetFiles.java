package io.deltaclone.format.parquet;

import com.google.inject.Inject;
import io.trino.filesystem.TrinoInputFile;
import io.trino.memory.context.AggregatedMemoryContext;
import io.trino.parquet.ParquetCorruptionException;
import io.trino.parquet.ParquetDataSource;
import io.trino.parquet.ParquetReaderOptions;
import io.trino.parquet.metadata.ParquetMetadata;
import io.trino.parquet.reader.MetadataReader;
import io.trino.plugin.base.metrics.FileFormatDataSourceStats;
import io.trino.plugin.hive.parquet.MemoryParquetDataSource;
import io.trino.plugin.hive.parquet.ParquetReaderConfig;
import io.trino.plugin.hive.parquet.TrinoParquetDataSource;
import org.apache.parquet.format.ColumnChunk;

import java.io.IOException;
import java.util.Optional;

import static io.trino.plugin.base.util.Closables.closeAllSuppress;

/**
 * Opens Parquet files with the catalog's {@code parquet.*} settings.
 */
public final class ParquetFiles
{
    private static final String MAGIC = "PAR1";

    private final ParquetReaderOptions options;
    private final FileFormatDataSourceStats stats;

    @Inject
    public ParquetFiles(ParquetReaderConfig config, FileFormatDataSourceStats stats)
    {
        this.options = config.toParquetReaderOptions();
        this.stats = stats;
    }

    public ParquetReaderOptions options()
    {
        return options;
    }

    /**
     * Fetches only the end of the file.
     */
    public ParquetFooter readFooter(TrinoInputFile file)
            throws IOException
    {
        try (ParquetDataSource source = new TrinoParquetDataSource(file, options, stats)) {
            return new ParquetFooter(readFooter(source, options));
        }
    }

    /**
     * Shares the footer, which can take hundreds of megabytes once parsed.
     */
    public ParquetFile reopen(TrinoInputFile file, ParquetFile opened, AggregatedMemoryContext memory)
            throws IOException
    {
        return opened.through(new TrinoParquetDataSource(file, options, stats), memory);
    }

    public ParquetFile open(TrinoInputFile file, AggregatedMemoryContext memory)
            throws IOException
    {
        return open(file, memory, options);
    }

    public ParquetFile open(TrinoInputFile file, AggregatedMemoryContext memory, ParquetReaderOptions options)
            throws IOException
    {
        ParquetDataSource source = file.length() <= options.getSmallFileThreshold().toBytes()
                ? new MemoryParquetDataSource(file, memory, stats)
                : new TrinoParquetDataSource(file, options, stats);
        try {
            ParquetMetadata footer = readFooter(source, options);
            // A small file is fetched from its end, so too short a length would shift every offset
            if (source instanceof MemoryParquetDataSource && !source.readFully(0, MAGIC.length()).toStringAscii().equals(MAGIC)) {
                throw new ParquetCorruptionException(source.getId(), "The file does not start with %s", MAGIC);
            }
            return new ParquetFile(source, StoredNames.protect(footer, source.getId()), options, memory);
        }
        catch (IOException e) {
            closeAllSuppress(e, source);
            throw e;
        }
        catch (RuntimeException e) {
            closeAllSuppress(e, source);
            throw ParquetFailures.describe(file.location().toString(), e);
        }
    }

    private static ParquetMetadata readFooter(ParquetDataSource source, ParquetReaderOptions options)
            throws IOException
    {
        ParquetMetadata footer = MetadataReader.readFooter(source, options, Optional.empty(), Optional.empty());
        // The footer's encoding makes this field optional, so damage to it gets past the decoder
        if (!footer.getParquetMetadata().getRow_groups().stream().flatMap(group -> group.getColumns().stream()).allMatch(ColumnChunk::isSetMeta_data)) {
            throw new ParquetCorruptionException(source.getId(), "The footer does not describe every column");
        }
        return footer;
    }
}
