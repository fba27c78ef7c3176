package io.deltaclone.write.common;

import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.json.JsonMapper;
import io.deltaclone.format.delta.Snapshot;
import io.deltaclone.table.action.DomainMetadata;
import io.trino.spi.TrinoException;

import java.util.List;

import static io.deltaclone.error.DeltaCloneErrorCode.DELTA_CLONE_BAD_LOG;

/**
 * Reads which columns another engine clusters a table by.
 */
public final class ClusteringColumns
{
    private static final JsonMapper JSON = new JsonMapper();

    private ClusteringColumns() {}

    /**
     * Paths of physical names. The log holds each as a list, or as an object with that list in it.
     */
    public static List<List<String>> of(Snapshot snapshot)
    {
        DomainMetadata domain = snapshot.domains().get(DomainMetadata.CLUSTERING);
        if (domain == null) {
            return List.of();
        }
        try {
            return JSON.readTree(domain.configuration()).path("clusteringColumns").valueStream()
                    .map(column -> column.isObject() ? column.path("physicalName") : column)
                    .map(path -> path.valueStream().map(JsonNode::asText).toList())
                    .filter(path -> !path.isEmpty())
                    .toList();
        }
        catch (JsonProcessingException e) {
            throw new TrinoException(DELTA_CLONE_BAD_LOG, "The clustering columns of the table at %s are not valid JSON. Set them again with Spark's ALTER TABLE ... CLUSTER BY".formatted(snapshot.root()), e);
        }
    }
}
