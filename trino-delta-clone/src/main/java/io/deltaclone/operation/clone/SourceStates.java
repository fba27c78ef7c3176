package io.deltaclone.operation.clone;

import com.google.common.base.Suppliers;
import com.google.inject.Inject;
import io.airlift.log.Logger;
import io.deltaclone.format.delta.Snapshot;
import io.deltaclone.table.lineage.ForeignTable;
import io.deltaclone.table.lineage.Lineage;
import io.deltaclone.table.lineage.SourceFormat;
import io.trino.spi.TrinoException;
import io.trino.spi.connector.ConnectorSession;

import java.util.Optional;
import java.util.function.Supplier;

/**
 * Asks the sources of clones, of whatever format, how they stand now.
 */
public final class SourceStates
{
    private static final Logger log = Logger.get(SourceStates.class);

    private final CloneCatalog catalog;
    private final CatalogDirectory directory;
    private final ForeignFormats formats;

    @Inject
    SourceStates(CloneCatalog catalog, CatalogDirectory directory, ForeignFormats formats)
    {
        this.catalog = catalog;
        this.directory = directory;
        this.formats = formats;
    }

    public CloneHealth health(ConnectorSession session, Snapshot clone)
    {
        Supplier<Optional<ForeignFormat.Retention>> foreign = Suppliers.memoize(() -> Lineage.of(clone)
                .flatMap(lineage -> lineage.foreignOrigin(catalog.name()))
                .flatMap(table -> retention(session, table)));
        return new CloneHealth(clone, catalog.registries().concerning(session.getIdentity(), clone.root()), foreign);
    }

    public Optional<ForeignFormat.Retention> retention(ConnectorSession session, ForeignTable table)
    {
        return formats.find(table.format()).map(format -> format.retention(session, catalogOf(table), table));
    }

    /**
     * Empty if the source is gone, out of reach or without versions.
     */
    public Optional<Long> versionsBehind(ConnectorSession session, Lineage lineage)
    {
        try {
            if (lineage.sourceFormat() != SourceFormat.DELTA) {
                ForeignTable table = lineage.foreignOrigin(catalog.name()).orElseThrow();
                return formats.find(table.format()).flatMap(format -> format.versionsSince(session, catalogOf(table), table, lineage.sourceVersion()));
            }
            return catalog.log(session, lineage.sourceLocation()).findLatest()
                    .filter(source -> source.tableId().equals(lineage.sourceTableId()))
                    .map(source -> source.version() - lineage.sourceVersion());
        }
        catch (TrinoException e) {
            // A deep clone's catalog often has no access to the source's store
            log.debug(e, "Can't read the source at %s", lineage.sourceLocation());
            return Optional.empty();
        }
    }

    private CloneCatalog catalogOf(ForeignTable table)
    {
        return table.name().flatMap(name -> directory.find(name.catalog())).orElse(catalog);
    }
}
