package io.deltaclone.operation.replica;

import io.trino.spi.TrinoException;
import io.trino.spi.connector.ConnectorSession;
import io.trino.spi.security.ConnectorIdentity;
import io.trino.spi.type.TimeZoneKey;

import java.time.Instant;
import java.util.Locale;
import java.util.Optional;

import static io.trino.spi.StandardErrorCode.INVALID_SESSION_PROPERTY;

/**
 * Stands in for a query when JMX asks. It reads with the catalog's own credentials, and has no session properties.
 */
record MonitorSession(Instant start)
        implements ConnectorSession
{
    private static final String NAME = "delta-clone-monitor";

    @Override
    public String getQueryId()
    {
        return NAME;
    }

    @Override
    public Optional<String> getSource()
    {
        return Optional.empty();
    }

    @Override
    public ConnectorIdentity getIdentity()
    {
        return ConnectorIdentity.ofUser(NAME);
    }

    @Override
    public TimeZoneKey getTimeZoneKey()
    {
        return TimeZoneKey.UTC_KEY;
    }

    @Override
    public Locale getLocale()
    {
        return Locale.ENGLISH;
    }

    @Override
    public Optional<String> getTraceToken()
    {
        return Optional.empty();
    }

    @Override
    public Instant getStart()
    {
        return start;
    }

    @Override
    public <T> T getProperty(String name, Class<T> type)
    {
        throw new TrinoException(INVALID_SESSION_PROPERTY, "There is no session property %s outside a query".formatted(name));
    }
}
