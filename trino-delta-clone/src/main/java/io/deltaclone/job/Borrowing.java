package io.deltaclone.job;

import com.google.common.collect.Sets;
import io.deltaclone.error.Failures;
import io.deltaclone.protect.CatalogDirectory;
import io.deltaclone.protect.CloneCatalog;
import io.deltaclone.protect.entry.CloneRecord;
import io.deltaclone.protect.entry.Loan;
import io.deltaclone.protect.entry.Referral;
import io.deltaclone.protect.registry.Registry;
import io.deltaclone.storage.RealPaths;
import io.deltaclone.storage.Storage;
import io.deltaclone.storage.StoragePath;
import io.deltaclone.storage.TableFolders;
import io.trino.spi.TrinoException;
import io.trino.spi.connector.ConnectorSession;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Optional;
import java.util.Set;

import static com.google.common.collect.ImmutableSet.toImmutableSet;
import static io.deltaclone.error.DeltaCloneErrorCode.DELTA_CLONE_NO_CREDENTIALS;
import static io.deltaclone.error.DeltaCloneErrorCode.DELTA_CLONE_STORAGE_ERROR;
import static io.trino.spi.StandardErrorCode.TRANSACTION_CONFLICT;

/**
 * One job's dealings with the folders that it reads: it makes their cleanups look at its registry, waits for those that are running, and
 * claims what the commit borrows. Not thread-safe.
 */
final class Borrowing
{
    private final ConnectorSession session;
    private final Intent intent;
    private final CatalogDirectory directory;
    private final Runnable checkCancelled;
    private final Map<StoragePath, Loan> announced = new HashMap<>();

    private boolean hasClaimed;

    Borrowing(ConnectorSession session, Intent intent, CatalogDirectory directory, Runnable checkCancelled)
    {
        this.session = session;
        this.intent = intent;
        this.directory = directory;
        this.checkCancelled = checkCancelled;
    }

    void announce()
    {
        announce(intent.source().folders());
    }

    private void announce(Set<Loan> loans)
    {
        CloneCatalog source = intent.source().catalog();
        Map<String, CloneCatalog> involved = new LinkedHashMap<>(Map.of(source.name(), source));
        loans.stream().flatMap(loan -> loan.upstream().stream()).flatMap(name -> directory.find(name).stream())
                .forEach(catalog -> involved.putIfAbsent(catalog.name(), catalog));
        Set<StoragePath> lenders = Loan.lenders(loans);
        if (intent.crossesCatalogs() && intent.borrows()) {
            // Cleanups follow referrals onwards, so one in the source's registry is enough until that catalog is retired
            boolean referred = refer(source, lenders);
            involved.values().stream().skip(1).forEach(catalog -> refer(catalog, lenders));
            loans.forEach(loan -> announced.put(
                    loan.lender(),
                    new Loan(loan.lender(), loan.reachesOwner() && referred, Sets.union(loan.upstream(), Set.of(source.name())))));
        }
        else {
            loans.forEach(loan -> announced.put(loan.lender(), loan));
        }
        involved.putIfAbsent(intent.catalog().name(), intent.catalog());
        for (CloneCatalog catalog : involved.values()) {
            catalog.leases().awaitCleanups(session.getIdentity(), Sets.union(lenders, Set.of(intent.table().location())), checkCancelled);
        }
    }

    // The user may have no right to write there. The clone is made all the same, and says that it is unprotected.
    private boolean refer(CloneCatalog owner, Set<StoragePath> lenders)
    {
        Registry own = intent.catalog().registry(session);
        Registry theirs = owner.registry(session);
        if (theirs.folder().equals(own.folder())) {
            return true;
        }
        own.mark();
        return Failures.tolerate("post a referral in", theirs.folder(),
                () -> theirs.refer(new RealPaths(theirs.storage()).withRealPaths(lenders).stream()
                        .map(lender -> new Referral(lender, intent.catalog().name(), own.folder(), true))
                        .toList()));
    }

    void claim(Plan plan, Set<StoragePath> lenders)
    {
        if (intent.crossesCatalogs() || intent.catalog().tables().vendsCredentials()) {
            lenders.forEach(this::checkReachable);
        }
        // Another engine's clone does not say beforehand whom it borrows from
        Set<Loan> unforeseen = lenders.stream()
                .filter(lender -> !announced.containsKey(lender))
                .map(lender -> new Loan(lender, intent.source().catalog().owns(session, lender), Set.of()))
                .collect(toImmutableSet());
        if (!unforeseen.isEmpty()) {
            announce(unforeseen);
        }
        Registry registry = intent.catalog().registry(session);
        RealPaths realPaths = new RealPaths(registry.storage());
        Set<Loan> loans = Loan.merge(lenders.stream().map(announced::get)
                .flatMap(loan -> realPaths.withRealPaths(Set.of(loan.lender())).stream()
                        .map(lender -> new Loan(lender, loan.reachesOwner(), loan.upstream()))));
        // A clone with history claims before each of its commits
        boolean isUnknown = plan.hasNewFolder() && !hasClaimed;
        hasClaimed = true;
        Optional<CloneRecord> known = isUnknown ? Optional.empty() : registry.clones().find(intent.table().location());
        plan.record(known, loans).ifPresent(record -> {
            // A claim names one format, and two tables of different formats would not stop each other's commits
            if (intent.creates() && known.filter(other -> other.format() != record.format()).isPresent()
                    && TableFolders.mayHoldTable(registry.storage(), record.location())) {
                throw new TrinoException(TRANSACTION_CONFLICT, "Another statement has made a table in %s meanwhile. Choose another folder"
                        .formatted(record.location()));
            }
            registry.claim(known, record, Loan.lenders(loans));
        });
        if (!unforeseen.isEmpty()) {
            // A cleanup that began before the claim was there knew nothing of this job either
            announce(unforeseen);
        }
    }

    private void checkReachable(StoragePath lender)
    {
        try {
            Storage readers = intent.catalog().tables().storageOfReaders(session, intent.table().location())
                    .orElseGet(() -> intent.catalog().storage(session));
            TableFolders.holdsFiles(readers, lender);
        }
        catch (IOException | UncheckedIOException e) {
            throw new TrinoException(DELTA_CLONE_STORAGE_ERROR, ("Catalog %s can't read %s, which a shallow clone would borrow from: %s. "
                    + "Grant it read access, or use deep_clone").formatted(intent.catalog().name(), lender, e.getMessage()), e);
        }
        catch (TrinoException e) {
            if (Failures.hasCode(e, DELTA_CLONE_NO_CREDENTIALS)) {
                throw new TrinoException(DELTA_CLONE_NO_CREDENTIALS, ("Readers in catalog %s could not reach the files that a shallow "
                        + "clone would borrow. %s. Or use deep_clone").formatted(intent.catalog().name(), e.getMessage()), e);
            }
            throw e;
        }
    }
}
