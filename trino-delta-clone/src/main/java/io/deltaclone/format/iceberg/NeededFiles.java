package io.deltaclone.format.iceberg;

import com.google.common.collect.Iterables;
import com.google.common.collect.Maps;
import io.deltaclone.storage.Storage;
import io.deltaclone.storage.StoragePath;
import io.deltaclone.table.file.StoredFiles;
import org.apache.iceberg.HistoryEntry;
import org.apache.iceberg.ManifestContent;
import org.apache.iceberg.Snapshot;
import org.apache.iceberg.TableMetadata;
import org.apache.iceberg.TableProperties;

import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;

import static java.nio.charset.StandardCharsets.UTF_8;

/**
 * Tells from an Iceberg clone's folder alone which files it needs, since a cleanup can't ask the clone's catalog. As for a Delta clone,
 * those are the files that it has now, and those that it has given up within its retention.
 */
public final class NeededFiles
{
    // Outside the metadata folder: a catalog's purge leaves it behind, and there it would pass for a table
    private static final String RECEIPT = "_clone_committed";

    private NeededFiles() {}

    /**
     * Empty if the folder holds no table. The stream must be closed, and may repeat files.
     */
    public static Optional<Stream<StoragePath>> of(Storage storage, StoragePath clone)
    {
        List<IcebergTable> candidates = mayBeCurrent(storage, clone);
        Set<String> lists = new HashSet<>();
        Set<String> manifests = new HashSet<>();
        return Optional.of(candidates).filter(tables -> !tables.isEmpty()).map(tables -> tables.stream()
                .flatMap(table -> neededSnapshots(table.metadata())
                        .filter(snapshot -> lists.add(snapshot.manifestListLocation()))
                        // Only a commit that has succeeded expires snapshots
                        .filter(snapshot -> table.equals(tables.getFirst())
                                || StoredFiles.exists(storage, table.resolve(snapshot.manifestListLocation())))
                        .map(snapshot -> table.atSnapshot(snapshot.snapshotId())))
                .flatMap(snapshot -> snapshot.manifests().stream()
                        .filter(manifest -> manifests.add(manifest.path()))
                        .flatMap(manifest -> manifest.content() == ManifestContent.DATA
                                ? snapshot.dataFilesWithoutStats(manifest)
                                : snapshot.files(manifest))
                        .map(file -> storage.locate(file.location()))));
    }

    /**
     * Leaves word in the folder that the catalog has taken the snapshot, so that cleanups need not allow for the state before it.
     */
    public static void confirm(Storage storage, StoragePath clone, long snapshotId)
    {
        StoragePath receipt = clone.child(RECEIPT);
        IcebergFailures.guard(receipt, () -> {
            try (OutputStream output = new StorageFileIO(storage).newOutputFile(receipt.toString()).createOrOverwrite()) {
                output.write(Long.toString(snapshotId).getBytes(UTF_8));
            }
            return receipt;
        });
    }

    private static boolean isConfirmed(Storage storage, StoragePath clone, long snapshotId)
    {
        try (InputStream input = storage.inputFile(clone.child(RECEIPT)).newStream()) {
            return new String(input.readNBytes(Long.SIZE), UTF_8).equals(Long.toString(snapshotId));
        }
        catch (IOException _) {
            // Without it a cleanup only keeps more
            return false;
        }
    }

    // The latest file may be one that its writer never committed. It then follows the current one.
    private static List<IcebergTable> mayBeCurrent(Storage storage, StoragePath clone)
    {
        List<List<StoragePath>> generations = MetadataFiles.newestFirst(storage, MetadataFiles.folderOf(clone));
        List<IcebergTable> tables = new ArrayList<>();
        for (List<StoragePath> generation : Iterables.limit(generations, 2)) {
            if (tables.stream().noneMatch(table -> isConfirmed(storage, clone, table.current().id()))) {
                generation.forEach(file -> tables.add(IcebergTable.read(storage, file.toString())));
            }
        }
        return tables;
    }

    private static Stream<Snapshot> neededSnapshots(TableMetadata table)
    {
        long age = table.propertyAsLong(TableProperties.MAX_SNAPSHOT_AGE_MS, TableProperties.MAX_SNAPSHOT_AGE_MS_DEFAULT);
        long cutoff = System.currentTimeMillis() - age;
        Set<Long> needed = new HashSet<>();
        Maps.filterKeys(table.refs(), name -> !SourceGuards.isGuardTag(name)).values().forEach(ref -> needed.add(ref.snapshotId()));
        List<HistoryEntry> log = table.snapshotLog();
        for (int index = 1; index < log.size(); index++) {
            if (log.get(index).timestampMillis() > cutoff) {
                needed.add(log.get(index - 1).snapshotId());
            }
        }
        return table.snapshots().stream()
                .filter(snapshot -> !SourceGuards.isGuard(snapshot))
                .filter(snapshot -> needed.contains(snapshot.snapshotId()) || snapshot.timestampMillis() > cutoff);
    }
}
