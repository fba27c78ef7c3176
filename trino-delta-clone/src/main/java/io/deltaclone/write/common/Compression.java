package io.deltaclone.write.common;

import org.apache.parquet.format.CompressionCodec;

public enum Compression
{
    NONE(CompressionCodec.UNCOMPRESSED, ".parquet"),
    SNAPPY(CompressionCodec.SNAPPY, ".snappy.parquet"),
    ZSTD(CompressionCodec.ZSTD, ".zstd.parquet"),
    GZIP(CompressionCodec.GZIP, ".gz.parquet");

    private final CompressionCodec codec;
    private final String fileSuffix;

    Compression(CompressionCodec codec, String fileSuffix)
    {
        this.codec = codec;
        this.fileSuffix = fileSuffix;
    }

    public CompressionCodec codec()
    {
        return codec;
    }

    public String fileSuffix()
    {
        return fileSuffix;
    }
}
