package io.deltaclone.protect.entry;

import io.deltaclone.storage.StoragePath;

import java.time.Duration;
import java.util.List;
import java.util.Optional;

/**
 * What one query is about to do to a schema, as far as its tables' logs will not tell. A revert looks at what has really been done.
 *
 * @param createsSchema whether the query has made the schema
 */
public record SchemaChanges(boolean createsSchema, List<View> views, List<Name> tables)
{
    /**
     * As long as Delta keeps a log by default.
     */
    public static final Duration KEPT = Duration.ofDays(30);

    /**
     * @param before the former definition in pieces, since an entry's strings are short; none if there was no such view
     * @param after the digest of the new one
     */
    public record View(String name, List<String> before, Optional<String> after) {}

    /**
     * A table that gains or loses its name.
     *
     * @param version the one that it has then
     */
    public record Name(String name, StoragePath location, boolean gained, long version) {}
}
