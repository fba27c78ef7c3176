package io.deltaclone.protect.entry;

import com.google.common.collect.ImmutableSet;
import io.deltaclone.storage.StoragePath;
import io.deltaclone.table.TableName;
import io.deltaclone.table.lineage.CloneKind;
import io.deltaclone.table.lineage.SourceFormat;

import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;

import static com.google.common.collect.ImmutableSet.toImmutableSet;
import static java.util.Objects.requireNonNull;

/**
 * An Iceberg clone in the registry's first format, which stood for its claims too.
 */
public record IcebergCloneEntry(
        StoragePath location,
        TableName name,
        boolean managed,
        CloneKind kind,
        String source,
        Set<StoragePath> borrowsFrom)
{
    public IcebergCloneEntry
    {
        Stream.of(location, name, kind, source).forEach(field -> requireNonNull(field, "a field is missing"));
        borrowsFrom = ImmutableSet.copyOf(borrowsFrom);
    }

    public CloneRecord toRecord()
    {
        Set<Loan> loans = borrowsFrom.stream().map(lender -> new Loan(lender, false, Set.of())).collect(toImmutableSet());
        return new CloneRecord(
                location,
                SourceFormat.ICEBERG,
                Set.of(name),
                managed,
                kind,
                source,
                Set.of(source),
                loans,
                Set.of(),
                false,
                Optional.empty());
    }
}
