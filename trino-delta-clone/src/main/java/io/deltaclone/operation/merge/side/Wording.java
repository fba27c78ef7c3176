package io.deltaclone.operation.merge.side;

import io.deltaclone.error.RowValuesException;
import io.trino.spi.ErrorCodeSupplier;
import io.trino.spi.TrinoException;

import java.util.function.Supplier;

/**
 * How one statement speaks of a merge that it refuses.
 *
 * @param action completes "Can't"
 * @param incoming with {@code target}, the subjects of sentences about the two sides
 * @param remedy for definitions that don't go together
 * @param rowRemedy for rows that both sides have changed
 * @param mayShowRows whether the caller may read every row of both sides
 */
public record Wording(
        String action,
        String incoming,
        String target,
        ErrorCodeSupplier conflictCode,
        String remedy,
        String rowRemedy,
        boolean mayShowRows)
{
    public TrinoException conflict(String reason)
    {
        return refusal(conflictCode, "%s. Nothing was changed. %s".formatted(reason, remedy));
    }

    public TrinoException refusal(ErrorCodeSupplier code, String reasonAndRemedy)
    {
        return new TrinoException(code, "Can't %s: %s".formatted(action, reasonAndRemedy));
    }

    /**
     * @param rows asked for only if the caller may see them
     */
    public TrinoException refusal(ErrorCodeSupplier code, String reasonAndRemedy, Supplier<String> rows)
    {
        TrinoException refusal = refusal(code, reasonAndRemedy);
        return mayShowRows ? new RowValuesException(code, refusal.getRawMessage(), rows.get()) : refusal;
    }
}
