package io.deltaclone.format.iceberg;

import io.deltaclone.table.TableVersion;
import io.deltaclone.table.definition.TableDefinition;
import io.deltaclone.table.definition.TableFeature;
import io.deltaclone.table.schema.DeltaField;
import io.deltaclone.table.schema.DeltaType;
import io.deltaclone.table.schema.DeltaType.Decimal;
import io.deltaclone.table.schema.DeltaType.Primitive;
import org.apache.iceberg.PartitionSpec;
import org.apache.iceberg.Schema;
import org.apache.iceberg.SortOrder;
import org.apache.iceberg.TableMetadata;
import org.apache.iceberg.TableProperties;
import org.apache.iceberg.types.Type;
import org.apache.iceberg.types.TypeUtil;

import java.util.HashMap;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.stream.Stream;

/**
 * A Delta table's definition as that of an Iceberg table without rows.
 *
 * @param continues whether the clone's earlier snapshots read as before under it
 */
public record IcebergDefinition(IcebergColumns columns, TableMetadata metadata, boolean continues)
{
    public static final int VERSION_WITH_VECTORS = 3;

    private static final int PLAIN_VERSION = 2;
    private static final int DIGITS_OF_EXACT_BOUNDS = 14;

    /**
     * @param earlier a clone of the same table, with the definition that it was given
     */
    public static IcebergDefinition of(TableVersion source, Optional<TableMetadata> earlier)
    {
        return earlier.flatMap(clone -> following(source, clone)).orElseGet(() -> {
            IcebergColumns columns = IcebergColumns.of(source, FileNames.NONE);
            TableMetadata.Builder table = TableMetadata.buildFromEmpty(formatVersion(source.definition()))
                    .setLocation(source.root().toString())
                    .setCurrentSchema(columns.schema(), columns.lastUsedId())
                    .setDefaultPartitionSpec(spec(source.definition(), columns.schema()))
                    .setDefaultSortOrder(SortOrder.unsorted())
                    .setProperties(properties(source.definition(), columns, columns.names()));
            return new IcebergDefinition(columns, table.build(), false);
        });
    }

    // Empty after a change that Iceberg has no evolution for.
    private static Optional<IcebergDefinition> following(TableVersion source, TableMetadata clone)
    {
        TableDefinition table = source.definition();
        FileNames earlier = FileNames.of(clone);
        IcebergColumns columns = IcebergColumns.of(source, earlier);
        PartitionSpec spec = spec(table, columns.schema());
        return columns.names().following(earlier)
                .filter(_ -> clone.schemas().stream().allMatch(schema -> evolves(schema, columns.schema())))
                .filter(_ -> spec.fields().equals(clone.spec().fields()) && spec.partitionType().equals(clone.spec().partitionType()))
                .map(names -> TableMetadata.buildFrom(clone)
                        .upgradeFormatVersion(Math.max(clone.formatVersion(), formatVersion(table)))
                        .setCurrentSchema(columns.schema(), Math.max(clone.lastColumnId(), names.highestId()))
                        .removeProperties(clone.properties().keySet())
                        .setProperties(properties(table, columns, names))
                        .build())
                .map(metadata -> new IcebergDefinition(columns, metadata, true));
    }

    private static boolean evolves(Schema earlier, Schema later)
    {
        return TypeUtil.indexById(earlier.asStruct()).values().stream().allMatch(field -> {
            Type type = later.findType(field.fieldId());
            return type == null || (type.isPrimitiveType()
                    ? TypeUtil.isPromotionAllowed(field.type(), type.asPrimitiveType())
                    : type.typeId() == field.type().typeId());
        });
    }

    // More engines read the lower version.
    private static int formatVersion(TableDefinition table)
    {
        boolean needsLater = table.supports(TableFeature.DELETION_VECTORS) || table.schema().flatten().anyMatch(Primitive.VARIANT::equals);
        return needsLater ? VERSION_WITH_VECTORS : PLAIN_VERSION;
    }

    // Iceberg's readers take the value of an identity partition's column from the manifest, so the files need not have it.
    private static PartitionSpec spec(TableDefinition table, Schema schema)
    {
        PartitionSpec.Builder spec = PartitionSpec.builderFor(schema);
        table.partitionFields().forEach(column -> spec.identity(column.name()));
        return spec.build();
    }

    private static Map<String, String> properties(TableDefinition table, IcebergColumns columns, FileNames names)
    {
        Map<String, String> properties = new HashMap<>();
        properties.put(TableProperties.DEFAULT_NAME_MAPPING, names.toJson());
        table.metadata().description().ifPresent(comment -> properties.put("comment", comment));
        // Spark's vectorized reader in Iceberg 1.11 fails on a byte or a short that has become a long
        if (table.dataFields().stream().anyMatch(column -> column.metadata().containsKey(DeltaField.TYPE_CHANGES))) {
            properties.put(TableProperties.PARQUET_VECTORIZATION_ENABLED, "false");
        }
        // Spark would otherwise answer min and max with the bounds
        columns.numbered().allFields().filter(field -> hasLooseBounds(field.type())).forEach(field -> properties.put(
                TableProperties.METRICS_MODE_COLUMN_CONF_PREFIX + columns.schema().findColumnName(field.mappingId().orElseThrow()),
                "counts"));
        return properties;
    }

    // Delta's writers cut timestamps to milliseconds, pass long decimals through a double, and may leave NaN out.
    private static boolean hasLooseBounds(DeltaType type)
    {
        return type instanceof Decimal decimal
                ? decimal.precision() > DIGITS_OF_EXACT_BOUNDS
                : Stream.of(Primitive.TIMESTAMP, Primitive.TIMESTAMP_NTZ, Primitive.FLOAT, Primitive.DOUBLE).anyMatch(type::equals);
    }

    /**
     * Whether the manifests of a clone with that metadata still say all that this definition needs.
     */
    public boolean keepsEntriesOf(TableMetadata clone)
    {
        return continues
                && Objects.equals(clone.currentSnapshot().schemaId(), metadata.currentSchemaId())
                && metadata.formatVersion() == clone.formatVersion();
    }
}
