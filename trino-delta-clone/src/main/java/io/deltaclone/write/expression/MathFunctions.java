package io.deltaclone.write.expression;

import io.deltaclone.table.schema.DeltaType.Decimal;
import io.deltaclone.table.schema.DeltaType.Primitive;
import io.deltaclone.write.expression.term.Term;
import io.deltaclone.write.expression.term.TypeRules;

import java.math.BigDecimal;
import java.math.RoundingMode;
import java.util.List;
import java.util.Optional;
import java.util.function.DoubleUnaryOperator;

import static io.deltaclone.table.schema.DeltaType.Primitive.BOOLEAN;
import static io.deltaclone.table.schema.DeltaType.Primitive.DOUBLE;
import static io.deltaclone.table.schema.DeltaType.Primitive.FLOAT;
import static io.deltaclone.table.schema.DeltaType.Primitive.INTEGER;
import static io.deltaclone.table.schema.DeltaType.Primitive.LONG;

final class MathFunctions
{
    private static final Term ZERO = Term.literal(Primitive.BYTE, 0L);

    private MathFunctions() {}

    static Optional<Term> resolve(Call call)
    {
        Arithmetic arithmetic = call.operators().arithmetic();
        Conditions conditions = call.operators().conditions();
        return Optional.ofNullable(switch (call.name()) {
            case "abs" -> conditions.choose(List.of(conditions.compare("<", call.only(), ZERO)), List.of(arithmetic.negate(call.only()), withoutNegativeZero(call.only())));
            case "negative" -> arithmetic.negate(call.only());
            case "mod" -> arithmetic.apply("%", call.exactly(2).getFirst(), call.arguments().getLast());
            case "pmod" -> {
                Term divisor = call.exactly(2).getLast();
                Term remainder = arithmetic.apply("%", call.arguments().getFirst(), divisor);
                Term raised = arithmetic.apply("%", arithmetic.apply("+", remainder, divisor), divisor);
                yield conditions.choose(List.of(conditions.compare("<", remainder, ZERO)), List.of(raised, remainder));
            }
            case "ceil", "ceiling" -> toWhole(call, RoundingMode.CEILING, Math::ceil);
            case "floor" -> toWhole(call, RoundingMode.FLOOR, Math::floor);
            case "round" -> round(call.withDefault(1, INTEGER, 0L), RoundingMode.HALF_UP);
            case "bround" -> round(call.withDefault(1, INTEGER, 0L), RoundingMode.HALF_EVEN);
            case "sign", "signum" -> onDouble(call, Math::signum);
            case "sqrt" -> onDouble(call, Math::sqrt);
            case "exp" -> onDouble(call, StrictMath::exp);
            case "ln", "log" -> logarithm(call, StrictMath::log);
            case "log10" -> logarithm(call, StrictMath::log10);
            case "pow", "power" -> call.strict(DOUBLE, List.of(DOUBLE, DOUBLE), values -> StrictMath.pow(values.real(0), values.real(1)));
            case "isnan" -> conditions.compare("<=>", call.strict(BOOLEAN, List.of(DOUBLE), values -> Double.isNaN(values.real(0))), Term.literal(BOOLEAN, true));
            default -> null;
        });
    }

    private static Term withoutNegativeZero(Term number)
    {
        return number.map(number.type(), value -> switch (value) {
            case Double real -> real + 0.0;
            case Float real -> real + 0.0f;
            default -> value;
        });
    }

    static Term onDouble(Call call, DoubleUnaryOperator function)
    {
        return call.strict(DOUBLE, List.of(DOUBLE), values -> function.applyAsDouble(values.real(0)));
    }

    private static Term logarithm(Call call, DoubleUnaryOperator function)
    {
        return call.strict(DOUBLE, List.of(DOUBLE), values -> values.real(0) <= 0 ? null : function.applyAsDouble(values.real(0)));
    }

    private static Term toWhole(Call call, RoundingMode mode, DoubleUnaryOperator function)
    {
        if (call.only().type() instanceof Decimal decimal) {
            Decimal type = decimal.scale() == 0 ? decimal : TypeRules.fitted(TypeRules.integerDigits(decimal) + 1, 0);
            return call.only().map(type, value -> ((BigDecimal) value).setScale(0, mode));
        }
        if (TypeRules.isInteger(call.only().type())) {
            return call.operators().casts().cast(call.only(), LONG);
        }
        return call.strict(LONG, List.of(DOUBLE), values -> (long) function.applyAsDouble(values.real(0)));
    }

    private static Term round(Call call, RoundingMode mode)
    {
        Term number = call.exactly(2).getFirst();
        int scale = Math.clamp(call.literal(1, Long.class), -400, 400);
        if (number.type() instanceof Decimal decimal) {
            int keptScale = Math.clamp(scale, 0, decimal.scale());
            int digits = Math.max(TypeRules.integerDigits(decimal), -scale) + 1;
            Decimal type = new Decimal(Math.min(digits + keptScale, TypeRules.MAX_PRECISION), keptScale);
            return number.map(type, value -> Casts.fit(((BigDecimal) value).setScale(scale, mode), type));
        }
        if (TypeRules.isInteger(number.type())) {
            return number.map(number.type(), value -> Casts.fit(BigDecimal.valueOf((Long) value).setScale(scale, mode).longValueExact(), number.type()));
        }
        Casts casts = call.operators().casts();
        Term rounded = casts.cast(number, DOUBLE).map(DOUBLE, value -> Double.isFinite((Double) value) ? BigDecimal.valueOf((Double) value).setScale(scale, mode).doubleValue() : value);
        return number.type() == FLOAT ? casts.cast(rounded, FLOAT) : rounded;
    }
}
