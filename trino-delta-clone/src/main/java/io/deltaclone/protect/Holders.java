package io.deltaclone.protect;

import io.deltaclone.storage.StoragePath;
import io.deltaclone.table.file.FileKey;
import io.deltaclone.table.file.FileKeySet;

import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.function.Consumer;

/**
 * Tells which clones need each of the files that their own table has given up. Not thread-safe.
 */
public final class Holders
{
    // Each costs a key for every file that it holds, so the rest share one set
    private static final int MOST_NAMED = 20;
    private static final String OTHERS = "another clone";

    private final FolderFiles live;
    private final Map<String, String> names;
    private final Map<String, FileKeySet> named = new TreeMap<>();
    private final FileKeySet others = new FileKeySet();

    /**
     * @param names by their canonical folders, the clones that may be named
     */
    public Holders(FolderFiles live, Map<String, String> names)
    {
        this.live = live;
        this.names = names;
    }

    Consumer<FileKey> neededBy(StoragePath clone)
    {
        String name = names.get(clone.canonical());
        return file -> {
            if (!live.contains(file)) {
                boolean isNamed = name != null && (named.size() < MOST_NAMED || named.containsKey(name));
                (isNamed ? named.computeIfAbsent(name, _ -> new FileKeySet()) : others).add(file);
            }
        };
    }

    /**
     * @param listed a path from a listing of the folder
     */
    public List<String> of(StoragePath listed)
    {
        List<String> found = new ArrayList<>();
        live.keyOf(listed).ifPresent(file -> {
            named.forEach((name, files) -> {
                if (files.contains(file)) {
                    found.add(name);
                }
            });
            if (others.contains(file)) {
                found.add(OTHERS);
            }
        });
        return found;
    }
}
