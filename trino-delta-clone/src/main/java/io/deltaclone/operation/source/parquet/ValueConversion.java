package io.deltaclone.operation.source.parquet;

import io.deltaclone.format.parquet.writer.Validity;
import io.deltaclone.storage.StoragePath;
import io.deltaclone.table.schema.DeltaField;
import io.deltaclone.table.schema.DeltaStruct;
import io.deltaclone.table.schema.DeltaType;
import io.deltaclone.table.schema.DeltaType.ArrayOf;
import io.deltaclone.table.schema.DeltaType.MapOf;
import io.deltaclone.table.schema.DeltaType.Primitive;
import io.deltaclone.table.schema.TrinoTypes;
import io.trino.spi.TrinoException;
import io.trino.spi.block.ArrayBlock;
import io.trino.spi.block.Block;
import io.trino.spi.block.BlockBuilder;
import io.trino.spi.block.ColumnarArray;
import io.trino.spi.block.ColumnarMap;
import io.trino.spi.block.RowBlock;
import io.trino.spi.type.LongTimestampWithTimeZone;
import io.trino.spi.type.MapType;
import io.trino.spi.type.Type;

import java.util.Arrays;
import java.util.List;
import java.util.stream.IntStream;

import static io.deltaclone.error.DeltaCloneErrorCode.DELTA_CLONE_BAD_DATA_FILE;
import static io.deltaclone.error.DeltaCloneErrorCode.DELTA_CLONE_INEXACT_VALUE;
import static io.trino.spi.type.BigintType.BIGINT;
import static io.trino.spi.type.DoubleType.DOUBLE;
import static io.trino.spi.type.TimeZoneKey.UTC_KEY;
import static io.trino.spi.type.Timestamps.MICROSECONDS_PER_MILLISECOND;
import static io.trino.spi.type.Timestamps.NANOSECONDS_PER_MICROSECOND;
import static io.trino.spi.type.Timestamps.PICOSECONDS_PER_MICROSECOND;
import static java.lang.Math.floorDiv;
import static java.lang.Math.floorMod;

/**
 * The changes of type that the reader leaves to a rewrite: a count of nanoseconds to a timestamp, a bigint to a double, and a column
 * of nulls to any type.
 */
record ValueConversion(StoragePath file, String column, boolean mayLosePrecision)
{
    Block convert(Block block, DeltaType from, DeltaType to)
    {
        if (from.equals(to)) {
            return block;
        }
        int count = block.getPositionCount();
        return switch (from) {
            case DeltaStruct struct -> {
                Block[] fields = RowBlock.getRowFieldsFromBlock(block).toArray(Block[]::new);
                List<DeltaField> wanted = ((DeltaStruct) to).fields();
                Arrays.setAll(fields, at -> convert(fields[at], struct.fields().get(at).type(), wanted.get(at).type()));
                yield RowBlock.fromNotNullSuppressedFieldBlocks(count, Validity.of(block), fields);
            }
            case ArrayOf array -> {
                ColumnarArray arrays = ColumnarArray.toColumnarArray(block);
                Block elements = convert(arrays.getElementsBlock(), array.element(), ((ArrayOf) to).element());
                int[] offsets = IntStream.rangeClosed(0, count).map(arrays::getOffset).toArray();
                yield ArrayBlock.fromElementBlock(count, Validity.of(block), offsets, elements);
            }
            case MapOf map -> {
                ColumnarMap maps = ColumnarMap.toColumnarMap(block);
                Block keys = convert(maps.getKeysBlock(), map.key(), ((MapOf) to).key());
                Block values = convert(maps.getValuesBlock(), map.value(), ((MapOf) to).value());
                int[] offsets = IntStream.rangeClosed(0, count).map(maps::getOffset).toArray();
                yield ((MapType) TrinoTypes.toTrino(to)).createBlockFromKeyValue(Validity.of(block), offsets, keys, values);
            }
            default -> convertLeaf(block, from, to);
        };
    }

    private Block convertLeaf(Block block, DeltaType from, DeltaType to)
    {
        Type type = TrinoTypes.toTrino(to);
        BlockBuilder output = type.createBlockBuilder(null, block.getPositionCount());
        for (int position = 0; position < block.getPositionCount(); position++) {
            if (block.isNull(position)) {
                output.appendNull();
            }
            else if (from == Primitive.LONG && to == Primitive.DOUBLE) {
                DOUBLE.writeDouble(output, toDouble(BIGINT.getLong(block, position)));
            }
            else if (from == Primitive.LONG && to == Primitive.TIMESTAMP_NTZ) {
                type.writeLong(output, toMicros(BIGINT.getLong(block, position)));
            }
            else if (from == Primitive.LONG && to == Primitive.TIMESTAMP) {
                long micros = toMicros(BIGINT.getLong(block, position));
                int picos = floorMod(micros, MICROSECONDS_PER_MILLISECOND) * PICOSECONDS_PER_MICROSECOND;
                long millis = floorDiv(micros, MICROSECONDS_PER_MILLISECOND);
                type.writeObject(output, LongTimestampWithTimeZone.fromEpochMillisAndFraction(millis, picos, UTC_KEY));
            }
            else {
                throw new TrinoException(
                        DELTA_CLONE_BAD_DATA_FILE,
                        "File %s has values in column %s, though its footer says that all are null. Rewrite the file"
                                .formatted(file, column));
            }
        }
        return output.build();
    }

    private double toDouble(long value)
    {
        double rounded = (double) value;
        // The greatest bigint rounds up to a number that the cast back cuts down again
        checkExact((long) rounded == value && value != Long.MAX_VALUE, "an integer with more digits than the column's type double keeps");
        return rounded;
    }

    private long toMicros(long nanos)
    {
        checkExact(nanos % NANOSECONDS_PER_MICROSECOND == 0, "a time with nanoseconds, and Delta keeps only microseconds");
        return floorDiv(nanos, NANOSECONDS_PER_MICROSECOND);
    }

    private void checkExact(boolean exact, String what)
    {
        if (!exact && !mayLosePrecision) {
            throw new TrinoException(DELTA_CLONE_INEXACT_VALUE,
                    """
                    Column %s of file %s holds %s. To have the clone drop the last digits, set the session property %s to true. \
                    The source stays as it is""".formatted(column, file, what, ParquetSourceSession.PRECISION_LOSS));
        }
    }
}
