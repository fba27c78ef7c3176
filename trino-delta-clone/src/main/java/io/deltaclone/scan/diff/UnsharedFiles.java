package io.deltaclone.scan.diff;

import io.deltaclone.format.delta.Snapshot;
import io.deltaclone.table.action.AddFile;
import io.deltaclone.table.file.FileIdentity;
import io.deltaclone.table.file.FileKey;
import io.deltaclone.table.file.FileKeySet;
import io.deltaclone.table.file.FileQuery;
import io.trino.spi.TrinoException;

import java.util.function.BiConsumer;
import java.util.stream.Stream;

import static io.deltaclone.error.DeltaCloneErrorCode.DELTA_CLONE_NOT_COMPARABLE;

/**
 * The files that only one of two snapshots has. A copy equals its original, and only a compact key is kept for each file.
 */
public final class UnsharedFiles
{
    private final Snapshot base;
    private final Snapshot other;
    private final FileKeySet inBase;
    private final FileKeySet inOther = new FileKeySet();
    private final FileKeySet gainedData = new FileKeySet();

    public UnsharedFiles(Snapshot base, Snapshot other)
    {
        this.base = base;
        this.other = other;
        this.inBase = new FileKeySet();
        collect(base, inBase, (_, _) -> {});
        collect(other, inOther, (add, key) -> {
            if (!inBase.contains(key)) {
                gainedData.add(FileIdentity.ofData(other.root(), add));
            }
        });
    }

    private static void collect(Snapshot table, FileKeySet keys, BiConsumer<AddFile, FileKey> visitor)
    {
        try (Stream<AddFile> files = table.files(FileQuery.WITHOUT_STATS)) {
            files.forEach(add -> {
                FileKey key = FileIdentity.ofRows(table.root(), add);
                if (!keys.add(key)) {
                    throw new TrinoException(DELTA_CLONE_NOT_COMPARABLE, "Version %s of the table at %s holds %s twice, so it can't be compared file by file. Compare the rows with EXCEPT ALL"
                            .formatted(table.version(), table.root(), add.path()));
                }
                visitor.accept(add, key);
            });
        }
    }

    public boolean isEmpty()
    {
        return gainedData.isEmpty() && inBase.size() == inOther.size();
    }

    /**
     * As the base logs them. The stream must be closed.
     */
    public Stream<AddFile> lost(FileQuery query)
    {
        return base.files(query).filter(add -> !inOther.contains(FileIdentity.ofRows(base.root(), add)));
    }

    /**
     * As the other snapshot logs them. The stream must be closed.
     */
    public Stream<AddFile> gained(FileQuery query)
    {
        return other.files(query).filter(add -> !inBase.contains(FileIdentity.ofRows(other.root(), add)));
    }
}
