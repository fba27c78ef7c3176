package io.deltaclone.format.delta.json;

import com.fasterxml.jackson.core.JsonGenerator;
import io.deltaclone.storage.RecordSpool;
import io.deltaclone.table.action.Action;

import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.stream.Stream;

/**
 * A list of actions that lies on disk once it is long. Thread-safe.
 */
public final class ActionSpool
        implements AutoCloseable
{
    private final RecordSpool spool = new RecordSpool("the files of a commit");

    public void add(Action action)
    {
        ByteArrayOutputStream record = new ByteArrayOutputStream();
        record.write(ActionKind.of(action).ordinal());
        try (JsonGenerator json = ActionParser.JSON.createGenerator(record)) {
            new ActionPrinter(json).print(action);
        }
        catch (IOException e) {
            throw new UncheckedIOException(e);
        }
        spool.append(record.toByteArray());
    }

    public Stream<Action> stream()
    {
        return spool.records().map(ActionSpool::parse);
    }

    public <T extends Action> Stream<T> of(Class<T> kind)
    {
        return stream().filter(kind::isInstance).map(kind::cast);
    }

    @Override
    public void close()
    {
        spool.close();
    }

    private static Action parse(byte[] record)
    {
        try {
            return ActionParser.parse(ActionKind.values()[record[0]], ActionParser.JSON.readTree(record, 1, record.length - 1));
        }
        catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }
}
