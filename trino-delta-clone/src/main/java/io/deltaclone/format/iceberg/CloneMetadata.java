package io.deltaclone.format.iceberg;

import com.fasterxml.jackson.databind.json.JsonMapper;
import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import com.google.common.collect.ImmutableSet;
import io.deltaclone.storage.Storage;
import org.apache.iceberg.DataOperations;
import org.apache.iceberg.ManifestContent;
import org.apache.iceberg.ManifestFile;
import org.apache.iceberg.ManifestListAccess;
import org.apache.iceberg.PartitionSpec;
import org.apache.iceberg.Snapshot;
import org.apache.iceberg.SnapshotRef;
import org.apache.iceberg.SnapshotSummary;
import org.apache.iceberg.SortOrder;
import org.apache.iceberg.TableMetadata;
import org.apache.iceberg.TableMetadataParser;
import org.apache.iceberg.TableProperties;

import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Predicate;
import java.util.function.ToLongFunction;
import java.util.stream.Stream;

/**
 * The metadata of an Iceberg clone: the source's schemas, specs and sort orders under their own ids, and one snapshot without a parent,
 * as after Iceberg's REPLACE TABLE. It names no metadata or statistics file of the source's, since a DROP would delete those.
 */
public final class CloneMetadata
{
    private static final JsonMapper JSON = new JsonMapper();
    private static final List<String> DEFINITIONS = List.of("schemas", "partition-specs", "sort-orders");
    private static final List<String> TAKEN_FROM_SOURCE = List.of("format-version", "last-column-id", "last-partition-id", "schemas", "partition-specs", "sort-orders");
    private static final List<String> SOURCE_TOTALS = List.of(SnapshotSummary.TOTAL_FILE_SIZE_PROP, SnapshotSummary.TOTAL_POS_DELETES_PROP, SnapshotSummary.TOTAL_EQ_DELETES_PROP);
    private static final int ROW_LINEAGE_VERSION = 3;

    private final IcebergSnapshot source;
    private final Optional<IcebergTable> existing;
    private final boolean borrows;
    private final boolean keepsHistory;

    private CloneMetadata(IcebergSnapshot source, Optional<IcebergTable> existing, boolean borrows, boolean keepsHistory)
    {
        this.source = source;
        this.existing = existing;
        this.borrows = borrows;
        this.keepsHistory = keepsHistory;
    }

    /**
     * @param borrows whether the clone is to be shallow
     */
    public static CloneMetadata of(IcebergSnapshot source, Optional<IcebergTable> existing, boolean borrows)
    {
        // With garbage collection on, the expiry of a snapshot that borrowed would delete the lender's files
        boolean keepsHistory = existing.map(IcebergTable::metadata)
                .filter(old -> borrows || (SourceGuards.collectsGarbage(old) && !SourceGuards.hasBorrowed(old)))
                .filter(old -> isContinuedBy(old, source.table().metadata()))
                .isPresent();
        return new CloneMetadata(source, existing, borrows, keepsHistory);
    }

    // Old snapshots and manifests refer to schemas and specs by id.
    private static boolean isContinuedBy(TableMetadata old, TableMetadata source)
    {
        ObjectNode before = toJson(old);
        ObjectNode after = toJson(source);
        return old.formatVersion() <= source.formatVersion()
                && DEFINITIONS.stream().allMatch(key -> ImmutableSet.copyOf(after.path(key)).containsAll(ImmutableSet.copyOf(before.path(key))));
    }

    /**
     * Whether the existing table's snapshots stay.
     */
    public boolean keepsHistory()
    {
        return keepsHistory;
    }

    /**
     * The ids of the schema, spec and sort order that the clone is to write by.
     */
    public List<Integer> definitionIds()
    {
        TableMetadata table = source.table().metadata();
        // An old snapshot's schema may lack columns that today's spec and order use
        Predicate<Integer> inSchema = id -> source.schema().findField(id) != null;
        PartitionSpec spec = Stream.concat(Stream.of(table.spec()), table.specs().reversed().stream())
                .filter(candidate -> candidate.fields().stream().allMatch(field -> field.transform().isVoid() || inSchema.test(field.sourceId())))
                .findFirst()
                .orElseThrow(() -> source.table().unsupported("has no partition spec left that fits snapshot %s. Clone a later one".formatted(source.id())));
        SortOrder order = table.sortOrder().fields().stream().allMatch(field -> inSchema.test(field.sourceId())) ? table.sortOrder() : SortOrder.unsorted();
        return List.of(source.schema().schemaId(), spec.specId(), order.orderId());
    }

    /**
     * Writes the snapshot's manifest list.
     */
    public TableMetadata build(Storage storage, String location, String tableId, Map<String, String> properties, long snapshotId, List<ManifestFile> manifests)
    {
        ObjectNode original = toJson(source.table().metadata());
        ObjectNode table = keepsHistory ? toJson(existing.orElseThrow().metadata()) : JSON.createObjectNode();
        long now = Math.max(System.currentTimeMillis(), existing.map(old -> old.metadata().lastUpdatedMillis() + 1).orElse(0L));
        TAKEN_FROM_SOURCE.forEach(key -> table.set(key, original.get(key)));
        List<Integer> ids = definitionIds();
        if (!source.table().metadata().sortOrdersById().containsKey(ids.get(2))) {
            table.withArrayProperty("sort-orders").addObject().put("order-id", ids.get(2)).putArray("fields");
        }
        table.put("table-uuid", tableId)
                .put("location", location)
                .put("last-updated-ms", now)
                .put("current-schema-id", ids.get(0))
                .put("default-spec-id", ids.get(1))
                .put("default-sort-order-id", ids.get(2))
                .put("current-snapshot-id", snapshotId)
                .set("properties", JSON.valueToTree(properties));
        addSnapshot(table, storage, snapshotId, now, manifests);
        table.withObjectProperty("refs").putObject(SnapshotRef.MAIN_BRANCH).put("snapshot-id", snapshotId).put("type", "branch");
        table.withArrayProperty("snapshot-log").addObject().put("timestamp-ms", now).put("snapshot-id", snapshotId);
        existing.filter(_ -> keepsHistory).ifPresent(old -> follow(table, old.metadata()));
        SourceGuards.addMissing(table, storage);
        return fromJson(table);
    }

    /**
     * Enters the earlier metadata file in the table's log of them.
     */
    static void follow(ObjectNode table, TableMetadata earlier)
    {
        table.put("last-updated-ms", Math.max(System.currentTimeMillis(), earlier.lastUpdatedMillis() + 1));
        ArrayNode log = table.withArrayProperty("metadata-log");
        log.addObject().put("timestamp-ms", earlier.lastUpdatedMillis()).put("metadata-file", earlier.metadataFileLocation());
        while (log.size() > TableProperties.METADATA_PREVIOUS_VERSIONS_MAX_DEFAULT) {
            log.remove(0);
        }
    }

    static TableMetadata fromJson(ObjectNode table)
    {
        return IcebergFailures.guard(table.path("location").asText(), () -> TableMetadataParser.fromJson(table.toString()));
    }

    // Files keep their sequence numbers and row ids, so the clone's own start above the source's.
    private void addSnapshot(ObjectNode table, Storage storage, long snapshotId, long now, List<ManifestFile> manifests)
    {
        TableMetadata original = source.table().metadata();
        Optional<TableMetadata> old = existing.map(IcebergTable::metadata);
        int formatVersion = original.formatVersion();
        long sequenceNumber = formatVersion == 1 ? 0 : Math.max(source.snapshot().map(Snapshot::sequenceNumber).orElse(0L), old.map(TableMetadata::lastSequenceNumber).orElse(0L) + 1);
        long firstRowId = Math.max(original.nextRowId(), old.map(TableMetadata::nextRowId).orElse(0L));
        String list = "%s/metadata/snap-%s-clone.avro".formatted(table.get("location").asText(), snapshotId);
        long rowIds = IcebergFailures.guard(list, () -> ManifestListAccess.write(formatVersion, new StorageFileIO(storage).newOutputFile(list), snapshotId, sequenceNumber, firstRowId, manifests));

        ObjectNode snapshot = table.withArrayProperty("snapshots").addObject()
                .put("snapshot-id", snapshotId)
                .put("sequence-number", sequenceNumber)
                .put("timestamp-ms", now)
                .put("schema-id", source.schema().schemaId())
                .put("manifest-list", list);
        table.put("last-sequence-number", sequenceNumber);
        if (formatVersion >= ROW_LINEAGE_VERSION) {
            snapshot.put("first-row-id", firstRowId).put("added-rows", rowIds);
            table.put("next-row-id", firstRowId + rowIds);
        }
        ObjectNode summary = snapshot.putObject("summary")
                .put("operation", DataOperations.OVERWRITE)
                .put(SnapshotSummary.TOTAL_DATA_FILES_PROP, total(manifests, ManifestContent.DATA, ManifestFile::existingFilesCount))
                .put(SnapshotSummary.TOTAL_RECORDS_PROP, total(manifests, ManifestContent.DATA, ManifestFile::existingRowsCount))
                .put(SnapshotSummary.TOTAL_DELETE_FILES_PROP, total(manifests, ManifestContent.DELETES, ManifestFile::existingFilesCount));
        if (borrows) {
            summary.put(SourceGuards.BORROWS, "true");
        }
        Map<String, String> totals = source.snapshot().map(Snapshot::summary).orElse(Map.of());
        SOURCE_TOTALS.stream().filter(key -> manifests.isEmpty() || totals.containsKey(key)).forEach(key -> summary.put(key, totals.getOrDefault(key, "0")));
    }

    private static String total(List<ManifestFile> manifests, ManifestContent content, ToLongFunction<ManifestFile> count)
    {
        return Long.toString(manifests.stream().filter(manifest -> manifest.content() == content).mapToLong(count).sum());
    }

    static ObjectNode toJson(TableMetadata table)
    {
        return IcebergFailures.guard(table.location(), () -> (ObjectNode) JSON.readTree(TableMetadataParser.toJson(table)));
    }
}
