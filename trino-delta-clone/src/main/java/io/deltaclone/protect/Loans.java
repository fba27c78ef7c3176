package io.deltaclone.protect;

import io.deltaclone.format.delta.Snapshot;
import io.deltaclone.protect.entry.CloneRecord;
import io.deltaclone.protect.entry.Loan;
import io.deltaclone.storage.RealPaths;
import io.deltaclone.storage.StoragePath;
import io.deltaclone.table.action.FileAction;
import io.deltaclone.table.file.Lenders;
import io.trino.spi.connector.ConnectorSession;

import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;

import static com.google.common.collect.ImmutableSet.toImmutableSet;

/**
 * Works out what a Delta table that exists already borrows.
 */
public final class Loans
{
    private Loans() {}

    /**
     * The folders of the files that it needs, each by the path in its log and by its real one.
     */
    public static Set<StoragePath> lendersOf(Snapshot table, Optional<CloneRecord> known)
    {
        Lenders lenders = new Lenders(table.storage(), table.root(), known.map(CloneRecord::lenders).orElse(Set.of()));
        try (Stream<FileAction> needed = CloneRecord.neededFiles(table, known)) {
            needed.forEach(lenders::addAll);
        }
        return new RealPaths(table.storage()).withRealPaths(lenders.folders());
    }

    /**
     * What is recorded of each lender under any of its paths, or else can be found out.
     */
    public static Set<Loan> to(ConnectorSession session, CloneCatalog catalog, Optional<CloneRecord> known, Set<StoragePath> lenders)
    {
        RealPaths realPaths = new RealPaths(catalog.storage(session));
        return lenders.stream()
                .map(lender -> known.stream().flatMap(clone -> clone.loans().stream())
                        .filter(loan -> realPaths.of(loan.lender()).equals(realPaths.of(lender)))
                        .findFirst()
                        .map(loan -> new Loan(lender, loan.reachesOwner(), loan.upstream()))
                        .orElseGet(() -> new Loan(lender, catalog.owns(session, lender), Set.of())))
                .collect(toImmutableSet());
    }
}
