package io.deltaclone.trino.common;

import io.trino.spi.TrinoException;
import io.trino.spi.connector.SchemaTableName;
import org.jspecify.annotations.Nullable;

import static io.trino.spi.StandardErrorCode.INVALID_PROCEDURE_ARGUMENT;

public final class NameArguments
{
    private NameArguments() {}

    public static SchemaTableName tableName(@Nullable String schemaName, @Nullable String tableName)
    {
        return new SchemaTableName(required("schema_name", schemaName), required("table_name", tableName));
    }

    public static String required(String argument, @Nullable String value)
    {
        if (value == null || value.isBlank()) {
            throw new TrinoException(INVALID_PROCEDURE_ARGUMENT, argument + " cannot be null or empty");
        }
        return value;
    }
}
