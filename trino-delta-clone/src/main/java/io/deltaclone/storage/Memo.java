package io.deltaclone.storage;

import org.jspecify.annotations.Nullable;

import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Supplier;

/**
 * What one step of a statement has read, so that its tables or its threads ask the store only once. An answer may be as old as the memo:
 * whoever begins one must know that nothing in that step needs a later look. Thread-safe.
 */
public final class Memo
{
    /**
     * Asks the store each time.
     */
    public static final Memo NONE = new Memo();

    private final Map<List<Object>, Answer> answers = new ConcurrentHashMap<>();

    public boolean remembers()
    {
        return this != NONE;
    }

    /**
     * A failure is not remembered, so the next caller tries again with its own read.
     *
     * @param question equal only for reads that have the same answer
     */
    @SuppressWarnings("unchecked")
    public <T> T once(Supplier<T> read, Object... question)
    {
        return remembers() ? (T) answers.computeIfAbsent(List.of(question), _ -> new Answer()).get(read) : read.get();
    }

    /**
     * Runs a check until it has passed once.
     */
    public void check(Runnable check, Object... question)
    {
        Supplier<Boolean> passed = () -> {
            check.run();
            return true;
        };
        once(passed, question);
    }

    private static final class Answer
    {
        private @Nullable Object value;

        synchronized Object get(Supplier<?> read)
        {
            if (value == null) {
                value = read.get();
            }
            return value;
        }
    }
}
