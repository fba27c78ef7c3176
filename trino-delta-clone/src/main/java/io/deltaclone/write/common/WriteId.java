package io.deltaclone.write.common;

import io.deltaclone.storage.StoragePath;
import io.deltaclone.table.file.CopyNames;

import java.util.UUID;

import static java.util.UUID.randomUUID;

/**
 * Marks the files of one statement. It is the first half of the UUID in each file's name, so that a failed statement's files can be
 * found even where the worker that wrote them never reported back.
 */
public record WriteId(long bits)
{
    private static final int TEXT_LENGTH = "01234567-0123-0123-".length();

    public static WriteId random()
    {
        return new WriteId(randomUUID().getMostSignificantBits());
    }

    /**
     * For files that cleanups must spare while a job is running on their table.
     */
    public static WriteId ofJob()
    {
        return new WriteId((CopyNames.JOB_MARK << Integer.SIZE) | Integer.toUnsignedLong((int) random().bits()));
    }

    public UUID newFileId()
    {
        return new UUID(bits, randomUUID().getLeastSignificantBits());
    }

    public boolean marks(StoragePath file)
    {
        return file.name().contains(new UUID(bits, 0).toString().substring(0, TEXT_LENGTH));
    }
}
