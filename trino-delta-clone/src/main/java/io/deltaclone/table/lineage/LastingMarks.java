package io.deltaclone.table.lineage;

import com.google.common.collect.ImmutableSet;
import com.google.common.collect.ImmutableSetMultimap;
import com.google.common.collect.Sets;
import io.airlift.json.JsonCodec;
import io.deltaclone.table.definition.PropertyChanges;
import io.deltaclone.table.definition.TableDefinition;
import io.deltaclone.table.definition.TableSetting;
import io.trino.spi.TrinoException;

import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;

import static io.deltaclone.error.DeltaCloneErrorCode.DELTA_CLONE_BAD_LOG;
import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Locale.ENGLISH;

/**
 * Says that a table is no faithful copy of the tables that it descends from. A mark is never taken off, and clones inherit it. It names
 * the tables that it guards, so that a marked table can still be branched, published to and restored like any other.
 *
 * @param guarded for each mark, the ids, qualified names and folders of those tables
 */
public record LastingMarks(ImmutableSetMultimap<Mark, String> guarded)
{
    public static final LastingMarks NONE = new LastingMarks(ImmutableSetMultimap.of());

    private static final JsonCodec<List<String>> TABLES = JsonCodec.listJsonCodec(String.class);

    public enum Mark
    {
        /**
         * It never replaces or restores them, and is never published to them.
         */
        PURGED,
        /**
         * It had changes of its own when it was purged, so a refresh from them would bring back what the purge removed.
         */
        MASKED,
        /**
         * It holds only some partitions, and never replaces or restores them.
         */
        FILTERED;

        public String label()
        {
            return name().toLowerCase(ENGLISH);
        }

        private String property()
        {
            return PropertyChanges.LINEAGE_PREFIX + "mark." + label();
        }
    }

    public static LastingMarks of(TableDefinition table)
    {
        return of(table.metadata().configuration());
    }

    /**
     * Unlike lineage, marks also hold in another engine's copy of the table.
     */
    public static LastingMarks of(Map<String, String> properties)
    {
        LastingMarks marks = NONE;
        for (Mark mark : Mark.values()) {
            String tables = properties.get(mark.property());
            try {
                marks = tables == null ? marks : marks.with(mark, TABLES.fromJson(tables));
            }
            catch (IllegalArgumentException | NullPointerException e) {
                throw new TrinoException(DELTA_CLONE_BAD_LOG, ("The table property %s is damaged: it is no JSON array of strings. "
                        + "Put its earlier value back with the engine that changed it").formatted(mark.property()), e);
            }
        }
        return marks;
    }

    public boolean isEmpty()
    {
        return guarded.isEmpty();
    }

    public LastingMarks with(Mark mark, Collection<String> tables)
    {
        return plus(new LastingMarks(ImmutableSetMultimap.<Mark, String>builder().putAll(mark, tables).build()));
    }

    public LastingMarks plus(LastingMarks other)
    {
        return new LastingMarks(ImmutableSetMultimap.<Mark, String>builder().putAll(guarded).putAll(other.guarded).build());
    }

    /**
     * The tables that a mark guards here, but not in the other table. Empty if both have the mark from the same ancestor.
     */
    public Set<String> beyond(Mark mark, LastingMarks other)
    {
        return ImmutableSet.copyOf(Sets.difference(guarded.get(mark), other.guarded.get(mark)));
    }

    /**
     * The properties with these marks beside their own.
     */
    public Map<String, String> addTo(Map<String, String> properties)
    {
        LastingMarks all = plus(of(properties));
        // A history needs the same format version, and every commit's properties pass through here
        if (all.isEmpty() && !properties.containsKey(TableSetting.HISTORY.key())) {
            return properties;
        }
        Map<String, String> marked = new HashMap<>(properties);
        all.guarded.asMap().forEach((mark, tables) ->
                marked.put(mark.property(), new String(TABLES.toJsonBytes(tables.stream().sorted().toList()), UTF_8)));
        Lineage.requireKnowledgeOfMarks(marked);
        return marked;
    }

    public TableDefinition addTo(TableDefinition table)
    {
        Map<String, String> properties = table.metadata().configuration();
        Map<String, String> marked = addTo(properties);
        return marked.equals(properties) ? table : new TableDefinition(table.protocol(), table.metadata().withConfiguration(marked));
    }
}
