package io.deltaclone.format.parquet;

import io.deltaclone.table.value.NativeValues;
import io.trino.spi.predicate.Domain;
import io.trino.spi.predicate.Range;
import io.trino.spi.predicate.TupleDomain;
import io.trino.spi.predicate.ValueSet;
import io.trino.spi.type.LongTimestampWithTimeZone;
import org.apache.parquet.column.ColumnDescriptor;

import java.util.List;
import java.util.Map;

import static io.trino.spi.type.DoubleType.DOUBLE;
import static io.trino.spi.type.RealType.REAL;
import static io.trino.spi.type.TimestampType.TIMESTAMP_MICROS;
import static io.trino.spi.type.TimestampWithTimeZoneType.TIMESTAMP_TZ_MICROS;
import static java.util.Objects.requireNonNull;

/**
 * Restates a predicate on a table's columns as one that Trino's reader can test against a file's statistics.
 */
final class StoredDomains
{
    private StoredDomains() {}

    static TupleDomain<ColumnDescriptor> translate(TupleDomain<List<String>> hint, Map<List<String>, ColumnDescriptor> leaves)
    {
        return hint.filter((path, domain) -> leaves.containsKey(path) && !seeksZero(domain))
                .transformDomains((_, domain) -> domain.getType().equals(TIMESTAMP_TZ_MICROS) ? withoutZone(domain) : domain)
                .transformKeys(path -> requireNonNull(leaves.get(path)));
    }

    // The two zeros are equal in SQL, but differ in a Bloom filter
    private static boolean seeksZero(Domain domain)
    {
        boolean floatingPoint = domain.getType().equals(DOUBLE) || domain.getType().equals(REAL);
        return floatingPoint && domain.getValues().isDiscreteSet() && domain.includesNullableValue(domain.getType().equals(DOUBLE) ? (Object) 0.0 : (Object) 0L);
    }

    // The reader skips nothing by timestamps with a zone, but the same stored numbers serve as timestamps without one
    private static Domain withoutZone(Domain domain)
    {
        List<Range> ranges = domain.getValues().getRanges().getOrderedRanges().stream().map(StoredDomains::withoutZone).toList();
        return Domain.create(ValueSet.copyOfRanges(TIMESTAMP_MICROS, ranges), domain.isNullAllowed());
    }

    private static Range withoutZone(Range range)
    {
        if (range.isAll()) {
            return Range.all(TIMESTAMP_MICROS);
        }
        return Range.range(
                TIMESTAMP_MICROS,
                range.getLowValue().map(StoredDomains::micros).orElse(Long.MIN_VALUE),
                true,
                range.getHighValue().map(StoredDomains::micros).orElse(Long.MAX_VALUE),
                true);
    }

    private static long micros(Object value)
    {
        return NativeValues.epochMicros((LongTimestampWithTimeZone) value);
    }
}
