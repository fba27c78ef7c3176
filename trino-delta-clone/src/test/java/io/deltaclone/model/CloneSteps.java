package io.deltaclone.model;

import com.google.common.collect.ImmutableSet;
import io.deltaclone.model.ModelTable.Change;
import io.deltaclone.model.ModelTable.Lineage;

import java.util.List;
import java.util.Optional;
import java.util.Set;

import static io.deltaclone.error.DeltaCloneErrorCode.DELTA_CLONE_CANNOT_REPLACE;
import static io.deltaclone.error.DeltaCloneErrorCode.DELTA_CLONE_FILE_MISSING;
import static io.deltaclone.error.DeltaCloneErrorCode.DELTA_CLONE_HAS_CHANGES;
import static io.deltaclone.error.DeltaCloneErrorCode.DELTA_CLONE_NOT_A_CLONE;
import static io.deltaclone.error.DeltaCloneErrorCode.DELTA_CLONE_SOURCE_CHANGED;

/**
 * Clones, replaces, restores and refreshes.
 */
record CloneSteps(Family family)
{
    enum Depth
    {
        SHALLOW("shallow_clone", ""),
        DEEP("deep_clone", ""),
        SYMBOLIC("shallow_clone", ", link => 'symbolic'"),
        HARD("shallow_clone", ", link => 'hard'");

        private final String procedure;
        private final String arguments;

        Depth(String procedure, String arguments)
        {
            this.procedure = procedure;
            this.arguments = arguments;
        }
    }

    Optional<Step> create(Depth depth)
    {
        if (family.isFull()) {
            return Optional.empty();
        }
        ModelTable source = family.any();
        int version = family.oneIn(2) ? family.someVersion(source) : source.version();
        String name = family.freeName();
        return Optional.of(call(depth, source, version, name, "create")
                .countedIf(source.lineage.isPresent(), "clone of a clone")
                .countedIf(version < source.version(), "clone of an old version")
                .then(() -> follow(family.add(name), source, version)));
    }

    Optional<Step> replace()
    {
        ModelTable target = family.any();
        return family.mostly(source -> source != target && source.contents().mapping().equals(target.contents().mapping()))
                .map(source -> replace(target, source, family.oneIn(4) ? family.someVersion(source) : source.version()));
    }

    Optional<Step> restoreVersion()
    {
        return family.any(table -> table.version() > 0).map(table -> replace(table, table, Math.min(family.someVersion(table), table.version() - 1)));
    }

    Optional<Step> restoreBackup()
    {
        ModelTable target = family.any();
        return family.any(backup -> backup != target && backup.at(backup.version()).ancestors().contains(target))
                .map(backup -> replace(target, backup, family.oneIn(4) ? family.someVersion(backup) : backup.version()));
    }

    private Step replace(ModelTable target, ModelTable source, int version)
    {
        Contents contents = source.at(version).contents();
        boolean sourceWasRebuilt = target.lineage.filter(lineage -> lineage.sourceName().equals(source.name)).isPresent();
        boolean restore = source == target || (source.at(version).ancestors().contains(target) && !sourceWasRebuilt);
        return call(family.pick(List.of(Depth.SHALLOW, Depth.SHALLOW, Depth.SHALLOW, Depth.DEEP, Depth.DEEP, Depth.SYMBOLIC, Depth.HARD)), source, version, target.name, "replace")
                .refusedIf(!contents.mapping().equals(target.contents().mapping()), DELTA_CLONE_CANNOT_REPLACE)
                .then(() -> {
                    if (source != target && target.hasUnrecordedCommit() && source.at(version).ancestors().contains(target)) {
                        source.at(version).ancestors().stream()
                                .filter(between -> between.lineage.filter(lineage -> lineage.source() == target).isPresent() && !target.at(target.version()).ancestors().contains(between))
                                .forEach(between -> between.reachedSourceByDetour = true);
                    }
                    if (restore) {
                        target.commit(Change.EVERYTHING, contents);
                    }
                    else {
                        target.expired = false;
                        follow(target, source, version);
                    }
                    countAsPublished(source, version, target);
                });
    }

    Optional<Step> refresh()
    {
        return family.mostly(family::reachesSource).map(clone -> {
            boolean discard = family.oneIn(2);
            Step step = new Step("CALL system.refresh_clone('%s.%s', %s)", family.schema, clone.name, discard);
            if (!family.reachesSource(clone)) {
                return step.refusedIf(true, clone.lineage.isEmpty() ? DELTA_CLONE_NOT_A_CLONE : DELTA_CLONE_SOURCE_CHANGED);
            }
            ModelTable source = clone.lineage.get().source();
            return step.refusedIf(!discard && !clone.contents().equals(clone.base()), DELTA_CLONE_HAS_CHANGES)
                    .mayBeRefusedIf(!discard && clone.wasEditedSince(clone.lineage.get().baseVersion()), DELTA_CLONE_HAS_CHANGES)
                    .refusedIf(!source.contents().mapping().equals(clone.contents().mapping()), DELTA_CLONE_CANNOT_REPLACE)
                    .countedIf(!source.contents().equals(clone.contents()), "refresh that changes rows or columns")
                    .then(() -> {
                        follow(clone, source, source.version());
                        countAsPublished(source, source.version(), clone);
                    });
        });
    }

    private Step call(Depth depth, ModelTable source, int version, String target, String mode)
    {
        String pin = version == source.version() ? "" : ", version => " + version;
        return new Step("CALL system.%s(source => '%s.%s', target => '%2$s.%s', mode => '%s'%s%s)", depth.procedure, family.schema, source.name, target, mode, pin, depth.arguments)
                .mayBeRefusedIf(version < source.oldestSafeVersion, DELTA_CLONE_FILE_MISSING);
    }

    private static void follow(ModelTable clone, ModelTable source, int version)
    {
        Set<ModelTable> ancestors = ImmutableSet.<ModelTable>builder().add(source).addAll(source.at(version).ancestors()).build();
        int base = clone.hasUnrecordedCommit() ? clone.version() + 1 : clone.lineage.orElseThrow().baseVersion();
        clone.reachedSourceByDetour = false;
        clone.baseIsInSource &= !clone.hasUnrecordedCommit();
        clone.lineage = Optional.of(new Lineage(source, source.name, version, base, ancestors));
        clone.commit(Change.EVERYTHING, source.at(version).contents());
    }

    // A table that is put back from its own clone then has that clone's changes.
    private static void countAsPublished(ModelTable clone, int version, ModelTable target)
    {
        clone.lineage.filter(lineage -> lineage.source() == target && version > lineage.baseVersion()).ifPresent(lineage -> {
            clone.lineage = Optional.of(lineage.movedTo(lineage.sourceVersion(), version));
            clone.baseIsInSource = true;
        });
    }
}
