package io.deltaclone.error;

import io.trino.spi.ErrorCodeSupplier;
import io.trino.spi.TrinoException;
import org.jspecify.annotations.Nullable;

import java.util.function.UnaryOperator;

/**
 * A failure that shows a table's values to the caller. Whatever others can read must get {@link Failures#describe} instead.
 */
public final class RowValuesException
        extends TrinoException
{
    private final String withoutValues;

    public RowValuesException(ErrorCodeSupplier code, String message, String values)
    {
        super(code, message + ". " + values);
        this.withoutValues = message;
    }

    /**
     * @param message makes the message around the values
     */
    public RowValuesException(ErrorCodeSupplier code, UnaryOperator<String> message, String values, @Nullable Throwable cause)
    {
        super(code, message.apply(values), cause);
        this.withoutValues = message.apply("***");
    }

    String withoutValues()
    {
        return withoutValues;
    }
}
