package io.deltaclone.job.copy;

import io.deltaclone.storage.LinkKind;
import io.deltaclone.storage.StoragePath;
import io.deltaclone.table.file.FileStamp;

import java.util.Optional;
import java.util.OptionalLong;

/**
 * One file to put in place. It can be sent to a worker.
 *
 * @param size empty for a vector file, whose size the log does not give
 * @param stamp what the original must still show, if it is one that may be overwritten
 * @param needsChecksum for a data file whose add has none
 */
public record Transfer(
        StoragePath from,
        StoragePath to,
        OptionalLong size,
        Optional<FileStamp> stamp,
        Optional<LinkKind> link,
        boolean needsChecksum)
{
    public Transfer(StoragePath from, StoragePath to, OptionalLong size, Optional<FileStamp> stamp, Optional<LinkKind> link)
    {
        this(from, to, size, stamp, link, false);
    }

    boolean mayBeOverwritten()
    {
        return stamp.isPresent() && FileStamp.appliesTo(from);
    }
}
