package io.deltaclone.format.parquet.plain;

import io.airlift.slice.Slice;
import org.apache.parquet.column.statistics.Statistics;

/**
 * One data page of one leaf, ready for the file.
 *
 * @param bytes the header and the compressed content
 * @param uncompressedSize with the header
 * @param values nulls included
 */
public record EncodedPage(Slice bytes, int uncompressedSize, int values, Statistics<?> statistics) {}
