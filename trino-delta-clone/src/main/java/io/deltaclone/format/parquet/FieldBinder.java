package io.deltaclone.format.parquet;

import com.google.common.base.CharMatcher;
import com.google.common.collect.ImmutableList;
import com.google.common.collect.Sets;
import io.deltaclone.format.parquet.writer.Validity;
import io.deltaclone.table.schema.ColumnMapping;
import io.deltaclone.table.schema.DeltaField;
import io.deltaclone.table.schema.DeltaStruct;
import io.deltaclone.table.schema.DeltaType;
import io.deltaclone.table.schema.DeltaType.ArrayOf;
import io.deltaclone.table.schema.DeltaType.MapOf;
import io.deltaclone.table.schema.DeltaType.Primitive;
import io.deltaclone.table.schema.TrinoTypes;
import io.trino.parquet.Field;
import io.trino.parquet.GroupField;
import io.trino.parquet.PrimitiveField;
import io.trino.spi.TrinoException;
import io.trino.spi.block.ArrayBlock;
import io.trino.spi.block.Block;
import io.trino.spi.block.MapBlock;
import io.trino.spi.block.RowBlock;
import io.trino.spi.block.RunLengthEncodedBlock;
import io.trino.spi.type.ArrayType;
import io.trino.spi.type.MapType;
import io.trino.spi.type.RowType;
import io.trino.spi.type.Type;
import io.trino.spi.type.TypeOperators;
import org.apache.parquet.column.ColumnDescriptor;
import org.apache.parquet.io.ColumnIO;
import org.apache.parquet.io.GroupColumnIO;
import org.apache.parquet.io.PrimitiveColumnIO;
import org.apache.parquet.schema.GroupType;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalInt;
import java.util.Set;
import java.util.stream.IntStream;

import static io.deltaclone.error.DeltaCloneErrorCode.DELTA_CLONE_BAD_DATA_FILE;
import static java.util.Locale.ENGLISH;
import static org.apache.parquet.schema.Type.Repetition.OPTIONAL;
import static org.apache.parquet.schema.Type.Repetition.REPEATED;

/**
 * Finds a table's columns in one file, at every depth.
 */
final class FieldBinder
{
    private static final TypeOperators OPERATORS = new TypeOperators();

    private final String file;
    private final ColumnMapping mapping;
    private final LeafBinder leaves;
    private final Map<List<String>, ColumnDescriptor> comparableLeaves = new HashMap<>();
    private final Set<ColumnIO> boundValues = Sets.newIdentityHashSet();

    FieldBinder(String file, ColumnMapping mapping, LegacyCalendar calendar)
    {
        this.file = file;
        this.mapping = mapping;
        this.leaves = new LeafBinder(calendar);
    }

    /**
     * Empty if the file lacks the column.
     */
    Optional<BoundField> bindColumn(GroupColumnIO stored, DeltaField column)
    {
        return bindField(stored, column, List.of());
    }

    /**
     * Whether the columns that have been bound so far show every leaf at or below this one.
     */
    boolean hasBoundAll(ColumnIO stored)
    {
        return boundValues.contains(stored) || (stored instanceof GroupColumnIO group
                && IntStream.range(0, group.getChildrenCount()).mapToObj(group::getChild).allMatch(this::hasBoundAll));
    }

    /**
     * The leaves bound so far whose statistics describe the values that the table shows, by their path of logical names.
     */
    Map<List<String>, ColumnDescriptor> comparableLeaves()
    {
        return comparableLeaves;
    }

    /**
     * Adds a leaf that need not be read to the comparable ones, if it is there and of that type.
     */
    void noteLeaf(GroupColumnIO stored, List<String> path, DeltaType type)
    {
        Optional<ColumnIO> found = Optional.of(stored);
        for (String name : path) {
            found = found.flatMap(parent -> parent instanceof GroupColumnIO group ? find(group, DeltaField.of(name, type)) : Optional.empty());
        }
        if (found.orElse(stored) instanceof PrimitiveColumnIO leaf) {
            noteIfComparable(leaf, type, path);
        }
    }

    private void noteIfComparable(PrimitiveColumnIO leaf, DeltaType type, List<String> path)
    {
        if (leaf.getRepetitionLevel() == 0 && leaves.isComparable(leaf.getType().asPrimitiveType(), type)) {
            comparableLeaves.put(path, leaf.getColumnDescriptor());
        }
    }

    private Optional<BoundField> bindField(GroupColumnIO parent, DeltaField field, List<String> parentPath)
    {
        List<String> path = ImmutableList.<String>builder().addAll(parentPath).add(field.name()).build();
        return find(parent, field).map(stored -> bind(stored, field.type(), path));
    }

    private Optional<ColumnIO> find(GroupColumnIO parent, DeltaField field)
    {
        OptionalInt id = mapping == ColumnMapping.ID ? field.mappingId() : OptionalInt.empty();
        String name = field.physicalName(mapping).toLowerCase(ENGLISH);
        if (id.isEmpty() && parent.getChild(name) != null) {
            return Optional.of(parent.getChild(name));
        }
        Optional<ColumnIO> byName = Optional.empty();
        for (int index = 0; index < parent.getChildrenCount(); index++) {
            ColumnIO child = parent.getChild(index);
            if (id.isPresent() && child.getType().getId() != null) {
                if (child.getType().getId().intValue() == id.getAsInt()) {
                    return Optional.of(child);
                }
            }
            else if (StoredNames.restore(child.getName()).toLowerCase(ENGLISH).equals(name)) {
                byName = Optional.of(child);
            }
        }
        return byName;
    }

    private BoundField bind(ColumnIO stored, DeltaType type, List<String> path)
    {
        if (!stored.getType().isRepetition(REPEATED)) {
            return bindValue(stored, type, path);
        }
        // A repeated field outside a list is itself a list, of which neither it nor its elements can be null
        if (type instanceof ArrayOf array) {
            return list(bindValue(stored, array.element(), path), stored.getRepetitionLevel() - 1, stored.getDefinitionLevel() - 1, true);
        }
        throw mismatch(stored, type, path);
    }

    private BoundField bindValue(ColumnIO stored, DeltaType type, List<String> path)
    {
        if (stored instanceof PrimitiveColumnIO || type == Primitive.VARIANT) {
            boundValues.add(stored);
        }
        if (stored instanceof PrimitiveColumnIO leaf) {
            noteIfComparable(leaf, type, path);
            return leaves.bind(leaf, type).orElseThrow(() -> mismatch(stored, type, path));
        }
        GroupColumnIO group = (GroupColumnIO) stored;
        GroupType groupType = group.getType().asGroupType();
        return switch (type) {
            case DeltaStruct struct -> bindStruct(group, struct, path);
            case ArrayOf array when StoredTypes.wrapsRepeatedField(groupType) -> bindList(group, array, path);
            case MapOf map when StoredTypes.wrapsEntries(groupType) -> bindMap(group, map, path);
            case Primitive primitive when primitive == Primitive.VARIANT -> VariantBinder.bind(group).orElseThrow(() -> mismatch(stored, type, path));
            default -> throw mismatch(stored, type, path);
        };
    }

    private BoundField bindStruct(GroupColumnIO group, DeltaStruct struct, List<String> path)
    {
        List<Optional<BoundField>> fields = struct.fields().stream().map(field -> bindField(group, field, path)).toList();
        List<RowType.Field> readTypes = new ArrayList<>();
        for (int index = 0; index < fields.size(); index++) {
            DeltaField field = struct.fields().get(index);
            readTypes.add(RowType.field(field.name(), fields.get(index).map(bound -> bound.field().getType()).orElseGet(() -> TrinoTypes.toTrino(field.type()))));
        }
        if (fields.stream().allMatch(Optional::isEmpty)) {
            return bindNullFields(group, readTypes, path);
        }
        Field field = group(RowType.from(readTypes), group, fields.stream().map(bound -> bound.map(BoundField::field)).toList());
        if (fields.stream().flatMap(Optional::stream).allMatch(bound -> bound.conversion().isEmpty())) {
            return BoundField.direct(field);
        }
        return BoundField.converted(field, block -> {
            Block[] blocks = RowBlock.getRowFieldsFromBlock(block).toArray(Block[]::new);
            for (int index = 0; index < blocks.length; index++) {
                if (fields.get(index).isPresent()) {
                    blocks[index] = fields.get(index).get().convert(blocks[index]);
                }
            }
            return RowBlock.fromNotNullSuppressedFieldBlocks(block.getPositionCount(), Validity.of(block), blocks);
        });
    }

    // The file has none of the wanted fields, yet only a stored field can tell a null struct from a struct of nulls
    private BoundField bindNullFields(GroupColumnIO group, List<RowType.Field> wanted, List<String> path)
    {
        ColumnIO witness = IntStream.range(0, group.getChildrenCount())
                .mapToObj(group::getChild)
                .filter(PrimitiveColumnIO.class::isInstance)
                .findFirst()
                .orElse(group.getChild(0));
        Field stored = new FieldBinder(file, ColumnMapping.NONE, LegacyCalendar.NONE).bind(witness, StoredTypes.ofField(witness.getType()), path).field();
        return BoundField.converted(
                group(RowType.anonymousRow(stored.getType()), group, List.of(Optional.of(stored))),
                block -> RowBlock.fromNotNullSuppressedFieldBlocks(
                        block.getPositionCount(),
                        Validity.of(block),
                        wanted.stream().map(field -> RunLengthEncodedBlock.create(field.getType(), null, block.getPositionCount())).toArray(Block[]::new)));
    }

    private BoundField bindList(GroupColumnIO group, ArrayOf array, List<String> path)
    {
        ColumnIO repeated = group.getChild(0);
        BoundField element = StoredTypes.repeatedFieldIsElement(group.getType().asGroupType())
                ? bindValue(repeated, array.element(), path)
                : bind(((GroupColumnIO) repeated).getChild(0), array.element(), path);
        return list(element, group.getRepetitionLevel(), group.getDefinitionLevel(), isRequired(group));
    }

    private static BoundField list(BoundField element, int repetitionLevel, int definitionLevel, boolean required)
    {
        Field field = new GroupField(new ArrayType(element.field().getType()), repetitionLevel, definitionLevel, required, List.of(Optional.of(element.field())));
        if (element.conversion().isEmpty()) {
            return BoundField.direct(field);
        }
        return BoundField.converted(field, block -> {
            ArrayBlock array = (ArrayBlock) block;
            int[] offsets = Arrays.copyOfRange(array.getRawOffsets(), array.getOffsetBase(), array.getOffsetBase() + array.getPositionCount() + 1);
            return ArrayBlock.fromElementBlock(array.getPositionCount(), Validity.of(array), offsets, element.convert(array.getRawElementBlock()));
        });
    }

    private BoundField bindMap(GroupColumnIO group, MapOf type, List<String> path)
    {
        GroupColumnIO entry = (GroupColumnIO) group.getChild(0);
        BoundField key = bind(entry.getChild(0), type.key(), path);
        BoundField value = bind(entry.getChild(1), type.value(), path);
        Field field = group(new MapType(key.field().getType(), value.field().getType(), OPERATORS), group, List.of(Optional.of(key.field()), Optional.of(value.field())));
        if (key.conversion().isEmpty() && value.conversion().isEmpty()) {
            return BoundField.direct(field);
        }
        MapType mapType = (MapType) TrinoTypes.toTrino(type);
        return BoundField.converted(field, block -> {
            MapBlock map = (MapBlock) block;
            int[] offsets = Arrays.copyOfRange(map.getRawOffsets(), map.getOffsetBase(), map.getOffsetBase() + map.getPositionCount() + 1);
            return MapBlock.fromKeyValueBlock(Validity.of(map), offsets, key.convert(map.getRawKeyBlock()), value.convert(map.getRawValueBlock()), mapType);
        });
    }

    static Field group(Type type, ColumnIO stored, List<Optional<Field>> children)
    {
        return new GroupField(type, stored.getRepetitionLevel(), stored.getDefinitionLevel(), isRequired(stored), children);
    }

    static Field leaf(Type type, PrimitiveColumnIO stored)
    {
        return new PrimitiveField(type, isRequired(stored), stored.getColumnDescriptor(), stored.getId());
    }

    private static boolean isRequired(ColumnIO stored)
    {
        return !stored.getType().isRepetition(OPTIONAL);
    }

    private TrinoException mismatch(ColumnIO stored, DeltaType type, List<String> path)
    {
        return new TrinoException(DELTA_CLONE_BAD_DATA_FILE, "Parquet file %s stores column %s as '%s', which can't be read as %s. Rewrite the file with the engine that wrote it".formatted(
                file,
                String.join(".", path),
                CharMatcher.whitespace().collapseFrom(stored.getType().toString(), ' '),
                TrinoTypes.toTrino(type).getDisplayName()));
    }
}
