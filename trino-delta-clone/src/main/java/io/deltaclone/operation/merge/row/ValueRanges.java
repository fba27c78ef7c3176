package io.deltaclone.operation.merge.row;

import io.deltaclone.scan.skipping.Column;
import io.deltaclone.scan.skipping.FileSkipper;
import io.deltaclone.table.definition.TableDefinition;
import io.trino.spi.Page;
import io.trino.spi.block.Block;
import io.trino.spi.predicate.Domain;
import io.trino.spi.predicate.TupleDomain;
import io.trino.spi.predicate.ValueSet;
import io.trino.spi.type.Type;
import io.trino.spi.type.TypeUtils;

import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;

import static io.trino.spi.type.DoubleType.DOUBLE;
import static io.trino.spi.type.RealType.REAL;

/**
 * The span of some rows' values in each column by which files can be skipped.
 */
final class ValueRanges
{
    private final Map<Integer, Column> columns = new HashMap<>();
    private final Map<Column, Domain> spans = new HashMap<>();
    private final TableDefinition definition;

    ValueRanges(TableDefinition definition)
    {
        this.definition = definition;
    }

    void add(Page rows)
    {
        for (int channel = 0; channel < rows.getChannelCount(); channel++) {
            Column column = columns.computeIfAbsent(channel, index -> Column.of(definition.schema().fields().get(index)));
            // A NaN lies in no range
            if (FileSkipper.canSkipBy(column) && !column.type().equals(REAL) && !column.type().equals(DOUBLE)) {
                spans.merge(column, valuesOf(column.type(), rows.getBlock(channel)), (left, right) -> left.union(right).simplify());
            }
        }
    }

    TupleDomain<Column> toDomain()
    {
        return TupleDomain.withColumnDomains(spans);
    }

    private static Domain valuesOf(Type type, Block block)
    {
        List<Object> values = IntStream.range(0, block.getPositionCount())
                .filter(position -> !block.isNull(position))
                .mapToObj(position -> TypeUtils.readNativeValue(type, block, position))
                .toList();
        return Domain.create(ValueSet.copyOf(type, values), values.size() < block.getPositionCount()).simplify();
    }
}
