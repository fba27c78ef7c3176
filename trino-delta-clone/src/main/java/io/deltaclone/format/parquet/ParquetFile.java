package io.deltaclone.format.parquet;

import io.deltaclone.table.schema.ColumnMapping;
import io.deltaclone.table.schema.DeltaField;
import io.deltaclone.table.schema.DeltaStruct;
import io.deltaclone.table.schema.TrinoTypes;
import io.trino.memory.context.AggregatedMemoryContext;
import io.trino.parquet.Column;
import io.trino.parquet.ParquetDataSource;
import io.trino.parquet.ParquetReaderOptions;
import io.trino.parquet.ParquetTypeUtils;
import io.trino.parquet.metadata.ParquetMetadata;
import io.trino.spi.TrinoException;
import io.trino.spi.block.Block;
import io.trino.spi.connector.SourcePage;
import io.trino.spi.predicate.TupleDomain;
import org.apache.parquet.column.ColumnDescriptor;
import org.apache.parquet.format.ColumnChunk;
import org.apache.parquet.format.ColumnMetaData;
import org.apache.parquet.format.Statistics;
import org.apache.parquet.io.MessageColumnIO;
import org.apache.parquet.schema.MessageType;
import org.jspecify.annotations.Nullable;

import java.io.Closeable;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;
import java.util.function.Supplier;
import java.util.stream.IntStream;

import static com.google.common.collect.ImmutableSet.toImmutableSet;

/**
 * An open Parquet file. Not thread-safe: to read row groups in parallel, {@link ParquetFiles#reopen} it for each thread.
 */
public final class ParquetFile
        implements Closeable
{
    private final ParquetDataSource source;
    private final StoredFooter storedFooter;
    private final ParquetMetadata footer;
    private final ParquetReaderOptions options;
    private final AggregatedMemoryContext memory;
    private @Nullable MessageType schema;
    private @Nullable Set<List<String>> filledLeaves;

    ParquetFile(ParquetDataSource source, StoredFooter footer, ParquetReaderOptions options, AggregatedMemoryContext memory)
    {
        this.source = source;
        this.storedFooter = footer;
        this.footer = footer.metadata();
        this.options = options;
        this.memory = memory;
    }

    public MessageType schema()
    {
        if (schema == null) {
            schema = namingFile(() -> StoredNames.schemaAsWritten(footer));
        }
        return schema;
    }

    /**
     * The Delta types that hold this file's columns without loss.
     */
    public DeltaStruct storedSchema()
    {
        return namingFile(() -> StoredTypes.ofFields(schema()));
    }

    /**
     * The same file and footer, for another thread, which must read other row groups.
     */
    ParquetFile through(ParquetDataSource otherSource, AggregatedMemoryContext otherMemory)
    {
        return new ParquetFile(otherSource, storedFooter, options, otherMemory);
    }

    public int rowGroupCount()
    {
        return footer.getParquetMetadata().getRow_groupsSize();
    }

    public long size()
    {
        return source.getEstimatedSize();
    }

    /**
     * Whether its writer counted days before 1582, and times before 1900, in another calendar than today's.
     */
    public boolean hasLegacyCalendar()
    {
        return !calendar().equals(LegacyCalendar.NONE);
    }

    public long rowCount()
    {
        return footer.getParquetMetadata().getNum_rows();
    }

    /**
     * False if the footer shows that every leaf at or below this path of names is null throughout.
     */
    public boolean mayHaveValues(List<String> path)
    {
        if (filledLeaves == null) {
            filledLeaves = namingFile(() -> footer.getParquetMetadata().getRow_groups().stream()
                    .flatMap(group -> group.getColumns().stream())
                    .map(ColumnChunk::getMeta_data)
                    .filter(column -> !isAllNull(column))
                    .map(ColumnMetaData::getPath_in_schema)
                    .collect(toImmutableSet()));
        }
        return filledLeaves.stream().anyMatch(leaf -> leaf.size() >= path.size() && IntStream.range(0, path.size()).allMatch(depth -> path.get(depth).equalsIgnoreCase(leaf.get(depth))));
    }

    /**
     * False if the file has a column or a field that reading these would not show, such as a dropped one.
     */
    public boolean storesOnly(List<DeltaField> columns, ColumnMapping mapping)
    {
        return namingFile(() -> {
            MessageColumnIO stored = storedColumns();
            FieldBinder binder = new FieldBinder(source.getId().toString(), mapping, LegacyCalendar.NONE);
            columns.forEach(column -> binder.bindColumn(stored, column));
            return binder.hasBoundAll(stored);
        });
    }

    private static boolean isAllNull(ColumnMetaData column)
    {
        Statistics statistics = column.getStatistics();
        return statistics != null && statistics.isSetNull_count() && statistics.getNull_count() == column.getNum_values() && !statistics.isSetMin() && !statistics.isSetMin_value();
    }

    /**
     * Reads the row groups that start in the given range of bytes. Columns and fields that the file lacks read as null,
     * and narrower stored types are widened.
     *
     * @param columns a struct may list only some of its fields, and may then come again with others
     * @param hint lets row groups and pages be skipped. Its keys are paths of logical names through structs.
     *         With column mapping, only those within {@code columns} count
     */
    public ParquetPages read(List<DeltaField> columns, ColumnMapping mapping, TupleDomain<List<String>> hint, long start, long length)
    {
        return namingFile(() -> read(columns, mapping, hint, start, length, false));
    }

    /**
     * As {@link #read}, with each row's position in the file as a last, {@code bigint} channel.
     * Only whole row groups are skipped, so the rows of each page follow one another in the file.
     */
    public ParquetPages readWithPositions(List<DeltaField> columns, ColumnMapping mapping, TupleDomain<List<String>> hint, long start, long length)
    {
        return namingFile(() -> read(columns, mapping, hint, start, length, true));
    }

    private ParquetPages read(List<DeltaField> columns, ColumnMapping mapping, TupleDomain<List<String>> hint, long start, long length, boolean withPositions)
    {
        MessageColumnIO stored = storedColumns();
        FieldBinder binder = new FieldBinder(source.getId().toString(), mapping, calendar());
        List<Column> readerColumns = new ArrayList<>();
        List<Function<SourcePage, Block>> channels = new ArrayList<>();
        for (DeltaField column : columns) {
            Optional<BoundField> bound = binder.bindColumn(stored, column);
            if (bound.isEmpty()) {
                channels.add(DerivedPage.constant(TrinoTypes.toTrino(column.type()).createNullBlock()));
                continue;
            }
            int channel = readerColumns.size();
            readerColumns.add(new Column(column.name(), bound.get().field()));
            channels.add(page -> bound.get().convert(page.getBlock(channel)));
        }
        if (withPositions) {
            channels.add(page -> page.getBlock(readerColumns.size()));
        }

        if (mapping == ColumnMapping.NONE) {
            hint.getDomains().orElse(Map.of()).forEach((path, domain) -> binder.noteLeaf(stored, path, TrinoTypes.toDelta(domain.getType())));
        }
        TupleDomain<ColumnDescriptor> filter = options.isIgnoreStatistics() ? TupleDomain.all() : StoredDomains.translate(hint, binder.comparableLeaves());
        // Trino's reader miscounts row positions once it has skipped a page
        ParquetReaderOptions readOptions = withPositions ? ParquetReaderOptions.builder(options).withUseColumnIndex(false).build() : options;
        AggregatedMemoryContext readerMemory = memory.newAggregatedMemoryContext();
        try {
            ReadPlan plan = new ReadPlan(source, storedFooter, readOptions, readerColumns, withPositions, start, length);
            return new ParquetPages(plan.open(filter, readerMemory, this::failure), channels, this::failure);
        }
        catch (IOException | RuntimeException e) {
            readerMemory.close();
            throw failure(e);
        }
    }

    public long bytesRead()
    {
        return source.getReadBytes();
    }

    public long readTimeNanos()
    {
        return source.getReadTimeNanos();
    }

    private MessageColumnIO storedColumns()
    {
        MessageType fields = footer.getFileMetaData().getSchema();
        return ParquetTypeUtils.getColumnIO(fields, fields);
    }

    private LegacyCalendar calendar()
    {
        return LegacyCalendar.of(footer.getFileMetaData().getKeyValueMetaData());
    }

    private <T> T namingFile(Supplier<T> step)
    {
        try {
            return step.get();
        }
        catch (RuntimeException e) {
            throw failure(e);
        }
    }

    private TrinoException failure(Exception cause)
    {
        return ParquetFailures.describe(source.getId().toString(), cause);
    }

    @Override
    public void close()
            throws IOException
    {
        source.close();
    }
}
