package io.deltaclone.testing;

import io.airlift.compress.v3.Decompressor;
import io.airlift.compress.v3.snappy.SnappyJavaDecompressor;
import io.airlift.compress.v3.zstd.ZstdJavaDecompressor;
import org.apache.parquet.format.ColumnChunk;
import org.apache.parquet.format.ColumnMetaData;
import org.apache.parquet.format.CompressionCodec;
import org.apache.parquet.format.PageHeader;
import org.apache.parquet.format.RowGroup;
import org.apache.parquet.format.Util;

import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;

import static java.nio.ByteOrder.LITTLE_ENDIAN;
import static java.nio.charset.StandardCharsets.ISO_8859_1;

/**
 * Searches a folder for a text without the connector's reader: in names, in raw bytes, and in every Parquet page once decompressed.
 */
public final class Secrets
{
    private Secrets() {}

    /**
     * The relative paths of the files and folders that give it away.
     */
    public static List<String> find(Path folder, String secret)
            throws IOException
    {
        List<String> found = new ArrayList<>();
        try (Stream<Path> all = Files.walk(folder)) {
            for (Path path : all.toList()) {
                String name = folder.relativize(path).toString();
                if (name.contains(secret) || (Files.isRegularFile(path) && text(Files.readAllBytes(path)).contains(secret))) {
                    found.add(name);
                }
            }
        }
        return found;
    }

    private static String text(byte[] file)
            throws IOException
    {
        String raw = new String(file, ISO_8859_1);
        if (!raw.startsWith("PAR1")) {
            return raw;
        }
        StringBuilder text = new StringBuilder(raw);
        int footerLength = ByteBuffer.wrap(file).order(LITTLE_ENDIAN).getInt(file.length - 8);
        InputStream footer = new ByteArrayInputStream(file, file.length - 8 - footerLength, footerLength);
        for (RowGroup group : Util.readFileMetaData(footer).getRow_groups()) {
            for (ColumnChunk chunk : group.getColumns()) {
                appendPages(file, chunk.getMeta_data(), text);
            }
        }
        return text.toString();
    }

    private static void appendPages(byte[] file, ColumnMetaData column, StringBuilder text)
            throws IOException
    {
        if (column.getCodec() == CompressionCodec.UNCOMPRESSED) {
            return;
        }
        Decompressor codec = switch (column.getCodec()) {
            case SNAPPY -> new SnappyJavaDecompressor();
            case ZSTD -> new ZstdJavaDecompressor();
            default -> throw new IllegalArgumentException("Can't search " + column.getCodec());
        };
        long start = column.getDictionary_page_offset() > 0 ? column.getDictionary_page_offset() : column.getData_page_offset();
        InputStream pages = new ByteArrayInputStream(file, (int) start, (int) column.getTotal_compressed_size());
        while (pages.available() > 0) {
            PageHeader header = Util.readPageHeader(pages);
            byte[] stored = pages.readNBytes(header.getCompressed_page_size());
            byte[] page = new byte[header.getUncompressed_page_size()];
            codec.decompress(stored, 0, stored.length, page, 0, page.length);
            text.append(new String(page, ISO_8859_1));
        }
    }
}
