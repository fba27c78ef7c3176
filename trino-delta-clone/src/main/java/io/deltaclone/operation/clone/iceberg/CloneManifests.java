package io.deltaclone.operation.clone.iceberg;

import io.deltaclone.catalog.OpenIcebergTable;
import io.deltaclone.format.iceberg.CopiedFiles;
import io.deltaclone.format.iceberg.IcebergFailures;
import io.deltaclone.format.iceberg.IcebergSnapshot;
import io.deltaclone.format.iceberg.IcebergTable;
import io.deltaclone.format.parquet.ParquetFiles;
import io.deltaclone.job.copy.FileWork;
import io.deltaclone.job.copy.SourceListing;
import io.deltaclone.job.copy.Task;
import io.deltaclone.job.copy.Tasks;
import io.deltaclone.job.copy.Transfer;
import io.deltaclone.job.progress.Operation;
import io.deltaclone.operation.clone.CloneDecision;
import io.deltaclone.operation.clone.CloneMode;
import io.deltaclone.protect.entry.Keys;
import io.deltaclone.storage.Storage;
import io.deltaclone.storage.StoragePath;
import io.deltaclone.table.file.FileTotals;
import org.apache.iceberg.ContentFile;
import org.apache.iceberg.DataFile;
import org.apache.iceberg.DeleteFile;
import org.apache.iceberg.FileFormat;
import org.apache.iceberg.ManifestContent;
import org.apache.iceberg.ManifestFile;
import org.apache.iceberg.ManifestFiles;
import org.apache.iceberg.ManifestWriter;
import org.apache.iceberg.PartitionSpec;
import org.apache.iceberg.io.OutputFile;

import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.function.UnaryOperator;
import java.util.stream.Collectors;
import java.util.stream.Stream;

import static java.util.Objects.requireNonNull;

/**
 * Gives an Iceberg clone a manifest of its own for each of its source's, since a DROP deletes manifests whatever gc.enabled says.
 * Every entry is "existing": some ways of expiring a snapshot delete the files that it added or removed, and a refresh may bring a name back.
 */
final class CloneManifests
        implements IcebergContent.Manifests
{
    private final CloneDecision<OpenIcebergTable> decision;
    private final boolean keepsHistory;
    private final IcebergSnapshot source;
    private final Storage storage;
    private final Optional<CopiedFiles> copies;
    private final FileWork fileWork;
    private final Operation operation;
    private final long snapshotId;

    CloneManifests(
            CloneDecision<OpenIcebergTable> decision,
            IcebergSnapshot source,
            boolean keepsHistory,
            Storage storage,
            ParquetFiles parquet,
            FileWork fileWork,
            Operation operation)
    {
        this.decision = decision;
        this.source = source;
        this.keepsHistory = keepsHistory;
        this.storage = storage;
        Optional<IcebergTable> existing = decision.existing().map(OpenIcebergTable::table);
        this.copies = decision.kind().borrows()
                ? Optional.empty()
                : Optional.of(new CopiedFiles(source.table(), parquet, storage, decision.table().location(), existing));
        this.fileWork = fileWork;
        this.operation = operation;
        this.snapshotId = decision.lineage().baseVersion();
    }

    /**
     * The files of a deep clone's new manifests that are copied as they are.
     */
    @Override
    public Optional<Tasks> copies()
    {
        return copies.map(files -> {
            List<ManifestFile> manifests = toWrite(reusable());
            try (Stream<ContentFile<?>> all = manifests.stream().flatMap(source::files)) {
                operation.expect(all.map(file -> new FileTotals(1, checkedSize(file))).reduce(FileTotals.NONE, FileTotals::plus));
            }
            return new Tasks(source.table().storage(), storage, SourceListing.NONE, () -> manifests.stream().flatMap(source::files)
                    .filter(file -> !CopiedFiles.isRewritten(file))
                    .map(file -> task(files, file)));
        });
    }

    private Task task(CopiedFiles files, ContentFile<?> file)
    {
        StoragePath copy = files.copyOf(file.location());
        long size = file.fileSizeInBytes();
        StoragePath original = source.table().resolve(file.location());
        Transfer transfer = new Transfer(original, copy, OptionalLong.of(size), Optional.empty(), Optional.empty());
        return new Task(size, List.of(transfer), Optional.of(files.reusableSince(copy)).filter(_ -> decision.adopted()), List.of());
    }

    private List<ManifestFile> toWrite(Map<String, ManifestFile> own)
    {
        return source.manifests().stream().filter(manifest -> !own.containsKey(prefix(manifest))).toList();
    }

    @Override
    public List<ManifestFile> write()
    {
        List<ManifestFile> originals = source.manifests();
        Map<String, ManifestFile> own = new ConcurrentHashMap<>(reusable());
        List<ManifestFile> toWrite = toWrite(own);
        // Rewriting a manifest's deletes is itself spread over the threads
        Predicate<ManifestFile> rewrites = manifest -> copies.isPresent() && manifest.content() == ManifestContent.DELETES;
        toWrite.stream().filter(rewrites).forEach(manifest -> own.put(prefix(manifest), write(manifest)));
        fileWork.forEach(toWrite.stream().filter(rewrites.negate()), operation::checkCancelled, manifest -> own.put(prefix(manifest), write(manifest)));
        return originals.stream().map(manifest -> requireNonNull(own.get(prefix(manifest)))).toList();
    }

    // A replace is how a deep clone that has lost files is mended, so it looks at each.
    private Map<String, ManifestFile> reusable()
    {
        return decision.existing().map(OpenIcebergTable::table)
                .filter(table -> keepsHistory && table.metadata().formatVersion() == source.table().metadata().formatVersion())
                .filter(_ -> copies.isEmpty() || decision.mode() == CloneMode.REFRESH)
                .map(table -> table.current().manifests())
                .orElse(List.of()).stream()
                .collect(Collectors.toMap(manifest -> manifest.path().substring(0, manifest.path().lastIndexOf('-') + 1), manifest -> manifest, (first, _) -> first));
    }

    private String prefix(ManifestFile original)
    {
        String key = Keys.of(original.path(), String.valueOf(original.firstRowId()), decision.kind().label());
        return "%s/metadata/clone-%s-".formatted(decision.table().location(), key);
    }

    private long checkedSize(ContentFile<?> file)
    {
        if (CopiedFiles.isRewritten(file) && file.format() != FileFormat.PARQUET && file.format() != FileFormat.PUFFIN) {
            throw source.table().unsupported("has position deletes in %s, such as %s, and a deep clone can rewrite only those in Parquet. Apply them with ALTER TABLE EXECUTE optimize, or use shallow_clone"
                    .formatted(file.format(), file.location()));
        }
        return file.fileSizeInBytes();
    }

    private ManifestFile write(ManifestFile original)
    {
        PartitionSpec spec = source.spec(original);
        int formatVersion = source.table().metadata().formatVersion();
        OutputFile output = new IcebergTable(storage, source.table().metadata()).io().newOutputFile(prefix(original) + snapshotId + ".avro");
        if (original.content() == ManifestContent.DATA) {
            try (Stream<DataFile> files = source.dataFiles(original)) {
                return write(output, ManifestFiles.write(formatVersion, spec, output, snapshotId), files, file -> copies.map(own -> own.entryFor(spec, file)).orElse(file));
            }
        }
        Map<String, DeleteFile> rewritten = new ConcurrentHashMap<>();
        Function<DeleteFile, String> key = file -> file.location() + "@" + file.contentOffset();
        copies.ifPresent(own -> {
            try (Stream<DeleteFile> files = source.deleteFiles(original)) {
                fileWork.forEach(files, operation::checkCancelled, file -> {
                    rewritten.put(key.apply(file), own.entryFor(spec, file));
                    if (CopiedFiles.isRewritten(file)) {
                        operation.placed(file.fileSizeInBytes());
                    }
                });
            }
        });
        try (Stream<DeleteFile> files = source.deleteFiles(original)) {
            return write(output, ManifestFiles.writeDeleteManifest(formatVersion, spec, output, snapshotId), files, file -> rewritten.getOrDefault(key.apply(file), file));
        }
    }

    private <F extends ContentFile<F>> ManifestFile write(OutputFile output, ManifestWriter<F> writer, Stream<F> files, UnaryOperator<F> placed)
    {
        return IcebergFailures.guard(output.location(), () -> {
            try (writer) {
                files.forEach(file -> {
                    if (copies.isEmpty()) {
                        storage.checkAllowed(source.table().resolve(file.location()));
                    }
                    writer.existing(placed.apply(file), snapshotId, file.dataSequenceNumber(), file.fileSequenceNumber());
                });
            }
            return writer.toManifestFile();
        });
    }
}
