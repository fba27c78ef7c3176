package io.deltaclone.operation.verify;

import io.deltaclone.format.delta.vector.VectorCheck;
import io.deltaclone.format.parquet.ParquetCheck;
import io.deltaclone.format.parquet.ParquetFailures;
import io.deltaclone.storage.StoreChecksum;
import io.deltaclone.storage.StoredFile;
import io.deltaclone.table.action.DeletionVector;
import io.deltaclone.table.file.CopyNames;
import io.trino.parquet.ParquetReaderOptions;

import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.util.Optional;
import java.util.zip.CRC32C;

/**
 * What one stored file shows by itself, when it is held against what a log says of it or of its twin.
 *
 * @param checksum of its bytes, if they were all read
 */
record Reading(Place place, Optional<Problem> problem, long size, int checksum, Trust trust)
{
    enum Trust
    {
        NONE,
        /**
         * Its pages or its store vouch for it, though it may have taken the place of the right file.
         */
        WHOLE,
        /**
         * It is as it was committed or copied.
         */
        PROVEN,
    }

    /**
     * @param askStore whether to fetch the store's checksum, which takes a request and is slow to compute
     */
    static Reading of(Place place, LoggedFile file, Level level, boolean askStore, ParquetReaderOptions options)
            throws IOException
    {
        place.storage().checkAllowed(place.path());
        try {
            Optional<StoredFile> stored = place.storage().find(place.path());
            if (stored.isEmpty()) {
                return faulty(place, Problem.MISSING);
            }
            long size = stored.get().size();
            if (file.stamp().isPresent() && file.stamp().get().wasOverwritten(place.storage(), place.path())) {
                return faulty(place, Problem.OVERWRITTEN);
            }
            if (file.vector().isPresent() ? size < file.size() : size != file.size()) {
                return faulty(place, Problem.WRONG_SIZE);
            }
            Reading unread = new Reading(place, Optional.empty(), size, 0, Trust.NONE);
            if (level == Level.SIZE) {
                return unread;
            }
            if (file.vector().isPresent()) {
                return ofVectors(place, size, file.vector().get());
            }
            Optional<ParquetCheck> footer = ParquetCheck.readFooter(place.storage().inputFile(place.path(), size), options);
            if (footer.isEmpty()) {
                return faulty(place, Problem.BAD_FOOTER);
            }
            if (level == Level.FOOTER) {
                return unread;
            }
            // A copy's add has the time of its original
            boolean asLogged = !CopyNames.isCopy(place.path()) && stored.get().lastModified().toEpochMilli() <= file.modificationTime();
            return ofData(place, size, footer.get(), askStore ? place.storage().storeChecksum(place.path()) : Optional.empty(), asLogged);
        }
        catch (IOException | UncheckedIOException e) {
            if (ParquetFailures.isMissingFile(e)) {
                return faulty(place, Problem.MISSING);
            }
            throw e;
        }
    }

    static Reading faulty(Place place, Problem problem)
    {
        return new Reading(place, Optional.of(problem), 0, 0, Trust.NONE);
    }

    private static Reading ofVectors(Place place, long size, DeletionVector vector)
            throws IOException
    {
        try (Tap input = new Tap(place.storage().inputFile(place.path(), size).newStream(), Optional.empty())) {
            return VectorCheck.isIntact(input, vector)
                    ? new Reading(place, Optional.empty(), size, input.finish(), Trust.PROVEN)
                    : faulty(place, Problem.BAD_CHECKSUM);
        }
    }

    private static Reading ofData(Place place, long size, ParquetCheck footer, Optional<StoreChecksum> ofStore, boolean asLogged)
            throws IOException
    {
        Optional<StoreChecksum.Check> storeCheck = ofStore.map(StoreChecksum::begin);
        try (Tap input = new Tap(place.storage().inputFile(place.path(), size).newStream(), storeCheck)) {
            ParquetCheck.Pages pages = footer.checkPages(input);
            int checksum = input.finish();
            if (pages == ParquetCheck.Pages.MISMATCH || storeCheck.filter(check -> !check.matches()).isPresent()) {
                return faulty(place, Problem.BAD_CHECKSUM);
            }
            Trust trust = ofStore.map(known -> known.writtenHere() || asLogged ? Trust.PROVEN : Trust.WHOLE)
                    .orElse(pages == ParquetCheck.Pages.MATCH ? Trust.WHOLE : Trust.NONE);
            return new Reading(place, Optional.empty(), size, checksum, trust);
        }
    }

    /**
     * Takes the checksums of all that is read or skipped. Its failures are unchecked, so that no decoder takes them for damage.
     */
    private static final class Tap
            extends InputStream
    {
        private static final int BUFFER_BYTES = 64 * 1024;

        private final InputStream input;
        private final Optional<StoreChecksum.Check> storeCheck;
        private final CRC32C checksum = new CRC32C();

        Tap(InputStream input, Optional<StoreChecksum.Check> storeCheck)
        {
            this.input = input;
            this.storeCheck = storeCheck;
        }

        @Override
        public int read()
        {
            byte[] one = new byte[1];
            return read(one, 0, 1) < 0 ? -1 : Byte.toUnsignedInt(one[0]);
        }

        @Override
        public int read(byte[] bytes, int offset, int length)
        {
            try {
                int count = input.read(bytes, offset, length);
                if (count > 0) {
                    checksum.update(bytes, offset, count);
                    storeCheck.ifPresent(check -> check.update(bytes, offset, count));
                }
                return count;
            }
            catch (IOException e) {
                throw new UncheckedIOException(e);
            }
        }

        /**
         * Reads the rest, and returns the checksum of the whole.
         */
        int finish()
        {
            byte[] buffer = new byte[BUFFER_BYTES];
            int count = 0;
            while (count >= 0) {
                count = read(buffer, 0, buffer.length);
            }
            return (int) checksum.getValue();
        }

        @Override
        public void close()
                throws IOException
        {
            input.close();
        }
    }
}
