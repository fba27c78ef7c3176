package io.deltaclone.log;

import io.deltaclone.log.action.AddFile;
import io.deltaclone.log.action.DomainMetadata;
import io.deltaclone.log.action.SetTransaction;
import io.deltaclone.log.format.FileTotals;
import io.deltaclone.storage.Storage;
import io.deltaclone.storage.StoragePath;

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
