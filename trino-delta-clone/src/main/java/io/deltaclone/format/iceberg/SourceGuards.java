package io.deltaclone.format.iceberg;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import com.google.common.collect.ImmutableList;
import io.deltaclone.storage.Storage;
import io.deltaclone.storage.StoragePath;
import org.apache.iceberg.Snapshot;
import org.apache.iceberg.TableMetadata;
import org.apache.iceberg.TableProperties;

import java.util.Optional;
import java.util.concurrent.ThreadLocalRandom;

/**
 * Keeps a shallow Iceberg clone from deleting the files that it has borrowed, even once {@code gc.enabled=false} is gone, as it is after
 * Trino's CREATE OR REPLACE. Snapshots and tags outlive that, so each snapshot that borrows gets a tagged twin, its guard. The tag keeps
 * the files from snapshot expiry. And the guard names an encryption key that does not exist: Iceberg's library opens every snapshot
 * before a DROP deletes the first data file, fails on this one, and leaves the engine to delete the table's folder alone.
 */
public final class SourceGuards
{
    static final String BORROWS = "clone.borrows";

    private static final String TAG_PREFIX = "clone_guard_";
    private static final String NO_SUCH_KEY = "clone-guard";

    private SourceGuards() {}

    public static boolean isGuardTag(String reference)
    {
        return reference.startsWith(TAG_PREFIX);
    }

    static long guardedBy(String guardTag)
    {
        return Long.parseLong(guardTag.substring(TAG_PREFIX.length()));
    }

    /**
     * Whether the table's own property no longer tells engines to leave its borrowed files alone.
     */
    public static boolean endangersLenders(TableMetadata clone)
    {
        return collectsGarbage(clone) && hasBorrowed(clone);
    }

    static boolean isGuard(Snapshot snapshot)
    {
        return NO_SUCH_KEY.equals(snapshot.keyId());
    }

    /**
     * The metadata with all that guards the lenders in place again; empty if nothing is missing.
     */
    public static Optional<TableMetadata> restored(IcebergTable table)
    {
        TableMetadata clone = table.metadata();
        ObjectNode before = CloneMetadata.toJson(clone);
        ObjectNode after = before.deepCopy();
        addMissing(after, table.storage());
        if (endangersLenders(clone)) {
            after.withObjectProperty("properties").put(TableProperties.GC_ENABLED, "false");
        }
        if (after.equals(before)) {
            return Optional.empty();
        }
        CloneMetadata.follow(after, clone);
        return Optional.of(CloneMetadata.fromJson(after));
    }

    static void addMissing(ObjectNode table, Storage storage)
    {
        ArrayNode snapshots = table.withArrayProperty("snapshots");
        for (JsonNode snapshot : ImmutableList.copyOf(snapshots)) {
            String tag = TAG_PREFIX + snapshot.path("snapshot-id").asLong();
            if (snapshot.path("summary").has(BORROWS) && !snapshot.has("key-id") && !table.path("refs").has(tag)) {
                long id = ThreadLocalRandom.current().nextLong(1, Long.MAX_VALUE);
                // A moment older, so that whoever takes the newest of the snapshots gets the real one
                snapshots.insert(0, ((ObjectNode) snapshot).deepCopy()
                        .put("snapshot-id", id)
                        .put("timestamp-ms", snapshot.path("timestamp-ms").asLong() - 1)
                        .put("manifest-list", copyManifestList(storage, snapshot.path("manifest-list").asText(), id))
                        .put("key-id", NO_SUCH_KEY));
                table.withObjectProperty("refs").putObject(tag)
                        .put("snapshot-id", id)
                        .put("type", "tag")
                        .put("max-ref-age-ms", Long.MAX_VALUE);
            }
        }
    }

    // Expiry deletes a snapshot's list without asking whether another names it.
    private static String copyManifestList(Storage storage, String list, long guardId)
    {
        return IcebergFailures.guard(list, () -> {
            StoragePath original = storage.locate(list);
            StoragePath copy = original.parent().child("snap-%s-clone.avro".formatted(guardId));
            storage.copy(storage, original, storage.inputFile(original).length(), copy);
            return copy.toString();
        });
    }

    static boolean collectsGarbage(TableMetadata table)
    {
        return table.propertyAsBoolean(TableProperties.GC_ENABLED, TableProperties.GC_ENABLED_DEFAULT);
    }

    public static boolean hasBorrowed(TableMetadata table)
    {
        return table.snapshots().stream().anyMatch(snapshot -> snapshot.summary() != null && snapshot.summary().containsKey(BORROWS));
    }
}
