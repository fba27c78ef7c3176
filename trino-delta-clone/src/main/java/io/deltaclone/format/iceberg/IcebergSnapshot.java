package io.deltaclone.format.iceberg;

import org.apache.iceberg.BaseTable;
import org.apache.iceberg.ContentFile;
import org.apache.iceberg.DataFile;
import org.apache.iceberg.DeleteFile;
import org.apache.iceberg.FileScanTask;
import org.apache.iceberg.ManifestContent;
import org.apache.iceberg.ManifestFile;
import org.apache.iceberg.ManifestFiles;
import org.apache.iceberg.PartitionSpec;
import org.apache.iceberg.Schema;
import org.apache.iceberg.Snapshot;
import org.apache.iceberg.StaticTableOperations;
import org.apache.iceberg.TableScan;

import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;

import static com.google.common.util.concurrent.MoreExecutors.newDirectExecutorService;
import static java.util.Objects.requireNonNull;

/**
 * One state of an Iceberg table. Its streams read a manifest at a time, and must be closed.
 *
 * @param snapshot empty if nothing has been written yet
 */
public record IcebergSnapshot(IcebergTable table, Optional<Snapshot> snapshot, Schema schema)
{
    /**
     * The id of the state before the first snapshot.
     */
    public static final long NONE = -1;

    public long id()
    {
        return snapshot.map(Snapshot::snapshotId).orElse(NONE);
    }

    /**
     * Those with live files.
     */
    public List<ManifestFile> manifests()
    {
        return snapshot.map(found -> IcebergFailures.guard(table.metadata().metadataFileLocation(), () -> found.allManifests(table.io()))).orElse(List.of()).stream()
                .filter(manifest -> manifest.hasAddedFiles() || manifest.hasExistingFiles())
                .toList();
    }

    /**
     * Each data file with the delete files that apply to it. The library keeps the list of delete files on the heap meanwhile.
     */
    public Stream<FileScanTask> tasks(boolean withStatistics)
    {
        if (snapshot.isEmpty()) {
            return Stream.empty();
        }
        return IcebergFailures.stream(table.metadata().metadataFileLocation(), () -> {
            TableScan scan = new BaseTable(new StaticTableOperations(table.metadata(), table.io()), table.metadata().location(), _ -> {})
                    .newScan()
                    .useSnapshot(id())
                    .planWith(newDirectExecutorService());
            return (withStatistics ? scan.includeColumnStats() : scan).planFiles();
        });
    }

    /**
     * The live data and delete files.
     */
    public Stream<ContentFile<?>> files()
    {
        return manifests().stream().flatMap(this::files);
    }

    public Stream<ContentFile<?>> files(ManifestFile manifest)
    {
        return (manifest.content() == ManifestContent.DATA ? dataFiles(manifest) : deleteFiles(manifest)).map(file -> file);
    }

    public Stream<DataFile> dataFiles(ManifestFile manifest)
    {
        return IcebergFailures.stream(manifest.path(), () -> ManifestFiles.read(manifest, table.io(), specById(manifest)));
    }

    /**
     * With just their paths and sizes.
     */
    public Stream<DataFile> dataFilesWithoutStats(ManifestFile manifest)
    {
        return IcebergFailures.stream(manifest.path(), () -> ManifestFiles
                .read(manifest, table.io(), specById(manifest))
                .select(List.of(DataFile.FILE_PATH.name(), DataFile.FILE_SIZE.name())));
    }

    public Stream<DeleteFile> deleteFiles(ManifestFile manifest)
    {
        return IcebergFailures.stream(manifest.path(), () -> ManifestFiles.readDeleteManifest(manifest, table.io(), specById(manifest)));
    }

    private Map<Integer, PartitionSpec> specById(ManifestFile manifest)
    {
        return Map.of(manifest.partitionSpecId(), spec(manifest));
    }

    /**
     * Bound to the newest schema that has its columns: the values of a dropped column still say which deletes apply to a file.
     */
    public PartitionSpec spec(ManifestFile manifest)
    {
        return IcebergFailures.guard(manifest.path(), () -> {
            PartitionSpec spec = requireNonNull(table.metadata().spec(manifest.partitionSpecId()), "its partition spec is unknown");
            return Stream.concat(Stream.of(spec.schema()), table.metadata().schemas().reversed().stream())
                    .filter(candidate -> spec.fields().stream().allMatch(field -> candidate.findField(field.sourceId()) != null))
                    .findFirst()
                    .map(candidate -> candidate == spec.schema() ? spec : spec.toUnbound().bind(candidate))
                    .orElse(spec);
        });
    }
}
