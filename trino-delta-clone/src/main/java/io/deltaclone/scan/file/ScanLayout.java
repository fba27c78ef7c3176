package io.deltaclone.scan.file;

import com.google.common.collect.Iterables;
import io.deltaclone.format.parquet.DerivedPage;
import io.deltaclone.scan.skipping.Column;
import io.deltaclone.table.action.RowIds;
import io.deltaclone.table.definition.TableSetting;
import io.deltaclone.table.schema.DeltaField;
import io.deltaclone.table.schema.DeltaStruct;
import io.deltaclone.table.schema.DeltaType.Primitive;
import io.trino.spi.block.Block;
import io.trino.spi.block.LongArrayBlock;
import io.trino.spi.block.RowBlock;
import io.trino.spi.connector.SourcePage;
import io.trino.spi.type.TypeUtils;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.function.Function;
import java.util.function.ToLongFunction;

import static io.airlift.slice.Slices.utf8Slice;
import static io.trino.spi.type.BigintType.BIGINT;
import static io.trino.spi.type.VarcharType.VARCHAR;

/**
 * Decides what to ask of a Parquet file, and how each column of a scan follows from the answer.
 */
final class ScanLayout
{
    private static final Block NULL_BIGINT = BIGINT.createNullBlock();

    private final FileScan scan;
    private final List<DeltaField> stored = new ArrayList<>();
    private final List<Function<SourcePage, Block>> channels = new ArrayList<>();
    private boolean needsPositions;

    ScanLayout(FileScan scan)
    {
        this.scan = scan;
        // A file's column can be read only once, so fields of one struct are read together. Whole structs go first and keep their order.
        scan.columns().stream()
                .filter(column -> column.kind() == Column.Kind.TABLE && !column.partitions(scan.definition()))
                .sorted(Comparator.comparingInt(Column::depth))
                .forEach(column -> merge(stored, column.field()));
        for (Column column : scan.columns()) {
            channels.add(channel(column));
        }
    }

    List<DeltaField> storedColumns()
    {
        return stored;
    }

    boolean needsPositions()
    {
        return needsPositions;
    }

    /**
     * The scan's columns, each computed from a page of the stored columns followed by row positions.
     */
    List<Function<SourcePage, Block>> channels()
    {
        return channels;
    }

    private Function<SourcePage, Block> channel(Column column)
    {
        if (column.comesFromLog(scan.definition())) {
            return DerivedPage.constant(TypeUtils.writeNativeValue(column.type(), scan.file().valueOf(column, scan.root(), scan.definition().mapping())));
        }
        return switch (column.kind()) {
            case ROW_INDEX -> positions();
            case ROW_ID -> rowIds();
            case ROW_COMMIT_VERSION -> tracked(TableSetting.ROW_COMMIT_VERSION_COLUMN, RowIds::defaultRowCommitVersion, false);
            case MERGE_ROW_ID -> mergeRowIds();
            default -> storedField(column.path());
        };
    }

    private Function<SourcePage, Block> storedField(List<DeltaField> path)
    {
        int channel = indexOf(stored, path.getFirst());
        Function<SourcePage, Block> reader = page -> page.getBlock(channel);
        DeltaField current = stored.get(channel);
        for (DeltaField next : path.subList(1, path.size())) {
            List<DeltaField> fields = ((DeltaStruct) current.type()).fields();
            int index = indexOf(fields, next);
            reader = reader.andThen(block -> RowBlock.getRowFieldsFromBlock(block).get(index));
            current = fields.get(index);
        }
        return reader;
    }

    private Function<SourcePage, Block> positions()
    {
        needsPositions = true;
        return page -> page.getBlock(page.getChannelCount() - 1);
    }

    private Function<SourcePage, Block> mergeRowIds()
    {
        Function<SourcePage, Block> file = DerivedPage.constant(TypeUtils.writeNativeValue(VARCHAR, utf8Slice(scan.file().toJson())));
        Function<SourcePage, Block> positions = positions();
        Function<SourcePage, Block> rowIds = rowIds();
        return page -> RowBlock.fromFieldBlocks(page.getPositionCount(), new Block[] {file.apply(page), positions.apply(page), rowIds.apply(page)});
    }

    private Function<SourcePage, Block> rowIds()
    {
        return tracked(TableSetting.ROW_ID_COLUMN, RowIds::baseRowId, true);
    }

    // A row that was moved keeps its value in a column outside the schema. Any other takes its file's default.
    private Function<SourcePage, Block> tracked(String columnProperty, ToLongFunction<RowIds> fileDefault, boolean addPosition)
    {
        if (!scan.definition().setting(TableSetting.ROW_TRACKING)) {
            return DerivedPage.constant(NULL_BIGINT);
        }
        Function<SourcePage, Block> materialized = Optional.ofNullable(scan.definition().metadata().configuration().get(columnProperty))
                .map(name -> DeltaField.of(name, Primitive.LONG))
                .map(field -> {
                    merge(stored, field);
                    return storedField(List.of(field));
                })
                .orElse(DerivedPage.constant(NULL_BIGINT));
        if (scan.file().rowIds().isEmpty()) {
            return materialized;
        }
        long base = fileDefault.applyAsLong(scan.file().rowIds().get());
        Function<SourcePage, Block> offsets = addPosition ? positions() : DerivedPage.constant(TypeUtils.writeNativeValue(BIGINT, 0L));
        return page -> {
            Block kept = materialized.apply(page);
            Block offset = offsets.apply(page);
            long[] values = new long[page.getPositionCount()];
            Arrays.setAll(values, row -> kept.isNull(row) ? base + BIGINT.getLong(offset, row) : BIGINT.getLong(kept, row));
            return new LongArrayBlock(values.length, Optional.empty(), values);
        };
    }

    private static void merge(List<DeltaField> fields, DeltaField added)
    {
        int index = indexOf(fields, added);
        if (index < 0) {
            fields.add(added);
        }
        else if (fields.get(index).type() instanceof DeltaStruct present && added.type() instanceof DeltaStruct more) {
            List<DeltaField> children = new ArrayList<>(present.fields());
            more.fields().forEach(child -> merge(children, child));
            fields.set(index, added.withType(new DeltaStruct(children)));
        }
    }

    private static int indexOf(List<DeltaField> fields, DeltaField wanted)
    {
        return Iterables.indexOf(fields, field -> field.name().equals(wanted.name()));
    }
}
