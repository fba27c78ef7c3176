package io.deltaclone.operation.clone.iceberg;

import io.deltaclone.catalog.OpenIcebergTable;
import io.deltaclone.format.iceberg.CloneMetadata;
import io.deltaclone.format.iceberg.CopiedFiles;
import io.deltaclone.format.iceberg.IcebergColumns;
import io.deltaclone.format.iceberg.IcebergFailures;
import io.deltaclone.format.iceberg.IcebergSnapshot;
import io.deltaclone.job.copy.SourceListing;
import io.deltaclone.job.copy.Task;
import io.deltaclone.job.copy.Tasks;
import io.deltaclone.job.copy.Transfer;
import io.deltaclone.job.progress.Operation;
import io.deltaclone.operation.clone.CloneDecision;
import io.deltaclone.operation.source.CloneFolder;
import io.deltaclone.operation.source.FileRewriter;
import io.deltaclone.protect.entry.Loan;
import io.deltaclone.storage.StoragePath;
import io.deltaclone.storage.StoredFile;
import io.deltaclone.table.action.AddFile;
import io.deltaclone.table.file.FileQuery;
import io.deltaclone.table.file.FileStamp;
import io.deltaclone.table.file.FileTotals;
import io.deltaclone.table.file.Lenders;
import org.apache.iceberg.ContentFile;
import org.apache.iceberg.DataFile;
import org.apache.iceberg.DataFiles;
import org.apache.iceberg.DeleteFile;
import org.apache.iceberg.FileFormat;
import org.apache.iceberg.ManifestFile;
import org.apache.iceberg.ManifestFiles;
import org.apache.iceberg.ManifestWriter;
import org.apache.iceberg.PartitionSpec;
import org.apache.iceberg.TableProperties;
import org.apache.iceberg.io.OutputFile;

import java.time.Instant;
import java.util.IntSummaryStatistics;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ConcurrentSkipListMap;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Function;
import java.util.stream.Stream;

import static java.util.Objects.requireNonNullElse;

/**
 * The copies, vectors and manifests that make an Iceberg clone equal its Delta source. As in {@link CloneManifests}, every entry is
 * "existing".
 */
final class DeltaManifests
        implements IcebergContent.Manifests
{
    // The default, gzip, would take longer than all the rest
    private static final Map<String, String> CODEC = Map.of(TableProperties.AVRO_COMPRESSION, "snappy");

    private final Conversion conversion;
    private final DeltaEntries entries;
    private final Operation operation;
    private final PartitionSpec spec;
    private final long sequenceNumber;
    private final ManifestChanges changes;
    private final FileGroups groups;
    private final Lenders lenders;
    private final CopiedFiles copies;
    private final AtomicInteger numbers = new AtomicInteger();
    private FileTotals transferred = FileTotals.NONE;

    private DeltaManifests(Conversion conversion, long sequenceNumber, ManifestChanges changes, FileGroups groups)
    {
        CloneDecision<OpenIcebergTable> decision = conversion.decision();
        this.conversion = conversion;
        this.entries = conversion.entries();
        this.operation = conversion.operation();
        this.spec = conversion.definition().metadata().spec();
        this.sequenceNumber = sequenceNumber;
        this.changes = changes;
        this.groups = groups;
        this.lenders = new Lenders(conversion.storage(), conversion.folder(), Loan.lenders(decision.origin().folders()));
        this.copies = new CopiedFiles(
                conversion.target(),
                conversion.services().parquet(),
                conversion.storage(),
                conversion.folder(),
                decision.existing().map(OpenIcebergTable::table));
    }

    static DeltaManifests begin(Conversion conversion, CloneMetadata metadata)
    {
        FileTotals totals = conversion.source().totals();
        ManifestChanges changes = ManifestChanges.of(conversion, metadata.keepsHistory(), totals);
        conversion.operation().cloning(totals);
        conversion.operation().expect(changes.addedTotals());

        FileSurvey survey = new FileSurvey(conversion, changes.addedTotals().files());
        FileGroups.Planner planner = new FileGroups.Planner(conversion.entries(), conversion.definition().metadata().spec());
        try (Stream<AddFile> files = changes.added().apply(FileQuery.WITHOUT_STATS)) {
            survey.sample(files, planner::see);
        }
        DeltaManifests manifests = new DeltaManifests(conversion, metadata.sequenceNumber(), changes, planner.groups());
        try (Stream<AddFile> files = changes.added().apply(FileQuery.ALL)) {
            survey.list(files, manifests::admit);
            return manifests;
        }
        catch (RuntimeException e) {
            manifests.groups.close();
            throw e;
        }
    }

    private void admit(ListedFile file)
    {
        if (conversion.decision().kind().borrows() && !file.misread()) {
            if (file.stamp().isPresent() && FileStamp.appliesTo(file.path())) {
                throw IcebergColumns.lacking(
                        conversion.source().root(),
                        "a way to notice that a file is overwritten in place, as %s may be".formatted(file.path()),
                        "Use deep_clone");
            }
            conversion.source().storage().checkAllowed(file.path());
            conversion.storage().checkAllowed(file.path());
            synchronized (lenders) {
                lenders.lenderOf(file.path());
            }
        }
        groups.add(file);
    }

    @Override
    public Set<StoragePath> lenders()
    {
        return lenders.folders();
    }

    @Override
    public Optional<Tasks> copies()
    {
        if (conversion.decision().kind().borrows()) {
            return Optional.empty();
        }
        SourceListing listing = SourceListing.of(conversion.source(), conversion.folder(), changes.addedTotals().files());
        return Optional.of(new Tasks(conversion.source().storage(), conversion.storage(), listing, () -> groups.stream()
                .flatMap(FileGroups.Group::files)
                .filter(file -> !file.misread())
                .map(this::task)));
    }

    private Task task(ListedFile file)
    {
        StoragePath copy = entries.location(file);
        transferred = transferred.plusFile(file.size());
        Transfer transfer = new Transfer(file.path(), copy, OptionalLong.of(file.size()), file.stamp(), Optional.empty());
        Optional<Instant> reusableSince = conversion.decision().adopted() ? Optional.of(copies.reusableSince(copy)) : Optional.empty();
        return new Task(file.size(), List.of(transfer), reusableSince, List.of());
    }

    /**
     * A group of files, once all that its manifests name is in place.
     */
    private record Placed(int number, FileGroups.Group group, Map<StoragePath, Long> rewrittenSizes, List<DeleteFile> vectors) {}

    @Override
    public List<ManifestFile> write()
    {
        Map<Integer, List<ManifestFile>> written = new ConcurrentSkipListMap<>();
        conversion.forEach(changes.reworked().stream().map(pairs -> Map.entry(numbers.getAndIncrement(), pairs)), numbered ->
                written.put(numbered.getKey(), rework(numbered.getKey(), numbered.getValue())));
        DeltaMetrics metrics = new DeltaMetrics(conversion.source().definition(), entries.dataColumns(), conversion.definition());
        // Placing a group is itself spread over the threads
        try (groups) {
            conversion.forEach(groups.stream().map(this::place), placed -> written.put(placed.number(), write(placed, metrics)));
        }
        operation.changed(changes.addedTotals(), changes.removedTotals());
        operation.transferred(transferred);
        return Stream.concat(changes.kept().stream().flatMap(ManifestPair::manifests), written.values().stream().flatMap(List::stream))
                .toList();
    }

    private Placed place(FileGroups.Group group)
    {
        int number = numbers.getAndIncrement();
        if (!group.needsWriting()) {
            return new Placed(number, group, Map.of(), List.of());
        }
        Map<StoragePath, Long> sizes = new ConcurrentHashMap<>();
        conversion.forEach(group.files().filter(ListedFile::misread), file -> sizes.put(file.path(), rewrite(file)));
        transferred = sizes.values().stream().reduce(transferred, FileTotals::plusFile, FileTotals::plus);
        StoragePath puffin = entries.dataFolder().child("clone-" + number + "-" + conversion.snapshotId() + ".puffin");
        List<ListedFile> withVectors = group.files().filter(file -> file.vector().isPresent()).toList();
        return new Placed(number, group, sizes, VectorFile.write(conversion, puffin, withVectors));
    }

    private long rewrite(ListedFile file)
    {
        long size = copies.findReusable(entries.location(file)).map(StoredFile::size).orElseGet(() -> {
            CloneFolder folder = new CloneFolder(conversion.storage(), entries.dataFolder(), Optional.empty(), operation::checkCancelled);
            long made = new FileRewriter(conversion.services().parquet(), conversion.source(), folder).write(entries.rewrite(file));
            operation.copied(made);
            return made;
        });
        operation.placed(file.size());
        return size;
    }

    private List<ManifestFile> write(Placed placed, DeltaMetrics metrics)
    {
        IntSummaryStatistics hashes = placed.group().hashes();
        DataFiles.Builder entry = DataFiles.builder(spec).withFormat(FileFormat.PARQUET);
        Stream<DataFile> files = placed.group().files().map(file -> entry.withPath(entries.location(file).toString())
                .withFileSizeInBytes(placed.rewrittenSizes().getOrDefault(file.path(), file.size()))
                .withPartition(entries.partition(file.partition()))
                .withMetrics(metrics.of(file))
                .build());
        return write(placed.number(), hashes.getMin(), hashes.getMax(), files, placed.vectors());
    }

    private List<ManifestFile> rework(int number, List<ManifestPair> pairs)
    {
        IcebergSnapshot clone = conversion.target().current();
        List<DeleteFile> vectors = pairs.stream().flatMap(pair -> pair.deletes().stream()).flatMap(clone::deleteFiles)
                .filter(vector -> !changes.leaving().contains(vector.referencedDataFile()))
                .toList();
        return write(
                number,
                pairs.stream().mapToInt(ManifestPair::leastHash).min().orElseThrow(),
                pairs.stream().mapToInt(ManifestPair::greatestHash).max().orElseThrow(),
                pairs.stream().map(ManifestPair::data).flatMap(clone::dataFiles)
                        .filter(file -> !changes.leaving().contains(file.location())),
                vectors);
    }

    private List<ManifestFile> write(int number, int leastHash, int greatestHash, Stream<DataFile> files, List<DeleteFile> vectors)
    {
        int version = conversion.definition().metadata().formatVersion();
        long snapshotId = conversion.snapshotId();
        String stem = ManifestPair.stem(conversion.folder(), leastHash, greatestHash, number, snapshotId);
        ManifestFile data = write(stem + ManifestPair.DATA, files, output -> ManifestFiles.write(version, spec, output, snapshotId, CODEC));
        if (vectors.isEmpty()) {
            return List.of(data);
        }
        return List.of(data, write(stem + ManifestPair.DELETES, vectors.stream(), output ->
                ManifestFiles.writeDeleteManifest(version, spec, output, snapshotId)));
    }

    private <F extends ContentFile<F>> ManifestFile write(String path, Stream<F> files, Function<OutputFile, ManifestWriter<F>> open)
    {
        return IcebergFailures.guard(path, () -> {
            ManifestWriter<F> writer = open.apply(conversion.target().io().newOutputFile(path));
            try (writer) {
                files.forEach(file -> {
                    long since = requireNonNullElse(file.dataSequenceNumber(), sequenceNumber);
                    writer.existing(file, conversion.snapshotId(), since, since);
                });
            }
            return writer.toManifestFile();
        });
    }
}
