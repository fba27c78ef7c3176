package io.deltaclone.operation.merge.definition;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.TextNode;
import io.deltaclone.operation.lineage.BaseSchema;
import io.deltaclone.operation.merge.side.Wording;
import io.deltaclone.table.action.Metadata;
import io.deltaclone.table.definition.ColumnIds;
import io.deltaclone.table.definition.TableDefinition;
import io.deltaclone.table.definition.TableSetting;
import io.deltaclone.table.schema.ColumnMapping;
import io.deltaclone.table.schema.DeltaField;
import io.deltaclone.table.schema.DeltaStruct;
import io.deltaclone.table.schema.DeltaType;
import io.deltaclone.table.schema.DeltaType.ArrayOf;
import io.deltaclone.table.schema.DeltaType.MapOf;

import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalInt;
import java.util.Set;
import java.util.function.BiFunction;
import java.util.function.Function;
import java.util.stream.Stream;

import static com.google.common.collect.ImmutableSet.toImmutableSet;

/**
 * Puts a source's columns into its clone's terms. The two have been handing out the same column ids, and the clone's files are not to
 * change. So a field keeps the id that it has in the clone, and a new one gets none that the clone has used.
 *
 * @param base as the clone's changes are measured so far
 * @param head the clone's present definition
 */
public record SourceColumns(TableDefinition source, TableDefinition base, TableDefinition head, Wording wording)
{
    private static final List<String> IDS = List.of(DeltaField.MAPPING_ID, DeltaField.NESTED_MAPPING_IDS);

    /**
     * The base with the source's columns. It stays partitioned as its files are.
     */
    public TableDefinition onBase()
    {
        if (source.mapping() != base.mapping() && !(base.mapping() == ColumnMapping.NONE && source.mapping() == ColumnMapping.NAME)) {
            throw wording.conflict("the source has changed its column mapping mode, and the clone's files don't suit the new one");
        }
        DeltaStruct schema = translate(source.schema(), Optional.of(base.schema()), Optional.of(head.schema()));
        List<String> partitionColumns = base.partitionFields().stream()
                .map(column -> find(Optional.of(schema), source, column.physicalName(base.mapping()))
                        .orElseThrow(() -> wording.conflict("the source has lost the column %s, by which the clone is partitioned"
                                .formatted(column.name())))
                        .name())
                .toList();
        Metadata metadata = source.metadata();
        if (!schema.equals(source.schema()) || !partitionColumns.equals(metadata.partitionColumns())) {
            metadata = metadata.withSchema(schema, partitionColumns);
        }
        if (source.mapping() != ColumnMapping.NONE) {
            metadata = schema.allFields().allMatch(field -> field.mappingId().isPresent())
                    ? countingFrom(metadata, highestId(base))
                    : ColumnIds.assign(countingFrom(metadata, highestId(head)));
        }
        return BaseSchema.of(base.protocol(), metadata).applyTo(base);
    }

    private static Metadata countingFrom(Metadata metadata, int id)
    {
        Map<String, String> properties = new HashMap<>(metadata.configuration());
        properties.put(TableSetting.MAX_COLUMN_ID, Integer.toString(Math.max(id, ColumnIds.highest(metadata))));
        return metadata.withConfiguration(properties);
    }

    private static int highestId(TableDefinition table)
    {
        return table.mapping() == ColumnMapping.NONE ? 0 : ColumnIds.highest(table.metadata());
    }

    private DeltaStruct translate(DeltaStruct struct, Optional<DeltaType> inBase, Optional<DeltaType> inClone)
    {
        return new DeltaStruct(struct.fields().stream().map(field -> {
            String name = field.physicalName(source.mapping());
            return translate(field, find(inBase, base, name), find(inClone, head, name));
        }).toList());
    }

    private DeltaField translate(DeltaField field, Optional<DeltaField> inBase, Optional<DeltaField> inClone)
    {
        DeltaField result = field.withType(translateType(field.type(), inBase.map(DeltaField::type), inClone.map(DeltaField::type)));
        // The values that the source has generated belong to rows that the clone does not get
        result = inBase.isPresent() ? copy(DeltaField.IDENTITY_HIGH_WATER_MARK, inBase, result) : result;
        if (source.mapping() == ColumnMapping.NONE || head.mapping() == ColumnMapping.NONE) {
            return result;
        }
        Optional<DeltaField> known = inClone.or(() -> inBase);
        if (known.isPresent() || field.mappingId().orElse(0) <= highestId(head)) {
            for (String key : IDS) {
                result = copy(key, known, result);
            }
        }
        return result;
    }

    private DeltaType translateType(DeltaType type, Optional<DeltaType> inBase, Optional<DeltaType> inClone)
    {
        BiFunction<DeltaType, Function<DeltaType, Optional<DeltaType>>, DeltaType> inner =
                (part, step) -> translateType(part, inBase.flatMap(step), inClone.flatMap(step));
        return switch (type) {
            case DeltaStruct struct -> translate(struct, inBase, inClone);
            case ArrayOf array -> new ArrayOf(inner.apply(array.element(), part(ArrayOf.class, ArrayOf::element)), array.containsNull());
            case MapOf map -> new MapOf(
                    inner.apply(map.key(), part(MapOf.class, MapOf::key)),
                    inner.apply(map.value(), part(MapOf.class, MapOf::value)),
                    map.valueContainsNull());
            default -> type;
        };
    }

    private static <T extends DeltaType> Function<DeltaType, Optional<DeltaType>> part(Class<T> kind, Function<T, DeltaType> part)
    {
        return type -> Optional.of(type).filter(kind::isInstance).map(kind::cast).map(part);
    }

    private static DeltaField copy(String key, Optional<DeltaField> from, DeltaField to)
    {
        Optional<JsonNode> value = from.map(field -> field.metadata().get(key));
        return value.map(found -> to.with(key, found)).orElseGet(() -> to.without(key));
    }

    private static Optional<DeltaField> find(Optional<DeltaType> parent, TableDefinition table, String physicalName)
    {
        return parent.stream()
                .flatMap(type -> type instanceof DeltaStruct struct ? struct.fields().stream() : Stream.empty())
                .filter(field -> field.physicalName(table.mapping()).equalsIgnoreCase(physicalName))
                .findFirst();
    }

    /**
     * For an Iceberg source, whose new fields are named after what its files hold now. The clone's files are older, and may have those
     * names for other fields. The names given here are in no file of the source, and stay the same when a field is renamed.
     */
    public static TableDefinition withNewFieldsNamedById(TableDefinition source, TableDefinition base)
    {
        Set<OptionalInt> known = base.schema().allFields().map(DeltaField::mappingId).collect(toImmutableSet());
        DeltaStruct schema = (DeltaStruct) nameById(source.schema(), known);
        return new TableDefinition(source.protocol(), source.metadata().withSchema(schema, source.metadata().partitionColumns()));
    }

    private static DeltaType nameById(DeltaType type, Set<OptionalInt> known)
    {
        return FieldMerge.mapFields(type, field -> {
            DeltaField named = known.contains(field.mappingId())
                    ? field
                    : field.with(DeltaField.PHYSICAL_NAME, TextNode.valueOf("col-source-" + field.mappingId().orElseThrow()));
            return named.withType(nameById(field.type(), known));
        });
    }
}
