package io.deltaclone.model;

import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.EnumSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;

import static org.assertj.core.api.Assertions.assertThat;

/**
 * All that a table should hold, version by version. It knows nothing of files.
 */
final class ModelTable
{
    /**
     * What a commit may have changed.
     */
    enum Change
    {
        NOTHING,
        COMPACTION,
        ROWS,
        DEFINITION,
        EVERYTHING,
    }

    /**
     * @param sourceName the source's name when it was cloned
     * @param sourceVersion since this version of the source, only its own commits can stand in the way of a publish
     */
    record Lineage(ModelTable source, String sourceName, int sourceVersion, int baseVersion, Set<ModelTable> ancestors)
    {
        Lineage movedTo(int newSourceVersion, int newBaseVersion)
        {
            return new Lineage(source, sourceName, newSourceVersion, newBaseVersion, ancestors);
        }
    }

    record Version(Change change, Contents contents, Set<ModelTable> ancestors) {}

    private final Path folder;
    private final List<Version> versions = new ArrayList<>();
    String name;
    Optional<Lineage> lineage = Optional.empty();
    boolean expired;
    // Restoring the source from this clone moves the base, and only the source records that
    boolean baseIsInSource;
    // Its source has been restored from one of its descendants, and so may hold an unknown part of its changes
    boolean reachedSourceByDetour;
    // A vacuum or a detach may have cost the earlier ones their files
    int oldestSafeVersion;

    ModelTable(String name, Path folder)
    {
        this.name = name;
        this.folder = folder;
    }

    Path folder()
    {
        return folder;
    }

    int version()
    {
        return versions.size() - 1;
    }

    Version at(int version)
    {
        return versions.get(version);
    }

    Contents contents()
    {
        return versions.getLast().contents();
    }

    Contents base()
    {
        return at(lineage.orElseThrow().baseVersion()).contents();
    }

    Set<Change> changesSince(int version)
    {
        Set<Change> changes = EnumSet.noneOf(Change.class);
        versions.subList(version + 1, versions.size()).forEach(later -> changes.add(later.change()));
        changes.remove(Change.NOTHING);
        return changes;
    }

    boolean wasEditedSince(int version)
    {
        return !Set.of(Change.COMPACTION).containsAll(changesSince(version));
    }

    boolean hasUnrecordedCommit()
    {
        return Files.exists(folder.resolve("_delta_log/%020d.json".formatted(versions.size())));
    }

    /**
     * A statement makes one commit, or none if it finds nothing to do. Which of the two is all that the model learns from the real table.
     */
    void commit(Change change, Contents contents)
    {
        if (hasUnrecordedCommit()) {
            versions.add(new Version(change, contents, lineage.map(Lineage::ancestors).orElse(Set.of())));
        }
        assertThat(contents()).as("%s, which has no new commit", name).isEqualTo(contents);
    }

    void commit(Change change)
    {
        commit(change, contents());
    }
}
