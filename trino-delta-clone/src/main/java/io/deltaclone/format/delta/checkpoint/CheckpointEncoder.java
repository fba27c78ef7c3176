package io.deltaclone.format.delta.checkpoint;

import com.fasterxml.jackson.core.JsonGenerator;
import io.airlift.slice.DynamicSliceOutput;
import io.airlift.slice.Slice;
import io.deltaclone.format.delta.json.ActionKind;
import io.deltaclone.format.delta.json.ActionParser;
import io.deltaclone.format.delta.json.ActionPrinter;
import io.deltaclone.format.parquet.plain.ColumnEncoder;
import io.deltaclone.format.parquet.plain.EncodedPage;
import io.deltaclone.format.parquet.plain.PageCompressor;
import io.deltaclone.format.parquet.plain.StructEncoder;
import io.deltaclone.table.action.Action;
import io.deltaclone.table.action.AddFile;
import io.deltaclone.table.action.RemoveFile;
import org.jspecify.annotations.Nullable;

import java.io.IOException;
import java.io.OutputStream;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;

import static io.deltaclone.format.delta.checkpoint.CheckpointLayout.KINDS;

/**
 * Encodes batches of actions as a checkpoint's pages, in buffers that it keeps. Not thread-safe.
 */
final class CheckpointEncoder
{
    private static final List<JsonColumn> JSON_FORMS = KINDS.stream().map(kind -> new JsonColumn(CheckpointSchema.of(kind))).toList();
    private static final int ADDS = KINDS.indexOf(ActionKind.ADD);
    private static final int CHECKPOINT_METADATA = KINDS.size();

    private final StructEncoder columns;
    private final AddEncoder adds;
    private final int[] rowsOfColumn;
    private final PageCompressor compressor = new PageCompressor();
    private int rows;

    record Batch(int rows, List<EncodedPage> pages) {}

    CheckpointEncoder(CheckpointLayout layout, StructEncoder columns)
    {
        this.columns = columns;
        this.adds = new AddEncoder(layout, (StructEncoder) columns.field(ADDS));
        this.rowsOfColumn = new int[layout.columns().fields().size()];
    }

    void add(List<Action> actions)
            throws IOException
    {
        for (Action action : actions) {
            if (action instanceof AddFile add) {
                startRow(ADDS);
                adds.add(add);
            }
            else {
                int column = KINDS.indexOf(ActionKind.of(action));
                startRow(column).add(JSON_FORMS.get(column).parse(toJson(action)));
            }
        }
    }

    /**
     * The one row in which a V2 checkpoint states its version.
     */
    void addVersion(long version)
    {
        startRow(CHECKPOINT_METADATA).add(new @Nullable Object[] {version, null});
    }

    Batch finish()
            throws IOException
    {
        for (int column = 0; column < rowsOfColumn.length; column++) {
            columns.field(column).addNulls(0, rows - rowsOfColumn[column]);
        }
        Batch batch = new Batch(rows, new ArrayList<>());
        columns.finish(compressor, batch.pages());
        Arrays.fill(rowsOfColumn, 0);
        rows = 0;
        return batch;
    }

    // A column gets its nulls only when it next has a value, so that they come in runs.
    private ColumnEncoder startRow(int column)
    {
        if (rowsOfColumn[column] < rows) {
            columns.field(column).addNulls(0, rows - rowsOfColumn[column]);
        }
        rows++;
        rowsOfColumn[column] = rows;
        return columns.field(column);
    }

    private static Slice toJson(Action action)
            throws IOException
    {
        DynamicSliceOutput bytes = new DynamicSliceOutput(256);
        try (JsonGenerator json = ActionParser.JSON.createGenerator((OutputStream) bytes)) {
            new ActionPrinter(json).print(action instanceof RemoveFile remove ? remove.asTombstone() : action);
        }
        return bytes.slice();
    }
}
