package io.deltaclone.format.delta.checkpoint;

import com.fasterxml.jackson.core.JsonGenerator;
import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.JsonToken;
import io.airlift.slice.DynamicSliceOutput;
import io.airlift.slice.Slice;
import io.deltaclone.format.delta.json.ActionParser;
import io.deltaclone.format.parquet.plain.ColumnEncoder;
import io.deltaclone.kernel.Z85;
import io.deltaclone.table.schema.DeltaStruct;
import io.deltaclone.table.schema.DeltaType;
import io.deltaclone.table.schema.DeltaType.ArrayOf;
import io.deltaclone.table.schema.DeltaType.MapOf;
import io.deltaclone.table.schema.TrinoTypes;
import io.deltaclone.table.value.StatValues;
import io.trino.spi.block.Block;
import io.trino.spi.block.SqlMap;
import io.trino.spi.block.SqlRow;
import io.trino.spi.type.Type;
import io.trino.spi.type.TypeUtils;
import org.jspecify.annotations.Nullable;

import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

import static io.airlift.slice.Slices.utf8Slice;
import static io.trino.spi.type.VarbinaryType.VARBINARY;
import static io.trino.spi.type.VarcharType.VARCHAR;

/**
 * Reads the values of one checkpoint column from JSON, and prints them from blocks. Map keys are strings.
 */
final class JsonColumn
{
    private final DeltaType type;
    private final Type trinoType;
    private final List<JsonColumn> children;
    private final Map<String, Integer> fieldIndexes = new HashMap<>();
    private final boolean variant;

    JsonColumn(DeltaType type)
    {
        this.type = type;
        this.trinoType = TrinoTypes.toTrino(type);
        this.children = switch (type) {
            case DeltaStruct struct -> struct.fields().stream().map(field -> new JsonColumn(field.type())).toList();
            case ArrayOf array -> List.of(new JsonColumn(array.element()));
            case MapOf map -> List.of(new JsonColumn(map.value()));
            default -> List.of();
        };
        if (type instanceof DeltaStruct struct) {
            struct.fields().forEach(field -> fieldIndexes.put(field.name(), fieldIndexes.size()));
        }
        this.variant = type.equals(StoredStats.VARIANT_PARTS);
    }

    /**
     * As {@link ColumnEncoder#add} takes it. What does not fit the type becomes null.
     */
    @Nullable
    Object parse(Slice json)
            throws IOException
    {
        try (JsonParser parser = ActionParser.JSON.getFactory().createParser(json.byteArray(), json.byteArrayOffset(), json.length())) {
            parser.nextToken();
            return decode(parser);
        }
    }

    private @Nullable Object decode(JsonParser parser)
            throws IOException
    {
        if (children.isEmpty()) {
            return StatValues.read(parser, type);
        }
        if (parser.currentToken() != (type instanceof ArrayOf ? JsonToken.START_ARRAY : JsonToken.START_OBJECT)) {
            parser.skipChildren();
            return null;
        }
        if (type instanceof DeltaStruct) {
            return decodeFields(parser);
        }
        // A map is held as keys and values in turn
        List<@Nullable Object> elements = new ArrayList<>();
        for (JsonToken token = parser.nextToken(); !token.isStructEnd(); token = parser.nextToken()) {
            elements.add(token == JsonToken.FIELD_NAME ? utf8Slice(parser.currentName()) : children.getFirst().decode(parser));
        }
        return elements.toArray();
    }

    private Object decodeFields(JsonParser parser)
            throws IOException
    {
        @Nullable Object[] fields = new Object[children.size()];
        for (String name = parser.nextFieldName(); name != null; name = parser.nextFieldName()) {
            parser.nextToken();
            Integer index = fieldIndexes.get(name);
            if (index == null) {
                parser.skipChildren();
            }
            else {
                fields[index] = children.get(index).decode(parser);
            }
        }
        return fields;
    }

    /**
     * Null fields of a struct are left out.
     */
    Slice toJson(Block block, int position)
            throws IOException
    {
        DynamicSliceOutput output = new DynamicSliceOutput(256);
        try (JsonGenerator json = ActionParser.JSON.createGenerator((OutputStream) output)) {
            print(block, position, json);
        }
        return output.slice();
    }

    private void print(Block block, int position, JsonGenerator json)
            throws IOException
    {
        switch (TypeUtils.readNativeValue(trinoType, block, position)) {
            case null -> json.writeNull();
            case SqlRow row when variant -> printVariant(row, json);
            case SqlRow row -> printFields(row, json);
            case SqlMap map -> {
                json.writeStartObject();
                for (int entry = map.getRawOffset(); entry < map.getRawOffset() + map.getSize(); entry++) {
                    json.writeFieldName(VARCHAR.getSlice(map.getRawKeyBlock(), entry).toStringUtf8());
                    children.getFirst().print(map.getRawValueBlock(), entry, json);
                }
                json.writeEndObject();
            }
            case Block elements -> {
                json.writeStartArray();
                for (int element = 0; element < elements.getPositionCount(); element++) {
                    children.getFirst().print(elements, element, json);
                }
                json.writeEndArray();
            }
            case Object value -> StatValues.write(json, type, value);
        }
    }

    private void printFields(SqlRow row, JsonGenerator json)
            throws IOException
    {
        json.writeStartObject();
        for (int i = 0; i < children.size(); i++) {
            if (!row.getRawFieldBlock(i).isNull(row.getRawIndex())) {
                json.writeFieldName(((DeltaStruct) type).fields().get(i).name());
                children.get(i).print(row.getRawFieldBlock(i), row.getRawIndex(), json);
            }
        }
        json.writeEndObject();
    }

    // In JSON statistics a variant is its metadata and then its value, in Z85.
    private static void printVariant(SqlRow row, JsonGenerator json)
            throws IOException
    {
        ByteArrayOutputStream bytes = new ByteArrayOutputStream();
        for (Block part : row.getRawFieldBlocks()) {
            bytes.write(VARBINARY.getSlice(part, row.getRawIndex()).getBytes());
        }
        json.writeString(Z85.encode(bytes.toByteArray()));
    }
}
