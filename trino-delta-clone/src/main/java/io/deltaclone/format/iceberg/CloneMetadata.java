package io.deltaclone.format.iceberg;

import com.fasterxml.jackson.databind.json.JsonMapper;
import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import com.google.common.collect.ImmutableSet;
import io.deltaclone.storage.Storage;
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

import java.util.LinkedHashMap;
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
     * @param continues false if the earlier snapshots must go whatever their definitions say
     */
    public static CloneMetadata of(IcebergSnapshot source, Optional<IcebergTable> existing, boolean borrows, boolean continues)
    {
        // With garbage collection on, the expiry of a snapshot that borrowed would delete the lender's files
        boolean keepsHistory = existing.map(IcebergTable::metadata)
                .filter(old -> borrows || (SourceGuards.collectsGarbage(old) && !SourceGuards.hasBorrowed(old)))
                .filter(old -> continues && isContinuedBy(old, source.table().metadata()))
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
        TableMetadata defined = define(location, tableId, properties);
        String list = "%s/metadata/snap-%s-clone.avro".formatted(location, snapshotId);
        long rowIds = IcebergFailures.guard(list, () -> ManifestListAccess.write(
                defined.formatVersion(),
                new StorageFileIO(storage).newOutputFile(list),
                snapshotId,
                sequenceNumber(),
                defined.nextRowId(),
                manifests));
        Snapshot snapshot = ManifestListAccess.snapshot(defined, snapshotId, sequenceNumber(), summary(manifests), list, rowIds);
        ObjectNode table = toJson(IcebergFailures.guard(location, () ->
                TableMetadata.buildFrom(defined).setBranchSnapshot(snapshot, SnapshotRef.MAIN_BRANCH).build()));
        SourceGuards.addMissing(table, storage);
        return fromJson(table);
    }

    // In JSON, since the library's builder would give schemas, specs and orders new ids, and can't start the counters above the source's.
    private TableMetadata define(String location, String tableId, Map<String, String> properties)
    {
        TableMetadata original = source.table().metadata();
        Optional<TableMetadata> old = existing.map(IcebergTable::metadata);
        ObjectNode table = keepsHistory ? toJson(old.orElseThrow()) : JSON.createObjectNode();
        table.setAll(toJson(original).retain(TAKEN_FROM_SOURCE));
        List<Integer> ids = definitionIds();
        if (!original.sortOrdersById().containsKey(ids.get(2))) {
            table.withArrayProperty("sort-orders").addObject().put("order-id", ids.get(2)).putArray("fields");
        }
        table.put("table-uuid", tableId)
                .put("location", location)
                .put("last-updated-ms", System.currentTimeMillis())
                .put("last-sequence-number", old.map(TableMetadata::lastSequenceNumber).orElse(0L))
                .put("next-row-id", Math.max(original.nextRowId(), old.map(TableMetadata::nextRowId).orElse(0L)))
                .put("current-schema-id", ids.get(0))
                .put("default-spec-id", ids.get(1))
                .put("default-sort-order-id", ids.get(2))
                .set("properties", JSON.valueToTree(properties));
        old.filter(_ -> keepsHistory).ifPresent(earlier -> follow(table, earlier));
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

    /**
     * That of the new snapshot. Files keep their sequence numbers, so the clone's own start above the source's.
     */
    public long sequenceNumber()
    {
        long next = existing.map(old -> old.metadata().lastSequenceNumber()).orElse(0L) + 1;
        return source.table().metadata().formatVersion() == 1
                ? 0
                : Math.max(source.snapshot().map(Snapshot::sequenceNumber).orElse(0L), next);
    }

    private Map<String, String> summary(List<ManifestFile> manifests)
    {
        Map<String, String> summary = new LinkedHashMap<>();
        summary.put(SnapshotSummary.TOTAL_DATA_FILES_PROP, total(manifests, ManifestContent.DATA, ManifestFile::existingFilesCount));
        summary.put(SnapshotSummary.TOTAL_RECORDS_PROP, total(manifests, ManifestContent.DATA, ManifestFile::existingRowsCount));
        summary.put(SnapshotSummary.TOTAL_DELETE_FILES_PROP, total(manifests, ManifestContent.DELETES, ManifestFile::existingFilesCount));
        if (borrows) {
            summary.put(SourceGuards.BORROWS, "true");
        }
        Map<String, String> totals = source.snapshot().map(Snapshot::summary).orElse(Map.of());
        SOURCE_TOTALS.stream()
                .filter(key -> manifests.isEmpty() || totals.containsKey(key))
                .forEach(key -> summary.put(key, totals.getOrDefault(key, "0")));
        return summary;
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
