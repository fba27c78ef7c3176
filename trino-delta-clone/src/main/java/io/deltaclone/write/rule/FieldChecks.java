package io.deltaclone.write.rule;

import io.airlift.slice.SliceUtf8;
import io.deltaclone.table.schema.DeltaField;
import io.deltaclone.table.schema.DeltaStruct;
import io.deltaclone.table.schema.DeltaType;
import io.deltaclone.table.schema.DeltaType.ArrayOf;
import io.deltaclone.table.schema.DeltaType.MapOf;
import io.deltaclone.table.schema.DeltaType.Primitive;
import io.trino.spi.TrinoException;
import io.trino.spi.block.Block;
import io.trino.spi.block.ColumnarArray;
import io.trino.spi.block.ColumnarMap;
import io.trino.spi.block.RowBlock;

import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.function.UnaryOperator;
import java.util.stream.IntStream;

import static io.deltaclone.error.DeltaCloneErrorCode.DELTA_CLONE_BAD_WRITE_VALUE;
import static io.trino.spi.StandardErrorCode.CONSTRAINT_VIOLATION;
import static io.trino.spi.type.VarcharType.VARCHAR;

/**
 * The demands that are part of a column's type, at any depth: NOT NULL, void, and the lengths of Spark's char and varchar.
 */
final class FieldChecks
{
    private final List<Consumer<Block>> checks = new ArrayList<>();

    private FieldChecks(String name, DeltaType type, boolean nullable, DeclaredType declared)
    {
        if (!nullable) {
            checks.add(block -> {
                if (block.hasNull()) {
                    throw new TrinoException(CONSTRAINT_VIOLATION, "NULL value not allowed for NOT NULL column: " + name);
                }
            });
        }
        switch (type) {
            case Primitive.VOID -> checks.add(block -> checkVoid(name, block));
            case Primitive.STRING -> declared.maxLength().ifPresent(length -> checks.add(block -> checkLength(name, block, length)));
            // As in Spark, a NOT NULL field forbids a null in the structs around it too
            case DeltaStruct struct -> addFields(name, struct, declared);
            case ArrayOf array -> addMember(name + ".element", array.element(), array.containsNull(), declared.element(), block -> ColumnarArray.toColumnarArray(block).getElementsBlock());
            case MapOf map -> {
                addMember(name + ".key", map.key(), true, declared.key(), block -> ColumnarMap.toColumnarMap(block).getKeysBlock());
                addMember(name + ".value", map.value(), map.valueContainsNull(), declared.value(), block -> ColumnarMap.toColumnarMap(block).getValuesBlock());
            }
            default -> {}
        }
    }

    /**
     * Empty if the column takes every value of its Trino type.
     */
    static Optional<Consumer<Block>> of(DeltaField column)
    {
        return of(column.name(), column, DeclaredType.of(column));
    }

    private static Optional<Consumer<Block>> of(String name, DeltaField field, DeclaredType declared)
    {
        return new FieldChecks(name, field.type(), field.nullable(), declared).combined();
    }

    private Optional<Consumer<Block>> combined()
    {
        return checks.stream().reduce(Consumer::andThen);
    }

    private void addFields(String name, DeltaStruct struct, DeclaredType declared)
    {
        for (int index = 0; index < struct.fields().size(); index++) {
            int ordinal = index;
            DeltaField field = struct.fields().get(ordinal);
            of(name + "." + field.name(), field, declared.field(field)).ifPresent(check -> checks.add(block -> check.accept(RowBlock.getRowFieldsFromBlock(block).get(ordinal))));
        }
    }

    private void addMember(String name, DeltaType type, boolean nullable, DeclaredType declared, UnaryOperator<Block> members)
    {
        new FieldChecks(name, type, nullable, declared).combined().ifPresent(check -> checks.add(block -> {
            Block values = members.apply(block);
            check.accept(nullable && type instanceof DeltaStruct ? withoutNulls(values) : values);
        }));
    }

    private static Block withoutNulls(Block block)
    {
        int[] positions = IntStream.range(0, block.getPositionCount()).filter(position -> !block.isNull(position)).toArray();
        return block.getPositions(positions, 0, positions.length);
    }

    private static void checkVoid(String name, Block block)
    {
        if (!IntStream.range(0, block.getPositionCount()).allMatch(block::isNull)) {
            throw new TrinoException(DELTA_CLONE_BAD_WRITE_VALUE, "Column %s has the type void, which holds only NULL. Leave it out, or give it a type with Spark".formatted(name));
        }
    }

    private static void checkLength(String name, Block block, int length)
    {
        for (int position = 0; position < block.getPositionCount(); position++) {
            if (!block.isNull(position) && SliceUtf8.countCodePoints(VARCHAR.getSlice(block, position)) > length) {
                throw new TrinoException(CONSTRAINT_VIOLATION, "A value is longer than the %s characters that column %s holds".formatted(length, name));
            }
        }
    }
}
