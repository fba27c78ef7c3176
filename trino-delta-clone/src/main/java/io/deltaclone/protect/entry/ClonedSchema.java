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
     * @param madeForClones whether cloning has made the schema, so that it held nothing before
     * @param expiresAt when the schema goes whole
     */
    public record Origin(
            String id,
            String catalog,
            String schema,
            String sourceCatalog,
            Set<String> sources,
            Map<String, String> companions,
            boolean madeForClones,
            Instant createdAt,
            Optional<Instant> expiresAt,
            Instant recordedAt)
    {
        public static Origin begin(String catalog, String schema, String sourceCatalog, String source)
        {
            Instant now = Instant.now();
            String id = randomUUID().toString();
            return new Origin(id, catalog, schema, sourceCatalog, Set.of(source), Map.of(), false, now, Optional.empty(), now);
        }

        public boolean comesFrom(String otherCatalog, String otherSchema)
        {
            return sourceCatalog.equals(otherCatalog) && sources.contains(otherSchema);
        }
    }

    /**
     * What a name in the schema started from.
     *
     * @param source its schema
     * @param publishedView identifies the clone's view as it was last published
     */
    public record Base(
            State state,
            String source,
            Optional<TableBase> table,
            Optional<ViewBase> view,
            Optional<String> publishedView,
            Instant recordedAt)
    {
        public static Base of(String source, TableBase table)
        {
            return new Base(State.CLONED, source, Optional.of(table), Optional.empty(), Optional.empty(), Instant.now());
        }

        public static Base of(String source, ViewBase view)
        {
            return new Base(State.CLONED, source, Optional.empty(), Optional.of(view), Optional.empty(), Instant.now());
        }

        public static Base none(State state, String source)
        {
            return new Base(state, source, Optional.empty(), Optional.empty(), Optional.empty(), Instant.now());
        }

        public boolean saysTheSame(@Nullable Base other)
        {
            return other != null && other.equals(new Base(state, source, table, view, publishedView, other.recordedAt));
        }

        public Base in(State next)
        {
            return new Base(next, source, table, view, publishedView, Instant.now());
        }

        public Base withPublishedView(String identity)
        {
            return new Base(state, source, table, view, Optional.of(identity), Instant.now());
        }
    }

    /**
     * @param latestVersion the source's at that time. No publish up to it counts any more
     */
    public record TableBase(String tableId, long version, long latestVersion) {}

    /**
     * The digests of a view and of its copy.
     */
    public record ViewBase(String original, String copy) {}

    public enum State
    {
        CLONED,
        /**
         * A publish may have given the source's table or view other content than a clone's changes.
         */
        REPLACED,
        /**
         * A publish may have given the name to the source or taken it from there, so the source need not have it.
         */
        MOVED,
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
        BinaryOperator<Base> newer = BinaryOperator.maxBy(comparing(Base::recordedAt));
        entries.forEach(entry -> entry.bases.forEach((name, base) -> bases.merge(name, base, newer)));
        return new ClonedSchema(entries.stream().flatMap(entry -> entry.origin.stream()).max(comparing(Origin::recordedAt)), bases);
    }
}
