package io.deltaclone.operation.clone.iceberg;

import io.deltaclone.format.iceberg.IcebergSnapshot;
import io.deltaclone.format.iceberg.MetadataFiles;
import io.deltaclone.storage.StoragePath;
import org.apache.iceberg.ManifestFile;
import org.apache.iceberg.PartitionSpec;
import org.apache.iceberg.StructLike;
import org.apache.iceberg.types.Comparators;
import org.apache.iceberg.types.Conversions;
import org.apache.iceberg.types.Type;

import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Predicate;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;

import static com.google.common.collect.ImmutableMap.toImmutableMap;

/**
 * A manifest of a Delta source's data files, and that of their deletion vectors. Their names give the range of the files' hashes.
 */
record ManifestPair(int leastHash, int greatestHash, ManifestFile data, Optional<ManifestFile> deletes)
{
    static final String DATA = ".avro";
    static final String DELETES = "-deletes.avro";

    private static final Pattern NAME = Pattern.compile("(.*/clone-(\\d+)-(\\d+)-\\d+-\\d+)\\.avro");

    /**
     * @param number tells the snapshot's new manifests apart
     */
    static String stem(StoragePath clone, int leastHash, int greatestHash, int number, long snapshotId)
    {
        return MetadataFiles.folderOf(clone).child("clone-" + leastHash + "-" + greatestHash + "-" + number + "-" + snapshotId).toString();
    }

    /**
     * Empty if any manifest has another kind of name.
     */
    static Optional<List<ManifestPair>> in(IcebergSnapshot clone)
    {
        Map<String, ManifestFile> manifests = clone.manifests().stream().collect(toImmutableMap(ManifestFile::path, manifest -> manifest));
        List<ManifestPair> pairs = new ArrayList<>();
        manifests.forEach((path, manifest) -> {
            Matcher name = NAME.matcher(path);
            if (name.matches()) {
                Optional<ManifestFile> deletes = Optional.ofNullable(manifests.get(name.group(1) + DELETES));
                pairs.add(new ManifestPair(Integer.parseInt(name.group(2)), Integer.parseInt(name.group(3)), manifest, deletes));
            }
        });
        return Optional.of(pairs).filter(_ -> pairs.stream().flatMap(ManifestPair::manifests).count() == manifests.size());
    }

    Stream<ManifestFile> manifests()
    {
        return Stream.concat(Stream.of(data), deletes.stream());
    }

    int files()
    {
        return data.existingFilesCount();
    }

    /**
     * Tests a partition against the manifest's summary.
     */
    Predicate<StructLike> mayHold(PartitionSpec spec)
    {
        Predicate<StructLike> all = _ -> true;
        for (int position = 0; position < spec.fields().size(); position++) {
            int index = position;
            ManifestFile.PartitionFieldSummary summary = data.partitions().get(index);
            Type type = spec.partitionType().fields().get(index).type();
            Comparator<Object> order = Comparators.forType(type.asPrimitiveType());
            Object lower = Conversions.fromByteBuffer(type, summary.lowerBound());
            Object upper = Conversions.fromByteBuffer(type, summary.upperBound());
            all = all.and(partition -> {
                Object value = partition.get(index, Object.class);
                return value == null
                        ? summary.containsNull()
                        : summary.containsNaN() || (lower != null && order.compare(lower, value) <= 0 && order.compare(value, upper) <= 0);
            });
        }
        return all;
    }
}
