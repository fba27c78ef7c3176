package io.deltaclone.operation.source.parquet;

import io.airlift.slice.Slice;
import io.airlift.slice.Slices;
import io.deltaclone.format.delta.Snapshot;
import io.deltaclone.storage.StoragePath;
import io.deltaclone.table.action.AddFile;
import io.deltaclone.table.file.CopyNames;
import io.deltaclone.table.file.FileKey;
import io.deltaclone.table.file.FileRecords;

import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;

/**
 * The statistics that a clone has logged, by the origin of their files.
 */
record LoggedStatistics(FileRecords records)
        implements AutoCloseable
{
    static LoggedStatistics of(Snapshot clone)
    {
        try (Stream<AddFile> files = clone.files()) {
            return new LoggedStatistics(FileRecords.of(
                    "the source's file list",
                    files.filter(add -> add.stats().isPresent()),
                    add -> key(clone.root().resolveUri(add.path()), add),
                    add -> add.stats().orElseThrow().getBytes()));
        }
    }

    /**
     * Empty for a file that is new or has been overwritten.
     */
    Optional<Slice> find(SourceFile file)
    {
        return records.find(key(file.path(), file.toAdd(Map.of(), Optional.empty()))).map(Slices::wrappedBuffer);
    }

    @Override
    public void close()
    {
        records.close();
    }

    private static FileKey key(StoragePath file, AddFile add)
    {
        return FileKey.ofText(CopyNames.origin(file, add));
    }
}
