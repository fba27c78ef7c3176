package io.deltaclone.catalog.rest;

import io.deltaclone.error.Failures;
import io.trino.spi.TrinoException;
import org.apache.iceberg.exceptions.AlreadyExistsException;
import org.apache.iceberg.exceptions.BadRequestException;
import org.apache.iceberg.exceptions.CommitFailedException;
import org.apache.iceberg.exceptions.ForbiddenException;
import org.apache.iceberg.exceptions.NoSuchNamespaceException;
import org.apache.iceberg.exceptions.NoSuchTableException;
import org.apache.iceberg.exceptions.NotAuthorizedException;

import java.util.function.Supplier;
import java.util.stream.Stream;

import static io.deltaclone.error.DeltaCloneErrorCode.DELTA_CLONE_REST_CATALOG_DENIED;
import static io.deltaclone.error.DeltaCloneErrorCode.DELTA_CLONE_REST_CATALOG_ERROR;

/**
 * Gives what Iceberg's REST client throws an error code.
 */
final class RestFailures
{
    private RestFailures() {}

    static <T> T guard(String catalog, Supplier<T> request)
    {
        try {
            return request.get();
        }
        catch (RuntimeException e) {
            throw describe(catalog, e);
        }
    }

    static TrinoException describe(String catalog, RuntimeException failure)
    {
        if (failure instanceof TrinoException known) {
            return known;
        }
        if (isAny(failure, NotAuthorizedException.class, ForbiddenException.class)) {
            return new TrinoException(DELTA_CLONE_REST_CATALOG_DENIED, ("The REST catalog %s has denied a request: %s. "
                    + "Check the credentials in its catalog file, and their rights").formatted(catalog, failure.getMessage()), failure);
        }
        return new TrinoException(DELTA_CLONE_REST_CATALOG_ERROR, ("A request to the REST catalog %s has failed: %s. "
                + "Check the server and its catalog file, and run the statement again")
                .formatted(catalog, Failures.rootReason(failure)), failure);
    }

    /**
     * Whether the server has answered that it did not carry the request out. After any other failure it may have, or still may.
     */
    static boolean isRefusal(RuntimeException failure)
    {
        return isConflict(failure) || isAny(failure, BadRequestException.class, NotAuthorizedException.class, ForbiddenException.class);
    }

    /**
     * Whether it did not because the table, or its name, is no longer as the request took it to be.
     */
    static boolean isConflict(RuntimeException failure)
    {
        return isAny(
                failure,
                CommitFailedException.class,
                AlreadyExistsException.class,
                NoSuchTableException.class,
                NoSuchNamespaceException.class);
    }

    private static boolean isAny(RuntimeException failure, Class<?>... kinds)
    {
        return Stream.of(kinds).anyMatch(kind -> kind.isInstance(failure));
    }
}
