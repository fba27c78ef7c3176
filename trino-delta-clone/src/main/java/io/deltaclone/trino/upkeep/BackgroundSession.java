package io.deltaclone.trino.upkeep;

import com.google.common.collect.MoreCollectors;
import io.trino.plugin.base.session.SessionPropertiesProvider;
import io.trino.spi.connector.ConnectorSession;
import io.trino.spi.security.ConnectorIdentity;
import io.trino.spi.type.TimeZoneKey;

import java.time.Instant;
import java.time.ZoneOffset;
import java.time.format.DateTimeFormatter;
import java.util.Locale;
import java.util.Optional;
import java.util.Set;

import static java.util.UUID.randomUUID;

/**
 * The session of work that no query has asked for. Every session property has the catalog's default.
 */
public final class BackgroundSession
        implements ConnectorSession
{
    // In the form of the engine's ids, so that they sort by time together
    private static final DateTimeFormatter QUERY_ID = DateTimeFormatter.ofPattern("yyyyMMdd_HHmmss_'00000_'", Locale.ENGLISH)
            .withZone(ZoneOffset.UTC);

    private final Instant start = Instant.now();
    private final String queryId = QUERY_ID.format(start) + randomUUID().toString().substring(0, 5);
    private final ConnectorIdentity identity;
    private final Set<SessionPropertiesProvider> properties;

    public BackgroundSession(String user, Set<SessionPropertiesProvider> properties)
    {
        this.identity = ConnectorIdentity.ofUser(user);
        this.properties = properties;
    }

    @Override
    public String getQueryId()
    {
        return queryId;
    }

    @Override
    public Optional<String> getSource()
    {
        return Optional.empty();
    }

    @Override
    public ConnectorIdentity getIdentity()
    {
        return identity;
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
        return type.cast(properties.stream()
                .flatMap(provider -> provider.getSessionProperties().stream())
                .filter(property -> property.getName().equals(name))
                .collect(MoreCollectors.onlyElement())
                .getDefaultValue());
    }
}
