package io.deltaclone.table;

import io.deltaclone.storage.Storage;
import io.deltaclone.storage.StoragePath;
import io.deltaclone.table.action.AddFile;
import io.deltaclone.table.action.DomainMetadata;
import io.deltaclone.table.action.SetTransaction;
import io.deltaclone.table.definition.TableDefinition;
import io.deltaclone.table.file.FileQuery;
import io.deltaclone.table.file.FileTotals;

import java.util.Map;
import java.util.stream.Stream;

/**
 * One version of a table in Delta's terms, whether a log stands behind it or a table of another format.
 */
public interface TableVersion
{
    /**
     * The table's folder, against which relative paths in its adds resolve.
     */
    StoragePath root();

    Storage storage();

    long version();

    /**
     * The same for every version of the table.
     */
    String tableId();

    TableDefinition definition();

    /**
     * The same files at every call. The stream must be closed.
     */
    Stream<AddFile> files(FileQuery query);

    FileTotals totals();

    /**
     * By application id.
     */
    Map<String, SetTransaction> transactions();

    /**
     * By name, without the removed ones.
     */
    Map<String, DomainMetadata> domains();
}
