package io.deltaclone.protect.entry;

import com.google.common.collect.ImmutableMap;
import org.jspecify.annotations.Nullable;

import java.time.Instant;
import java.util.Collection;
import java.util.HashMap;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.BinaryOperator;

import static java.util.Comparator.comparing;
import static java.util.UUID.randomUUID;

/**
 * What a schema was cloned from. It lies beside the tables, so it survives whatever is done to them.
 *
 * @param origin empty in an entry that only amends some bases
 * @param bases by table or view name
 */
public record ClonedSchema(Optional<Origin> origin, Map<String, Base> bases)
{
    /**
     * @param id marks what is published from the schema, and is new each time that the schema is made
     * @param sources the schemas in {@code sourceCatalog} that it was cloned from
     * @param companions for each schema that was cloned in the same statement, its source
     * @param expiresAt when the schema goes whole; only for one that was made for the clones
     */
    public record Origin(
            String id,
            String catalog,
            String schema,
            String sourceCatalog,
            Set<String> sources,
            Map<String, String> companions,
            Instant createdAt,
            Optional<Instant> expiresAt,
            Instant recordedAt)
    {
        public static Origin begin(String catalog, String schema, String sourceCatalog, String source)
        {
            Instant now = Instant.now();
            return new Origin(randomUUID().toString(), catalog, schema, sourceCatalog, Set.of(source), Map.of(), now, Optional.empty(), now);
        }
    }

    /**
     * The table or view that a name in the schema started from.
     *
     * @param source its schema
     * @param tableId with {@code version}, present for a table
     * @param view for a view, its digest
     * @param copy for a view, the digest of the copy
     * @param publishedView identifies the clone's view as it was last published
     */
    public record Base(
            State state,
            String source,
            Optional<String> tableId,
            long version,
            Optional<String> view,
            Optional<String> copy,
            Optional<String> publishedView,
            Instant recordedAt)
    {
        public static Base ofTable(String source, String tableId, long version)
        {
            Optional<String> none = Optional.empty();
            return new Base(State.CLONED, source, Optional.of(tableId), version, none, none, none, Instant.now());
        }

        public static Base ofView(String source, String view, String copy)
        {
            Optional<String> none = Optional.empty();
            return new Base(State.CLONED, source, none, 0, Optional.of(view), Optional.of(copy), none, Instant.now());
        }

        public static Base none(State state, String source)
        {
            Optional<String> none = Optional.empty();
            return new Base(state, source, none, 0, none, none, none, Instant.now());
        }

        public boolean saysTheSame(@Nullable Base other)
        {
            return other != null && other.equals(new Base(state, source, tableId, version, view, copy, publishedView, other.recordedAt));
        }

        public Base recordedNow()
        {
            return new Base(state, source, tableId, version, view, copy, publishedView, Instant.now());
        }

        public Base published()
        {
            return new Base(State.PUBLISHED, source, tableId, version, view, copy, publishedView, Instant.now());
        }

        public Base withPublishedView(String identity)
        {
            return new Base(state, source, tableId, version, view, copy, Optional.of(identity), Instant.now());
        }
    }

    public enum State
    {
        CLONED,
        /**
         * A publish may have given the name to the source or taken it from there, so the source need not have it.
         */
        PUBLISHED,
        /**
         * Nothing is known of the name any more. If it is missing from the schema, that is not a user's wish.
         */
        FORGOTTEN,
    }

    public ClonedSchema
    {
        bases = ImmutableMap.copyOf(bases);
    }

    /**
     * The newest of all that the entries say.
     */
    public static ClonedSchema merge(Collection<ClonedSchema> entries)
    {
        Map<String, Base> bases = new HashMap<>();
        entries.forEach(entry -> entry.bases.forEach((name, base) -> bases.merge(name, base, BinaryOperator.maxBy(comparing(Base::recordedAt)))));
        return new ClonedSchema(entries.stream().flatMap(entry -> entry.origin.stream()).max(comparing(Origin::recordedAt)), bases);
    }
}
