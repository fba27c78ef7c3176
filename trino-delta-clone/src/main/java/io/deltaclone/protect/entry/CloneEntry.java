package io.deltaclone.protect.entry;

import com.google.common.collect.ImmutableSet;
import io.deltaclone.storage.StoragePath;
import io.deltaclone.table.TableName;
import io.deltaclone.table.lineage.CloneKind;
import io.deltaclone.table.lineage.SourceFormat;

import java.time.Instant;
import java.util.Optional;
import java.util.Set;
import java.util.regex.Pattern;
import java.util.stream.Stream;

import static com.google.common.collect.ImmutableSet.toImmutableSet;
import static java.util.Objects.requireNonNull;

/**
 * A Delta clone in the registry's first format, which stood for its claims too.
 *
 * @param names none once it has been dropped while its folder stays
 */
public record CloneEntry(
        StoragePath location,
        Set<TableName> names,
        CloneKind kind,
        String source,
        Set<StoragePath> borrowsFrom,
        Set<String> ancestors,
        boolean madeElsewhere,
        Optional<Instant> detachedAt)
{
    private static final Pattern MANAGED_FOLDER = Pattern.compile(".*-[0-9a-f]{32}");

    public CloneEntry
    {
        Stream.of(location, kind, source).forEach(field -> requireNonNull(field, "a field is missing"));
        names = ImmutableSet.copyOf(names);
        borrowsFrom = ImmutableSet.copyOf(borrowsFrom);
        ancestors = ImmutableSet.copyOf(ancestors);
    }

    public CloneRecord toRecord()
    {
        // Only a source that was given by name is known to belong to a catalog that looks here
        boolean byName = !StoragePath.isAbsoluteUri(source);
        Set<Loan> loans = borrowsFrom.stream().map(lender -> new Loan(lender, byName, Set.of())).collect(toImmutableSet());
        boolean managed = MANAGED_FOLDER.matcher(location.name()).matches();
        return new CloneRecord(
                location,
                SourceFormat.DELTA,
                names,
                managed,
                kind,
                source,
                Set.of(source),
                loans,
                ancestors,
                madeElsewhere,
                detachedAt);
    }
}
