package io.deltaclone.operation.source.parquet;

import com.google.common.collect.Streams;
import io.deltaclone.format.parquet.ParquetFooter;
import io.deltaclone.operation.source.Rewrite;
import io.deltaclone.table.file.CopyNames;
import io.deltaclone.table.file.FileStamp;
import io.deltaclone.table.schema.ColumnMapping;
import io.deltaclone.table.schema.DeltaField;
import io.deltaclone.table.schema.DeltaStruct;
import io.deltaclone.table.schema.DeltaType;
import io.deltaclone.table.schema.DeltaType.ArrayOf;
import io.deltaclone.table.schema.DeltaType.MapOf;
import io.deltaclone.table.schema.DeltaType.Primitive;
import io.deltaclone.table.schema.TrinoTypes;
import io.trino.spi.Page;
import io.trino.spi.TrinoException;
import io.trino.spi.block.Block;

import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.stream.IntStream;

import static io.deltaclone.error.DeltaCloneErrorCode.DELTA_CLONE_INCOMPATIBLE_FILES;

/**
 * How the files of one schema give a table's columns. Columns that only one side has don't matter.
 *
 * @param read the columns that can't be read as they are stored, and then the others, in the types to ask the reader for
 * @param written the same columns in the table's types
 * @param misfits how many columns can't be read as they are stored; unless none, the files are rewritten
 */
record FileFit(List<DeltaField> read, List<DeltaField> written, int misfits)
{
    private record Part(DeltaType read, boolean fits) {}

    /**
     * Refuses files whose values the table's types don't hold.
     */
    static FileFit of(StoredType stored, DeltaStruct table)
    {
        List<DeltaField> read = new ArrayList<>();
        List<DeltaField> written = new ArrayList<>();
        int misfits = 0;
        for (DeltaField column : table.fields()) {
            Part part = fieldPart(stored, column);
            if (stored.field(column.name()).isPresent()) {
                int index = part.fits() ? read.size() : misfits++;
                read.add(index, DeltaField.of(column.name(), part.read()));
                written.add(index, DeltaField.of(column.name(), column.type()));
            }
        }
        return new FileFit(read, written, misfits);
    }

    /**
     * Just the columns that can't be read as they are stored.
     */
    FileFit misfitsOnly()
    {
        return new FileFit(read.subList(0, misfits), written.subList(0, misfits), misfits);
    }

    Rewrite rewriteOf(SourceFile file, boolean mayLosePrecision)
    {
        Optional<FileStamp> stamp = Optional.of(new FileStamp(file.size(), file.modificationTime()));
        DeltaStruct schema = new DeltaStruct(written);
        String name = CopyNames.rewritten(file.path(), file.size(), stamp, schema.toJson());
        return new Rewrite(file.path(), file.size(), stamp, name, read, ColumnMapping.NAME, schema, page -> new Page(
                page.getPositionCount(),
                IntStream.range(0, read.size())
                        .mapToObj(channel -> new ValueConversion(file.path(), read.get(channel).name(), mayLosePrecision)
                                .convert(page.getBlock(channel), read.get(channel).type(), written.get(channel).type()))
                        .toArray(Block[]::new)));
    }

    private static Part fieldPart(StoredType parent, DeltaField field)
    {
        return parent.field(field.name()).map(stored -> part(stored, field.type())).orElseGet(() -> {
            field.text("EXISTS_DEFAULT").filter(value -> !value.matches("(?i)NULL|CAST\\(NULL AS .*")).ifPresent(value -> {
                throw new TrinoException(DELTA_CLONE_INCOMPATIBLE_FILES,
                        """
                        File %s lacks column %s, for which Spark reads the default %s and Delta would read null. \
                        Rewrite the file with Spark""".formatted(parent.file(), parent.pathOf(field.name()), value));
            });
            return new Part(field.type(), true);
        });
    }

    private static Part part(StoredType stored, DeltaType table)
    {
        if (table instanceof DeltaStruct struct && stored.type() instanceof DeltaStruct) {
            List<Part> parts = struct.fields().stream().map(field -> fieldPart(stored, field)).toList();
            return new Part(
                    new DeltaStruct(Streams.zip(struct.fields().stream(), parts.stream().map(Part::read), DeltaField::withType).toList()),
                    parts.stream().allMatch(Part::fits));
        }
        if (table instanceof ArrayOf array && stored.type() instanceof ArrayOf) {
            Part element = part(stored.element(), array.element());
            return new Part(new ArrayOf(element.read(), array.containsNull()), element.fits());
        }
        if (table instanceof MapOf map && stored.type() instanceof MapOf) {
            Part key = part(stored.key(), map.key());
            Part value = part(stored.value(), map.value());
            return new Part(new MapOf(key.read(), value.read(), map.valueContainsNull()), key.fits() && value.fits());
        }
        return leafPart(stored, table);
    }

    private static Part leafPart(StoredType stored, DeltaType table)
    {
        if (Widening.isReadAs(stored.type(), table)) {
            return new Part(table, true);
        }
        boolean held = Widening.holds(table, stored.valueType());
        if (!held && !stored.isEmpty()) {
            throw new TrinoException(DELTA_CLONE_INCOMPATIBLE_FILES,
                    """
                    File %s stores column %s as %s, but the table has %s, and Delta's readers don't convert that. \
                    Rewrite the file, or copy the rows with CREATE TABLE AS"""
                            .formatted(stored.file(), stored.path(), stored.typeName(), TrinoTypes.toTrino(table).getDisplayName()));
        }
        if (ParquetFooter.isNanoseconds(stored.type()) || (stored.type() == Primitive.LONG && table == Primitive.DOUBLE)) {
            return new Part(Primitive.LONG, false);
        }
        return new Part(held ? table : stored.type(), false);
    }
}
