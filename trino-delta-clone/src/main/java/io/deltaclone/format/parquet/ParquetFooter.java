package io.deltaclone.format.parquet;

import com.fasterxml.jackson.databind.node.TextNode;
import io.airlift.slice.Slices;
import io.deltaclone.table.schema.DeltaField;
import io.deltaclone.table.schema.DeltaStruct;
import io.deltaclone.table.schema.DeltaType;
import io.deltaclone.table.schema.DeltaType.Decimal;
import io.deltaclone.table.schema.DeltaType.Primitive;
import io.deltaclone.table.value.NativeValues;
import io.trino.parquet.metadata.BlockMetadata;
import io.trino.parquet.metadata.ColumnChunkMetadata;
import io.trino.parquet.metadata.ParquetMetadata;
import io.trino.spi.type.Decimals;
import org.apache.parquet.column.ColumnDescriptor;
import org.apache.parquet.column.statistics.Statistics;
import org.apache.parquet.format.SchemaElement;
import org.apache.parquet.io.api.Binary;
import org.apache.parquet.schema.LogicalTypeAnnotation;
import org.apache.parquet.schema.LogicalTypeAnnotation.DecimalLogicalTypeAnnotation;
import org.apache.parquet.schema.LogicalTypeAnnotation.Float16LogicalTypeAnnotation;
import org.apache.parquet.schema.LogicalTypeAnnotation.IntervalLogicalTypeAnnotation;
import org.apache.parquet.schema.LogicalTypeAnnotation.TimeLogicalTypeAnnotation;
import org.apache.parquet.schema.LogicalTypeAnnotation.TimeUnit;
import org.apache.parquet.schema.LogicalTypeAnnotation.TimestampLogicalTypeAnnotation;
import org.apache.parquet.schema.LogicalTypeAnnotation.UUIDLogicalTypeAnnotation;
import org.apache.parquet.schema.MessageType;
import org.apache.parquet.schema.PrimitiveType;
import org.apache.parquet.schema.PrimitiveType.PrimitiveTypeName;

import java.io.IOException;
import java.math.BigInteger;
import java.time.DateTimeException;
import java.time.ZoneId;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.IdentityHashMap;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.function.Predicate;
import java.util.stream.Stream;

import static io.trino.spi.type.Timestamps.MICROSECONDS_PER_MILLISECOND;
import static java.lang.Math.multiplyExact;
import static java.time.ZoneOffset.UTC;
import static java.util.Locale.ENGLISH;
import static java.util.Objects.requireNonNull;

/**
 * What a Parquet file says about itself, for a log that has yet to list it.
 */
public final class ParquetFooter
{
    /**
     * Stored types whose values Delta's timestamps hold only once they are rewritten.
     */
    public static final DeltaType NANOSECONDS = new DeltaType.Unknown("\"Parquet nanoseconds\"");
    public static final DeltaType NANOSECONDS_UTC = new DeltaType.Unknown("\"Parquet nanoseconds in UTC\"");

    private static final String WRITER_ZONE = "writer.time.zone";

    private final MessageType schema;
    private final List<SchemaElement> elements;
    private final long rows;
    private final Map<String, String> properties;
    private final LeafBinder leaves;
    private final Map<List<String>, List<ColumnChunkMetadata>> chunks = new HashMap<>();

    ParquetFooter(ParquetMetadata metadata)
            throws IOException
    {
        this.schema = StoredNames.schemaAsWritten(metadata);
        this.elements = metadata.getParquetMetadata().getSchema();
        this.properties = metadata.getFileMetaData().getKeyValueMetaData();
        this.leaves = new LeafBinder(LegacyCalendar.of(properties));
        List<BlockMetadata> rowGroups = rowGroups(metadata);
        this.rows = rowGroups.stream().mapToLong(BlockMetadata::rowCount).sum();
        rowGroups.stream()
                .flatMap(rowGroup -> rowGroup.columns().stream())
                .forEach(chunk -> chunks.computeIfAbsent(List.of(chunk.getPath().toArray()), _ -> new ArrayList<>()).add(chunk));
    }

    private static List<BlockMetadata> rowGroups(ParquetMetadata metadata)
            throws IOException
    {
        try {
            return metadata.getBlocks();
        }
        catch (RuntimeException _) {
            // Statistics are optional, so unreadable ones count as absent
            metadata.getParquetMetadata().getRow_groups().forEach(group -> group.getColumns().forEach(StoredFooter::dropStatistics));
            return metadata.getBlocks();
        }
    }

    /**
     * A stored type that Delta lacks is {@link DeltaType.Unknown}, and Parquet's null type is void.
     */
    public DeltaStruct schema()
    {
        return schema(_ -> false);
    }

    /**
     * The schema with void also for each leaf that the statistics show to be null throughout.
     */
    public DeltaStruct filledSchema()
    {
        return schema(leaf -> chunks.getOrDefault(Stream.of(leaf.getPath()).map(name -> name.toLowerCase(ENGLISH)).toList(), List.of())
                .stream()
                .allMatch(chunk -> !chunk.getStatistics().hasNonNullValue()
                        && chunk.getStatistics().getNumNulls() == chunk.getValueCount()));
    }

    public static boolean isNanoseconds(DeltaType stored)
    {
        return stored.equals(NANOSECONDS) || stored.equals(NANOSECONDS_UTC);
    }

    private DeltaStruct schema(Predicate<ColumnDescriptor> isEmpty)
    {
        // Trino's reader drops the null type's annotation, so it is looked up in the footer, whose leaves are in the same order
        Iterator<SchemaElement> stored = elements.stream().skip(1).filter(SchemaElement::isSetType).iterator();
        IdentityHashMap<PrimitiveType, DeltaType> types = new IdentityHashMap<>();
        for (ColumnDescriptor leaf : schema.getColumns()) {
            SchemaElement element = stored.next();
            DeltaType type = exactType(leaf.getPrimitiveType());
            boolean nullType = type == Primitive.INTEGER && element.isSetLogicalType() && element.getLogicalType().isSetUNKNOWN();
            types.put(leaf.getPrimitiveType(), nullType || isEmpty.test(leaf) ? Primitive.VOID : type);
        }
        return new StoredTypes(leaf -> requireNonNull(types.get(leaf))).ofGroup(schema);
    }

    public long rowCount()
    {
        return rows;
    }

    /**
     * Whether the writer says that it moved wall clock times from another zone to UTC, as Hive does for 96-bit timestamps.
     */
    public boolean hasShiftedTimestamps()
    {
        return properties.containsKey(WRITER_ZONE)
                && !isUtc(properties.get(WRITER_ZONE))
                && schema.getColumns().stream().anyMatch(column -> column.getPrimitiveType().getPrimitiveTypeName() == PrimitiveTypeName.INT96);
    }

    /**
     * @param path a leaf that is reached through structs alone
     */
    public OptionalLong nullCount(List<DeltaField> path)
    {
        long nulls = 0;
        for (ColumnChunkMetadata chunk : chunksOf(path)) {
            if (!chunk.getStatistics().isNumNullsSet()) {
                return OptionalLong.empty();
            }
            nulls += chunk.getStatistics().getNumNulls();
        }
        return rows > 0 && chunksOf(path).isEmpty() ? OptionalLong.empty() : OptionalLong.of(nulls);
    }

    /**
     * Both bounds of every row group, as Trino's native values; none unless all are known.
     * Parquet leaves NaN out of its bounds and Delta does not, so floating-point columns have none.
     */
    public List<Object> bounds(List<DeltaField> path)
    {
        DeltaType type = path.getLast().type();
        List<Object> bounds = new ArrayList<>();
        for (ColumnChunkMetadata chunk : chunksOf(path)) {
            Statistics<?> statistics = chunk.getStatistics();
            if (statistics.isNumNullsSet() && statistics.getNumNulls() == chunk.getValueCount()) {
                continue;
            }
            if (!statistics.hasNonNullValue() || !leaves.isComparable(chunk.getPrimitiveType(), type)) {
                return List.of();
            }
            for (Object stored : List.<Object>of(statistics.genericGetMin(), statistics.genericGetMax())) {
                Optional<Object> value = toNative(stored, chunk.getPrimitiveType(), type);
                if (value.isEmpty()) {
                    return List.of();
                }
                bounds.add(value.get());
            }
        }
        return bounds;
    }

    private List<ColumnChunkMetadata> chunksOf(List<DeltaField> path)
    {
        return chunks.getOrDefault(path.stream().map(field -> field.name().toLowerCase(ENGLISH)).toList(), List.of());
    }

    private static Optional<Object> toNative(Object stored, PrimitiveType storedType, DeltaType type)
    {
        try {
            return Optional.ofNullable(switch (type) {
                case Primitive.BYTE, Primitive.SHORT, Primitive.INTEGER, Primitive.LONG, Primitive.DATE -> ((Number) stored).longValue();
                case Primitive.STRING -> Slices.wrappedBuffer(((Binary) stored).getBytes());
                case Primitive.TIMESTAMP_NTZ -> micros((long) stored, storedType);
                case Primitive.TIMESTAMP -> NativeValues.instant(micros((long) stored, storedType));
                case Decimal decimal -> NativeValues.decimal(decimal, stored instanceof Binary bytes
                        ? new BigInteger(bytes.getBytes())
                        : BigInteger.valueOf(((Number) stored).longValue()));
                default -> null;
            });
        }
        catch (ArithmeticException | IllegalArgumentException _) {
            return Optional.empty();
        }
    }

    private static long micros(long value, PrimitiveType type)
    {
        return type.getLogicalTypeAnnotation() instanceof TimestampLogicalTypeAnnotation timestamp && timestamp.getUnit() == TimeUnit.MILLIS ? multiplyExact(value, MICROSECONDS_PER_MILLISECOND) : value;
    }

    // Our reader would show these as numbers or bytes, or cut them short, and Spark's fails on them.
    private static DeltaType exactType(PrimitiveType type)
    {
        LogicalTypeAnnotation annotation = type.getLogicalTypeAnnotation();
        if (annotation instanceof TimestampLogicalTypeAnnotation timestamp && timestamp.getUnit() == TimeUnit.NANOS) {
            return timestamp.isAdjustedToUTC() ? NANOSECONDS_UTC : NANOSECONDS;
        }
        boolean lacking = switch (annotation) {
            case TimeLogicalTypeAnnotation _, IntervalLogicalTypeAnnotation _, Float16LogicalTypeAnnotation _, UUIDLogicalTypeAnnotation _ -> true;
            case DecimalLogicalTypeAnnotation decimal -> decimal.getPrecision() > Decimals.MAX_PRECISION;
            case null, default -> false;
        };
        return lacking ? new DeltaType.Unknown(TextNode.valueOf("Parquet " + annotation).toString()) : StoredTypes.ofPrimitive(type);
    }

    private static boolean isUtc(String zone)
    {
        try {
            return ZoneId.of(zone, ZoneId.SHORT_IDS).normalized().equals(UTC);
        }
        catch (DateTimeException _) {
            return false;
        }
    }
}
