package io.deltaclone.operation.clone.iceberg;

import io.deltaclone.format.iceberg.CopiedFiles;
import io.deltaclone.format.iceberg.IcebergFailures;
import io.deltaclone.format.iceberg.IcebergSnapshot;
import io.deltaclone.format.iceberg.IcebergTable;
import io.deltaclone.format.parquet.ParquetFiles;
import io.deltaclone.job.copy.Copier;
import io.deltaclone.job.copy.FileWork;
import io.deltaclone.job.copy.Transfer;
import io.deltaclone.job.progress.Operation;
import io.deltaclone.job.progress.Operation.Phase;
import io.deltaclone.operation.clone.CloneMode;
import io.deltaclone.protect.EntryFolder;
import io.deltaclone.storage.Storage;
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
{
    private final IcebergClonePlan plan;
    private final IcebergSnapshot source;
    private final Storage storage;
    private final Optional<CopiedFiles> copies;
    private final FileWork fileWork;
    private final Operation operation;
    private final long snapshotId;

    CloneManifests(IcebergClonePlan plan, Storage storage, long snapshotId, ParquetFiles parquet, FileWork fileWork, Operation operation)
    {
        this.plan = plan;
        this.source = plan.source().snapshot();
        this.storage = storage;
        this.copies = plan.kind().borrows() ? Optional.empty() : Optional.of(new CopiedFiles(source.table(), parquet, storage, plan.table().location(), plan.existing()));
        this.fileWork = fileWork;
        this.operation = operation;
        this.snapshotId = snapshotId;
    }

    List<ManifestFile> write()
    {
        List<ManifestFile> originals = source.manifests();
        Map<String, ManifestFile> own = new ConcurrentHashMap<>(reusable());
        List<ManifestFile> toWrite = originals.stream().filter(manifest -> !own.containsKey(prefix(manifest))).toList();
        copies.ifPresent(files -> copy(files, toWrite));
        // Rewriting a manifest's deletes is itself spread over the threads
        Predicate<ManifestFile> rewrites = manifest -> copies.isPresent() && manifest.content() == ManifestContent.DELETES;
        toWrite.stream().filter(rewrites).forEach(manifest -> own.put(prefix(manifest), write(manifest)));
        operation.enter(Phase.COMMITTING);
        fileWork.forEach(toWrite.stream().filter(rewrites.negate()), operation::checkCancelled, manifest -> own.put(prefix(manifest), write(manifest)));
        return originals.stream().map(manifest -> requireNonNull(own.get(prefix(manifest)))).toList();
    }

    // A replace is how a deep clone that has lost files is mended, so it looks at each.
    private Map<String, ManifestFile> reusable()
    {
        return plan.existing()
                .filter(table -> plan.metadata().keepsHistory() && table.metadata().formatVersion() == source.table().metadata().formatVersion())
                .filter(_ -> copies.isEmpty() || plan.mode() == CloneMode.REFRESH)
                .map(table -> table.current().manifests())
                .orElse(List.of()).stream()
                .collect(Collectors.toMap(manifest -> manifest.path().substring(0, manifest.path().lastIndexOf('-') + 1), manifest -> manifest, (first, _) -> first));
    }

    private String prefix(ManifestFile original)
    {
        return "%s/metadata/clone-%s-".formatted(plan.table().location(), EntryFolder.keyOf(original.path(), String.valueOf(original.firstRowId()), plan.kind().label()));
    }

    private void copy(CopiedFiles files, List<ManifestFile> manifests)
    {
        FileTotals totals = FileTotals.NONE;
        try (Stream<ContentFile<?>> all = manifests.stream().flatMap(source::files)) {
            totals = all.map(file -> new FileTotals(1, checkedSize(file))).reduce(totals, FileTotals::plus);
        }
        operation.expect(totals);
        operation.enter(Phase.COPYING);
        try (Stream<ContentFile<?>> all = manifests.stream().flatMap(source::files)) {
            fileWork.forEach(all.filter(file -> !CopiedFiles.isRewritten(file)), operation::checkCancelled, file -> {
                Transfer transfer = new Transfer(source.table().resolve(file.location()), files.copyOf(file.location()), OptionalLong.of(file.fileSizeInBytes()), Optional.empty(), Optional.empty());
                new Copier(source.table().storage(), storage, Optional.of(files.reusableSince(transfer.to())).filter(_ -> plan.adopted())).run(transfer).ifPresent(operation::copied);
                operation.placed(file.fileSizeInBytes());
            });
        }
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
