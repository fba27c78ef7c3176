package io.deltaclone.trino.read;

import io.deltaclone.format.delta.DeltaLog;
import io.deltaclone.format.delta.Snapshot;
import io.trino.spi.TrinoException;
import io.trino.spi.connector.ConnectorSession;
import io.trino.spi.connector.ConnectorTableVersion;
import io.trino.spi.type.DateTimeEncoding;
import io.trino.spi.type.DateType;
import io.trino.spi.type.LongTimestamp;
import io.trino.spi.type.LongTimestampWithTimeZone;
import io.trino.spi.type.TimestampType;
import io.trino.spi.type.TimestampWithTimeZoneType;
import io.trino.spi.type.Type;

import java.time.Instant;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.ZoneId;
import java.time.temporal.ChronoUnit;
import java.util.Set;

import static io.trino.spi.StandardErrorCode.NOT_SUPPORTED;
import static io.trino.spi.type.BigintType.BIGINT;
import static io.trino.spi.type.IntegerType.INTEGER;
import static io.trino.spi.type.SmallintType.SMALLINT;
import static io.trino.spi.type.TinyintType.TINYINT;
import static java.time.ZoneOffset.UTC;

/**
 * {@code FOR VERSION AS OF} and {@code FOR TIMESTAMP AS OF}.
 */
final class TimeTravel
{
    private TimeTravel() {}

    static Snapshot resolve(ConnectorSession session, DeltaLog log, ConnectorTableVersion pointer)
    {
        return switch (pointer.getPointerType()) {
            case TARGET_ID -> log.atVersion(version(pointer));
            case TEMPORAL -> log.atTimestamp(instant(pointer, session.getTimeZoneKey().getZoneId()));
        };
    }

    private static long version(ConnectorTableVersion pointer)
    {
        if (!Set.of(TINYINT, SMALLINT, INTEGER, BIGINT).contains(pointer.getVersionType())) {
            throw new TrinoException(NOT_SUPPORTED,
                    "Unsupported type for table version: %s. Write a number or a branch, like FOR VERSION AS OF 3 or 'audit'"
                            .formatted(pointer.getVersionType().getDisplayName()));
        }
        return (long) pointer.getVersion();
    }

    private static Instant instant(ConnectorTableVersion pointer, ZoneId zone)
    {
        Type type = pointer.getVersionType();
        return switch (pointer.getVersion()) {
            case Long days when type instanceof DateType -> LocalDate.ofEpochDay(days).atStartOfDay(zone).toInstant();
            case Long micros when type instanceof TimestampType -> atZone(micros, zone);
            case LongTimestamp timestamp -> atZone(timestamp.getEpochMicros(), zone);
            case Long packed when type instanceof TimestampWithTimeZoneType -> Instant.ofEpochMilli(DateTimeEncoding.unpackMillisUtc(packed));
            case LongTimestampWithTimeZone timestamp -> Instant.ofEpochMilli(timestamp.getEpochMillis());
            default -> throw new TrinoException(NOT_SUPPORTED, "Unsupported type for temporal table version: %s. Write a date or a timestamp".formatted(type.getDisplayName()));
        };
    }

    private static Instant atZone(long wallClockMicros, ZoneId zone)
    {
        return LocalDateTime.ofInstant(Instant.EPOCH.plus(wallClockMicros, ChronoUnit.MICROS), UTC).atZone(zone).toInstant();
    }
}
