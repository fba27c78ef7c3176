package io.deltaclone.trino.verify;

import com.google.inject.Inject;
import io.deltaclone.operation.verify.Relatives;
import io.trino.spi.connector.CatalogSchemaTableName;
import io.trino.spi.connector.ConnectorContext;
import io.trino.spi.connector.ConnectorSession;

/**
 * A relative may lie in another catalog's store. A worker starts only the catalogs that a query has used, so each that may be needed is
 * asked a question while the query is planned.
 */
record LinkedCatalogs(ConnectorContext context, Relatives relatives)
{
    @Inject
    LinkedCatalogs {}

    void bringToWorkers(ConnectorSession session)
    {
        relatives.catalogs().stream().skip(1).forEach(catalog ->
                context.getMetadataProvider().getRelationMetadata(session, new CatalogSchemaTableName(catalog.name(), "system", "relative")));
    }
}
