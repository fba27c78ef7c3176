package io.deltaclone.write.file;

import com.google.common.util.concurrent.ListenableFuture;
import io.deltaclone.table.definition.TableDefinition;
import io.deltaclone.table.schema.DeltaField;
import io.deltaclone.table.schema.DeltaType;
import io.deltaclone.table.schema.TrinoTypes;
import io.deltaclone.table.value.PartitionValues;
import io.deltaclone.write.common.FileOptions;
import io.deltaclone.write.common.Fragment;
import io.deltaclone.write.statistics.StatisticsCollector;
import io.deltaclone.write.statistics.StatisticsColumn;
import io.trino.memory.context.LocalMemoryContext;
import io.trino.spi.Page;
import io.trino.spi.PageIndexer;
import io.trino.spi.PageIndexerFactory;
import io.trino.spi.type.Type;
import io.trino.spi.type.TypeUtils;
import org.jspecify.annotations.Nullable;

import java.io.IOException;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Comparator;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.IntStream;

/**
 * Sorts rows into files by partition, and ends each file at the target size. Only so many files are open at once; the rows of further
 * partitions wait in memory until there are enough of them, so that any number of partitions can be written.
 */
public final class PartitionedWriter
{
    private static final long MAX_WAITING_BYTES = 64L << 20;

    private final NewFiles files;
    private final FileLayout layout;
    private final FileOptions options;
    private final TableDefinition table;
    private final List<StatisticsColumn> statisticsColumns;
    private final int[] partitionChannels;
    private final PageIndexer partitionIndexer;
    private final LocalMemoryContext memory;

    private final Map<Integer, Partition> partitions = new HashMap<>();
    private final Map<Partition, OpenFile> openFiles = new HashMap<>();
    private final Set<Partition> recentlyWritten = new HashSet<>();
    private final List<Fragment> published = new ArrayList<>();
    private long publishedBytes;
    private long waitingBytes;
    private Optional<Partition> lastWritten = Optional.empty();

    private static final class Partition
    {
        private final Map<String, @Nullable String> values;
        private final List<Page> waiting = new ArrayList<>();
        private long waitingBytes;

        private Partition(Map<String, @Nullable String> values)
        {
            this.values = values;
        }
    }

    public PartitionedWriter(NewFiles files, FileLayout layout, FileOptions options, PageIndexerFactory indexers)
    {
        this.files = files;
        this.layout = layout;
        this.options = options;
        this.table = files.target().definition();
        this.statisticsColumns = StatisticsColumn.select(table, files.target().clusteringColumns());
        this.partitionChannels = table.partitionFields().stream().mapToInt(table.schema().fields()::indexOf).toArray();
        this.partitionIndexer = indexers.createPageIndexer(table.partitionFields().stream().map(PartitionedWriter::keyType).toList());
        this.memory = files.memory().newLocalMemoryContext(PartitionedWriter.class.getSimpleName());
    }

    // Floating-point values go by their bits. By SQL's equality, a zero would take the sign of the first one in its partition.
    private static Type keyType(DeltaField column)
    {
        return TrinoTypes.toTrino(switch (column.type()) {
            case DeltaType.Primitive.FLOAT -> DeltaType.Primitive.INTEGER;
            case DeltaType.Primitive.DOUBLE -> DeltaType.Primitive.LONG;
            default -> column.type();
        });
    }

    public void write(Page page)
    {
        if (page.getPositionCount() == 0) {
            return;
        }
        int[] indexes = partitionIndexer.indexPage(page.getColumns(partitionChannels));
        try {
            for (int[] positions : positionsByIndex(indexes)) {
                Partition partition = partitions.computeIfAbsent(indexes[positions[0]], _ -> new Partition(partitionValues(page, positions[0])));
                if (openFiles.containsKey(partition) || openFiles.size() < options.maxOpenFiles()) {
                    append(partition, positions.length == indexes.length ? page : page.getPositions(positions, 0, positions.length));
                }
                else {
                    hold(partition, page.copyPositions(positions, 0, positions.length));
                }
            }
            if (waitingBytes > MAX_WAITING_BYTES) {
                writeWaitingRows(MAX_WAITING_BYTES / 2);
            }
        }
        catch (IOException e) {
            throw files.failure(e);
        }
        ListenableFuture<Void> _ = memory.setBytes(waitingBytes + openFiles.values().stream().mapToLong(OpenFile::retainedBytes).sum());
    }

    /**
     * Ends the files that are large enough and have had no rows since the last call.
     */
    public void closeIdleFiles()
    {
        try {
            for (Map.Entry<Partition, OpenFile> open : Map.copyOf(openFiles).entrySet()) {
                if (!recentlyWritten.contains(open.getKey()) && open.getValue().size() >= options.idleFileSize()) {
                    endFile(open.getKey());
                }
            }
        }
        catch (IOException e) {
            throw files.failure(e);
        }
        recentlyWritten.clear();
    }

    /**
     * Frees the memory of the file that last got rows, for a caller who knows that its partition will get no more.
     */
    public void closeLastFile()
            throws IOException
    {
        if (lastWritten.isPresent()) {
            endFile(lastWritten.get());
        }
    }

    public long writtenBytes()
    {
        return publishedBytes + openFiles.values().stream().mapToLong(OpenFile::size).sum();
    }

    public List<Fragment> finish()
    {
        try {
            writeWaitingRows(0);
            for (Partition partition : List.copyOf(openFiles.keySet())) {
                endFile(partition);
            }
        }
        catch (IOException e) {
            throw files.failure(e);
        }
        memory.close();
        return published;
    }

    private void append(Partition partition, Page page)
            throws IOException
    {
        OpenFile file = openFiles.get(partition);
        if (file == null) {
            file = new OpenFile(files, layout, options, new StatisticsCollector(table, statisticsColumns), partition.values);
            openFiles.put(partition, file);
        }
        file.write(page);
        recentlyWritten.add(partition);
        lastWritten = Optional.of(partition);
        if (file.size() >= options.targetFileSize()) {
            endFile(partition);
        }
    }

    private void hold(Partition partition, Page page)
    {
        partition.waiting.add(page);
        partition.waitingBytes += page.getRetainedSizeInBytes();
        waitingBytes += page.getRetainedSizeInBytes();
    }

    // The partitions with the most rows go first, as they make the largest files.
    private void writeWaitingRows(long bytesToLeave)
            throws IOException
    {
        List<Partition> largestFirst = partitions.values().stream()
                .sorted(Comparator.<Partition>comparingLong(partition -> partition.waitingBytes).reversed())
                .toList();
        for (Partition partition : largestFirst) {
            if (waitingBytes <= bytesToLeave) {
                return;
            }
            for (Page page : partition.waiting) {
                append(partition, page);
            }
            endFile(partition);
            waitingBytes -= partition.waitingBytes;
            partition.waitingBytes = 0;
            partition.waiting.clear();
        }
    }

    private void endFile(Partition partition)
            throws IOException
    {
        OpenFile file = openFiles.remove(partition);
        if (file != null) {
            published.add(file.publish());
            publishedBytes += file.size();
        }
    }

    private Map<String, @Nullable String> partitionValues(Page page, int position)
    {
        Map<String, @Nullable String> values = new LinkedHashMap<>();
        for (int channel : partitionChannels) {
            DeltaField field = table.schema().fields().get(channel);
            Object value = TypeUtils.readNativeValue(TrinoTypes.toTrino(field.type()), page.getBlock(channel), position);
            values.put(field.physicalName(table.mapping()), PartitionValues.format(field.type(), value));
        }
        return values;
    }

    private static Collection<int[]> positionsByIndex(int[] indexes)
    {
        Map<Integer, IntStream.Builder> groups = new HashMap<>();
        int position = 0;
        while (position < indexes.length) {
            int index = indexes[position];
            IntStream.Builder group = groups.computeIfAbsent(index, _ -> IntStream.builder());
            while (position < indexes.length && indexes[position] == index) {
                group.add(position++);
            }
        }
        return groups.values().stream().map(group -> group.build().toArray()).toList();
    }
}
