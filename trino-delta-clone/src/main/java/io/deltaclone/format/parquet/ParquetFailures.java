package io.deltaclone.format.parquet;

import com.google.common.base.Throwables;
import io.deltaclone.error.Failures;
import io.trino.spi.StandardErrorCode;
import io.trino.spi.TrinoException;

import java.io.EOFException;
import java.io.FileNotFoundException;
import java.io.IOException;
import java.nio.file.NoSuchFileException;
import java.util.List;
import java.util.stream.Stream;

import static io.deltaclone.error.DeltaCloneErrorCode.DELTA_CLONE_BAD_DATA_FILE;
import static io.deltaclone.error.DeltaCloneErrorCode.DELTA_CLONE_FILE_MISSING;
import static io.deltaclone.error.DeltaCloneErrorCode.DELTA_CLONE_STORAGE_ERROR;
import static io.trino.spi.StandardErrorCode.NOT_SUPPORTED;

/**
 * Turns whatever went wrong in a read into an error that names the file.
 */
public final class ParquetFailures
{
    private ParquetFailures() {}

    public static TrinoException describe(String file, Exception failure)
    {
        if (failure instanceof TrinoException known && !isAboutContent(known)) {
            return known;
        }
        List<Throwable> causes = Throwables.getCausalChain(failure);
        String reason = Failures.rootReason(failure);
        if (isMissingFile(failure)) {
            return new TrinoException(DELTA_CLONE_FILE_MISSING, "File %s is missing. Restore it from a backup".formatted(file), failure);
        }
        if (causes.stream().anyMatch(ParquetFailures::isStorageFailure)) {
            return new TrinoException(DELTA_CLONE_STORAGE_ERROR, "Could not read file %s: %s. Check that the storage is reachable and the file whole".formatted(file, reason), failure);
        }
        return new TrinoException(DELTA_CLONE_BAD_DATA_FILE, "Parquet file %s is damaged: %s. Restore it from a backup".formatted(file, reason), failure);
    }

    public static boolean isMissingFile(Exception failure)
    {
        return Throwables.getCausalChain(failure).stream().anyMatch(cause -> cause instanceof FileNotFoundException || cause instanceof NoSuchFileException);
    }

    // Trino's decoders report bad values with these codes, and without the file's name
    private static boolean isAboutContent(TrinoException failure)
    {
        return Stream.of(NOT_SUPPORTED, StandardErrorCode.INVALID_CAST_ARGUMENT, StandardErrorCode.NUMERIC_VALUE_OUT_OF_RANGE, StandardErrorCode.GENERIC_INTERNAL_ERROR)
                .anyMatch(code -> Failures.hasCode(failure, code));
    }

    // Decoders throw plain IOExceptions too, so only the place of the failure tells storage from content
    private static boolean isStorageFailure(Throwable cause)
    {
        return cause instanceof IOException
                && !(cause instanceof EOFException)
                && Stream.of(cause.getStackTrace()).anyMatch(frame -> frame.getClassName().startsWith("io.trino.filesystem.") || frame.getClassName().startsWith("io.deltaclone.storage."));
    }
}
