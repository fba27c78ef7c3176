package io.deltaclone.format.parquet;

import com.google.common.io.ByteStreams;
import com.google.common.io.CountingInputStream;
import io.airlift.slice.Slice;
import io.trino.filesystem.TrinoInput;
import io.trino.filesystem.TrinoInputFile;
import io.trino.parquet.ParquetDataSourceId;
import io.trino.parquet.ParquetReaderOptions;
import org.apache.parquet.format.ColumnChunk;
import org.apache.parquet.format.ColumnMetaData;
import org.apache.parquet.format.PageHeader;
import org.apache.parquet.format.Util;

import java.io.BufferedInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.util.List;
import java.util.Optional;
import java.util.zip.CRC32;

import static java.util.Comparator.comparingLong;

/**
 * Checks a Parquet file by what it says about itself, and decodes no value.
 */
public final class ParquetCheck
{
    private static final int MAGIC_BYTES = StoredFooter.MAGIC.length();
    private static final int TRAILER_BYTES = Integer.BYTES + MAGIC_BYTES;
    private static final int BUFFER_BYTES = 64 * 1024;

    public enum Pages
    {
        /**
         * Each page has a checksum, and matches it.
         */
        MATCH,
        MISMATCH,
        UNKNOWN,
    }

    private record Chunk(long start, long end) {}

    private final List<Chunk> chunks;

    private ParquetCheck(List<Chunk> chunks)
    {
        this.chunks = chunks;
    }

    /**
     * Empty unless the file starts and ends as Parquet does, and its footer places every column inside it. Only the storage throws.
     */
    public static Optional<ParquetCheck> readFooter(TrinoInputFile file, ParquetReaderOptions options)
            throws IOException
    {
        long size = file.length();
        if (size < MAGIC_BYTES + TRAILER_BYTES) {
            return Optional.empty();
        }
        try (TrinoInput input = file.newInput()) {
            Slice trailer = input.readFully(size - TRAILER_BYTES, TRAILER_BYTES);
            int length = trailer.getInt(0);
            long start = size - TRAILER_BYTES - length;
            if (length <= 0 || start < MAGIC_BYTES || length > options.getMaxFooterReadSize().toBytes()
                    || !isMagic(trailer.slice(Integer.BYTES, MAGIC_BYTES))
                    || !isMagic(input.readFully(0, MAGIC_BYTES))) {
                return Optional.empty();
            }
            return decode(input.readFully(start, length + TRAILER_BYTES), new ParquetDataSourceId(file.location().toString()))
                    .filter(found -> found.stream().allMatch(chunk -> chunk.start() >= MAGIC_BYTES && chunk.end() <= start))
                    .map(ParquetCheck::new);
        }
    }

    private static boolean isMagic(Slice bytes)
    {
        return bytes.toStringAscii().equals(StoredFooter.MAGIC);
    }

    private static Optional<List<Chunk>> decode(Slice tail, ParquetDataSourceId id)
    {
        try {
            return Optional.of(StoredFooter.decode(tail, id).metadata().getParquetMetadata().getRow_groups().stream()
                    .flatMap(group -> group.getColumns().stream())
                    .map(ColumnChunk::getMeta_data)
                    .filter(column -> column.getNum_values() > 0)
                    .map(ParquetCheck::chunk)
                    .sorted(comparingLong(Chunk::start))
                    .toList());
        }
        catch (IOException | RuntimeException _) {
            return Optional.empty();
        }
    }

    private static Chunk chunk(ColumnMetaData column)
    {
        long start = StoredFooter.startOf(column);
        return new Chunk(start, start + column.getTotal_compressed_size());
    }

    /**
     * Reads from the file's start, for as long as its pages have checksums.
     *
     * @param file must report a failure of the storage as an {@link UncheckedIOException}, which tells it from one of the decoder
     */
    public Pages checkPages(InputStream file)
    {
        CountingInputStream input = new CountingInputStream(new BufferedInputStream(file));
        byte[] buffer = new byte[BUFFER_BYTES];
        try {
            for (Chunk chunk : chunks) {
                input.skipNBytes(chunk.start() - input.getCount());
                while (input.getCount() < chunk.end()) {
                    PageHeader page = Util.readPageHeader(input);
                    if (!page.isSetCrc()) {
                        return Pages.UNKNOWN;
                    }
                    if (checksum(input, page.getCompressed_page_size(), buffer) != page.getCrc()) {
                        return Pages.MISMATCH;
                    }
                }
            }
            return Pages.MATCH;
        }
        catch (UncheckedIOException e) {
            throw e;
        }
        catch (IOException | RuntimeException _) {
            // Some old writers gave their chunks wrong lengths, so this alone proves no damage
            return Pages.UNKNOWN;
        }
    }

    private static int checksum(InputStream input, int length, byte[] buffer)
            throws IOException
    {
        CRC32 checksum = new CRC32();
        for (int left = length; left > 0; left -= buffer.length) {
            int count = Math.min(left, buffer.length);
            ByteStreams.readFully(input, buffer, 0, count);
            checksum.update(buffer, 0, count);
        }
        return (int) checksum.getValue();
    }
}
