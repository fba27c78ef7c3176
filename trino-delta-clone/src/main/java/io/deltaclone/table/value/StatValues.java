package io.deltaclone.table.value;

import com.fasterxml.jackson.core.JsonGenerator;
import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.JsonToken;
import io.airlift.slice.Slice;
import io.deltaclone.table.schema.DeltaType;
import io.deltaclone.table.schema.DeltaType.Primitive;
import org.jspecify.annotations.Nullable;

import java.io.IOException;
import java.math.BigDecimal;

import static io.airlift.slice.Slices.utf8Slice;

/**
 * One value in a file's JSON statistics. Bounds are taken and given as they are: allowing for truncation is the caller's job.
 */
public final class StatValues
{
    private StatValues() {}

    /**
     * The parser's current value, or null if it is not one of this type. An object or array is skipped.
     */
    public static @Nullable Object read(JsonParser parser, DeltaType type)
            throws IOException
    {
        JsonToken token = parser.currentToken();
        if (token == JsonToken.VALUE_NUMBER_INT && type == Primitive.LONG && parser.getNumberType() != JsonParser.NumberType.BIG_INTEGER) {
            return parser.getLongValue();
        }
        if (token == null || !token.isScalarValue() || token == JsonToken.VALUE_NULL) {
            parser.skipChildren();
            return null;
        }
        return parse(type, utf8Slice(parser.getText()), token == JsonToken.VALUE_STRING);
    }

    /**
     * Null if the text is not a value of this type, or is one that says nothing about the true bound.
     *
     * @param quoted whether JSON had it as a string
     */
    public static @Nullable Object parse(DeltaType type, Slice text, boolean quoted)
    {
        if (type == Primitive.STRING) {
            return quoted ? text : null;
        }
        try {
            if (type instanceof DeltaType.Decimal && WriterFaults.mayBeClamped(new BigDecimal(text.toStringUtf8()))) {
                return null;
            }
            // Writers don't agree on an encoding of binary bounds
            return type == Primitive.BINARY ? null : ScalarText.parse(type, text.toStringUtf8());
        }
        catch (RuntimeException _) {
            return null;
        }
    }

    public static void write(JsonGenerator generator, DeltaType type, Object value)
            throws IOException
    {
        String text = ScalarText.format(type, value);
        switch (type) {
            case Primitive.BOOLEAN -> generator.writeBoolean((boolean) value);
            case Primitive.BYTE, Primitive.SHORT, Primitive.INTEGER, Primitive.LONG -> generator.writeNumber((long) value);
            case Primitive.FLOAT -> generator.writeNumber(Float.parseFloat(text));
            case Primitive.DOUBLE -> generator.writeNumber((double) value);
            case DeltaType.Decimal _ -> generator.writeNumber(text);
            default -> generator.writeString(text);
        }
    }
}
