package io.deltaclone.log.format;

import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.JsonToken;
import com.fasterxml.jackson.core.io.SerializedString;
import io.airlift.slice.Slice;
import io.deltaclone.log.value.StatValues;
import io.deltaclone.schema.DeltaField;
import io.deltaclone.schema.DeltaStruct;
import io.deltaclone.schema.DeltaType;
import io.deltaclone.schema.DeltaType.Primitive;
import io.deltaclone.schema.TrinoTypes;
import io.trino.spi.block.Bitmap;
import io.trino.spi.block.Block;
import io.trino.spi.block.BlockBuilder;
import io.trino.spi.block.LongArrayBlock;
import io.trino.spi.block.RowBlock;
import io.trino.spi.type.Type;
import io.trino.spi.type.TypeUtils;
import org.jspecify.annotations.Nullable;

import java.io.IOException;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;

/**
 * Gathers one page of a checkpoint's {@code stats_parsed}, or of a field in it, from JSON. What does not fit the type becomes null.
 */
final class StatsColumn
{
    private final DeltaType type;
    private final int rows;
    private final long[] present;
    private final long[] numbers;
    private final @Nullable Object[] otherValues;
    private final StatsColumn[] fields;
    private final SerializedString[] names;
    private final Map<String, Integer> fieldIndexes = new HashMap<>();

    StatsColumn(DeltaType type, int rows)
    {
        List<DeltaField> children = type instanceof DeltaStruct struct ? struct.fields() : List.of();
        this.type = type;
        this.rows = rows;
        this.present = Bitmap.allocateWords(rows, false);
        this.numbers = new long[type == Primitive.LONG ? rows : 0];
        this.otherValues = new Object[type == Primitive.LONG || !children.isEmpty() ? 0 : rows];
        this.fields = children.stream().map(field -> new StatsColumn(field.type(), rows)).toArray(StatsColumn[]::new);
        this.names = children.stream().map(field -> new SerializedString(field.name())).toArray(SerializedString[]::new);
        children.forEach(field -> fieldIndexes.put(field.name(), fieldIndexes.size()));
    }

    void set(int row, Slice json)
    {
        try (JsonParser parser = ActionParser.JSON.getFactory().createParser(json.byteArray(), json.byteArrayOffset(), json.length())) {
            parser.nextToken();
            read(parser, row);
        }
        catch (IOException _) {
            // Statistics are optional, so unreadable ones count as absent
            clear(row);
        }
    }

    Block build()
    {
        // The writer is much quicker over a block that says it has no nulls
        Optional<long[]> validity = Bitmap.hasUnsetBit(present, 0, rows) ? Optional.of(present) : Optional.empty();
        if (fields.length > 0) {
            return RowBlock.fromNotNullSuppressedFieldBlocks(rows, validity, Stream.of(fields).map(StatsColumn::build).toArray(Block[]::new));
        }
        if (type == Primitive.LONG) {
            return new LongArrayBlock(rows, validity, numbers);
        }
        Type trinoType = TrinoTypes.toTrino(type);
        BlockBuilder builder = trinoType.createBlockBuilder(null, rows);
        for (Object value : otherValues) {
            TypeUtils.writeNativeValue(trinoType, builder, value);
        }
        return builder.build();
    }

    private void read(JsonParser parser, int row)
            throws IOException
    {
        if (fields.length > 0 ? readFields(parser, row) : readValue(parser, row)) {
            Bitmap.set(present, 0, row);
        }
        else {
            clear(row);
        }
    }

    private boolean readValue(JsonParser parser, int row)
            throws IOException
    {
        Object value = StatValues.read(parser, type);
        if (type != Primitive.LONG) {
            otherValues[row] = value;
        }
        else if (value != null) {
            numbers[row] = (long) value;
        }
        return value != null;
    }

    private boolean readFields(JsonParser parser, int row)
            throws IOException
    {
        if (!parser.isExpectedStartObjectToken()) {
            parser.skipChildren();
            return false;
        }
        // Writers keep the schema's order, and an expected name is matched without being decoded
        for (int expected = 0; ; expected = expected + 1 == fields.length ? 0 : expected + 1) {
            if (!parser.nextFieldName(names[expected])) {
                if (parser.currentToken() != JsonToken.FIELD_NAME) {
                    return true;
                }
                expected = fieldIndexes.getOrDefault(parser.currentName(), -1);
            }
            parser.nextToken();
            if (expected < 0) {
                parser.skipChildren();
            }
            else {
                fields[expected].read(parser, row);
            }
        }
    }

    private void clear(int row)
    {
        Bitmap.clear(present, 0, row);
        if (otherValues.length > 0) {
            otherValues[row] = null;
        }
        for (StatsColumn field : fields) {
            field.clear(row);
        }
    }
}
