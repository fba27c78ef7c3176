package io.deltaclone.storage;

import io.deltaclone.error.Failures;
import org.jspecify.annotations.Nullable;

import java.io.IOException;
import java.util.List;
import java.util.Set;
import java.util.stream.Stream;

import static com.google.common.collect.ImmutableSet.toImmutableSet;

/**
 * Tells which files a path really stands on. On local disk one file has many paths, through symbolic links, and on Azure it has two.
 */
public final class RealPaths
{
    private final Storage storage;

    private @Nullable StoragePath lastFolder;
    private @Nullable StoragePath lastRealFolder;

    public RealPaths(Storage storage)
    {
        this.storage = storage;
    }

    public StoragePath of(StoragePath path)
    {
        if (!path.isLocal()) {
            return path.spellings().getFirst();
        }
        try {
            return storage.resolveLinks(path);
        }
        catch (IOException e) {
            throw Failures.ofStorage("resolve the links in", path, e);
        }
    }

    public boolean isLink(StoragePath path)
    {
        return !of(path).equals(of(path.parent()).child(path.name()));
    }

    /**
     * The directory entry that the path names and, if that is a link, the file behind it. Deleting either breaks the path.
     */
    public List<StoragePath> behind(StoragePath file)
    {
        if (!file.isLocal()) {
            return List.of(of(file));
        }
        if (lastRealFolder == null || !file.parent().equals(lastFolder)) {
            lastFolder = file.parent();
            lastRealFolder = of(lastFolder);
        }
        StoragePath entry = lastRealFolder.child(file.name());
        StoragePath real = of(entry);
        return real.equals(entry) ? List.of(entry) : List.of(entry, real);
    }

    /**
     * Whether one folder is, or lies in, the other.
     */
    public boolean overlap(StoragePath first, StoragePath second)
    {
        if (first.contains(second) || second.contains(first)) {
            return true;
        }
        return first.isLocal() == second.isLocal() && (of(first).contains(of(second)) || of(second).contains(of(first)));
    }

    /**
     * Each folder by the path that was given and by its real one. A table's own catalog may know it by either.
     */
    public Set<StoragePath> withRealPaths(Set<StoragePath> folders)
    {
        return folders.stream().flatMap(folder -> Stream.of(folder, of(folder))).collect(toImmutableSet());
    }
}
