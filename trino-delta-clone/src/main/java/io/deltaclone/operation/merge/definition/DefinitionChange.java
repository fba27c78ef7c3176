package io.deltaclone.operation.merge.definition;

import com.google.common.collect.ImmutableSortedSet;
import com.google.common.collect.Sets;
import io.deltaclone.operation.lineage.CloneDefinition;
import io.deltaclone.operation.merge.side.Side;
import io.deltaclone.operation.merge.side.Sides;
import io.deltaclone.table.definition.ColumnIds;
import io.deltaclone.table.definition.RowKey;
import io.deltaclone.table.definition.TableDefinition;
import io.deltaclone.table.definition.TableSetting;
import io.deltaclone.table.schema.DeltaField;
import io.deltaclone.table.schema.DeltaStruct;
import io.deltaclone.table.schema.DeltaType;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.stream.Stream;

import static com.google.common.collect.ImmutableSet.toImmutableSet;
import static java.util.Locale.ENGLISH;

/**
 * What one side has changed in a table's definition since the base.
 *
 * @param reshapes whether it has renamed, dropped or retyped a column or field, and not just added some
 * @param properties the keys that it has set or unset
 * @param identities the physical names of the identity columns from which it has drawn values
 */
public record DefinitionChange(
        boolean schema,
        boolean reshapes,
        boolean comment,
        boolean clustering,
        Set<String> properties,
        Set<String> identities)
{
    // Writers maintain these for each table
    private static final Set<String> MAINTAINED = Set.of(
            TableSetting.MAX_COLUMN_ID,
            TableSetting.ROW_TRACKING_SUSPENDED.key(),
            TableSetting.IN_COMMIT_TIMESTAMPS_SINCE_VERSION.key(),
            TableSetting.IN_COMMIT_TIMESTAMPS_SINCE_TIME.key());

    public static DefinitionChange of(Sides sides, Side side)
    {
        TableDefinition base = sides.base().definition();
        TableDefinition now = side.definition();
        Set<String> overridden = sides.overridden().stream().map(key -> key.strip().toLowerCase(ENGLISH)).collect(toImmutableSet());
        Predicate<String> shared = key -> isSetByUsers(key) && !overridden.contains(key.toLowerCase(ENGLISH));
        return new DefinitionChange(
                !withoutMarks(base).equals(withoutMarks(now))
                        || !base.metadata().partitionColumns().equals(now.metadata().partitionColumns())
                        // A column that came and went has used up its id
                        || ColumnIds.highest(base.metadata()) < ColumnIds.highest(now.metadata()),
                !types(now).containsAll(types(base))
                        || !byPhysicalName(now, DeltaField::name).containsAll(byPhysicalName(base, DeltaField::name)),
                !base.metadata().description().equals(now.metadata().description()),
                !CloneDefinition.clustering(sides.base().table()).equals(CloneDefinition.clustering(side.table())),
                Sets.filter(differingKeys(base.metadata().configuration(), now.metadata().configuration()), shared::test),
                advancedIdentities(base, now));
    }

    public static boolean isSetByUsers(String property)
    {
        return CloneDefinition.isInherited(property) && !MAINTAINED.contains(property);
    }

    /**
     * Empty if nothing has changed.
     */
    public Optional<String> describe()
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

    /**
     * Something that it has changed and that names columns.
     */
    Optional<String> dependentOnColumns()
    {
        return properties.stream()
                .filter(key -> TableSetting.isConstraint(key) || key.equals(TableSetting.STATS_COLUMNS) || key.equals(RowKey.PROPERTY))
                .map(key -> "property " + key)
                .findFirst()
                .or(() -> Optional.of("clustering").filter(_ -> clustering));
    }

    /**
     * In alphabetical order.
     */
    public static Set<String> differingKeys(Map<String, String> before, Map<String, String> after)
    {
        return ImmutableSortedSet.copyOf(
                Sets.filter(Sets.union(before.keySet(), after.keySet()), key -> !Objects.equals(before.get(key), after.get(key))));
    }

    /**
     * Each field's physical name with the types that it stores.
     */
    static Set<Map.Entry<String, List<DeltaType>>> types(TableDefinition table)
    {
        return byPhysicalName(table, field -> leafTypes(field.type()));
    }

    private static <T> Set<Map.Entry<String, T>> byPhysicalName(TableDefinition table, Function<DeltaField, T> trait)
    {
        return table.schema().allFields()
                .map(field -> Map.entry(field.physicalName(table.mapping()), trait.apply(field)))
                .collect(toImmutableSet());
    }

    private static List<DeltaType> leafTypes(DeltaType type)
    {
        return switch (type) {
            case DeltaStruct _ -> List.of();
            case DeltaType.ArrayOf array -> leafTypes(array.element());
            case DeltaType.MapOf map -> Stream.concat(leafTypes(map.key()).stream(), leafTypes(map.value()).stream()).toList();
            default -> List.of(type);
        };
    }

    private static List<DeltaField> withoutMarks(TableDefinition table)
    {
        return table.schema().fields().stream().map(field -> field.without(DeltaField.IDENTITY_HIGH_WATER_MARK)).toList();
    }

    private static Set<String> advancedIdentities(TableDefinition base, TableDefinition now)
    {
        TableDefinition furthest = new TableDefinition(base.protocol(), CloneDefinition.withIdentityMarks(base, now));
        return differingKeys(marks(base), marks(furthest));
    }

    private static Map<String, String> marks(TableDefinition table)
    {
        Map<String, String> marks = new HashMap<>();
        table.schema().fields().forEach(field ->
                field.text(DeltaField.IDENTITY_HIGH_WATER_MARK).ifPresent(mark -> marks.put(field.physicalName(table.mapping()), mark)));
        return marks;
    }
}
