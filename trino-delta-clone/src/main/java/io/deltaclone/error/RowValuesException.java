package io.deltaclone.error;

import io.trino.spi.ErrorCodeSupplier;
import io.trino.spi.TrinoException;

/**
 * A failure that shows a table's values to the caller. Whatever others can read must get {@link #withoutValues} instead.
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

    public String withoutValues()
    {
        return withoutValues;
    }
}
