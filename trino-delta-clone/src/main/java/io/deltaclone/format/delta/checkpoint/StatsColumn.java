package io.deltaclone.format.delta.checkpoint;

import io.airlift.slice.Slice;
import io.deltaclone.format.parquet.plain.ColumnEncoder;
import io.deltaclone.format.parquet.plain.LeafEncoder;
import io.deltaclone.format.parquet.plain.StructEncoder;
import io.deltaclone.table.schema.DeltaField;
import io.deltaclone.table.schema.DeltaStruct;
import io.deltaclone.table.schema.DeltaType;
import io.deltaclone.table.schema.DeltaType.Primitive;
import io.deltaclone.table.value.StatValues;
import org.jspecify.annotations.Nullable;

import java.io.IOException;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;

/**
 * Fills a checkpoint's {@code stats_parsed}, or a field in it, from JSON. What does not fit the type becomes null. Not thread-safe.
 */
final class StatsColumn
{
    private final DeltaType type;
    private final ColumnEncoder encoder;
    private final StatsColumn[] fields;
    private final StatsScanner.Name[] names;
    private final Map<String, Integer> fieldIndexes = new HashMap<>();

    // A file's values wait here until all its JSON has proved readable
    private boolean present;
    private long number;
    private @Nullable Object otherValue;

    StatsColumn(DeltaType type, ColumnEncoder encoder)
    {
        List<DeltaField> children = type instanceof DeltaStruct struct ? struct.fields() : List.of();
        this.type = type;
        this.encoder = encoder;
        this.fields = IntStream.range(0, children.size()).mapToObj(index -> new StatsColumn(children.get(index).type(), ((StructEncoder) encoder).field(index))).toArray(StatsColumn[]::new);
        this.names = children.stream().map(field -> new StatsScanner.Name(field.name())).toArray(StatsScanner.Name[]::new);
        children.forEach(field -> fieldIndexes.put(field.name(), fieldIndexes.size()));
    }

    void add(Slice json)
    {
        try {
            if (json.length() > 0) {
                read(new StatsScanner(json));
            }
        }
        catch (IOException _) {
            // Statistics are optional, so unreadable ones count as absent
            clear();
        }
        encode();
    }

    private void encode()
    {
        if (!present) {
            encoder.add(null);
        }
        else if (type == Primitive.LONG) {
            ((LeafEncoder) encoder).addNumber(number);
        }
        else if (fields.length == 0) {
            encoder.add(otherValue);
            // As a view, it would keep the source's page on the heap
            otherValue = null;
        }
        else {
            for (StatsColumn field : fields) {
                field.encode();
            }
        }
        present = false;
    }

    private void read(StatsScanner json)
            throws IOException
    {
        present = fields.length > 0 ? readFields(json) : readValue(json);
        if (!present) {
            clear();
        }
    }

    private boolean readValue(StatsScanner json)
            throws IOException
    {
        if (type == Primitive.LONG && json.takeInteger()) {
            number = json.number();
            return true;
        }
        Slice text = json.takeValue();
        otherValue = text == null ? null : StatValues.parse(type, text, json.wasQuoted());
        if (otherValue instanceof Long value) {
            number = value;
        }
        return otherValue != null;
    }

    private boolean readFields(StatsScanner json)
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
                fields[field].read(json);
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

    private void clear()
    {
        present = false;
        otherValue = null;
        for (StatsColumn field : fields) {
            field.clear();
        }
    }
}
