package io.deltaclone.storage.log;

import io.deltaclone.storage.StagedFile;

import java.io.IOException;
import java.io.OutputStream;

/**
 * A commit being written into {@code file}, which can never take another's place.
 */
public record StagedCommit(StagedFile file, Attempt attempt)
        implements StagedFile
{
    public interface Attempt
    {
        /**
         * Keeps the contract of {@link StagedFile#publishIfAbsent}.
         */
        boolean commit()
                throws IOException;
    }

    @Override
    public OutputStream output()
    {
        return file.output();
    }

    @Override
    public void publish()
    {
        throw new UnsupportedOperationException("A commit never replaces another");
    }

    @Override
    public boolean publishIfAbsent()
            throws IOException
    {
        return attempt.commit();
    }

    @Override
    public void close()
            throws IOException
    {
        file.close();
    }
}
