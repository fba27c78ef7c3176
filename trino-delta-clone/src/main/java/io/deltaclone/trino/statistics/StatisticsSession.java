package io.deltaclone.trino.statistics;

import com.google.inject.Inject;
import io.trino.plugin.base.session.SessionPropertiesProvider;
import io.trino.spi.connector.ConnectorSession;
import io.trino.spi.session.PropertyMetadata;

import java.util.List;

import static io.trino.spi.session.PropertyMetadata.booleanProperty;

/**
 * The session properties of extended statistics.
 */
record StatisticsSession(StatisticsConfig config)
        implements SessionPropertiesProvider
{
    static final String ENABLED = "extended_statistics_enabled";
    private static final String ON_WRITE = "extended_statistics_collect_on_write";

    @Inject
    StatisticsSession {}

    @Override
    public List<PropertyMetadata<?>> getSessionProperties()
    {
        return List.of(
                booleanProperty(ENABLED, "Allow ANALYZE, and give the optimizer what it has found", config.isEnabled(), false),
                booleanProperty(ON_WRITE, "Collect extended statistics in CREATE TABLE AS and INSERT", config.isCollectOnWrite(), false));
    }

    static boolean isEnabled(ConnectorSession session)
    {
        return session.getProperty(ENABLED, Boolean.class);
    }

    static boolean collectsOnWrite(ConnectorSession session)
    {
        return session.getProperty(ON_WRITE, Boolean.class);
    }
}
