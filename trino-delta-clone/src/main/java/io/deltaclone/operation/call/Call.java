package io.deltaclone.operation.call;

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
}
