package io.deltaclone.protect.entry;

import com.google.common.collect.ImmutableSet;
import com.google.common.collect.Sets;
import io.deltaclone.format.delta.Snapshot;
import io.deltaclone.storage.StoragePath;
import io.deltaclone.table.TableName;
import io.deltaclone.table.action.FileAction;
import io.deltaclone.table.lineage.CloneKind;
import io.deltaclone.table.lineage.SourceFormat;

import java.time.Instant;
import java.util.Comparator;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;

import static com.google.common.collect.Comparators.max;
import static java.util.Objects.requireNonNull;

/**
 * What one statement knew of a clone. A record is never changed, so that of two statements at once neither can undo the other's.
 *
 * @param location the clone's folder
 * @param names they may be out of date; only the catalog can tell
 * @param managed whether dropping the clone deletes its folder
 * @param descent the names and folders of the tables that its data has come from
 * @param ancestors the ids of those tables
 * @param madeElsewhere whether another engine made it, so that it has no lineage of its own
 * @param detachedAt when it last became independent. Files that it gave up before then are not needed
 */
public record CloneRecord(
        StoragePath location,
        SourceFormat format,
        Set<TableName> names,
        boolean managed,
        CloneKind kind,
        String source,
        Set<String> descent,
        Set<Loan> loans,
        Set<String> ancestors,
        boolean madeElsewhere,
        Optional<Instant> detachedAt)
{
    public CloneRecord
    {
        Stream.of(location, format, kind, source).forEach(field -> requireNonNull(field, "a field is missing"));
        names = ImmutableSet.copyOf(names);
        descent = ImmutableSet.copyOf(descent);
        loans = ImmutableSet.copyOf(loans);
        ancestors = ImmutableSet.copyOf(ancestors);
    }

    /**
     * Both records' knowledge. Where only one answer fits, the later one's counts.
     */
    public CloneRecord followedBy(CloneRecord later)
    {
        return new CloneRecord(
                location,
                later.format,
                Sets.union(names, later.names),
                later.managed,
                later.kind,
                later.source,
                Sets.union(descent, later.descent),
                Loan.merge(Stream.concat(loans.stream(), later.loans.stream())),
                Sets.union(ancestors, later.ancestors),
                later.madeElsewhere,
                Stream.concat(detachedAt.stream(), later.detachedAt.stream()).max(Comparator.naturalOrder()));
    }

    public CloneRecord named(TableName name, boolean managed)
    {
        return new CloneRecord(
                location, format, Set.of(name), managed, kind, source, descent, loans, ancestors, madeElsewhere, detachedAt);
    }

    public CloneRecord withLoans(Set<Loan> loans)
    {
        return new CloneRecord(location, format, names, managed, kind, source, descent, loans, ancestors, madeElsewhere, detachedAt);
    }

    public CloneRecord detached(Instant time)
    {
        return new CloneRecord(
                location, format, names, managed, kind, source, descent, loans, ancestors, madeElsewhere, Optional.of(time));
    }

    public Set<StoragePath> lenders()
    {
        return Loan.lenders(loans);
    }

    public Claim claimOn(StoragePath lender)
    {
        return new Claim(lender, location, format);
    }

    /**
     * A Delta table's live files, and those that it has given up too recently to do without. The stream must be closed.
     */
    public static Stream<FileAction> neededFiles(Snapshot clone, Optional<CloneRecord> known)
    {
        Instant sinceDetached = known.flatMap(CloneRecord::detachedAt).map(time -> time.plusMillis(1)).orElse(Instant.MIN);
        return clone.filesAndTombstones(max(clone.tombstoneCutoff(), sinceDetached), false);
    }
}
