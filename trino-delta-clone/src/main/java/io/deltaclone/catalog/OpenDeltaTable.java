package io.deltaclone.catalog;

import io.deltaclone.format.delta.Snapshot;
import io.deltaclone.storage.Storage;
import io.deltaclone.storage.StoragePath;
import io.deltaclone.table.file.FileQuery;
import io.deltaclone.table.file.FileStamp;
import io.deltaclone.table.file.HeldFile;
import io.deltaclone.table.lineage.SourceFormat;
import io.trino.spi.connector.SchemaTableName;

import java.util.Map;
import java.util.stream.Stream;

/**
 * Commits go through the snapshot's log.
 */
public record OpenDeltaTable(CatalogTable table, Snapshot snapshot)
        implements OpenTable
{
    @Override
    public SchemaTableName name()
    {
        return table.name();
    }

    @Override
    public SourceFormat format()
    {
        return SourceFormat.DELTA;
    }

    @Override
    public StoragePath root()
    {
        return snapshot.root();
    }

    @Override
    public Storage storage()
    {
        return snapshot.storage();
    }

    @Override
    public String tableId()
    {
        return snapshot.tableId();
    }

    @Override
    public long version()
    {
        return snapshot.version();
    }

    @Override
    public Map<String, String> properties()
    {
        return snapshot.definition().metadata().configuration();
    }

    @Override
    public Stream<HeldFile> heldFiles()
    {
        return snapshot.files(FileQuery.WITHOUT_STATS).map(add -> new HeldFile(add.storedFiles(root()), add.size(), FileStamp.of(add)));
    }
}
