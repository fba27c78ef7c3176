package io.deltaclone.write.rule;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.LongNode;
import io.deltaclone.table.definition.TableDefinition;
import io.deltaclone.table.schema.DeltaField;
import io.deltaclone.table.schema.DeltaStruct;
import io.deltaclone.table.schema.DeltaType.Primitive;
import io.deltaclone.write.common.Fragment.IdentityMark;
import io.deltaclone.write.common.Fragments;
import io.trino.spi.Page;
import io.trino.spi.TrinoException;
import io.trino.spi.block.Block;
import io.trino.spi.block.BlockBuilder;

import java.util.Map;
import java.util.Optional;
import java.util.OptionalLong;

import static com.google.common.collect.ImmutableMap.toImmutableMap;
import static io.deltaclone.error.DeltaCloneErrorCode.DELTA_CLONE_BAD_LOG;
import static io.deltaclone.error.DeltaCloneErrorCode.DELTA_CLONE_BAD_WRITE_VALUE;
import static io.deltaclone.error.DeltaCloneErrorCode.DELTA_CLONE_LIMIT_EXCEEDED;
import static io.trino.spi.type.BigintType.BIGINT;
import static java.lang.Math.addExact;
import static java.lang.Math.floorDiv;
import static java.lang.Math.multiplyExact;

/**
 * Numbers rows on from the column's high-water mark. The values are unique because one writer gets all of a statement's new rows,
 * and because the commit that moves the mark conflicts with any other that does.
 */
public final class IdentityColumn
{
    private final String name;
    private final int channel;
    private final long start;
    private final long step;
    private final OptionalLong highWaterMark;
    private final boolean allowsExplicitValues;
    private OptionalLong last = OptionalLong.empty();

    IdentityColumn(DeltaStruct schema, DeltaField column)
    {
        this.name = column.name();
        this.channel = schema.fields().indexOf(column);
        this.start = number(column, DeltaField.IDENTITY_START).orElse(1);
        this.step = number(column, DeltaField.IDENTITY_STEP).orElse(1);
        this.highWaterMark = number(column, DeltaField.IDENTITY_HIGH_WATER_MARK);
        this.allowsExplicitValues = column.text(DeltaField.IDENTITY_ALLOW_EXPLICIT_INSERT).map(Boolean::parseBoolean).orElse(false);
        if (step == 0 || column.type() != Primitive.LONG) {
            throw new TrinoException(DELTA_CLONE_BAD_LOG, "Identity column %s is not a bigint with a step other than 0. Make the column anew with the engine that wrote it".formatted(name));
        }
    }

    /**
     * The table with its high-water marks moved; empty if no value was generated.
     */
    public static Optional<TableDefinition> withMarks(TableDefinition table, Fragments fragments)
    {
        // Two marks for a column would mean that two writers have generated the same values
        Map<String, Long> marks = fragments.of(IdentityMark.class).collect(toImmutableMap(IdentityMark::column, IdentityMark::value));
        if (marks.isEmpty()) {
            return Optional.empty();
        }
        DeltaStruct schema = new DeltaStruct(table.schema().fields().stream()
                .map(column -> marks.containsKey(column.name()) ? column.with(DeltaField.IDENTITY_HIGH_WATER_MARK, LongNode.valueOf(marks.get(column.name()))) : column)
                .toList());
        return Optional.of(new TableDefinition(table.protocol(), table.metadata().withSchema(schema, table.metadata().partitionColumns())));
    }

    /**
     * Null stands for an omitted value.
     */
    Page fill(Page page)
    {
        Block given = page.getBlock(channel);
        BlockBuilder values = BIGINT.createFixedSizeBlockBuilder(page.getPositionCount());
        for (int position = 0; position < page.getPositionCount(); position++) {
            if (!given.isNull(position) && !allowsExplicitValues) {
                throw new TrinoException(DELTA_CLONE_BAD_WRITE_VALUE, "Column %s is GENERATED ALWAYS AS IDENTITY and takes no values. Leave it out of the column list".formatted(name));
            }
            BIGINT.writeLong(values, given.isNull(position) ? next() : BIGINT.getLong(given, position));
        }
        return RowRules.withColumn(page, channel, values.build());
    }

    Optional<IdentityMark> mark()
    {
        return last.isPresent() ? Optional.of(new IdentityMark(name, last.getAsLong())) : Optional.empty();
    }

    private long next()
    {
        try {
            last = OptionalLong.of(last.isPresent() ? addExact(last.getAsLong(), step) : first());
            return last.getAsLong();
        }
        catch (ArithmeticException e) {
            throw new TrinoException(DELTA_CLONE_LIMIT_EXCEEDED, "Identity column %s has run out of values. Copy the rows to a table whose identity has a smaller start or step".formatted(name), e);
        }
    }

    // A mark that was synchronised with explicit values may lie between two steps, or before the start.
    private long first()
    {
        if (highWaterMark.isEmpty()) {
            return start;
        }
        long steps = Math.max(0, addExact(floorDiv(Math.subtractExact(highWaterMark.getAsLong(), start), step), 1));
        return addExact(start, multiplyExact(steps, step));
    }

    private static OptionalLong number(DeltaField column, String key)
    {
        JsonNode value = column.metadata().get(key);
        return value == null || value.isNull() ? OptionalLong.empty() : OptionalLong.of(value.asLong());
    }
}
