package io.deltaclone.format.parquet.plain;

import io.airlift.slice.Slice;
import io.airlift.slice.Slices;
import io.deltaclone.table.value.NativeValues;
import io.trino.spi.type.Int128;
import io.trino.spi.type.LongTimestampWithTimeZone;
import org.apache.parquet.column.statistics.Statistics;
import org.apache.parquet.schema.PrimitiveType;
import org.apache.parquet.schema.PrimitiveType.PrimitiveTypeName;
import org.jspecify.annotations.Nullable;

import java.io.IOException;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.VarHandle;
import java.nio.ByteOrder;
import java.util.Arrays;
import java.util.List;

import static java.lang.Math.toIntExact;

/**
 * A primitive column, in Parquet's plain encoding.
 */
public final class LeafEncoder
        implements ColumnEncoder
{
    static final VarHandle INT = MethodHandles.byteArrayViewVarHandle(int[].class, ByteOrder.LITTLE_ENDIAN);
    static final VarHandle LONG = MethodHandles.byteArrayViewVarHandle(long[].class, ByteOrder.LITTLE_ENDIAN);

    private final PrimitiveType type;
    private final boolean narrow;
    private final int definitionLevel;
    private final LevelRuns definitions = new LevelRuns();
    private byte[] bytes = new byte[0];
    private int size;
    private int values;
    private int levelledValues;
    private int nulls;

    LeafEncoder(PrimitiveType type, int definitionLevel)
    {
        this.type = type;
        this.narrow = type.getPrimitiveTypeName() == PrimitiveTypeName.INT32 || type.getPrimitiveTypeName() == PrimitiveTypeName.FLOAT;
        this.definitionLevel = definitionLevel;
    }

    @Override
    public void add(@Nullable Object value)
    {
        switch (value) {
            case null -> addNulls(definitionLevel - 1, 1);
            case Slice text -> addBytes(text.byteArray(), text.byteArrayOffset(), text.length());
            case Long number -> addNumber(number);
            case Boolean flag -> addFlag(flag);
            case Double number -> addNumber(Double.doubleToLongBits(number));
            case LongTimestampWithTimeZone instant -> addNumber(NativeValues.epochMicros(instant));
            case Int128 decimal -> {
                int start = reserve(type.getTypeLength());
                System.arraycopy(decimal.toBigEndianBytes(), Int128.SIZE - type.getTypeLength(), bytes, start, type.getTypeLength());
            }
            default -> throw new IllegalArgumentException("%s can't hold a %s".formatted(type, value.getClass()));
        }
    }

    /**
     * For a column of integers, or the bits of a floating-point number.
     */
    public void addNumber(long number)
    {
        if (narrow) {
            int start = reserve(Integer.BYTES);
            INT.set(bytes, start, toIntExact(number));
        }
        else {
            int start = reserve(Long.BYTES);
            LONG.set(bytes, start, number);
        }
    }

    public void addBytes(byte[] source, int offset, int length)
    {
        int start = reserve(Integer.BYTES + length);
        INT.set(bytes, start, length);
        System.arraycopy(source, offset, bytes, start + Integer.BYTES, length);
    }

    private void addFlag(boolean flag)
    {
        int bit = values % Byte.SIZE;
        reserve(bit == 0 ? 1 : 0);
        bytes[size - 1] = (byte) ((bit == 0 ? 0 : bytes[size - 1]) | (flag ? 1 << bit : 0));
    }

    // Counts a value, and says where its bytes go.
    private int reserve(int length)
    {
        int start = size;
        size += length;
        if (size > bytes.length) {
            bytes = Arrays.copyOf(bytes, Math.max(size, 2 * start));
        }
        values++;
        return start;
    }

    @Override
    public void addNulls(int definitionLevel, int rows)
    {
        levelValues();
        definitions.add(definitionLevel, rows);
        nulls += rows;
    }

    // Values get their levels a run at a time.
    private void levelValues()
    {
        if (values > levelledValues) {
            definitions.add(definitionLevel, values - levelledValues);
            levelledValues = values;
        }
    }

    @Override
    public void finish(PageCompressor compressor, List<EncodedPage> pages)
            throws IOException
    {
        pages.add(finish(compressor, Slices.EMPTY_SLICE));
    }

    EncodedPage finish(PageCompressor compressor, Slice repetitions)
            throws IOException
    {
        levelValues();
        Statistics<?> statistics = PageBounds.of(type, bytes, size);
        statistics.setNumNulls(nulls);
        EncodedPage page = compressor.compress(values + nulls, statistics, repetitions, definitions.finish(), Slices.wrappedBuffer(bytes, 0, size));
        size = 0;
        values = 0;
        levelledValues = 0;
        nulls = 0;
        return page;
    }
}
