package io.deltaclone.scan.skipping;

import io.trino.spi.connector.ColumnHandle;
import io.trino.spi.predicate.Domain;
import io.trino.spi.predicate.Range;
import io.trino.spi.predicate.TupleDomain;
import io.trino.spi.predicate.ValueSet;
import io.trino.spi.type.LongTimestampWithTimeZone;

import java.util.List;
import java.util.Optional;

import static io.trino.spi.type.DateTimeEncoding.packDateTimeWithZone;
import static io.trino.spi.type.DateTimeEncoding.unpackMillisUtc;
import static io.trino.spi.type.TimeZoneKey.UTC_KEY;
import static io.trino.spi.type.TimestampWithTimeZoneType.TIMESTAMP_TZ_MICROS;
import static io.trino.spi.type.TimestampWithTimeZoneType.TIMESTAMP_TZ_MILLIS;
import static io.trino.spi.type.Timestamps.PICOSECONDS_PER_MILLISECOND;

/**
 * Timestamps for a catalog that shows them rounded to milliseconds, and conditions on such a catalog's columns.
 */
public final class RoundedTimes
{
    private static final int HALF_MILLISECOND = PICOSECONDS_PER_MILLISECOND / 2;

    private RoundedTimes() {}

    public static long show(LongTimestampWithTimeZone stored)
    {
        return packDateTimeWithZone(stored.getEpochMillis() + (stored.getPicosOfMilli() < HALF_MILLISECOND ? 0 : 1), UTC_KEY);
    }

    public static LongTimestampWithTimeZone store(long shown)
    {
        return LongTimestampWithTimeZone.fromEpochMillisAndFraction(unpackMillisUtc(shown), 0, UTC_KEY);
    }

    /**
     * The engine's conditions as conditions on the stored values. One on a rounded timestamp admits exactly the values that round into
     * it. One on any other type that is not the stored one admits all.
     */
    public static TupleDomain<Column> onStoredValues(TupleDomain<? extends ColumnHandle> conditions)
    {
        return conditions.<Column>transformKeys(Column.class::cast).transformDomains((column, domain) -> {
            if (domain.getType().equals(column.type())) {
                return domain;
            }
            if (!domain.getType().equals(TIMESTAMP_TZ_MILLIS)) {
                return Domain.all(column.type());
            }
            List<Range> ranges = domain.getValues().getRanges().getOrderedRanges().stream()
                    .flatMap(range -> unrounded(range).stream())
                    .toList();
            return Domain.create(ValueSet.copyOfRanges(TIMESTAMP_TZ_MICROS, ranges), domain.isNullAllowed());
        });
    }

    private static Optional<Range> unrounded(Range range)
    {
        Range from = range.isLowUnbounded()
                ? Range.all(TIMESTAMP_TZ_MICROS)
                : Range.greaterThanOrEqual(TIMESTAMP_TZ_MICROS, halfPast(range.getLowBoundedValue(), range.isLowInclusive() ? -1 : 0));
        Range to = range.isHighUnbounded()
                ? Range.all(TIMESTAMP_TZ_MICROS)
                : Range.lessThan(TIMESTAMP_TZ_MICROS, halfPast(range.getHighBoundedValue(), range.isHighInclusive() ? 0 : -1));
        return from.intersect(to);
    }

    private static LongTimestampWithTimeZone halfPast(Object shown, int plusMillis)
    {
        return LongTimestampWithTimeZone.fromEpochMillisAndFraction(unpackMillisUtc((long) shown) + plusMillis, HALF_MILLISECOND, UTC_KEY);
    }
}
