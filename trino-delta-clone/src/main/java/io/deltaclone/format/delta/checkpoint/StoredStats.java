package io.deltaclone.format.delta.checkpoint;

import com.google.common.collect.ImmutableList;
import io.airlift.slice.Slices;
import io.deltaclone.format.delta.json.ActionKind;
import io.deltaclone.table.definition.TableDefinition;
import io.deltaclone.table.schema.DeltaField;
import io.deltaclone.table.schema.DeltaStruct;
import io.deltaclone.table.schema.DeltaType;
import io.deltaclone.table.schema.DeltaType.Primitive;
import io.trino.spi.predicate.Domain;
import io.trino.spi.predicate.Range;
import io.trino.spi.predicate.TupleDomain;
import io.trino.spi.predicate.ValueSet;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;

import static io.trino.spi.type.VarcharType.VARCHAR;

/**
 * The typed statistics and partition values that a checkpoint file really has. The table's schema may have moved on since.
 */
final class StoredStats
{
    static final DeltaStruct VARIANT_PARTS = DeltaStruct.of(DeltaField.of("metadata", Primitive.BINARY), DeltaField.of("value", Primitive.BINARY));

    private static final DeltaStruct NO_FIELDS = DeltaStruct.of();
    // Bounds of the other types are truncated or rounded, or depend on the writer's time zone
    private static final Set<DeltaType> EXACT_TYPES = Set.of(Primitive.BYTE, Primitive.SHORT, Primitive.INTEGER, Primitive.LONG, Primitive.DATE);

    private final DeltaStruct add;
    private final TableDefinition table;

    StoredStats(DeltaStruct fileSchema, TableDefinition table)
    {
        this.add = child(fileSchema, ActionKind.ADD.key());
        this.table = table;
    }

    /**
     * The statistics' struct, with its names in the letter case that JSON needs.
     */
    Optional<DeltaStruct> statsStruct()
    {
        DeltaStruct columns = table.schema();
        DeltaStruct known = DeltaStruct.of(
                DeltaField.of("numRecords", Primitive.LONG),
                DeltaField.of("minValues", columns),
                DeltaField.of("maxValues", columns),
                DeltaField.of("nullCount", columns),
                DeltaField.of("tightBounds", Primitive.BOOLEAN));
        return respell(child(add, CheckpointSchema.PARSED_STATS), known).map(DeltaStruct.class::cast);
    }

    private Optional<DeltaType> respell(DeltaType stored, DeltaType known)
    {
        if (!(stored instanceof DeltaStruct struct)) {
            // Old writers left instants unmarked
            return Optional.of(stored == Primitive.TIMESTAMP_NTZ && known == Primitive.TIMESTAMP ? known : stored)
                    .filter(type -> (type instanceof Primitive && type != Primitive.BINARY) || type instanceof DeltaType.Decimal);
        }
        if (known == Primitive.VARIANT && Set.copyOf(struct.fields()).equals(Set.copyOf(VARIANT_PARTS.fields()))) {
            return Optional.of(VARIANT_PARTS);
        }
        Map<String, DeltaType> storedTypes = new TreeMap<>(String.CASE_INSENSITIVE_ORDER);
        struct.fields().forEach(field -> storedTypes.put(field.name(), field.type()));
        List<DeltaField> fields = new ArrayList<>();
        for (DeltaField field : known instanceof DeltaStruct knownStruct ? knownStruct.fields() : NO_FIELDS.fields()) {
            String name = field.physicalName(table.mapping());
            Optional.ofNullable(storedTypes.get(name)).flatMap(type -> respell(type, field.type())).ifPresent(type -> fields.add(DeltaField.of(name, type)));
        }
        return fields.isEmpty() ? Optional.empty() : Optional.of(new DeltaStruct(fields));
    }

    /**
     * Rules out row groups whose files can't match. Nulls always stay, since any writer may leave these columns empty.
     */
    TupleDomain<List<String>> pushDown(TupleDomain<DeltaField> predicate)
    {
        Map<List<String>, Domain> domains = new HashMap<>();
        predicate.getDomains().orElse(Map.of()).forEach((column, domain) -> {
            String name = column.physicalName(table.mapping());
            Map<List<String>, ValueSet> wanted = new HashMap<>();
            if (table.partitionFields().contains(column)) {
                if (EXACT_TYPES.contains(column.type())) {
                    wanted.put(List.of(CheckpointSchema.PARSED_PARTITION, name), domain.getValues());
                }
                else if (column.type() == Primitive.STRING && !column.metadata().containsKey(DeltaField.COLLATIONS)) {
                    // An empty partition value reads as null, but a writer may have stored it as it is
                    ValueSet empty = domain.isNullAllowed() ? ValueSet.of(VARCHAR, Slices.EMPTY_SLICE) : ValueSet.none(VARCHAR);
                    wanted.put(List.of(CheckpointSchema.PARSED_PARTITION, name), domain.getValues().union(empty));
                }
            }
            else if (EXACT_TYPES.contains(column.type()) && !domain.isNullAllowed() && !domain.isNone()) {
                Range span = domain.getValues().getRanges().getSpan();
                span.getHighValue().ifPresent(high -> wanted.put(List.of(CheckpointSchema.PARSED_STATS, "minValues", name), ValueSet.ofRanges(Range.lessThanOrEqual(domain.getType(), high))));
                span.getLowValue().ifPresent(low -> wanted.put(List.of(CheckpointSchema.PARSED_STATS, "maxValues", name), ValueSet.ofRanges(Range.greaterThanOrEqual(domain.getType(), low))));
            }
            wanted.forEach((path, values) -> {
                if (typeAt(path).equals(column.type())) {
                    domains.put(ImmutableList.<String>builder().add(ActionKind.ADD.key()).addAll(path).build(), Domain.create(values, true));
                }
            });
        });
        return TupleDomain.withColumnDomains(domains);
    }

    private DeltaType typeAt(List<String> path)
    {
        DeltaType type = add;
        for (String name : path) {
            type = type instanceof DeltaStruct struct ? struct.field(name).map(DeltaField::type).orElse(NO_FIELDS) : NO_FIELDS;
        }
        return type;
    }

    private static DeltaStruct child(DeltaStruct parent, String name)
    {
        return parent.field(name).map(DeltaField::type).orElse(NO_FIELDS) instanceof DeltaStruct struct ? struct : NO_FIELDS;
    }
}
