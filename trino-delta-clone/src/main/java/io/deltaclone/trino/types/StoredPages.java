package io.deltaclone.trino.types;

import com.google.inject.Inject;
import io.airlift.slice.Slice;
import io.deltaclone.scan.skipping.Column;
import io.deltaclone.table.definition.TableDefinition;
import io.deltaclone.table.schema.DeltaField;
import io.deltaclone.table.schema.DeltaType;
import io.trino.spi.Page;
import io.trino.spi.block.Block;
import io.trino.spi.block.RowBlock;
import io.trino.spi.connector.ConnectorMergeSink;
import io.trino.spi.connector.ConnectorPageSink;

import java.util.Collection;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.function.IntFunction;
import java.util.function.UnaryOperator;
import java.util.stream.IntStream;

/**
 * Gives a sink the engine's pages in the stored types.
 */
public final class StoredPages
{
    private final TypeMapping types;
    private final Values values;

    @Inject
    StoredPages(TypeMapping types)
    {
        this.types = types;
        this.values = new Values(types);
    }

    /**
     * @param columns the names of those that the pages hold
     */
    public ConnectorPageSink ofNewRows(TableDefinition table, List<String> columns, ConnectorPageSink sink)
    {
        if (types.carried(table).isEmpty()) {
            return sink;
        }
        List<DeltaType> stored = columns.stream().map(name -> table.schema().field(name).orElseThrow().type()).toList();
        return new RowsSink(sink, page ->
                mapped(page, page.getChannelCount(), channel -> values.store(stored.get(channel), page.getBlock(channel))));
    }

    /**
     * @param columns those that the pages hold before {@link TypeMapping#storedValuesFor}
     */
    public ConnectorPageSink ofMovedRows(TableDefinition table, List<Column> columns, ConnectorPageSink sink)
    {
        if (types.storedValuesFor(table, columns).isEmpty()) {
            return sink;
        }
        List<DeltaField> carried = types.carried(table);
        // The engine goes by the table's order
        int[] fields = Column.all(table).stream().filter(columns::contains).mapToInt(column -> carried.indexOf(column.field())).toArray();
        return new RowsSink(sink, page -> {
            List<Block> stored = RowBlock.getRowFieldsFromBlock(page.getBlock(fields.length));
            return mapped(page, fields.length, channel -> fields[channel] < 0 ? page.getBlock(channel) : stored.get(fields[channel]));
        });
    }

    /**
     * For pages of all columns that end with {@link TypeMapping#mergeRowId}.
     */
    public ConnectorMergeSink ofChangedRows(TableDefinition table, ConnectorMergeSink sink)
    {
        List<DeltaField> carried = types.carried(table);
        if (carried.isEmpty()) {
            return sink;
        }
        List<Integer> channels = carried.stream().map(table.schema().fields()::indexOf).toList();
        return new ChangesSink(sink, page -> {
            List<Block> rowId = RowBlock.getRowFieldsFromBlock(page.getBlock(page.getChannelCount() - 1));
            List<Block> before = RowBlock.getRowFieldsFromBlock(rowId.getLast());
            return mapped(page, page.getChannelCount(), channel -> {
                int field = channels.indexOf(channel);
                Block given = page.getBlock(channel);
                return field < 0 ? given : values.storeOver(carried.get(field).type(), given, before.get(field));
            });
        });
    }

    private static Page mapped(Page page, int channels, IntFunction<Block> blocks)
    {
        return new Page(page.getPositionCount(), IntStream.range(0, channels).mapToObj(blocks).toArray(Block[]::new));
    }

    private record RowsSink(ConnectorPageSink sink, UnaryOperator<Page> conversion)
            implements ConnectorPageSink
    {
        @Override
        public CompletableFuture<?> appendPage(Page page)
        {
            return sink.appendPage(conversion.apply(page));
        }

        @Override
        public long getCompletedBytes()
        {
            return sink.getCompletedBytes();
        }

        @Override
        public long getMemoryUsage()
        {
            return sink.getMemoryUsage();
        }

        @Override
        public void closeIdleWriters()
        {
            sink.closeIdleWriters();
        }

        @Override
        public CompletableFuture<Collection<Slice>> finish()
        {
            return sink.finish();
        }

        @Override
        public void abort()
        {
            sink.abort();
        }
    }

    private record ChangesSink(ConnectorMergeSink sink, UnaryOperator<Page> conversion)
            implements ConnectorMergeSink
    {
        @Override
        public void storeMergedRows(Page page)
        {
            sink.storeMergedRows(conversion.apply(page));
        }

        @Override
        public long getCompletedBytes()
        {
            return sink.getCompletedBytes();
        }

        @Override
        public CompletableFuture<Collection<Slice>> finish()
        {
            return sink.finish();
        }

        @Override
        public void abort()
        {
            sink.abort();
        }
    }
}
