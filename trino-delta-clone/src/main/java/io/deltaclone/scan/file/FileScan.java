package io.deltaclone.scan.file;

import io.deltaclone.scan.skipping.Column;
import io.deltaclone.scan.skipping.DataFile;
import io.deltaclone.storage.StoragePath;
import io.deltaclone.table.action.DeletionVector;
import io.deltaclone.table.definition.TableDefinition;
import io.trino.spi.connector.SchemaTableName;
import io.trino.spi.predicate.TupleDomain;

import java.util.List;
import java.util.Optional;

/**
 * One read of one file.
 *
 * @param start with {@code length}, the bytes in which the row groups to read start
 * @param hint lets row groups and pages be skipped
 * @param only if present, just the rows that this vector marks are read, less those that the file's own deletes
 * @param table for error messages
 */
public record FileScan(
        StoragePath root,
        TableDefinition definition,
        DataFile file,
        List<Column> columns,
        long start,
        long length,
        TupleDomain<Column> hint,
        Optional<DeletionVector> only,
        Optional<SchemaTableName> table)
{
    public static FileScan whole(StoragePath root, TableDefinition definition, DataFile file, List<Column> columns)
    {
        return new FileScan(root, definition, file, columns, 0, Long.MAX_VALUE, TupleDomain.all(), Optional.empty(), Optional.empty());
    }
}
