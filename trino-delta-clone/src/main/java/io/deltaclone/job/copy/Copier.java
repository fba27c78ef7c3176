package io.deltaclone.job.copy;

import io.deltaclone.storage.StagedFile;
import io.deltaclone.storage.Storage;
import io.deltaclone.storage.StoragePath;
import io.deltaclone.storage.WrongSizeException;
import io.deltaclone.table.definition.TableDefinition;
import io.deltaclone.table.definition.TableSetting;
import io.deltaclone.table.file.Checksums;
import io.deltaclone.table.file.CopyNames;
import io.trino.filesystem.TrinoInputFile;
import io.trino.spi.TrinoException;

import java.io.Closeable;
import java.io.FileNotFoundException;
import java.io.IOException;
import java.io.OutputStream;
import java.time.Instant;
import java.util.List;
import java.util.Optional;
import java.util.OptionalLong;

import static io.deltaclone.error.DeltaCloneErrorCode.DELTA_CLONE_BAD_DATA_FILE;
import static io.deltaclone.error.DeltaCloneErrorCode.DELTA_CLONE_FILE_MISSING;
import static io.deltaclone.error.DeltaCloneErrorCode.DELTA_CLONE_STORAGE_ERROR;
import static io.trino.memory.context.AggregatedMemoryContext.newSimpleAggregatedMemoryContext;
import static java.util.UUID.randomUUID;

/**
 * Carries out transfers into one table's folder, on any node. Thread-safe.
 * <p>
 * While a transfer runs, another statement or another try of the same task may commit its name. So nothing but the original's bytes is
 * ever put under that name, and nothing under it is deleted.
 *
 * @param reusableSince a copy that an earlier try left is kept if it is this new; empty if the folder is known to hold none
 */
public record Copier(Storage sourceStorage, Storage targetStorage, Optional<Instant> reusableSince)
{
    /**
     * Any engine's VACUUM may take an uncommitted file that is older than the table's retention. Half of that leaves time to commit.
     */
    public static Instant reusableSince(TableDefinition target)
    {
        return Instant.now().minus(target.setting(TableSetting.DELETED_FILE_RETENTION).dividedBy(2));
    }

    /**
     * @param unchangedSince a time after which the source is known not to have been written, which saves asking for its size
     * @return the bytes copied; empty if the file was there already, or was linked
     */
    public OptionalLong run(Transfer transfer, Optional<Instant> unchangedSince)
    {
        try {
            sourceStorage.checkAllowed(transfer.from());
            checkUnchanged(transfer);
            long size = transfer.size().isPresent() && transfer.link().isEmpty() ? transfer.size().getAsLong() : measure(transfer);
            if (transfer.link().isPresent()) {
                targetStorage.link(transfer.link().get(), transfer.from(), transfer.to());
                checkUnchanged(transfer);
                return OptionalLong.empty();
            }
            boolean records = transfer.needsChecksum() && !targetStorage.copiesOnServer(sourceStorage, transfer.from(), transfer.to());
            if (isReusable(transfer, size, records)) {
                return OptionalLong.empty();
            }
            if (records) {
                copyAndRecord(transfer, size);
            }
            else if (transfer.mayBeOverwritten()) {
                copyIfUnchanged(transfer, size);
            }
            else if (unchangedSince.isEmpty() || !tryCopyUnchanged(transfer, size, unchangedSince.get())) {
                targetStorage.copy(sourceStorage, transfer.from(), size, transfer.to());
            }
            return OptionalLong.of(size);
        }
        catch (FileNotFoundException e) {
            throw new TrinoException(DELTA_CLONE_FILE_MISSING, ("File %s is missing, probably vacuumed or deleted. "
                    + "Restore it, or clone a version that does not need it").formatted(transfer.from()), e);
        }
        catch (WrongSizeException e) {
            throw new TrinoException(DELTA_CLONE_BAD_DATA_FILE, ("%s. The file or the table's record of it is damaged. "
                    + "Restore it, or clone a version that does not need it").formatted(e.getMessage()), e);
        }
        catch (IOException e) {
            throw new TrinoException(DELTA_CLONE_STORAGE_ERROR, ("Can't copy %s to %s: %s. Once that is mended, the same statement goes "
                    + "on where it stopped").formatted(transfer.from(), transfer.to(), e.getMessage()), e);
        }
    }

    private boolean isReusable(Transfer transfer, long size, boolean records)
            throws IOException
    {
        return reusableSince.isPresent()
                && targetStorage.find(transfer.to())
                .filter(copy -> copy.size() == size && copy.lastModified().isAfter(reusableSince.get()))
                .isPresent()
                // A try that ended between the two has left a copy that nothing vouches for
                && (!records || Checksums.recorded(targetStorage, transfer.to()).isPresent());
    }

    private boolean tryCopyUnchanged(Transfer transfer, long size, Instant since)
            throws IOException
    {
        return targetStorage.tryCopyUnchanged(sourceStorage, transfer.from(), size, since, transfer.to());
    }

    private void copyIfUnchanged(Transfer transfer, long size)
            throws IOException
    {
        if (!targetStorage.copiesOnServer(sourceStorage, transfer.from(), transfer.to())) {
            stream(transfer, size);
        }
        else if (tryCopyUnchanged(transfer, size, Instant.ofEpochMilli(transfer.stamp().orElseThrow().modificationTime()))) {
            // Not every S3-compatible store honours the condition
            checkUnchanged(transfer);
        }
        else {
            // A server's copy can't be held back for the check. The draft is named like a copy, so cleanups treat it as the job's
            String name = CopyNames.rewritten(transfer.from(), size, transfer.stamp(), randomUUID().toString());
            StoragePath draft = transfer.to().parent().child(name);
            try (Closeable _ = () -> targetStorage.delete(List.of(draft))) {
                targetStorage.copy(sourceStorage, transfer.from(), size, draft);
                checkUnchanged(transfer);
                targetStorage.copy(targetStorage, draft, size, transfer.to());
            }
        }
    }

    // The checksum is always the original's, so that it also shows a copy that went wrong.
    private void copyAndRecord(Transfer transfer, long size)
            throws IOException
    {
        // A copy of a copy must not vouch for what has happened to the first one
        Optional<Integer> inherited = Checksums.recorded(sourceStorage, transfer.from());
        int checksum;
        if (transfer.from().isLocal() && transfer.to().isLocal() && !transfer.mayBeOverwritten()) {
            // The system copies faster than we could, and leaves the original in its cache
            TrinoInputFile original = sourceStorage.inputFile(transfer.from());
            targetStorage.copy(sourceStorage, transfer.from(), size, transfer.to());
            checksum = inherited.isPresent() ? inherited.get() : Checksums.transfer(original, size, OutputStream.nullOutputStream());
        }
        else {
            checksum = stream(transfer, size);
        }
        Checksums.record(targetStorage, transfer.to(), inherited.orElse(checksum));
    }

    /**
     * @return the checksum of the bytes
     */
    private int stream(Transfer transfer, long size)
            throws IOException
    {
        try (StagedFile staged = targetStorage.stage(transfer.to(), newSimpleAggregatedMemoryContext())) {
            int checksum = Checksums.transfer(sourceStorage.inputFile(transfer.from()), size, staged.output());
            checkUnchanged(transfer);
            staged.publish();
            return checksum;
        }
    }

    private void checkUnchanged(Transfer transfer)
            throws IOException
    {
        if (transfer.stamp().isPresent() && transfer.stamp().get().wasOverwritten(sourceStorage, transfer.from())) {
            throw new TrinoException(DELTA_CLONE_FILE_MISSING, ("File %s has been overwritten since it was listed. "
                    + "Clone or refresh from its table again").formatted(transfer.from()));
        }
    }

    private long measure(Transfer transfer)
            throws IOException
    {
        long size = sourceStorage.find(transfer.from()).orElseThrow(() -> new FileNotFoundException(transfer.from().toString())).size();
        if (size != transfer.size().orElse(size)) {
            throw new IOException("it has %s bytes, but the log says %s".formatted(size, transfer.size().getAsLong()));
        }
        return size;
    }
}
