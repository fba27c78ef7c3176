package io.deltaclone.operation.source.parquet;

import io.trino.plugin.base.session.SessionPropertiesProvider;
import io.trino.spi.connector.ConnectorSession;
import io.trino.spi.session.PropertyMetadata;

import java.util.List;

final class ParquetSourceSession
        implements SessionPropertiesProvider
{
    static final String PRECISION_LOSS = "clone_allow_precision_loss";

    static boolean allowsPrecisionLoss(ConnectorSession session)
    {
        return session.getProperty(PRECISION_LOSS, Boolean.class);
    }

    @Override
    public List<PropertyMetadata<?>> getSessionProperties()
    {
        return List.of(PropertyMetadata.booleanProperty(
                PRECISION_LOSS,
                "Let a clone of Parquet files cut nanoseconds to microseconds, and round a bigint in a double column",
                false,
                false));
    }
}
