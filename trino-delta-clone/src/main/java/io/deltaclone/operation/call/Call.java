package io.deltaclone.operation.call;

import io.trino.spi.connector.ConnectorSession;

/**
 * One run of a procedure.
 *
 * @param checkCancelled throws once the query has been killed
 */
public record Call(ConnectorSession session, CloneRights rights, Runnable checkCancelled) {}
