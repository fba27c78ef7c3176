package io.deltaclone.write.statistics;

import com.google.common.base.Ascii;
import com.google.common.base.Utf8;
import io.airlift.slice.Slice;
import io.airlift.slice.SliceUtf8;
import io.deltaclone.table.schema.DeltaType;
import io.deltaclone.table.schema.DeltaType.Decimal;
import io.deltaclone.table.schema.DeltaType.Primitive;
import io.deltaclone.table.schema.TrinoTypes;
import io.deltaclone.table.value.NativeValues;
import io.trino.spi.block.Block;
import io.trino.spi.type.LongTimestampWithTimeZone;
import io.trino.spi.type.Type;
import org.jspecify.annotations.Nullable;

import java.util.Optional;
import java.util.Set;
import java.util.function.Function;

import static io.airlift.slice.Slices.utf8Slice;
import static io.trino.spi.type.TimeZoneKey.UTC_KEY;
import static io.trino.spi.type.Timestamps.MICROSECONDS_PER_MILLISECOND;
import static io.trino.spi.type.Timestamps.MILLISECONDS_PER_DAY;
import static java.lang.Math.floorDiv;

/**
 * The least and the greatest value of a column, as Trino's native values. A bound is widened to what the log can hold, and is absent
 * where engines would not agree on its meaning: readers skip files by it, so a wrong one loses rows.
 */
final class BoundsCollector
{
    private static final Set<DeltaType> BOUNDED_TYPES = Set.of(
            Primitive.BYTE, Primitive.SHORT, Primitive.INTEGER, Primitive.LONG, Primitive.FLOAT, Primitive.DOUBLE, Primitive.STRING, Primitive.DATE, Primitive.TIMESTAMP, Primitive.TIMESTAMP_NTZ);

    private final DeltaType type;
    private final Type trinoType;
    private final int prefixLength;
    private @Nullable Object min;
    private @Nullable Object max;

    BoundsCollector(DeltaType type, int prefixLength)
    {
        this.type = type;
        this.trinoType = TrinoTypes.toTrino(type);
        this.prefixLength = prefixLength;
    }

    void add(Block block)
    {
        if (type instanceof Decimal || BOUNDED_TYPES.contains(type)) {
            Extremes.candidates(trinoType, block).forEach(this::include);
        }
    }

    Optional<Object> lower()
    {
        // Engines disagree on where NaN sorts; here it is the greatest
        return max instanceof Double greatest && greatest.isNaN() ? Optional.empty() : Optional.ofNullable(min).flatMap(value -> widen(value, false));
    }

    Optional<Object> upper()
    {
        return Optional.ofNullable(max).flatMap(value -> widen(value, true));
    }

    @SuppressWarnings("unchecked") // a column's values are all of one comparable class
    void include(Object value)
    {
        Comparable<Object> comparable = (Comparable<Object>) value;
        if (min == null || comparable.compareTo(min) < 0) {
            min = value;
        }
        if (max == null || comparable.compareTo(max) > 0) {
            max = value;
        }
    }

    private Optional<Object> widen(Object value, boolean upwards)
    {
        return switch (value) {
            case Slice text -> widenText(text, upwards).map(Function.identity());
            case Double number when !Double.isFinite(number) -> Optional.empty();
            case Double number when type == Primitive.FLOAT -> Optional.of((long) Float.floatToIntBits(number.floatValue()));
            case Long day when type == Primitive.DATE -> ifSpelledAlike(day, day);
            case Long micros when type == Primitive.TIMESTAMP_NTZ -> {
                long millis = upwards ? Math.ceilDiv(micros, MICROSECONDS_PER_MILLISECOND) : floorDiv(micros, MICROSECONDS_PER_MILLISECOND);
                yield ifSpelledAlike(floorDiv(millis, MILLISECONDS_PER_DAY), millis * MICROSECONDS_PER_MILLISECOND);
            }
            case LongTimestampWithTimeZone instant -> {
                long millis = instant.getEpochMillis() + (upwards && instant.getPicosOfMilli() > 0 ? 1 : 0);
                yield ifSpelledAlike(floorDiv(millis, MILLISECONDS_PER_DAY), LongTimestampWithTimeZone.fromEpochMillisAndFraction(millis, 0, UTC_KEY));
            }
            default -> Optional.of(value);
        };
    }

    private static Optional<Object> ifSpelledAlike(long day, Object value)
    {
        return NativeValues.isSpelledAlike(day) ? Optional.of(value) : Optional.empty();
    }

    private Optional<Slice> widenText(Slice text, boolean upwards)
    {
        if (!Utf8.isWellFormed(text.byteArray(), text.byteArrayOffset(), text.length())) {
            return Optional.empty();
        }
        int cut = SliceUtf8.offsetOfCodePoint(text, prefixLength);
        if (cut < 0) {
            return Optional.of(text);
        }
        if (!upwards) {
            return Optional.of(text.slice(0, cut));
        }
        // The prefix, followed by a character that is greater than the one that was there
        int next = SliceUtf8.getCodePointAt(text, cut);
        int greater = next < Ascii.DEL ? Ascii.DEL : Character.MAX_CODE_POINT;
        return next == greater ? Optional.empty() : Optional.of(utf8Slice(text.slice(0, cut).toStringUtf8() + Character.toString(greater)));
    }
}
