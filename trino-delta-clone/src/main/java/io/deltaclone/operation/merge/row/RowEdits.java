package io.deltaclone.operation.merge.row;

import java.util.List;
import java.util.Set;
import java.util.function.Predicate;

import static com.google.common.collect.ImmutableSet.toImmutableSet;

/**
 * The single rows that a merge gives to its target and takes from it.
 */
public final class RowEdits
{
    public static final RowEdits NONE = new RowEdits(List.of(), List.of(), Set.of());

    private final List<Marks.Marked> added;
    private final List<Marks.Marked> removed;
    private final Set<Integer> wholeFiles;

    /**
     * @param wholeFiles the parts that are files of which every row is added
     */
    RowEdits(List<Marks.Marked> added, List<Marks.Marked> removed, Set<Integer> wholeFiles)
    {
        this.added = added;
        this.removed = removed;
        this.wholeFiles = wholeFiles;
    }

    public boolean adds()
    {
        return !added.isEmpty();
    }

    public boolean removes()
    {
        return !removed.isEmpty();
    }

    /**
     * The paths, as the incoming side logs them, of the files of which every row is added.
     */
    public Set<String> wholeFiles()
    {
        return added.stream()
                .filter(marked -> wholeFiles.contains(marked.part().number()))
                .map(marked -> marked.part().rows().file().path())
                .collect(toImmutableSet());
    }

    /**
     * Without the rows of some of the {@link #wholeFiles}, which get to the target in another way.
     */
    public RowEdits without(Set<String> files)
    {
        Predicate<Part> isGiven = part -> wholeFiles.contains(part.number()) && files.contains(part.rows().file().path());
        return new RowEdits(added.stream().filter(marked -> !isGiven.test(marked.part())).toList(), removed, Set.of());
    }

    List<Marks.Marked> added()
    {
        return added;
    }

    List<Marks.Marked> removed()
    {
        return removed;
    }
}
