package io.deltaclone.job;

import io.deltaclone.table.TableName;
import io.trino.spi.TrinoException;

import static io.trino.spi.StandardErrorCode.TABLE_ALREADY_EXISTS;

/**
 * Another statement gave a job's table name to a table first.
 */
public final class NameTakenException
        extends TrinoException
{
    NameTakenException(TableName name, RuntimeException cause)
    {
        super(TABLE_ALREADY_EXISTS, "Another statement has just made %s. Look at it, and choose another name".formatted(name), cause);
    }
}
