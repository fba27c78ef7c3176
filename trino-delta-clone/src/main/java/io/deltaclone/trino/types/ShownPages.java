package io.deltaclone.trino.types;

import com.google.inject.Inject;
import io.deltaclone.scan.TableHandle;
import io.deltaclone.scan.skipping.Column;
import io.deltaclone.table.definition.TableDefinition;
import io.deltaclone.table.schema.DeltaType;
import io.trino.plugin.hive.TransformConnectorPageSource;
import io.trino.spi.TrinoException;
import io.trino.spi.block.Block;
import io.trino.spi.block.RowBlock;
import io.trino.spi.connector.ConnectorPageSource;
import io.trino.spi.connector.SourcePage;

import java.util.ArrayList;
import java.util.List;
import java.util.function.Function;
import java.util.stream.IntStream;
import java.util.stream.Stream;

import static io.trino.spi.StandardErrorCode.NOT_SUPPORTED;

/**
 * Gives the engine a scan's pages in the shown types.
 */
public final class ShownPages
{
    private final TypeMapping types;

    @Inject
    ShownPages(TypeMapping types)
    {
        this.types = types;
    }

    /**
     * @param scan reads columns in their stored types
     */
    public ConnectorPageSource of(TableHandle table, List<Column> columns, Function<List<Column>, ConnectorPageSource> scan)
    {
        if (columns.stream().noneMatch(column -> types.differs(column) || carriesValues(column))) {
            return scan.apply(columns);
        }
        // They would get past a mask on the columns themselves
        if (!table.selection().moving() && columns.stream().anyMatch(column -> column.kind() == Column.Kind.STORED_VALUES)) {
            throw new TrinoException(NOT_SUPPORTED, "$stored_values only serves ALTER TABLE EXECUTE. To read values as they are stored, "
                    + "use a catalog with delta.clone.type-mapping=EXACT");
        }
        List<Column> read = new ArrayList<>();
        TransformConnectorPageSource.Builder pages = TransformConnectorPageSource.builder();
        for (Column column : columns) {
            pages.transform(carriesValues(column)
                    ? withStoredValues(table.definition(), column, read)
                    : shown(column, channel(read, column)));
        }
        return pages.build(scan.apply(read));
    }

    /**
     * For pages that begin with these columns, and have so many others.
     */
    public ConnectorPageSource of(List<Column> columns, int others, ConnectorPageSource stored)
    {
        TransformConnectorPageSource.Builder pages = TransformConnectorPageSource.builder();
        for (int channel = 0; channel < columns.size() + others; channel++) {
            if (channel < columns.size() && types.differs(columns.get(channel))) {
                pages.transform(shown(columns.get(channel), channel));
            }
            else {
                pages.column(channel);
            }
        }
        return pages.build(stored);
    }

    private Function<SourcePage, Block> shown(Column column, int channel)
    {
        DeltaType type = column.leaf().type();
        return types.differs(column) ? page -> new Values(types).show(type, page.getBlock(channel)) : page -> page.getBlock(channel);
    }

    private Function<SourcePage, Block> withStoredValues(TableDefinition table, Column column, List<Column> read)
    {
        int[] channels = types.carried(table).stream().mapToInt(field -> channel(read, Column.of(field))).toArray();
        Function<SourcePage, Block> values = page ->
                RowBlock.fromFieldBlocks(page.getPositionCount(), IntStream.of(channels).mapToObj(page::getBlock).toArray(Block[]::new));
        if (column.kind() == Column.Kind.STORED_VALUES) {
            return values;
        }
        int rowId = channel(read, Column.MERGE_ROW_ID);
        return page -> RowBlock.fromFieldBlocks(
                page.getPositionCount(),
                Stream.concat(RowBlock.getRowFieldsFromBlock(page.getBlock(rowId)).stream(), Stream.of(values.apply(page)))
                        .toArray(Block[]::new));
    }

    private static boolean carriesValues(Column column)
    {
        return column.kind() == Column.Kind.STORED_VALUES
                || (column.kind() == Column.Kind.MERGE_ROW_ID && !column.equals(Column.MERGE_ROW_ID));
    }

    private static int channel(List<Column> read, Column column)
    {
        if (!read.contains(column)) {
            read.add(column);
        }
        return read.indexOf(column);
    }
}
