package io.deltaclone.write.expression.term;

import com.fasterxml.jackson.databind.JsonNode;
import io.deltaclone.table.schema.DeltaType;
import io.deltaclone.table.schema.DeltaType.Decimal;
import io.deltaclone.table.schema.DeltaType.Primitive;
import io.deltaclone.table.schema.SchemaJson;

import java.math.BigDecimal;
import java.util.List;

/**
 * Which type Spark, in ANSI mode, gives to operands of different types.
 */
public final class TypeRules
{
    public static final int MAX_PRECISION = 38;

    private static final int MIN_ADJUSTED_SCALE = 6;
    private static final List<Primitive> INTEGERS = List.of(Primitive.BYTE, Primitive.SHORT, Primitive.INTEGER, Primitive.LONG);
    private static final List<Integer> INTEGER_DIGITS = List.of(3, 5, 10, 20);
    private static final List<Primitive> TIMES = List.of(Primitive.DATE, Primitive.TIMESTAMP_NTZ, Primitive.TIMESTAMP);

    private TypeRules() {}

    public static boolean isInteger(DeltaType type)
    {
        return type instanceof Primitive primitive && INTEGERS.contains(primitive);
    }

    public static boolean isFloating(DeltaType type)
    {
        return type == Primitive.FLOAT || type == Primitive.DOUBLE;
    }

    public static boolean isNumber(DeltaType type)
    {
        return isInteger(type) || isFloating(type) || type instanceof Decimal;
    }

    public static boolean isTime(DeltaType type)
    {
        return type instanceof Primitive primitive && TIMES.contains(primitive);
    }

    public static DeltaType common(List<Term> terms)
    {
        return terms.stream().map(Term::type).reduce(Primitive.VOID, TypeRules::common);
    }

    private static DeltaType common(DeltaType left, DeltaType right)
    {
        if (left.equals(right) || right == Primitive.VOID) {
            return left;
        }
        if (left == Primitive.VOID) {
            return right;
        }
        if (left == Primitive.STRING || right == Primitive.STRING) {
            DeltaType other = left == Primitive.STRING ? right : left;
            if (isNumber(other)) {
                return isInteger(other) ? Primitive.LONG : Primitive.DOUBLE;
            }
            return other;
        }
        if ((isInteger(left) && isInteger(right)) || (isTime(left) && isTime(right))) {
            List<Primitive> order = isInteger(left) ? INTEGERS : TIMES;
            return order.indexOf((Primitive) left) > order.indexOf((Primitive) right) ? left : right;
        }
        if (!isNumber(left) || !isNumber(right)) {
            throw new UntranslatableException("it mixes the types %s and %s".formatted(name(left), name(right)));
        }
        if (isFloating(left) || isFloating(right)) {
            return Primitive.DOUBLE;
        }
        int digits = Math.max(integerDigits(asDecimal(left)), integerDigits(asDecimal(right)));
        int scale = Math.min(Math.max(asDecimal(left).scale(), asDecimal(right).scale()), MAX_PRECISION - digits);
        return new Decimal(digits + scale, scale);
    }

    public static Decimal asDecimal(DeltaType type)
    {
        return type instanceof Decimal decimal ? decimal : new Decimal(INTEGER_DIGITS.get(Math.max(0, INTEGERS.indexOf((Primitive) type))), 0);
    }

    public static Decimal typeOf(BigDecimal value)
    {
        int precision = Math.max(value.precision(), value.scale());
        if (precision > MAX_PRECISION) {
            throw new UntranslatableException("the number %s has more than %s digits".formatted(value, MAX_PRECISION));
        }
        return new Decimal(precision, value.scale());
    }

    public static int integerDigits(Decimal type)
    {
        return type.precision() - type.scale();
    }

    /**
     * The type of a result that needs this many digits. Fractional digits give way first, down to six.
     */
    public static Decimal fitted(int integerDigits, int scale)
    {
        if (integerDigits + scale <= MAX_PRECISION) {
            return new Decimal(Math.max(1, integerDigits + scale), scale);
        }
        return new Decimal(MAX_PRECISION, Math.max(MAX_PRECISION - integerDigits, Math.min(scale, MIN_ADJUSTED_SCALE)));
    }

    public static String name(DeltaType type)
    {
        JsonNode json = SchemaJson.toNode(type);
        return json.isTextual() ? json.asText() : json.path("type").asText();
    }
}
