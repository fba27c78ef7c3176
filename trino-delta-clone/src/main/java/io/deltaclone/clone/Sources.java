package io.deltaclone.clone;

import com.google.inject.Inject;
import io.deltaclone.catalog.CatalogConfig;
import io.deltaclone.log.DeltaLog;
import io.deltaclone.log.Snapshot;
import io.deltaclone.registry.CloneEntry;
import io.deltaclone.registry.Lineage;
import io.trino.spi.TrinoException;
import io.trino.spi.connector.SchemaTableName;

import java.util.Optional;
import java.util.Set;
import java.util.function.Function;

import static io.trino.spi.StandardErrorCode.PERMISSION_DENIED;

/**
 * Opens the source of a clone for a user who may read all of it.
 */
public final class Sources
{
    private final CloneCatalog catalog;
    private final boolean locationsAllowed;

    @Inject
    Sources(CloneCatalog catalog, CatalogConfig config)
    {
        this.catalog = catalog;
        this.locationsAllowed = config.isRegisterTableProcedureEnabled();
    }

    /**
     * @param version picks a version from the log; empty for the latest
     */
    public CloneSource byName(Call call, SchemaTableName name, Optional<Function<DeltaLog, Snapshot>> version)
    {
        call.rights().checkCanSelect(name);
        DeltaLog log = catalog.log(call.session(), catalog.table(call.session(), name).location());
        Snapshot latest = log.latest();
        call.rights().checkCanReadAll(name, latest);
        Snapshot snapshot = version.map(pick -> pick.apply(log)).orElse(latest);
        if (!snapshot.definition().schema().equals(latest.definition().schema())) {
            call.rights().checkCanReadAll(name, snapshot);
        }
        return source(call, Optional.of(name), snapshot, version.isPresent());
    }

    public CloneSource byLocation(Call call, String location, Optional<Function<DeltaLog, Snapshot>> version)
    {
        if (!locationsAllowed) {
            throw new TrinoException(PERMISSION_DENIED, "A source given by location passes by the tables' access rules, so it needs delta.register-table-procedure.enabled=true in catalog %s. Name the table instead"
                    .formatted(catalog.name()));
        }
        DeltaLog log = catalog.log(call.session(), catalog.storage(call.session()).locate(location));
        return source(call, Optional.empty(), version.orElse(DeltaLog::latest).apply(log), version.isPresent());
    }

    private CloneSource source(Call call, Optional<SchemaTableName> name, Snapshot snapshot, boolean pinned)
    {
        Set<String> ancestors = Lineage.of(snapshot).map(Lineage::ancestors)
                .or(() -> catalog.registry(call.session()).cloneAt(snapshot.root()).filter(CloneEntry::madeElsewhere).map(CloneEntry::ancestors))
                .orElse(Set.of());
        return new CloneSource(catalog, name, snapshot, pinned, ancestors);
    }
}
