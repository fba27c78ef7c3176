package io.deltaclone.table.definition;

import io.deltaclone.table.action.Protocol;
import io.deltaclone.table.schema.ColumnMapping;
import io.deltaclone.table.schema.DeltaField;
import io.deltaclone.table.schema.DeltaStruct;
import io.deltaclone.table.schema.DeltaType;

import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;

/**
 * Every table feature that this connector knows: who must understand it, and what in a table's metadata calls for it.
 */
public enum TableFeature
{
    APPEND_ONLY("appendOnly", 1, 2),
    INVARIANTS("invariants", 1, 2),
    CHECK_CONSTRAINTS("checkConstraints", 1, 3),
    CHANGE_DATA_FEED("changeDataFeed", 1, 4),
    GENERATED_COLUMNS("generatedColumns", 1, 4),
    COLUMN_MAPPING("columnMapping", 2, 5),
    IDENTITY_COLUMNS("identityColumns", 1, 6),
    ALLOW_COLUMN_DEFAULTS("allowColumnDefaults", 1, 7),
    DOMAIN_METADATA("domainMetadata", 1, 7),
    ROW_TRACKING("rowTracking", 1, 7),
    CLUSTERING("clustering", 1, 7),
    // The name that clustering had in its preview
    LIQUID("liquid", 1, 7),
    IN_COMMIT_TIMESTAMP("inCommitTimestamp", 1, 7),
    ICEBERG_COMPAT_V1("icebergCompatV1", 1, 7),
    ICEBERG_COMPAT_V2("icebergCompatV2", 1, 7),
    MATERIALIZE_PARTITION_COLUMNS("materializePartitionColumns", 1, 7),
    CHECKPOINT_PROTECTION("checkpointProtection", 1, 7),
    COLLATIONS("collations", 1, 7),
    COLLATIONS_PREVIEW("collations-preview", 1, 7),
    CATALOG_MANAGED("catalogManaged", 3, 7),
    DELETION_VECTORS("deletionVectors", 3, 7),
    TIMESTAMP_NTZ("timestampNtz", 3, 7),
    V2_CHECKPOINT("v2Checkpoint", 3, 7),
    VACUUM_PROTOCOL_CHECK("vacuumProtocolCheck", 3, 7),
    TYPE_WIDENING("typeWidening", 3, 7),
    TYPE_WIDENING_PREVIEW("typeWidening-preview", 3, 7),
    VARIANT_TYPE("variantType", 3, 7),
    VARIANT_TYPE_PREVIEW("variantType-preview", 3, 7),
    VARIANT_SHREDDING("variantShredding", 3, 7),
    VARIANT_SHREDDING_PREVIEW("variantShredding-preview", 3, 7);

    private final String featureName;
    private final int readerVersion;
    private final int writerVersion;

    TableFeature(String featureName, int readerVersion, int writerVersion)
    {
        this.featureName = featureName;
        this.readerVersion = readerVersion;
        this.writerVersion = writerVersion;
    }

    public static Optional<TableFeature> named(String name)
    {
        return Stream.of(values()).filter(feature -> feature.featureName.equalsIgnoreCase(name)).findFirst();
    }

    public String featureName()
    {
        return featureName;
    }

    int readerVersion()
    {
        return readerVersion;
    }

    int writerVersion()
    {
        return writerVersion;
    }

    /**
     * Whether the protocol lists or implies this feature. Whether it is also switched on is up to the table's metadata.
     */
    boolean isSupportedBy(Protocol protocol)
    {
        if (protocol.minWriterVersion() >= Protocol.WRITER_FEATURES_VERSION) {
            return protocol.writerFeatures().contains(featureName) || protocol.readerFeatures().contains(featureName);
        }
        return writerVersion <= protocol.minWriterVersion() && readerVersion <= protocol.minReaderVersion();
    }

    /**
     * Features that must be listed along with this one.
     */
    List<TableFeature> prerequisites()
    {
        return switch (this) {
            case ROW_TRACKING, CLUSTERING -> List.of(DOMAIN_METADATA);
            case CATALOG_MANAGED -> List.of(IN_COMMIT_TIMESTAMP);
            case ICEBERG_COMPAT_V1, ICEBERG_COMPAT_V2 -> List.of(COLUMN_MAPPING);
            default -> List.of();
        };
    }

    /**
     * The earlier name that serves as well where a table already has it.
     */
    Optional<TableFeature> preview()
    {
        return named(featureName + "-preview");
    }

    /**
     * Never for row tracking or Iceberg compatibility. A log may hold their properties alone, beside files that don't keep their promise.
     */
    boolean isCalledFor(Map<String, String> properties, DeltaStruct schema)
    {
        return switch (this) {
            case APPEND_ONLY -> TableSetting.APPEND_ONLY.in(properties);
            case INVARIANTS -> anyField(schema, DeltaField.INVARIANTS);
            case CHECK_CONSTRAINTS -> properties.keySet().stream().anyMatch(TableSetting::isConstraint);
            case CHANGE_DATA_FEED -> TableSetting.CHANGE_DATA_FEED.in(properties);
            case GENERATED_COLUMNS -> anyField(schema, DeltaField.GENERATION_EXPRESSION);
            case COLUMN_MAPPING -> TableSetting.COLUMN_MAPPING.in(properties) != ColumnMapping.NONE;
            case IDENTITY_COLUMNS -> anyField(schema, DeltaField.IDENTITY_START);
            case ALLOW_COLUMN_DEFAULTS -> anyField(schema, DeltaField.CURRENT_DEFAULT);
            case IN_COMMIT_TIMESTAMP -> TableSetting.IN_COMMIT_TIMESTAMPS.in(properties);
            case DELETION_VECTORS -> TableSetting.DELETION_VECTORS.in(properties);
            case TIMESTAMP_NTZ -> schema.flatten().anyMatch(DeltaType.Primitive.TIMESTAMP_NTZ::equals);
            case V2_CHECKPOINT -> TableSetting.CHECKPOINT_POLICY.in(properties).equals("v2");
            case TYPE_WIDENING -> TableSetting.TYPE_WIDENING.in(properties) || anyField(schema, DeltaField.TYPE_CHANGES);
            case VARIANT_TYPE -> schema.flatten().anyMatch(DeltaType.Primitive.VARIANT::equals);
            default -> false;
        };
    }

    private static boolean anyField(DeltaStruct schema, String key)
    {
        return schema.allFields().anyMatch(field -> field.metadata().containsKey(key));
    }
}
