package io.deltaclone.format.delta.json;

import com.google.common.primitives.Ints;
import com.google.common.util.concurrent.Uninterruptibles;
import io.trino.spi.TrinoException;

import java.lang.ref.Cleaner;
import java.time.Duration;
import java.util.Optional;
import java.util.concurrent.Semaphore;

import static io.deltaclone.error.DeltaCloneErrorCode.DELTA_CLONE_LIMIT_EXCEEDED;

/**
 * The heap that decoding unusually large parts of logs may take, in all catalogs and queries together.
 * Trino does not account for memory that is used in planning, and a limit on each part alone would not hold for many at once.
 */
public final class LogMemory
{
    public static final long HEAP = Runtime.getRuntime().maxMemory();
    /**
     * The longest action that is decoded. It lies well above the widest real schema or statistics.
     */
    public static final int MAX_ACTION_BYTES = (int) Math.min(HEAP / 128, ActionParser.MAX_LINE_BYTES);
    /**
     * Anything smaller is decoded without a reservation.
     */
    public static final int LARGE_BYTES = 256 << 10;

    // A tree of JSON or Thrift objects, with the buffers on the way to it
    private static final int DECODED_BYTES_FOR_EACH_BYTE = 12;
    private static final int TOTAL_KILOBYTES = Ints.saturatedCast(HEAP / 4 / 1024);
    private static final int PATIENCE_SECONDS = 30;
    private static final Semaphore FREE_KILOBYTES = new Semaphore(TOTAL_KILOBYTES, true);
    private static final Cleaner CLEANER = Cleaner.create();

    private LogMemory() {}

    /**
     * Waits briefly for the room to decode so many bytes. What needs more than there is in all runs alone.
     */
    public static Reservation reserve(Object file, long encodedBytes)
    {
        if (encodedBytes < LARGE_BYTES) {
            return () -> {};
        }
        int kilobytes = (int) Math.min(encodedBytes / 1024 * DECODED_BYTES_FOR_EACH_BYTE, TOTAL_KILOBYTES);
        if (!Uninterruptibles.tryAcquireUninterruptibly(FREE_KILOBYTES, kilobytes, Duration.ofSeconds(PATIENCE_SECONDS))) {
            throw new TrinoException(DELTA_CLONE_LIMIT_EXCEEDED, ("There is no room to decode %s while other statements read large log "
                    + "files. Run the statement again, or give the server a larger heap").formatted(file));
        }
        return new Held(kilobytes);
    }

    /**
     * For work that can be done without. It never waits, and leaves three quarters of the room to work that can't.
     */
    public static Optional<Reservation> reserveIfSpare(int kilobytes)
    {
        boolean spare = FREE_KILOBYTES.availablePermits() - kilobytes >= TOTAL_KILOBYTES / 4 * 3 && FREE_KILOBYTES.tryAcquire(kilobytes);
        return spare ? Optional.of(new Held(kilobytes)) : Optional.empty();
    }

    public static TrinoException actionTooLarge(Object file)
    {
        return new TrinoException(DELTA_CLONE_LIMIT_EXCEEDED, ("Log file %s has an action of more than %s kB, the most that this server's "
                + "heap allows. If the file is damaged, restore it from a backup or read an earlier version; otherwise give the server a "
                + "larger heap").formatted(file, MAX_ACTION_BYTES >> 10));
    }

    public interface Reservation
            extends AutoCloseable
    {
        @Override
        void close();
    }

    // A reader that nobody closes must not shrink the room for good.
    private static final class Held
            implements Reservation
    {
        private final Cleaner.Cleanable release;

        Held(int kilobytes)
        {
            release = CLEANER.register(this, () -> FREE_KILOBYTES.release(kilobytes));
        }

        @Override
        public void close()
        {
            release.clean();
        }
    }
}
