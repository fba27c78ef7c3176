package io.deltaclone.protect.entry;

import io.deltaclone.storage.StoragePath;

import java.time.Duration;
import java.util.List;
import java.util.Optional;

/**
 * What one query does to a schema. Most of it is written beforehand, so a revert looks at what has really been done.
 *
 * @param createsSchema whether the query has made the schema
 * @param revertedBy the query that has undone it whole
 */
public record SchemaChanges(boolean createsSchema, List<View> views, List<Name> tables, Optional<String> revertedBy)
{
    /**
     * As long as Delta keeps a log by default.
     */
    public static final Duration KEPT = Duration.ofDays(30);

    /**
     * @param before the former definition in pieces, since an entry's strings are short; none if there was no such view
     * @param after the digest of the new one
     * @param user who has run the query
     */
    public record View(String name, List<String> before, Optional<String> after, String user) {}

    /**
     * @param version the table's when it gains or loses its name, or before it is changed
     * @param formerBase the one that a refresh has moved
     */
    public record Name(String name, StoragePath location, Effect effect, long version, Optional<ClonedSchema.Base> formerBase)
    {
        public static Name of(String name, StoragePath location, Effect effect, long version)
        {
            return new Name(name, location, effect, version, Optional.empty());
        }
    }

    public enum Effect
    {
        NAMED,
        CHANGED,
        DROPPED,
    }
}
