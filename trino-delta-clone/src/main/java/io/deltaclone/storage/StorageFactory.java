package io.deltaclone.storage;

import io.trino.spi.security.ConnectorIdentity;

public interface StorageFactory
{
    /**
     * This catalog's stores, reached with the given user's credentials.
     */
    Storage create(ConnectorIdentity identity);
}
