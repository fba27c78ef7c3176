package io.deltaclone.operation.schema.base;

import com.google.common.collect.Maps;
import com.google.common.collect.Sets;
import io.deltaclone.operation.merge.definition.DefinitionChange;
import io.deltaclone.table.definition.TableDefinition;
import io.deltaclone.table.schema.DeltaField;
import io.deltaclone.table.schema.DeltaStruct;
import io.deltaclone.table.schema.TrinoTypes;

import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;

/**
 * Says how two tables' definitions differ, going by their columns' names.
 */
public final class DefinitionDifference
{
    private static final Set<String> NOT_OF_THE_COLUMN = Set.of(
            DeltaField.MAPPING_ID,
            DeltaField.PHYSICAL_NAME,
            DeltaField.NESTED_MAPPING_IDS,
            DeltaField.IDENTITY_HIGH_WATER_MARK);

    private DefinitionDifference() {}

    /**
     * Empty if they don't.
     */
    public static Optional<String> between(TableDefinition before, TableDefinition after)
    {
        List<String> changes = new ArrayList<>();
        Map<String, DeltaField> old = Maps.uniqueIndex(before.schema().fields(), DeltaField::name);
        Map<String, DeltaField> now = Maps.uniqueIndex(after.schema().fields(), DeltaField::name);
        old.keySet().stream().filter(name -> !now.containsKey(name)).forEach(name -> changes.add("drop column " + name));
        now.forEach((name, field) -> {
            DeltaField former = old.get(name);
            if (former == null) {
                changes.add("add column %s %s".formatted(name, type(field)));
            }
            else if (!type(former).equals(type(field))) {
                changes.add("change column %s from %s to %s".formatted(name, type(former), type(field)));
            }
            else if (!traits(former).equals(traits(field))) {
                changes.add("alter column " + name);
            }
        });
        if (!List.copyOf(Sets.intersection(old.keySet(), now.keySet()))
                .equals(List.copyOf(Sets.intersection(now.keySet(), old.keySet())))) {
            changes.add("reorder the columns");
        }
        if (!before.metadata().partitionColumns().equals(after.metadata().partitionColumns())) {
            changes.add("partition by " + after.metadata().partitionColumns());
        }
        if (!before.metadata().description().equals(after.metadata().description())) {
            changes.add("change the comment");
        }
        Map<String, String> had = properties(before);
        Map<String, String> has = properties(after);
        DefinitionChange.differingKeys(had, has)
                .forEach(key -> changes.add(has.containsKey(key) ? "set %s = %s".formatted(key, has.get(key)) : "unset " + key));
        return changes.isEmpty() ? Optional.empty() : Optional.of(String.join(", ", changes));
    }

    private static String type(DeltaField field)
    {
        return TrinoTypes.toTrino(field.type()).getDisplayName();
    }

    private static List<?> traits(DeltaField column)
    {
        return DeltaStruct.of(column).allFields()
                .map(field -> List.of(field.nullable(), Maps.filterKeys(field.metadata(), key -> !NOT_OF_THE_COLUMN.contains(key))))
                .toList();
    }

    private static Map<String, String> properties(TableDefinition table)
    {
        return Maps.filterKeys(table.metadata().configuration(), DefinitionChange::isSetByUsers);
    }
}
