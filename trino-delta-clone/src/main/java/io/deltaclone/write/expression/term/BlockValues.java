package io.deltaclone.write.expression.term;

import io.deltaclone.table.schema.DeltaStruct;
import io.deltaclone.table.schema.DeltaType;
import io.deltaclone.table.schema.DeltaType.ArrayOf;
import io.deltaclone.table.schema.DeltaType.Decimal;
import io.deltaclone.table.schema.DeltaType.MapOf;
import io.deltaclone.table.schema.DeltaType.Primitive;
import io.deltaclone.table.schema.DeltaType.Unknown;
import io.deltaclone.table.schema.TrinoTypes;
import io.trino.spi.block.ArrayBlockBuilder;
import io.trino.spi.block.Block;
import io.trino.spi.block.BlockBuilder;
import io.trino.spi.block.MapBlockBuilder;
import io.trino.spi.block.RowBlockBuilder;
import io.trino.spi.block.SqlMap;
import io.trino.spi.block.SqlRow;
import io.trino.spi.type.ArrayType;
import io.trino.spi.type.DecimalType;
import io.trino.spi.type.Decimals;
import io.trino.spi.type.LongTimestampWithTimeZone;
import io.trino.spi.type.MapType;
import io.trino.spi.type.RowType;
import io.trino.spi.type.Type;
import io.trino.spi.type.TypeUtils;
import org.jspecify.annotations.Nullable;

import java.math.BigDecimal;
import java.time.Instant;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.temporal.ChronoUnit;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.IntFunction;

import static io.trino.spi.type.RealType.REAL;
import static io.trino.spi.type.TimeZoneKey.UTC_KEY;
import static io.trino.spi.type.Timestamps.NANOSECONDS_PER_MILLISECOND;
import static io.trino.spi.type.Timestamps.PICOSECONDS_PER_NANOSECOND;
import static io.trino.spi.type.VarcharType.VARCHAR;
import static java.lang.Math.toIntExact;

/**
 * Moves values between blocks and expressions, which hold them as Boolean, Long (every integer type), Float, Double, BigDecimal, String,
 * Slice (binary), LocalDate, Instant, LocalDateTime, List (arrays and structs) and Map.
 */
public final class BlockValues
{
    private static final LocalDateTime EPOCH = LocalDate.EPOCH.atStartOfDay();

    public interface Reader
    {
        @Nullable
        Object read(Block block, int position);
    }

    private BlockValues() {}

    public static Reader reader(DeltaType type)
    {
        Reader present = readerOfPresent(type, TrinoTypes.toTrino(type));
        return (block, position) -> block.isNull(position) ? null : present.read(block, position);
    }

    private static Reader readerOfPresent(DeltaType type, Type trino)
    {
        return switch (type) {
            case Primitive.BYTE, Primitive.SHORT, Primitive.INTEGER, Primitive.LONG -> trino::getLong;
            case Primitive.FLOAT -> REAL::getFloat;
            case Primitive.STRING -> (block, position) -> trino.getSlice(block, position).toStringUtf8();
            case Primitive.DATE -> (block, position) -> LocalDate.ofEpochDay(trino.getLong(block, position));
            case Primitive.TIMESTAMP_NTZ -> (block, position) -> EPOCH.plus(trino.getLong(block, position), ChronoUnit.MICROS);
            case Primitive.TIMESTAMP -> (block, position) -> {
                LongTimestampWithTimeZone value = (LongTimestampWithTimeZone) trino.getObject(block, position);
                return Instant.ofEpochMilli(value.getEpochMillis()).plusNanos(value.getPicosOfMilli() / PICOSECONDS_PER_NANOSECOND);
            };
            case Decimal _ -> (block, position) -> Decimals.readBigDecimal((DecimalType) trino, block, position);
            case ArrayOf array -> {
                Reader element = reader(array.element());
                yield (block, position) -> {
                    Block elements = (Block) trino.getObject(block, position);
                    return listOf(elements.getPositionCount(), index -> element.read(elements, index));
                };
            }
            case DeltaStruct struct -> {
                List<Reader> fields = struct.fields().stream().map(field -> reader(field.type())).toList();
                yield (block, position) -> {
                    SqlRow row = (SqlRow) trino.getObject(block, position);
                    return listOf(fields.size(), index -> fields.get(index).read(row.getRawFieldBlock(index), row.getRawIndex()));
                };
            }
            case MapOf map -> {
                Reader key = reader(map.key());
                Reader value = reader(map.value());
                yield (block, position) -> {
                    SqlMap entries = (SqlMap) trino.getObject(block, position);
                    Map<@Nullable Object, @Nullable Object> values = new HashMap<>();
                    for (int index = entries.getRawOffset(); index < entries.getRawOffset() + entries.getSize(); index++) {
                        values.put(key.read(entries.getRawKeyBlock(), index), value.read(entries.getRawValueBlock(), index));
                    }
                    return values;
                };
            }
            case Primitive _, Unknown _ -> (block, position) -> TypeUtils.readNativeValue(trino, block, position);
        };
    }

    public static List<@Nullable Object> listOf(int size, IntFunction<@Nullable Object> elements)
    {
        List<@Nullable Object> values = new ArrayList<>(size);
        for (int index = 0; index < size; index++) {
            values.add(elements.apply(index));
        }
        return values;
    }

    public static void write(Type type, BlockBuilder output, @Nullable Object value)
    {
        switch (value) {
            case null -> output.appendNull();
            case Float number -> REAL.writeFloat(output, number);
            case String text -> VARCHAR.writeString(output, text);
            case LocalDate date -> type.writeLong(output, toIntExact(date.toEpochDay()));
            case LocalDateTime dateTime -> type.writeLong(output, ChronoUnit.MICROS.between(EPOCH, dateTime));
            case Instant instant -> type.writeObject(
                    output,
                    LongTimestampWithTimeZone.fromEpochMillisAndFraction(instant.toEpochMilli(), instant.getNano() % NANOSECONDS_PER_MILLISECOND * PICOSECONDS_PER_NANOSECOND, UTC_KEY));
            case BigDecimal number -> Decimals.writeBigDecimal((DecimalType) type, output, number);
            case List<?> elements when type instanceof ArrayType array -> ((ArrayBlockBuilder) output).buildEntry(builder -> elements.forEach(element -> write(array.getElementType(), builder, element)));
            case List<?> fields -> ((RowBlockBuilder) output).buildEntry(builders -> {
                for (int index = 0; index < fields.size(); index++) {
                    write(((RowType) type).getFields().get(index).getType(), builders.get(index), fields.get(index));
                }
            });
            case Map<?, ?> entries -> ((MapBlockBuilder) output).buildEntry((keys, values) -> entries.forEach((key, entry) -> {
                write(((MapType) type).getKeyType(), keys, key);
                write(((MapType) type).getValueType(), values, entry);
            }));
            default -> TypeUtils.writeNativeValue(type, output, value);
        }
    }
}
