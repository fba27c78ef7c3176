package io.deltaclone.log.format;

import com.fasterxml.jackson.core.JsonGenerator;
import com.google.common.collect.Iterables;
import com.google.common.collect.Lists;
import com.google.common.collect.Multimaps;
import com.google.common.primitives.Ints;
import io.airlift.slice.DynamicSliceOutput;
import io.airlift.slice.Slice;
import io.deltaclone.log.TableDefinition;
import io.deltaclone.log.action.Action;
import io.deltaclone.log.action.AddFile;
import io.deltaclone.log.action.RemoveFile;
import io.deltaclone.log.feature.TableFeature;
import io.deltaclone.log.feature.TableSetting;
import io.deltaclone.parquet.writer.EncodedRows;
import io.deltaclone.parquet.writer.ParquetFileWriter;
import io.deltaclone.schema.ColumnMapping;
import io.deltaclone.schema.DeltaField;
import io.deltaclone.schema.DeltaStruct;
import io.trino.parquet.writer.ParquetWriterOptions;
import io.trino.spi.Page;
import io.trino.spi.block.Block;
import io.trino.spi.block.BlockBuilder;
import io.trino.spi.block.RunLengthEncodedBlock;
import org.apache.parquet.format.CompressionCodec;

import java.io.IOException;
import java.io.OutputStream;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.OptionalLong;

import static io.airlift.slice.Slices.utf8Slice;

/**
 * Encodes batches of actions as a checkpoint's row groups. Any number of threads may use it at once.
 */
final class CheckpointEncoder
{
    static final List<ActionKind> KINDS = List.of(ActionKind.TRANSACTION, ActionKind.ADD, ActionKind.REMOVE, ActionKind.METADATA, ActionKind.PROTOCOL, ActionKind.DOMAIN);

    // The writer tries a dictionary on each column's first page, at a cost, and most columns here have no use for one
    private static final int FIRST_PAGE_ROWS = 256;
    private static final int MAX_PAGE_ROWS = 2048;
    private static final int MAX_PAGE_VALUES = 1 << 20;
    private static final ParquetWriterOptions OPTIONS = ParquetFileWriter.portableOptions().setMaxPageValueCount(FIRST_PAGE_ROWS).build();

    private final AddEncoder adds;
    private final boolean v2;
    private final DeltaStruct schema;
    private final List<JsonColumn> columns;
    private final int pageRows;

    CheckpointEncoder(TableDefinition table)
    {
        this.adds = new AddEncoder(table);
        this.v2 = table.supports(TableFeature.V2_CHECKPOINT) && table.setting(TableSetting.CHECKPOINT_POLICY).equals("v2");
        List<DeltaField> fields = new ArrayList<>();
        KINDS.forEach(kind -> fields.add(DeltaField.of(kind.key(), kind == ActionKind.ADD ? adds.type() : CheckpointSchema.of(kind))));
        if (v2) {
            fields.add(CheckpointSchema.CHECKPOINT_METADATA);
            fields.add(DeltaField.of(ActionKind.SIDECAR.key(), CheckpointSchema.of(ActionKind.SIDECAR)));
        }
        this.schema = new DeltaStruct(fields);
        this.pageRows = Math.clamp(MAX_PAGE_VALUES / schema.flatten().count(), 16, MAX_PAGE_ROWS);
        this.columns = fields.stream().map(field -> new JsonColumn(field.type())).toList();
    }

    /**
     * @param version given for one batch of the checkpoint, which under the V2 policy gets the row that states it
     */
    EncodedRows encode(List<Action> actions, int expectedBytes, OptionalLong version)
            throws IOException
    {
        DynamicSliceOutput bytes = new DynamicSliceOutput(expectedBytes);
        ParquetFileWriter writer = ParquetFileWriter.create(bytes, schema, ColumnMapping.NONE, OPTIONS, CompressionCodec.SNAPPY);
        if (v2 && version.isPresent()) {
            writer.write(pageOf(KINDS.size(), fromJson(KINDS.size(), List.of(utf8Slice("{\"version\":" + version.getAsLong() + "}")))));
        }
        for (Map.Entry<ActionKind, Collection<Action>> ofKind : Multimaps.index(actions, ActionKind::of).asMap().entrySet()) {
            int column = KINDS.indexOf(ofKind.getKey());
            for (List<Action> rows : pages(List.copyOf(ofKind.getValue()))) {
                writer.write(pageOf(column, ofKind.getKey() == ActionKind.ADD ? adds.encode(rows.stream().map(AddFile.class::cast).toList()) : fromJson(column, toJson(rows))));
            }
        }
        writer.close();
        return new EncodedRows(bytes.slice(), writer.footer());
    }

    private Iterable<List<Action>> pages(List<Action> actions)
    {
        int first = Ints.min(FIRST_PAGE_ROWS, pageRows, actions.size());
        return Iterables.concat(List.of(actions.subList(0, first)), Lists.partition(actions.subList(first, actions.size()), pageRows));
    }

    private Block fromJson(int column, List<Slice> values)
            throws IOException
    {
        BlockBuilder builder = columns.get(column).trinoType().createBlockBuilder(null, values.size());
        for (Slice value : values) {
            columns.get(column).append(value, builder);
        }
        return builder.build();
    }

    private static List<Slice> toJson(List<Action> actions)
            throws IOException
    {
        List<Slice> values = new ArrayList<>();
        for (Action action : actions) {
            DynamicSliceOutput bytes = new DynamicSliceOutput(256);
            try (JsonGenerator json = ActionParser.JSON.createGenerator((OutputStream) bytes)) {
                new ActionPrinter(json).print(action instanceof RemoveFile remove ? remove.withoutDataChange() : action);
            }
            values.add(bytes.slice());
        }
        return values;
    }

    private Page pageOf(int column, Block values)
    {
        Block[] blocks = new Block[columns.size()];
        Arrays.setAll(blocks, i -> i == column ? values : RunLengthEncodedBlock.create(columns.get(i).trinoType(), null, values.getPositionCount()));
        return new Page(values.getPositionCount(), blocks);
    }
}
