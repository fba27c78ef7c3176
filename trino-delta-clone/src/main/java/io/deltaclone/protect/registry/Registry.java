package io.deltaclone.protect.registry;

import com.google.common.collect.Comparators;
import com.google.common.collect.Maps;
import io.deltaclone.error.Failures;
import io.deltaclone.format.delta.DeltaLog;
import io.deltaclone.format.delta.DeltaLogs;
import io.deltaclone.protect.entry.Attempt;
import io.deltaclone.protect.entry.Claim;
import io.deltaclone.protect.entry.CleanupMarker;
import io.deltaclone.protect.entry.CloneRecord;
import io.deltaclone.protect.entry.ClonedSchema;
import io.deltaclone.protect.entry.DroppedTable;
import io.deltaclone.protect.entry.Keys;
import io.deltaclone.protect.entry.MaintenanceTurn;
import io.deltaclone.protect.entry.MarkedName;
import io.deltaclone.protect.entry.Referral;
import io.deltaclone.protect.entry.ReviewedPlan;
import io.deltaclone.protect.entry.SchemaBaseline;
import io.deltaclone.protect.entry.SchemaChanges;
import io.deltaclone.protect.entry.SchemaRun;
import io.deltaclone.protect.entry.SeenPeer;
import io.deltaclone.protect.entry.SnapshotPin;
import io.deltaclone.storage.Memo;
import io.deltaclone.storage.RealPaths;
import io.deltaclone.storage.Storage;
import io.deltaclone.storage.StoragePath;
import io.deltaclone.storage.StoredFile;
import io.deltaclone.storage.Together;
import io.deltaclone.table.TableName;
import io.trino.spi.TrinoException;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.time.Instant;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;

import static com.google.common.collect.ImmutableMap.toImmutableMap;

/**
 * One registry folder, with the storage and the logs through which its clones are reached.
 *
 * @param memo holds the listings of attempts, claims and records, and the first format's entries
 */
public record Registry(Storage storage, DeltaLogs logs, StoragePath folder, Memo memo)
{
    private static final String OPERATIONS = "operations";
    private static final String MAINTENANCE = "maintenance";

    /**
     * What a registry holds against a cleanup of one folder.
     *
     * @param attempts all that are running, wherever
     */
    public record Interests(Registry registry, List<Attempt> attempts, List<Claim> claims, List<Referral> referrals) {}

    public Registry(Storage storage, DeltaLogs logs, StoragePath folder)
    {
        this(storage, logs, folder, Memo.NONE);
    }

    public Registry with(Memo other)
    {
        return new Registry(storage, logs, folder, other);
    }

    /**
     * The registry's folder, if the file is the one that every registry with claims has.
     */
    public static Optional<StoragePath> markedBy(StoragePath file)
    {
        return file.name().equals(FormatOne.FENCE + ".json") && file.parent().name().equals(FormatOne.FENCED_FOLDER)
                ? Optional.of(file.parent().parent())
                : Optional.empty();
    }

    public EntryFolder<Attempt> attempts()
    {
        Map<String, Object> added = Map.of("lenders", List.of(), "startedAt", Optional.empty(), "firstVersion", Optional.empty());
        return new EntryFolder<>(storage, folder.child("pending"), Attempt.class, EntryFolder.FORMAT_VERSION, added);
    }

    /**
     * In the first format, so that the clones of an earlier release wait for them too.
     */
    public EntryFolder<CleanupMarker> markers()
    {
        return new EntryFolder<>(storage, folder.child("cleanups"), CleanupMarker.class, 1, Map.of("readsClaims", false));
    }

    public EntryFolder<DroppedTable> dropped()
    {
        Map<String, Object> added = Map.of(
                "managed", true,
                "tableId", Optional.empty(),
                "metadataFile", Optional.empty(),
                "branchOf", Optional.empty(),
                "operation", "drop",
                "droppedBy", Optional.empty(),
                "recoverableUntil", Optional.empty(),
                "state", DroppedTable.State.LISTED);
        return new EntryFolder<>(storage, folder.child("dropped"), DroppedTable.class, EntryFolder.FORMAT_VERSION, added);
    }

    /**
     * The drop of a managed table. An external table's is filed under its name too, and only {@link #dropsAt} finds it.
     */
    public Optional<DroppedTable> findDrop(StoragePath table)
    {
        return dropped().find(Keys.of(table));
    }

    public Collection<DroppedTable> dropsAt(StoragePath table)
    {
        return dropped().startingWith(Keys.of(table)).values();
    }

    public EntryFolder<SnapshotPin> pins()
    {
        return new EntryFolder<>(storage, folder.child("pins"), SnapshotPin.class);
    }

    public EntryFolder<SchemaRun> schemaRuns()
    {
        return new EntryFolder<>(storage, folder.child("schemas"), SchemaRun.class);
    }

    public EntryFolder<SchemaBaseline> schemaBaselines()
    {
        return new EntryFolder<>(storage, folder.child("baselines"), SchemaBaseline.class);
    }

    /**
     * @param key see {@code CloneCatalog.schemaKey}
     */
    public SchemaRecord clonedSchema(String key)
    {
        return new SchemaRecord(clonedSchemaEntries(), new EntryFolder<>(storage, folder.child("marked"), MarkedName.class), key);
    }

    public List<SchemaRecord> clonedSchemas()
    {
        return clonedSchemaEntries().keys().stream().map(EntryFolder::subfolderOf).distinct().map(this::clonedSchema).toList();
    }

    private EntryFolder<ClonedSchema> clonedSchemaEntries()
    {
        return new EntryFolder<>(storage, folder.child("cloned"), ClonedSchema.class);
    }

    public EntryFolder<SchemaChanges> schemaChanges()
    {
        return new EntryFolder<>(storage, folder.child("changes"), SchemaChanges.class);
    }

    public EntryFolder<ReviewedPlan> reviewedPlans()
    {
        return new EntryFolder<>(storage, folder.child("reviewed"), ReviewedPlan.class);
    }

    public EntryFolder<SeenPeer> seenPeers()
    {
        return new EntryFolder<>(storage, folder.child("seen"), SeenPeer.class);
    }

    public <T> EntryFolder<T> operations(Class<T> type)
    {
        return new EntryFolder<>(storage, folder.child(OPERATIONS), type);
    }

    public EntryFolder<MaintenanceTurn> maintenanceTurns(String catalog)
    {
        return new EntryFolder<>(storage, folder.child(MAINTENANCE).child(Keys.of(catalog)), MaintenanceTurn.class);
    }

    public KeptFiles keptFiles(StoragePath droppedTable)
    {
        return new KeptFiles(storage, folder.child("kept/" + Keys.of(droppedTable) + ".txt"), droppedTable);
    }

    public CloneRecords clones()
    {
        return new CloneRecords(new EntryFolder<>(storage, folder.child("borrowers"), CloneRecord.class), formatOne(), memo);
    }

    public BranchEntries branches()
    {
        return new BranchEntries(storage, folder.child("branches"));
    }

    /**
     * Where workers leave the results of their tasks, for the few moments until the coordinator has read them.
     */
    public StoragePath taskReports()
    {
        return folder.child("reports");
    }

    /**
     * Deletes the reports that no coordinator has come for.
     */
    public void deleteTaskReports(Instant olderThan)
    {
        try (Stream<StoredFile> files = storage.list(taskReports())) {
            Map<StoragePath, Instant> newest = files.collect(toImmutableMap(
                    file -> file.path().parent(),
                    StoredFile::lastModified,
                    Comparators::max));
            for (StoragePath statement : Maps.filterValues(newest, olderThan::isAfter).keySet()) {
                storage.deleteFolder(statement);
            }
        }
        catch (IOException | UncheckedIOException e) {
            throw Failures.ofStorage("clean up", taskReports(), e);
        }
    }

    public FormatOne formatOne()
    {
        return new FormatOne(storage, folder, memo);
    }

    private Claims claims()
    {
        return new Claims(storage, folder.child("claims"));
    }

    public DeltaLog log(StoragePath table)
    {
        return logs.open(storage, table);
    }

    public Interests interestsIn(StoragePath table)
    {
        // In this order: a job posts its claims before it ends, and an entry is converted before it is deleted
        List<Attempt> attempts = runningJobs();
        RealPaths realPaths = new RealPaths(storage);
        List<Claim> oldClaims = formatOne().claims().stream().filter(claim -> realPaths.overlap(claim.lender(), table)).toList();
        List<Referral> oldReferrals = formatOne().referrals().stream()
                .filter(referral -> realPaths.overlap(referral.lender(), table))
                .toList();
        Claims.Found found = claims().concerning(table, memo);
        return new Interests(
                with(Memo.NONE),
                attempts,
                Stream.concat(oldClaims.stream(), found.claims().stream()).toList(),
                Stream.concat(oldReferrals.stream(), found.referrals().stream()).toList());
    }

    /**
     * Comes before the first claim or referral that rests on this registry.
     */
    public void mark()
    {
        formatOne().fence();
    }

    /**
     * The record comes first, so that no claim is left that the clone's DROP would not find.
     *
     * @param known what the clone's records have said so far
     */
    public void claim(Optional<CloneRecord> known, CloneRecord clone, Set<StoragePath> lenders)
    {
        Together together = Together.at(folder);
        together.run(() -> clones().add(known, clone), lenders.isEmpty() ? () -> {} : this::mark);
        together.forEach(lenders.stream().map(clone::claimOn).toList(), known.isPresent() ? claims()::post : claims()::postFirst);
    }

    public void refer(Collection<Referral> referrals)
    {
        mark();
        referrals.forEach(claims()::post);
    }

    public boolean holds(Claim claim)
    {
        // The first look is the only one that most claims need. The last finds an entry that has been converted meanwhile
        return claims().has(claim)
                || formatOne().records(Keys.of(claim.borrower())).stream().anyMatch(clone -> FormatOne.claimsOf(clone).contains(claim))
                || claims().has(claim);
    }

    /**
     * Like the other ways to take a claim back, only for the holder of a cleanup of the borrower's folder.
     */
    public void withdraw(Claim claim)
    {
        claims().withdraw(claim);
    }

    /**
     * Takes back all claims of the clone in a folder, and keeps its records.
     */
    public void withdrawAll(CloneRecord clone)
    {
        if (!formatOne().records(Keys.of(clone.location())).isEmpty()) {
            clones().add(Optional.empty(), clone);
            formatOne().delete(Keys.of(clone.location()));
        }
        clone.lenders().forEach(lender -> withdraw(clone.claimOn(lender)));
    }

    /**
     * Takes back all that is known of the clone in a folder.
     */
    public void forget(StoragePath location)
    {
        try {
            clones().find(location).ifPresent(clone -> {
                clone.lenders().forEach(lender -> withdraw(clone.claimOn(lender)));
                clones().delete(location);
            });
        }
        catch (DamagedEntryException _) {
            searchAndForget(location);
        }
    }

    /**
     * As {@link #forget}, without trust in the records, and for the referrals to another registry too.
     *
     * @return whether there was anything
     */
    public boolean searchAndForget(StoragePath location)
    {
        boolean found = claims().withdrawAllOf(location) || clones().exist(location);
        clones().delete(location);
        if (seenPeers().keys().contains(Keys.of(location))) {
            seenPeers().delete(Keys.of(location));
            found = true;
        }
        return formatOne().deleteReferralsTo(location) || found;
    }

    /**
     * The unfinished work on a name, by key.
     */
    public Map<String, Attempt> attemptsFor(TableName target)
    {
        String prefix = Keys.of(target);
        return attempts().read(attempts().keys("", memo).stream().filter(key -> key.startsWith(prefix)).toList());
    }

    public boolean hasRunningJob(StoragePath location)
    {
        RealPaths realPaths = new RealPaths(storage);
        return runningJobs().stream().anyMatch(attempt -> realPaths.overlap(attempt.location(), location));
    }

    // The memo keeps the entries themselves: the claims of a job that has ended since may be missing from a listing that it holds.
    private List<Attempt> runningJobs()
    {
        return attempts().once(memo, "running", () -> List.copyOf(Lease.live(attempts(), Set.of()).values()));
    }

    /**
     * Once a folder is a table's, no later clone may adopt it and upkeep must not clear it away. A creation that was killed a moment ago
     * still looks live, and is forgotten too.
     */
    public void forgetCreationsAt(StoragePath table, Map<String, Attempt> attempts)
    {
        attempts.forEach((key, attempt) -> {
            if (attempt.location().equals(table) && attempt.isCreation()) {
                attempts().delete(key);
            }
        });
    }

    /**
     * For a folder that has a name again.
     */
    public void forgetDrop(StoragePath table)
    {
        for (StoragePath path : new RealPaths(storage).withRealPaths(Set.of(table))) {
            if (findDrop(path).isPresent()) {
                keptFiles(path).delete();
                dropped().delete(Keys.of(path));
            }
        }
    }

    public boolean hasClaims(CloneRecord clone)
    {
        return clone.lenders().stream().anyMatch(lender -> holds(clone.claimOn(lender)));
    }

    /**
     * Another registry, reached with this one's storage.
     */
    public Registry at(StoragePath otherFolder)
    {
        return new Registry(storage, logs, otherFolder);
    }

    public boolean isMarked()
    {
        try {
            return formatOne().isFenced();
        }
        catch (TrinoException _) {
            return false;
        }
    }

    /**
     * What is written in the background proves nothing, since it also appears in the place of a disk that is not mounted. False if the
     * folder can't be listed.
     */
    public boolean isKnownAbsent()
    {
        try (Stream<StoredFile> files = storage.list(folder)) {
            return files.map(StoredFile::path)
                    .allMatch(file -> folder.child(OPERATIONS).contains(file) || folder.child(MAINTENANCE).contains(file));
        }
        catch (IOException | UncheckedIOException | TrinoException _) {
            return false;
        }
    }
}
