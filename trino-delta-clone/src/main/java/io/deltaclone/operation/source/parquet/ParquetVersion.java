package io.deltaclone.operation.source.parquet;

import io.airlift.slice.Slice;
import io.deltaclone.error.RowValuesException;
import io.deltaclone.operation.source.CloneFolder;
import io.deltaclone.operation.source.ForeignVersion;
import io.deltaclone.storage.RecordSpool;
import io.deltaclone.storage.Storage;
import io.deltaclone.storage.StoragePath;
import io.deltaclone.table.action.AddFile;
import io.deltaclone.table.action.Metadata;
import io.deltaclone.table.definition.TableDefinition;
import io.deltaclone.table.file.FileQuery;
import io.deltaclone.table.file.FileTotals;
import io.deltaclone.table.lineage.SourceFormat;
import io.deltaclone.table.schema.DeltaField;
import io.deltaclone.table.schema.DeltaStruct;
import io.deltaclone.table.schema.TrinoTypes;
import io.deltaclone.table.value.PartitionValues;
import io.trino.spi.TrinoException;
import org.jspecify.annotations.Nullable;

import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.Set;
import java.util.UUID;
import java.util.stream.Stream;

import static io.deltaclone.error.DeltaCloneErrorCode.DELTA_CLONE_INCOMPATIBLE_FILES;
import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

/**
 * A Parquet source as one listing found it.
 */
final class ParquetVersion
        implements ForeignVersion
{
    private final Storage storage;
    private final StoragePath root;
    private final Set<StoragePath> folders;
    private final TableDefinition definition;
    private final Conversions conversions;
    private final Map<Integer, StatsProjection> projections = new HashMap<>();
    // By schema number, for the files that have yet to be rewritten
    private final Map<Integer, FileFit> misfits = new HashMap<>();
    private RecordSpool files;
    private FileTotals totals;

    /**
     * @param files closed with this
     */
    ParquetVersion(
            Storage storage,
            ParquetTable table,
            Set<StoragePath> folders,
            ParquetTable.Columns columns,
            FileSchemas schemas,
            RecordSpool files,
            Conversions conversions)
    {
        this.storage = storage;
        this.root = table.root();
        this.folders = folders;
        this.files = files;
        this.conversions = conversions;
        // Without a creation time, so that an unchanged source has an unchanged definition
        this.definition = TableDefinition.forNewTable(
                new Metadata(idOf(root), Optional.empty(), table.comment(), "parquet", Map.of(), columns.schema().toJson(), columns.partitionColumns(), Map.of(), OptionalLong.empty()));
        DeltaStruct data = new DeltaStruct(definition.dataFields());
        for (FileSchemas.Found found : schemas.all()) {
            projections.put(found.example().schema(), new StatsProjection(found.schema(), data));
            FileFit fit = FileFit.of(found.stored(), data);
            if (fit.misfits() > 0) {
                misfits.put(found.example().schema(), fit);
            }
        }
        // This pass also finds the partition values that don't fit their columns, before anything is written
        this.totals = FileTotals.of(files(FileQuery.WITHOUT_STATS));
    }

    /**
     * Nothing but its folder identifies a Parquet table.
     */
    static String idOf(StoragePath root)
    {
        return UUID.nameUUIDFromBytes(("parquet\0" + root.canonical()).getBytes(UTF_8)).toString();
    }

    @Override
    public SourceFormat format()
    {
        return SourceFormat.PARQUET;
    }

    @Override
    public StoragePath root()
    {
        return root;
    }

    @Override
    public Set<StoragePath> folders()
    {
        return folders;
    }

    @Override
    public Storage storage()
    {
        return storage;
    }

    @Override
    public long version()
    {
        return -1;
    }

    @Override
    public String tableId()
    {
        return definition.metadata().id();
    }

    @Override
    public TableDefinition definition()
    {
        return definition;
    }

    @Override
    public void prepareFor(CloneFolder target)
    {
        if (!misfits.isEmpty()) {
            try (RecordSpool listed = files) {
                files = new RecordSpool("the source's file list");
                conversions.run(this, listed, misfits, target, files);
            }
            misfits.clear();
            totals = FileTotals.of(files(FileQuery.WITHOUT_STATS));
        }
    }

    @Override
    public Stream<AddFile> files(FileQuery query)
    {
        return files.records().map(SourceFile::fromBytes).map(file -> file.toAdd(partitionValues(file), query.withStats() ? Optional.of(stats(file)) : Optional.empty()));
    }

    @Override
    public FileTotals totals()
    {
        return totals;
    }

    @Override
    public void close()
    {
        files.close();
    }

    private Slice stats(SourceFile file)
    {
        return file.schema() == SourceFile.UNREAD ? file.stats() : requireNonNull(projections.get(file.schema())).apply(file.stats());
    }

    private Map<String, @Nullable String> partitionValues(SourceFile file)
    {
        Map<String, @Nullable String> values = new LinkedHashMap<>();
        for (DeltaField column : definition.partitionFields()) {
            String text = file.partitionValues().get(values.size());
            try {
                values.put(column.name(), PartitionValues.format(column.type(), PartitionValues.parse(column, text)));
            }
            catch (TrinoException e) {
                throw new RowValuesException(
                        DELTA_CLONE_INCOMPATIBLE_FILES,
                        shown -> "File %s lies in partition %s=%s, but that column has type %s. Rename the partition"
                                .formatted(file.path(), column.name(), shown, TrinoTypes.toTrino(column.type()).getDisplayName()),
                        String.valueOf(text),
                        e);
            }
        }
        return values;
    }
}
