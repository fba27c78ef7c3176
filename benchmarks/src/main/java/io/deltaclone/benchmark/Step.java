package io.deltaclone.benchmark;

import java.util.concurrent.atomic.AtomicBoolean;

interface Step
{
    Step NOTHING = () -> {};

    void run()
            throws Exception;

    /**
     * For a check that takes too long to repeat after every run.
     */
    static Step once(Step step)
    {
        AtomicBoolean done = new AtomicBoolean();
        return () -> {
            if (!done.getAndSet(true)) {
                step.run();
            }
        };
    }
}
