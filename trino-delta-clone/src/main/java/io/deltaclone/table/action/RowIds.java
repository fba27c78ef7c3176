package io.deltaclone.table.action;

/**
 * Row tracking's defaults for the rows of one file.
 */
public record RowIds(long baseRowId, long defaultRowCommitVersion) {}
