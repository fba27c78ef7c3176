package io.deltaclone.format.delta.statistics;

import io.airlift.log.Logger;
import io.deltaclone.error.Failures;
import io.deltaclone.format.delta.DeltaLog;
import io.deltaclone.format.delta.Snapshot;
import io.deltaclone.storage.LogStore;
import io.deltaclone.storage.StagedFile;
import io.deltaclone.storage.StoredFile;
import io.deltaclone.storage.TableFolders;
import io.deltaclone.table.TableVersion;
import io.deltaclone.table.action.Action;
import io.deltaclone.table.action.CommitInfo;
import io.deltaclone.table.file.FileTotals;

import java.io.FileNotFoundException;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.nio.file.NoSuchFileException;
import java.util.Iterator;
import java.util.List;
import java.util.Optional;
import java.util.function.BooleanSupplier;
import java.util.function.Supplier;
import java.util.regex.Pattern;
import java.util.stream.LongStream;
import java.util.stream.Stream;

/**
 * The file that holds a table's {@link ExtendedStatistics}. It is no part of any commit, so two rules keep it from describing rows that
 * are gone. Whoever replaces a table's rows deletes it both before the commit, in case of a crash, and after. Whoever writes it looks
 * afterwards for such a commit, and then deletes it.
 */
public final class StatisticsFile
{
    private static final Logger LOG = Logger.get(StatisticsFile.class);
    private static final String FOLDER = "_trino_meta";
    private static final String NAME = "extended_stats.json";
    // A column takes less than 3 kB
    private static final int MAX_BYTES = 32 << 20;
    private static final Pattern REPLACING_OPERATION = Pattern.compile("REPLACE|RESTORE|CLONE|TRUNCATE|PURGE");

    private final DeltaLog log;
    private final LogStore store;

    public StatisticsFile(DeltaLog log)
    {
        this.log = log;
        this.store = log.storage().logStore(log.root());
    }

    /**
     * Never fails: a file that is damaged or out of reach counts as absent.
     */
    public Optional<ExtendedStatistics> read()
    {
        try (InputStream input = store.open(FOLDER + "/" + NAME).newStream()) {
            return Optional.of(ExtendedStatistics.fromJson(input.readNBytes(MAX_BYTES)));
        }
        catch (FileNotFoundException | NoSuchFileException _) {
            return Optional.empty();
        }
        catch (IOException | RuntimeException e) {
            LOG.warn("Ignoring the extended statistics of %s: %s", log.root(), Failures.rootReason(e));
            return Optional.empty();
        }
    }

    /**
     * @param version the table's when the rows were counted
     * @param queryId that of a statement whose own later commit wrote these rows
     * @return false if the table has been dropped or its rows have been replaced since, so that nothing is stored
     */
    public boolean write(ExtendedStatistics statistics, String tableId, long version, Optional<String> queryId)
    {
        BooleanSupplier hasSameRows = () -> hasSameRows(tableId, version, queryId);
        return hasSameRows.getAsBoolean() && store(statistics, hasSameRows);
    }

    private boolean store(ExtendedStatistics statistics, BooleanSupplier hasSameRows)
    {
        try (StagedFile file = store.stage(FOLDER + "/" + NAME)) {
            file.output().write(statistics.toJson());
            file.publish();
        }
        catch (IOException | UncheckedIOException e) {
            throw Failures.ofStorage("write the extended statistics of", log.root(), e);
        }
        boolean stands = false;
        try {
            stands = hasSameRows.getAsBoolean();
            return stands;
        }
        finally {
            if (!stands) {
                takeBack();
            }
        }
    }

    /**
     * @return whether there was one
     */
    public boolean delete()
    {
        try {
            List<StoredFile> found = store.listSubfolder(FOLDER).stream().filter(file -> file.path().name().equals(NAME)).toList();
            store.delete(found);
            return !found.isEmpty();
        }
        catch (IOException | UncheckedIOException e) {
            throw Failures.ofStorage("delete the extended statistics of", log.root(), e);
        }
    }

    /**
     * Like {@link #delete}, but never fails.
     */
    public void forget()
    {
        tolerate(this::delete);
    }

    /**
     * After a commit that made this table equal a source. It takes the source's statistics, unless these are of other files: the source's
     * latest version may be a later one than was cloned, or have more partitions. Never fails.
     *
     * @param cloned the files that were taken from the source
     */
    public void inherit(TableVersion source, FileTotals cloned, Snapshot committed)
    {
        toInherit(source, cloned).ifPresent(statistics -> inherit(statistics, committed));
    }

    /**
     * The first half of {@link #inherit(TableVersion, FileTotals, Snapshot)}, which may come before the commit. Never fails.
     */
    public Optional<ExtendedStatistics> toInherit(TableVersion source, FileTotals cloned)
    {
        return source instanceof Snapshot delta && !delta.root().equals(log.root())
                ? new StatisticsFile(delta.log()).read()
                  .filter(_ -> attempt(() -> delta.log().latest().totals().equals(cloned)).orElse(false))
                : Optional.empty();
    }

    /**
     * The second half. Never fails.
     */
    public void inherit(ExtendedStatistics statistics, Snapshot committed)
    {
        if (committed.version() > 0) {
            tolerate(() -> write(statistics, committed.tableId(), committed.version(), Optional.empty()));
            return;
        }
        // The table has no name yet, so the look afterwards is enough
        tolerate(() -> store(statistics, () -> committed.endsLog() || hasSameRows(committed.tableId(), 0, Optional.empty())));
    }

    /**
     * For a commit that is about to remove these files. Never fails.
     *
     * @return whether the table has statistics and would keep none of its files
     */
    public boolean isOutdatedBy(FileTotals removed)
    {
        return removed.files() > 0 && attempt(() -> read().isPresent() && log.latest().totals().files() <= removed.files()).orElse(false);
    }

    /**
     * Runs a step on statistics, which must fail no statement that has other work.
     */
    public void tolerate(Runnable step)
    {
        attempt(() -> {
            step.run();
            return true;
        });
    }

    private <T> Optional<T> attempt(Supplier<T> step)
    {
        try {
            return Optional.of(step.get());
        }
        catch (RuntimeException e) {
            LOG.warn(e, "Could not keep the extended statistics of %s up to date", log.root());
            return Optional.empty();
        }
    }

    private void takeBack()
    {
        delete();
        // Writing the file has brought back the folder of a table that was dropped meanwhile
        if (!TableFolders.isTable(log.storage(), log.root())) {
            try {
                log.storage().deleteEmptyFolders(log.root());
            }
            catch (IOException e) {
                throw Failures.ofStorage("delete", log.root(), e);
            }
        }
    }

    private boolean hasSameRows(String tableId, long version, Optional<String> queryId)
    {
        return log.findSuccessor(tableId, version)
                .filter(latest -> LongStream.rangeClosed(version + 1, latest.version()).noneMatch(later -> replacesRows(later, queryId)))
                .isPresent();
    }

    private boolean replacesRows(long version, Optional<String> ownQueryId)
    {
        try (Stream<Action> actions = log.readCommit(version)) {
            Iterator<Action> lines = actions.iterator();
            return lines.hasNext()
                    && lines.next() instanceof CommitInfo info
                    && info.text("operation").filter(REPLACING_OPERATION.asPredicate()).isPresent()
                    && ownQueryId.filter(own -> own.equals(info.map("operationParameters").get("queryId"))).isEmpty();
        }
    }
}
