package io.deltaclone.write.expression.term;

import io.deltaclone.table.schema.DeltaType;
import io.trino.spi.Page;
import org.jspecify.annotations.Nullable;

import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.function.Function;

/**
 * A typed part of an expression. {@link BlockValues} says which Java class holds the values of each type; VOID is the type of a bare NULL.
 */
public record Term(DeltaType type, boolean isLiteral, Evaluator evaluator)
{
    public interface Evaluator
    {
        @Nullable
        Object evaluate(Page page, int position);
    }

    public Term(DeltaType type, Evaluator evaluator)
    {
        this(type, false, evaluator);
    }

    public static Term literal(DeltaType type, @Nullable Object value)
    {
        return new Term(type, true, (_, _) -> value);
    }

    /**
     * Null if any operand is null.
     */
    public static Term strict(DeltaType type, List<Term> operands, Function<Arguments, @Nullable Object> body)
    {
        return new Term(type, (page, position) -> {
            List<Object> values = new ArrayList<>(operands.size());
            for (Term operand : operands) {
                Object value = operand.evaluate(page, position);
                if (value == null) {
                    return null;
                }
                values.add(value);
            }
            return body.apply(new Arguments(values));
        });
    }

    /**
     * Null if this term is null.
     */
    public Term map(DeltaType resultType, Function<Object, @Nullable Object> function)
    {
        return new Term(resultType, (page, position) -> {
            Object value = evaluate(page, position);
            return value == null ? null : function.apply(value);
        });
    }

    @Nullable
    public Object evaluate(Page page, int position)
    {
        return evaluator.evaluate(page, position);
    }

    public Optional<Object> literalValue()
    {
        return isLiteral ? Optional.ofNullable(evaluate(new Page(1), 0)) : Optional.empty();
    }
}
