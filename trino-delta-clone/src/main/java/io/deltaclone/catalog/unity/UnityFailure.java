package io.deltaclone.catalog.unity;

import io.trino.spi.ErrorCodeSupplier;
import io.trino.spi.TrinoException;

import java.time.Duration;

import static java.net.HttpURLConnection.HTTP_BAD_METHOD;
import static java.net.HttpURLConnection.HTTP_BAD_REQUEST;
import static java.net.HttpURLConnection.HTTP_CONFLICT;
import static java.net.HttpURLConnection.HTTP_INTERNAL_ERROR;
import static java.net.HttpURLConnection.HTTP_NOT_FOUND;
import static java.net.HttpURLConnection.HTTP_NOT_IMPLEMENTED;
import static java.net.HttpURLConnection.HTTP_UNAUTHORIZED;

/**
 * A failed request to Unity Catalog. It has no cause, since the client's exceptions quote replies, which may hold credentials.
 */
final class UnityFailure
        extends TrinoException
{
    static final int NO_REPLY = 0;
    static final int NOT_SENT = -1;

    private static final int TOO_MANY_REQUESTS = 429;

    private final int status;
    private final String unityCode;
    private final String reason;
    private final Duration retryAfter;

    UnityFailure(ErrorCodeSupplier code, String message, int status, String unityCode, String reason, Duration retryAfter)
    {
        super(code, message);
        this.status = status;
        this.unityCode = unityCode;
        this.reason = reason;
        this.retryAfter = retryAfter;
    }

    /**
     * The server's own words, or the network's.
     */
    String reason()
    {
        return reason;
    }

    /**
     * Whether Unity Catalog itself says that the schema or table is not there. A bare 404 comes from a wrong address or a proxy, and
     * must never pass for that: upkeep deletes the folders that no table has.
     */
    boolean isNotFound()
    {
        return status == HTTP_NOT_FOUND && !unityCode.startsWith("CATALOG_")
                && (unityCode.endsWith("NOT_FOUND") || unityCode.endsWith("DOES_NOT_EXIST")
                || unityCode.equals("NoSuchTableException") || unityCode.equals("NoSuchSchemaException"));
    }

    boolean isConflict()
    {
        return status == HTTP_CONFLICT;
    }

    boolean isBadRequest()
    {
        return status == HTTP_BAD_REQUEST;
    }

    boolean isAlreadyExists()
    {
        return unityCode.endsWith("ALREADY_EXISTS") || unityCode.equals("AlreadyExistsException");
    }

    boolean isUnknownRequest()
    {
        return (status == HTTP_NOT_FOUND && !isNotFound() && !unityCode.startsWith("NoSuch"))
                || status == HTTP_BAD_METHOD
                || status == HTTP_NOT_IMPLEMENTED;
    }

    /**
     * Whether the server has understood the request from a known caller, and turned it down.
     */
    boolean isRefusal()
    {
        return status >= HTTP_BAD_REQUEST && !isTransient() && status != HTTP_UNAUTHORIZED;
    }

    boolean isTransient()
    {
        return status == NOT_SENT || status == TOO_MANY_REQUESTS || mayHaveTakenEffect();
    }

    boolean mayHaveTakenEffect()
    {
        return (status >= NO_REPLY && status < HTTP_BAD_REQUEST) || (status >= HTTP_INTERNAL_ERROR && status != HTTP_NOT_IMPLEMENTED);
    }

    Duration retryAfter()
    {
        return retryAfter;
    }
}
