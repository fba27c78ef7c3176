package io.deltaclone.trino.verify;

import com.google.inject.Inject;
import io.deltaclone.operation.verify.Relatives;
import io.deltaclone.trino.common.Calls;
import io.trino.spi.connector.ConnectorSession;

/**
 * A relative may lie in another catalog's store. The workers need each such catalog.
 */
record LinkedCatalogs(Calls calls, Relatives relatives)
{
    @Inject
    LinkedCatalogs {}

    void bringToWorkers(ConnectorSession session)
    {
        relatives.catalogs().stream().skip(1).forEach(catalog -> calls.involve(session, catalog.name()));
    }
}
