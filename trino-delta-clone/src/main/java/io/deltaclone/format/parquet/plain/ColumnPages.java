package io.deltaclone.format.parquet.plain;

import com.google.common.io.CountingOutputStream;
import io.airlift.slice.Slice;
import io.trino.parquet.ParquetMetadataConverter;
import io.trino.parquet.writer.ParquetTypeConverter;
import org.apache.parquet.column.ColumnDescriptor;
import org.apache.parquet.column.statistics.Statistics;
import org.apache.parquet.format.ColumnChunk;
import org.apache.parquet.format.ColumnMetaData;
import org.apache.parquet.format.CompressionCodec;
import org.apache.parquet.format.Encoding;

import java.io.IOException;
import java.util.ArrayList;
import java.util.List;

/**
 * One leaf's pages in a row group that is not yet written.
 */
final class ColumnPages
{
    private final ColumnDescriptor column;
    private final Statistics<?> statistics;
    private final List<Slice> pages = new ArrayList<>();
    private boolean bounded = true;
    private long values;
    private long uncompressedSize;

    ColumnPages(ColumnDescriptor column)
    {
        this.column = column;
        this.statistics = Statistics.createStats(column.getPrimitiveType());
    }

    void add(EncodedPage page)
    {
        pages.add(page.bytes());
        values += page.values();
        uncompressedSize += page.uncompressedSize();
        statistics.mergeStatistics(page.statistics());
        bounded &= page.statistics().hasNonNullValue() || page.statistics().getNumNulls() == page.values();
    }

    ColumnChunk writeTo(CountingOutputStream output)
            throws IOException
    {
        long start = output.getCount();
        for (Slice page : pages) {
            output.write(page.byteArray(), page.byteArrayOffset(), page.length());
        }
        ColumnMetaData metadata = new ColumnMetaData(
                ParquetTypeConverter.getType(column.getPrimitiveType().getPrimitiveTypeName()),
                List.of(Encoding.PLAIN, Encoding.RLE),
                List.of(column.getPath()),
                CompressionCodec.SNAPPY,
                values,
                uncompressedSize,
                output.getCount() - start,
                start);
        Statistics<?> known = bounded ? statistics : Statistics.getBuilderForReading(column.getPrimitiveType()).withNumNulls(statistics.getNumNulls()).build();
        return new ColumnChunk(0).setMeta_data(metadata.setStatistics(ParquetMetadataConverter.toParquetStatistics(known, Integer.MAX_VALUE)));
    }
}
