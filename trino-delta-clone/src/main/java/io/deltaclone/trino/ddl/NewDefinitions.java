package io.deltaclone.trino.ddl;

import com.fasterxml.jackson.databind.node.TextNode;
import com.google.common.collect.Maps;
import io.deltaclone.table.action.Metadata;
import io.deltaclone.table.definition.TableDefinition;
import io.deltaclone.table.definition.TableSetting;
import io.deltaclone.table.schema.ColumnMapping;
import io.deltaclone.table.schema.DeltaField;
import io.deltaclone.table.schema.DeltaStruct;
import io.deltaclone.table.schema.DeltaType;
import io.deltaclone.table.schema.TrinoTypes;
import io.deltaclone.trino.common.TableProperties;
import io.trino.spi.TrinoException;
import io.trino.spi.connector.ColumnMetadata;
import io.trino.spi.connector.ConnectorSession;
import io.trino.spi.connector.ConnectorTableMetadata;

import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;

import static io.trino.spi.StandardErrorCode.INVALID_TABLE_PROPERTY;

/**
 * Turns the columns and properties of CREATE TABLE into a protocol and metadata.
 */
final class NewDefinitions
{
    // These describe the history, which a replacement keeps
    private static final Set<String> HISTORY_KEYS = Set.of(
            TableSetting.IN_COMMIT_TIMESTAMPS.key(),
            TableSetting.IN_COMMIT_TIMESTAMPS_SINCE_VERSION.key(),
            TableSetting.IN_COMMIT_TIMESTAMPS_SINCE_TIME.key(),
            TableSetting.CHECKPOINTS_PROTECTED_BEFORE.key());

    private NewDefinitions() {}

    static TableDefinition create(ConnectorSession session, ConnectorTableMetadata table)
    {
        return withProperties(session, table, TableDefinition.forNewTable(metadata(session, table, Map.of())));
    }

    /**
     * The table keeps its id, and its protocol never falls.
     */
    static TableDefinition replace(ConnectorSession session, ConnectorTableMetadata table, TableDefinition replaced)
    {
        Metadata old = replaced.metadata();
        // No column takes an id that an earlier one had
        Map<String, String> kept = Maps.filterKeys(old.configuration(), key -> HISTORY_KEYS.contains(key) || key.equals(TableSetting.MAX_COLUMN_ID));
        return withProperties(session, table, replaced.withMetadata(metadata(session, table, kept).withIdentity(old.id(), old.name())));
    }

    static DeltaField field(ConnectorSession session, ColumnMetadata column)
    {
        DeltaField field = DeltaField.of(column.getName(), TrinoTypes.toDelta(column.getType())).withNullable(column.isNullable());
        field = column.getComment().isPresent() ? field.with(DeltaField.COMMENT, TextNode.valueOf(column.getComment().get())) : field;
        return column.getDefaultValue().isPresent() ? DefaultValues.set(session, field, column.getDefaultValue().get()) : field;
    }

    private static Metadata metadata(ConnectorSession session, ConnectorTableMetadata table, Map<String, String> kept)
    {
        DeltaStruct schema = new DeltaStruct(table.getColumns().stream().filter(column -> !column.isHidden()).map(column -> field(session, column)).toList());
        List<String> partitionColumns = TableProperties.partitionedBy(table.getProperties());
        checkPartitioning(schema, partitionColumns);
        return Metadata.newTable(schema, partitionColumns, kept, table.getComment());
    }

    private static TableDefinition withProperties(ConnectorSession session, ConnectorTableMetadata table, TableDefinition definition)
    {
        Map<String, Optional<Object>> properties = new HashMap<>(Maps.transformValues(table.getProperties(), Optional::of));
        properties.remove(TableProperties.COLUMN_MAPPING_MODE, Optional.of(ColumnMapping.NONE));
        properties.remove(TableProperties.DELETION_VECTORS_ENABLED, Optional.of(false));
        return SettingChanges.applyToNewTable(definition, TableProperties.toDelta(session, properties));
    }

    private static void checkPartitioning(DeltaStruct schema, List<String> partitionColumns)
    {
        Set<String> seen = new HashSet<>();
        for (String name : partitionColumns) {
            DeltaField field = schema.field(name)
                    .orElseThrow(() -> new TrinoException(INVALID_TABLE_PROPERTY, "partitioned_by names '%s', which is not a column of the table".formatted(name)));
            if (!seen.add(name)) {
                throw new TrinoException(INVALID_TABLE_PROPERTY, "partitioned_by names '%s' twice".formatted(name));
            }
            if (field.type() == DeltaType.Primitive.VARIANT || !(field.type() instanceof DeltaType.Primitive || field.type() instanceof DeltaType.Decimal)) {
                throw new TrinoException(INVALID_TABLE_PROPERTY, "partitioned_by names '%s', of type %s. Partition by a column of a primitive type".formatted(name, TrinoTypes.toTrino(field.type()).getDisplayName()));
            }
        }
        if (seen.size() == schema.fields().size()) {
            throw new TrinoException(INVALID_TABLE_PROPERTY, "partitioned_by names every column. Leave at least one column out of it");
        }
    }
}
