package io.deltaclone.write;

import io.deltaclone.scan.skipping.DataFile;
import io.deltaclone.table.action.AddFile;

import java.util.OptionalLong;
import java.util.stream.Stream;

/**
 * @param liveRows absent if a file has no statistics
 */
record FileTally(long files, long bytes, OptionalLong liveRows)
{
    static FileTally of(Stream<AddFile> files)
    {
        return files.map(file -> new FileTally(1, file.size(), DataFile.of(file).liveRows())).reduce(new FileTally(0, 0, OptionalLong.of(0)), FileTally::plus);
    }

    private FileTally plus(FileTally other)
    {
        boolean counted = liveRows.isPresent() && other.liveRows.isPresent();
        return new FileTally(files + other.files, bytes + other.bytes, counted ? OptionalLong.of(liveRows.getAsLong() + other.liveRows.getAsLong()) : OptionalLong.empty());
    }
}
