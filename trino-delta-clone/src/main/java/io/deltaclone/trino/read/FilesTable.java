package io.deltaclone.trino.read;

import com.google.common.base.Strings;
import io.deltaclone.catalog.OpenDeltaTable;
import io.deltaclone.format.delta.Snapshot;
import io.deltaclone.scan.WholeTableAccess;
import io.deltaclone.storage.StoragePath;
import io.deltaclone.table.action.AddFile;
import io.deltaclone.table.file.FileQuery;
import io.deltaclone.table.file.Lenders;
import io.deltaclone.table.schema.DeltaField;
import io.deltaclone.table.value.PartitionValues;
import io.trino.spi.connector.ColumnMetadata;
import io.trino.spi.connector.ConnectorSession;
import io.trino.spi.connector.ConnectorTableMetadata;
import io.trino.spi.connector.SystemTable;
import io.trino.spi.type.MapType;
import io.trino.spi.type.TypeOperators;

import java.time.Instant;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;

import static io.trino.spi.type.BigintType.BIGINT;
import static io.trino.spi.type.BooleanType.BOOLEAN;
import static io.trino.spi.type.TimestampWithTimeZoneType.TIMESTAMP_TZ_MILLIS;
import static io.trino.spi.type.VarcharType.VARCHAR;

/**
 * {@code "t$files"}: a row for each live data file.
 */
final class FilesTable
        implements MetadataTable
{
    @Override
    public String suffix()
    {
        return "files";
    }

    @Override
    public SystemTable open(ConnectorSession session, OpenDeltaTable table)
    {
        Snapshot snapshot = table.snapshot();
        List<ColumnMetadata> columns = List.of(
                new ColumnMetadata("path", VARCHAR),
                new ColumnMetadata("borrowed", BOOLEAN),
                new ColumnMetadata("size", BIGINT),
                new ColumnMetadata("modification_time", TIMESTAMP_TZ_MILLIS),
                new ColumnMetadata("partition_values", new MapType(VARCHAR, VARCHAR, new TypeOperators())),
                new ColumnMetadata("record_count", BIGINT),
                new ColumnMetadata("deleted_record_count", BIGINT),
                new ColumnMetadata("deletion_vector_path", VARCHAR),
                new ColumnMetadata("stats", VARCHAR));
        return new RowStreamTable(new ConnectorTableMetadata(nameFor(table), columns), (_, _, accessControl) -> {
            WholeTableAccess.check(accessControl, table.table().name(), snapshot.definition(), "list the files of");
            return snapshot.filesAsLogged(FileQuery.ALL).map(file -> row(snapshot, file));
        });
    }

    private static List<?> row(Snapshot snapshot, AddFile file)
    {
        StoragePath path = snapshot.root().resolveUri(file.path());
        Map<String, Optional<String>> partition = new LinkedHashMap<>();
        for (DeltaField field : snapshot.definition().partitionFields()) {
            String value = PartitionValues.find(file.partitionValues(), field.physicalName(snapshot.definition().mapping()));
            partition.put(field.name(), Optional.ofNullable(Strings.emptyToNull(value)));
        }
        return List.of(
                path.toString(),
                Lenders.isBorrowed(snapshot.root(), path),
                file.size(),
                Instant.ofEpochMilli(file.modificationTime()),
                partition,
                file.physicalRows(),
                file.deletedRows(),
                file.deletionVector().flatMap(vector -> vector.file(snapshot.root())).map(StoragePath::toString),
                file.stats());
    }
}
