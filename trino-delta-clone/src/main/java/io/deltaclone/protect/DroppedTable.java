package io.deltaclone.protect;

import io.deltaclone.storage.StoragePath;
import io.deltaclone.table.TableName;

import java.time.Instant;

import static java.util.Objects.requireNonNull;

/**
 * A managed table that was dropped while clones needed some of its files. Their list lies beside this entry.
 */
public record DroppedTable(TableName name, StoragePath location, Instant droppedAt)
{
    public DroppedTable
    {
        requireNonNull(name, "name is missing");
        requireNonNull(location, "location is missing");
    }
}
