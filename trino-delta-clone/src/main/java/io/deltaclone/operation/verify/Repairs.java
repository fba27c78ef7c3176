package io.deltaclone.operation.verify;

import com.google.common.io.ByteArrayDataOutput;
import com.google.common.io.ByteStreams;
import io.deltaclone.table.file.FileKey;
import io.deltaclone.table.file.FileKeySet;
import io.deltaclone.table.file.FileTotals;

import java.nio.ByteBuffer;
import java.util.Optional;

/**
 * What a worker has made of one batch.
 *
 * @param example describes one of the files that are still faulty
 * @param copiedIn the {@link FileKey} of each borrowed file that now has a copy in the table's folder, at 16 bytes each
 */
@SuppressWarnings("ArrayRecordComponent") // it is only carried as JSON
public record Repairs(long checked, FileTotals repaired, long unverified, long faulty, Optional<String> example, byte[] copiedIn)
{
    void addCopiedInTo(FileKeySet keys)
    {
        for (ByteBuffer packed = ByteBuffer.wrap(copiedIn); packed.hasRemaining(); ) {
            keys.add(new FileKey(packed.getLong(), packed.getLong()));
        }
    }

    static final class Builder
    {
        private final long checked;
        private final ByteArrayDataOutput copiedIn = ByteStreams.newDataOutput();
        private FileTotals repaired = FileTotals.NONE;
        private long unverified;
        private long faulty;
        private Optional<String> example = Optional.empty();

        Builder(long checked)
        {
            this.checked = checked;
        }

        void repaired(LoggedFile file, long size, boolean inPlace)
        {
            repaired = repaired.plusFile(size);
            if (!inPlace) {
                FileKey key = FileKey.of(file.path());
                copiedIn.writeLong(key.high());
                copiedIn.writeLong(key.low());
            }
        }

        void left(LoggedFile file, Problem problem, Optional<String> trouble)
        {
            if (problem == Problem.UNVERIFIED) {
                unverified++;
                return;
            }
            faulty++;
            example = Optional.of("%s (%s)%s".formatted(file.path(), problem.label(), trouble.map(". A read failed: "::concat).orElse("")));
        }

        Repairs build()
        {
            return new Repairs(checked, repaired, unverified, faulty, example, copiedIn.toByteArray());
        }
    }
}
