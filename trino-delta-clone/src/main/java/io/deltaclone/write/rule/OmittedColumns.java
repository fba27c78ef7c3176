package io.deltaclone.write.rule;

import io.deltaclone.table.definition.TableDefinition;
import io.deltaclone.table.schema.DeltaField;
import io.deltaclone.table.schema.DeltaStruct;
import io.deltaclone.table.schema.TrinoTypes;
import io.deltaclone.write.expression.SparkExpression;
import io.deltaclone.write.expression.term.Environment;
import io.trino.spi.Page;
import io.trino.spi.TrinoException;
import io.trino.spi.block.Block;
import io.trino.spi.block.RunLengthEncodedBlock;
import io.trino.spi.type.Type;

import java.util.List;
import java.util.Optional;
import java.util.function.Function;
import java.util.function.UnaryOperator;
import java.util.stream.IntStream;

import static io.deltaclone.error.DeltaCloneErrorCode.DELTA_CLONE_UNSUPPORTED_EXPRESSION;

/**
 * Gives the columns that an INSERT leaves out their default, or else null.
 */
final class OmittedColumns
{
    private final List<Function<Page, Block>> columns;

    OmittedColumns(TableDefinition table, Environment environment, List<String> given)
    {
        this.columns = table.schema().fields().stream().map(column -> source(table, environment, column, given.indexOf(column.name()))).toList();
    }

    /**
     * In a MERGE the engine passes NULL for an omitted column whose default it does not know. Guessing which was meant could store a wrong value.
     */
    static UnaryOperator<Page> refusingDoubtfulNulls(TableDefinition table)
    {
        List<DeltaField> fields = table.schema().fields();
        int[] channels = IntStream.range(0, fields.size()).filter(channel -> ColumnRules.hasNonLiteralDefault(table, fields.get(channel))).toArray();
        return page -> {
            for (int channel : channels) {
                if (page.getBlock(channel).hasNull()) {
                    DeltaField column = fields.get(channel);
                    throw new TrinoException(
                            DELTA_CLONE_UNSUPPORTED_EXPRESSION,
                            "MERGE can't apply the default of column %s (%s), nor tell an omitted value from NULL. Give the column a value in the INSERT clause, or use an INSERT statement"
                                    .formatted(column.name(), ColumnRules.defaultExpression(table, column).orElseThrow()));
                }
            }
            return page;
        };
    }

    Page fill(Page page)
    {
        return new Page(page.getPositionCount(), columns.stream().map(column -> column.apply(page)).toArray(Block[]::new));
    }

    private static Function<Page, Block> source(TableDefinition table, Environment environment, DeltaField column, int channel)
    {
        if (channel >= 0) {
            return page -> page.getBlock(channel);
        }
        Type type = TrinoTypes.toTrino(column.type());
        Optional<String> sql = ColumnRules.defaultExpression(table, column);
        if (sql.isEmpty()) {
            return page -> RunLengthEncodedBlock.create(type, null, page.getPositionCount());
        }
        return SparkExpression.compile("default of column " + column.name(), sql.get(), DeltaStruct.of(), column.type(), environment)::evaluate;
    }
}
