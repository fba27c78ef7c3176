package io.deltaclone.operation.source;

import com.google.common.collect.Maps;
import com.google.inject.Inject;
import io.deltaclone.catalog.ForeignEntry;
import io.deltaclone.format.delta.Snapshot;
import io.deltaclone.format.iceberg.MetadataFiles;
import io.deltaclone.operation.call.Call;
import io.deltaclone.protect.CloneCatalog;
import io.deltaclone.storage.Storage;
import io.deltaclone.storage.StoragePath;
import io.deltaclone.storage.TableFolders;
import io.deltaclone.table.TableVersion;
import io.deltaclone.table.definition.Protocols;
import io.deltaclone.table.lineage.Lineage;
import io.deltaclone.table.lineage.SourceFormat;
import io.trino.spi.connector.SchemaTableName;

import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Supplier;

import static java.util.Objects.requireNonNull;

/**
 * Recognises the format of a clone's source, and opens it for a user who may read all of it.
 */
public final class Sources
{
    private final CloneCatalog catalog;
    private final Map<SourceFormat, ForeignFormat> formats;
    private final SourceAccess access;

    @Inject
    Sources(CloneCatalog catalog, Set<ForeignFormat> formats, SourceAccess access)
    {
        this.catalog = catalog;
        this.formats = Maps.uniqueIndex(formats, ForeignFormat::format);
        this.access = access;
    }

    public ForeignFormat format(SourceFormat format)
    {
        return requireNonNull(formats.get(format));
    }

    /**
     * The result must be closed.
     *
     * @param targetBase the target as it last equalled a source, which may know some of the source's files already
     */
    public CloneSource open(Call caller, SourceReference source, Supplier<Optional<Snapshot>> targetBase)
    {
        CloneCatalog keeper = source.catalog().orElse(catalog);
        Call call = caller.in(keeper);
        TableVersion table = source.name()
                .map(name -> byName(call, keeper, name, source.asOf(), targetBase))
                .orElseGet(() -> byLocation(call, access.locate(call, source.location()), source.asOf(), targetBase));
        try {
            if (table instanceof ForeignVersion) {
                source.name().ifPresent(name -> call.rights().checkCanReadAll(name, table));
            }
            Protocols.checkWritable(table.definition().protocol(), table.root(), "clone");
            Origin.Found found = table instanceof ForeignVersion foreign
                    ? new Origin.Found(
                    foreign.format(),
                    table.root(),
                    table.tableId(),
                    table.version(),
                    Optional.empty(),
                    Optional.empty(),
                    foreign.folders())
                    : new Origin.Found(
                    SourceFormat.DELTA,
                    table.root(),
                    table.tableId(),
                    table.version(),
                    Optional.of(table.definition()),
                    Lineage.of(table),
                    Set.of(table.root()));
            return new CloneSource(Origin.of(call, keeper, source, found), table);
        }
        catch (RuntimeException e) {
            if (table instanceof ForeignVersion foreign) {
                foreign.close();
            }
            throw e;
        }
    }

    private TableVersion byName(Call call, CloneCatalog keeper, SchemaTableName name, AsOf asOf, Supplier<Optional<Snapshot>> targetBase)
    {
        call.rights().checkCanSelect(name);
        Optional<ForeignEntry> foreign = keeper.tables().findForeignEntry(call.session(), name);
        if (foreign.isPresent()) {
            access.checkForeignAllowed(keeper, name);
            // Opening reads files, and its errors name them
            call.rights().checkCanReadAll(name, foreign.get().columns());
            return format(foreign.get().format()).open(call, keeper, name, asOf, targetBase);
        }
        Snapshot latest = keeper.open(call.session(), name).snapshot();
        call.rights().checkCanReadAll(name, latest);
        Snapshot snapshot = asOf.isLatest() ? latest : asOf.pick(latest.log());
        if (!snapshot.definition().schema().equals(latest.definition().schema())) {
            call.rights().checkCanReadAll(name, snapshot);
        }
        return snapshot;
    }

    private TableVersion byLocation(Call call, StoragePath path, AsOf asOf, Supplier<Optional<Snapshot>> targetBase)
    {
        Storage storage = catalog.storage(call.session());
        if (TableFolders.isTable(storage, path)) {
            return asOf.pick(catalog.log(call.session(), path).byPath());
        }
        boolean isIceberg = TableFolders.isIcebergMetadata(path) || !MetadataFiles.latest(storage, path).isEmpty();
        return format(isIceberg ? SourceFormat.ICEBERG : SourceFormat.PARQUET).open(call, path, asOf, targetBase);
    }
}
