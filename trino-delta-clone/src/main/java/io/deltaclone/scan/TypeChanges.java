package io.deltaclone.scan;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.MissingNode;
import io.deltaclone.table.schema.ColumnMapping;
import io.deltaclone.table.schema.DeltaField;
import io.deltaclone.table.schema.DeltaStruct;
import io.deltaclone.table.schema.DeltaType;
import io.deltaclone.table.schema.DeltaType.Decimal;
import io.deltaclone.table.schema.DeltaType.Primitive;
import io.deltaclone.table.schema.SchemaJson;
import io.trino.spi.TrinoException;
import io.trino.spi.connector.SchemaTableName;

import java.util.List;
import java.util.function.BiPredicate;
import java.util.regex.Pattern;

import static io.deltaclone.error.DeltaCloneErrorCode.DELTA_CLONE_UNSUPPORTED_FEATURE;

/**
 * The protocol has a reader refuse a table that records a type change other than the widenings it lists.
 */
public final class TypeChanges
{
    private static final List<DeltaType> INTEGERS = List.of(Primitive.BYTE, Primitive.SHORT, Primitive.INTEGER, Primitive.LONG);
    private static final Pattern TEXT = Pattern.compile("string.*|(var)?char\\(\\d+\\)");

    private TypeChanges() {}

    public static void checkReadable(SchemaTableName table, DeltaStruct schema)
    {
        schema.allFields().forEach(field -> {
            for (JsonNode change : field.metadata().getOrDefault(DeltaField.TYPE_CHANGES, MissingNode.getInstance())) {
                JsonNode from = change.path("fromType");
                JsonNode to = change.path("toType");
                boolean bothText = TEXT.matcher(from.asText()).matches() && TEXT.matcher(to.asText()).matches();
                if (!bothText && !(from.isTextual() && to.isTextual() && keepsValues(SchemaJson.parse(from), SchemaJson.parse(to)))) {
                    throw new TrinoException(
                            DELTA_CLONE_UNSUPPORTED_FEATURE,
                            "Column %s of table %s was changed from %s to %s, which the typeWidening feature does not allow. Rewrite the table with the engine that changed it".formatted(field.name(), table, from, to));
                }
            }
        });
    }

    /**
     * Whether files written with the older type show the same values when they are read with the newer.
     */
    public static boolean isReadableAs(DeltaType older, ColumnMapping olderMapping, DeltaType newer, ColumnMapping newerMapping)
    {
        BiPredicate<DeltaType, DeltaType> readable = (from, to) -> isReadableAs(from, olderMapping, to, newerMapping);
        return switch (older) {
            case DeltaType.ArrayOf from when newer instanceof DeltaType.ArrayOf to -> readable.test(from.element(), to.element());
            case DeltaType.MapOf from when newer instanceof DeltaType.MapOf to -> readable.test(from.key(), to.key()) && readable.test(from.value(), to.value());
            case DeltaStruct from when newer instanceof DeltaStruct to && newerMapping == ColumnMapping.ID && reassignsIds(from, olderMapping, to) -> false;
            case DeltaStruct from when newer instanceof DeltaStruct to -> from.fields().stream().allMatch(field -> to.fields().stream()
                    .filter(successor -> successor.physicalName(newerMapping).equalsIgnoreCase(field.physicalName(olderMapping)))
                    .findFirst()
                    .map(successor -> readable.test(field.type(), successor.type()))
                    // A dropped field is fine, unless another has taken its name and would show nulls for its values
                    .orElseGet(() -> to.field(field.name()).isEmpty()));
            default -> keepsValues(older, newer);
        };
    }

    // Replacing a table may number its columns anew, and old files would then show one column's values under another's name
    private static boolean reassignsIds(DeltaStruct older, ColumnMapping olderMapping, DeltaStruct newer)
    {
        return olderMapping != ColumnMapping.NONE && older.fields().stream().anyMatch(field -> newer.fields().stream().anyMatch(other ->
                field.mappingId().equals(other.mappingId()) != field.physicalName(olderMapping).equalsIgnoreCase(other.physicalName(ColumnMapping.ID))));
    }

    private static boolean keepsValues(DeltaType from, DeltaType to)
    {
        return from.equals(to) || from == Primitive.VOID || widens(from, to);
    }

    /**
     * Whether the protocol lists this change from one type to another.
     */
    public static boolean widens(DeltaType from, DeltaType to)
    {
        if (to instanceof Decimal wide) {
            if (from instanceof Decimal narrow) {
                return wide.scale() >= narrow.scale() && wide.precision() - wide.scale() >= narrow.precision() - narrow.scale();
            }
            return INTEGERS.contains(from) && wide.precision() - wide.scale() >= (from == Primitive.LONG ? 20 : 10);
        }
        if (INTEGERS.contains(from)) {
            return INTEGERS.indexOf(to) > INTEGERS.indexOf(from) || (to == Primitive.DOUBLE && from != Primitive.LONG);
        }
        return (from == Primitive.FLOAT && to == Primitive.DOUBLE) || (from == Primitive.DATE && to == Primitive.TIMESTAMP_NTZ);
    }
}
