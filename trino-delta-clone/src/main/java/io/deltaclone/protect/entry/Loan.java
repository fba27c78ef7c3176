package io.deltaclone.protect.entry;

import com.google.common.collect.ImmutableSet;
import com.google.common.collect.ImmutableSortedSet;
import com.google.common.collect.Sets;
import io.deltaclone.storage.StoragePath;

import java.util.Collection;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Set;
import java.util.stream.Stream;

import static com.google.common.collect.ImmutableSet.toImmutableSet;
import static java.util.Objects.requireNonNull;

/**
 * A folder that a clone borrows from.
 *
 * @param reachesOwner whether the cleanups of the table in that folder are known to look at the clone's registry
 * @param upstream the other catalogs by way of which the folder was borrowed, any of which may be its owner
 */
public record Loan(StoragePath lender, boolean reachesOwner, Set<String> upstream)
{
    public Loan
    {
        requireNonNull(lender, "lender is missing");
        upstream = ImmutableSortedSet.copyOf(upstream);
    }

    /**
     * One for each lender. Nothing takes back a way to the owner that was once known.
     */
    public static Set<Loan> merge(Stream<Loan> loans)
    {
        Map<StoragePath, Loan> byLender = new LinkedHashMap<>();
        loans.forEach(loan -> byLender.merge(loan.lender(), loan, (first, second) ->
                new Loan(first.lender(), first.reachesOwner() || second.reachesOwner(), Sets.union(first.upstream(), second.upstream()))));
        return ImmutableSet.copyOf(byLender.values());
    }

    public static Set<StoragePath> lenders(Collection<Loan> loans)
    {
        return loans.stream().map(Loan::lender).collect(toImmutableSet());
    }
}
