package io.deltaclone.write.statistics;

import com.google.common.collect.ImmutableList;
import io.deltaclone.table.definition.ColumnLists;
import io.deltaclone.table.definition.TableDefinition;
import io.deltaclone.table.definition.TableSetting;
import io.deltaclone.table.schema.ColumnMapping;
import io.deltaclone.table.schema.DeltaField;
import io.deltaclone.table.schema.DeltaStruct;
import io.deltaclone.table.schema.DeltaType;
import io.deltaclone.table.schema.DeltaType.Primitive;
import io.trino.spi.Page;
import io.trino.spi.block.Block;
import io.trino.spi.block.RowBlock;

import java.util.List;
import java.util.Optional;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/**
 * A column, or a field reached through structs, that has statistics.
 *
 * @param ordinals the channel, and then the field at each level
 */
public record StatisticsColumn(List<DeltaField> path, List<Integer> ordinals)
{
    /**
     * Those that the table names, or else its first so many; and always the clustering columns.
     */
    public static List<StatisticsColumn> select(TableDefinition table, List<List<String>> clusteringColumns)
    {
        List<StatisticsColumn> leaves = new StatisticsColumn(List.of(), List.of()).leaves(table.schema())
                .filter(leaf -> !table.partitionFields().contains(leaf.path().getFirst()) && leaf.type() != Primitive.VOID)
                .toList();
        Optional<List<List<String>>> named = Optional.ofNullable(table.metadata().configuration().get(TableSetting.STATS_COLUMNS)).map(ColumnLists::parse);
        long indexed = table.setting(TableSetting.INDEXED_COLUMNS);
        return IntStream.range(0, leaves.size())
                .filter(index -> leaves.get(index).isWithinAny(clusteringColumns, table.mapping())
                        || named.map(names -> leaves.get(index).isWithinAny(names, ColumnMapping.NONE)).orElse(indexed < 0 || index < indexed))
                .mapToObj(leaves::get)
                .toList();
    }

    DeltaType type()
    {
        return path.getLast().type();
    }

    /**
     * Null wherever an enclosing struct is.
     */
    Block values(Page page)
    {
        Block block = page.getBlock(ordinals.getFirst());
        for (int ordinal : ordinals.subList(1, ordinals.size())) {
            block = RowBlock.getRowFieldsFromBlock(block).get(ordinal);
        }
        return block;
    }

    private Stream<StatisticsColumn> leaves(DeltaStruct struct)
    {
        return IntStream.range(0, struct.fields().size()).boxed().flatMap(ordinal -> {
            StatisticsColumn child = new StatisticsColumn(
                    ImmutableList.<DeltaField>builder().addAll(path).add(struct.fields().get(ordinal)).build(),
                    ImmutableList.<Integer>builder().addAll(ordinals).add(ordinal).build());
            return child.type() instanceof DeltaStruct inner ? child.leaves(inner) : Stream.of(child);
        });
    }

    private boolean isWithinAny(List<List<String>> prefixes, ColumnMapping naming)
    {
        return prefixes.stream().anyMatch(prefix -> prefix.size() <= path.size()
                && IntStream.range(0, prefix.size()).allMatch(level -> prefix.get(level).equalsIgnoreCase(path.get(level).physicalName(naming))));
    }
}
