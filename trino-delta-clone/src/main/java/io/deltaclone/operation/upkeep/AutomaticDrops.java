package io.deltaclone.operation.upkeep;

import com.google.inject.Inject;
import io.deltaclone.catalog.CatalogTable;
import io.deltaclone.catalog.OpenIcebergTable;
import io.deltaclone.catalog.OpenTable;
import io.deltaclone.job.progress.Operation;
import io.deltaclone.job.progress.Operations;
import io.deltaclone.operation.call.Call;
import io.deltaclone.operation.health.SourceStates;
import io.deltaclone.protect.CloneCatalog;
import io.deltaclone.protect.drop.Drops;
import io.deltaclone.storage.TableFolders;
import io.deltaclone.table.TableName;
import io.deltaclone.table.lineage.Lineage;
import io.deltaclone.table.lineage.SourceFormat;
import io.trino.spi.connector.ConnectorSession;
import io.trino.spi.connector.SchemaTableName;

import java.time.Instant;
import java.util.List;
import java.util.Optional;
import java.util.function.Predicate;
import java.util.stream.Stream;

/**
 * Drops a table that nobody has named in a DROP: one that has expired, is pruned, or whose creation is reverted.
 */
public final class AutomaticDrops
{
    private final SourceStates sources;
    private final Operations operations;

    @Inject
    AutomaticDrops(SourceStates sources, Operations operations)
    {
        this.sources = sources;
        this.operations = operations;
    }

    /**
     * Whether the clone has an expiry that was not meant for what it has become.
     */
    public static boolean hasTakenSourceName(OpenTable clone)
    {
        return clone.lineage()
                .filter(lineage -> lineage.sourceCatalog().isEmpty() && lineage.sourceName().equals(Optional.of(clone.name())))
                .isPresent();
    }

    static boolean hasExpired(OpenTable clone)
    {
        return clone.expiry().filter(Instant.now()::isAfter).isPresent() && !hasTakenSourceName(clone);
    }

    /**
     * @param condition asked again just before the name goes, and just after
     * @return whether it was dropped
     */
    public boolean drop(Call call, CloneCatalog catalog, OpenTable clone, DropCause why, Predicate<OpenTable> condition)
    {
        ConnectorSession session = call.session();
        CatalogTable entry = catalog.entryOf(session, clone);
        Optional<String> metadataFile = metadataFile(clone);
        Drops.Cause cause = new Drops.Cause()
        {
            @Override
            public String operation()
            {
                return why.operation();
            }

            @Override
            public boolean applies()
            {
                // An Iceberg table takes no commit once its name has gone, and is undropped from the metadata file that was read
                OpenTable now = clone.format() == SourceFormat.DELTA
                        ? catalog.tables().open(session, entry)
                        : catalog.tables().findOpen(session, clone.name()).filter(found -> found.root().equals(clone.root())).orElse(clone);
                return now.tableId().equals(clone.tableId()) && metadataFile(now).equals(metadataFile) && condition.test(now);
            }

            @Override
            public boolean mayHoldOnlyCopy()
            {
                // After any other drop, a revert may need it
                return why != DropCause.CLONE_EXPIRY
                        || TableFolders.holdsData(clone.storage(), clone.root())
                        || clone.lineage().filter(lineage -> sources.isSourceThere(session, clone, lineage)).isEmpty();
            }
        };
        String source = clone.lineage().map(Lineage::source).orElse(clone.root().toString());
        Operation progress = operations.start(session, call.checkCancelled(), why.operation(), source, catalog.qualify(clone.name()));
        return operations.complete(progress, () -> {
            // Which files an Iceberg table needs can't be told, so a drop could free none
            if (hasIcebergBorrower(session, catalog, clone)) {
                progress.skip("An Iceberg clone borrows from it");
                return false;
            }
            if (why != DropCause.PUBLISH) {
                forgetBases(session, catalog, clone);
            }
            boolean dropped = new Drops(session, catalog, call.checkCancelled()).dropFor(cause, entry, metadataFile);
            if (!dropped) {
                progress.skip("It has changed since it was looked at");
            }
            return dropped;
        });
    }

    // Otherwise publish_schema would take the missing table for one that a user has dropped, and prune its source.
    private static void forgetBases(ConnectorSession session, CloneCatalog catalog, OpenTable clone)
    {
        Stream<SchemaTableName> formerNames = catalog.registry(session).clones().find(clone.root()).stream()
                .flatMap(known -> known.names().stream())
                .map(TableName::inCatalog);
        Stream.concat(Stream.of(clone.name()), formerNames).distinct()
                .filter(name -> catalog.tables().schemaExists(session, name.getSchemaName()))
                .forEach(name -> catalog.schemaRecord(session, name.getSchemaName()).forget(List.of(name.getTableName())));
    }

    static boolean hasIcebergBorrower(ConnectorSession session, CloneCatalog catalog, OpenTable clone)
    {
        return catalog.registries().interestsIn(session.getIdentity(), clone.root()).stream().anyMatch(found -> found.claims().stream()
                .anyMatch(claim -> claim.borrowerFormat() == SourceFormat.ICEBERG
                        && TableFolders.mayHoldTable(found.registry().storage(), claim.borrower())));
    }

    private static Optional<String> metadataFile(OpenTable table)
    {
        return table instanceof OpenIcebergTable iceberg
                ? Optional.of(iceberg.table().metadata().metadataFileLocation()) : Optional.empty();
    }
}
