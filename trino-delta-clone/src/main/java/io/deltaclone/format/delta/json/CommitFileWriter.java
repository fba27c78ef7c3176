package io.deltaclone.format.delta.json;

import com.fasterxml.jackson.core.JsonGenerator;
import com.google.common.io.CountingOutputStream;
import io.deltaclone.table.action.Action;

import java.io.IOException;
import java.io.OutputStream;

/**
 * Writes actions as lines of JSON. It never closes the stream.
 */
public final class CommitFileWriter
{
    private final CountingOutputStream output;
    private final JsonGenerator json;
    private final ActionPrinter printer;

    public CommitFileWriter(OutputStream output)
            throws IOException
    {
        this.output = new CountingOutputStream(output);
        this.json = ActionParser.JSON.createGenerator(this.output).setRootValueSeparator(null);
        this.printer = new ActionPrinter(json);
    }

    public void write(Action action)
            throws IOException
    {
        json.writeStartObject();
        json.writeFieldName(ActionKind.of(action).key());
        printer.print(action);
        json.writeEndObject();
        json.writeRaw('\n');
    }

    /**
     * @return the bytes written
     */
    public long finish()
            throws IOException
    {
        json.close();
        return output.getCount();
    }
}
