package io.deltaclone.write.file;

import io.deltaclone.format.parquet.writer.ParquetFileWriter;
import io.deltaclone.storage.UriCodec;
import io.deltaclone.table.definition.TableDefinition;
import io.deltaclone.table.definition.VoidColumns;
import io.deltaclone.write.common.FileOptions;
import io.deltaclone.write.common.Fragment;
import io.deltaclone.write.common.Fragment.FeedFile;
import io.deltaclone.write.common.Fragment.WrittenFile;
import io.deltaclone.write.statistics.StatisticsCollector;
import io.trino.spi.Page;
import org.jspecify.annotations.Nullable;

import java.io.IOException;
import java.util.Map;

/**
 * One Parquet file of one partition, while it is being written.
 */
final class OpenFile
{
    private final FileLayout layout;
    private final Map<String, @Nullable String> partitionValues;
    private final String name;
    private final NewFile output;
    private final ParquetFileWriter writer;
    private final StatisticsCollector statistics;

    OpenFile(NewFiles files, FileLayout layout, FileOptions options, StatisticsCollector statistics, Map<String, @Nullable String> partitionValues)
    {
        TableDefinition table = files.target().definition();
        VoidColumns.checkStorable(table);
        this.layout = layout;
        this.statistics = statistics;
        this.partitionValues = partitionValues;
        this.name = layout.fileName(PartitionFolders.folder(table, partitionValues), files.target().id().newFileId(), options.compression());
        this.output = files.start(name);
        this.writer = ParquetFileWriter.create(output, layout.schema(), table.mapping(), options.parquet(), options.compression().codec());
    }

    void write(Page page)
            throws IOException
    {
        writer.write(layout.storedColumns(page));
        if (!layout.isChangeFeed()) {
            statistics.add(page);
        }
    }

    long size()
    {
        return writer.writtenBytes();
    }

    long retainedBytes()
    {
        return writer.retainedBytes();
    }

    Fragment publish()
            throws IOException
    {
        writer.close();
        output.publish();
        String path = UriCodec.encode(name);
        if (layout.isChangeFeed()) {
            return new FeedFile(path, partitionValues, size());
        }
        return new WrittenFile(
                path, partitionValues, size(), System.currentTimeMillis(), statistics.rows(), statistics.toJson(), output.checksum());
    }
}
