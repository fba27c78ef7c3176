package io.deltaclone.table.file;

import io.deltaclone.table.schema.DeltaField;
import io.trino.spi.predicate.TupleDomain;

import java.util.Optional;
import java.util.Set;

/**
 * What a caller needs of a snapshot's files. It may be given more, so it still has to filter.
 *
 * @param hint on top-level columns; files that can't hold such rows may be left out
 * @param fileNames last segments of paths, not encoded; files with other names may be left out
 */
public record FileQuery(TupleDomain<DeltaField> hint, boolean withStats, Optional<Set<String>> fileNames)
{
    public static final FileQuery ALL = new FileQuery(TupleDomain.all(), true);
    public static final FileQuery WITHOUT_STATS = new FileQuery(TupleDomain.all(), false);

    public FileQuery(TupleDomain<DeltaField> hint, boolean withStats)
    {
        this(hint, withStats, Optional.empty());
    }
}
