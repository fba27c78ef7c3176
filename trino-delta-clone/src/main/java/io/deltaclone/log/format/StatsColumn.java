package io.deltaclone.log.format;

import com.fasterxml.jackson.databind.node.TextNode;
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

import static java.nio.charset.StandardCharsets.UTF_8;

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
    // Each as it usually stands in JSON, up to its value
    private final byte[][] names;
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
        this.names = children.stream().map(field -> (TextNode.valueOf(field.name()) + ":").getBytes(UTF_8)).toArray(byte[][]::new);
        children.forEach(field -> fieldIndexes.put(field.name(), fieldIndexes.size()));
    }

    void set(int row, Slice json)
    {
        try {
            read(new StatsScanner(json), row);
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

    private void read(StatsScanner json, int row)
            throws IOException
    {
        if (fields.length > 0 ? readFields(json, row) : readValue(json, row)) {
            Bitmap.set(present, 0, row);
        }
        else {
            clear(row);
        }
    }

    private boolean readValue(StatsScanner json, int row)
            throws IOException
    {
        if (type == Primitive.LONG && json.takeInteger()) {
            numbers[row] = json.number();
            return true;
        }
        Slice text = json.takeValue();
        Object value = text == null ? null : StatValues.parse(type, text, json.wasQuoted());
        if (type != Primitive.LONG) {
            otherValues[row] = value;
        }
        else if (value != null) {
            numbers[row] = (long) value;
        }
        return value != null;
    }

    private boolean readFields(StatsScanner json, int row)
            throws IOException
    {
        if (!json.take('{')) {
            json.takeValue();
            return false;
        }
        if (json.take('}')) {
            return true;
        }
        int field = -1;
        do {
            // Writers keep the schema's order, and an expected name is matched without being decoded
            field = field + 1 < names.length && json.take(names[field + 1]) ? field + 1 : readName(json);
            if (field < 0) {
                json.takeValue();
            }
            else {
                fields[field].read(json, row);
            }
        }
        while (json.take(','));
        json.expect('}');
        return true;
    }

    private int readName(StatsScanner json)
            throws IOException
    {
        Slice name = json.takeValue();
        if (name == null || !json.wasQuoted()) {
            throw new IOException("Expected a name");
        }
        json.expect(':');
        return fieldIndexes.getOrDefault(name.toStringUtf8(), -1);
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
