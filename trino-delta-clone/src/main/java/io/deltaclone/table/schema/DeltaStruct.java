package io.deltaclone.table.schema;

import com.fasterxml.jackson.annotation.JsonCreator;
import com.fasterxml.jackson.annotation.JsonValue;
import com.google.common.collect.ImmutableList;

import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;

/**
 * A struct, or a table's whole schema.
 */
public record DeltaStruct(List<DeltaField> fields)
        implements DeltaType
{
    public DeltaStruct
    {
        fields = ImmutableList.copyOf(fields);
    }

    public static DeltaStruct of(DeltaField... fields)
    {
        return new DeltaStruct(List.of(fields));
    }

    @JsonCreator(mode = JsonCreator.Mode.DELEGATING)
    public static DeltaStruct fromJson(String json)
    {
        return SchemaJson.parseStruct(json);
    }

    @JsonValue
    public String toJson()
    {
        return SchemaJson.toNode(this).toString();
    }

    /**
     * Finds a field by its logical name, in any letter case, as Delta does.
     */
    public Optional<DeltaField> field(String name)
    {
        return fields.stream().filter(field -> field.name().equalsIgnoreCase(name)).findFirst();
    }

    /**
     * The fields of this struct and of every struct within it.
     */
    public Stream<DeltaField> allFields()
    {
        return flatten().flatMap(type -> type instanceof DeltaStruct struct ? struct.fields().stream() : Stream.empty());
    }
}
