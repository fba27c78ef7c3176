package io.deltaclone.model;

import com.google.common.collect.ImmutableSet;
import com.google.common.collect.Sets;
import io.deltaclone.model.ModelTable.Change;
import io.deltaclone.model.ModelTable.Format;
import io.deltaclone.model.ModelTable.Lineage;

import java.util.List;
import java.util.Optional;
import java.util.Set;

import static io.deltaclone.error.DeltaCloneErrorCode.DELTA_CLONE_CANNOT_REPLACE;
import static io.deltaclone.error.DeltaCloneErrorCode.DELTA_CLONE_FILE_MISSING;
import static io.deltaclone.error.DeltaCloneErrorCode.DELTA_CLONE_HAS_CHANGES;
import static io.deltaclone.error.DeltaCloneErrorCode.DELTA_CLONE_NOT_A_CLONE;
import static io.deltaclone.error.DeltaCloneErrorCode.DELTA_CLONE_SOURCE_CHANGED;
import static io.deltaclone.model.Depth.DEEP;
import static io.deltaclone.model.Depth.HARD;
import static io.deltaclone.model.Depth.SHALLOW;
import static io.deltaclone.model.Depth.SYMBOLIC;
import static io.deltaclone.model.ModelTable.NO_VERSION;
import static io.trino.spi.StandardErrorCode.PERMISSION_DENIED;

/**
 * Clones, replaces, restores and refreshes.
 */
record CloneSteps(Family family)
{
    private static final List<Depth> DELTA_DEPTHS = List.of(SHALLOW, SHALLOW, SHALLOW, DEEP, DEEP, SYMBOLIC, HARD);

    record Request(ModelTable source, int version, Name target, Format format, Depth depth, boolean pins, boolean expires)
    {
        Step call(String mode)
        {
            String options = depth.arguments()
                    + (version == source.version() ? "" : ", version => " + version)
                    + (format == Format.ICEBERG ? ", format => 'iceberg'" : "")
                    + (pins ? ", pin_snapshot => true" : "")
                    + (expires ? ", expires_after => '0s'" : "");
            String procedure = source.name.catalog() + ".system." + depth.procedure();
            return new Step("CALL %s(source => '%s', target => '%s', mode => '%s'%s)", procedure, source.name, target, mode, options)
                    .mayBeRefusedIf(version < source.oldestSafeVersion, DELTA_CLONE_FILE_MISSING);
        }

        void applyTo(ModelTable clone, Contents contents)
        {
            clone.pinned = Certainty.of(pins);
            source.mayHaveTags |= pins;
            clone.expired = expires;
            clone.depth = depth;
            clone.deep = Certainty.of(depth == DEEP);
            follow(clone, source, version, contents, NO_VERSION);
        }
    }

    Optional<Step> create(Depth depth)
    {
        return create(family.any(), Format.DELTA, depth);
    }

    Optional<Step> create(ModelTable source, Format format, Depth depth)
    {
        return create(source, family.nameForCloneOf(source), format, depth);
    }

    /**
     * A clone of a clone, each in the next catalog. Then the middle one may go, and the first table is cleaned up.
     */
    Optional<Step> createChain()
    {
        DropSteps drops = new DropSteps(family);
        return family.anyDelta(_ -> family.hasRoomFor(2)).flatMap(first -> {
            Name middle = family.freeName(family.inNextCatalog(first.name.place()));
            Name last = family.freeName(family.inNextCatalog(middle.place()));
            return create(first, middle, Format.DELTA, SHALLOW).map(step -> step
                    .followedBy(Move.SHALLOW_CLONE, () -> family.named(middle).flatMap(table -> create(table, last, Format.DELTA, SHALLOW)))
                    .followedBy(Move.DROP, () -> family.named(middle).filter(_ -> !family.oneIn(3)).map(drops::drop))
                    .followedBy(Move.DELETE, () -> new RowSteps(family).deleteSomeRow(first))
                    .followedBy(Move.OPTIMIZE, () -> Optional.of(new UpkeepSteps(family).optimize(first)))
                    .followedBy(Move.VACUUM, () -> Optional.of(new UpkeepSteps(family).vacuum(first)))
                    .followedBy(Move.DROP, () -> Optional.of(drops.drop(first)).filter(_ -> family.oneIn(3))));
        });
    }

    private Optional<Step> create(ModelTable source, Name name, Format format, Depth depth)
    {
        if (family.isFull()) {
            return Optional.empty();
        }
        int version = family.oneIn(2) ? family.someVersion(source) : source.version();
        return Optional.of(create(request(source, version, name, format, depth, family.oneIn(12))));
    }

    Step create(Request request)
    {
        ModelTable source = request.source();
        int version = request.version();
        return request.call("create")
                .countedIf(source.lineage.isPresent(), Case.CLONE_OF_CLONE)
                .countedIf(version < source.version(), Case.CLONE_OF_OLD_VERSION)
                .countedIf(!source.isDelta() && request.format() == Format.DELTA, Case.DELTA_CLONE_OF_ICEBERG)
                .then(() -> request.applyTo(family.add(request.target(), request.format()), source.at(version).contents()));
    }

    Optional<Step> replace()
    {
        ModelTable target = family.any();
        boolean mismatched = family.oneIn(10);
        return family.any(source -> source != target && canBeAskedToReplace(target, source) && (mismatched || suits(target, source)))
                .map(source -> replace(target, source, family.oneIn(4) ? family.someVersion(source) : source.version()));
    }

    Optional<Step> restoreVersion()
    {
        return family.anyDelta(table -> table.version() > 0)
                .map(table -> replace(table, table, Math.min(family.someVersion(table), table.version() - 1)));
    }

    Optional<Step> restoreBackup()
    {
        ModelTable target = family.any();
        return family.any(backup -> backup != target && backup.descendsFrom(target) && canBeAskedToReplace(target, backup))
                .map(backup -> replace(target, backup, family.oneIn(4) ? family.someVersion(backup) : backup.version()));
    }

    private boolean canBeAskedToReplace(ModelTable target, ModelTable source)
    {
        String from = source.name.catalog();
        return (target.isDelta() || !source.isDelta()) && List.of(from, family.catalogs.after(from)).contains(target.name.catalog());
    }

    private static boolean suits(ModelTable target, ModelTable source)
    {
        return mayReplace(target, source) && source.contents().mapping().equals(target.contents().mapping());
    }

    // From another catalog, only a clone that was made from there
    private static boolean mayReplace(ModelTable target, ModelTable source)
    {
        String from = source.name.catalog();
        return from.equals(target.name.catalog()) || target.lineage.filter(made -> made.sourceName().catalog().equals(from)).isPresent();
    }

    Step replace(ModelTable target, ModelTable source, int version)
    {
        return replace(target, source, version, family.pick(target.isDelta() ? DELTA_DEPTHS : List.of(SHALLOW, DEEP)));
    }

    Step replaceFromSource(ModelTable clone)
    {
        return replace(clone, clone.source(), clone.source().version(), SHALLOW);
    }

    private Step replace(ModelTable target, ModelTable source, int version, Depth depth)
    {
        Contents incoming = source.at(version).contents();
        boolean descends = source == target || source.at(version).ancestors().contains(target);
        boolean sourceWasRebuilt = target.lineage.filter(lineage -> lineage.sourceName().equals(source.name)).isPresent();
        boolean restore = source == target || (descends && !sourceWasRebuilt);
        Request request = request(source, version, target.name, target.format(), depth, false);
        Contents contents = incoming.replacing(target.contents());
        return request.call("replace")
                .refusedIf(!mayReplace(target, source), PERMISSION_DENIED)
                .refusedIf(!target.isDelta() && descends, DELTA_CLONE_CANNOT_REPLACE)
                .mayBeRefusedIf(target.mayHaveTags, DELTA_CLONE_CANNOT_REPLACE)
                .refusedIf(changesMapping(target, source, version), DELTA_CLONE_CANNOT_REPLACE)
                .countedIf(restore && !incoming.mapping().equals(target.contents().mapping()), Case.RESTORE_ACROSS_MAPPING)
                .countedIf(!target.isDelta(), Case.REPLACE_OF_ICEBERG_TABLE)
                .then(() -> {
                    if (source != target && target.hasUnrecordedCommit() && descends) {
                        source.at(version).ancestors().stream()
                                .filter(between -> between.lineage.isPresent() && between.source() == target)
                                .filter(between -> !target.descendsFrom(between))
                                .forEach(between -> between.reachedSourceByDetour = true);
                    }
                    if (restore) {
                        // What lies in the descendant's own folder is copied
                        target.lenders = without(depth.borrows() ? source.at(version).lenders() : Set.of(), target);
                        target.pinned = target.pinned.and(Certainty.MAYBE);
                        target.commit(Change.EVERYTHING, contents, source == target ? version : NO_VERSION);
                    }
                    else {
                        request.applyTo(target, contents);
                    }
                    countAsPublished(source, version, target);
                });
    }

    Optional<Step> refresh()
    {
        return family.mostly(family::reachesSource).map(clone -> refresh(clone, family.oneIn(2)));
    }

    Step refresh(ModelTable clone, boolean discard)
    {
        String caller = clone.lineage.map(Lineage::sourceName).orElse(clone.name).catalog();
        Step step = new Step("CALL %s.system.refresh_clone('%s', %s)", caller, clone.name, discard);
        if (!family.reachesSource(clone)) {
            return step.refusedIf(true, clone.lineage.isEmpty() ? DELTA_CLONE_NOT_A_CLONE : DELTA_CLONE_SOURCE_CHANGED);
        }
        ModelTable source = clone.source();
        int base = clone.lineage.orElseThrow().baseVersion();
        // Iceberg's optimize may count as a change
        boolean edited = clone.isDelta() ? clone.wasEditedSince(base) : !clone.changesSince(base).isEmpty();
        Certainty undone = clone.publication.map(Publication::isUndone).orElse(Certainty.NO);
        if (!discard) {
            step.refusedIf(Certainty.between(!clone.contents().equals(clone.base()), edited), DELTA_CLONE_HAS_CHANGES)
                    .refusedIf(undone, DELTA_CLONE_HAS_CHANGES)
                    .refusalCountedIf(undone == Certainty.YES, Case.REFRESH_AFTER_UNDONE_PUBLISH);
        }
        Contents contents = source.contents().replacing(clone.contents());
        return step.refusedIf(changesMapping(clone, source, source.version()), DELTA_CLONE_CANNOT_REPLACE)
                .mayBeRefusedIf(clone.mayHaveTags, DELTA_CLONE_CANNOT_REPLACE)
                .countedIf(!source.contents().equals(clone.contents()), Case.REFRESH_WITH_CHANGES)
                .countedIf(!source.contents().equals(clone.contents()) && !source.isDelta(), Case.REFRESH_FROM_ICEBERG)
                .then(() -> {
                    follow(clone, source, source.version(), contents, discard ? NO_VERSION : clone.version());
                    countAsPublished(source, source.version(), clone);
                });
    }

    private Request request(ModelTable source, int version, Name target, Format format, Depth depth, boolean expires)
    {
        boolean pins = !source.isDelta() && depth.borrows() && source.name.catalog().equals(target.catalog()) && !family.oneIn(3);
        return new Request(source, version, target, format, depth, pins, expires);
    }

    // A restore may cross the commit that switched name mode on in either direction, and a clone may follow its source across it.
    private static boolean changesMapping(ModelTable target, ModelTable source, int version)
    {
        String before = target.contents().mapping();
        String after = source.at(version).contents().mapping();
        boolean restore = source == target || source.at(version).ancestors().contains(target);
        if (before.equals("none") && after.equals("name")) {
            return !restore && !(target.lineage.isPresent() && target.source() == source);
        }
        return !before.equals(after) && !(restore && before.equals("name") && after.equals("none"));
    }

    static void follow(ModelTable clone, ModelTable source, int version, Contents contents, int buildsOn)
    {
        Set<ModelTable> ancestors = ImmutableSet.<ModelTable>builder().add(source).addAll(source.at(version).ancestors()).build();
        int base = clone.getsNewVersion() ? clone.version() + 1 : clone.lineage.orElseThrow().baseVersion();
        if (clone.getsNewVersion()) {
            clone.baseIsInSource = false;
            clone.publication = Optional.empty();
        }
        clone.reachedSourceByDetour = false;
        clone.lastKnownPlace = clone.name.place();
        clone.namesOfAncestors.add(source.name);
        clone.namesOfAncestors.addAll(source.namesOfAncestors);
        clone.lineage = Optional.of(new Lineage(source, source.name, version, base, ancestors));
        clone.lenders = without(clone.depth.borrows() ? source.foldersAt(version) : Set.of(), clone);
        clone.commit(Change.EVERYTHING, contents, buildsOn);
    }

    static Set<ModelTable> without(Set<ModelTable> tables, ModelTable table)
    {
        return Sets.difference(tables, Set.of(table)).immutableCopy();
    }

    // A table that is put back from its own clone then has that clone's changes.
    private static void countAsPublished(ModelTable clone, int version, ModelTable target)
    {
        clone.lineage.filter(lineage -> lineage.source() == target && version > lineage.baseVersion()).ifPresent(lineage -> {
            clone.publication = Optional.of(new Publication(target, target.version(), clone.base(), clone.at(version).contents()));
            clone.lineage = Optional.of(lineage.movedTo(lineage.sourceVersion(), version));
            clone.baseIsInSource = true;
        });
    }
}
