package io.deltaclone.log.format;

import io.deltaclone.log.action.Action;
import io.deltaclone.log.action.AddFile;
import io.deltaclone.parquet.ParquetFile;
import io.deltaclone.parquet.ParquetFiles;
import io.deltaclone.parquet.ParquetPages;
import io.deltaclone.schema.ColumnMapping;
import io.deltaclone.schema.DeltaField;
import io.deltaclone.schema.DeltaStruct;
import io.deltaclone.schema.TrinoTypes;
import io.trino.filesystem.TrinoInputFile;
import io.trino.spi.block.Block;
import io.trino.spi.block.RowBlock;
import io.trino.spi.connector.SourcePage;
import io.trino.spi.predicate.Domain;
import io.trino.spi.predicate.TupleDomain;
import org.jspecify.annotations.Nullable;

import java.io.IOException;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.List;
import java.util.Map;
import java.util.Optional;

import static io.trino.memory.context.AggregatedMemoryContext.newSimpleAggregatedMemoryContext;
import static java.lang.Math.toIntExact;

/**
 * Streams the actions of one Parquet checkpoint part or sidecar, a batch at a time.
 */
public final class CheckpointReader
        implements ActionReader
{
    private final TrinoInputFile input;
    private final ParquetFile file;
    private final List<ActionKind> kinds;
    private final List<JsonColumn> columns;
    private final boolean withStats;
    private final Optional<DeltaStruct> storedStructStats;
    private final TupleDomain<List<String>> hint;
    private final Deque<Action> batch = new ArrayDeque<>();

    private Optional<JsonColumn> structStats = Optional.empty();
    private ParquetPages pages;
    private long rowsDecoded;
    private long rowsToSkip;

    public static CheckpointReader open(ParquetFiles parquet, TrinoInputFile input, ActionQuery query)
    {
        try {
            ParquetFile file = parquet.open(input, newSimpleAggregatedMemoryContext());
            try {
                return new CheckpointReader(input, file, query);
            }
            catch (RuntimeException e) {
                file.close();
                throw e;
            }
        }
        catch (IOException | RuntimeException e) {
            throw LogErrors.unreadable(input.location(), e);
        }
    }

    private CheckpointReader(TrinoInputFile input, ParquetFile file, ActionQuery query)
    {
        this.input = input;
        this.file = file;
        DeltaStruct fileSchema = file.storedSchema();
        this.kinds = query.kinds().stream()
                .filter(kind -> kind != ActionKind.COMMIT_INFO && kind != ActionKind.CHANGE_FILE && fileSchema.field(kind.key()).isPresent())
                .toList();
        this.columns = kinds.stream().map(kind -> new JsonColumn(CheckpointSchema.of(kind))).toList();
        this.withStats = query.files().withStats();
        Optional<StoredStats> stored = query.table().map(table -> new StoredStats(fileSchema, table));
        this.storedStructStats = stored.filter(_ -> withStats).flatMap(StoredStats::statsStruct);
        this.hint = kinds.size() == 1 && kinds.getFirst() != ActionKind.ADD
                ? rowsOf(kinds.getFirst())
                : stored.map(stats -> stats.pushDown(query.files().hint())).orElse(TupleDomain.all());
        this.pages = read(Optional.empty());
    }

    // Lets the reader pass over the many row groups that hold only adds.
    private static TupleDomain<List<String>> rowsOf(ActionKind kind)
    {
        DeltaField required = CheckpointSchema.of(kind).fields().getFirst();
        return TupleDomain.withColumnDomains(Map.of(List.of(kind.key(), required.name()), Domain.notNull(TrinoTypes.toTrino(required.type()))));
    }

    private ParquetPages read(Optional<DeltaStruct> struct)
    {
        List<DeltaField> stats = new ArrayList<>();
        if (withStats) {
            stats.add(CheckpointSchema.text(CheckpointSchema.STATS));
        }
        struct.ifPresent(type -> stats.add(DeltaField.of(CheckpointSchema.PARSED_STATS, type)));
        List<DeltaField> fields = kinds.stream().map(kind -> DeltaField.of(kind.key(), kind == ActionKind.ADD ? CheckpointSchema.addWith(stats) : CheckpointSchema.of(kind))).toList();
        return file.read(fields, ColumnMapping.NONE, hint, 0, kinds.isEmpty() ? 0 : Long.MAX_VALUE);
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
                int skipped = toIntExact(Math.min(rowsToSkip, page.getPositionCount()));
                rowsToSkip -= skipped;
                for (int channel = 0; channel < kinds.size() && skipped < page.getPositionCount(); channel++) {
                    decode(channel, page.getBlock(channel), skipped);
                }
                if (structStats.isEmpty() && storedStructStats.isPresent() && batch.stream().anyMatch(action -> action instanceof AddFile add && add.stats().isEmpty())) {
                    restartWithStructStats(storedStructStats.get());
                }
                else {
                    rowsDecoded += page.getPositionCount() - skipped;
                }
            }
            return batch.poll();
        }
        catch (IOException | RuntimeException e) {
            throw LogErrors.unreadable(input.location(), e);
        }
    }

    // The struct has many columns, so it is read only once an add has turned up without JSON statistics.
    private void restartWithStructStats(DeltaStruct type)
            throws IOException
    {
        batch.clear();
        pages.close();
        structStats = Optional.of(new JsonColumn(type));
        pages = read(Optional.of(type));
        rowsToSkip = rowsDecoded;
    }

    private void decode(int channel, Block block, int firstRow)
            throws IOException
    {
        if (kinds.get(channel) == ActionKind.ADD) {
            AddDecoder adds = new AddDecoder(block, structStats);
            for (int row = firstRow; row < block.getPositionCount(); row++) {
                AddFile add = adds.decode(row);
                if (add != null) {
                    batch.add(add);
                }
            }
            return;
        }
        // Every action starts with a required field; some writers mark a row as empty only there
        Block required = RowBlock.getRowFieldsFromBlock(block).getFirst();
        for (int row = firstRow; row < block.getPositionCount(); row++) {
            if (!required.isNull(row)) {
                batch.add(ActionParser.parse(kinds.get(channel), ActionParser.JSON.readTree(columns.get(channel).toJson(block, row).getBytes())));
            }
        }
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
    }
}
