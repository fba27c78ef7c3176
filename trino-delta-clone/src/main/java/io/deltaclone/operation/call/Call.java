package io.deltaclone.operation.call;

import io.deltaclone.protect.CloneCatalog;
import io.trino.spi.connector.ConnectorSession;

/**
 * One run of a procedure.
 *
 * @param checkCancelled throws once the query has been killed
 */
public record Call(ConnectorSession session, CloneRights rights, Runnable checkCancelled)
{
    /**
     * With the caller's rights in the catalog that was called, or in one that is attached to it.
     */
    public Call in(CloneCatalog catalog)
    {
        return new Call(session, rights.in(catalog), checkCancelled);
    }
}
