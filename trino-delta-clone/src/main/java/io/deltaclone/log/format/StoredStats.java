package io.deltaclone.log.format;

import io.deltaclone.log.TableDefinition;
import io.deltaclone.log.feature.TableFeature;
import io.deltaclone.schema.DeltaField;
import io.deltaclone.schema.DeltaStruct;
import io.deltaclone.schema.DeltaType;
import io.deltaclone.schema.DeltaType.Primitive;
import io.trino.spi.predicate.Domain;
import io.trino.spi.predicate.Range;
import io.trino.spi.predicate.TupleDomain;
import io.trino.spi.predicate.ValueSet;
import org.apache.parquet.schema.GroupType;
import org.apache.parquet.schema.LogicalTypeAnnotation.DateLogicalTypeAnnotation;
import org.apache.parquet.schema.LogicalTypeAnnotation.DecimalLogicalTypeAnnotation;
import org.apache.parquet.schema.LogicalTypeAnnotation.IntLogicalTypeAnnotation;
import org.apache.parquet.schema.LogicalTypeAnnotation.StringLogicalTypeAnnotation;
import org.apache.parquet.schema.LogicalTypeAnnotation.TimestampLogicalTypeAnnotation;
import org.apache.parquet.schema.MessageType;
import org.apache.parquet.schema.PrimitiveType;
import org.apache.parquet.schema.Type;
import org.jspecify.annotations.Nullable;

import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;

/**
 * The typed statistics and partition values that a checkpoint file really has. The table's schema may have moved on since.
 */
final class StoredStats
{
    static final DeltaStruct VARIANT_PARTS = DeltaStruct.of(DeltaField.of("metadata", Primitive.BINARY), DeltaField.of("value", Primitive.BINARY));

    private final MessageType schema;
    private final TableDefinition table;

    StoredStats(MessageType schema, TableDefinition table)
    {
        this.schema = schema;
        this.table = table;
    }

    Optional<DeltaType> typeOf(List<String> path)
    {
        String[] names = path.toArray(String[]::new);
        return schema.containsPath(names) ? toDelta(schema.getType(names)) : Optional.empty();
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
                if (hasExactBounds(column.type()) || (column.type() == Primitive.STRING && !column.metadata().containsKey(DeltaField.COLLATIONS))) {
                    wanted.put(List.of("add", CheckpointSchema.PARSED_PARTITION, name), domain.getValues());
                }
            }
            else if (hasExactBounds(column.type()) && !domain.isNullAllowed() && !domain.isNone()) {
                Range span = domain.getValues().getRanges().getSpan();
                span.getHighValue().ifPresent(high -> wanted.put(statsPath("minValues", name), ValueSet.ofRanges(Range.lessThanOrEqual(domain.getType(), high))));
                span.getLowValue().ifPresent(low -> wanted.put(statsPath("maxValues", name), ValueSet.ofRanges(Range.greaterThanOrEqual(domain.getType(), low))));
            }
            wanted.forEach((path, values) -> {
                if (typeOf(path).equals(Optional.of(column.type()))) {
                    domains.put(path, Domain.create(values, true));
                }
            });
        });
        return TupleDomain.withColumnDomains(domains);
    }

    private static List<String> statsPath(String statistic, String column)
    {
        return List.of("add", CheckpointSchema.PARSED_STATS, statistic, column);
    }

    // Bounds of the other types are truncated or rounded, or depend on the writer's time zone.
    private static boolean hasExactBounds(DeltaType type)
    {
        return Set.<DeltaType>of(Primitive.BYTE, Primitive.SHORT, Primitive.INTEGER, Primitive.LONG, Primitive.DATE).contains(type);
    }

    private Optional<DeltaType> toDelta(Type type)
    {
        if (type.isRepetition(Type.Repetition.REPEATED)) {
            return Optional.empty();
        }
        if (type.isPrimitive()) {
            return Optional.ofNullable(toDelta(type.asPrimitiveType()));
        }
        GroupType group = type.asGroupType();
        if (group.getFieldCount() == 2 && VARIANT_PARTS.fields().stream().allMatch(part -> group.containsField(part.name()) && isRawBytes(group.getType(part.name())))) {
            return Optional.of(VARIANT_PARTS);
        }
        List<DeltaField> fields = group.getFields().stream().flatMap(field -> toDelta(field).map(child -> DeltaField.of(field.getName(), child)).stream()).toList();
        return fields.isEmpty() ? Optional.empty() : Optional.of(new DeltaStruct(fields));
    }

    private static boolean isRawBytes(Type type)
    {
        return type.isPrimitive() && type.getLogicalTypeAnnotation() == null && type.asPrimitiveType().getPrimitiveTypeName() == PrimitiveType.PrimitiveTypeName.BINARY;
    }

    private @Nullable DeltaType toDelta(PrimitiveType type)
    {
        return switch (type.getLogicalTypeAnnotation()) {
            case StringLogicalTypeAnnotation _ -> Primitive.STRING;
            case DateLogicalTypeAnnotation _ -> Primitive.DATE;
            case DecimalLogicalTypeAnnotation decimal -> new DeltaType.Decimal(decimal.getPrecision(), decimal.getScale());
            // Old writers left instants unmarked, but then no table had the other kind
            case TimestampLogicalTypeAnnotation timestamp -> timestamp.isAdjustedToUTC() || !table.supports(TableFeature.TIMESTAMP_NTZ) ? Primitive.TIMESTAMP : Primitive.TIMESTAMP_NTZ;
            case IntLogicalTypeAnnotation integer -> Map.of(8, Primitive.BYTE, 16, Primitive.SHORT, 32, Primitive.INTEGER, 64, Primitive.LONG).get(integer.getBitWidth());
            case null, default -> switch (type.getPrimitiveTypeName()) {
                case BOOLEAN -> Primitive.BOOLEAN;
                case INT32 -> Primitive.INTEGER;
                case INT64 -> Primitive.LONG;
                case INT96 -> Primitive.TIMESTAMP;
                case FLOAT -> Primitive.FLOAT;
                case DOUBLE -> Primitive.DOUBLE;
                case BINARY, FIXED_LEN_BYTE_ARRAY -> null;
            };
        };
    }
}
