package io.deltaclone.write.expression.term;

import io.trino.spi.connector.ConnectorSession;

import java.time.Instant;
import java.time.ZoneId;
import java.time.temporal.ChronoUnit;

/**
 * What an expression may learn about the statement that evaluates it.
 *
 * @param dialect that of a rule whose text does not show its own
 */
public record Environment(ZoneId zone, Instant now, String user, Dialect dialect)
{
    public static Environment of(ConnectorSession session)
    {
        return new Environment(
                session.getTimeZoneKey().getZoneId(),
                session.getStart().truncatedTo(ChronoUnit.MICROS),
                session.getUser(),
                session.getProperty(Dialect.SESSION_PROPERTY, Dialect.class));
    }
}
