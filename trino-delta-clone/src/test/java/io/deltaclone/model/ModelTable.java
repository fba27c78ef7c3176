package io.deltaclone.model;

import com.google.common.collect.ImmutableSet;

import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.EnumSet;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;

import static com.google.common.collect.ImmutableSet.toImmutableSet;
import static org.assertj.core.api.Assertions.assertThat;

/**
 * All that a table should hold, version by version. Of files it knows only in whose folders they may lie.
 */
final class ModelTable
{
    enum Format
    {
        DELTA,
        ICEBERG;

        Name nameForQueries(Name name)
        {
            return this == DELTA ? name : name.inIceberg();
        }
    }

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
    record Lineage(ModelTable source, Name sourceName, int sourceVersion, int baseVersion, Set<ModelTable> ancestors)
    {
        Lineage movedTo(int newSourceVersion, int newBaseVersion)
        {
            return new Lineage(source, sourceName, newSourceVersion, newBaseVersion, ancestors);
        }
    }

    /**
     * @param buildsOn the latest of the table's own versions that this one carries on: after a restore an old one, after a replace none
     */
    record Version(Change change, Contents contents, Set<ModelTable> ancestors, Set<ModelTable> lenders, int buildsOn) {}

    static final int NO_VERSION = -1;

    private final Format format;
    private final Path folder;
    private final List<Version> versions = new ArrayList<>();
    // What the tables that it has ever descended from were called when they were cloned
    final Set<Name> namesOfAncestors = new HashSet<>();
    Name name;
    Optional<Lineage> lineage = Optional.empty();
    // Where it was when this connector last committed to it
    Place lastKnownPlace;
    // How it was last cloned
    Depth depth = Depth.DEEP;
    // Once it has copied all that it borrowed, a refresh may turn it into a deep clone
    Certainty deep = Certainty.YES;
    Certainty pinned = Certainty.NO;
    // A clone has pinned one of its snapshots. A replace that can't keep those is refused while the tag is there
    boolean mayHaveTags;
    boolean expired;
    // It borrows from no table but these, though perhaps not from all of them
    Set<ModelTable> lenders = Set.of();
    Optional<Publication> publication = Optional.empty();
    // Restoring the source from this clone moves the base, and only the source records that
    boolean baseIsInSource;
    // Its source has been restored from one of its descendants, and so may hold an unknown part of its changes
    boolean reachedSourceByDetour;
    // A vacuum, a detach or the Iceberg connector may have cost the earlier ones their files
    int oldestSafeVersion;
    // What system.clones last said of it
    Optional<String> status = Optional.empty();
    // Whether the Iceberg connector has deleted files that it reads
    Certainty broken = Certainty.NO;

    ModelTable(Name name, Format format, Path folder)
    {
        this.name = name;
        this.lastKnownPlace = name.place();
        this.format = format;
        this.folder = folder;
    }

    Format format()
    {
        return format;
    }

    boolean isDelta()
    {
        return format == Format.DELTA;
    }

    Path folder()
    {
        return folder;
    }

    Name nameForQueries()
    {
        return format.nameForQueries(name);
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

    ModelTable source()
    {
        return lineage.orElseThrow().source();
    }

    Contents base()
    {
        return at(lineage.orElseThrow().baseVersion()).contents();
    }

    boolean descendsFrom(ModelTable other)
    {
        return versions.getLast().ancestors().contains(other);
    }

    boolean isRelativeOf(ModelTable other)
    {
        return other == this || descendsFrom(other) || other.descendsFrom(this)
                || versions.getLast().ancestors().stream().anyMatch(other::descendsFrom);
    }

    boolean hasNameOfItsSource()
    {
        return lineage.filter(known -> known.sourceName().equals(name)).isPresent();
    }

    /**
     * An Iceberg clone that its own connector has moved to another schema is looked for there only after a refresh or a replace.
     */
    boolean hasStrayed()
    {
        return !isDelta() && !name.place().equals(lastKnownPlace);
    }

    boolean isCalledHealthy()
    {
        return status.equals(Optional.of("healthy"));
    }

    Set<ModelTable> lendersOfAllVersions()
    {
        return versions.stream().flatMap(version -> version.lenders().stream()).collect(toImmutableSet());
    }

    /**
     * The lenders of a table that shares the files of this version.
     */
    Set<ModelTable> foldersAt(int version)
    {
        return ImmutableSet.<ModelTable>builder().add(this).addAll(at(version).lenders()).build();
    }

    /**
     * Whether it has a row that none of its lenders ever had, and so a data file of its own.
     */
    boolean hasRowOfItsOwn()
    {
        List<Contents> elsewhere = lenders.stream()
                .flatMap(lender -> lender.versions.stream())
                .map(version -> version.contents().withColumns(contents().columns()))
                .toList();
        return contents().rows().stream().anyMatch(row -> elsewhere.stream().noneMatch(other -> other.rows().contains(row)));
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
     * An Iceberg table's versions are the model's own: one for each statement.
     */
    boolean getsNewVersion()
    {
        return !isDelta() || hasUnrecordedCommit();
    }

    /**
     * A statement makes one commit, or none if it finds nothing to do. Which of the two, the model learns from the real table.
     */
    void commit(Change change, Contents contents, int buildsOn)
    {
        if (getsNewVersion()) {
            versions.add(new Version(change, contents, lineage.map(Lineage::ancestors).orElse(Set.of()), lenders, buildsOn));
        }
        assertThat(contents()).as("%s, which has no new commit", name).isEqualTo(contents);
    }

    void commit(Change change, Contents contents)
    {
        commit(change, contents, version());
    }

    void commit(Change change)
    {
        commit(change, contents());
    }

    @Override
    public String toString()
    {
        return nameForQueries().toString();
    }
}
