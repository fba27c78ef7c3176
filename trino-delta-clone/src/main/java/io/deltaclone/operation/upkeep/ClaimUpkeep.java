package io.deltaclone.operation.upkeep;

import com.google.common.collect.Sets;
import io.deltaclone.catalog.FolderUsers;
import io.deltaclone.catalog.ManagedFolders;
import io.deltaclone.catalog.OpenDeltaTable;
import io.deltaclone.catalog.OpenIcebergTable;
import io.deltaclone.catalog.OpenTable;
import io.deltaclone.format.iceberg.MetadataFiles;
import io.deltaclone.format.iceberg.SourceGuards;
import io.deltaclone.operation.call.Problems;
import io.deltaclone.protect.Cleanup;
import io.deltaclone.protect.CloneCatalog;
import io.deltaclone.protect.Loans;
import io.deltaclone.protect.entry.Claim;
import io.deltaclone.protect.entry.CloneRecord;
import io.deltaclone.protect.registry.FormatOne;
import io.deltaclone.protect.registry.Registry;
import io.deltaclone.storage.RealPaths;
import io.deltaclone.storage.StoragePath;
import io.deltaclone.storage.TableFolders;
import io.deltaclone.table.TableName;
import io.deltaclone.table.lineage.SourceFormat;
import io.trino.spi.connector.ConnectorSession;

import java.util.List;
import java.util.Optional;
import java.util.Set;

import static com.google.common.collect.ImmutableSet.toImmutableSet;

/**
 * Keeps the registry in step with the clones that it speaks of.
 */
record ClaimUpkeep(ConnectorSession session, CloneCatalog catalog, FolderUsers users)
{
    /**
     * Posts the claims that a clone needs and lacks, and takes back those that its log proves needless.
     */
    void reconcile(OpenTable clone, CloneRecord known)
    {
        if (isInStep(clone, known)) {
            return;
        }
        Registry registry = catalog.registry(session);
        try (Cleanup cleanup = catalog.leases().beginCleanup(session.getIdentity(), clone.root())) {
            // With no job running, the log as it is from here on says all that the clone will borrow
            if (cleanup.hasRunningJob()) {
                return;
            }
            Optional<OpenTable> current = catalog.tables().findOpen(session, clone.name())
                    .filter(table -> table.root().equals(clone.root()));
            Optional<CloneRecord> records = registry.clones().find(clone.root());
            if (current.isEmpty() || records.isEmpty()) {
                return;
            }
            Set<StoragePath> lenders = needed(current.get(), records.get());
            registry.claim(records, records.get().withLoans(Loans.to(session, catalog, records, lenders)), lenders);
            cleanup.checkHeld();
            Sets.difference(records.get().lenders(), lenders).forEach(lender -> registry.withdraw(known.claimOn(lender)));
        }
    }

    /**
     * Whether the clone holds just the claims that it needs.
     */
    boolean isInStep(OpenTable clone, CloneRecord known)
    {
        if (known.loans().isEmpty() && !known.kind().borrows()) {
            return true;
        }
        Registry registry = catalog.registry(session);
        return needed(clone, known)
                .equals(known.lenders().stream().filter(lender -> registry.holds(known.claimOn(lender))).collect(toImmutableSet()));
    }

    private static Set<StoragePath> needed(OpenTable clone, CloneRecord known)
    {
        return switch (clone) {
            case OpenDeltaTable delta -> Loans.lendersOf(delta.snapshot(), Optional.of(known));
            case OpenIcebergTable iceberg -> SourceGuards.hasBorrowed(iceberg.table().metadata()) ? known.lenders() : Set.of();
        };
    }

    /**
     * For a clone without a name here. Its folder's absence alone proves nothing, since it may lie on a disk that is away.
     */
    void forgetIfGone(CloneRecord clone)
    {
        Registry registry = catalog.registry(session);
        StoragePath folder = clone.location();
        if (clone.names().stream().anyMatch(name -> !name.catalog().equals(catalog.name())) || mayBeInItsFolder(registry, clone)) {
            return;
        }
        try (Cleanup cleanup = catalog.leases().beginCleanup(session.getIdentity(), folder)) {
            if (cleanup.hasRunningJob()
                    || mayBeInItsFolder(registry, clone)
                    // The drop takes back its claims when its time has come
                    || registry.dropsAt(folder).stream().anyMatch(table -> table.recoverableUntil().isPresent())
                    || !registry.clones().find(folder).equals(Optional.of(clone))) {
                return;
            }
            if (registry.hasClaims(clone) ? wasDroppedElsewhere(clone) : catalog.namesOf(session, clone, _ -> true).isEmpty()) {
                cleanup.checkHeld();
                registry.forget(folder);
            }
        }
    }

    private static boolean mayBeInItsFolder(Registry registry, CloneRecord clone)
    {
        return TableFolders.mayHoldTable(registry.storage(), clone.location())
                && !(clone.format() == SourceFormat.ICEBERG && MetadataFiles.areLeftovers(registry.storage(), clone.location()));
    }

    // Another engine's DROP takes both the name and the folder of a managed table, or of any Iceberg table.
    private boolean wasDroppedElsewhere(CloneRecord clone)
    {
        return (clone.managed() || ManagedFolders.tableIdOf(clone.location()).isPresent() || clone.format() == SourceFormat.ICEBERG)
                && isMounted(clone.location(), clone.names())
                && catalog.namesOf(session, clone, _ -> true).isEmpty()
                && users.find(clone.location(), session.getStart()).isEmpty();
    }

    /**
     * Whether a table's folder would be seen if it were there.
     */
    boolean isMounted(StoragePath table, Set<TableName> names)
    {
        StoragePath schemaFolder = table.parent();
        // A file metastore may lie on the very disk that is away, and then shows no schema at all
        List<String> schemas = catalog.tables().listSchemas(session);
        boolean schemaWasDropped = TableFolders.isMounted(schemaFolder.parent())
                && names.stream().map(TableName::schema).noneMatch(schemas::contains);
        return !schemas.isEmpty() && (TableFolders.isMounted(schemaFolder) || schemaWasDropped);
    }

    /**
     * Turns the entries of the registry's first format into records and claims, which a cleanup need not all read.
     */
    void convertFormatOne(Problems problems)
    {
        Registry registry = catalog.registry(session);
        FormatOne old = registry.formatOne();
        List<String> clones = old.cloneKeys();
        List<String> peers = old.peers().keys();
        if (clones.isEmpty() && peers.isEmpty()) {
            return;
        }
        // An earlier release's cleanup that starts after the mark refuses. One that is running may have listed an entry and not yet read it
        registry.mark();
        if (catalog.leases().isEarlierReleaseCleaning(session.getIdentity())) {
            return;
        }
        for (String key : peers) {
            problems.attempt("registry", () -> old.peers().find(key).ifPresent(peer -> {
                registry.refer(List.of(peer.toReferral()));
                old.peers().delete(key);
            }));
        }
        clones.forEach(key -> problems.attempt("registry", () -> old.records(key).stream().findFirst()
                .ifPresent(found -> convert(key, found.location()))));
    }

    private void convert(String key, StoragePath location)
    {
        Registry registry = catalog.registry(session);
        // An earlier release's job waits for this marker before it writes the entry again
        try (Cleanup cleanup = catalog.leases().beginCleanup(session.getIdentity(), location)) {
            if (cleanup.hasRunningJob()) {
                return;
            }
            Optional<CloneRecord> known = registry.clones().find(location);
            for (CloneRecord entry : registry.formatOne().records(key)) {
                Set<StoragePath> claimed = FormatOne.claimsOf(entry).stream().map(Claim::lender).collect(toImmutableSet());
                Set<StoragePath> lenders = new RealPaths(registry.storage()).withRealPaths(claimed);
                CloneRecord all = known.orElse(entry);
                registry.claim(Optional.empty(), all.followedBy(all.withLoans(Loans.to(session, catalog, known, lenders))), lenders);
            }
            cleanup.checkHeld();
            registry.formatOne().delete(key);
        }
    }
}
