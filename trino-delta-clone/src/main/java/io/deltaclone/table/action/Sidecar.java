package io.deltaclone.table.action;

/**
 * A part of a V2 checkpoint that holds file actions.
 */
public record Sidecar(String path, long sizeInBytes, long modificationTime)
        implements Action {}
