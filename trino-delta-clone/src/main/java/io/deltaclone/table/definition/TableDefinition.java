package io.deltaclone.table.definition;

import com.fasterxml.jackson.annotation.JsonCreator;
import com.fasterxml.jackson.annotation.JsonProperty;
import io.deltaclone.table.action.Metadata;
import io.deltaclone.table.action.Protocol;
import io.deltaclone.table.schema.ColumnMapping;
import io.deltaclone.table.schema.DeltaField;
import io.deltaclone.table.schema.DeltaStruct;
import io.trino.spi.TrinoException;
import org.jspecify.annotations.Nullable;

import java.util.List;
import java.util.Objects;
import java.util.Set;

import static com.google.common.collect.ImmutableList.toImmutableList;
import static io.deltaclone.error.DeltaCloneErrorCode.DELTA_CLONE_BAD_LOG;

/**
 * A table's protocol and metadata, with the schema parsed. Immutable; it can travel between nodes in a handle.
 */
public final class TableDefinition
{
    private final Protocol protocol;
    private final Metadata metadata;
    private final DeltaStruct schema;
    private final ColumnMapping mapping;
    private final List<DeltaField> partitionFields;

    @JsonCreator
    public TableDefinition(@JsonProperty("protocol") Protocol protocol, @JsonProperty("metadata") Metadata metadata)
    {
        this.protocol = protocol;
        this.metadata = metadata;
        this.schema = DeltaStruct.fromJson(metadata.schemaString());
        this.mapping = TableSetting.COLUMN_MAPPING.in(metadata.configuration());
        this.partitionFields = metadata.partitionColumns().stream()
                .map(name -> schema.field(name).orElseThrow(() -> new TrinoException(DELTA_CLONE_BAD_LOG, "The table is partitioned by '%s', which its schema lacks. Restore the log from a backup, or read an earlier version".formatted(name))))
                .collect(toImmutableList());
    }

    /**
     * A new table, with the lowest protocol that its metadata allows.
     */
    public static TableDefinition forNewTable(Metadata metadata)
    {
        return new TableDefinition(Protocols.covering(Protocol.DEFAULT, metadata), metadata);
    }

    /**
     * This table with other metadata, and its protocol raised if that calls for it.
     */
    public TableDefinition withMetadata(Metadata metadata)
    {
        TableDefinition changed = new TableDefinition(Protocols.covering(protocol, metadata), metadata);
        IcebergCompatibility.checkKept(this, changed);
        return changed;
    }

    @JsonProperty
    public Protocol protocol()
    {
        return protocol;
    }

    @JsonProperty
    public Metadata metadata()
    {
        return metadata;
    }

    public DeltaStruct schema()
    {
        return schema;
    }

    public ColumnMapping mapping()
    {
        return mapping;
    }

    public List<DeltaField> partitionFields()
    {
        return partitionFields;
    }

    /**
     * The columns that are not partition columns, in schema order.
     */
    public List<DeltaField> dataFields()
    {
        return schema.fields().stream().filter(field -> !partitionFields.contains(field)).collect(toImmutableList());
    }

    public List<String> physicalPartitionNames()
    {
        return partitionFields().stream().map(field -> field.physicalName(mapping())).toList();
    }

    /**
     * By physical name, in any order.
     */
    public boolean hasPartitionColumnsOf(TableDefinition other)
    {
        return Set.copyOf(physicalPartitionNames()).equals(Set.copyOf(other.physicalPartitionNames()));
    }

    public <T> T setting(TableSetting<T> setting)
    {
        return setting.in(metadata.configuration());
    }

    public boolean isReadOnly()
    {
        return setting(TableSetting.READ_ONLY) && !hasForeignLineage();
    }

    public boolean isRefreshOnly()
    {
        return isReadOnly() && setting(TableSetting.REFRESHABLE);
    }

    /**
     * Whether the {@code clone.*} properties are another table's, as they are in a copy that another engine made.
     */
    public boolean hasForeignLineage()
    {
        return !metadata.id().equals(metadata.configuration().getOrDefault(TableSetting.CLONE_TABLE_ID, metadata.id()));
    }

    public boolean isIcebergCompatible()
    {
        return setting(TableSetting.ICEBERG_COMPAT_V1) || setting(TableSetting.ICEBERG_COMPAT_V2);
    }

    /**
     * The property alone does nothing, and a log may hold it without the feature.
     */
    public boolean hasInCommitTimestamps()
    {
        return setting(TableSetting.IN_COMMIT_TIMESTAMPS) && supports(TableFeature.IN_COMMIT_TIMESTAMP);
    }

    /**
     * As with in-commit timestamps, the property alone does nothing.
     */
    public boolean tracksRows()
    {
        return setting(TableSetting.ROW_TRACKING) && supports(TableFeature.ROW_TRACKING);
    }

    public boolean supports(TableFeature feature)
    {
        return feature.isSupportedBy(protocol);
    }

    @Override
    public boolean equals(@Nullable Object other)
    {
        return other instanceof TableDefinition that && protocol.equals(that.protocol) && metadata.equals(that.metadata);
    }

    @Override
    public int hashCode()
    {
        return Objects.hash(protocol, metadata);
    }
}
