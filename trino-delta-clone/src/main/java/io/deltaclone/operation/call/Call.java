package io.deltaclone.operation.call;

import io.deltaclone.protect.CloneCatalog;
import io.deltaclone.storage.Memo;
import io.trino.spi.connector.ConnectorSession;

/**
 * One run of a procedure.
 *
 * @param checkCancelled throws once the query has been killed
 * @param memo what the planning of clones may share of the registry and the folders around them
 */
public record Call(ConnectorSession session, CloneRights rights, Runnable checkCancelled, Memo memo)
{
    public Call(ConnectorSession session, CloneRights rights, Runnable checkCancelled)
    {
        this(session, rights, checkCancelled, Memo.NONE);
    }

    public Call withNewMemo()
    {
        return new Call(session, rights, checkCancelled, new Memo());
    }

    /**
     * With the caller's rights in the catalog that was called, or in one that is attached to it.
     */
    public Call in(CloneCatalog catalog)
    {
        return new Call(session, rights.in(catalog), checkCancelled, memo);
    }
}
