package io.deltaclone.parquet.writer;

import io.airlift.slice.Slice;
import org.apache.parquet.format.FileMetaData;

/**
 * A small Parquet file in memory, whose row groups are to become part of a {@link SplicedFile}.
 */
public record EncodedRows(Slice bytes, FileMetaData footer) {}
