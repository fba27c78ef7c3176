package io.deltaclone.operation.verify;

import com.google.common.collect.ArrayListMultimap;
import com.google.common.collect.FluentIterable;
import com.google.common.collect.Multimap;
import io.deltaclone.storage.StoragePath;
import io.deltaclone.storage.StoredFile;
import io.deltaclone.table.action.DeletionVector;
import io.deltaclone.table.file.CopyNames;
import io.deltaclone.table.file.FileStamp;

import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Supplier;
import java.util.stream.Stream;

import static com.google.common.collect.ImmutableSet.toImmutableSet;

/**
 * Finds the other files that should have the same bytes as those of one batch. Nothing is looked up until it is needed. Not thread-safe.
 */
final class Twins
{
    private final Supplier<Relatives.Found> relatives;
    private final Set<String> copyNames;
    private final Troubles troubles;
    private final Map<StoragePath, Multimap<String, Place>> originalsByFolder = new HashMap<>();

    Twins(Supplier<Relatives.Found> relatives, Batch batch, Troubles troubles)
    {
        this.relatives = relatives;
        this.copyNames = batch.files().stream().filter(file -> CopyNames.isCopy(file.path())).map(LoggedFile::copyName)
                .collect(toImmutableSet());
        this.troubles = troubles;
    }

    /**
     * Where its copies would lie. They need not exist.
     */
    List<Place> copies(LoggedFile file)
    {
        return relatives.get().withCopies().stream().map(folder -> folder.child(file.copyName())).toList();
    }

    /**
     * Its copies and, if it is one itself, its original; but nothing that is only a link to it.
     */
    Iterable<Place> all(LoggedFile file)
    {
        List<Place> folders = CopyNames.isCopy(file.path()) ? relatives.get().folders() : List.of();
        return FluentIterable.from(copies(file))
                .append(FluentIterable.from(folders).transformAndConcat(folder ->
                        originalsByFolder.computeIfAbsent(folder.path(), _ -> originalsIn(folder)).get(file.copyName())))
                .filter(twin -> !twin.isSameFile(file.path()));
    }

    // A copy's name is a hash of its original's, so the way back is to hash what is there. That needs no log, which a dropped table lacks.
    private Multimap<String, Place> originalsIn(Place folder)
    {
        Multimap<String, Place> originals = ArrayListMultimap.create();
        troubles.attempt(folder.path(), () -> {
            try (Stream<StoredFile> files = folder.storage().list(folder.path())) {
                files.filter(file -> !CopyNames.isCopy(file.path())).forEach(file -> namesOfCopies(file).filter(copyNames::contains)
                        .forEach(name -> originals.put(name, new Place(folder.storage(), file.path()))));
            }
            return originals;
        });
        return originals;
    }

    private static Stream<String> namesOfCopies(StoredFile file)
    {
        return Stream.of(
                CopyNames.copy(file.path(), file.size(), Optional.empty()),
                CopyNames.copy(file.path(), file.size(), Optional.of(new FileStamp(file.size(), file.lastModified().toEpochMilli()))),
                DeletionVector.fileName(CopyNames.vectorCopy(file.path())));
    }
}
