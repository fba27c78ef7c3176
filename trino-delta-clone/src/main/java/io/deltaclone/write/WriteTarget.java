package io.deltaclone.write;

import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.json.JsonMapper;
import io.deltaclone.log.Snapshot;
import io.deltaclone.log.TableDefinition;
import io.deltaclone.log.action.DomainMetadata;
import io.deltaclone.log.feature.TableFeature;
import io.deltaclone.log.feature.TableSetting;
import io.deltaclone.read.Column;
import io.deltaclone.schema.DeltaField;
import io.deltaclone.schema.DeltaType.Primitive;
import io.deltaclone.storage.StoragePath;
import io.trino.spi.TrinoException;

import java.util.List;
import java.util.Map;
import java.util.stream.Stream;

import static io.deltaclone.error.DeltaCloneErrorCode.DELTA_CLONE_BAD_LOG;

/**
 * What a worker must know to write files for a table.
 *
 * @param clusteringColumns paths of physical names
 */
public record WriteTarget(WriteId id, StoragePath root, TableDefinition definition, List<List<String>> clusteringColumns)
{
    private static final JsonMapper JSON = new JsonMapper();

    public static WriteTarget of(Snapshot snapshot)
    {
        DomainMetadata clustering = snapshot.definition().supports(TableFeature.CLUSTERING) ? snapshot.domains().get(DomainMetadata.CLUSTERING) : null;
        return new WriteTarget(WriteId.random(), snapshot.root(), snapshot.definition(), clustering == null ? List.of() : clusteringColumns(clustering, snapshot.root()));
    }

    public boolean writesDeletionVectors()
    {
        return definition.setting(TableSetting.DELETION_VECTORS) && definition.supports(TableFeature.DELETION_VECTORS) && !keepsIcebergCompatible();
    }

    public boolean writesChangeFeed()
    {
        return definition.setting(TableSetting.CHANGE_DATA_FEED);
    }

    public boolean storesPartitionColumns()
    {
        return keepsIcebergCompatible() || definition.supports(TableFeature.MATERIALIZE_PARTITION_COLUMNS);
    }

    /**
     * The columns in which a file keeps the ids and commit versions of rows that came from another file; none without row tracking.
     */
    public List<DeltaField> rowTrackingFields()
    {
        return rowTrackingFields(definition);
    }

    static List<DeltaField> rowTrackingFields(TableDefinition definition)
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

    private boolean keepsIcebergCompatible()
    {
        return definition.setting(TableSetting.ICEBERG_COMPAT_V1) || definition.setting(TableSetting.ICEBERG_COMPAT_V2);
    }

    private static List<List<String>> clusteringColumns(DomainMetadata domain, StoragePath root)
    {
        try {
            return JSON.readTree(domain.configuration()).path("clusteringColumns").valueStream()
                    .map(column -> column.isObject() ? column.path("physicalName") : column)
                    .map(path -> path.valueStream().map(JsonNode::asText).toList())
                    .filter(path -> !path.isEmpty())
                    .toList();
        }
        catch (JsonProcessingException e) {
            throw new TrinoException(DELTA_CLONE_BAD_LOG, "The clustering columns of the table at %s are not valid JSON. Set them again with Spark's ALTER TABLE ... CLUSTER BY".formatted(root), e);
        }
    }
}
