package io.deltaclone.write;

import io.deltaclone.format.delta.Snapshot;
import io.deltaclone.format.delta.Transaction;
import io.deltaclone.format.delta.json.ActionSpool;
import io.deltaclone.scan.TableHandle;
import io.deltaclone.table.action.AddFile;
import io.deltaclone.table.definition.TableFeature;
import io.deltaclone.write.common.Fragment.FeedFile;
import io.deltaclone.write.common.Fragment.FileChange;
import io.deltaclone.write.common.Fragment.RowTally;
import io.deltaclone.write.common.Fragment.WrittenFile;
import io.deltaclone.write.common.Fragments;
import io.deltaclone.write.common.WriteTarget;
import io.deltaclone.write.rule.IdentityColumn;
import io.trino.spi.connector.ConnectorSession;

import java.util.List;
import java.util.OptionalLong;
import java.util.stream.Stream;

/**
 * Turns what a statement did into one commit on the snapshot that it started from. A statement that changed nothing commits nothing.
 * Operations and metrics have Spark's names, which its change feed reader relies on.
 */
public final class Commits
{
    private final ConnectorSession session;
    private final Snapshot snapshot;
    private final long now = System.currentTimeMillis();

    public Commits(ConnectorSession session, Snapshot snapshot)
    {
        this.session = session;
        this.snapshot = snapshot;
    }

    /**
     * @param scans every scan of the statement
     */
    public void insert(Fragments fragments, List<TableHandle> scans)
    {
        if (fragments.newFiles().findAny().isPresent()) {
            Transaction transaction = beginWrite("WRITE", fragments, scans).parameter("mode", "Append");
            fragments.outputMetrics().forEach(transaction::metric);
            transaction.commit();
        }
    }

    /**
     * @param targetScan yields every file that has lost rows
     */
    public void merge(Fragments fragments, TableHandle targetScan, List<TableHandle> scans)
    {
        long inserted = fragments.sum(RowTally.class, RowTally::inserted);
        long updated = fragments.sum(RowTally.class, RowTally::updated);
        long deleted = fragments.sum(RowTally.class, RowTally::deleted);
        if (inserted + updated + deleted == 0) {
            return;
        }
        try (ActionSpool changes = new ActionSpool()) {
            FileChanges.addActions(() -> targetScan.files(snapshot), fragments.of(FileChange.class), now, changes);
            long vectors = changes.of(AddFile.class).count();
            beginWrite("MERGE", fragments, scans)
                    .actions(changes::stream)
                    .actions(() -> fragments.of(FeedFile.class).map(FeedFile::toAction))
                    .metric("numTargetRowsInserted", inserted)
                    .metric("numTargetRowsUpdated", updated)
                    .metric("numTargetRowsDeleted", deleted)
                    .metric("numTargetRowsCopied", fragments.sum(WrittenFile.class, WrittenFile::rows) - inserted - updated)
                    .metric("numTargetFilesAdded", fragments.of(WrittenFile.class).count())
                    .metric("numTargetFilesRemoved", fragments.of(FileChange.class).count() - vectors)
                    .metric("numTargetDeletionVectorsAdded", vectors)
                    .metric("numTargetChangeFilesAdded", fragments.of(FeedFile.class).count())
                    .commit();
        }
    }

    /**
     * Removes every file of the scan, without reading any.
     *
     * @return the number of rows, unless a file lacks statistics
     */
    public OptionalLong removeFiles(String operation, TableHandle scan)
    {
        FileTally removed;
        try (Stream<AddFile> files = scan.files(snapshot)) {
            removed = FileTally.of(files);
        }
        if (removed.files() > 0) {
            Transaction transaction = begin(operation)
                    .readFilesWhere(scan.partitionFilter())
                    .actions(() -> scan.files(snapshot).map(file -> file.remove(now, true)))
                    .metric("numRemovedFiles", removed.files())
                    .metric("numRemovedBytes", removed.bytes());
            removed.liveRows().ifPresent(rows -> transaction.metric("numDeletedRows", rows));
            transaction.commit();
        }
        return removed.liveRows();
    }

    /**
     * Swaps files for others that hold the same rows. Only a rival that removes one of them conflicts.
     */
    public void optimize(ActionSpool replaced, Fragments fragments)
    {
        FileTally removed = FileTally.of(replaced.of(AddFile.class));
        if (removed.files() > 0) {
            begin("OPTIMIZE")
                    .actions(() -> replaced.of(AddFile.class).map(file -> file.remove(now, false)))
                    .actions(() -> fragments.newFiles().map(file -> file.withDataChange(false)))
                    .metric("numRemovedFiles", removed.files())
                    .metric("numRemovedBytes", removed.bytes())
                    .metric("numAddedFiles", fragments.of(WrittenFile.class).count())
                    .metric("numAddedBytes", fragments.sum(WrittenFile.class, WrittenFile::size))
                    .metric("numDeletionVectorsRemoved", replaced.of(AddFile.class).filter(file -> file.deletionVector().isPresent()).count())
                    .commit();
        }
    }

    private Transaction beginWrite(String operation, Fragments fragments, List<TableHandle> scans)
    {
        Transaction transaction = begin(operation).actions(fragments::newFiles);
        // No later commit can change what a scan of an earlier version saw
        scans.stream()
                .filter(scan -> scan.root().equals(snapshot.root()) && scan.version() >= snapshot.version())
                .forEach(scan -> transaction.readFilesWhere(scan.partitionFilter()));
        IdentityColumn.withMarks(snapshot.definition(), fragments).ifPresent(transaction::definition);
        return transaction;
    }

    private Transaction begin(String operation)
    {
        Transaction transaction = snapshot.begin(operation).user(session);
        if (snapshot.definition().supports(TableFeature.ROW_TRACKING)) {
            transaction.tag(Transaction.ROW_IDS_PRESERVED, String.valueOf(!WriteTarget.rowTrackingFields(snapshot.definition()).isEmpty()));
        }
        return transaction;
    }
}
