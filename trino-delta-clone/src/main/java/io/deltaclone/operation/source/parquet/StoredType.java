package io.deltaclone.operation.source.parquet;

import com.google.common.collect.Streams;
import io.deltaclone.format.parquet.ParquetFooter;
import io.deltaclone.storage.StoragePath;
import io.deltaclone.table.schema.DeltaField;
import io.deltaclone.table.schema.DeltaStruct;
import io.deltaclone.table.schema.DeltaType;
import io.deltaclone.table.schema.DeltaType.ArrayOf;
import io.deltaclone.table.schema.DeltaType.Decimal;
import io.deltaclone.table.schema.DeltaType.MapOf;
import io.deltaclone.table.schema.DeltaType.Primitive;
import io.deltaclone.table.schema.SchemaJson;
import io.deltaclone.table.schema.TrinoTypes;
import io.trino.spi.TrinoException;

import java.util.List;
import java.util.Optional;
import java.util.function.UnaryOperator;

import static io.deltaclone.error.DeltaCloneErrorCode.DELTA_CLONE_UNSUPPORTED_FEATURE;

/**
 * A column, or a part of one, as the files of one schema hold it.
 *
 * @param filled the same shape as {@code type}, with void for each leaf that has no value in any of those files
 * @param file the oldest of them
 * @param path the column's name, for messages
 */
record StoredType(DeltaType type, DeltaType filled, StoragePath file, String path)
{
    /**
     * A leaf without values says little about its column's type: pandas gives it the type null, or double.
     */
    boolean isEmpty()
    {
        return filled == Primitive.VOID;
    }

    List<String> fieldNames()
    {
        return ((DeltaStruct) type).fields().stream().map(DeltaField::name).toList();
    }

    Optional<StoredType> field(String name)
    {
        return ((DeltaStruct) type).field(name).map(field -> new StoredType(
                field.type(),
                ((DeltaStruct) filled).field(name).orElseThrow().type(),
                file,
                pathOf(field.name())));
    }

    String pathOf(String field)
    {
        return path.isEmpty() ? field : path + "." + field;
    }

    StoredType element()
    {
        return part(array -> ((ArrayOf) array).element());
    }

    StoredType key()
    {
        return part(map -> ((MapOf) map).key());
    }

    StoredType value()
    {
        return part(map -> ((MapOf) map).value());
    }

    /**
     * The Delta type for its values.
     */
    DeltaType valueType()
    {
        if (ParquetFooter.isNanoseconds(type)) {
            return type.equals(ParquetFooter.NANOSECONDS_UTC) ? Primitive.TIMESTAMP : Primitive.TIMESTAMP_NTZ;
        }
        if (type instanceof DeltaType.Unknown) {
            throw new TrinoException(
                    DELTA_CLONE_UNSUPPORTED_FEATURE,
                    "File %s stores column %s as %s, which Delta has no type for. Rewrite the file with that column as text or as a number"
                            .formatted(file, path, SchemaJson.toNode(type).asText()));
        }
        return type;
    }

    String typeName()
    {
        return type instanceof Primitive || type instanceof Decimal || type instanceof DeltaType.Unknown
                ? TrinoTypes.toTrino(valueType()).getDisplayName()
                : SchemaJson.toNode(type).path("type").asText();
    }

    /**
     * Of two {@link #filled} types of one schema, the one for the files of both.
     */
    static DeltaType filledInEither(DeltaType first, DeltaType second)
    {
        return switch (first) {
            case DeltaStruct struct -> new DeltaStruct(Streams.zip(
                    struct.fields().stream(),
                    ((DeltaStruct) second).fields().stream(),
                    (field, other) -> field.withType(filledInEither(field.type(), other.type()))).toList());
            case ArrayOf array -> new ArrayOf(filledInEither(array.element(), ((ArrayOf) second).element()), true);
            case MapOf map -> new MapOf(
                    filledInEither(map.key(), ((MapOf) second).key()),
                    filledInEither(map.value(), ((MapOf) second).value()),
                    true);
            default -> first == Primitive.VOID ? second : first;
        };
    }

    static DeltaType withLeaves(DeltaType type, UnaryOperator<DeltaType> change)
    {
        return switch (type) {
            case ArrayOf array -> new ArrayOf(withLeaves(array.element(), change), array.containsNull());
            case MapOf map -> new MapOf(withLeaves(map.key(), change), withLeaves(map.value(), change), map.valueContainsNull());
            case DeltaStruct struct -> new DeltaStruct(struct.fields().stream()
                    .map(field -> field.withType(withLeaves(field.type(), change)))
                    .toList());
            default -> change.apply(type);
        };
    }

    private StoredType part(UnaryOperator<DeltaType> step)
    {
        return new StoredType(step.apply(type), step.apply(filled), file, path);
    }
}
