package io.deltaclone.storage;

import java.io.Closeable;
import java.io.IOException;
import java.io.OutputStream;

/**
 * A file being written, of any size. Closing it unpublished leaves nothing behind. Not thread-safe.
 */
public interface StagedFile
        extends Closeable
{
    /**
     * Buffered. Closing this stream neither publishes nor discards the file.
     */
    OutputStream output();

    /**
     * Makes the file visible, whole and durable, in place of any file of its name.
     */
    void publish()
            throws IOException;

    /**
     * Makes the file visible, whole and durable, unless one of its name exists. Of racing writers exactly one succeeds.
     *
     * @return false if another file has the name, or if a rival's attempt has spoilt this one, so that the caller must start again
     * @throws OutcomeUnknownException if this file may or may not have appeared; any other failure means that it has not
     */
    boolean publishIfAbsent()
            throws IOException;
}
