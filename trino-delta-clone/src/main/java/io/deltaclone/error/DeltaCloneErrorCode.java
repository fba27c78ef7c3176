package io.deltaclone.error;

import io.trino.spi.ErrorCode;
import io.trino.spi.ErrorCodeSupplier;
import io.trino.spi.ErrorType;

import static io.deltaclone.error.DeltaCloneErrorCode.DELTA_CLONE_AMBIGUOUS_EXPRESSION;
import static io.deltaclone.error.DeltaCloneErrorCode.DELTA_CLONE_APPEND_ONLY;
import static io.deltaclone.error.DeltaCloneErrorCode.DELTA_CLONE_BAD_DATA_FILE;
import static io.deltaclone.error.DeltaCloneErrorCode.DELTA_CLONE_BAD_DELETION_VECTOR;
import static io.deltaclone.error.DeltaCloneErrorCode.DELTA_CLONE_BAD_ICEBERG_METADATA;
import static io.deltaclone.error.DeltaCloneErrorCode.DELTA_CLONE_BAD_LOG;
import static io.deltaclone.error.DeltaCloneErrorCode.DELTA_CLONE_BAD_REGISTRY;
import static io.deltaclone.error.DeltaCloneErrorCode.DELTA_CLONE_BAD_SCHEMA_MANIFEST;
import static io.deltaclone.error.DeltaCloneErrorCode.DELTA_CLONE_BAD_WRITE_VALUE;
import static io.deltaclone.error.DeltaCloneErrorCode.DELTA_CLONE_BASE_EXPIRED;
import static io.deltaclone.error.DeltaCloneErrorCode.DELTA_CLONE_BRANCH_HIDDEN;
import static io.deltaclone.error.DeltaCloneErrorCode.DELTA_CLONE_BUSY;
import static io.deltaclone.error.DeltaCloneErrorCode.DELTA_CLONE_CANCELLED;
import static io.deltaclone.error.DeltaCloneErrorCode.DELTA_CLONE_CANNOT_FAST_FORWARD;
import static io.deltaclone.error.DeltaCloneErrorCode.DELTA_CLONE_CANNOT_REPLACE;
import static io.deltaclone.error.DeltaCloneErrorCode.DELTA_CLONE_CHANGE_FEED_UNAVAILABLE;
import static io.deltaclone.error.DeltaCloneErrorCode.DELTA_CLONE_COMMIT_OUTCOME_UNKNOWN;
import static io.deltaclone.error.DeltaCloneErrorCode.DELTA_CLONE_DUPLICATE_KEY;
import static io.deltaclone.error.DeltaCloneErrorCode.DELTA_CLONE_FILES_IN_USE;
import static io.deltaclone.error.DeltaCloneErrorCode.DELTA_CLONE_FILE_MISSING;
import static io.deltaclone.error.DeltaCloneErrorCode.DELTA_CLONE_HAS_CHANGES;
import static io.deltaclone.error.DeltaCloneErrorCode.DELTA_CLONE_HISTORY_CONFLICT;
import static io.deltaclone.error.DeltaCloneErrorCode.DELTA_CLONE_HISTORY_GAP;
import static io.deltaclone.error.DeltaCloneErrorCode.DELTA_CLONE_INCOMPATIBLE_FILES;
import static io.deltaclone.error.DeltaCloneErrorCode.DELTA_CLONE_INCOMPLETE;
import static io.deltaclone.error.DeltaCloneErrorCode.DELTA_CLONE_INEXACT_VALUE;
import static io.deltaclone.error.DeltaCloneErrorCode.DELTA_CLONE_INVALID_ARGUMENT;
import static io.deltaclone.error.DeltaCloneErrorCode.DELTA_CLONE_INVALID_BRANCH;
import static io.deltaclone.error.DeltaCloneErrorCode.DELTA_CLONE_INVALID_FILTER;
import static io.deltaclone.error.DeltaCloneErrorCode.DELTA_CLONE_INVALID_LOCATION;
import static io.deltaclone.error.DeltaCloneErrorCode.DELTA_CLONE_INVALID_PROPERTY;
import static io.deltaclone.error.DeltaCloneErrorCode.DELTA_CLONE_INVALID_SCHEMA_CHANGE;
import static io.deltaclone.error.DeltaCloneErrorCode.DELTA_CLONE_LIMIT_EXCEEDED;
import static io.deltaclone.error.DeltaCloneErrorCode.DELTA_CLONE_LOCATION_NOT_ALLOWED;
import static io.deltaclone.error.DeltaCloneErrorCode.DELTA_CLONE_LOCATION_NOT_EMPTY;
import static io.deltaclone.error.DeltaCloneErrorCode.DELTA_CLONE_LOCATION_OVERLAP;
import static io.deltaclone.error.DeltaCloneErrorCode.DELTA_CLONE_MARKED;
import static io.deltaclone.error.DeltaCloneErrorCode.DELTA_CLONE_METASTORE_ERROR;
import static io.deltaclone.error.DeltaCloneErrorCode.DELTA_CLONE_NOT_AN_ICEBERG_TABLE;
import static io.deltaclone.error.DeltaCloneErrorCode.DELTA_CLONE_NOT_A_CLONE;
import static io.deltaclone.error.DeltaCloneErrorCode.DELTA_CLONE_NOT_A_DELTA_TABLE;
import static io.deltaclone.error.DeltaCloneErrorCode.DELTA_CLONE_NOT_COMPARABLE;
import static io.deltaclone.error.DeltaCloneErrorCode.DELTA_CLONE_NOT_IN_ICEBERG;
import static io.deltaclone.error.DeltaCloneErrorCode.DELTA_CLONE_NOT_PARQUET;
import static io.deltaclone.error.DeltaCloneErrorCode.DELTA_CLONE_NOT_RECOVERABLE;
import static io.deltaclone.error.DeltaCloneErrorCode.DELTA_CLONE_NOT_REPAIRABLE;
import static io.deltaclone.error.DeltaCloneErrorCode.DELTA_CLONE_NO_ROW_KEY;
import static io.deltaclone.error.DeltaCloneErrorCode.DELTA_CLONE_OUTSIDE_FILTER;
import static io.deltaclone.error.DeltaCloneErrorCode.DELTA_CLONE_PUBLISH_CONFLICT;
import static io.deltaclone.error.DeltaCloneErrorCode.DELTA_CLONE_READ_ONLY;
import static io.deltaclone.error.DeltaCloneErrorCode.DELTA_CLONE_REPARTITIONED;
import static io.deltaclone.error.DeltaCloneErrorCode.DELTA_CLONE_RETENTION_TOO_SHORT;
import static io.deltaclone.error.DeltaCloneErrorCode.DELTA_CLONE_REVERT_CONFLICT;
import static io.deltaclone.error.DeltaCloneErrorCode.DELTA_CLONE_SOURCE_CHANGED;
import static io.deltaclone.error.DeltaCloneErrorCode.DELTA_CLONE_STORAGE_ERROR;
import static io.deltaclone.error.DeltaCloneErrorCode.DELTA_CLONE_UNEXPECTED_PLAN;
import static io.deltaclone.error.DeltaCloneErrorCode.DELTA_CLONE_UNEXPECTED_VERSION;
import static io.deltaclone.error.DeltaCloneErrorCode.DELTA_CLONE_UNSAFE_LOG_STORE;
import static io.deltaclone.error.DeltaCloneErrorCode.DELTA_CLONE_UNSUPPORTED_EXPRESSION;
import static io.deltaclone.error.DeltaCloneErrorCode.DELTA_CLONE_UNSUPPORTED_FEATURE;
import static io.deltaclone.error.DeltaCloneErrorCode.DELTA_CLONE_VERSION_NOT_FOUND;
import static io.trino.spi.ErrorType.EXTERNAL;
import static io.trino.spi.ErrorType.INSUFFICIENT_RESOURCES;
import static io.trino.spi.ErrorType.USER_ERROR;

/**
 * Every error of the connector's own. Names and numbers are public: never reuse or change one.
 */
public enum DeltaCloneErrorCode
        implements ErrorCodeSupplier
{
    DELTA_CLONE_INVALID_ARGUMENT(0, USER_ERROR),
    DELTA_CLONE_INVALID_LOCATION(1, USER_ERROR),
    DELTA_CLONE_LOCATION_NOT_ALLOWED(2, USER_ERROR),
    DELTA_CLONE_LOCATION_NOT_EMPTY(3, USER_ERROR),
    DELTA_CLONE_LOCATION_OVERLAP(4, USER_ERROR),
    DELTA_CLONE_NOT_A_DELTA_TABLE(5, USER_ERROR),
    DELTA_CLONE_VERSION_NOT_FOUND(6, USER_ERROR),
    DELTA_CLONE_UNSUPPORTED_FEATURE(7, USER_ERROR),
    DELTA_CLONE_UNSUPPORTED_EXPRESSION(8, USER_ERROR),
    DELTA_CLONE_INVALID_PROPERTY(9, USER_ERROR),
    DELTA_CLONE_INVALID_SCHEMA_CHANGE(10, USER_ERROR),
    DELTA_CLONE_APPEND_ONLY(11, USER_ERROR),
    DELTA_CLONE_READ_ONLY(12, USER_ERROR),
    DELTA_CLONE_CHANGE_FEED_UNAVAILABLE(13, USER_ERROR),
    DELTA_CLONE_RETENTION_TOO_SHORT(14, USER_ERROR),
    DELTA_CLONE_BAD_WRITE_VALUE(15, USER_ERROR),
    DELTA_CLONE_NO_ROW_KEY(16, USER_ERROR),
    DELTA_CLONE_AMBIGUOUS_EXPRESSION(20, USER_ERROR),
    DELTA_CLONE_INEXACT_VALUE(21, USER_ERROR),
    DELTA_CLONE_NOT_A_CLONE(30, USER_ERROR),
    DELTA_CLONE_SOURCE_CHANGED(31, USER_ERROR),
    DELTA_CLONE_HAS_CHANGES(32, USER_ERROR),
    DELTA_CLONE_CANNOT_REPLACE(33, USER_ERROR),
    DELTA_CLONE_MARKED(130, USER_ERROR),
    DELTA_CLONE_FILES_IN_USE(34, USER_ERROR),
    DELTA_CLONE_INCOMPLETE(35, USER_ERROR),
    DELTA_CLONE_CANCELLED(36, USER_ERROR),
    DELTA_CLONE_BASE_EXPIRED(37, USER_ERROR),
    DELTA_CLONE_PUBLISH_CONFLICT(38, USER_ERROR),
    DELTA_CLONE_UNEXPECTED_VERSION(39, USER_ERROR),
    DELTA_CLONE_NOT_COMPARABLE(40, USER_ERROR),
    DELTA_CLONE_INVALID_FILTER(140, USER_ERROR),
    DELTA_CLONE_REPARTITIONED(141, USER_ERROR),
    DELTA_CLONE_OUTSIDE_FILTER(142, USER_ERROR),
    DELTA_CLONE_NOT_PARQUET(41, USER_ERROR),
    DELTA_CLONE_INCOMPATIBLE_FILES(42, USER_ERROR),
    DELTA_CLONE_NOT_RECOVERABLE(43, USER_ERROR),
    DELTA_CLONE_REVERT_CONFLICT(44, USER_ERROR),
    DELTA_CLONE_DUPLICATE_KEY(45, USER_ERROR),
    DELTA_CLONE_NOT_AN_ICEBERG_TABLE(46, USER_ERROR),
    DELTA_CLONE_NOT_IN_ICEBERG(200, USER_ERROR),
    DELTA_CLONE_BAD_ICEBERG_METADATA(47, EXTERNAL),
    DELTA_CLONE_INVALID_BRANCH(48, USER_ERROR),
    DELTA_CLONE_BRANCH_HIDDEN(49, USER_ERROR),
    DELTA_CLONE_CANNOT_FAST_FORWARD(50, USER_ERROR),
    DELTA_CLONE_UNEXPECTED_PLAN(51, USER_ERROR),
    DELTA_CLONE_HISTORY_GAP(100, USER_ERROR),
    DELTA_CLONE_HISTORY_CONFLICT(101, USER_ERROR),
    DELTA_CLONE_BAD_SCHEMA_MANIFEST(102, EXTERNAL),
    DELTA_CLONE_STORAGE_ERROR(60, EXTERNAL),
    DELTA_CLONE_METASTORE_ERROR(61, EXTERNAL),
    DELTA_CLONE_BAD_LOG(62, EXTERNAL),
    DELTA_CLONE_BAD_DATA_FILE(63, EXTERNAL),
    DELTA_CLONE_BAD_DELETION_VECTOR(64, EXTERNAL),
    DELTA_CLONE_FILE_MISSING(65, EXTERNAL),
    DELTA_CLONE_NOT_REPAIRABLE(110, EXTERNAL),
    DELTA_CLONE_COMMIT_OUTCOME_UNKNOWN(66, EXTERNAL),
    DELTA_CLONE_UNSAFE_LOG_STORE(67, EXTERNAL),
    DELTA_CLONE_BAD_REGISTRY(68, EXTERNAL),
    DELTA_CLONE_BUSY(69, EXTERNAL),
    DELTA_CLONE_LIMIT_EXCEEDED(90, INSUFFICIENT_RESOURCES);

    private static final int FIRST_CODE = 0x0DC1_0000;

    @SuppressWarnings("ImmutableEnumChecker") // ErrorCode is immutable but does not say so
    private final ErrorCode errorCode;

    DeltaCloneErrorCode(int code, ErrorType type)
    {
        errorCode = new ErrorCode(FIRST_CODE + code, name(), type);
    }

    @Override
    public ErrorCode toErrorCode()
    {
        return errorCode;
    }
}
