package io.deltaclone.catalog;

import io.trino.metastore.HiveMetastore;
import io.trino.spi.security.ConnectorIdentity;

/**
 * Its binding is a default: another module may set one that wraps Trino's clients.
 */
public interface MetastoreClients
{
    HiveMetastore create(ConnectorIdentity identity);
}
