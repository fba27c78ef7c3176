package io.deltaclone.table.definition;

import io.deltaclone.table.schema.DeltaField;
import io.deltaclone.table.schema.DeltaStruct;
import io.deltaclone.table.schema.DeltaType;
import io.deltaclone.table.schema.DeltaType.ArrayOf;
import io.deltaclone.table.schema.DeltaType.MapOf;
import io.deltaclone.table.schema.DeltaType.Primitive;
import io.trino.spi.TrinoException;

import static io.deltaclone.error.DeltaCloneErrorCode.DELTA_CLONE_UNSUPPORTED_FEATURE;

/**
 * A data file never holds a void column, so the protocol forbids writing one where that would leave an array, a map or a struct empty.
 */
public final class VoidColumns
{
    private VoidColumns() {}

    public static void checkStorable(TableDefinition table)
    {
        DeltaStruct stored = new DeltaStruct(table.dataFields());
        for (DeltaField column : stored.fields()) {
            if (column.type().flatten().anyMatch(VoidColumns::needsVoid) || needsVoid(stored)) {
                throw new TrinoException(DELTA_CLONE_UNSUPPORTED_FEATURE,
                        """
                        Can't write a data file: column %s has the type void in an array or a map, or with no other type beside it, \
                        and Delta can't store that. Give it a type with Spark""".formatted(column.name()));
            }
        }
    }

    private static boolean needsVoid(DeltaType type)
    {
        return switch (type) {
            case ArrayOf array -> array.element() == Primitive.VOID;
            case MapOf map -> map.key() == Primitive.VOID || map.value() == Primitive.VOID;
            case DeltaStruct struct -> !struct.fields().isEmpty()
                    && struct.fields().stream().allMatch(field -> field.type() == Primitive.VOID);
            default -> false;
        };
    }
}
