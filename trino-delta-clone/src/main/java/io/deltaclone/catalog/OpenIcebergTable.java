package io.deltaclone.catalog;

import io.deltaclone.format.iceberg.IcebergTable;
import io.deltaclone.storage.Storage;
import io.deltaclone.storage.StoragePath;
import io.deltaclone.table.file.HeldFile;
import io.deltaclone.table.lineage.SourceFormat;
import io.trino.spi.connector.SchemaTableName;
import org.apache.iceberg.ContentFile;
import org.apache.iceberg.DeleteFile;
import org.apache.iceberg.FileFormat;
import org.apache.iceberg.TableMetadata;

import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;

public record OpenIcebergTable(SchemaTableName name, IcebergTable table, Committer committer)
        implements OpenTable
{
    public interface Committer
    {
        /**
         * Puts new metadata in place of that which the table was opened at.
         *
         * @return false if another commit got in first, and nothing has changed
         */
        boolean commit(TableMetadata next);
    }

    @Override
    public SourceFormat format()
    {
        return SourceFormat.ICEBERG;
    }

    @Override
    public StoragePath root()
    {
        return table.root();
    }

    @Override
    public Storage storage()
    {
        return table.storage();
    }

    @Override
    public String tableId()
    {
        return table.id();
    }

    @Override
    public long version()
    {
        return table.current().id();
    }

    @Override
    public Map<String, String> properties()
    {
        return table.metadata().properties();
    }

    @Override
    public Stream<HeldFile> heldFiles()
    {
        return table.current().files().map(file -> new HeldFile(List.of(table.resolve(file.location())), sizeOf(file), Optional.empty()));
    }

    // Deletion vectors share their files.
    private static long sizeOf(ContentFile<?> file)
    {
        return file instanceof DeleteFile deletes && deletes.format() == FileFormat.PUFFIN
                ? deletes.contentSizeInBytes()
                : file.fileSizeInBytes();
    }
}
