package io.deltaclone.error;

import com.google.common.base.Throwables;
import io.airlift.log.Logger;
import io.trino.spi.ErrorCodeSupplier;
import io.trino.spi.TrinoException;

import java.io.UncheckedIOException;

import static io.deltaclone.error.DeltaCloneErrorCode.DELTA_CLONE_CANCELLED;
import static io.deltaclone.error.DeltaCloneErrorCode.DELTA_CLONE_COMMIT_OUTCOME_UNKNOWN;
import static io.deltaclone.error.DeltaCloneErrorCode.DELTA_CLONE_STORAGE_ERROR;
import static java.util.Objects.requireNonNullElse;

/**
 * What every layer asks of a failure, and the wording of the commonest one.
 */
public final class Failures
{
    private static final Logger log = Logger.get(Failures.class);

    private Failures() {}

    public static boolean hasCode(Throwable failure, ErrorCodeSupplier code)
    {
        return failure instanceof TrinoException known && known.getErrorCode().equals(code.toErrorCode());
    }

    /**
     * Whether the commit may have happened after all. Nothing that it names may then be deleted.
     */
    public static boolean isOutcomeUnknown(Throwable failure)
    {
        return hasCode(failure, DELTA_CLONE_COMMIT_OUTCOME_UNKNOWN);
    }

    public static void checkNotKilled(boolean killed)
    {
        if (killed) {
            throw new TrinoException(DELTA_CLONE_CANCELLED, "The query was killed. The same statement goes on where it stopped");
        }
    }

    /**
     * The innermost cause's message, or its kind if it has none.
     */
    public static String rootReason(Throwable failure)
    {
        Throwable root = Throwables.getRootCause(failure);
        return requireNonNullElse(root.getMessage(), root.getClass().getSimpleName());
    }

    /**
     * The message without any row's values, for where others may get to read it.
     */
    public static String describe(Throwable failure)
    {
        return failure instanceof RowValuesException shown
                ? shown.withoutValues()
                : requireNonNullElse(failure.getMessage(), failure.toString());
    }

    /**
     * @param verb completes "Can't ... the path"
     */
    public static TrinoException ofStorage(String verb, Object path, Exception cause)
    {
        return new TrinoException(DELTA_CLONE_STORAGE_ERROR, "Can't %s %s: %s. Check the catalog's rights to it".formatted(verb, path, cause.getMessage()), cause);
    }

    /**
     * Runs bookkeeping whose failure must not fail the statement, because a later one makes up for it.
     *
     * @return whether it succeeded
     */
    public static boolean tolerate(String what, Object subject, Runnable bookkeeping)
    {
        try {
            bookkeeping.run();
            return true;
        }
        catch (TrinoException | UncheckedIOException e) {
            log.warn(e, "Could not %s %s", what, subject);
            return false;
        }
    }
}
