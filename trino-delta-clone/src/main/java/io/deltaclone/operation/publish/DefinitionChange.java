package io.deltaclone.operation.publish;

import com.google.common.collect.ImmutableSortedSet;
import com.google.common.collect.Sets;
import io.deltaclone.format.delta.Snapshot;
import io.deltaclone.operation.lineage.CloneDefinition;
import io.deltaclone.table.definition.ColumnIds;
import io.deltaclone.table.definition.TableDefinition;
import io.deltaclone.table.definition.TableSetting;
import io.deltaclone.table.schema.DeltaField;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.function.Predicate;

import static com.google.common.collect.ImmutableSet.toImmutableSet;
import static java.util.Locale.ENGLISH;

/**
 * What one side has changed in a table's definition since the base.
 *
 * @param properties the keys that it has set or unset
 * @param identities the physical names of the identity columns from which it has drawn values
 */
record DefinitionChange(boolean schema, boolean comment, boolean clustering, Set<String> properties, Set<String> identities)
{
    // Writers maintain these for each table
    private static final Set<String> MAINTAINED = Set.of(
            TableSetting.MAX_COLUMN_ID,
            TableSetting.ROW_TRACKING_SUSPENDED.key(),
            TableSetting.IN_COMMIT_TIMESTAMPS_SINCE_VERSION.key(),
            TableSetting.IN_COMMIT_TIMESTAMPS_SINCE_TIME.key());

    static DefinitionChange ofClone(Branch branch)
    {
        return of(branch, branch.head().definition(), branch.head());
    }

    // Seen as a refresh would give it to the clone, so that the clone's overrides are no difference.
    static DefinitionChange ofSource(Branch branch)
    {
        return of(branch, CloneDefinition.derive(branch.source(), Optional.of(branch.base()), branch.head().tableId(), branch.lineage().overrides()), branch.source());
    }

    private static DefinitionChange of(Branch branch, TableDefinition now, Snapshot table)
    {
        TableDefinition base = branch.base().definition();
        Set<String> overridden = branch.lineage().overrides().keySet().stream().map(key -> key.strip().toLowerCase(ENGLISH)).collect(toImmutableSet());
        Predicate<String> shared = key -> CloneDefinition.isInherited(key) && !MAINTAINED.contains(key) && !overridden.contains(key.toLowerCase(ENGLISH));
        return new DefinitionChange(
                !withoutMarks(base).equals(withoutMarks(now))
                        || !base.metadata().partitionColumns().equals(now.metadata().partitionColumns())
                        // A column that came and went has used up its id
                        || ColumnIds.highest(base.metadata()) != ColumnIds.highest(now.metadata()),
                !base.metadata().description().equals(now.metadata().description()),
                !CloneDefinition.clustering(branch.base()).equals(CloneDefinition.clustering(table)),
                Sets.filter(differingKeys(base.metadata().configuration(), now.metadata().configuration()), shared::test),
                differingKeys(marks(base), marks(now)));
    }

    /**
     * Empty if nothing has changed.
     */
    Optional<String> describe()
    {
        List<String> parts = new ArrayList<>();
        if (schema) {
            parts.add("schema");
        }
        if (comment) {
            parts.add("comment");
        }
        if (clustering) {
            parts.add("clustering");
        }
        properties.forEach(key -> parts.add("property " + key));
        if (!identities.isEmpty()) {
            parts.add("identity high-water mark");
        }
        return parts.isEmpty() ? Optional.empty() : Optional.of(String.join(", ", parts));
    }

    private static <V> Set<String> differingKeys(Map<String, V> before, Map<String, V> after)
    {
        return ImmutableSortedSet.copyOf(Sets.filter(Sets.union(before.keySet(), after.keySet()), key -> !Objects.equals(before.get(key), after.get(key))));
    }

    private static List<DeltaField> withoutMarks(TableDefinition table)
    {
        return table.schema().fields().stream().map(field -> field.without(DeltaField.IDENTITY_HIGH_WATER_MARK)).toList();
    }

    private static Map<String, String> marks(TableDefinition table)
    {
        Map<String, String> marks = new HashMap<>();
        table.schema().fields().forEach(field -> field.text(DeltaField.IDENTITY_HIGH_WATER_MARK).ifPresent(mark -> marks.put(field.physicalName(table.mapping()), mark)));
        return marks;
    }
}
