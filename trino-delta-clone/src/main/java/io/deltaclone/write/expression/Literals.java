package io.deltaclone.write.expression;

import com.google.common.base.Splitter;
import io.deltaclone.table.schema.DeltaType;
import io.deltaclone.table.schema.DeltaType.ArrayOf;
import io.deltaclone.table.schema.DeltaType.Decimal;
import io.deltaclone.table.schema.DeltaType.Primitive;
import io.deltaclone.write.expression.term.Term;
import io.deltaclone.write.expression.term.TimeText;
import io.deltaclone.write.expression.term.Tokens;
import io.deltaclone.write.expression.term.Tokens.Kind;
import io.deltaclone.write.expression.term.TypeRules;
import io.deltaclone.write.expression.term.UntranslatableException;

import java.math.BigDecimal;
import java.math.RoundingMode;
import java.time.ZoneId;
import java.time.temporal.ChronoUnit;
import java.util.ArrayList;
import java.util.HexFormat;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

import static com.google.common.base.Preconditions.checkArgument;
import static com.google.common.base.Verify.verify;
import static io.airlift.slice.Slices.wrappedBuffer;
import static java.util.Locale.ENGLISH;

/**
 * The literals and type names of Spark SQL.
 */
final class Literals
{
    private static final Pattern NUMBER = Pattern.compile("(.*?)(bd|[ylsfd]|)");
    private static final int MAX_EXPONENT = 400;
    private static final Set<String> INTERVAL_UNITS = Set.of("YEARS", "MONTHS", "WEEKS", "DAYS", "HOURS", "MINUTES", "SECONDS");

    private Literals() {}

    static Term number(String text)
    {
        Matcher parts = NUMBER.matcher(text.toLowerCase(ENGLISH));
        verify(parts.matches());
        String digits = parts.group(1);
        return switch (parts.group(2)) {
            case "y" -> Term.literal(Primitive.BYTE, Casts.fit(Long.parseLong(digits), Primitive.BYTE));
            case "s" -> Term.literal(Primitive.SHORT, Casts.fit(Long.parseLong(digits), Primitive.SHORT));
            case "l" -> Term.literal(Primitive.LONG, Long.parseLong(digits));
            case "f" -> Term.literal(Primitive.FLOAT, Float.parseFloat(digits));
            case "d" -> Term.literal(Primitive.DOUBLE, Double.parseDouble(digits));
            case "bd" -> decimal(new BigDecimal(digits));
            default -> untypedNumber(digits);
        };
    }

    /**
     * The literal that a word such as DATE makes of the string after it.
     */
    static Term typed(String type, String text, ZoneId zone)
    {
        return switch (type) {
            case "date" -> Term.literal(Primitive.DATE, TimeText.parseDate(text));
            case "timestamp", "timestamp_ltz" -> Term.literal(Primitive.TIMESTAMP, TimeText.parseInstant(text, zone));
            case "timestamp_ntz" -> Term.literal(Primitive.TIMESTAMP_NTZ, TimeText.parseDateTime(text));
            case "x" -> Term.literal(Primitive.BINARY, wrappedBuffer(HexFormat.of().parseHex(text.length() % 2 == 0 ? text : "0" + text)));
            default -> throw new UntranslatableException("it has a literal of the type " + type);
        };
    }

    /**
     * Reads what follows the word INTERVAL: {@code 1 DAY}, {@code '1' DAY} or {@code '1 day'}.
     */
    static Term interval(Tokens tokens)
    {
        int sign = tokens.accept("-") ? -1 : 1;
        List<String> parts = Splitter.on(' ').omitEmptyStrings().splitToList(tokens.next().text());
        String unit = (parts.size() == 2 ? parts.getLast() : tokens.expect(Kind.WORD)).toUpperCase(ENGLISH);
        String plural = unit.endsWith("S") ? unit : unit + "S";
        if (parts.isEmpty() || parts.size() > 2 || !INTERVAL_UNITS.contains(plural)) {
            throw new UntranslatableException("only intervals of one whole unit are supported");
        }
        return Term.literal(Arithmetic.INTERVAL, new Arithmetic.Interval(sign * Long.parseLong(parts.getFirst()), ChronoUnit.valueOf(plural)));
    }

    static DeltaType type(Tokens tokens)
    {
        String name = tokens.expect(Kind.WORD).toLowerCase(ENGLISH);
        if (name.equals("array")) {
            tokens.expect("<");
            DeltaType element = type(tokens);
            tokens.expect(">");
            return new ArrayOf(element, true);
        }
        List<Integer> sizes = new ArrayList<>();
        if (tokens.accept("(")) {
            do {
                sizes.add(Integer.parseInt(tokens.expect(Kind.NUMBER)));
            }
            while (tokens.accept(","));
            tokens.expect(")");
        }
        if (Set.of("decimal", "dec", "numeric").contains(name)) {
            Decimal type = new Decimal(sizes.isEmpty() ? 10 : sizes.getFirst(), sizes.size() < 2 ? 0 : sizes.get(1));
            checkArgument(type.precision() >= 1 && type.precision() <= TypeRules.MAX_PRECISION && type.scale() <= type.precision(), "there is no type %s", TypeRules.name(type));
            return type;
        }
        return simpleType(name).orElseThrow(() -> new UntranslatableException("it names the type " + name));
    }

    static Optional<DeltaType> simpleType(String name)
    {
        return switch (name) {
            case "boolean" -> Optional.of(Primitive.BOOLEAN);
            case "tinyint", "byte" -> Optional.of(Primitive.BYTE);
            case "smallint", "short" -> Optional.of(Primitive.SHORT);
            case "int", "integer" -> Optional.of(Primitive.INTEGER);
            case "bigint", "long" -> Optional.of(Primitive.LONG);
            case "float", "real" -> Optional.of(Primitive.FLOAT);
            case "double" -> Optional.of(Primitive.DOUBLE);
            case "string", "varchar", "char" -> Optional.of(Primitive.STRING);
            case "binary" -> Optional.of(Primitive.BINARY);
            case "date" -> Optional.of(Primitive.DATE);
            case "timestamp", "timestamp_ltz" -> Optional.of(Primitive.TIMESTAMP);
            case "timestamp_ntz" -> Optional.of(Primitive.TIMESTAMP_NTZ);
            default -> Optional.empty();
        };
    }

    private static Term untypedNumber(String digits)
    {
        if (digits.contains("e")) {
            return Term.literal(Primitive.DOUBLE, Double.parseDouble(digits));
        }
        BigDecimal value = new BigDecimal(digits);
        int bits = value.unscaledValue().bitLength();
        if (digits.contains(".") || bits >= Long.SIZE) {
            return decimal(value);
        }
        return Term.literal(bits < Integer.SIZE ? Primitive.INTEGER : Primitive.LONG, value.longValueExact());
    }

    private static Term decimal(BigDecimal value)
    {
        checkArgument(value.scale() > -MAX_EXPONENT, "the number %s is too large", value);
        BigDecimal plain = value.setScale(Math.max(0, value.scale()), RoundingMode.UNNECESSARY);
        return Term.literal(TypeRules.typeOf(plain), plain);
    }
}
