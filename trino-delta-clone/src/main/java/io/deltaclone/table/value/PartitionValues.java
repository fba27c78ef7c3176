package io.deltaclone.table.value;

import com.google.common.base.Strings;
import io.airlift.slice.Slice;
import io.deltaclone.table.schema.DeltaField;
import io.deltaclone.table.schema.DeltaType;
import io.deltaclone.table.schema.DeltaType.Primitive;
import io.deltaclone.table.schema.SchemaJson;
import io.trino.spi.TrinoException;
import org.jspecify.annotations.Nullable;

import java.util.Map;

import static io.airlift.slice.Slices.utf8Slice;
import static io.deltaclone.error.DeltaCloneErrorCode.DELTA_CLONE_BAD_LOG;
import static io.deltaclone.error.DeltaCloneErrorCode.DELTA_CLONE_BAD_WRITE_VALUE;

/**
 * The protocol's partition value serialization, in which the empty string means null. Reading also takes what Spark's cast does.
 */
public final class PartitionValues
{
    private PartitionValues() {}

    // Writers don't always spell a partition column as the schema does
    public static @Nullable String find(Map<String, @Nullable String> values, String physicalName)
    {
        String value = values.get(physicalName);
        if (value != null || values.containsKey(physicalName)) {
            return value;
        }
        return values.keySet().stream().filter(physicalName::equalsIgnoreCase).findFirst().map(values::get).orElse(null);
    }

    public static @Nullable Object parse(DeltaField column, @Nullable String text)
    {
        if (text == null || text.isEmpty() || column.type() == Primitive.VOID || isWordForNull(column.type(), text)) {
            return null;
        }
        try {
            return ScalarText.parse(column.type(), SparkSpelling.normalize(column.type(), text));
        }
        catch (RuntimeException e) {
            throw new TrinoException(
                    DELTA_CLONE_BAD_LOG,
                    "The log gives '%s' as a value of partition column %s, which has type %s. Repair the table with the engine that wrote it".formatted(text, column.name(), SchemaJson.toNode(column.type())),
                    e);
        }
    }

    // Spark reads whatever it can't cast as null. Only these words were meant so; any other text is a value that a rewrite would lose.
    private static boolean isWordForNull(DeltaType type, String text)
    {
        return type != Primitive.STRING && type != Primitive.BINARY
                && (text.equals("__HIVE_DEFAULT_PARTITION__") || text.equalsIgnoreCase("null"));
    }

    public static @Nullable String format(DeltaType type, @Nullable Object value)
    {
        if (value == null) {
            return null;
        }
        String text = ScalarText.format(type, value);
        if (value instanceof Slice bytes && !utf8Slice(text).equals(bytes)) {
            throw new TrinoException(DELTA_CLONE_BAD_WRITE_VALUE, "A partition value is not valid UTF-8, so Delta can't store it. Encode it, for example with to_hex");
        }
        if (type == Primitive.TIMESTAMP_NTZ) {
            return text.replace('T', ' ').replaceFirst("\\.000$", "");
        }
        return Strings.emptyToNull(text);
    }
}
