package io.deltaclone.format.delta.json;

import com.google.common.collect.AbstractIterator;
import com.google.common.collect.Streams;
import io.deltaclone.table.action.Action;
import org.jspecify.annotations.Nullable;

import java.util.Iterator;
import java.util.List;
import java.util.stream.Stream;

/**
 * Reads the actions of one log file, or of several in turn.
 */
public interface ActionReader
        extends AutoCloseable
{
    /**
     * Null at the end.
     */
    @Nullable
    Action next();

    @Override
    void close();

    static ActionReader of(List<Action> actions)
    {
        Iterator<Action> iterator = actions.iterator();
        return new ActionReader()
        {
            @Override
            public @Nullable Action next()
            {
                return iterator.hasNext() ? iterator.next() : null;
            }

            @Override
            public void close() {}
        };
    }

    /**
     * Stays lazy under {@link Stream#iterator}, which a stream made by {@code flatMap} does not. Closing it closes this reader.
     */
    default Stream<Action> stream()
    {
        Iterator<Action> iterator = new AbstractIterator<>()
        {
            @Override
            protected @Nullable Action computeNext()
            {
                Action action = ActionReader.this.next();
                return action == null ? endOfData() : action;
            }
        };
        return Streams.stream(iterator).onClose(this::close);
    }
}
