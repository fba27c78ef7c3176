package io.deltaclone.write.expression;

import io.trino.spi.connector.ConnectorSession;

import java.time.Instant;
import java.time.ZoneId;
import java.time.temporal.ChronoUnit;

/**
 * What an expression may learn about the statement that evaluates it.
 */
public record Environment(ZoneId zone, Instant now, String user)
{
    public static Environment of(ConnectorSession session)
    {
        return new Environment(session.getTimeZoneKey().getZoneId(), session.getStart().truncatedTo(ChronoUnit.MICROS), session.getUser());
    }
}
