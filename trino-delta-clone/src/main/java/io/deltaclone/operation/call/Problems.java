package io.deltaclone.operation.call;

import io.deltaclone.error.Failures;
import io.trino.spi.TrinoException;

import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;

import static io.deltaclone.error.DeltaCloneErrorCode.DELTA_CLONE_CANCELLED;
import static io.deltaclone.error.DeltaCloneErrorCode.DELTA_CLONE_INCOMPLETE;
import static java.util.stream.Collectors.joining;

/**
 * Collects the failures of a statement that works on many tables, so that one does not stop the rest. Thread-safe.
 */
public final class Problems
{
    private final Queue<Problem> problems = new ConcurrentLinkedQueue<>();

    public void add(Object subject, TrinoException failure)
    {
        problems.add(new Problem(subject.toString(), failure));
    }

    /**
     * Only a kill is passed on at once.
     */
    public void attempt(Object subject, Runnable work)
    {
        try {
            work.run();
        }
        catch (TrinoException e) {
            if (Failures.hasCode(e, DELTA_CLONE_CANCELLED)) {
                throw e;
            }
            add(subject, e);
        }
    }

    /**
     * @param keepSharedCode whether to fail with the problems' own error code if they all have the same
     */
    public void throwIfAny(String summary, boolean keepSharedCode)
    {
        if (problems.isEmpty()) {
            return;
        }
        TrinoException first = problems.element().failure();
        boolean shared = keepSharedCode && problems.stream().allMatch(problem -> problem.failure().getErrorCode().equals(first.getErrorCode()));
        String details = problems.stream().map(problem -> "\n" + problem.subject() + ": " + Failures.describe(problem.failure())).sorted()
                .collect(joining());
        throw new TrinoException(shared ? first::getErrorCode : DELTA_CLONE_INCOMPLETE, summary + details, first);
    }

    public boolean isEmpty()
    {
        return problems.isEmpty();
    }

    public void addAll(Problems others)
    {
        problems.addAll(others.problems);
    }

    private record Problem(String subject, TrinoException failure) {}
}
