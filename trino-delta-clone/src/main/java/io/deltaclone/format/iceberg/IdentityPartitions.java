package io.deltaclone.format.iceberg;

import com.google.common.collect.Iterables;
import io.deltaclone.table.definition.TableDefinition;
import io.deltaclone.table.schema.DeltaField;
import io.deltaclone.table.schema.DeltaType.Primitive;
import io.deltaclone.table.schema.TrinoTypes;
import io.deltaclone.table.value.PartitionValues;
import io.trino.spi.block.Block;
import org.apache.iceberg.FileScanTask;
import org.apache.iceberg.PartitionField;
import org.apache.iceberg.PartitionSpec;
import org.apache.iceberg.types.Types.NestedField;
import org.jspecify.annotations.Nullable;

import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;

import static io.trino.spi.type.TypeUtils.writeNativeValue;

/**
 * Iceberg's identity partitions as Delta's partition values.
 */
public final class IdentityPartitions
{
    private IdentityPartitions() {}

    /**
     * The ids of the columns that a spec partitions by as they are.
     */
    public static List<Integer> sourceIds(PartitionSpec spec)
    {
        return spec.fields().stream().filter(field -> field.transform().isIdentity()).map(PartitionField::sourceId).toList();
    }

    /**
     * Whether the file has one value in this column, and a Delta log can hold it. There the empty string means null.
     */
    public static boolean hasValue(FileScanTask task, NestedField column)
    {
        int position = position(task.spec(), column.fieldId());
        if (position < 0 || task.spec().schema().findField(column.fieldId()) == null) {
            return false;
        }
        Object value = task.partition().get(position, Object.class);
        return DeltaSchema.primitive(column.type())
                .filter(type -> type != Primitive.BINARY)
                .filter(type -> value == null || DeltaValues.toNative(type, value).map(found -> PartitionValues.format(type, found)).isPresent())
                .isPresent();
    }

    /**
     * For a file that {@link #hasValue} in every partition column.
     */
    public static Map<String, @Nullable String> values(FileScanTask task, TableDefinition table)
    {
        Map<String, @Nullable String> values = new LinkedHashMap<>();
        for (DeltaField column : table.partitionFields()) {
            Object value = task.partition().get(position(task.spec(), column.mappingId().orElseThrow()), Object.class);
            values.put(column.physicalName(table.mapping()), value == null ? null : PartitionValues.format(column.type(), DeltaValues.toNative(column.type(), value).orElseThrow()));
        }
        return values;
    }

    /**
     * The value that Iceberg shows in a column that the file lacks and is partitioned by; empty for null.
     */
    public static Optional<Block> constant(IcebergSnapshot source, FileScanTask task, int fieldId)
    {
        return Optional.ofNullable(task.partition().get(position(task.spec(), fieldId), Object.class))
                .map(value -> Optional.ofNullable(source.schema().asStruct().field(fieldId))
                        .flatMap(column -> DeltaSchema.primitive(column.type()))
                        .flatMap(type -> DeltaValues.toNative(type, value).map(found -> writeNativeValue(TrinoTypes.toTrino(type), found)))
                        .orElseThrow(() -> source.table().notForDelta(
                                """
                                file %s lacks column %s, whose value there is its partition's. \
                                Rewrite the file with ALTER TABLE EXECUTE optimize"""
                                        .formatted(task.file().location(), source.schema().findColumnName(fieldId)))));
    }

    private static int position(PartitionSpec spec, int sourceId)
    {
        return Iterables.indexOf(spec.fields(), field -> field.sourceId() == sourceId && field.transform().isIdentity());
    }
}
