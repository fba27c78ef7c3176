package io.deltaclone.testing;

import io.deltaclone.testing.StorageSpy.Event;

import java.io.IOException;
import java.util.function.Predicate;

/**
 * Fails one call to storage or the metastore and all that follow it, so that nothing is tidied up, as when a server dies.
 */
public final class Crash
        implements StorageSpy.Listener
{
    private final Predicate<Event> moment;
    private volatile boolean happened;

    public Crash(Predicate<Event> moment)
    {
        this.moment = moment;
    }

    public static Predicate<Event> before(String method, Object subject)
    {
        return event -> !event.done() && event.method().matches(method) && event.subject().contains(subject.toString());
    }

    public static Predicate<Event> after(String method, Object subject)
    {
        return event -> event.done() && event.method().matches(method) && event.subject().contains(subject.toString());
    }

    /**
     * Just before a commit to the Delta table whose folder has this text in its path.
     */
    public static Predicate<Event> beforeCommit(Object folder)
    {
        return before("publishIfAbsent", folder).and(before("publishIfAbsent", "stageCommit"));
    }

    public static Predicate<Event> afterCommit(Object folder)
    {
        return after("publishIfAbsent", folder).and(after("publishIfAbsent", "stageCommit"));
    }

    public boolean happened()
    {
        return happened;
    }

    @Override
    public void on(Event event)
            throws IOException
    {
        if (happened || moment.test(event)) {
            happened = true;
            throw new IOException("the server has died");
        }
    }
}
