package io.deltaclone.format.parquet;

import com.google.common.collect.ListMultimap;
import com.google.common.io.CountingInputStream;
import io.airlift.slice.Slice;
import io.airlift.slice.Slices;
import io.trino.memory.context.AggregatedMemoryContext;
import io.trino.memory.context.LocalMemoryContext;
import io.trino.parquet.ChunkReader;
import io.trino.parquet.DiskRange;
import io.trino.parquet.ParquetDataSource;
import io.trino.parquet.ParquetDataSourceId;
import io.trino.parquet.reader.ChunkedInputStream;
import io.trino.spi.metrics.Metrics;
import org.apache.parquet.format.CompressionCodec;
import org.apache.parquet.format.DataPageHeaderV2;
import org.apache.parquet.format.PageHeader;
import org.apache.parquet.format.Util;

import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.util.AbstractCollection;
import java.util.HashMap;
import java.util.Iterator;
import java.util.Map;
import java.util.NavigableMap;

import static com.google.common.base.Preconditions.checkArgument;
import static java.util.Objects.requireNonNull;

/**
 * Shows Trino's reader, which takes no further codecs, the column chunks in one of {@link PageCodecs} as uncompressed ones.
 * Pages are decompressed one at a time, as the reader comes to them.
 *
 * @param codecs of the chunks that will be read, by their offset in the file
 */
record DecompressingSource(ParquetDataSource file, NavigableMap<Long, CompressionCodec> codecs, long maxPageBytes)
        implements ParquetDataSource
{
    @Override
    public <K> Map<K, ChunkedInputStream> planRead(ListMultimap<K, DiskRange> ranges, AggregatedMemoryContext memory)
    {
        Map<K, ChunkedInputStream> chunks = new HashMap<>(file.planRead(ranges, memory));
        chunks.replaceAll((key, stored) -> {
            CompressionCodec codec = requireNonNull(codecs.floorEntry(ranges.get(key).getFirst().offset())).getValue();
            if (!PageCodecs.CODECS.contains(codec)) {
                return stored;
            }
            long length = ranges.get(key).stream().mapToLong(DiskRange::length).sum();
            return new ChunkedInputStream(new Pages(stored, length, codec, memory.newLocalMemoryContext("decompressed page")));
        });
        return chunks;
    }

    @Override
    public ParquetDataSourceId getId()
    {
        return file.getId();
    }

    @Override
    public long getReadBytes()
    {
        return file.getReadBytes();
    }

    @Override
    public long getReadTimeNanos()
    {
        return file.getReadTimeNanos();
    }

    @Override
    public long getEstimatedSize()
    {
        return file.getEstimatedSize();
    }

    @Override
    public Slice readTail(int length)
            throws IOException
    {
        return file.readTail(length);
    }

    @Override
    public Slice readFully(long position, int length)
            throws IOException
    {
        return file.readFully(position, length);
    }

    @Override
    public Metrics getMetrics()
    {
        return file.getMetrics();
    }

    /**
     * The pages that are left of one chunk. Their number is not known ahead, so this is every element of itself: each read gives the next.
     */
    private final class Pages
            extends AbstractCollection<ChunkReader>
            implements ChunkReader
    {
        private final ChunkedInputStream stored;
        private final CompressionCodec codec;
        private final LocalMemoryContext memory;
        private long remainingBytes;
        private boolean holdsPage;

        Pages(ChunkedInputStream stored, long length, CompressionCodec codec, LocalMemoryContext memory)
        {
            this.stored = stored;
            this.remainingBytes = length;
            this.codec = codec;
            this.memory = memory;
        }

        @Override
        public int size()
        {
            return remainingBytes > 0 ? 1 : 0;
        }

        @Override
        public Iterator<ChunkReader> iterator()
        {
            return new Iterator<>()
            {
                @Override
                public boolean hasNext()
                {
                    return remainingBytes > 0;
                }

                @Override
                public ChunkReader next()
                {
                    return Pages.this;
                }
            };
        }

        @Override
        public long getDiskOffset()
        {
            throw new UnsupportedOperationException("A decompressed page has no place in the file");
        }

        @Override
        public Slice read()
                throws IOException
        {
            CountingInputStream headerBytes = new CountingInputStream(stored);
            PageHeader header = Util.readPageHeader(headerBytes);
            int size = header.getUncompressed_page_size();
            remainingBytes -= headerBytes.getCount() + header.getCompressed_page_size();
            checkArgument(remainingBytes >= 0, "a page reaches past the end of its column");
            checkArgument(size <= maxPageBytes, "a page of %s bytes exceeds maximum allowed size %s", size, maxPageBytes);
            Slice input = stored.getSlice(header.getCompressed_page_size());

            ByteArrayOutputStream newHeader = new ByteArrayOutputStream();
            Util.writePageHeader(header.setCompressed_page_size(size), newHeader);
            Slice page = Slices.allocate(newHeader.size() + size);
            memory.setBytes(page.length());
            holdsPage = true;
            page.setBytes(0, newHeader.toByteArray());
            int plain = plainBytes(header);
            page.setBytes(newHeader.size(), input, 0, plain);
            Slice values = page.slice(newHeader.size() + plain, size - plain);
            PageCodecs.decompress(getId(), codec, input.slice(plain, input.length() - plain), values);
            return page;
        }

        // A page of the second version never compresses its levels, and need not compress its values.
        private static int plainBytes(PageHeader page)
        {
            DataPageHeaderV2 header = page.getData_page_header_v2();
            if (header == null) {
                return 0;
            }
            return header.isIs_compressed()
                    ? header.getRepetition_levels_byte_length() + header.getDefinition_levels_byte_length()
                    : page.getUncompressed_page_size();
        }

        // The stream frees each page that it has read. It frees one unread only when it is closed.
        @Override
        public void free()
        {
            if (!holdsPage || remainingBytes <= 0) {
                remainingBytes = 0;
                stored.close();
            }
            holdsPage = false;
            memory.setBytes(0);
        }
    }
}
