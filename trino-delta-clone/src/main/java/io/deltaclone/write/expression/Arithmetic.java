package io.deltaclone.write.expression;

import io.deltaclone.table.schema.DeltaType;
import io.deltaclone.table.schema.DeltaType.Decimal;
import io.deltaclone.table.schema.DeltaType.Primitive;
import io.deltaclone.table.schema.DeltaType.Unknown;
import io.deltaclone.write.expression.term.Term;
import io.deltaclone.write.expression.term.TypeRules;
import io.deltaclone.write.expression.term.UntranslatableException;

import java.math.BigDecimal;
import java.math.RoundingMode;
import java.time.Duration;
import java.time.Instant;
import java.time.ZoneId;
import java.time.ZonedDateTime;
import java.time.temporal.ChronoUnit;
import java.time.temporal.Temporal;
import java.util.List;

import static io.deltaclone.write.expression.term.TypeRules.fitted;
import static io.deltaclone.write.expression.term.TypeRules.integerDigits;

/**
 * The operators {@code + - * / % DIV}. Overflow and division by zero are errors.
 */
final class Arithmetic
{
    static final DeltaType INTERVAL = new Unknown("\"interval\"");

    record Interval(long amount, ChronoUnit unit) {}

    private final Casts casts;
    private final ZoneId zone;

    Arithmetic(Casts casts, ZoneId zone)
    {
        this.casts = casts;
        this.zone = zone;
    }

    Term apply(String operator, Term left, Term right)
    {
        if ((operator.equals("+") || operator.equals("-")) && TypeRules.isTime(left.type())) {
            return shift(left, right, operator.equals("+") ? 1 : -1);
        }
        DeltaType type = TypeRules.common(List.of(left, right));
        if (!TypeRules.isNumber(type) || (operator.equals("div") && TypeRules.isFloating(type))) {
            throw new UntranslatableException("it applies %s to the type %s".formatted(operator, TypeRules.name(type)));
        }
        if (type instanceof Decimal || operator.equals("div")) {
            return onDecimals(operator, asDecimal(left), asDecimal(right));
        }
        DeltaType resultType = operator.equals("/") ? Primitive.DOUBLE : type;
        return Term.strict(resultType, List.of(casts.cast(left, resultType), casts.cast(right, resultType)), values -> switch (resultType) {
            case Primitive.DOUBLE -> onDoubles(operator, values.real(0), values.real(1));
            case Primitive.FLOAT -> (float) onDoubles(operator, values.real(0), values.real(1));
            default -> Casts.fit(onIntegers(operator, values.integer(0), values.integer(1)), resultType);
        });
    }

    Term negate(Term term)
    {
        Term number = term.type() == Primitive.STRING ? casts.cast(term, Primitive.DOUBLE) : term;
        if (!TypeRules.isNumber(number.type())) {
            throw new UntranslatableException("it negates the type " + TypeRules.name(number.type()));
        }
        return number.map(number.type(), value -> switch (value) {
            case Long integer -> Casts.fit(Math.negateExact(integer), number.type());
            case Float real -> -real;
            case Double real -> -real;
            default -> ((BigDecimal) value).negate();
        });
    }

    private Term shift(Term time, Term amount, int sign)
    {
        if (time.type() == Primitive.DATE && TypeRules.isInteger(amount.type())) {
            return Term.strict(Primitive.DATE, List.of(time, amount), values -> values.date(0).plusDays(sign * values.integer(1)));
        }
        if (!(amount.literalValue().orElse(null) instanceof Interval interval)) {
            throw new UntranslatableException("it adds or subtracts the types %s and %s".formatted(TypeRules.name(time.type()), TypeRules.name(amount.type())));
        }
        Term start = time.type() == Primitive.DATE && interval.unit().isTimeBased() ? casts.cast(time, Primitive.TIMESTAMP) : time;
        long signed = sign * interval.amount();
        return start.map(start.type(), value -> value instanceof Instant instant
                ? shift(instant.atZone(zone), signed, interval.unit()).toInstant()
                : ((Temporal) value).plus(signed, interval.unit()));
    }

    // Whole days follow the calendar, even when they are written as hours.
    private static ZonedDateTime shift(ZonedDateTime time, long amount, ChronoUnit unit)
    {
        if (unit.isDateBased()) {
            return time.plus(amount, unit);
        }
        Duration duration = Duration.of(amount, unit);
        return time.plusDays(duration.toDays()).plus(duration.minusDays(duration.toDays()));
    }

    // An integer literal counts with only the digits that it has, which decides the scale of a quotient.
    private Term asDecimal(Term term)
    {
        if (term.literalValue().orElse(null) instanceof Long integer) {
            return casts.cast(term, TypeRules.typeOf(BigDecimal.valueOf(integer)));
        }
        return casts.cast(term, TypeRules.asDecimal(term.type() == Primitive.STRING ? Primitive.LONG : term.type()));
    }

    private static Term onDecimals(String operator, Term left, Term right)
    {
        List<Term> operands = List.of(left, right);
        if (operator.equals("div")) {
            return Term.strict(Primitive.LONG, operands, values -> values.decimal(0).divideToIntegralValue(values.decimal(1)).longValueExact());
        }
        Decimal first = (Decimal) left.type();
        Decimal second = (Decimal) right.type();
        int widerScale = Math.max(first.scale(), second.scale());
        Decimal type = switch (operator) {
            case "*" -> fitted(integerDigits(first) + integerDigits(second) + 1, first.scale() + second.scale());
            case "/" -> fitted(integerDigits(first) + second.scale(), Math.max(6, first.scale() + second.precision() + 1));
            case "%" -> fitted(Math.min(integerDigits(first), integerDigits(second)), widerScale);
            default -> fitted(Math.max(integerDigits(first), integerDigits(second)) + 1, widerScale);
        };
        return Term.strict(type, operands, values -> {
            BigDecimal exact = switch (operator) {
                case "+" -> values.decimal(0).add(values.decimal(1));
                case "-" -> values.decimal(0).subtract(values.decimal(1));
                case "*" -> values.decimal(0).multiply(values.decimal(1));
                case "/" -> values.decimal(0).divide(values.decimal(1), type.scale(), RoundingMode.HALF_UP);
                default -> values.decimal(0).remainder(values.decimal(1));
            };
            return Casts.fit(exact, type);
        });
    }

    private static long onIntegers(String operator, long left, long right)
    {
        return switch (operator) {
            case "+" -> Math.addExact(left, right);
            case "-" -> Math.subtractExact(left, right);
            case "*" -> Math.multiplyExact(left, right);
            default -> left % right;
        };
    }

    private static double onDoubles(String operator, double left, double right)
    {
        if (right == 0 && (operator.equals("/") || operator.equals("%"))) {
            throw new ArithmeticException("division by zero");
        }
        return switch (operator) {
            case "+" -> left + right;
            case "-" -> left - right;
            case "*" -> left * right;
            case "/" -> left / right;
            default -> left % right;
        };
    }
}
