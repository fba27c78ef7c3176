package io.deltaclone.trino.common;

import io.trino.spi.connector.ConnectorSession;

/**
 * Multibound. Told on the coordinator when a query that used this catalog's metadata ends, also when it is killed.
 */
public interface QueryEndListener
{
    void queryEnded(ConnectorSession session);
}
