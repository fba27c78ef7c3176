package io.deltaclone.protect;

import com.google.common.collect.ImmutableSet;
import com.google.common.collect.Sets;
import io.deltaclone.storage.StoragePath;
import io.deltaclone.table.TableName;
import io.deltaclone.table.lineage.CloneKind;

import java.time.Instant;
import java.util.Optional;
import java.util.Set;

import static java.util.Objects.requireNonNull;

/**
 * The registry's record of one Delta clone. It says where to look; what the clone needs is read from its log.
 *
 * @param names every name that it has been given; none once it has been dropped while its folder stays
 * @param borrowsFrom every folder that it has ever borrowed from
 * @param ancestors table ids
 * @param madeElsewhere whether another engine made it, so that it has no lineage of its own
 * @param detachedAt when it last became independent. Files that it gave up before then are not needed
 * @param leaseUntil until then the entry holds even though no log is there yet
 */
public record CloneEntry(
        StoragePath location,
        Set<TableName> names,
        CloneKind kind,
        String source,
        Set<StoragePath> borrowsFrom,
        Set<String> ancestors,
        boolean madeElsewhere,
        Optional<Instant> detachedAt,
        Instant leaseUntil)
{
    public CloneEntry
    {
        requireNonNull(location, "location is missing");
        requireNonNull(kind, "kind is missing");
        requireNonNull(source, "source is missing");
        requireNonNull(leaseUntil, "leaseUntil is missing");
        names = ImmutableSet.copyOf(names);
        borrowsFrom = ImmutableSet.copyOf(borrowsFrom);
        ancestors = ImmutableSet.copyOf(ancestors);
    }

    public CloneEntry withNames(Set<TableName> names)
    {
        return new CloneEntry(location, names, kind, source, borrowsFrom, ancestors, madeElsewhere, detachedAt, leaseUntil);
    }

    public CloneEntry withDetachedAt(Instant instant)
    {
        return new CloneEntry(location, names, kind, source, borrowsFrom, ancestors, madeElsewhere, Optional.of(instant), leaseUntil);
    }

    /**
     * This entry, still holding all that an earlier one for the folder knew.
     */
    public CloneEntry mergedWith(CloneEntry earlier)
    {
        return new CloneEntry(
                location,
                Sets.union(earlier.names, names),
                kind,
                source,
                Sets.union(earlier.borrowsFrom, borrowsFrom),
                Sets.union(earlier.ancestors, ancestors),
                madeElsewhere,
                earlier.detachedAt,
                leaseUntil);
    }
}
