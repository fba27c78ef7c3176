package io.deltaclone.write.common;

import io.trino.parquet.writer.ParquetWriterOptions;

public record FileOptions(Compression compression, long targetFileSize, long idleFileSize, int maxOpenFiles, ParquetWriterOptions parquet) {}
