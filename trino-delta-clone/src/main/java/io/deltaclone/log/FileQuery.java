package io.deltaclone.log;

import io.deltaclone.schema.DeltaField;
import io.trino.spi.predicate.TupleDomain;

/**
 * What a caller needs of a snapshot's files. It may be given more, so it still has to filter.
 *
 * @param hint on top-level columns; files that can't hold such rows may be left out
 */
public record FileQuery(TupleDomain<DeltaField> hint, boolean withStats)
{
    public static final FileQuery ALL = new FileQuery(TupleDomain.all(), true);
    public static final FileQuery WITHOUT_STATS = new FileQuery(TupleDomain.all(), false);
}
