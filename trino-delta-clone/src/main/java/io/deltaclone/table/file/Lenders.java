package io.deltaclone.table.file;

import com.google.common.collect.ImmutableSet;
import io.deltaclone.storage.RealPaths;
import io.deltaclone.storage.Storage;
import io.deltaclone.storage.StoragePath;
import io.deltaclone.storage.TableFolders;
import io.deltaclone.table.action.FileAction;
import org.jspecify.annotations.Nullable;

import java.util.Collection;
import java.util.LinkedHashSet;
import java.util.Set;

/**
 * Collects the folders that a table borrows from: for each borrowed file, the table that it lies in. Not thread-safe.
 */
public final class Lenders
{
    private final Storage storage;
    private final StoragePath borrower;
    private final RealPaths realPaths;
    private final Set<StoragePath> known;
    private final Set<StoragePath> used = new LinkedHashSet<>();

    private @Nullable StoragePath last;

    /**
     * @param known table folders that need no searching for
     */
    public Lenders(Storage storage, StoragePath borrower, Collection<StoragePath> known)
    {
        this.storage = storage;
        this.borrower = borrower;
        this.realPaths = new RealPaths(storage);
        this.known = new LinkedHashSet<>(known);
        this.known.remove(borrower);
    }

    /**
     * Whether the table relies on a file elsewhere when it reads this path.
     */
    public static boolean isBorrowed(StoragePath table, StoragePath file)
    {
        return !table.contains(file) || CopyNames.isSymbolicLink(file);
    }

    public void addAll(FileAction action)
    {
        for (StoragePath file : action.storedFiles(borrower)) {
            if (isBorrowed(borrower, file)) {
                lenderOf(lent(file));
            }
            // Another engine's clone of a link clone needs the links too
            if (!borrower.contains(file)) {
                lenderOf(file);
            }
        }
    }

    /**
     * The file in the lender's folder that a borrowed path leads to.
     */
    public StoragePath lent(StoragePath borrowed)
    {
        return CopyNames.isSymbolicLink(borrowed) ? realPaths.of(borrowed) : borrowed;
    }

    public StoragePath lenderOf(StoragePath lentFile)
    {
        if (last == null || !last.contains(lentFile)) {
            last = known.stream().filter(folder -> folder.contains(lentFile)).findFirst().orElseGet(() -> search(lentFile));
            known.add(last);
            used.add(last);
        }
        return last;
    }

    public Set<StoragePath> folders()
    {
        return ImmutableSet.copyOf(used);
    }

    private StoragePath search(StoragePath file)
    {
        StoragePath abovePartitions = file.parent();
        while (abovePartitions.name().contains("=")) {
            abovePartitions = abovePartitions.parent();
        }
        for (StoragePath folder = file.parent(); !folder.path().isEmpty(); folder = folder.parent()) {
            if (TableFolders.isTable(storage, folder)) {
                return folder;
            }
        }
        return abovePartitions;
    }
}
