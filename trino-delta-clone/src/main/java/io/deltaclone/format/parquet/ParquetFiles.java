package io.deltaclone.format.parquet;

import com.google.common.primitives.Bytes;
import com.google.inject.Inject;
import io.airlift.slice.Slice;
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

import java.io.IOException;
import java.util.function.IntConsumer;

import static io.deltaclone.format.parquet.StoredFooter.MAGIC;
import static io.trino.plugin.base.util.Closables.closeAllSuppress;
import static java.nio.charset.StandardCharsets.US_ASCII;

/**
 * Opens Parquet files with the catalog's {@code parquet.*} settings.
 */
public final class ParquetFiles
{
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
            StoredFooter footer = StoredFooter.decode(MetadataReader.readFooterBytes(source, options), source.getId());
            return new ParquetFooter(footer.whole(source.getId()));
        }
    }

    /**
     * A file that has just this one's footer.
     */
    public byte[] withoutRows(TrinoInputFile file)
            throws IOException
    {
        try (ParquetDataSource source = new TrinoParquetDataSource(file, options, stats)) {
            return Bytes.concat(MAGIC.getBytes(US_ASCII), MetadataReader.readFooterBytes(source, options).getBytes());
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
        return open(file, memory, options, _ -> {});
    }

    /**
     * @param beforeDecoding is told the footer's size in the file, a small part of what it takes once decoded
     */
    public ParquetFile open(TrinoInputFile file, AggregatedMemoryContext memory, ParquetReaderOptions options, IntConsumer beforeDecoding)
            throws IOException
    {
        ParquetDataSource source = file.length() <= options.getSmallFileThreshold().toBytes()
                ? new MemoryParquetDataSource(file, memory, stats)
                : new TrinoParquetDataSource(file, options, stats);
        try {
            Slice tail = MetadataReader.readFooterBytes(source, options);
            beforeDecoding.accept(tail.length());
            StoredFooter footer = StoredFooter.decode(tail, source.getId());
            // A small file is fetched from its end, so too short a length would shift every offset
            if (source instanceof MemoryParquetDataSource && !source.readFully(0, MAGIC.length()).toStringAscii().equals(MAGIC)) {
                throw new ParquetCorruptionException(source.getId(), "The file does not start with %s", MAGIC);
            }
            ParquetMetadata metadata = StoredNames.protect(footer.metadata(), source.getId());
            return new ParquetFile(source, new StoredFooter(metadata, footer.misfits()), options, memory);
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
}
