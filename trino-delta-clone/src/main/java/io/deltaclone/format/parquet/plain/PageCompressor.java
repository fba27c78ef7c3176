package io.deltaclone.format.parquet.plain;

import io.airlift.compress.v3.snappy.SnappyCompressor;
import io.airlift.slice.DynamicSliceOutput;
import io.airlift.slice.Slice;
import org.apache.parquet.column.statistics.Statistics;
import org.apache.parquet.format.DataPageHeader;
import org.apache.parquet.format.Encoding;
import org.apache.parquet.format.PageHeader;
import org.apache.parquet.format.PageType;
import org.apache.parquet.format.Util;

import java.io.IOException;

/**
 * Makes data pages, with Snappy and in buffers that it keeps. Not thread-safe.
 */
public final class PageCompressor
{
    private static final int HEADER_BYTES = 32;

    private final SnappyCompressor snappy = SnappyCompressor.create();
    private final DynamicSliceOutput content = new DynamicSliceOutput(0);
    private byte[] compressed = new byte[0];

    EncodedPage compress(int values, Statistics<?> statistics, Slice repetitions, Slice definitions, Slice plainValues)
            throws IOException
    {
        content.reset();
        Slice plain = content.appendBytes(repetitions).appendBytes(definitions).appendBytes(plainValues).slice();
        int room = snappy.maxCompressedLength(plain.length());
        if (compressed.length < room) {
            compressed = new byte[room + room / 4];
        }
        int size = snappy.compress(plain.byteArray(), plain.byteArrayOffset(), plain.length(), compressed, 0, compressed.length);

        DynamicSliceOutput page = new DynamicSliceOutput(HEADER_BYTES + size);
        Util.writePageHeader(new PageHeader(PageType.DATA_PAGE, plain.length(), size).setData_page_header(new DataPageHeader(values, Encoding.PLAIN, Encoding.RLE, Encoding.RLE)), page);
        int headerSize = page.size();
        return new EncodedPage(page.appendBytes(compressed, 0, size).slice(), headerSize + plain.length(), values, statistics);
    }
}
