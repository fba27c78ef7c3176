package io.deltaclone.trino.ddl;

import io.deltaclone.table.schema.DeltaField;
import io.deltaclone.table.schema.DeltaStruct;
import io.deltaclone.table.schema.DeltaType;
import io.deltaclone.table.schema.DeltaType.ArrayOf;
import io.deltaclone.table.schema.DeltaType.MapOf;
import io.deltaclone.table.schema.TrinoTypes;
import io.trino.spi.TrinoException;

import java.util.List;
import java.util.function.UnaryOperator;
import java.util.stream.IntStream;

import static io.trino.spi.StandardErrorCode.COLUMN_NOT_FOUND;
import static io.trino.spi.StandardErrorCode.NOT_SUPPORTED;

/**
 * Changes a schema at the end of a path of logical names.
 */
final class FieldPaths
{
    private FieldPaths() {}

    static DeltaField field(DeltaStruct struct, String name)
    {
        return struct.field(name).orElseThrow(() -> new TrinoException(COLUMN_NOT_FOUND, "Column or field '%s' does not exist".formatted(name)));
    }

    static DeltaStruct editField(DeltaStruct schema, List<String> path, UnaryOperator<DeltaField> edit)
    {
        return editStruct(schema, path.subList(0, path.size() - 1), parent -> replace(parent, path.getLast(), edit));
    }

    static DeltaStruct editStruct(DeltaStruct schema, List<String> path, UnaryOperator<DeltaStruct> edit)
    {
        return (DeltaStruct) descend(schema, path, edit);
    }

    static boolean startsWith(List<String> path, List<String> prefix)
    {
        return path.size() >= prefix.size() && IntStream.range(0, prefix.size()).allMatch(i -> path.get(i).equalsIgnoreCase(prefix.get(i)));
    }

    private static DeltaType descend(DeltaType type, List<String> path, UnaryOperator<DeltaStruct> edit)
    {
        if (path.isEmpty()) {
            if (type instanceof DeltaStruct struct) {
                return edit.apply(struct);
            }
            throw new TrinoException(NOT_SUPPORTED, "Only the fields of a row can be changed one by one, not the parts of %s. Set the type of the column as a whole".formatted(TrinoTypes.toTrino(type).getDisplayName()));
        }
        String step = path.getFirst();
        List<String> rest = path.subList(1, path.size());
        return switch (type) {
            case DeltaStruct struct -> replace(struct, step, field -> field.withType(descend(field.type(), rest, edit)));
            case ArrayOf array when step.equalsIgnoreCase("element") -> new ArrayOf(descend(array.element(), rest, edit), array.containsNull());
            case MapOf map when step.equalsIgnoreCase("key") -> new MapOf(descend(map.key(), rest, edit), map.value(), map.valueContainsNull());
            case MapOf map when step.equalsIgnoreCase("value") -> new MapOf(map.key(), descend(map.value(), rest, edit), map.valueContainsNull());
            default -> throw new TrinoException(COLUMN_NOT_FOUND, "Field '%s' does not exist within %s".formatted(step, TrinoTypes.toTrino(type).getDisplayName()));
        };
    }

    private static DeltaStruct replace(DeltaStruct struct, String name, UnaryOperator<DeltaField> edit)
    {
        DeltaField edited = field(struct, name);
        return new DeltaStruct(struct.fields().stream().map(field -> field.equals(edited) ? edit.apply(field) : field).toList());
    }
}
