package io.deltaclone.operation.clone.iceberg;

import io.airlift.slice.DynamicSliceOutput;
import io.airlift.slice.SliceInput;
import io.airlift.slice.Slices;
import io.deltaclone.storage.RecordSpool;
import io.deltaclone.table.action.AddFile;
import org.apache.iceberg.PartitionSpec;
import org.apache.iceberg.StructLike;
import org.apache.iceberg.types.Comparators;

import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.IntSummaryStatistics;
import java.util.List;
import java.util.stream.Stream;

import static java.util.Comparator.comparing;

/**
 * Sorts files into the groups that become manifests: runs of neighbouring partitions, or parts of a large one by the files' hashes. A
 * query then opens only its partitions' manifests, and a refresh knows where a file must be. The groups lie on disk. Thread-safe.
 */
final class FileGroups
        implements AutoCloseable
{
    /**
     * Few enough that changes all over a table leave most manifests as they are.
     */
    static final int FILES_A_GROUP = 1000;

    private static final int FILES_A_SAMPLE = 20;
    private static final int SAMPLES_A_GROUP = FILES_A_GROUP / FILES_A_SAMPLE;
    private static final int BUFFERED_BYTES = 32 << 20;
    private static final int LEAST_CHUNK_BYTES = 4 << 10;
    private static final int MOST_CHUNK_BYTES = 64 << 10;

    private final DeltaEntries entries;
    private final Comparator<Key> order;
    private final List<Key> starts;
    private final List<Group> groups;
    private final int chunkBytes;
    private final RecordSpool spool = new RecordSpool("the source's list of files");

    private record Key(StructLike partition, int hash) {}

    private FileGroups(DeltaEntries entries, Comparator<Key> order, List<Key> starts)
    {
        this.entries = entries;
        this.order = order;
        this.starts = starts;
        this.groups = Stream.generate(Group::new).limit(starts.size() + 1L).toList();
        this.chunkBytes = Math.clamp(BUFFERED_BYTES / groups.size(), LEAST_CHUNK_BYTES, MOST_CHUNK_BYTES);
    }

    /**
     * Learns from a sample of the files where one group is to end and the next to start. Not thread-safe.
     */
    static final class Planner
    {
        private final DeltaEntries entries;
        private final Comparator<StructLike> partitions;
        private final List<Key> samples = new ArrayList<>();

        Planner(DeltaEntries entries, PartitionSpec spec)
        {
            this.entries = entries;
            this.partitions = Comparators.forType(spec.partitionType());
        }

        void see(AddFile add)
        {
            int hash = entries.hash(add);
            if (hash % FILES_A_SAMPLE == 0) {
                samples.add(new Key(entries.partition(entries.partitionTexts(add.partitionValues())), hash));
            }
        }

        FileGroups groups()
        {
            Comparator<Key> order = comparing(Key::partition, partitions).thenComparingInt(Key::hash);
            samples.sort(order);
            List<Key> starts = new ArrayList<>();
            int groupStart = 0;
            int partitionStart = 0;
            for (int index = 1; index < samples.size(); index++) {
                Key sample = samples.get(index);
                if (partitions.compare(samples.get(index - 1).partition(), sample.partition()) != 0) {
                    partitionStart = index;
                }
                // A group rather ends early, or late, than within a partition
                if (index - groupStart >= SAMPLES_A_GROUP && partitionStart > groupStart) {
                    starts.add(new Key(sample.partition(), 0));
                    groupStart = partitionStart;
                }
                else if (index - groupStart >= 2 * SAMPLES_A_GROUP) {
                    groupStart += SAMPLES_A_GROUP;
                    starts.add(samples.get(groupStart));
                }
            }
            return new FileGroups(entries, order, starts);
        }
    }

    void add(ListedFile file)
    {
        int found = Collections.binarySearch(starts, new Key(entries.partition(file.partition()), file.hash()), order);
        groups.get(found >= 0 ? found + 1 : -found - 1).add(file);
    }

    /**
     * Once all files have been added.
     */
    Stream<Group> stream()
    {
        return groups.stream().filter(group -> group.hashes().getCount() > 0);
    }

    final class Group
    {
        private final DynamicSliceOutput unwritten = new DynamicSliceOutput(0);
        private final List<Long> chunks = new ArrayList<>();
        private final IntSummaryStatistics hashes = new IntSummaryStatistics();
        private boolean needsWriting;

        private synchronized void add(ListedFile file)
        {
            hashes.accept(file.hash());
            needsWriting |= file.misread() || file.vector().isPresent();
            file.writeTo(unwritten);
            if (unwritten.size() >= chunkBytes) {
                chunks.add(spool.append(unwritten.slice().getBytes()));
                unwritten.reset();
            }
        }

        IntSummaryStatistics hashes()
        {
            return hashes;
        }

        /**
         * Whether any file is to be rewritten, or has a vector.
         */
        synchronized boolean needsWriting()
        {
            return needsWriting;
        }

        Stream<ListedFile> files()
        {
            return Stream.concat(chunks.stream().map(offset -> Slices.wrappedBuffer(spool.read(offset))), Stream.of(unwritten.slice()))
                    .mapMulti((chunk, files) -> {
                        for (SliceInput input = chunk.getInput(); input.isReadable(); ) {
                            files.accept(ListedFile.readFrom(input));
                        }
                    });
        }
    }

    @Override
    public void close()
    {
        spool.close();
    }
}
