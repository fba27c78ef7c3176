package io.deltaclone.format.delta.checkpoint;

import com.google.common.base.Suppliers;
import io.airlift.slice.Slice;
import io.airlift.slice.Slices;
import io.airlift.units.DataSize;
import io.deltaclone.error.Failures;
import io.deltaclone.format.delta.json.ActionKind;
import io.deltaclone.format.delta.json.ActionParser;
import io.deltaclone.format.delta.json.ActionQuery;
import io.deltaclone.format.delta.json.ActionReader;
import io.deltaclone.format.delta.json.LogErrors;
import io.deltaclone.format.delta.json.LogMemory;
import io.deltaclone.format.parquet.ParquetFile;
import io.deltaclone.format.parquet.ParquetFiles;
import io.deltaclone.format.parquet.ParquetPages;
import io.deltaclone.table.action.Action;
import io.deltaclone.table.schema.ColumnMapping;
import io.deltaclone.table.schema.DeltaField;
import io.deltaclone.table.schema.DeltaStruct;
import io.deltaclone.table.schema.TrinoTypes;
import io.trino.filesystem.TrinoInputFile;
import io.trino.parquet.ParquetReaderOptions;
import io.trino.spi.TrinoException;
import io.trino.spi.block.Block;
import io.trino.spi.block.RowBlock;
import io.trino.spi.block.RunLengthEncodedBlock;
import io.trino.spi.connector.SourcePage;
import io.trino.spi.predicate.Domain;
import io.trino.spi.predicate.TupleDomain;
import org.jspecify.annotations.Nullable;
import org.roaringbitmap.RoaringBitmap;

import java.io.IOException;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.Callable;
import java.util.function.Function;
import java.util.function.Supplier;
import java.util.stream.IntStream;

import static io.deltaclone.error.DeltaCloneErrorCode.DELTA_CLONE_BAD_DATA_FILE;
import static io.trino.memory.context.AggregatedMemoryContext.newSimpleAggregatedMemoryContext;
import static io.trino.spi.type.VarcharType.VARCHAR;

/**
 * Streams the actions of one Parquet checkpoint part or sidecar, a batch at a time.
 */
public final class CheckpointReader
        implements ActionReader
{
    static final DataSize MAX_FOOTER = DataSize.of(64, DataSize.Unit.MEGABYTE);

    private static final int BATCH_ROWS = 1024;
    // A page is decompressed whole, however small it is in the file. Only those of adds have a reason to be large
    private static final DataSize MAX_PAGE_OF_ADDS = DataSize.ofBytes(LogMemory.HEAP / 16);
    private static final DataSize MAX_OTHER_PAGE = DataSize.ofBytes(LogMemory.HEAP / 64);

    private final TrinoInputFile input;
    private final ParquetFile file;
    private final List<LogMemory.Reservation> reservations;
    private final List<ActionKind> kinds;
    private final List<JsonColumn> columns;
    private final DeltaStruct addFields;
    private final boolean jsonStats;
    private final Optional<JsonColumn> structStats;
    private final Optional<RoaringBitmap> wantedRows;
    private final ParquetPages pages;
    private final Deque<Action> batch = new ArrayDeque<>();
    private boolean structStatsUnreadable;

    public static CheckpointReader open(ParquetFiles parquet, TrinoInputFile input, ActionQuery query)
    {
        List<LogMemory.Reservation> reservations = new ArrayList<>();
        try {
            ParquetReaderOptions options = ParquetReaderOptions.builder(parquet.options())
                    .withMaxReadBlockRowCount(BATCH_ROWS)
                    .withMaxFooterReadSize(MAX_FOOTER)
                    .withMaxPageReadSize(query.kinds().contains(ActionKind.ADD) ? MAX_PAGE_OF_ADDS : MAX_OTHER_PAGE)
                    .build();
            ParquetFile file = parquet.open(
                    input,
                    newSimpleAggregatedMemoryContext(),
                    options,
                    footerBytes -> reservations.add(LogMemory.reserve(input.location(), footerBytes)));
            try {
                Callable<ParquetFile> opener = () -> parquet.reopen(input, file, newSimpleAggregatedMemoryContext());
                return new CheckpointReader(input, file, reservations, opener, query);
            }
            catch (IOException | RuntimeException e) {
                file.close();
                throw e;
            }
        }
        catch (IOException | RuntimeException e) {
            reservations.forEach(LogMemory.Reservation::close);
            throw LogErrors.unreadable(input.location(), e);
        }
    }

    private CheckpointReader(
            TrinoInputFile input,
            ParquetFile file,
            List<LogMemory.Reservation> reservations,
            Callable<ParquetFile> opener,
            ActionQuery query)
            throws IOException
    {
        this.input = input;
        this.file = file;
        this.reservations = reservations;
        DeltaStruct fileSchema = file.storedSchema();
        this.kinds = query.kinds().stream()
                .filter(kind -> kind != ActionKind.COMMIT_INFO && kind != ActionKind.CHANGE_FILE && fileSchema.field(kind.key()).isPresent())
                .toList();
        Function<ActionKind, DeltaStruct> fieldsOf = kind -> kind == ActionKind.REMOVE
                ? CheckpointSchema.tombstone(fileSchema)
                : CheckpointSchema.of(kind);
        this.columns = kinds.stream().map(fieldsOf).map(JsonColumn::new).toList();
        boolean withAdds = kinds.contains(ActionKind.ADD);
        this.jsonStats = withAdds && query.files().withStats() && file.mayHaveValues(List.of(ActionKind.ADD.key(), CheckpointSchema.STATS));
        Optional<StoredStats> stored = query.table().filter(_ -> withAdds).map(table -> new StoredStats(fileSchema, table));
        Optional<DeltaStruct> statsStruct = stored.filter(_ -> query.files().withStats()).flatMap(StoredStats::statsStruct);
        this.structStats = statsStruct.map(JsonColumn::new);
        TupleDomain<List<String>> hint = stored.map(stats -> stats.pushDown(query.files().hint())).orElse(TupleDomain.all());
        this.wantedRows = withAdds ? WantedRows.find(file, opener, hint, query.files().fileNames()) : Optional.empty();

        // Most tables use few of an add's fields, and a null costs nearly as much to decode as a value
        this.addFields = new DeltaStruct(CheckpointSchema.of(ActionKind.ADD).fields().stream()
                .filter(field -> field.name().equals("path") || (!field.name().equals("dataChange") && file.mayHaveValues(List.of(ActionKind.ADD.key(), field.name()))))
                .toList());
        List<DeltaField> fields = new ArrayList<>();
        kinds.forEach(kind -> fields.add(DeltaField.of(kind.key(), kind == ActionKind.ADD ? addFields : fieldsOf.apply(kind))));
        // Each form of the statistics has its own channel, so that it is decoded only when a row needs it
        if (jsonStats) {
            fields.add(inAdd(CheckpointSchema.text(CheckpointSchema.STATS)));
        }
        statsStruct.ifPresent(type -> fields.add(inAdd(DeltaField.of(CheckpointSchema.PARSED_STATS, type))));
        this.pages = file.readWithPositions(fields, ColumnMapping.NONE, kinds.size() == 1 && !withAdds ? rowsOf(kinds.getFirst()) : hint, 0, kinds.isEmpty() ? 0 : Long.MAX_VALUE);
    }

    private static DeltaField inAdd(DeltaField field)
    {
        return DeltaField.of(ActionKind.ADD.key(), DeltaStruct.of(field));
    }

    // Lets the reader pass over the many row groups that hold only adds.
    private static TupleDomain<List<String>> rowsOf(ActionKind kind)
    {
        DeltaField required = CheckpointSchema.of(kind).fields().getFirst();
        return TupleDomain.withColumnDomains(Map.of(List.of(kind.key(), required.name()), Domain.notNull(TrinoTypes.toTrino(required.type()))));
    }

    @Override
    public @Nullable Action next()
    {
        try {
            while (batch.isEmpty()) {
                SourcePage page = pages.next();
                if (page == null) {
                    return null;
                }
                int[] rows = rowsToDecode(page);
                for (int channel = 0; channel < kinds.size() && rows.length > 0; channel++) {
                    if (kinds.get(channel) == ActionKind.ADD) {
                        decodeAdds(page, channel, rows);
                    }
                    else {
                        decodeOthers(page, channel, rows);
                    }
                }
            }
            return batch.poll();
        }
        catch (IOException | RuntimeException e) {
            throw LogErrors.unreadable(input.location(), e);
        }
    }

    private int[] rowsToDecode(SourcePage page)
    {
        if (wantedRows.isEmpty()) {
            return IntStream.range(0, page.getPositionCount()).toArray();
        }
        int first = WantedRows.firstPosition(page);
        return wantedRows.get().selectRange(first, (long) first + page.getPositionCount()).stream().map(position -> position - first).toArray();
    }

    private void decodeAdds(SourcePage page, int channel, int[] rows)
            throws IOException
    {
        AddDecoder adds = new AddDecoder(page.getBlock(channel), addFields);
        Block json = jsonStats ? onlyField(page, kinds.size()) : RunLengthEncodedBlock.create(VARCHAR, null, page.getPositionCount());
        Supplier<Block> struct = Suppliers.memoize(() -> onlyField(page, kinds.size() + (jsonStats ? 1 : 0)));
        for (int row : rows) {
            if (adds.isAdd(row)) {
                batch.add(adds.decode(row, stats(json, struct, row)));
            }
        }
    }

    private Optional<Slice> stats(Block json, Supplier<Block> struct, int row)
            throws IOException
    {
        Slice text = json.isNull(row) ? Slices.EMPTY_SLICE : VARCHAR.getSlice(json, row);
        if (text.length() > 0) {
            return Optional.of(text);
        }
        if (structStats.isEmpty() || structStatsUnreadable) {
            return Optional.empty();
        }
        try {
            return struct.get().isNull(row) ? Optional.empty() : Optional.of(structStats.get().toJson(struct.get(), row));
        }
        catch (TrinoException e) {
            if (!Failures.hasCode(e, DELTA_CLONE_BAD_DATA_FILE)) {
                throw e;
            }
            // Statistics are optional, and the column can't be read on from the middle of a failed batch
            structStatsUnreadable = true;
            return Optional.empty();
        }
    }

    private void decodeOthers(SourcePage page, int channel, int[] rows)
            throws IOException
    {
        // Every action starts with a required field; some writers mark a row as empty only there
        Block block = page.getBlock(channel);
        Block required = RowBlock.getRowFieldsFromBlock(block).getFirst();
        for (int row : rows) {
            if (required.isNull(row)) {
                continue;
            }
            long size = block.getEstimatedDataSizeForStats(row);
            if (size > LogMemory.MAX_ACTION_BYTES) {
                throw LogMemory.actionTooLarge(input.location());
            }
            try (LogMemory.Reservation _ = LogMemory.reserve(input.location(), size)) {
                Slice json = columns.get(channel).toJson(block, row);
                batch.add(ActionParser.parse(kinds.get(channel), ActionParser.JSON.readTree(json.getInput())));
            }
        }
    }

    private static Block onlyField(SourcePage page, int channel)
    {
        return RowBlock.getRowFieldsFromBlock(page.getBlock(channel)).getFirst();
    }

    @Override
    public void close()
    {
        try (file) {
            pages.close();
        }
        catch (IOException e) {
            throw LogErrors.unreadable(input.location(), e);
        }
        finally {
            reservations.forEach(LogMemory.Reservation::close);
        }
    }
}
