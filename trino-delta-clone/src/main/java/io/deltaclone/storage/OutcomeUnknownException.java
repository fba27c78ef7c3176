package io.deltaclone.storage;

import java.io.IOException;

/**
 * A write may have taken effect, so nothing that it refers to may be cleaned up.
 */
public class OutcomeUnknownException
        extends IOException
{
    public OutcomeUnknownException(String message, Throwable cause)
    {
        super(message, cause);
    }
}
