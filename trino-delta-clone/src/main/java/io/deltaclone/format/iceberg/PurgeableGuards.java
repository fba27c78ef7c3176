package io.deltaclone.format.iceberg;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import org.apache.iceberg.Snapshot;
import org.apache.iceberg.TableMetadata;
import org.apache.iceberg.TableMetadataParser;

import java.util.List;
import java.util.Map;
import java.util.function.LongPredicate;

import static com.google.common.collect.ImmutableMap.toImmutableMap;

/**
 * {@link SourceGuards} for a catalog that deletes a dropped table's files itself. There a twin that can't be opened would fail every DROP,
 * so the guard's tag goes on the borrowing snapshot. It still keeps the files from snapshot expiry. From a purge they are kept by
 * {@code gc.enabled=false}, which a replace through such a catalog leaves in place.
 */
public final class PurgeableGuards
{
    private PurgeableGuards() {}

    /**
     * The next version of a table, without the twins that it was to gain.
     */
    public static TableMetadata adapt(IcebergTable base, TableMetadata next)
    {
        return withoutTwins(base, next, id -> base.metadata().snapshot(id) == null);
    }

    /**
     * Takes the twins out of a new table's metadata file, which no catalog names yet.
     */
    public static void rewriteFirst(IcebergTable table)
    {
        TableMetadata first = table.metadata();
        TableMetadata adapted = withoutTwins(table, first, _ -> first.previousFiles().isEmpty());
        if (adapted != first) {
            IcebergFailures.guard(first.metadataFileLocation(), () -> {
                TableMetadataParser.overwrite(adapted, table.io().newOutputFile(first.metadataFileLocation()));
                return adapted;
            });
        }
    }

    private static TableMetadata withoutTwins(IcebergTable table, TableMetadata metadata, LongPredicate isNew)
    {
        Map<String, Snapshot> twins = metadata.refs().keySet().stream()
                .filter(tag -> SourceGuards.isGuardTag(tag) && isNew.test(metadata.ref(tag).snapshotId()))
                .filter(tag -> SourceGuards.isGuard(metadata.snapshot(metadata.ref(tag).snapshotId())))
                .collect(toImmutableMap(tag -> tag, tag -> metadata.snapshot(metadata.ref(tag).snapshotId())));
        if (twins.isEmpty()) {
            return metadata;
        }
        ObjectNode json = CloneMetadata.toJson(metadata);
        twins.forEach((tag, twin) -> {
            json.withObjectProperty("refs").withObjectProperty(tag).put("snapshot-id", SourceGuards.guardedBy(tag));
            json.withArrayProperty("snapshots").removeIf((JsonNode snapshot) -> snapshot.path("snapshot-id").asLong() == twin.snapshotId());
            // No purge would find it
            IcebergFailures.guard(twin.manifestListLocation(), () -> {
                table.storage().delete(List.of(table.resolve(twin.manifestListLocation())));
                return twin;
            });
        });
        return CloneMetadata.fromJson(json);
    }
}
