package io.deltaclone.trino.verify;

import io.deltaclone.operation.verify.Level;
import io.deltaclone.storage.StoragePath;
import io.trino.spi.function.table.ConnectorTableFunctionHandle;

import java.util.List;

/**
 * One call of {@link VerifyFunction}, with the tables that the user has been found to have the rights to.
 */
public record Verification(List<Table> tables, Level level)
        implements ConnectorTableFunctionHandle
{
    /**
     * @param readable false if its log could not be read, so that the rights to its columns are unknown
     */
    public record Table(String name, StoragePath root, boolean readable) {}
}
