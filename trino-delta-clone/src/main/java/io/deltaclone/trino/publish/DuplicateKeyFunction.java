package io.deltaclone.trino.publish;

import io.airlift.slice.Slice;
import io.trino.spi.TrinoException;
import io.trino.spi.function.ScalarFunction;
import io.trino.spi.function.SqlType;
import io.trino.spi.type.StandardTypes;

import static io.deltaclone.error.DeltaCloneErrorCode.DELTA_CLONE_DUPLICATE_KEY;

/**
 * Lets {@code "t$changes"} fail with our error code, which Trino's own {@code fail} can't.
 */
public final class DuplicateKeyFunction
{
    static final String NAME = "delta_clone_duplicate_key";

    private DuplicateKeyFunction() {}

    @ScalarFunction(value = NAME, hidden = true)
    @SqlType(StandardTypes.BOOLEAN)
    public static boolean duplicateKey(@SqlType(StandardTypes.VARCHAR) Slice table, @SqlType(StandardTypes.VARCHAR) Slice key)
    {
        throw new TrinoException(DELTA_CLONE_DUPLICATE_KEY, ("The row_key of %s is not unique: several changed rows have %s. "
                + "Set a row_key that tells the rows apart, or read its $diff").formatted(table.toStringUtf8(), key.toStringUtf8()));
    }
}
