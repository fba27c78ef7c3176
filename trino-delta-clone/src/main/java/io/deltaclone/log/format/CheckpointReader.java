package io.deltaclone.log.format;

import com.google.common.collect.ImmutableList;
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
import java.util.Deque;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;

import static io.trino.memory.context.AggregatedMemoryContext.newSimpleAggregatedMemoryContext;

/**
 * Streams the actions of one Parquet checkpoint part or sidecar, a batch at a time.
 */
public final class CheckpointReader
        implements ActionReader
{
    private final TrinoInputFile input;
    private final List<ActionKind> kinds;
    private final List<JsonColumn> columns;
    private final boolean withStats;
    private final Optional<JsonColumn> parsedStats;
    private final ParquetFile file;
    private final ParquetPages pages;
    private final Deque<Action> batch = new ArrayDeque<>();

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
        this.withStats = query.files().withStats();
        Optional<StoredStats> stored = query.table().map(table -> new StoredStats(fileSchema, table));
        Optional<DeltaStruct> structStats = stored.filter(_ -> withStats).flatMap(StoredStats::asOnlyForm);
        this.parsedStats = structStats.map(JsonColumn::new);
        Map<List<String>, Domain> domains = stored.map(stats -> stats.pushDown(query.files().hint())).orElse(Map.of());

        Map<String, DeltaField> extraFields = new LinkedHashMap<>();
        if (withStats) {
            extraFields.put(CheckpointSchema.STATS, CheckpointSchema.text(CheckpointSchema.STATS));
        }
        structStats.ifPresent(type -> extraFields.put(CheckpointSchema.PARSED_STATS, DeltaField.of(CheckpointSchema.PARSED_STATS, type)));
        // The reader skips only by columns that it reads
        stored.ifPresent(stats -> stats.fieldsFor(domains.keySet()).fields().forEach(field -> extraFields.putIfAbsent(field.name(), field)));

        List<DeltaField> fields = kinds.stream()
                .map(kind -> DeltaField.of(kind.key(), kind == ActionKind.ADD ? CheckpointSchema.addWith(extraFields.values()) : CheckpointSchema.of(kind)))
                .toList();
        this.columns = fields.stream().map(field -> new JsonColumn(field.type())).toList();
        TupleDomain<List<String>> hint = kinds.size() == 1 && kinds.getFirst() != ActionKind.ADD
                ? rowsOf(kinds.getFirst())
                : TupleDomain.withColumnDomains(domains).transformKeys(path -> ImmutableList.<String>builder().add(ActionKind.ADD.key()).addAll(path).build());
        this.pages = file.read(fields, ColumnMapping.NONE, hint, 0, kinds.isEmpty() ? 0 : Long.MAX_VALUE);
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
                for (int channel = 0; channel < kinds.size(); channel++) {
                    decode(channel, page.getBlock(channel));
                }
            }
            return batch.poll();
        }
        catch (IOException | RuntimeException e) {
            throw LogErrors.unreadable(input.location(), e);
        }
    }

    private void decode(int channel, Block block)
            throws IOException
    {
        if (kinds.get(channel) == ActionKind.ADD) {
            AddDecoder adds = new AddDecoder(block, withStats, parsedStats);
            for (int row = 0; row < block.getPositionCount(); row++) {
                AddFile add = adds.decode(row);
                if (add != null) {
                    batch.add(add);
                }
            }
            return;
        }
        // Every action starts with a required field; some writers mark a row as empty only there
        Block required = RowBlock.getRowFieldsFromBlock(block).getFirst();
        for (int row = 0; row < block.getPositionCount(); row++) {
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
