package io.deltaclone.operation.clone.iceberg;

import com.google.common.collect.Sets;
import io.deltaclone.format.iceberg.DeltaSchema;
import io.deltaclone.format.iceberg.IcebergSnapshot;
import io.deltaclone.format.iceberg.IcebergTable;
import io.deltaclone.operation.clone.AsOf;
import io.deltaclone.operation.clone.Call;
import io.deltaclone.operation.clone.CloneCatalog;
import io.deltaclone.protect.IcebergCloneEntry;
import io.deltaclone.scan.WholeTableAccess;
import io.deltaclone.storage.StoragePath;
import io.deltaclone.table.TableName;
import io.deltaclone.table.action.Metadata;
import io.deltaclone.table.definition.TableDefinition;
import io.trino.metastore.Table;
import io.trino.spi.connector.ConnectorSession;
import io.trino.spi.connector.SchemaTableName;
import org.apache.iceberg.Schema;

import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;

/**
 * The snapshot of an Iceberg table that is to be cloned, opened for a user who may read all of it.
 *
 * @param name empty if it was given by location
 * @param chosen whether the user chose the snapshot, rather than taking the latest
 */
public record IcebergSource(CloneCatalog catalog, Optional<SchemaTableName> name, IcebergSnapshot snapshot, boolean chosen)
{
    public static IcebergSource byEntry(Call call, CloneCatalog catalog, Table entry, AsOf asOf)
    {
        IcebergTable table = new IcebergTables(call.session(), catalog).read(entry);
        checkCanReadAll(call, entry.getSchemaTableName(), table.metadata().schema());
        IcebergSnapshot snapshot = pick(table, asOf);
        checkCanReadAll(call, entry.getSchemaTableName(), snapshot.schema());
        return new IcebergSource(catalog, Optional.of(entry.getSchemaTableName()), snapshot, !asOf.isLatest());
    }

    public static IcebergSource byLocation(Call call, CloneCatalog catalog, StoragePath location, AsOf asOf)
    {
        return new IcebergSource(catalog, Optional.empty(), pick(IcebergTable.at(catalog.storage(call.session()), location), asOf), !asOf.isLatest());
    }

    IcebergTable table()
    {
        return snapshot.table();
    }

    String displayName()
    {
        return name.map(catalog::qualify).map(TableName::toString).orElseGet(table().root()::toString);
    }

    /**
     * Its own, and those that it borrows from.
     */
    public Set<StoragePath> folders(ConnectorSession session)
    {
        return Sets.union(Set.of(table().root()), catalog.registry(session).icebergCloneAt(table().root()).map(IcebergCloneEntry::borrowsFrom).orElse(Set.of()));
    }

    private static IcebergSnapshot pick(IcebergTable table, AsOf asOf)
    {
        return asOf.version().isPresent() ? table.atSnapshot(asOf.version().getAsLong()) : asOf.timestamp().map(table::atTimestamp).orElseGet(table::current);
    }

    private static void checkCanReadAll(Call call, SchemaTableName name, Schema schema)
    {
        TableDefinition columns = TableDefinition.forNewTable(Metadata.newTable(DeltaSchema.columnsOf(schema), List.of(), Map.of(), Optional.empty()));
        WholeTableAccess.check(call.rights().accessControl(), name, columns, "clone");
    }
}
