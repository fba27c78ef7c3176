package io.deltaclone.interop;

import java.util.Map;

/**
 * Spark or delta-rs refused a request.
 */
public final class PeerException
        extends RuntimeException
{
    PeerException(String error, Map<String, ?> request)
    {
        super(error);
        addSuppressed(new Exception("The request was " + request));
    }
}
