package io.deltaclone.job.copy;

import io.deltaclone.kernel.Z85;
import io.deltaclone.storage.LinkKind;
import io.deltaclone.storage.RealPaths;
import io.deltaclone.storage.StoragePath;
import io.deltaclone.storage.UriCodec;
import io.deltaclone.table.TableVersion;
import io.deltaclone.table.action.AddFile;
import io.deltaclone.table.action.DeletionVector;
import io.deltaclone.table.file.Checksums;
import io.deltaclone.table.file.CopyNames;
import io.deltaclone.table.file.FileStamp;
import io.trino.spi.TrinoException;

import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.UUID;
import java.util.function.Predicate;

import static io.deltaclone.error.DeltaCloneErrorCode.DELTA_CLONE_INVALID_ARGUMENT;

/**
 * Says where each of a source's files will lie for a target: where it is, or as a link or a copy in the target's folder.
 * A file that already lies in the target's folder stays there. Not thread-safe.
 */
public final class Placement
{
    private final StoragePath sourceRoot;
    private final StoragePath targetRoot;
    private final Optional<LinkKind> link;
    private final Predicate<StoragePath> mayBorrow;
    private final RealPaths realPaths;

    /**
     * An add as the target's log will hold it, and what must be done before that is true.
     */
    public record Placed(AddFile add, List<Transfer> transfers)
    {
        /**
         * The files that the add names and that must be there already.
         */
        public List<StoragePath> notTransferred(StoragePath targetRoot)
        {
            return add.storedFiles(targetRoot).stream().filter(file -> transfers.stream().map(Transfer::to).noneMatch(file::equals))
                    .toList();
        }
    }

    /**
     * @param link what to make of the data files that may not be borrowed, in place of copies
     */
    public Placement(TableVersion source, StoragePath targetRoot, Optional<LinkKind> link, Predicate<StoragePath> mayBorrow)
    {
        this.sourceRoot = source.root();
        this.targetRoot = targetRoot;
        this.link = link;
        this.mayBorrow = mayBorrow;
        this.realPaths = new RealPaths(source.storage());
    }

    public Placed place(AddFile add)
    {
        return place(add, Optional.empty());
    }

    /**
     * @param heldAs the path under which the target's log already has the data file
     */
    public Placed place(AddFile add, Optional<String> heldAs)
    {
        List<Transfer> transfers = new ArrayList<>(0);
        String path = heldAs.orElseGet(() -> placeData(add, transfers));
        return new Placed(add.withLocation(path, add.deletionVector().map(vector -> placeVector(vector, transfers))), transfers);
    }

    /**
     * Where the source's data really is. Another table's link is not worth borrowing: it goes when that table does.
     */
    public StoragePath dataFile(AddFile add)
    {
        StoragePath file = sourceRoot.resolveUri(add.path());
        return CopyNames.isSymbolicLink(file) && !targetRoot.contains(file) ? realPaths.of(file) : file;
    }

    private String placeData(AddFile add, List<Transfer> transfers)
    {
        StoragePath file = dataFile(add);
        boolean makesSymbolicLinks = link.equals(Optional.of(LinkKind.SYMBOLIC));
        boolean isInTarget = targetRoot.contains(file);
        // A symbolic link in the target's folder borrows its data, so it stays only where links are wanted or borrowing is allowed
        if ((isInTarget && (makesSymbolicLinks || !CopyNames.isSymbolicLink(file))) || mayBorrow.test(file)) {
            boolean keepsSpelling = sourceRoot.equals(targetRoot) && !(isInTarget && StoragePath.isAbsoluteUri(add.path()));
            return keepsSpelling ? add.path() : targetRoot.relativize(file).map(UriCodec::encode).orElseGet(file::toUri);
        }
        if (link.equals(Optional.of(LinkKind.HARD)) && FileStamp.of(add).isPresent() && FileStamp.appliesTo(file)) {
            throw new TrinoException(DELTA_CLONE_INVALID_ARGUMENT, ("A hard link to %s would change if that Parquet source's file is "
                    + "overwritten in place. Use link => 'symbolic', or deep_clone").formatted(file));
        }
        String name = makesSymbolicLinks ? CopyNames.symbolicLink(file, add) : CopyNames.copy(file, add);
        transfers.add(new Transfer(
                file, targetRoot.child(name), OptionalLong.of(add.size()), FileStamp.of(add), link, Checksums.logged(add).isEmpty()));
        return name;
    }

    // Spark's VACUUM keeps only vectors of type u, so a table's own are always that.
    private DeletionVector placeVector(DeletionVector vector, List<Transfer> transfers)
    {
        Optional<StoragePath> stored = vector.file(sourceRoot);
        if (stored.isEmpty()) {
            return vector;
        }
        StoragePath file = stored.get();
        Optional<UUID> id = CopyNames.vectorId(file);
        if (targetRoot.contains(file) && id.isPresent()) {
            return vector.movedTo("u", targetRoot.relativize(file.parent()).orElse("") + Z85.encode(id.get()));
        }
        if (!targetRoot.contains(file) && mayBorrow.test(file)) {
            return vector.movedTo("p", file.toUri());
        }
        // Vector files are small, so a link clone copies them too
        UUID copy = CopyNames.vectorCopy(file);
        StoragePath to = targetRoot.child(DeletionVector.fileName(copy));
        transfers.add(new Transfer(file, to, OptionalLong.empty(), Optional.empty(), Optional.empty()));
        return vector.movedTo("u", Z85.encode(copy));
    }
}
