package io.deltaclone.write.expression;

import io.deltaclone.table.schema.DeltaStruct;
import io.deltaclone.table.schema.DeltaType;
import io.deltaclone.table.schema.TrinoTypes;
import io.trino.spi.Page;
import io.trino.spi.TrinoException;
import io.trino.spi.block.Block;
import io.trino.spi.block.BlockBuilder;
import io.trino.spi.type.Type;
import org.jspecify.annotations.Nullable;

import java.time.DateTimeException;

import static io.deltaclone.error.DeltaCloneErrorCode.DELTA_CLONE_BAD_WRITE_VALUE;
import static io.deltaclone.error.DeltaCloneErrorCode.DELTA_CLONE_UNSUPPORTED_EXPRESSION;
import static java.util.Objects.requireNonNullElse;

/**
 * An expression in Spark SQL from a table's metadata, ready to be evaluated on the table's rows as Spark does in ANSI mode. Not thread-safe.
 */
public final class SparkExpression
{
    private final String description;
    private final Term term;
    private final Type trinoType;
    private final BlockValues.Reader reader;

    private SparkExpression(String description, Term term)
    {
        this.description = description;
        this.term = term;
        this.trinoType = TrinoTypes.toTrino(term.type());
        this.reader = BlockValues.reader(term.type());
    }

    /**
     * @param role what the table keeps the expression for, such as "CHECK constraint positive"
     * @param schema the channels of the pages to come
     * @param type what the result is cast to
     */
    public static SparkExpression compile(String role, String sql, DeltaStruct schema, DeltaType type, Environment environment)
    {
        String description = "%s (%s)".formatted(role, sql);
        try {
            Operators operators = Operators.in(environment);
            return new SparkExpression(description, operators.casts().cast(new Parser(sql, schema, operators).parse(), type));
        }
        catch (UntranslatableException | IllegalArgumentException | ArithmeticException | DateTimeException e) {
            throw new TrinoException(
                    DELTA_CLONE_UNSUPPORTED_EXPRESSION,
                    "This write needs the %s, which this connector can't evaluate: %s. Write with Spark, or change the expression there".formatted(description, e.getMessage()),
                    e);
        }
    }

    /**
     * Whether the text might read the column. It errs towards yes, and also works on text that {@link #compile} refuses.
     */
    public static boolean mayRefer(String sql, String columnName)
    {
        return new Tokens(sql).names().anyMatch(columnName::equalsIgnoreCase);
    }

    public String description()
    {
        return description;
    }

    public boolean isTrue(Page page, int position)
    {
        return Conditions.isTrue(evaluate(page, position));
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
        return new TrinoException(DELTA_CLONE_BAD_WRITE_VALUE, "The %s fails on a row: %s. Correct the row's values".formatted(description, reason), cause);
    }
}
