package io.deltaclone.write.expression;

import io.deltaclone.error.RowValuesException;
import io.deltaclone.table.schema.DeltaStruct;
import io.deltaclone.table.schema.DeltaType;
import io.deltaclone.table.schema.DeltaType.Primitive;
import io.deltaclone.table.schema.TrinoTypes;
import io.deltaclone.write.expression.term.BlockValues;
import io.deltaclone.write.expression.term.Dialect;
import io.deltaclone.write.expression.term.Environment;
import io.deltaclone.write.expression.term.Term;
import io.deltaclone.write.expression.term.Tokens;
import io.deltaclone.write.expression.term.UntranslatableException;
import io.trino.spi.Page;
import io.trino.spi.TrinoException;
import io.trino.spi.block.Block;
import io.trino.spi.block.BlockBuilder;
import io.trino.spi.type.Type;
import org.jspecify.annotations.Nullable;

import java.time.DateTimeException;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Supplier;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;

import static io.deltaclone.error.DeltaCloneErrorCode.DELTA_CLONE_AMBIGUOUS_EXPRESSION;
import static io.deltaclone.error.DeltaCloneErrorCode.DELTA_CLONE_BAD_WRITE_VALUE;
import static io.deltaclone.error.DeltaCloneErrorCode.DELTA_CLONE_UNSUPPORTED_EXPRESSION;
import static java.util.Objects.requireNonNullElse;

/**
 * An expression from a table's metadata, ready to be evaluated on the table's rows as Spark does in ANSI mode, or as delta-rs does if
 * the text is in its {@link Dialect}. Where it may be in either, a row passes only if both give the same. Not thread-safe.
 */
public final class SparkExpression
{
    private final String description;
    private final List<Term> readings;
    private final Type trinoType;
    private final BlockValues.Reader reader;

    private SparkExpression(String description, DeltaType type, List<Term> readings)
    {
        this.description = description;
        this.readings = readings;
        this.trinoType = TrinoTypes.toTrino(type);
        this.reader = BlockValues.reader(type);
    }

    /**
     * For text that only Spark writes, such as a default.
     *
     * @param role what the table keeps the expression for, such as "CHECK constraint positive"
     * @param schema the channels of the pages to come
     * @param type what the result is cast to
     */
    public static SparkExpression compile(String role, String sql, DeltaStruct schema, DeltaType type, Environment environment)
    {
        return of(role, sql, type, () -> List.of(Reading.of(Dialect.SPARK, sql, schema, type, environment).term()));
    }

    /**
     * For a generated column or an invariant, which either dialect may have written.
     */
    public static SparkExpression compileRule(String role, String sql, DeltaStruct schema, DeltaType type, Environment environment)
    {
        return of(role, sql, type, () -> new RuleReadings(sql, schema, type, environment).candidates(false));
    }

    public static SparkExpression compileConstraint(String role, String sql, DeltaStruct schema, Environment environment)
    {
        return of(role, sql, Primitive.BOOLEAN, () -> new RuleReadings(sql, schema, Primitive.BOOLEAN, environment).candidates(true));
    }

    private static SparkExpression of(String role, String sql, DeltaType type, Supplier<List<Term>> readings)
    {
        String description = "%s (%s)".formatted(role, sql);
        try {
            return new SparkExpression(description, type, readings.get());
        }
        catch (UntranslatableException e) {
            throw new TrinoException(
                    DELTA_CLONE_UNSUPPORTED_EXPRESSION,
                    ("This write needs the %s, which this connector can't evaluate: %s. "
                            + "Write with the engine that added it, or change the expression there").formatted(description, e.getMessage()),
                    e);
        }
    }

    /**
     * Whether the text might read the column. It errs towards yes, and also works on text that {@link #compile} refuses.
     */
    public static boolean mayRefer(String sql, String columnName)
    {
        return Stream.of(Dialect.SPARK, Dialect.DELTA_RS)
                .flatMap(dialect -> new Tokens(sql, dialect).names())
                .anyMatch(columnName::equalsIgnoreCase);
    }

    public String description()
    {
        return description;
    }

    public boolean isTrue(Page page, int position)
    {
        return Conditions.isTrue(agreed(page, position, Conditions::isTrue));
    }

    /**
     * Whether the result for a row is what {@code values} holds at its position.
     */
    public boolean yields(Page page, int position, Block values)
    {
        return Conditions.same(evaluate(page, position), reader.read(values, position));
    }

    /**
     * The result for each row.
     */
    public Block evaluate(Page page)
    {
        BlockBuilder results = trinoType.createBlockBuilder(null, page.getPositionCount());
        try {
            for (int position = 0; position < page.getPositionCount(); position++) {
                BlockValues.write(trinoType, results, evaluate(page, position));
            }
        }
        catch (ArithmeticException e) {
            throw failure(e);
        }
        return results.build();
    }

    @Nullable
    Object evaluate(Page page, int position)
    {
        return agreed(page, position, value -> value);
    }

    /**
     * @param outcome reduces a result to what matters about it
     */
    @Nullable
    private Object agreed(Page page, int position, UnaryOperator<@Nullable Object> outcome)
    {
        if (readings.size() == 1) {
            return evaluate(readings.getFirst(), page, position);
        }
        List<@Nullable Object> outcomes = new ArrayList<>();
        List<TrinoException> failures = new ArrayList<>();
        for (Term reading : readings) {
            try {
                outcomes.add(outcome.apply(evaluate(reading, page, position)));
            }
            catch (TrinoException e) {
                failures.add(e);
            }
        }
        if (outcomes.isEmpty()) {
            throw failures.getFirst();
        }
        if (!failures.isEmpty() || !Conditions.same(outcomes.getFirst(), outcomes.getLast())) {
            throw new TrinoException(DELTA_CLONE_AMBIGUOUS_EXPRESSION,
                    """
                    For one of the rows, the %s gives one result in Spark and another in delta-rs, and the table does not record \
                    which of them wrote it. Set the session property %s to 'spark' or 'delta_rs'"""
                            .formatted(description, Dialect.SESSION_PROPERTY));
        }
        return outcomes.getFirst();
    }

    @Nullable
    private Object evaluate(Term term, Page page, int position)
    {
        try {
            return term.evaluate(page, position);
        }
        // Java's regular expressions recurse on long texts
        catch (ArithmeticException | IllegalArgumentException | IndexOutOfBoundsException | DateTimeException | StackOverflowError e) {
            throw failure(e);
        }
    }

    private TrinoException failure(Throwable cause)
    {
        String reason = requireNonNullElse(cause.getMessage(), "a value is too long");
        return new RowValuesException(
                DELTA_CLONE_BAD_WRITE_VALUE,
                shown -> "The %s fails on a row: %s. Correct the row's values".formatted(description, shown),
                reason,
                cause);
    }
}
