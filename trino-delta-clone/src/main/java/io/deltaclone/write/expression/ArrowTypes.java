package io.deltaclone.write.expression;

import io.deltaclone.table.schema.DeltaType;
import io.deltaclone.table.schema.DeltaType.Primitive;
import io.deltaclone.write.expression.term.Dialect;
import io.deltaclone.write.expression.term.Tokens;
import io.deltaclone.write.expression.term.UntranslatableException;

import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * The names that delta-rs gives types in {@code arrow_cast}.
 */
final class ArrowTypes
{
    private static final Pattern DECIMAL = Pattern.compile("Decimal(?:32|64|128)\\((\\d{1,2}), ?(\\d{1,2})\\)");
    // Coarser units would cut a value short, and other zones would shift it
    private static final Pattern TIMESTAMP = Pattern.compile(
            "Timestamp\\((?:Microsecond|Nanosecond|µs|us|ns)(?:, ?(?:None|(?<utc>(?:Some\\()?\"(?:UTC|\\+00:00)\"\\)?)))?\\)");

    private ArrowTypes() {}

    static DeltaType parse(String name)
    {
        Matcher decimal = DECIMAL.matcher(name);
        if (decimal.matches()) {
            return Literals.type(new Tokens("decimal(%s, %s)".formatted(decimal.group(1), decimal.group(2)), Dialect.SPARK));
        }
        Matcher timestamp = TIMESTAMP.matcher(name);
        if (timestamp.matches()) {
            return timestamp.group("utc") == null ? Primitive.TIMESTAMP_NTZ : Primitive.TIMESTAMP;
        }
        return switch (name) {
            case "Boolean" -> Primitive.BOOLEAN;
            case "Int8" -> Primitive.BYTE;
            case "Int16" -> Primitive.SHORT;
            case "Int32" -> Primitive.INTEGER;
            case "Int64" -> Primitive.LONG;
            case "Float32" -> Primitive.FLOAT;
            case "Float64" -> Primitive.DOUBLE;
            case "Utf8", "LargeUtf8", "Utf8View" -> Primitive.STRING;
            case "Binary", "LargeBinary", "BinaryView" -> Primitive.BINARY;
            case "Date32" -> Primitive.DATE;
            default -> throw new UntranslatableException("it names the type " + name);
        };
    }
}
