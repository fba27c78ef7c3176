package io.deltaclone.format.parquet;

import io.airlift.compress.v3.Decompressor;
import io.airlift.compress.v3.lz4.Lz4Decompressor;
import io.airlift.compress.v3.lz4.Lz4FrameDecompressor;
import io.airlift.slice.Slice;
import io.trino.parquet.ParquetCompressionUtils;
import io.trino.parquet.ParquetDataSourceId;
import org.apache.parquet.format.CompressionCodec;
import org.brotli.dec.BrotliInputStream;

import java.io.IOException;
import java.io.InputStream;
import java.util.Set;

import static com.google.common.base.Preconditions.checkArgument;

/**
 * The codecs that Trino's reader lacks, or knows in only one of their forms.
 */
final class PageCodecs
{
    static final Set<CompressionCodec> CODECS = Set.of(CompressionCodec.BROTLI, CompressionCodec.LZ4, CompressionCodec.LZ4_RAW);

    private static final int LZ4_FRAME_MAGIC = 0x184D2204;
    private static final int LZ4_TOKEN_WITH_ONE_LITERAL = 0x10;

    private PageCodecs() {}

    /**
     * Fills the output, or fails.
     */
    static void decompress(ParquetDataSourceId file, CompressionCodec codec, Slice input, Slice output)
            throws IOException
    {
        if (output.length() == 0) {
            return;
        }
        int length = switch (codec) {
            case BROTLI -> {
                try (InputStream stream = new BrotliInputStream(input.getInput())) {
                    yield stream.readNBytes(output.byteArray(), output.byteArrayOffset(), output.length()) + (stream.read() < 0 ? 0 : 1);
                }
            }
            case LZ4_RAW -> decompress(Lz4Decompressor.create(), input, output);
            case LZ4 -> decompressLz4(file, input, output);
            default -> throw new IllegalArgumentException("Trino's reader decompresses " + codec);
        };
        checkArgument(length == output.length(), "a %s page does not have the %s bytes that its header gives", codec, output.length());
    }

    // Writers have put three formats under this one name: LZ4's own frame, a bare block, and Hadoop's blocks.
    private static int decompressLz4(ParquetDataSourceId file, Slice input, Slice output)
            throws IOException
    {
        if (input.length() >= Integer.BYTES && input.getInt(0) == LZ4_FRAME_MAGIC) {
            return decompress(Lz4FrameDecompressor.create(), input, output);
        }
        // A bare block must start with a literal. Hadoop starts with the high byte of a length, which no real page takes so far
        if (input.getUnsignedByte(0) >= LZ4_TOKEN_WITH_ONE_LITERAL) {
            return decompress(Lz4Decompressor.create(), input, output);
        }
        output.setBytes(0, ParquetCompressionUtils.decompress(file, CompressionCodec.LZ4, input, output.length()));
        return output.length();
    }

    private static int decompress(Decompressor codec, Slice input, Slice output)
    {
        return codec.decompress(
                input.byteArray(),
                input.byteArrayOffset(),
                input.length(),
                output.byteArray(),
                output.byteArrayOffset(),
                output.length());
    }
}
