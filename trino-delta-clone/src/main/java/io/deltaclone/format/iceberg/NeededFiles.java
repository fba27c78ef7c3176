package io.deltaclone.format.iceberg;

import com.google.common.collect.Iterables;
import com.google.common.collect.Maps;
import com.google.common.primitives.Longs;
import io.deltaclone.storage.Storage;
import io.deltaclone.storage.StoragePath;
import io.deltaclone.table.file.StoredFiles;
import io.trino.spi.TrinoException;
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
import java.util.function.Predicate;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;

import static io.deltaclone.error.DeltaCloneErrorCode.DELTA_CLONE_BAD_ICEBERG_METADATA;
import static java.nio.charset.StandardCharsets.UTF_8;

/**
 * Tells from an Iceberg clone's folder alone which files it needs, since a cleanup can't ask the clone's catalog. As for a Delta clone,
 * those are the files that it has now, and those that it has given up within its retention.
 */
public final class NeededFiles
{
    // Outside the metadata folder: a catalog's purge leaves it behind, and there it would pass for a table
    private static final String RECEIPT = "_clone_committed";
    private static final Pattern RECEIPT_TEXT = Pattern.compile("(\\d+) (\\d+)");
    private static final int MAX_RECEIPT_BYTES = 64;

    /**
     * A commit that the clone's catalog has taken.
     */
    private record Receipt(long snapshotId, long millis)
    {
        // Either sign alone may mislead: snapshots expire, and clocks differ.
        boolean supersedes(IcebergTable table)
        {
            return table.metadata().snapshot(snapshotId) == null && table.metadata().lastUpdatedMillis() < millis;
        }
    }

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
    public static void confirm(Storage storage, StoragePath clone, TableMetadata committed)
    {
        StoragePath receipt = clone.child(RECEIPT);
        IcebergFailures.guard(receipt, () -> {
            try (OutputStream output = new StorageFileIO(storage).newOutputFile(receipt.toString()).createOrOverwrite()) {
                output.write((committed.currentSnapshot().snapshotId() + " " + committed.lastUpdatedMillis()).getBytes(UTF_8));
            }
            return receipt;
        });
    }

    private static Optional<Receipt> receiptIn(Storage storage, StoragePath clone)
    {
        try (InputStream input = storage.inputFile(clone.child(RECEIPT)).newStream()) {
            return Optional.of(RECEIPT_TEXT.matcher(new String(input.readNBytes(MAX_RECEIPT_BYTES), UTF_8)))
                    .filter(Matcher::matches)
                    .map(text -> new Receipt(Long.parseLong(text.group(1)), Long.parseLong(text.group(2))));
        }
        catch (IOException | NumberFormatException _) {
            // Without it a cleanup allows for the state before the latest
            return Optional.empty();
        }
    }

    // The latest file may be one that its writer never committed. It then follows the current one.
    private static List<IcebergTable> mayBeCurrent(Storage storage, StoragePath clone)
    {
        // Before the listing, which then has the receipt's commit
        Optional<Receipt> receipt = receiptIn(storage, clone);
        Predicate<IcebergTable> isSuperseded = table -> receipt.filter(known -> known.supersedes(table)).isPresent();
        List<IcebergTable> tables = new ArrayList<>();
        for (List<StoragePath> generation : Iterables.limit(MetadataFiles.newestFirst(storage, MetadataFiles.folderOf(clone)), 2)) {
            boolean isLatest = tables.isEmpty();
            generation.stream().map(file -> IcebergTable.read(storage, file.toString()))
                    .filter(table -> isLatest || !isSuperseded.test(table))
                    .forEach(tables::add);
        }
        if (!tables.isEmpty() && tables.stream().allMatch(isSuperseded)) {
            throw new TrinoException(DELTA_CLONE_BAD_ICEBERG_METADATA, "the latest metadata in its folder is older than its last "
                    + "refresh. Its catalog keeps the metadata elsewhere, or it was registered from an earlier file. Replace it by "
                    + "a deep_clone, and call maintain_clones");
        }
        return tables;
    }

    private static Stream<Snapshot> neededSnapshots(TableMetadata table)
    {
        // Any engine may set the property to any text. In doubt every snapshot counts
        Long age = Longs.tryParse(
                table.property(TableProperties.MAX_SNAPSHOT_AGE_MS, Long.toString(TableProperties.MAX_SNAPSHOT_AGE_MS_DEFAULT)));
        long cutoff = age == null ? 0 : System.currentTimeMillis() - age;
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
