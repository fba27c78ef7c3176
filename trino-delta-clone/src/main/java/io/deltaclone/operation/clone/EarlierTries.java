package io.deltaclone.operation.clone;

import com.google.common.util.concurrent.Uninterruptibles;
import io.deltaclone.catalog.CatalogTable;
import io.deltaclone.catalog.OpenDeltaTable;
import io.deltaclone.catalog.OpenTable;
import io.deltaclone.operation.call.Call;
import io.deltaclone.protect.drop.JobFiles;
import io.deltaclone.protect.entry.Attempt;
import io.deltaclone.storage.Memo;
import io.deltaclone.storage.Storage;
import io.deltaclone.storage.StoragePath;
import io.deltaclone.storage.TableFolders;
import io.deltaclone.table.definition.CatalogRules;

import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Optional;
import java.util.Set;

import static java.util.UUID.randomUUID;
import static java.util.stream.Collectors.toSet;

/**
 * Finds what the same user's earlier attempts to create a table have left, so that a statement that is run again goes on from there.
 */
record EarlierTries<T extends OpenTable>(Call call, CloneMaker<T> maker, CloneTarget target, String statement)
{
    private static final Duration POLL = Duration.ofMillis(100);

    record Resumable<T>(CatalogTable table, Optional<T> committed, String tableId) {}

    /**
     * A folder to go on in.
     */
    Optional<Resumable<T>> resumable()
    {
        // Without a location, an attempt that the memo lacks is another statement's in a folder of its own, and the first to the name wins
        List<Attempt> attempts = attempts(target.location().isEmpty() ? call.memo() : Memo.NONE);
        for (Attempt attempt : attempts) {
            CatalogTable table = new CatalogTable(target.name(), attempt.location(), attempt.managed());
            Optional<T> committed = maker.committedIn(target.catalog(), table);
            boolean usable = committed.map(found -> isWorkOf(attempts, found)).orElseGet(() -> holdsOnlyCopies(attempt.location()));
            // A catalog-managed table can't take a second commit before it has a name
            usable &= !(committed.orElse(null) instanceof OpenDeltaTable delta
                    && CatalogRules.of(delta.snapshot().definition()).isManaged());
            if (usable && !mayGetOtherFormat(attempts, attempt.location()) && !hasBecomeTable(attempt.location())) {
                String tableId = committed.map(OpenTable::tableId)
                        .orElseGet(() -> attempt.statement().equals(statement) ? attempt.tableId() : randomUUID().toString());
                return Optional.of(new Resumable<>(table, committed, tableId));
            }
        }
        return Optional.empty();
    }

    /**
     * The table that has the target's name, if an earlier run made it and was cut off before it could say so.
     */
    Optional<T> finished()
    {
        if (attempts().isEmpty()) {
            return Optional.empty();
        }
        return target.catalog().tables().findOpen(call.session(), target.name())
                .filter(table -> table.format() == maker.format() && isWorkOf(endedAttempts(table), table))
                .map(_ -> maker.existing(target))
                .filter(table -> isWorkOf(attempts(), table));
    }

    Set<String> tableIds()
    {
        return attempts().stream().map(Attempt::tableId).collect(toSet());
    }

    // A run that has made the table withdraws its attempt at once. If it has just been killed instead, only the lapse of its lease shows
    // that.
    private List<Attempt> endedAttempts(OpenTable table)
    {
        Instant deadline = target.catalog().leases().newLeaseEnd();
        while (isWorkOf(attempts().stream().filter(Attempt::isLive).toList(), table) && Instant.now().isBefore(deadline)) {
            call.checkCancelled().run();
            Uninterruptibles.sleepUninterruptibly(POLL);
        }
        return attempts().stream().filter(attempt -> !attempt.isLive()).toList();
    }

    private boolean isWorkOf(List<Attempt> attempts, OpenTable table)
    {
        return attempts.stream().anyMatch(attempt -> attempt.tableId().equals(table.tableId()) && attempt.statement().equals(statement))
                && table.isAsCloned();
    }

    // The attempt may be old, and its folder in other use by now.
    private boolean holdsOnlyCopies(StoragePath folder)
    {
        Storage storage = target.catalog().storage(call.session());
        TableFolders.checkOutsideTables(storage, folder);
        return JobFiles.areAllIn(storage, folder, maker.format());
    }

    // Only its first file shows which format another statement is writing there, and an empty folder would save no work.
    private boolean mayGetOtherFormat(List<Attempt> attempts, StoragePath folder)
    {
        boolean isInUse = attempts.stream()
                .anyMatch(other -> other.isLive() && other.location().equals(folder) && !other.statement().equals(statement));
        return isInUse && target.location().isEmpty() && TableFolders.isKnownEmpty(target.catalog().storage(call.session()), folder);
    }

    // It may have got its name after all, and have been renamed or dropped since.
    private boolean hasBecomeTable(StoragePath folder)
    {
        return TableFolders.mayHoldTable(target.catalog().storage(call.session()), folder)
                && target.catalog().folderUsers(call.session()).find(folder, Instant.now()).isPresent();
    }

    private List<Attempt> attempts()
    {
        return attempts(Memo.NONE);
    }

    private List<Attempt> attempts(Memo memo)
    {
        return target.catalog().registry(call.session()).with(memo).attemptsFor(target.qualifiedName()).values().stream()
                .filter(attempt -> attempt.isCreation() && attempt.user().equals(call.session().getUser()))
                .filter(attempt -> target.location()
                        .map(location -> !attempt.managed() && location.equals(attempt.location()))
                        .orElseGet(() -> attempt.managed() && attempt.sourceLocation().equals(maker.origin().root())))
                .toList();
    }
}
