package io.deltaclone.operation.source.iceberg;

import io.deltaclone.format.iceberg.DeltaSchema;
import io.deltaclone.format.iceberg.IcebergRefs;
import io.deltaclone.format.iceberg.IcebergSnapshot;
import io.deltaclone.format.iceberg.IcebergTable;
import io.deltaclone.operation.call.Call;
import io.deltaclone.operation.source.AsOf;
import io.deltaclone.protect.CloneCatalog;
import io.deltaclone.storage.StoragePath;
import io.trino.spi.connector.SchemaTableName;
import io.trino.spi.connector.TableNotFoundException;
import org.apache.iceberg.Schema;
import org.apache.iceberg.SnapshotRef;

import java.time.Instant;
import java.util.Optional;

/**
 * Opens the snapshot of an Iceberg table that is to be cloned, for a user who may read all of it.
 */
public final class IcebergSources
{
    private IcebergSources() {}

    public static IcebergSnapshot byName(Call call, CloneCatalog catalog, SchemaTableName name, AsOf asOf)
    {
        IcebergTable table = catalog.tables().findIceberg(call.session(), name).orElseThrow(() -> new TableNotFoundException(name)).table();
        checkCanReadAll(call, name, table.metadata().schema());
        IcebergSnapshot snapshot = pick(table, asOf);
        checkCanReadAll(call, name, snapshot.schema());
        return snapshot;
    }

    public static IcebergSnapshot byLocation(Call call, CloneCatalog catalog, StoragePath location, AsOf asOf)
    {
        return pick(IcebergTable.at(catalog.storage(call.session()), location), asOf);
    }

    public static void checkCanReadAll(Call call, SchemaTableName name, Schema schema)
    {
        call.rights().checkCanReadAll(name, DeltaSchema.columnsOf(schema));
    }

    private static IcebergSnapshot pick(IcebergTable table, AsOf asOf, String ref)
    {
        if (asOf.version().isPresent()) {
            long id = asOf.version().getAsLong();
            return IcebergRefs.inHistory(table, ref, snapshot -> snapshot.snapshotId() == id, Long.toString(id));
        }
        return asOf.timestamp()
                .map(time -> IcebergRefs.inHistory(
                        table,
                        ref,
                        snapshot -> !Instant.ofEpochMilli(snapshot.timestampMillis()).isAfter(time),
                        "from %s or before".formatted(time)))
                .orElseGet(() -> IcebergRefs.head(table, ref));
    }

    private static IcebergSnapshot pick(IcebergTable table, AsOf asOf)
    {
        Optional<String> ref = asOf.ref().filter(name -> !name.equals(SnapshotRef.MAIN_BRANCH));
        if (ref.isPresent()) {
            return pick(table, asOf, ref.get());
        }
        return asOf.version().isPresent()
                ? table.atSnapshot(asOf.version().getAsLong())
                : asOf.timestamp().map(table::atTimestamp).orElseGet(table::current);
    }
}
