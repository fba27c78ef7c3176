package io.deltaclone.parquet;

/**
 * @param offset where the row group starts in its file
 */
public record RowGroup(long offset, long length, long rows) {}
