package io.deltaclone.job.copy;

import io.deltaclone.storage.Storage;
import io.deltaclone.storage.WrongSizeException;
import io.deltaclone.table.definition.TableDefinition;
import io.deltaclone.table.definition.TableSetting;
import io.trino.spi.TrinoException;

import java.io.FileNotFoundException;
import java.io.IOException;
import java.time.Instant;
import java.util.List;
import java.util.Optional;
import java.util.OptionalLong;

import static io.deltaclone.error.DeltaCloneErrorCode.DELTA_CLONE_BAD_DATA_FILE;
import static io.deltaclone.error.DeltaCloneErrorCode.DELTA_CLONE_FILE_MISSING;
import static io.deltaclone.error.DeltaCloneErrorCode.DELTA_CLONE_STORAGE_ERROR;

/**
 * Carries out transfers into one table's folder, on any node. Thread-safe.
 *
 * @param reusableSince a copy that an earlier try left is kept if it is this new; empty if the folder is known to hold none
 */
public record Copier(Storage sourceStorage, Storage targetStorage, Optional<Instant> reusableSince)
{
    /**
     * An uncommitted file may be taken by any engine's VACUUM once it is older than the table's retention. Half of that leaves time to commit.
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
            // Before anything is touched: the name may hold a good copy that old versions need
            if (wasOverwritten(transfer)) {
                throw overwritten(transfer);
            }
            long size = transfer.size().isPresent() && transfer.link().isEmpty() ? transfer.size().getAsLong() : measure(transfer);
            if (transfer.link().isPresent()) {
                targetStorage.link(transfer.link().get(), transfer.from(), transfer.to());
                checkUnchanged(transfer);
                return OptionalLong.empty();
            }
            if (reusableSince.isPresent() && targetStorage.find(transfer.to()).filter(copy -> copy.size() == size && copy.lastModified().isAfter(reusableSince.get())).isPresent()) {
                return OptionalLong.empty();
            }
            if (unchangedSince.isEmpty() || !targetStorage.tryCopyUnchanged(sourceStorage, transfer.from(), size, unchangedSince.get(), transfer.to())) {
                targetStorage.copy(sourceStorage, transfer.from(), size, transfer.to());
            }
            checkUnchanged(transfer);
            return OptionalLong.of(size);
        }
        catch (FileNotFoundException e) {
            throw new TrinoException(DELTA_CLONE_FILE_MISSING, "File %s is missing, probably vacuumed or deleted. Restore it, or clone a version that does not need it".formatted(transfer.from()), e);
        }
        catch (WrongSizeException e) {
            throw new TrinoException(DELTA_CLONE_BAD_DATA_FILE, "%s. The file or the table's record of it is damaged. Restore it, or clone a version that does not need it".formatted(e.getMessage()), e);
        }
        catch (IOException e) {
            throw new TrinoException(DELTA_CLONE_STORAGE_ERROR, "Can't copy %s to %s: %s. Once that is mended, the same statement goes on where it stopped".formatted(transfer.from(), transfer.to(), e.getMessage()), e);
        }
    }

    // Asked again after copying, so that an overwrite in the middle of it is seen too. The name promises the old content, so the copy must go.
    private void checkUnchanged(Transfer transfer)
            throws IOException
    {
        if (wasOverwritten(transfer)) {
            targetStorage.delete(List.of(transfer.to()));
            throw overwritten(transfer);
        }
    }

    private boolean wasOverwritten(Transfer transfer)
            throws IOException
    {
        return transfer.stamp().isPresent() && transfer.stamp().get().wasOverwritten(sourceStorage, transfer.from());
    }

    private static TrinoException overwritten(Transfer transfer)
    {
        return new TrinoException(DELTA_CLONE_FILE_MISSING, "File %s has been overwritten since it was listed. Clone or refresh from its table again".formatted(transfer.from()));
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
