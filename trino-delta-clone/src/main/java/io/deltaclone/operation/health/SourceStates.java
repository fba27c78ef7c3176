package io.deltaclone.operation.health;

import com.google.common.base.Suppliers;
import com.google.common.collect.ImmutableSet;
import com.google.inject.Inject;
import io.airlift.log.Logger;
import io.deltaclone.catalog.ManagedFolders;
import io.deltaclone.catalog.OpenTable;
import io.deltaclone.format.delta.Snapshot;
import io.deltaclone.operation.source.ForeignFormat;
import io.deltaclone.operation.source.Sources;
import io.deltaclone.protect.CatalogDirectory;
import io.deltaclone.protect.CloneCatalog;
import io.deltaclone.protect.entry.Claim;
import io.deltaclone.protect.entry.CloneRecord;
import io.deltaclone.protect.entry.Loan;
import io.deltaclone.protect.registry.Registry;
import io.deltaclone.storage.RealPaths;
import io.deltaclone.storage.StoragePath;
import io.deltaclone.storage.TableFolders;
import io.deltaclone.table.file.FileKeySet;
import io.deltaclone.table.lineage.ForeignTable;
import io.deltaclone.table.lineage.Lineage;
import io.deltaclone.table.lineage.SourceFormat;
import io.trino.spi.TrinoException;
import io.trino.spi.connector.ConnectorSession;

import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.Supplier;
import java.util.stream.Stream;

/**
 * Asks the sources of clones, of whatever format, how they stand now.
 */
public final class SourceStates
{
    private static final Logger log = Logger.get(SourceStates.class);

    private final CloneCatalog catalog;
    private final CatalogDirectory directory;
    private final Sources sources;

    @Inject
    SourceStates(CloneCatalog catalog, CatalogDirectory directory, Sources sources)
    {
        this.catalog = catalog;
        this.directory = directory;
        this.sources = sources;
    }

    /**
     * For the clones in an attached catalog.
     */
    public SourceStates in(CloneCatalog keeper)
    {
        return new SourceStates(keeper, directory, sources);
    }

    /**
     * From a look of its own at each lender.
     */
    public CloneHealth health(ConnectorSession session, OpenTable clone, Optional<CloneRecord> known)
    {
        return health(session, clone, known, new Looks());
    }

    /**
     * For one clone among many. It calls no file lost or at risk merely because the shared look is older than the clone.
     */
    public CloneHealth.Report report(ConnectorSession session, OpenTable clone, CloneRecord known, Looks looks)
    {
        CloneHealth shared = health(session, clone, Optional.of(known), looks);
        CloneHealth.Report report = shared.report();
        if (!shared.needsNewLook()) {
            return report;
        }
        return health(session, clone, catalog.registry(session).clones().find(clone.root()).or(() -> Optional.of(known))).report();
    }

    /**
     * Whether a version is the clone's source, and no older than what the clone has taken from it.
     */
    public static boolean hasReached(Snapshot source, Lineage clone)
    {
        return source.tableId().equals(clone.sourceTableId()) && source.version() >= clone.sourceVersion();
    }

    public CloneHealth health(ConnectorSession session, OpenTable clone, Optional<CloneRecord> known, Looks looks)
    {
        // It speaks for the lenders without a log, if the clone descends from a table that is not Delta
        Supplier<Optional<ForeignFormat.Retention>> foreign = Suppliers.memoize(() -> clone.lineage()
                .flatMap(lineage -> lineage.foreignOrigin(catalog.name()))
                .map(table -> sources.format(table.format()).retention(session, catalogOf(table), table)));
        Set<Loan> loans = known.map(CloneRecord::loans).orElse(Set.of());
        return new CloneHealth(clone, Loan.lenders(loans), folder -> {
            Optional<Loan> loan = loans.stream().filter(candidate -> candidate.lender().equals(folder)).findFirst();
            Set<String> upstream = loan.map(Loan::upstream).orElse(Set.of());
            Looks.Folder seen = looks.folder(clone.storage(), folder, () -> {
                try {
                    return looks.latest(catalog.logs().open(clone.storage(), folder));
                }
                catch (TrinoException e) {
                    // What is left of a dropped table's log says nothing
                    if (!wasDropped(session, clone, folder, upstream, looks)) {
                        throw e;
                    }
                    return Optional.empty();
                }
            });
            if (seen.table().isPresent()) {
                return new Lender.Delta(seen, seen.table().get(), new FileKeySet(), Suppliers.memoize(() ->
                        unclaimed(session, clone, folder).or(() -> unreachable(folder, loan))));
            }
            if (!wasDropped(session, clone, folder, upstream, looks)) {
                return new Lender.Foreign(seen.stored(), foreign.get(), clone.root());
            }
            return new Lender.Dropped(seen.stored(), Suppliers.memoize(() -> unclaimed(session, clone, folder)
                    .or(() -> unreachable(folder, loan).filter(_ -> !hasDrop(catalog.registry(session), folder, looks)))));
        });
    }

    private Optional<String> unclaimed(ConnectorSession session, OpenTable clone, StoragePath lender)
    {
        Registry registry = catalog.registry(session);
        boolean claimed = Stream.of(new RealPaths(clone.storage()).of(lender), lender).distinct()
                .allMatch(path -> registry.holds(new Claim(path, clone.root(), clone.format())));
        return Optional.of("Its claim on %s is missing or damaged. Call maintain_clones".formatted(lender)).filter(_ -> !claimed);
    }

    private static Optional<String> unreachable(StoragePath lender, Optional<Loan> loan)
    {
        if (ManagedFolders.tableIdOf(lender).isPresent()) {
            return Optional.of(("Unity Catalog manages %s, and deletes it when another engine drops its table. "
                    + "Detach the clone to make it safe").formatted(lender));
        }
        return Optional.of(
                        ("The catalog that cleans up %s is not known to look at this catalog's registry. Clone the table by calling "
                                + "the catalog that made it; or make sure that its catalog has this registry among its "
                                + "delta.clone.peer-registries")
                                .formatted(lender))
                .filter(_ -> loan.filter(Loan::reachesOwner).isEmpty());
    }

    private boolean wasDropped(ConnectorSession session, OpenTable clone, StoragePath folder, Set<String> upstream, Looks looks)
    {
        Stream<Registry> others = Stream.concat(upstream.stream(), clone.lineage().flatMap(Lineage::sourceCatalog).stream())
                .flatMap(name -> directory.find(name).stream())
                .map(other -> other.registry(session));
        Set<StoragePath> paths = ImmutableSet.of(folder, new RealPaths(clone.storage()).of(folder));
        return Stream.concat(catalog.registries().ownAndPeers(session.getIdentity()).stream(), others)
                .anyMatch(registry -> paths.stream().anyMatch(path -> hasDrop(registry, path, looks)));
    }

    private static boolean hasDrop(Registry registry, StoragePath folder, Looks looks)
    {
        return looks.answer(List.of("dropped", registry.folder(), folder), () -> registry.findDrop(folder).isPresent());
    }

    /**
     * Whether the clone's source is known to be a table still, under whatever name.
     */
    public boolean isSourceThere(ConnectorSession session, OpenTable clone, Lineage lineage)
    {
        try {
            boolean found = lineage.sourceFormat() == SourceFormat.DELTA
                    ? catalog.log(session, lineage.sourceLocation()).findLatest()
                      .filter(source -> source.tableId().equals(lineage.sourceTableId())).isPresent()
                    : !TableFolders.isKnownEmpty(catalog.storage(session), lineage.sourceLocation());
            return found && !wasDropped(session, clone, lineage.sourceLocation(), Set.of(), new Looks());
        }
        catch (TrinoException e) {
            log.debug(e, "Can't read the source at %s", lineage.sourceLocation());
            return false;
        }
    }

    /**
     * For a source that is not Delta. Empty if it is gone, out of reach or without versions.
     */
    public Optional<Long> versionsBehind(ConnectorSession session, Lineage lineage)
    {
        try {
            ForeignTable table = lineage.foreignOrigin(catalog.name()).orElseThrow();
            return sources.format(table.format()).versionsSince(session, catalogOf(table), table, lineage.sourceVersion());
        }
        catch (TrinoException e) {
            // A deep clone's catalog often has no access to the source's store
            log.debug(e, "Can't read the source at %s", lineage.sourceLocation());
            return Optional.empty();
        }
    }

    private CloneCatalog catalogOf(ForeignTable table)
    {
        return table.name().flatMap(name -> catalog.inGroup(name.catalog()).or(() -> directory.find(name.catalog()))).orElse(catalog);
    }
}
