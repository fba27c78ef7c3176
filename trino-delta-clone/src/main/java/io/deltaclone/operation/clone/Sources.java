package io.deltaclone.operation.clone;

import com.google.inject.Inject;
import io.deltaclone.catalog.CatalogConfig;
import io.deltaclone.format.delta.DeltaLog;
import io.deltaclone.format.delta.Snapshot;
import io.deltaclone.protect.CloneEntry;
import io.deltaclone.storage.Storage;
import io.deltaclone.storage.StoragePath;
import io.deltaclone.storage.TableFolders;
import io.deltaclone.table.lineage.Lineage;
import io.trino.metastore.Table;
import io.trino.spi.TrinoException;
import io.trino.spi.connector.SchemaTableName;

import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;

import static io.trino.spi.StandardErrorCode.PERMISSION_DENIED;

/**
 * Recognises the format of a clone's source, and opens it for a user who may read all of it. The result must be closed.
 */
public final class Sources
{
    private final CloneCatalog catalog;
    private final ForeignFormats formats;
    private final boolean uncheckedAllowed;

    @Inject
    Sources(CloneCatalog catalog, ForeignFormats formats, CatalogConfig config)
    {
        this.catalog = catalog;
        this.formats = formats;
        this.uncheckedAllowed = config.isRegisterTableProcedureEnabled();
    }

    public CloneSource byName(Call call, SchemaTableName name, AsOf asOf)
    {
        return byName(call, name, asOf, Optional.empty());
    }

    /**
     * @param target may know some of the source's files already
     */
    public CloneSource byName(Call call, SchemaTableName name, AsOf asOf, Optional<CloneTarget> target)
    {
        call.rights().checkCanSelect(name);
        Optional<Table> foreign = catalog.tables().findForeignEntry(call.session(), name);
        if (foreign.isPresent()) {
            return foreignByName(call, name, foreign.get(), asOf, target);
        }
        DeltaLog log = catalog.log(call.session(), catalog.table(call.session(), name).location());
        Snapshot latest = log.latest();
        call.rights().checkCanReadAll(name, latest);
        Snapshot snapshot = asOf.isLatest() ? latest : asOf.pick(log);
        if (!snapshot.definition().schema().equals(latest.definition().schema())) {
            call.rights().checkCanReadAll(name, snapshot);
        }
        return delta(call, Optional.of(name), snapshot, asOf);
    }

    public CloneSource byLocation(Call call, String location, AsOf asOf, Optional<CloneTarget> target)
    {
        checkLocationsAllowed();
        Storage storage = catalog.storage(call.session());
        StoragePath path = storage.locate(location);
        storage.checkAllowed(path);
        if (TableFolders.isTable(storage, path)) {
            return delta(call, Optional.empty(), asOf.pick(catalog.log(call.session(), path)), asOf);
        }
        return new CloneSource(catalog, Optional.empty(), formats.of(storage, path).open(call, path, asOf, () -> baseOf(call, target)), !asOf.isLatest(), Set.of());
    }

    public void checkLocationsAllowed()
    {
        if (!uncheckedAllowed) {
            throw new TrinoException(PERMISSION_DENIED, "A source given by location passes by the tables' access rules, so it needs delta.register-table-procedure.enabled=true in catalog %s. Name the table instead"
                    .formatted(catalog.name()));
        }
    }

    public void checkForeignAllowed(SchemaTableName name)
    {
        if (!uncheckedAllowed) {
            throw new TrinoException(PERMISSION_DENIED, "%s is not a Delta table, and a clone of it passes by the access rules of the catalog that serves it. That needs delta.register-table-procedure.enabled=true in catalog %s"
                    .formatted(catalog.qualify(name), catalog.name()));
        }
    }

    private CloneSource foreignByName(Call call, SchemaTableName name, Table entry, AsOf asOf, Optional<CloneTarget> target)
    {
        checkForeignAllowed(name);
        // Opening reads files, and its errors name them
        call.rights().checkCanReadAll(name, Stream.concat(entry.getDataColumns().stream(), entry.getPartitionColumns().stream()).map(column -> column.getName()).toList());
        ForeignVersion table = formats.of(entry).open(call, entry, asOf, () -> baseOf(call, target));
        try {
            call.rights().checkCanReadAll(name, table);
            return new CloneSource(catalog, Optional.of(name), table, !asOf.isLatest(), Set.of());
        }
        catch (RuntimeException e) {
            table.close();
            throw e;
        }
    }

    // Whatever is wrong with the target is the planner's to report, once it has checked the caller's rights.
    private static Optional<Snapshot> baseOf(Call call, Optional<CloneTarget> target)
    {
        try {
            return target.flatMap(to -> to.catalog().tables().findTable(call.session(), to.name())
                    .flatMap(table -> to.catalog().log(call.session(), table.location()).findLatest())
                    .flatMap(clone -> Lineage.of(clone).map(lineage -> CloneBase.load(clone, lineage.baseVersion(), to.qualifiedName()))));
        }
        catch (TrinoException _) {
            return Optional.empty();
        }
    }

    private CloneSource delta(Call call, Optional<SchemaTableName> name, Snapshot snapshot, AsOf asOf)
    {
        Set<String> ancestors = Lineage.of(snapshot).map(Lineage::ancestors)
                .or(() -> catalog.registry(call.session()).cloneAt(snapshot.root()).filter(CloneEntry::madeElsewhere).map(CloneEntry::ancestors))
                .orElse(Set.of());
        return new CloneSource(catalog, name, snapshot, !asOf.isLatest(), ancestors);
    }
}
