package io.deltaclone.write.expression;

import io.airlift.slice.Slice;
import io.deltaclone.table.schema.DeltaType;
import io.deltaclone.table.schema.DeltaType.ArrayOf;
import io.deltaclone.table.schema.DeltaType.Decimal;
import io.deltaclone.table.schema.DeltaType.Primitive;
import io.deltaclone.write.expression.term.BlockValues;
import io.deltaclone.write.expression.term.Term;
import io.deltaclone.write.expression.term.TimeText;
import io.deltaclone.write.expression.term.TypeRules;
import io.deltaclone.write.expression.term.UntranslatableException;
import io.trino.spi.Page;
import org.jspecify.annotations.Nullable;

import java.math.BigDecimal;
import java.math.RoundingMode;
import java.time.DateTimeException;
import java.time.Instant;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.ZoneId;
import java.time.temporal.ChronoUnit;
import java.util.List;
import java.util.Set;
import java.util.function.Function;

import static com.google.common.base.Preconditions.checkArgument;
import static io.airlift.slice.Slices.utf8Slice;
import static io.deltaclone.write.expression.term.TypeRules.isFloating;
import static io.deltaclone.write.expression.term.TypeRules.isInteger;
import static io.deltaclone.write.expression.term.TypeRules.isNumber;
import static io.deltaclone.write.expression.term.TypeRules.isTime;
import static java.util.Locale.ENGLISH;

/**
 * Spark's casts in ANSI mode: a value that does not fit is an error, not null.
 */
final class Casts
{
    private static final Set<String> TRUE_WORDS = Set.of("t", "true", "y", "yes", "1");
    private static final Set<String> FALSE_WORDS = Set.of("f", "false", "n", "no", "0");
    private static final int MICROSECOND_DIGITS = 6;
    private static final int NANOSECOND_DIGITS = 9;

    private final ZoneId zone;
    private boolean metUnfitLiteral;

    Casts(ZoneId zone)
    {
        this.zone = zone;
    }

    List<Term> toCommonType(List<Term> terms)
    {
        DeltaType type = TypeRules.common(terms);
        return terms.stream().map(term -> cast(term, type)).toList();
    }

    Term cast(Term term, DeltaType target)
    {
        if (term.type().equals(target)) {
            return term;
        }
        metUnfitLiteral |= term.literalValue().isPresent() && tryCast(term, target).evaluate(new Page(1), 0) == null;
        return term.map(target, conversion(term.type(), target));
    }

    /**
     * Whether one of the casts made so far fails for every row.
     */
    boolean hasMetUnfitLiteral()
    {
        return metUnfitLiteral;
    }

    Term tryCast(Term term, DeltaType target)
    {
        Function<Object, @Nullable Object> conversion = conversion(term.type(), target);
        return term.map(target, value -> {
            try {
                return conversion.apply(value);
            }
            catch (ArithmeticException | IllegalArgumentException | DateTimeException _) {
                return null;
            }
        });
    }

    private Function<Object, @Nullable Object> conversion(DeltaType source, DeltaType target)
    {
        if (source.equals(target) || source == Primitive.VOID) {
            return value -> value;
        }
        if (source instanceof ArrayOf from && target instanceof ArrayOf to) {
            Function<Object, @Nullable Object> element = conversion(from.element(), to.element());
            return value -> {
                List<?> elements = (List<?>) value;
                return BlockValues.listOf(elements.size(), index -> elements.get(index) == null ? null : element.apply(elements.get(index)));
            };
        }
        boolean fromText = source == Primitive.STRING;
        if (target == Primitive.STRING && (isNumber(source) || isTime(source) || source == Primitive.BOOLEAN || source == Primitive.BINARY)) {
            return this::toText;
        }
        if (target == Primitive.BINARY && fromText) {
            return value -> utf8Slice((String) value);
        }
        if (target == Primitive.BOOLEAN && (fromText || isNumber(source))) {
            return Casts::toBoolean;
        }
        if (isNumber(target) && (fromText || isNumber(source) || source == Primitive.BOOLEAN || source == Primitive.TIMESTAMP)) {
            return value -> toNumber(value, target);
        }
        if (isTime(target) && (fromText || isTime(source) || (isNumber(source) && target == Primitive.TIMESTAMP))) {
            return value -> toTime(value, target);
        }
        throw new UntranslatableException("it casts %s to %s".formatted(TypeRules.name(source), TypeRules.name(target)));
    }

    private String toText(Object value)
    {
        return switch (value) {
            case BigDecimal number -> number.toPlainString();
            case Slice bytes -> bytes.toStringUtf8();
            case Instant instant -> TimeText.format(LocalDateTime.ofInstant(instant, zone));
            case LocalDateTime dateTime -> TimeText.format(dateTime);
            default -> value.toString();
        };
    }

    private static boolean toBoolean(Object value)
    {
        if (value instanceof Number number) {
            return number.doubleValue() != 0;
        }
        String word = ((String) value).trim().toLowerCase(ENGLISH);
        checkArgument(TRUE_WORDS.contains(word) || FALSE_WORDS.contains(word), "'%s' is not a boolean", value);
        return TRUE_WORDS.contains(word);
    }

    private static Object toNumber(Object value, DeltaType target)
    {
        if (isFloating(target)) {
            if (target == Primitive.DOUBLE) {
                return value instanceof String text ? Double.parseDouble(floatingText(text)) : asNumber(value).doubleValue();
            }
            return value instanceof String text ? Float.parseFloat(floatingText(text)) : asNumber(value).floatValue();
        }
        if (isInteger(target)) {
            long integer = switch (value) {
                case String text -> Long.parseLong(text.trim());
                case Long number -> number;
                case Instant instant -> instant.getEpochSecond();
                case Double _, Float _ -> new BigDecimal(((Number) value).doubleValue()).toBigInteger().longValueExact();
                default -> new BigDecimal(asNumber(value).toString()).toBigInteger().longValueExact();
            };
            return fit(integer, target);
        }
        return fit(new BigDecimal(value instanceof String text ? text.trim() : asNumber(value).toString()), (Decimal) target);
    }

    private static Number asNumber(Object value)
    {
        return switch (value) {
            case Boolean flag -> flag ? 1L : 0L;
            case Instant instant -> BigDecimal.valueOf(instant.getEpochSecond()).add(BigDecimal.valueOf(instant.getNano(), NANOSECOND_DIGITS));
            case Float number -> number.doubleValue();
            default -> (Number) value;
        };
    }

    private static String floatingText(String text)
    {
        return switch (text.trim().toLowerCase(ENGLISH)) {
            case "inf", "+inf", "infinity", "+infinity" -> "Infinity";
            case "-inf", "-infinity" -> "-Infinity";
            case "nan" -> "NaN";
            default -> text;
        };
    }

    private Object toTime(Object value, DeltaType target)
    {
        if (value instanceof Number number) {
            return Instant.EPOCH.plus(new BigDecimal(number.toString()).movePointRight(MICROSECOND_DIGITS).toBigInteger().longValueExact(), ChronoUnit.MICROS);
        }
        if (value instanceof String text && target == Primitive.DATE) {
            return TimeText.parseDate(text);
        }
        if (value instanceof String text && target == Primitive.TIMESTAMP) {
            return TimeText.parseInstant(text, zone);
        }
        LocalDateTime local = switch (value) {
            case String text -> TimeText.parseDateTime(text);
            case LocalDate date -> date.atStartOfDay();
            case Instant instant -> LocalDateTime.ofInstant(instant, zone);
            default -> (LocalDateTime) value;
        };
        if (target == Primitive.TIMESTAMP) {
            return local.atZone(zone).toInstant();
        }
        return target == Primitive.DATE ? local.toLocalDate() : local;
    }

    static long fit(long value, DeltaType type)
    {
        long narrowed = switch (type) {
            case Primitive.BYTE -> (byte) value;
            case Primitive.SHORT -> (short) value;
            case Primitive.INTEGER -> (int) value;
            default -> value;
        };
        if (narrowed != value) {
            throw overflow(value, type);
        }
        return value;
    }

    static BigDecimal fit(BigDecimal value, Decimal type)
    {
        // Judged by magnitude first, since rescaling a text such as '1e999999999' would never end
        long magnitude = (long) value.precision() - value.scale();
        if (value.signum() == 0 || magnitude < -type.scale()) {
            return BigDecimal.valueOf(0, type.scale());
        }
        if (magnitude > TypeRules.integerDigits(type)) {
            throw overflow(value, type);
        }
        BigDecimal rounded = value.setScale(type.scale(), RoundingMode.HALF_UP);
        if (rounded.precision() > type.precision()) {
            throw overflow(value, type);
        }
        return rounded;
    }

    private static ArithmeticException overflow(Object value, DeltaType type)
    {
        return new ArithmeticException("%s does not fit the type %s".formatted(value, TypeRules.name(type)));
    }
}
