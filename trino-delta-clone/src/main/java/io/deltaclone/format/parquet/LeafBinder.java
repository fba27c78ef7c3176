package io.deltaclone.format.parquet;

import io.deltaclone.table.schema.DeltaType;
import io.deltaclone.table.schema.DeltaType.Decimal;
import io.deltaclone.table.schema.DeltaType.Primitive;
import io.deltaclone.table.schema.TrinoTypes;
import io.trino.spi.block.BlockBuilder;
import io.trino.spi.block.Fixed12Block;
import io.trino.spi.block.Fixed12BlockBuilder;
import io.trino.spi.block.RunLengthEncodedBlock;
import io.trino.spi.block.ValueBlock;
import io.trino.spi.type.DateTimeEncoding;
import io.trino.spi.type.DecimalType;
import io.trino.spi.type.Int128;
import io.trino.spi.type.Type;
import org.apache.parquet.io.PrimitiveColumnIO;
import org.apache.parquet.schema.LogicalTypeAnnotation.IntLogicalTypeAnnotation;
import org.apache.parquet.schema.LogicalTypeAnnotation.TimeUnit;
import org.apache.parquet.schema.LogicalTypeAnnotation.TimestampLogicalTypeAnnotation;
import org.apache.parquet.schema.PrimitiveType;
import org.apache.parquet.schema.PrimitiveType.PrimitiveTypeName;
import org.jspecify.annotations.Nullable;

import java.math.BigDecimal;
import java.math.BigInteger;
import java.util.Optional;
import java.util.Set;

import static com.google.common.base.Preconditions.checkArgument;
import static io.trino.spi.type.BigintType.BIGINT;
import static io.trino.spi.type.BooleanType.BOOLEAN;
import static io.trino.spi.type.DateTimeEncoding.unpackMillisUtc;
import static io.trino.spi.type.DateType.DATE;
import static io.trino.spi.type.DoubleType.DOUBLE;
import static io.trino.spi.type.TimeZoneKey.UTC_KEY;
import static io.trino.spi.type.TimestampType.TIMESTAMP_MICROS;
import static io.trino.spi.type.TimestampWithTimeZoneType.TIMESTAMP_TZ_NANOS;
import static io.trino.spi.type.Timestamps.MICROSECONDS_PER_DAY;
import static io.trino.spi.type.Timestamps.MICROSECONDS_PER_MILLISECOND;
import static io.trino.spi.type.Timestamps.NANOSECONDS_PER_MICROSECOND;
import static io.trino.spi.type.Timestamps.PICOSECONDS_PER_MICROSECOND;
import static java.lang.Math.floorDiv;
import static java.lang.Math.floorMod;
import static java.lang.Math.multiplyExact;

/**
 * Reads a stored primitive as the table's type, which may be wider.
 */
final class LeafBinder
{
    private static final Set<DeltaType> INTEGERS = Set.of(Primitive.BYTE, Primitive.SHORT, Primitive.INTEGER, Primitive.LONG);
    private static final Set<DeltaType> TIMESTAMPS = Set.of(Primitive.TIMESTAMP, Primitive.TIMESTAMP_NTZ);

    private final LegacyCalendar calendar;

    LeafBinder(LegacyCalendar calendar)
    {
        this.calendar = calendar;
    }

    /**
     * Whether the file's bounds, dictionaries and Bloom filters can be tested with values of the table's type.
     */
    boolean isComparable(PrimitiveType stored, DeltaType type)
    {
        if (stored.getLogicalTypeAnnotation() instanceof TimestampLogicalTypeAnnotation timestamp) {
            return TIMESTAMPS.contains(type) && timestamp.getUnit() != TimeUnit.NANOS && !calendar.dateTimes();
        }
        return StoredTypes.ofPrimitive(stored).equals(type)
                && stored.getPrimitiveTypeName() != PrimitiveTypeName.INT96
                && !isUnsigned(stored)
                && !(type == Primitive.DATE && calendar.dateTimes());
    }

    /**
     * Empty if the stored values are not of that type or a narrower one.
     */
    Optional<BoundField> bind(PrimitiveColumnIO leaf, DeltaType type)
    {
        PrimitiveType physical = leaf.getType().asPrimitiveType();
        DeltaType stored = StoredTypes.ofPrimitive(physical);
        BoundField direct = BoundField.direct(FieldBinder.leaf(TrinoTypes.toTrino(type), leaf));
        if (type instanceof Decimal && (INTEGERS.contains(stored) || isUnsigned(physical))) {
            return Optional.of(integerAsDecimal(leaf, (DecimalType) TrinoTypes.toTrino(type)));
        }
        if (!(type instanceof Primitive primitive)) {
            return Optional.of(direct).filter(_ -> type instanceof Decimal && stored instanceof Decimal);
        }
        return Optional.ofNullable(switch (primitive) {
            case BOOLEAN, FLOAT -> stored == type ? direct : null;
            case STRING, BINARY -> stored == Primitive.STRING || stored == Primitive.BINARY ? direct : null;
            case BYTE, SHORT, INTEGER -> INTEGERS.contains(stored) ? direct : null;
            case LONG -> {
                if (stored == Primitive.LONG && isUnsigned(physical)) {
                    yield mapped(leaf, BIGINT, BIGINT, (block, position, out) -> BIGINT.writeLong(out, BIGINT.getLong(block, position) & 0xFFFF_FFFFL));
                }
                yield INTEGERS.contains(stored) || (physical.getPrimitiveTypeName() == PrimitiveTypeName.INT64 && (TIMESTAMPS.contains(stored) || isUnsigned(physical))) ? direct : null;
            }
            case DOUBLE -> {
                if (INTEGERS.contains(stored) && stored != Primitive.LONG) {
                    yield mapped(leaf, BIGINT, DOUBLE, (block, position, out) -> DOUBLE.writeDouble(out, (double) BIGINT.getLong(block, position)));
                }
                yield stored == Primitive.DOUBLE || stored == Primitive.FLOAT ? direct : null;
            }
            case DATE -> {
                if (stored == Primitive.DATE && calendar.dateTimes()) {
                    yield mapped(leaf, DATE, DATE, (block, position, out) -> DATE.writeLong(out, calendar.rebaseDays(DATE.getInt(block, position))));
                }
                yield stored == Primitive.DATE || stored == Primitive.INTEGER ? direct : null;
            }
            case TIMESTAMP, TIMESTAMP_NTZ -> timestamp(leaf, stored, primitive, direct);
            case VOID -> BoundField.converted(
                    bind(leaf, stored).orElseThrow().field(),
                    block -> RunLengthEncodedBlock.create(BOOLEAN, null, block.getPositionCount()));
            case VARIANT -> null;
        });
    }

    private static BoundField integerAsDecimal(PrimitiveColumnIO leaf, DecimalType decimal)
    {
        PrimitiveType physical = leaf.getType().asPrimitiveType();
        BigInteger range = BigInteger.ONE.shiftLeft(physical.getPrimitiveTypeName() == PrimitiveTypeName.INT32 ? Integer.SIZE : Long.SIZE);
        boolean unsigned = isUnsigned(physical);
        return mapped(leaf, BIGINT, decimal, (block, position, out) -> {
            BigInteger integer = BigInteger.valueOf(BIGINT.getLong(block, position));
            BigDecimal value = new BigDecimal(unsigned ? integer.mod(range) : integer).setScale(decimal.getScale());
            checkArgument(value.precision() <= decimal.getPrecision(), "the value %s does not fit %s", value, decimal);
            if (decimal.isShort()) {
                decimal.writeLong(out, value.unscaledValue().longValueExact());
            }
            else {
                decimal.writeObject(out, Int128.valueOf(value.unscaledValue()));
            }
        });
    }

    private @Nullable BoundField timestamp(PrimitiveColumnIO leaf, DeltaType stored, Primitive type, BoundField direct)
    {
        if (stored == Primitive.DATE && type == Primitive.TIMESTAMP_NTZ) {
            return fromMicros(leaf, DATE, type, false, (block, position) -> multiplyExact(calendar.rebaseDays(DATE.getInt(block, position)), MICROSECONDS_PER_DAY));
        }
        if (!TIMESTAMPS.contains(stored)) {
            return null;
        }
        if (!(leaf.getType().getLogicalTypeAnnotation() instanceof TimestampLogicalTypeAnnotation annotation)) {
            return int96(leaf, type);
        }
        // Spark has never written timestamps without a zone in the legacy calendar
        boolean rebase = calendar.dateTimes() && type == Primitive.TIMESTAMP;
        return switch (annotation.getUnit()) {
            case MICROS -> rebase ? fromMicros(leaf, BIGINT, type, true, BIGINT::getLong) : direct;
            case MILLIS -> fromMicros(leaf, BIGINT, type, rebase, (block, position) -> multiplyExact(BIGINT.getLong(block, position), MICROSECONDS_PER_MILLISECOND));
            case NANOS -> fromMicros(leaf, BIGINT, type, rebase, (block, position) -> floorDiv(BIGINT.getLong(block, position), NANOSECONDS_PER_MICROSECOND));
        };
    }

    // Read with nanoseconds, because Trino would round them where Spark cuts them off
    private BoundField int96(PrimitiveColumnIO leaf, Primitive type)
    {
        boolean rebase = calendar.int96() && type == Primitive.TIMESTAMP;
        BoundField cut = fromMicros(leaf, TIMESTAMP_TZ_NANOS, type, rebase, (block, position) -> {
            Fixed12Block values = (Fixed12Block) block;
            return unpackMillisUtc(values.getFixed12First(position)) * MICROSECONDS_PER_MILLISECOND + values.getFixed12Second(position) / PICOSECONDS_PER_MICROSECOND;
        });
        if (rebase || type != Primitive.TIMESTAMP) {
            return cut;
        }
        return BoundField.converted(cut.field(), block -> hasNanoseconds((Fixed12Block) block) ? cut.convert(block) : block);
    }

    private static boolean hasNanoseconds(Fixed12Block block)
    {
        for (int position = 0; position < block.getPositionCount(); position++) {
            if (block.getFixed12Second(position) % PICOSECONDS_PER_MICROSECOND != 0) {
                return true;
            }
        }
        return false;
    }

    private BoundField fromMicros(PrimitiveColumnIO leaf, Type readAs, Primitive type, boolean rebase, MicrosReader reader)
    {
        return mapped(leaf, readAs, TrinoTypes.toTrino(type), (block, position, out) -> {
            long micros = rebase ? calendar.rebaseMicros(reader.read(block, position)) : reader.read(block, position);
            if (type == Primitive.TIMESTAMP_NTZ) {
                TIMESTAMP_MICROS.writeLong(out, micros);
                return;
            }
            ((Fixed12BlockBuilder) out).writeFixed12(
                    DateTimeEncoding.packDateTimeWithZone(floorDiv(micros, MICROSECONDS_PER_MILLISECOND), UTC_KEY),
                    floorMod(micros, MICROSECONDS_PER_MILLISECOND) * PICOSECONDS_PER_MICROSECOND);
        });
    }

    private static BoundField mapped(PrimitiveColumnIO leaf, Type readAs, Type result, ValueWriter writer)
    {
        return BoundField.converted(FieldBinder.leaf(readAs, leaf), block -> {
            BlockBuilder out = result.createBlockBuilder(null, block.getPositionCount());
            for (int position = 0; position < block.getPositionCount(); position++) {
                if (block.isNull(position)) {
                    out.appendNull();
                }
                else {
                    writer.write(block, position, out);
                }
            }
            return out.build();
        });
    }

    private static boolean isUnsigned(PrimitiveType type)
    {
        return type.getLogicalTypeAnnotation() instanceof IntLogicalTypeAnnotation integer && !integer.isSigned();
    }

    private interface ValueWriter
    {
        void write(ValueBlock block, int position, BlockBuilder out);
    }

    private interface MicrosReader
    {
        long read(ValueBlock block, int position);
    }
}
