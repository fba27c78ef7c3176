package io.deltaclone.operation.clone.delta;

import io.deltaclone.format.delta.Snapshot;
import io.deltaclone.operation.clone.CloneDecision;
import io.deltaclone.operation.clone.CloneMode;
import io.deltaclone.operation.lineage.CloneCommits;
import io.deltaclone.storage.StoragePath;
import io.deltaclone.table.TableVersion;
import io.deltaclone.table.action.AddFile;
import io.deltaclone.table.action.CommitSummary;
import io.deltaclone.table.action.FileAction;
import io.deltaclone.table.action.RemoveFile;
import io.deltaclone.table.file.CopyNames;
import io.deltaclone.table.file.FileQuery;
import io.deltaclone.table.file.FileStamp;
import io.deltaclone.table.file.FileTotals;
import io.deltaclone.table.lineage.Lineage;
import io.trino.spi.predicate.TupleDomain;

import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;
import java.util.stream.Stream;

import static com.google.common.collect.ImmutableSet.toImmutableSet;

/**
 * The files of a source and of its target that may differ: all of them or, for a refresh, those that the source's new commits name.
 */
record ComparedFiles(Function<FileQuery, Stream<AddFile>> ofSource, Function<FileQuery, Stream<AddFile>> ofTarget, FileTotals sourceTotals)
{
    // The target's share of these commits is held on the heap
    private static final long MAX_NEW_LOG_BYTES = 16 << 20;
    // Opening a commit takes about as long as comparing this many files
    private static final long FILES_FOR_EACH_COMMIT = 1000;
    private static final long FREE_COMMITS = 10;

    /**
     * @param sourceTotals of all the source's files
     */
    static ComparedFiles of(DeltaClonePlan plan, FileTotals sourceTotals)
    {
        TableVersion source = plan.source();
        CloneDecision<?> decision = plan.decision();
        Optional<ComparedFiles> recent = Optional.empty();
        if (source instanceof Snapshot delta && decision.mode() == CloneMode.REFRESH && !decision.isRestore()
                && !plan.startsRowTracking()) {
            recent = plan.existing().flatMap(clone -> Lineage.of(clone)
                    .filter(lineage -> lineage.kind() == decision.kind() && lineage.sourceLocation().equals(delta.root())
                            && lineage.filter().equals(decision.lineage().filter()) && isAsCloned(clone, lineage))
                    .flatMap(lineage -> changedSince(lineage.sourceVersion(), delta, sourceTotals, clone)));
        }
        return recent.orElseGet(() -> all(plan, sourceTotals));
    }

    static ComparedFiles all(DeltaClonePlan plan, FileTotals sourceTotals)
    {
        return new ComparedFiles(
                plan.source()::files,
                query -> plan.existing().map(table -> table.files(query)).orElseGet(Stream::empty),
                sourceTotals);
    }

    // After a merge in either direction, the base is not a copy of the source's version.
    private static boolean isAsCloned(Snapshot clone, Lineage lineage)
    {
        try (Stream<CommitSummary> base = clone.log().history(lineage.baseVersion(), lineage.baseVersion())) {
            if (lineage.baseInSource() || base.noneMatch(commit -> CloneCommits.isCopyOf(commit, lineage.sourceVersion()))) {
                return false;
            }
        }
        return clone.fileActionsSince(lineage.baseVersion(), MAX_NEW_LOG_BYTES).filter(List::isEmpty).isPresent();
    }

    private static Optional<ComparedFiles> changedSince(long version, Snapshot source, FileTotals sourceTotals, Snapshot clone)
    {
        if (source.version() - version > FREE_COMMITS + sourceTotals.files() / FILES_FOR_EACH_COMMIT) {
            return Optional.empty();
        }
        return source.fileActionsSince(version, MAX_NEW_LOG_BYTES).flatMap(actions -> {
            List<AddFile> added = actions.stream().filter(AddFile.class::isInstance).map(AddFile.class::cast).toList();
            List<AddFile> held = counterparts(source.root(), actions, clone);
            FileTotals addedTotals = FileTotals.of(added.stream());
            // The clone may hold a file under a name that the commits don't give away. Then the totals don't add up
            boolean addsUp = clone.totals().minus(FileTotals.of(held.stream())).plus(addedTotals).equals(sourceTotals);
            return addsUp ? Optional.of(new ComparedFiles(_ -> added.stream(), _ -> held.stream(), addedTotals)) : Optional.empty();
        });
    }

    // The clone's adds for the data files of these actions, or for copies and links of them.
    private static List<AddFile> counterparts(StoragePath sourceRoot, List<FileAction> actions, Snapshot clone)
    {
        Set<StoragePath> files = new HashSet<>();
        for (FileAction action : actions) {
            StoragePath file = sourceRoot.resolveUri(action.path());
            files.add(file);
            List<String> copies = switch (action) {
                case AddFile add -> CopyNames.copyAndLink(file, add.size(), FileStamp.of(add));
                case RemoveFile remove -> CopyNames.copyAndLink(file, remove.size().orElse(0), Optional.empty());
            };
            copies.forEach(name -> files.add(clone.root().child(name)));
        }
        if (files.isEmpty()) {
            return List.of();
        }
        Set<String> names = files.stream().map(StoragePath::name).collect(toImmutableSet());
        try (Stream<AddFile> adds = clone.files(new FileQuery(TupleDomain.all(), false, Optional.of(names)))) {
            return adds.filter(add -> files.contains(clone.root().resolveUri(add.path()))).map(AddFile::withoutStats).toList();
        }
    }
}
