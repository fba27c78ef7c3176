package io.deltaclone.format.delta.json;

import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.core.exc.StreamConstraintsException;
import com.google.common.base.Throwables;
import io.deltaclone.error.Failures;
import io.trino.parquet.ParquetCorruptionException;
import io.trino.spi.TrinoException;

import java.io.EOFException;
import java.io.FileNotFoundException;
import java.nio.file.NoSuchFileException;
import java.util.List;

import static io.deltaclone.error.DeltaCloneErrorCode.DELTA_CLONE_BAD_DATA_FILE;
import static io.deltaclone.error.DeltaCloneErrorCode.DELTA_CLONE_BAD_LOG;
import static io.deltaclone.error.DeltaCloneErrorCode.DELTA_CLONE_FILE_MISSING;
import static io.deltaclone.error.DeltaCloneErrorCode.DELTA_CLONE_LIMIT_EXCEEDED;
import static io.deltaclone.error.DeltaCloneErrorCode.DELTA_CLONE_STORAGE_ERROR;
import static io.trino.spi.StandardErrorCode.TRANSACTION_CONFLICT;

/**
 * Turns a failure to read a log file into an error that names the file.
 */
public final class LogErrors
{
    private LogErrors() {}

    public static TrinoException unreadable(Object file, Exception cause)
    {
        if (cause instanceof TrinoException known && !Failures.hasCode(known, DELTA_CLONE_BAD_DATA_FILE) && known.getErrorCode().getName().startsWith("DELTA_CLONE")) {
            return known;
        }
        if (cause instanceof TrinoException known && Failures.hasCode(known, TRANSACTION_CONFLICT)) {
            return known;
        }
        List<Throwable> causes = Throwables.getCausalChain(cause);
        if (causes.stream().anyMatch(link -> link instanceof FileNotFoundException || link instanceof NoSuchFileException)) {
            return new TrinoException(DELTA_CLONE_FILE_MISSING, "Log file %s is missing. If the table was just dropped or its log cleaned up, run the statement again; otherwise restore the file".formatted(file), cause);
        }
        if (cause instanceof StreamConstraintsException) {
            return new TrinoException(DELTA_CLONE_LIMIT_EXCEEDED, "Log file %s has a line with too many values or levels, so it is probably damaged. Restore it from a backup, or read an earlier version".formatted(file), cause);
        }
        // Trino's reader tells this from damage only by its wording, which the codecs that are added to it repeat
        if (Failures.rootReason(cause).contains("exceeds maximum allowed size")) {
            String message = "Log file %s is too large to decode: %s. If it is damaged, restore it from a backup or read an earlier "
                    + "version; a larger heap allows larger pages";
            return new TrinoException(DELTA_CLONE_LIMIT_EXCEEDED, message.formatted(file, Failures.rootReason(cause)), cause);
        }
        String reason = switch (cause) {
            case JsonProcessingException json -> json.getOriginalMessage();
            // Its own message is about a data file, and has another remedy
            case TrinoException _ -> Failures.rootReason(cause);
            default -> cause.getMessage();
        };
        boolean damaged = cause instanceof JsonProcessingException || cause instanceof EOFException || cause instanceof ParquetCorruptionException || cause instanceof RuntimeException;
        if (damaged) {
            return new TrinoException(DELTA_CLONE_BAD_LOG, "Log file %s is damaged: %s. Restore it from a backup, or read an earlier version".formatted(file, reason), cause);
        }
        return new TrinoException(DELTA_CLONE_STORAGE_ERROR, "Can't read %s: %s. Check the storage and the catalog's rights to it, then try again".formatted(file, reason), cause);
    }
}
