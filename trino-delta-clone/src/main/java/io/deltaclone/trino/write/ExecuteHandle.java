package io.deltaclone.trino.write;

import io.deltaclone.write.common.WriteTarget;
import io.trino.spi.connector.ConnectorTableExecuteHandle;
import io.trino.spi.connector.SchemaTableName;

import java.util.Map;

import static java.util.Objects.requireNonNull;

/**
 * One run of a {@link TableProcedure}.
 *
 * @param arguments whatever the procedure wants to know in its later steps
 */
public record ExecuteHandle(String procedure, SchemaTableName name, WriteTarget target, Map<String, String> arguments)
        implements ConnectorTableExecuteHandle
{
    public String argument(String name)
    {
        return requireNonNull(arguments.get(name), name);
    }

    @Override
    public String toString()
    {
        return "%s of %s %s".formatted(procedure, name, arguments);
    }
}
