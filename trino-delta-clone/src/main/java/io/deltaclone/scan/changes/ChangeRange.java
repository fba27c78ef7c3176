package io.deltaclone.scan.changes;

import io.deltaclone.storage.StoragePath;
import io.deltaclone.table.definition.TableDefinition;
import io.trino.spi.connector.SchemaTableName;
import io.trino.spi.function.table.ConnectorTableFunctionHandle;

/**
 * The commits whose changes are read, both ends included.
 *
 * @param definition at the last version; all rows are shown with its columns
 */
public record ChangeRange(SchemaTableName table, StoragePath root, TableDefinition definition, long firstVersion, long lastVersion)
        implements ConnectorTableFunctionHandle {}
