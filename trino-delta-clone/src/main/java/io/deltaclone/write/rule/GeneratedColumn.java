package io.deltaclone.write.rule;

import io.deltaclone.error.RowValuesException;
import io.deltaclone.table.schema.DeltaField;
import io.deltaclone.table.schema.DeltaStruct;
import io.deltaclone.table.schema.TrinoTypes;
import io.deltaclone.write.expression.SparkExpression;
import io.deltaclone.write.expression.term.Environment;
import io.trino.spi.Page;
import io.trino.spi.block.Block;
import io.trino.spi.type.Type;

import static io.trino.spi.StandardErrorCode.CONSTRAINT_VIOLATION;

final class GeneratedColumn
{
    private final int channel;
    private final Type type;
    private final SparkExpression expression;

    GeneratedColumn(DeltaStruct schema, DeltaField column, String sql, Environment environment)
    {
        this.channel = schema.fields().indexOf(column);
        this.type = TrinoTypes.toTrino(column.type());
        String role = "expression of generated column " + column.name();
        this.expression = SparkExpression.compileRule(role, sql, schema, column.type(), environment);
    }

    /**
     * Null stands for an omitted value; any other must be the one that the expression gives.
     */
    Page fillOrVerify(Page page)
    {
        Block given = page.getBlock(channel);
        for (int position = 0; position < page.getPositionCount(); position++) {
            if (!given.isNull(position) && !expression.yields(page, position, given)) {
                throw new RowValuesException(
                        CONSTRAINT_VIOLATION,
                        shown -> "The value %s is not what the %s gives. Leave the column out, and it is computed"
                                .formatted(shown, expression.description()),
                        String.valueOf(type.getObjectValue(given, position)),
                        null);
            }
        }
        return given.hasNull() ? recompute(page) : page;
    }

    Page recompute(Page page)
    {
        return RowRules.withColumn(page, channel, expression.evaluate(page));
    }
}
