package io.deltaclone.format.parquet;

import io.airlift.slice.Slice;
import io.deltaclone.format.parquet.writer.Validity;
import io.deltaclone.table.schema.DeltaType;
import io.deltaclone.table.schema.DeltaType.Decimal;
import io.deltaclone.table.schema.DeltaType.Primitive;
import io.deltaclone.table.schema.TrinoTypes;
import io.trino.parquet.Field;
import io.trino.spi.block.ArrayBlock;
import io.trino.spi.block.Block;
import io.trino.spi.block.RowBlock;
import io.trino.spi.block.ValueBlock;
import io.trino.spi.block.VariantBlock;
import io.trino.spi.block.VariantBlockBuilder;
import io.trino.spi.type.ArrayType;
import io.trino.spi.type.DecimalType;
import io.trino.spi.type.Decimals;
import io.trino.spi.type.RowType;
import io.trino.spi.type.Type;
import io.trino.spi.variant.Metadata;
import io.trino.spi.variant.Variant;
import org.apache.parquet.io.ColumnIO;
import org.apache.parquet.io.GroupColumnIO;
import org.apache.parquet.io.PrimitiveColumnIO;
import org.apache.parquet.schema.LogicalTypeAnnotation;
import org.apache.parquet.schema.LogicalTypeAnnotation.ListLogicalTypeAnnotation;
import org.apache.parquet.schema.LogicalTypeAnnotation.TimeLogicalTypeAnnotation;
import org.apache.parquet.schema.LogicalTypeAnnotation.TimeUnit;
import org.apache.parquet.schema.LogicalTypeAnnotation.TimestampLogicalTypeAnnotation;
import org.apache.parquet.schema.LogicalTypeAnnotation.UUIDLogicalTypeAnnotation;
import org.apache.parquet.schema.PrimitiveType.PrimitiveTypeName;
import org.jspecify.annotations.Nullable;

import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Function;
import java.util.function.LongFunction;
import java.util.stream.IntStream;

import static io.airlift.slice.Slices.utf8Slice;
import static io.deltaclone.format.parquet.StoredNames.TYPED_VALUE;
import static io.trino.spi.type.BigintType.BIGINT;
import static io.trino.spi.type.BooleanType.BOOLEAN;
import static io.trino.spi.type.DateType.DATE;
import static io.trino.spi.type.DoubleType.DOUBLE;
import static io.trino.spi.type.IntegerType.INTEGER;
import static io.trino.spi.type.RealType.REAL;
import static io.trino.spi.type.SmallintType.SMALLINT;
import static io.trino.spi.type.TimestampType.TIMESTAMP_MICROS;
import static io.trino.spi.type.TinyintType.TINYINT;
import static io.trino.spi.type.VarbinaryType.VARBINARY;
import static java.util.Objects.requireNonNullElse;

/**
 * Reads a variant column, and puts a shredded one together again as Parquet's shredding specification says.
 */
final class VariantBinder
{
    private static final String METADATA = "metadata";
    private static final String VALUE = "value";

    private VariantBinder() {}

    /**
     * Empty if the group is not laid out as a variant.
     */
    static Optional<BoundField> bind(GroupColumnIO group)
    {
        if (!(group.getChild(METADATA) instanceof PrimitiveColumnIO metadata)) {
            return Optional.empty();
        }
        return slot(group, Optional.of(FieldBinder.leaf(VARBINARY, metadata)))
                .map(slot -> BoundField.converted(slot.field(), block -> group.getChild(TYPED_VALUE) == null ? unshredded(block, slot) : assemble(block, slot)));
    }

    private static Block unshredded(ValueBlock block, Part slot)
    {
        List<Block> fields = RowBlock.getRowFieldsFromBlock(block);
        Block values = fields.get(0);
        Block metadata = fields.get(2);
        boolean whole = IntStream.range(0, block.getPositionCount()).allMatch(position -> block.isNull(position) || !(values.isNull(position) || metadata.isNull(position)));
        return whole ? VariantBlock.create(block.getPositionCount(), metadata, values, Validity.of(block)) : assemble(block, slot);
    }

    private static Block assemble(ValueBlock block, Part slot)
    {
        Block metadata = RowBlock.getRowFieldsFromBlock(block).get(2);
        VariantBlockBuilder out = new VariantBlockBuilder(null, block.getPositionCount());
        for (int position = 0; position < block.getPositionCount(); position++) {
            if (metadata.isNull(position)) {
                out.appendNull();
            }
            else {
                out.writeEntry(requireNonNullElse(slot.read(block, position, Metadata.from(VARBINARY.getSlice(metadata, position))), Variant.NULL_VALUE));
            }
        }
        return out.build();
    }

    // A group with a binary value, a typed value or both. It is read as row(value, typed_value, metadata)
    private static Optional<Part> slot(ColumnIO stored, Optional<Field> metadataField)
    {
        if (!(stored instanceof GroupColumnIO group)) {
            return Optional.empty();
        }
        Optional<Field> value = group.getChild(VALUE) instanceof PrimitiveColumnIO leaf ? Optional.of(FieldBinder.leaf(VARBINARY, leaf)) : Optional.empty();
        Optional<Part> typed = Optional.ofNullable(group.getChild(TYPED_VALUE)).flatMap(VariantBinder::typed);
        if (typed.isEmpty() && (value.isEmpty() || group.getChild(TYPED_VALUE) != null)) {
            return Optional.empty();
        }
        return Optional.of(new Part(row(group, List.of(value, typed.map(Part::field), metadataField)), (block, position, metadata) -> {
            RowBlock row = (RowBlock) block;
            int index = row.getOffsetBase() + position;
            Block values = row.getRawFieldBlock(0);
            Variant untyped = values.isNull(index) ? null : Variant.from(metadata, VARBINARY.getSlice(values, index));
            Variant shredded = typed.isPresent() ? typed.get().read(row.getRawFieldBlock(1), index, metadata) : null;
            if (untyped == null || shredded == null) {
                return untyped == null ? shredded : untyped;
            }
            // Only an object can be shredded in part
            Map<Slice, Variant> fields = new HashMap<>();
            for (Variant part : List.of(untyped, shredded)) {
                part.objectFields().forEach(field -> fields.put(part.metadata().get(field.fieldId()), field.value()));
            }
            return Variant.ofObject(fields);
        }));
    }

    private static Optional<Part> typed(ColumnIO stored)
    {
        if (stored instanceof PrimitiveColumnIO leaf) {
            return Optional.ofNullable(scalar(leaf));
        }
        GroupColumnIO group = (GroupColumnIO) stored;
        return group.getType().getLogicalTypeAnnotation() instanceof ListLogicalTypeAnnotation ? array(group) : object(group);
    }

    private static Optional<Part> array(GroupColumnIO group)
    {
        if (!(group.getChild(0) instanceof GroupColumnIO repeated)) {
            return Optional.empty();
        }
        // A standard list wraps its element in one more group
        boolean wrapped = repeated.getChild(VALUE) == null && repeated.getChild(TYPED_VALUE) == null;
        return slot(wrapped ? repeated.getChild(0) : repeated, Optional.empty()).map(element -> new Part(
                FieldBinder.group(new ArrayType(element.field().getType()), group, List.of(Optional.of(element.field()))),
                (block, position, metadata) -> {
                    Block elements = ((ArrayBlock) block).getArray(position);
                    return Variant.ofArray(IntStream.range(0, elements.getPositionCount())
                            .mapToObj(index -> requireNonNullElse(element.read(elements, index, metadata), Variant.NULL_VALUE))
                            .toList());
                }));
    }

    private static Optional<Part> object(GroupColumnIO group)
    {
        List<ColumnIO> children = IntStream.range(0, group.getChildrenCount()).mapToObj(group::getChild).toList();
        List<Slice> keys = children.stream().map(child -> utf8Slice(StoredNames.restore(child.getName()))).toList();
        List<Part> slots = children.stream().flatMap(child -> slot(child, Optional.empty()).stream()).toList();
        if (slots.size() != children.size()) {
            return Optional.empty();
        }
        return Optional.of(new Part(row(group, slots.stream().map(slot -> Optional.of(slot.field())).toList()), (block, position, metadata) -> {
            RowBlock row = (RowBlock) block;
            Map<Slice, Variant> fields = new HashMap<>();
            for (int index = 0; index < slots.size(); index++) {
                Variant value = slots.get(index).read(row.getRawFieldBlock(index), row.getOffsetBase() + position, metadata);
                if (value != null) {
                    fields.put(keys.get(index), value);
                }
            }
            return Variant.ofObject(fields);
        }));
    }

    private static @Nullable Part scalar(PrimitiveColumnIO leaf)
    {
        LogicalTypeAnnotation annotation = leaf.getType().getLogicalTypeAnnotation();
        if (annotation instanceof UUIDLogicalTypeAnnotation) {
            return bytes(leaf, Variant::ofUuid);
        }
        if (annotation instanceof TimeLogicalTypeAnnotation time) {
            return time.getUnit() == TimeUnit.MICROS ? number(leaf, BIGINT, Variant::ofTimeMicrosNtz) : null;
        }
        if (annotation instanceof TimestampLogicalTypeAnnotation timestamp) {
            return switch (timestamp.getUnit()) {
                case MILLIS -> null;
                case MICROS -> number(leaf, BIGINT, timestamp.isAdjustedToUTC() ? Variant::ofTimestampMicrosUtc : Variant::ofTimestampMicrosNtz);
                case NANOS -> number(leaf, BIGINT, timestamp.isAdjustedToUTC() ? Variant::ofTimestampNanosUtc : Variant::ofTimestampNanosNtz);
            };
        }
        if (leaf.getPrimitive() == PrimitiveTypeName.INT96) {
            return number(leaf, TIMESTAMP_MICROS, Variant::ofTimestampMicrosUtc);
        }
        DeltaType type = StoredTypes.ofPrimitive(leaf.getType().asPrimitiveType());
        if (type instanceof Decimal) {
            DecimalType decimal = (DecimalType) TrinoTypes.toTrino(type);
            return new Part(FieldBinder.leaf(decimal, leaf), (block, position, _) -> Variant.ofDecimal(Decimals.readBigDecimal(decimal, block, position)));
        }
        return switch ((Primitive) type) {
            case BOOLEAN -> new Part(FieldBinder.leaf(BOOLEAN, leaf), (block, position, _) -> Variant.ofBoolean(BOOLEAN.getBoolean(block, position)));
            case BYTE -> number(leaf, TINYINT, value -> Variant.ofByte((byte) value));
            case SHORT -> number(leaf, SMALLINT, value -> Variant.ofShort((short) value));
            case INTEGER -> number(leaf, INTEGER, value -> Variant.ofInt((int) value));
            case LONG -> number(leaf, BIGINT, Variant::ofLong);
            case DATE -> number(leaf, DATE, value -> Variant.ofDate((int) value));
            case FLOAT -> number(leaf, REAL, bits -> Variant.ofFloat(Float.intBitsToFloat((int) bits)));
            case DOUBLE -> new Part(FieldBinder.leaf(DOUBLE, leaf), (block, position, _) -> Variant.ofDouble(DOUBLE.getDouble(block, position)));
            case STRING -> bytes(leaf, Variant::ofString);
            case BINARY -> bytes(leaf, Variant::ofBinary);
            case TIMESTAMP, TIMESTAMP_NTZ, VARIANT, VOID -> null;
        };
    }

    private static Part number(PrimitiveColumnIO leaf, Type type, LongFunction<Variant> encoder)
    {
        return new Part(FieldBinder.leaf(type, leaf), (block, position, _) -> encoder.apply(type.getLong(block, position)));
    }

    private static Part bytes(PrimitiveColumnIO leaf, Function<Slice, Variant> encoder)
    {
        return new Part(FieldBinder.leaf(VARBINARY, leaf), (block, position, _) -> encoder.apply(VARBINARY.getSlice(block, position)));
    }

    private static Field row(GroupColumnIO group, List<Optional<Field>> children)
    {
        return FieldBinder.group(RowType.anonymous(children.stream().map(child -> child.map(Field::getType).orElse(VARBINARY)).toList()), group, children);
    }

    private record Part(Field field, Decoder decoder)
    {
        /**
         * Null where the value is absent, which differs from a variant null.
         */
        @Nullable
        Variant read(Block block, int position, Metadata metadata)
        {
            return block.isNull(position) ? null : decoder.decode(block.getUnderlyingValueBlock(), block.getUnderlyingValuePosition(position), metadata);
        }
    }

    private interface Decoder
    {
        @Nullable
        Variant decode(ValueBlock block, int position, Metadata metadata);
    }
}
