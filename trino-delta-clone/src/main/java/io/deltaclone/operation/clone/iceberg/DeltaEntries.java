package io.deltaclone.operation.clone.iceberg;

import com.google.common.base.Strings;
import io.airlift.slice.Slices;
import io.deltaclone.format.delta.Snapshot;
import io.deltaclone.format.iceberg.IcebergDefinition;
import io.deltaclone.format.iceberg.IcebergFit;
import io.deltaclone.format.iceberg.IcebergValues;
import io.deltaclone.format.parquet.writer.ParquetSchema;
import io.deltaclone.operation.source.Rewrite;
import io.deltaclone.storage.RealPaths;
import io.deltaclone.storage.StoragePath;
import io.deltaclone.table.action.AddFile;
import io.deltaclone.table.action.FileAction;
import io.deltaclone.table.action.RemoveFile;
import io.deltaclone.table.file.CopyNames;
import io.deltaclone.table.file.FileKey;
import io.deltaclone.table.file.FileStamp;
import io.deltaclone.table.schema.ColumnMapping;
import io.deltaclone.table.schema.DeltaField;
import io.deltaclone.table.schema.DeltaStruct;
import io.deltaclone.table.value.PartitionValues;
import org.apache.iceberg.PartitionData;
import org.apache.iceberg.StructLike;
import org.apache.parquet.schema.MessageType;
import org.jspecify.annotations.Nullable;

import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;

/**
 * Says where an Iceberg clone has each file of its Delta source, and in which partition. Thread-safe.
 */
final class DeltaEntries
{
    private static final int REMEMBERED_PARTITIONS = 10_000;

    private final Snapshot source;
    private final StoragePath dataFolder;
    private final boolean borrows;
    private final List<String> partitionNames;
    private final PartitionData blankPartition;
    private final Map<List<String>, StructLike> partitions = new ConcurrentHashMap<>();
    private final DeltaStruct dataColumns;
    private final MessageType wanted;
    private final String form;

    DeltaEntries(Snapshot source, IcebergDefinition definition, StoragePath clone, boolean borrows)
    {
        this.source = source;
        this.dataFolder = clone.child("data");
        this.borrows = borrows;
        this.partitionNames = source.definition().physicalPartitionNames();
        this.blankPartition = new PartitionData(definition.metadata().spec().partitionType());
        this.dataColumns = new DeltaStruct(definition.columns().numbered().fields().stream()
                .filter(column -> !partitionNames.contains(column.physicalName(ColumnMapping.NAME)))
                .toList());
        this.wanted = new ParquetSchema(dataColumns, ColumnMapping.NAME).message();
        this.form = wanted.toString();
    }

    /**
     * The columns that files hold, with their ids.
     */
    DeltaStruct dataColumns()
    {
        return dataColumns;
    }

    StoragePath dataFolder()
    {
        return dataFolder;
    }

    boolean fits(MessageType stored)
    {
        return IcebergFit.fits(wanted, source.definition().mapping(), stored);
    }

    /**
     * As the log has it. The number of rows is negative if that doesn't say.
     */
    ListedFile listed(AddFile add)
    {
        return new ListedFile(
                realPath(add),
                hash(add),
                add.size(),
                FileStamp.of(add),
                partitionTexts(add.partitionValues()),
                add.physicalRows().orElse(-1),
                add.stats().orElse(Slices.EMPTY_SLICE),
                add.deletionVector().filter(vector -> vector.cardinality() != 0),
                false);
    }

    int hash(FileAction action)
    {
        return (int) FileKey.ofDataFile(source.root(), action).high() >>> 1;
    }

    // The source's link goes when the source does.
    private StoragePath realPath(FileAction action)
    {
        StoragePath file = source.root().resolveUri(action.path());
        return CopyNames.isSymbolicLink(file) ? new RealPaths(source.storage()).of(file) : file;
    }

    StoragePath location(ListedFile file)
    {
        return location(file.path(), file.size(), file.stamp(), file.misread());
    }

    private StoragePath location(StoragePath file, long size, Optional<FileStamp> stamp, boolean rewritten)
    {
        if (rewritten) {
            return dataFolder.child(CopyNames.rewritten(file, size, stamp, form));
        }
        return borrows ? file : dataFolder.child(CopyNames.copy(file, size, stamp));
    }

    /**
     * Where the clone may have the action's data file, as far as the action tells.
     */
    Stream<StoragePath> possibleLocations(FileAction action)
    {
        return Stream.of(false, true).map(rewritten -> switch (action) {
            case AddFile add -> location(realPath(add), add.size(), FileStamp.of(add), rewritten);
            case RemoveFile remove -> location(realPath(remove), remove.size().orElse(0), Optional.empty(), rewritten);
        });
    }

    Rewrite rewrite(ListedFile file)
    {
        return new Rewrite(
                file.path(),
                file.size(),
                file.stamp(),
                location(file).name(),
                source.definition().dataFields(),
                source.definition().mapping(),
                dataColumns,
                UnaryOperator.identity());
    }

    List<String> partitionTexts(Map<String, @Nullable String> values)
    {
        String[] texts = new String[partitionNames.size()];
        Arrays.setAll(texts, index -> Strings.nullToEmpty(PartitionValues.find(values, partitionNames.get(index))));
        return List.of(texts);
    }

    StructLike partition(List<String> texts)
    {
        StructLike known = partitions.get(texts);
        if (known != null) {
            return known;
        }
        PartitionData partition = blankPartition.copy();
        for (int index = 0; index < texts.size(); index++) {
            DeltaField column = source.definition().partitionFields().get(index);
            Object value = PartitionValues.parse(column, texts.get(index));
            partition.set(index, value == null ? null : IcebergValues.of(column.type(), value));
        }
        if (partitions.size() >= REMEMBERED_PARTITIONS) {
            partitions.clear();
        }
        partitions.put(texts, partition);
        return partition;
    }
}
