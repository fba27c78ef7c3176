package io.deltaclone.log.format;

import com.fasterxml.jackson.core.JsonGenerator;
import com.google.common.io.CountingOutputStream;
import io.airlift.slice.DynamicSliceOutput;
import io.airlift.slice.Slice;
import io.airlift.units.DataSize;
import io.deltaclone.log.TableDefinition;
import io.deltaclone.log.action.Action;
import io.deltaclone.log.action.AddFile;
import io.deltaclone.log.action.RemoveFile;
import io.deltaclone.log.feature.TableFeature;
import io.deltaclone.log.feature.TableSetting;
import io.deltaclone.parquet.writer.ParquetFileWriter;
import io.deltaclone.schema.ColumnMapping;
import io.deltaclone.schema.DeltaField;
import io.deltaclone.schema.DeltaStruct;
import io.deltaclone.storage.LogStore;
import io.deltaclone.storage.StagedFile;
import io.trino.parquet.writer.ParquetWriterOptions;
import io.trino.spi.Page;
import io.trino.spi.block.Block;
import io.trino.spi.block.BlockBuilder;
import io.trino.spi.block.RunLengthEncodedBlock;
import org.apache.parquet.format.CompressionCodec;

import java.io.Closeable;
import java.io.IOException;
import java.io.OutputStream;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;

import static io.airlift.slice.Slices.utf8Slice;

/**
 * Writes a checkpoint as one Parquet file, in bounded memory. Under the V2 policy it follows the V2 specification,
 * with the file actions inline. Nothing is visible before {@link #publish}.
 */
public final class CheckpointWriter
        implements Closeable
{
    private static final List<ActionKind> KINDS = List.of(ActionKind.TRANSACTION, ActionKind.ADD, ActionKind.REMOVE, ActionKind.METADATA, ActionKind.PROTOCOL, ActionKind.DOMAIN);
    private static final int BATCH_ROWS = 1024;
    private static final int BATCH_BYTES = 4 << 20;
    // Small row groups, so that a query on one partition or key can skip most of a large checkpoint
    private static final ParquetWriterOptions OPTIONS = ParquetWriterOptions.builder()
            .setMaxBlockSize(DataSize.of(16, DataSize.Unit.MEGABYTE))
            .setMaxRowGroupRowCount(16 * BATCH_ROWS)
            .build();

    private final LogStore store;
    private final long version;
    private final AddEncoder addEncoder;
    private final List<JsonColumn> columns;
    private final BlockBuilder[] builders;
    private final StagedFile file;
    private final CountingOutputStream output;
    private final ParquetFileWriter writer;

    private long actions;
    private long adds;

    public CheckpointWriter(LogStore store, long version, TableDefinition table)
            throws IOException
    {
        this.store = store;
        this.version = version;
        this.addEncoder = new AddEncoder(table);
        List<DeltaField> fields = new ArrayList<>();
        KINDS.forEach(kind -> fields.add(DeltaField.of(kind.key(), kind == ActionKind.ADD ? addEncoder.type() : CheckpointSchema.of(kind))));
        boolean v2 = table.supports(TableFeature.V2_CHECKPOINT) && table.setting(TableSetting.CHECKPOINT_POLICY).equals("v2");
        if (v2) {
            fields.add(CheckpointSchema.CHECKPOINT_METADATA);
            fields.add(DeltaField.of(ActionKind.SIDECAR.key(), CheckpointSchema.of(ActionKind.SIDECAR)));
        }
        this.columns = fields.stream().map(field -> new JsonColumn(field.type())).toList();
        this.builders = columns.stream().map(column -> column.trinoType().createBlockBuilder(null, 1)).toArray(BlockBuilder[]::new);
        if (v2) {
            columns.get(KINDS.size()).append(utf8Slice("{\"version\":" + version + "}"), builders[KINDS.size()]);
            actions++;
        }
        this.file = store.stage(LogNames.checkpoint(version));
        this.output = new CountingOutputStream(file.output());
        this.writer = ParquetFileWriter.create(output, new DeltaStruct(fields), ColumnMapping.NONE, OPTIONS, CompressionCodec.SNAPPY);
    }

    /**
     * Actions that no checkpoint holds are ignored.
     */
    public void write(Action action)
            throws IOException
    {
        int column = KINDS.indexOf(ActionKind.of(action));
        if (column < 0) {
            return;
        }
        BlockBuilder builder = builders[column];
        if (action instanceof AddFile add) {
            addEncoder.append(add, builder);
            adds++;
        }
        else {
            columns.get(column).append(toJson(action instanceof RemoveFile remove ? remove.withoutDataChange() : action), builder);
        }
        actions++;
        int rows = builder.getPositionCount();
        if (rows >= BATCH_ROWS || (rows % 64 == 0 && builder.getSizeInBytes() >= BATCH_BYTES)) {
            flush(column);
        }
    }

    private static Slice toJson(Action action)
            throws IOException
    {
        DynamicSliceOutput bytes = new DynamicSliceOutput(256);
        try (JsonGenerator json = ActionParser.JSON.createGenerator((OutputStream) bytes)) {
            new ActionPrinter(json).print(action);
        }
        return bytes.slice();
    }

    private void flush(int column)
            throws IOException
    {
        int rows = builders[column].getPositionCount();
        if (rows == 0) {
            return;
        }
        Block[] blocks = new Block[builders.length];
        Arrays.setAll(blocks, i -> i == column ? builders[i].build() : RunLengthEncodedBlock.create(columns.get(i).trinoType(), null, rows));
        writer.write(new Page(rows, blocks));
        builders[column] = builders[column].newBlockBuilderLike(null);
    }

    /**
     * Call this only once the version's commit exists.
     */
    public void publish()
            throws IOException
    {
        for (int column = 0; column < builders.length; column++) {
            flush(column);
        }
        writer.close();
        // Another writer's checkpoint of this version is as good, and may be in use
        if (file.publishIfAbsent()) {
            LastCheckpoint.write(store, version, actions, output.getCount(), adds);
        }
    }

    @Override
    public void close()
            throws IOException
    {
        file.close();
    }
}
