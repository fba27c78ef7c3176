package io.deltaclone.table.action;

import org.jspecify.annotations.Nullable;

import java.util.Map;

/**
 * The protocol's {@code cdc} action: a file of the change data feed.
 */
public record ChangeFile(String path, Map<String, @Nullable String> partitionValues, long size)
        implements Action
{
    public static final String FOLDER = "_change_data";
}
