package io.deltaclone.operation.purge;

import io.deltaclone.catalog.OpenDeltaTable;
import io.deltaclone.error.Failures;
import io.deltaclone.format.delta.PurgedLog;
import io.deltaclone.format.delta.Snapshot;
import io.deltaclone.format.delta.statistics.StatisticsFile;
import io.deltaclone.job.progress.Operation;
import io.deltaclone.operation.call.ConflictRetries;
import io.deltaclone.operation.lineage.MarkedTable;
import io.deltaclone.operation.purge.FolderContents.Kind;
import io.deltaclone.operation.upkeep.OnClones;
import io.deltaclone.protect.Cleanup;
import io.deltaclone.protect.CloneCatalog;
import io.deltaclone.protect.Deletable;
import io.deltaclone.storage.StoragePath;
import io.deltaclone.storage.StoredFile;
import io.deltaclone.storage.TableFolders;
import io.deltaclone.table.action.Action;
import io.deltaclone.table.action.AddFile;
import io.deltaclone.table.action.ChangeFile;
import io.deltaclone.table.action.FileAction;
import io.deltaclone.table.definition.PropertyChanges;
import io.deltaclone.table.definition.TableDefinition;
import io.deltaclone.table.file.FileKey;
import io.deltaclone.table.file.FileKeySet;
import io.deltaclone.table.lineage.LastingMarks;
import io.trino.spi.TrinoException;
import io.trino.spi.connector.ConnectorSession;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.time.Instant;
import java.util.List;
import java.util.concurrent.atomic.LongAdder;
import java.util.function.Consumer;
import java.util.function.Predicate;
import java.util.function.Supplier;
import java.util.stream.LongStream;
import java.util.stream.Stream;

import static io.deltaclone.error.DeltaCloneErrorCode.DELTA_CLONE_BUSY;
import static io.deltaclone.error.DeltaCloneErrorCode.DELTA_CLONE_FILES_IN_USE;
import static io.trino.spi.StandardErrorCode.TRANSACTION_CONFLICT;

/**
 * Commits the version at which a table's history is to begin, and deletes what came before. The folder is listed before that commit,
 * which fails every earlier writer. So a listed file that is not live then never will be, and no retention is needed to spare a writer's.
 */
final class HistoryCut
{
    private final ConnectorSession session;
    private final CloneCatalog catalog;
    private final OpenDeltaTable table;
    private final OnClones onClones;
    private final Cleanup cleanup;
    private final Deletable deletable;
    private final FileKeySet earlierFiles = new FileKeySet();
    private final Instant listedAt = Instant.now();
    private long inspectedVersion;
    private boolean hadStatistics;

    /**
     * @param versions how many the table had before
     */
    record Committed(Snapshot table, long versions, long cleanSince) {}

    /**
     * @param table a version whose live files are clean, or have been rewritten since
     */
    HistoryCut(ConnectorSession session, CloneCatalog catalog, OpenDeltaTable table, OnClones onClones, Cleanup cleanup)
    {
        this.session = session;
        this.catalog = catalog;
        this.table = table;
        this.onClones = onClones;
        this.cleanup = cleanup;
        this.inspectedVersion = table.version();
        this.deletable = onClones == OnClones.BREAK ? cleanup.deletableWithoutClones() : cleanup.deletable();
    }

    /**
     * Notes the folder's files, and fails if the purge is not to leave those that clones need.
     */
    void survey(Snapshot version, Predicate<AddFile> stays)
    {
        FolderContents contents = new FolderContents(version, stays, deletable);
        try (Stream<StoredFile> files = table.storage().list(table.root())) {
            files.map(StoredFile::path).forEach(file -> {
                earlierFiles.add(FileKey.of(file));
                // Spared for a job that was still running when the claims were read
                if (!deletable.isOwn(file) && !deletable.isForeign(file)) {
                    throw busy(catalog, table);
                }
                if (onClones == OnClones.FAIL && contents.kindOf(file) == Kind.CLAIMED) {
                    throw new TrinoException(DELTA_CLONE_FILES_IN_USE, ("Can't purge %s: a clone, a branch or a dropped table still needs "
                            + "%s. Nothing was deleted. The table's $clones lists them: purge or detach them first, or pass "
                            + "on_clones => 'keep' to leave the files that they need").formatted(catalog.qualify(table.name()), file));
                }
            });
        }
        catch (IOException | UncheckedIOException e) {
            throw Failures.ofStorage("list", table.root(), e);
        }
    }

    Committed commit(FileInspector inspector, Replication replication, Runnable checkCancelled)
    {
        checkNoJobIsRunning(session, catalog, table);
        OpenDeltaTable surveyed = latest();
        survey(surveyed.snapshot(), _ -> true);
        boolean followedBySource = replication.isFollowedBySource(session, surveyed);
        skipVersionsBefore(replication.lowestFirstVersion(session, surveyed), surveyed.snapshot(), checkCancelled);
        return ConflictRetries.get(() -> {
            OpenDeltaTable latest = latest();
            inspectNewCommits(latest.snapshot(), inspector, checkCancelled);
            long versions = latest.version() + 1 - latest.snapshot().log().earliestVersion();
            long cleanSince = OldCopies.cleanSince(latest.snapshot());
            TableDefinition definition = PurgedDefinition.after(session, catalog, latest, followedBySource);
            Snapshot committed = latest.snapshot().begin(PurgedLog.OPERATION)
                    .user(session)
                    .parameter(OldCopies.CLEAN_SINCE, Long.toString(cleanSince))
                    .definition(definition)
                    .evenIfReadOnly()
                    .withoutRebase()
                    .lastCheck(() -> {
                        checkCancelled.run();
                        cleanup.checkHeld();
                        // Or a statement that begins just after the commit would add to the old sketches, and store them again
                        hadStatistics |= new StatisticsFile(latest.snapshot().log()).delete();
                        MarkedTable.remember(session, catalog, table.name(), LastingMarks.of(definition));
                    })
                    .commit();
            return new Committed(committed, versions, cleanSince);
        });
    }

    // A log has no holes, so each number takes a commit. These are purged with the rest, and then fail as they do on the source.
    private void skipVersionsBefore(long first, Snapshot from, Runnable checkCancelled)
    {
        for (Snapshot last = from; last.version() + 1 < first; ) {
            last = last.begin("SKIP VERSION").user(session).evenIfReadOnly().lastCheck(() -> {
                checkCancelled.run();
                cleanup.checkHeld();
            }).commit();
        }
    }

    /**
     * A running job may be about to commit old rows, and a repair would put back the files that the purge deletes.
     */
    static void checkNoJobIsRunning(ConnectorSession session, CloneCatalog catalog, OpenDeltaTable table)
    {
        if (catalog.registries().ownAndPeers(session.getIdentity()).stream().anyMatch(registry -> registry.hasRunningJob(table.root()))) {
            throw busy(catalog, table);
        }
    }

    private static TrinoException busy(CloneCatalog catalog, OpenDeltaTable table)
    {
        return new TrinoException(DELTA_CLONE_BUSY, ("Can't purge %s while a refresh, publish or other job is writing to it. Nothing "
                + "was deleted. Run the statement again when that has ended").formatted(catalog.qualify(table.name())));
    }

    private OpenDeltaTable latest()
    {
        catalog.tables().forgetCached(session, table.name());
        if (!catalog.tables().standsFor(session, table.name(), table.root())) {
            throw conflict("it was dropped or renamed");
        }
        OpenDeltaTable latest = catalog.tables().open(session, table.table());
        if (!latest.tableId().equals(table.tableId()) || latest.version() < table.version()) {
            throw conflict("it was made anew");
        }
        return latest;
    }

    // A table that is only appended to may stay in use. What such commits have named is older than the purge, listed or not.
    private void inspectNewCommits(Snapshot latest, FileInspector inspector, Runnable checkCancelled)
    {
        if (!PropertyChanges.withoutLineage(latest.definition().metadata())
                .equals(PropertyChanges.withoutLineage(table.snapshot().definition().metadata()))) {
            throw conflict("its schema or properties were changed");
        }
        Stream<Long> versions = LongStream.rangeClosed(inspectedVersion + 1, latest.version()).boxed();
        try (Stream<Action> actions = versions.flatMap(latest.log()::readCommit)) {
            Stream<AddFile> added = actions.mapMulti((action, adds) -> {
                filesOf(action).forEach(file -> earlierFiles.add(FileKey.of(file)));
                if (action instanceof AddFile add) {
                    adds.accept(add);
                }
            });
            if (!inspector.toRewrite(latest, added, checkCancelled).isEmpty()) {
                throw conflict("another writer hid rows in it, or added files that need rewriting");
            }
        }
        inspectedVersion = latest.version();
    }

    private List<StoragePath> filesOf(Action action)
    {
        return switch (action) {
            case FileAction file -> file.storedFiles(table.root());
            case ChangeFile file -> List.of(table.root().resolveUri(file.path()));
            default -> List.of();
        };
    }

    /**
     * The log goes before the data, so that no version is ever offered without its files.
     */
    PurgeReport erase(Committed committed, Operation operation, Consumer<Stream<Runnable>> runner, Supplier<List<String>> oldCopies)
            throws IOException
    {
        // An ANALYZE may have stored sketches of old rows since the folder was listed. One that ends later sees the commit
        hadStatistics |= new StatisticsFile(committed.table().log()).delete();
        Predicate<StoragePath> isEarlier = file -> earlierFiles.contains(FileKey.of(file));
        FolderContents contents = new FolderContents(committed.table(), _ -> true, deletable);

        PurgedLog log = new PurgedLog(committed.table());
        log.writeCheckpoint();
        Predicate<StoragePath> isObsolete = log.obsoleteFiles(isEarlier).and(file -> contents.kindOf(file) == Kind.LOG);
        LongAdder inLog = new LongAdder();
        inLog.add(hadStatistics ? 1 : 0);
        delete(TableFolders.logFolder(table.root()), file -> isObsolete.test(file.path()), _ -> inLog.increment());
        cleanup.checkHeld();
        log.overwriteCommits(runner);

        LongAdder foreign = new LongAdder();
        delete(table.root(), file -> isEarlier.test(file.path()) && switch (contents.kindOf(file.path())) {
            case OLD -> true;
            case LOG, LIVE -> false;
            case CLAIMED -> {
                operation.kept(file.size());
                yield false;
            }
            case FOREIGN -> {
                foreign.increment();
                yield false;
            }
        }, file -> operation.deleted(file.size()));
        table.storage().deleteEmptyFolders(table.root(), listedAt);
        Operation.Status done = operation.status();
        return new PurgeReport(committed.versions(), done.deleted(), inLog.sum(), done.kept().files(), foreign.sum(), oldCopies.get());
    }

    private void delete(StoragePath folder, Predicate<StoredFile> doomed, Consumer<StoredFile> deleted)
            throws IOException
    {
        try (Stream<StoredFile> files = table.storage().list(folder)) {
            cleanup.delete(files.filter(doomed).iterator(), StoredFile::path, deleted);
        }
    }

    private TrinoException conflict(String reason)
    {
        return new TrinoException(TRANSACTION_CONFLICT, "Can't purge %s: %s meanwhile. Nothing was deleted; run the statement again"
                .formatted(catalog.qualify(table.name()), reason));
    }
}
