package io.deltaclone.format.iceberg;

import com.fasterxml.jackson.core.JacksonException;
import com.google.common.base.Suppliers;
import com.google.common.base.Throwables;
import com.google.common.collect.AbstractIterator;
import com.google.common.collect.Streams;
import io.trino.spi.TrinoException;
import org.apache.iceberg.io.CloseableIterable;
import org.jspecify.annotations.Nullable;

import java.io.EOFException;
import java.io.FileNotFoundException;
import java.io.IOException;
import java.util.Iterator;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.function.Supplier;
import java.util.stream.Stream;

import static io.deltaclone.error.DeltaCloneErrorCode.DELTA_CLONE_BAD_ICEBERG_METADATA;
import static io.deltaclone.error.DeltaCloneErrorCode.DELTA_CLONE_FILE_MISSING;
import static io.deltaclone.error.DeltaCloneErrorCode.DELTA_CLONE_STORAGE_ERROR;

/**
 * Gives whatever Iceberg's library throws an error code, and the name of the file.
 */
public final class IcebergFailures
{
    private IcebergFailures() {}

    public static <T> T guard(Object file, Callable<T> step)
    {
        try {
            return step.call();
        }
        catch (Exception e) {
            throw describe(file, e);
        }
    }

    /**
     * The stream must be closed.
     */
    static <T> Stream<T> stream(Object file, Callable<? extends CloseableIterable<T>> opening)
    {
        CloseableIterable<T> items = guard(file, opening);
        Iterator<T> guarded = new AbstractIterator<>()
        {
            private final Supplier<Iterator<T>> iterator = Suppliers.memoize(items::iterator);

            @Override
            protected @Nullable T computeNext()
            {
                try {
                    return iterator.get().hasNext() ? iterator.get().next() : endOfData();
                }
                catch (RuntimeException e) {
                    throw describe(file, e);
                }
            }
        };
        return Streams.stream(guarded).onClose(() -> {
            try {
                items.close();
            }
            catch (IOException e) {
                throw describe(file, e);
            }
        });
    }

    private static TrinoException describe(Object file, Exception failure)
    {
        List<Throwable> causes = Throwables.getCausalChain(failure);
        for (Throwable cause : causes) {
            if (cause instanceof TrinoException known) {
                return known;
            }
        }
        Throwable root = causes.getLast();
        if (causes.stream().anyMatch(FileNotFoundException.class::isInstance)) {
            return new TrinoException(DELTA_CLONE_FILE_MISSING, "Iceberg file %s is missing: its snapshot has probably expired, or its table was dropped. Use a later snapshot".formatted(file), failure);
        }
        if (causes.stream().anyMatch(IcebergFailures::isStorageFailure)) {
            return new TrinoException(DELTA_CLONE_STORAGE_ERROR, "Can't read or write %s: %s. Check the storage and the catalog's rights to it".formatted(file, root.getMessage()), failure);
        }
        return new TrinoException(DELTA_CLONE_BAD_ICEBERG_METADATA, "The Iceberg metadata in or below %s is not valid: %s. Repair the table with the engine that wrote it".formatted(file, root), failure);
    }

    // Parsers report bad content as an IOException too.
    private static boolean isStorageFailure(Throwable cause)
    {
        return cause instanceof IOException && !(cause instanceof JacksonException || cause instanceof EOFException || cause.getClass().getName().startsWith("org.apache.avro."));
    }
}
