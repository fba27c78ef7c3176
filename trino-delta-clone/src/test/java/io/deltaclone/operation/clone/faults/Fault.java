package io.deltaclone.operation.clone.faults;

import io.deltaclone.storage.OutcomeUnknownException;
import io.deltaclone.testing.StorageSpy;
import io.deltaclone.testing.StorageSpy.Event;

import java.io.IOException;
import java.util.List;
import java.util.Optional;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/**
 * A failure of a statement's n-th call to storage or the metastore, counted from 0.
 */
record Fault(int call, Kind kind)
{
    static final String MESSAGE = "injected fault";

    enum Kind
    {
        BEFORE,
        /**
         * The call takes effect, and its answer is lost.
         */
        AFTER,
        /**
         * This call and all later ones fail, so nothing is cleaned up.
         */
        CRASH_BEFORE,
        CRASH_AFTER;

        boolean takesEffect()
        {
            return this == AFTER || this == CRASH_AFTER;
        }

        boolean lasts()
        {
            return this == CRASH_BEFORE || this == CRASH_AFTER;
        }
    }

    /**
     * A read that fails after the fact is no different from one that fails before, so it gets only the latter.
     */
    static List<Fault> ofEach(List<Event> calls)
    {
        return IntStream.range(0, calls.size()).boxed()
                .flatMap(call -> Stream.of(Kind.values()).filter(kind -> !kind.takesEffect() || calls.get(call).isWrite()).map(kind -> new Fault(call, kind)))
                .toList();
    }

    /**
     * Spoils the calls with one label, so that the stragglers of an earlier query don't count.
     */
    final class Injection
            implements StorageSpy.Listener
    {
        private final String label;
        private int calls;
        private Optional<Event> victim = Optional.empty();

        Injection(String label)
        {
            this.label = label;
        }

        synchronized Optional<Event> victim()
        {
            return victim;
        }

        @Override
        public synchronized void on(Event event)
                throws IOException
        {
            if (!event.label().equals(label)) {
                return;
            }
            calls += event.done() ? 0 : 1;
            // Where threads interleave, the n-th call may be another than it was; then the next that fits is taken
            boolean due = victim.isEmpty() && calls > call && event.done() == kind.takesEffect() && (!event.done() || event.isWrite());
            if (due) {
                victim = Optional.of(event);
            }
            if (due || (victim.isPresent() && kind.lasts())) {
                throw event.done() && event.method().equals("publishIfAbsent") ? new OutcomeUnknownException(MESSAGE, new IOException(MESSAGE)) : new IOException(MESSAGE);
            }
        }
    }
}
