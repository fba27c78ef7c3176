package io.deltaclone.operation.merge.definition;

import com.fasterxml.jackson.databind.JsonNode;
import com.google.common.collect.Iterables;
import com.google.common.collect.Maps;
import com.google.common.collect.Sets;
import io.deltaclone.operation.merge.side.Sides;
import io.deltaclone.table.definition.ColumnIds;
import io.deltaclone.table.schema.DeltaField;
import io.deltaclone.table.schema.DeltaStruct;
import io.deltaclone.table.schema.DeltaType;
import io.deltaclone.table.schema.DeltaType.ArrayOf;
import io.deltaclone.table.schema.DeltaType.MapOf;
import org.jspecify.annotations.Nullable;

import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;
import java.util.function.UnaryOperator;

import static java.util.Locale.ENGLISH;
import static java.util.Objects.requireNonNull;

/**
 * Merges two changed schemas field by field. Fields are matched by the names that they have in data files.
 */
record FieldMerge(Sides sides)
{
    // The target's files and writers rest on these
    private static final Set<String> KEPT_BY_TARGET = Set.of(
            DeltaField.MAPPING_ID, DeltaField.NESTED_MAPPING_IDS, DeltaField.IDENTITY_HIGH_WATER_MARK);

    /**
     * A new field whose id the target has given out too comes without an id.
     */
    DeltaStruct schema()
    {
        return merge(sides.base().definition().schema(), sides.incoming().definition().schema(), sides.target().definition().schema());
    }

    private DeltaStruct merge(DeltaStruct baseStruct, DeltaStruct incomingStruct, DeltaStruct targetStruct)
    {
        Map<String, DeltaField> base = byPhysicalName(baseStruct);
        Map<String, DeltaField> incoming = byPhysicalName(incomingStruct);
        Map<String, DeltaField> target = byPhysicalName(targetStruct);
        if (!Iterables.elementsEqual(
                Sets.intersection(base.keySet(), incoming.keySet()), Sets.intersection(incoming.keySet(), base.keySet()))) {
            throw sides.wording().conflict("%s has reordered the columns, and %s has changed them too"
                    .formatted(sides.wording().incoming(), sides.wording().target()));
        }
        List<DeltaField> merged = Sets.union(target.keySet(), incoming.keySet()).stream()
                .flatMap(name -> merge(base.get(name), incoming.get(name), target.get(name)).stream())
                .toList();
        Set<String> names = new HashSet<>();
        merged.stream().filter(field -> !names.add(field.name().toLowerCase(ENGLISH))).findFirst().ifPresent(field -> {
            throw sides.wording().conflict("both have a new column named " + field.name());
        });
        return new DeltaStruct(merged);
    }

    private Optional<DeltaField> merge(@Nullable DeltaField base, @Nullable DeltaField incoming, @Nullable DeltaField target)
    {
        if (incoming != null && target != null) {
            if (base == null && !withoutIds(incoming).equals(withoutIds(target))) {
                throw sides.wording().conflict("both have a new column named " + target.name());
            }
            return Optional.of(base == null ? target : mergeKept(base, incoming, target));
        }
        DeltaField only = incoming != null ? incoming : requireNonNull(target);
        if (base == null) {
            return Optional.of(incoming != null && hasTakenId(only) ? withoutIds(only) : only);
        }
        if (!withoutIds(only).equals(withoutIds(base))) {
            throw sides.wording().conflict("one has dropped the column %s, and the other has changed it".formatted(base.name()));
        }
        return Optional.empty();
    }

    private DeltaField mergeKept(DeltaField base, DeltaField incoming, DeltaField target)
    {
        Map<String, JsonNode> metadata = new LinkedHashMap<>();
        for (String key : Sets.union(target.metadata().keySet(), incoming.metadata().keySet())) {
            Function<DeltaField, Optional<JsonNode>> value = field -> Optional.ofNullable(field.metadata().get(key));
            (KEPT_BY_TARGET.contains(key) ? value.apply(target) : pick(base, value.apply(base), value.apply(incoming), value.apply(target)))
                    .ifPresent(picked -> metadata.put(key, picked));
        }
        return new DeltaField(
                pick(base, base.name(), incoming.name(), target.name()),
                mergeTypes(base, base.type(), incoming.type(), target.type()),
                pick(base, base.nullable(), incoming.nullable(), target.nullable()),
                metadata);
    }

    private DeltaType mergeTypes(DeltaField field, DeltaType base, DeltaType incoming, DeltaType target)
    {
        return switch (base) {
            case DeltaStruct old when incoming instanceof DeltaStruct ours && target instanceof DeltaStruct theirs -> merge(old, ours, theirs);
            case ArrayOf old when incoming instanceof ArrayOf ours && target instanceof ArrayOf theirs -> new ArrayOf(
                    mergeTypes(field, old.element(), ours.element(), theirs.element()),
                    pick(field, old.containsNull(), ours.containsNull(), theirs.containsNull()));
            case MapOf old when incoming instanceof MapOf ours && target instanceof MapOf theirs -> new MapOf(
                    mergeTypes(field, old.key(), ours.key(), theirs.key()),
                    mergeTypes(field, old.value(), ours.value(), theirs.value()),
                    pick(field, old.valueContainsNull(), ours.valueContainsNull(), theirs.valueContainsNull()));
            default -> pick(field, base, incoming, target);
        };
    }

    private <T> T pick(DeltaField field, T base, T incoming, T target)
    {
        if (!base.equals(incoming) && !base.equals(target) && !incoming.equals(target)) {
            throw sides.wording().conflict("both have changed the column " + field.name());
        }
        return base.equals(incoming) ? target : incoming;
    }

    /**
     * Whether the incoming side has a new field under an id that the target has given out too.
     */
    boolean needsNewIds()
    {
        Set<String> inBase = sides.base().physicalNames();
        return sides.incoming().definition().schema().allFields()
                .anyMatch(field -> !inBase.contains(field.physicalName(sides.into().mapping())) && hasTakenId(field));
    }

    // Each side goes on counting from the highest id that they share.
    private boolean hasTakenId(DeltaField field)
    {
        int inBase = sides.lastSharedId();
        int inTarget = ColumnIds.highest(sides.target().definition().metadata());
        return DeltaStruct.of(field).allFields().map(each -> each.mappingId().orElse(0)).anyMatch(id -> id > inBase && id <= inTarget);
    }

    private static DeltaField withoutIds(DeltaField field)
    {
        return field.without(DeltaField.MAPPING_ID).without(DeltaField.NESTED_MAPPING_IDS)
                .withType(mapFields(field.type(), FieldMerge::withoutIds));
    }

    /**
     * Changes the fields of a struct, or of the structs in an array or map. The change must go into the fields' own types itself.
     */
    static DeltaType mapFields(DeltaType type, UnaryOperator<DeltaField> change)
    {
        return switch (type) {
            case DeltaStruct struct -> new DeltaStruct(struct.fields().stream().map(change).toList());
            case ArrayOf array -> new ArrayOf(mapFields(array.element(), change), array.containsNull());
            case MapOf map -> new MapOf(mapFields(map.key(), change), mapFields(map.value(), change), map.valueContainsNull());
            default -> type;
        };
    }

    private Map<String, DeltaField> byPhysicalName(DeltaStruct struct)
    {
        return Maps.uniqueIndex(struct.fields(), field -> field.physicalName(sides.into().mapping()).toLowerCase(ENGLISH));
    }
}
