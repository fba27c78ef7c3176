package io.deltaclone.protect;

import io.deltaclone.error.Failures;
import io.deltaclone.format.delta.CommitRange;
import io.deltaclone.format.delta.Snapshot;
import io.deltaclone.format.iceberg.NeededFiles;
import io.deltaclone.protect.entry.Attempt;
import io.deltaclone.protect.entry.Claim;
import io.deltaclone.protect.entry.CloneRecord;
import io.deltaclone.protect.entry.DroppedTable;
import io.deltaclone.protect.registry.DamagedEntryException;
import io.deltaclone.protect.registry.Registry;
import io.deltaclone.protect.registry.Registry.Interests;
import io.deltaclone.storage.RealPaths;
import io.deltaclone.storage.StoragePath;
import io.deltaclone.table.action.Action;
import io.deltaclone.table.action.AddFile;
import io.deltaclone.table.action.FileAction;
import io.deltaclone.table.action.RemoveFile;
import io.deltaclone.table.file.FileKey;
import io.deltaclone.table.file.FileQuery;
import io.deltaclone.table.lineage.SourceFormat;
import io.trino.spi.TrinoException;

import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.Consumer;
import java.util.stream.LongStream;
import java.util.stream.Stream;

import static com.google.common.collect.ImmutableSet.toImmutableSet;
import static io.deltaclone.error.DeltaCloneErrorCode.DELTA_CLONE_FILES_IN_USE;
import static io.deltaclone.error.DeltaCloneErrorCode.DELTA_CLONE_NOT_A_DELTA_TABLE;

/**
 * The files in one folder that other tables need: a clone's live files and those that it has given up within its retention, and all of
 * the version that a running job reads.
 */
final class CloneNeeds
{
    private final Registry own;
    private final StoragePath folder;
    private final FolderFiles files;
    private final Optional<Holders> holders;
    private boolean receivingCopies;

    private CloneNeeds(Registry own, StoragePath folder, FolderFiles files, Optional<Holders> holders)
    {
        this.own = own;
        this.folder = folder;
        this.files = files;
        this.holders = holders;
    }

    static CloneNeeds read(List<Interests> all, Registry own, StoragePath folder, Optional<Holders> holders)
    {
        CloneNeeds needs = new CloneNeeds(own, folder, FolderFiles.in(own.storage(), folder), holders);
        Set<StoragePath> borrowers = all.stream().flatMap(found -> found.claims().stream()).map(Claim::borrower).collect(toImmutableSet());
        for (Interests interests : all) {
            for (Attempt attempt : interests.attempts()) {
                needs.add(attempt.target().toString(), () -> needs.addAttempt(interests.registry(), attempt, borrowers));
            }
            Set<StoragePath> done = new HashSet<>(Set.of(folder));
            for (Claim claim : interests.claims()) {
                if (done.add(claim.borrower())) {
                    needs.add(claim.borrower().toString(), () -> needs.addClaim(interests, claim));
                }
            }
        }
        return needs;
    }

    boolean contains(StoragePath listed)
    {
        return files.contains(listed);
    }

    boolean isEmpty()
    {
        return files.isEmpty();
    }

    /**
     * Whether a running job is copying files into the folder that it has not committed yet.
     */
    boolean isReceivingCopies()
    {
        return receivingCopies;
    }

    private void add(String clone, Runnable reading)
    {
        try {
            reading.run();
        }
        catch (TrinoException e) {
            throw new TrinoException(DELTA_CLONE_FILES_IN_USE, "Can't tell which files of %s the clone %s needs: %s"
                    .formatted(folder, clone, e.getRawMessage()), e);
        }
    }

    private void addAttempt(Registry registry, Attempt attempt, Set<StoragePath> borrowers)
    {
        RealPaths realPaths = new RealPaths(registry.storage());
        receivingCopies |= realPaths.overlap(attempt.location(), folder);
        boolean readsThisTable = realPaths.overlap(attempt.sourceLocation(), folder);
        // A job may learn of a lender only as it claims it, and one of an earlier release names none
        if (readsThisTable
                || attempt.lenders().stream().anyMatch(lender -> realPaths.overlap(lender, folder))
                || borrowers.contains(attempt.sourceLocation())
                || borrowers.contains(attempt.location())) {
            Snapshot source = sourceOf(attempt, readsThisTable ? own : registry);
            try (Stream<AddFile> live = source.files(FileQuery.WITHOUT_STATS)) {
                files.addAll(source, live, witness(attempt.location()));
            }
            // A new clone gets its name only with its last version, so nobody can read one that it stops at
            attempt.firstVersion().filter(first -> first > 0 && first < source.version())
                    .ifPresent(first -> addRemovedSince(first, source, attempt));
        }
    }

    // What an earlier version has and the last one lacks, a commit between the two has removed.
    private void addRemovedSince(long first, Snapshot last, Attempt attempt)
    {
        CommitRange commits = CommitRange.upTo(last);
        try (Stream<Action> actions = LongStream.rangeClosed(first + 1, last.version()).filter(commits::hasCommit).boxed()
                .flatMap(commits::fileActions)) {
            files.addAll(last, actions.filter(RemoveFile.class::isInstance).map(RemoveFile.class::cast), witness(attempt.location()));
        }
    }

    private static Snapshot sourceOf(Attempt attempt, Registry registry)
    {
        try {
            return registry.log(attempt.sourceLocation()).atVersion(attempt.sourceVersion());
        }
        catch (TrinoException e) {
            // A source of another format is not damaged, and must not be unregistered as that error advises
            if (Failures.hasCode(e, DELTA_CLONE_NOT_A_DELTA_TABLE)) {
                throw new TrinoException(DELTA_CLONE_FILES_IN_USE, ("a running job is cloning it from %s, which holds no Delta table. "
                        + "Run the statement again once that job has ended").formatted(attempt.sourceLocation()), e);
            }
            throw e;
        }
    }

    private void addClaim(Interests interests, Claim claim)
    {
        Registry registry = interests.registry();
        try {
            if (!addFilesOf(registry, claim) && !isExplained(interests, claim.borrower())) {
                throw new TrinoException(DELTA_CLONE_FILES_IN_USE,
                        ("its folder holds no table. If it is on a disk that is away, bring that back. "
                                + "If it was dropped or never finished, call maintain_clones; if that does not help and it is gone for "
                                + "good, "
                                + "have an administrator call forget_clone('%s')").formatted(claim.borrower()));
            }
        }
        catch (TrinoException e) {
            // A DROP takes the claim back before it deletes the log
            if (registry.holds(claim)) {
                throw e;
            }
        }
    }

    private boolean addFilesOf(Registry registry, Claim claim)
    {
        if (claim.borrowerFormat() == SourceFormat.ICEBERG) {
            Optional<Stream<StoragePath>> held = NeededFiles.of(registry.storage(), claim.borrower());
            held.ifPresent(needed -> {
                try (needed) {
                    files.addAll(registry.storage(), needed, witness(claim.borrower()));
                }
            });
            return held.isPresent();
        }
        Optional<Snapshot> clone = registry.log(claim.borrower()).findLatest();
        clone.ifPresent(snapshot -> {
            try (Stream<FileAction> needed = neededBy(registry, snapshot)) {
                files.addAll(snapshot, needed, witness(claim.borrower()));
            }
        });
        return clone.isPresent();
    }

    private Consumer<FileKey> witness(StoragePath clone)
    {
        return holders.map(found -> found.neededBy(clone)).orElse(_ -> {});
    }

    // Its records can only tell that it needs less than its log says.
    private static Stream<FileAction> neededBy(Registry registry, Snapshot clone)
    {
        try {
            return CloneRecord.neededFiles(clone, registry.clones().find(clone.root()));
        }
        catch (DamagedEntryException _) {
            return CloneRecord.neededFiles(clone, Optional.empty());
        }
    }

    // An absent folder may only be unmounted. It proves nothing, unless the table is still being made or has been dropped.
    private static boolean isExplained(Interests interests, StoragePath borrower)
    {
        return interests.attempts().stream().anyMatch(attempt -> attempt.isCreation() && attempt.location().equals(borrower))
                || interests.registry().findDrop(borrower)
                .filter(dropped -> dropped.state() == DroppedTable.State.DELETING || dropped.state() == DroppedTable.State.LISTED)
                .isPresent();
    }
}
