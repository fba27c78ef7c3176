package io.deltaclone.job.copy;

import com.google.common.base.Suppliers;
import io.deltaclone.format.delta.Snapshot;
import io.deltaclone.storage.StoragePath;
import io.deltaclone.table.action.AddFile;
import io.deltaclone.table.file.CopyNames;
import io.deltaclone.table.file.FileKey;
import io.deltaclone.table.file.FileKeySet;
import io.deltaclone.table.file.FileQuery;

import java.util.List;
import java.util.Optional;
import java.util.function.Predicate;
import java.util.function.Supplier;
import java.util.stream.Stream;

/**
 * Gives each transfer into a table once, and none that would overwrite a file that the table has committed. Not thread-safe.
 */
public final class Transfers
{
    // Read when the first transfer turns up, which for a shallow clone is never
    private final Supplier<FileKeySet> settled;

    public Transfers(Optional<Snapshot> target)
    {
        this(target, _ -> true);
    }

    /**
     * @param isStored false for a committed file that has been lost, and so may be written again
     */
    public Transfers(Optional<Snapshot> target, Predicate<StoragePath> isStored)
    {
        this.settled = Suppliers.memoize(() -> committedCopies(target, isStored));
    }

    private static FileKeySet committedCopies(Optional<Snapshot> target, Predicate<StoragePath> isStored)
    {
        FileKeySet copies = new FileKeySet();
        target.ifPresent(table -> {
            try (Stream<AddFile> files = table.files(FileQuery.WITHOUT_STATS)) {
                files.forEach(add -> add.storedFiles(table.root()).stream()
                        .filter(file -> table.root().contains(file) && CopyNames.isCopy(file) && isStored.test(file))
                        .forEach(file -> copies.add(FileKey.of(file))));
            }
        });
        return copies;
    }

    public List<Transfer> stillToDo(Placement.Placed placed)
    {
        return placed.transfers().stream().filter(transfer -> settled.get().add(FileKey.of(transfer.to()))).toList();
    }
}
