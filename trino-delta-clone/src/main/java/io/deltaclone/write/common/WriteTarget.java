package io.deltaclone.write.common;

import io.deltaclone.format.delta.Snapshot;
import io.deltaclone.scan.skipping.Column;
import io.deltaclone.storage.StoragePath;
import io.deltaclone.table.definition.TableDefinition;
import io.deltaclone.table.definition.TableFeature;
import io.deltaclone.table.definition.TableSetting;
import io.deltaclone.table.schema.DeltaField;
import io.deltaclone.table.schema.DeltaType.Primitive;

import java.util.List;
import java.util.Map;
import java.util.stream.Stream;

/**
 * What a worker must know to write files for a table.
 *
 * @param clusteringColumns paths of physical names
 */
public record WriteTarget(WriteId id, StoragePath root, TableDefinition definition, List<List<String>> clusteringColumns)
{
    public static WriteTarget of(Snapshot snapshot)
    {
        List<List<String>> clusteringColumns = snapshot.definition().supports(TableFeature.CLUSTERING) ? ClusteringColumns.of(snapshot) : List.of();
        return new WriteTarget(WriteId.random(), snapshot.root(), snapshot.definition(), clusteringColumns);
    }

    public boolean writesDeletionVectors()
    {
        return definition.setting(TableSetting.DELETION_VECTORS) && definition.supports(TableFeature.DELETION_VECTORS) && !definition.isIcebergCompatible();
    }

    public boolean writesChangeFeed()
    {
        return definition.setting(TableSetting.CHANGE_DATA_FEED);
    }

    public boolean storesPartitionColumns()
    {
        return definition.isIcebergCompatible() || definition.supports(TableFeature.MATERIALIZE_PARTITION_COLUMNS);
    }

    /**
     * The columns in which a file keeps the ids and commit versions of rows that came from another file; none without row tracking.
     */
    public List<DeltaField> rowTrackingFields()
    {
        return rowTrackingFields(definition);
    }

    public static List<DeltaField> rowTrackingFields(TableDefinition definition)
    {
        Map<String, String> properties = definition.metadata().configuration();
        String rowId = properties.get(TableSetting.ROW_ID_COLUMN);
        String commitVersion = properties.get(TableSetting.ROW_COMMIT_VERSION_COLUMN);
        if (!definition.setting(TableSetting.ROW_TRACKING) || rowId == null || commitVersion == null) {
            return List.of();
        }
        return List.of(DeltaField.of(rowId, Primitive.LONG), DeltaField.of(commitVersion, Primitive.LONG));
    }

    /**
     * What to read from a file so that its rows can be written to another.
     */
    public List<Column> columnsToMove()
    {
        Stream<Column> tracking = rowTrackingFields().isEmpty() ? Stream.empty() : Stream.of(Column.ROW_ID, Column.ROW_COMMIT_VERSION);
        return Stream.concat(definition.schema().fields().stream().map(Column::of), tracking).toList();
    }
}
