package io.deltaclone.scan.changes;

import io.deltaclone.format.delta.DeltaLog;
import io.deltaclone.scan.FileSplit;
import io.deltaclone.scan.SplitFeed;
import io.deltaclone.scan.TypeChanges;
import io.deltaclone.scan.skipping.DataFile;
import io.deltaclone.table.action.CommitSummary;
import io.deltaclone.table.definition.TableDefinition;
import io.deltaclone.table.definition.TableSetting;
import io.trino.spi.TrinoException;
import io.trino.spi.connector.ColumnHandle;
import io.trino.spi.connector.ConnectorSplit;
import io.trino.spi.predicate.TupleDomain;

import java.util.Iterator;
import java.util.List;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.stream.Stream;

import static io.deltaclone.error.DeltaCloneErrorCode.DELTA_CLONE_CHANGE_FEED_UNAVAILABLE;

/**
 * Walks through a range of commits, oldest first, and makes splits of their changes.
 */
final class ChangeSplitFeed
        implements SplitFeed
{
    private final DeltaLog log;
    private final ChangeRange range;
    private final Function<DataFile, List<FileSplit>> cutter;
    private final Iterator<CommitSummary> commits;
    private TableDefinition definition;
    private SplitFeed current = SplitFeed.of(Stream.empty());

    ChangeSplitFeed(DeltaLog log, ChangeRange range, Function<DataFile, List<FileSplit>> cutter)
    {
        this.log = log;
        this.range = range;
        this.cutter = cutter;
        List<CommitSummary> newestFirst;
        try (Stream<CommitSummary> history = log.history(range.firstVersion(), range.lastVersion())) {
            newestFirst = history.map(commit -> new CommitSummary(commit.version(), commit.timestamp(), Optional.empty())).toList();
        }
        long earliest = log.earliestVersion();
        long readableFrom = range.lastVersion() + 1;
        for (CommitSummary commit : newestFirst) {
            if (commit.version() == readableFrom - 1 && commit.version() >= earliest) {
                readableFrom--;
            }
        }
        if (readableFrom > range.firstVersion()) {
            throw unavailable(readableFrom - 1, "the log's retention has removed it");
        }
        this.commits = newestFirst.reversed().iterator();
        this.definition = log.atVersion(Math.max(range.firstVersion() - 1, earliest)).definition();
    }

    @Override
    public boolean advance(TupleDomain<ColumnHandle> dynamicFilter, Consumer<ConnectorSplit> splits)
    {
        if (current.advance(dynamicFilter, splits)) {
            return true;
        }
        if (!commits.hasNext()) {
            return false;
        }
        current.close();
        current = SplitFeed.of(splitsOf(commits.next()));
        return true;
    }

    private Stream<ChangeSplit> splitsOf(CommitSummary commit)
    {
        CommitChanges changes = new CommitChanges(log, commit.version());
        TableDefinition before = definition;
        changes.newMetadata().ifPresent(metadata -> definition = new TableDefinition(before.protocol(), metadata));
        // Without the feed a writer also removes and adds the rows that it merely copies
        if (changes.needsRemovedFiles() && !definition.setting(TableSetting.CHANGE_DATA_FEED)) {
            throw unavailable(commit.version(), "it updates or deletes rows while the change data feed was off");
        }
        if ((changes.needsRemovedFiles() && !fitsLastSchema(before)) || (changes.showsRowsOfNewSchema() && !fitsLastSchema(definition))) {
            throw unavailable(commit.version(), "its rows do not fit the columns or the partitioning that the table has now");
        }
        return log.readCommit(commit.version())
                .flatMap(action -> changes.changeOf(action).stream())
                .flatMap(change -> cutter.apply(change.file()).stream()
                        .map(part -> new ChangeSplit(part, change.type(), change.only(), commit.version(), commit.timestamp().toEpochMilli())));
    }

    private boolean fitsLastSchema(TableDefinition older)
    {
        TableDefinition last = range.definition();
        return older.hasPartitionColumnsOf(last) && TypeChanges.isReadableAs(older.schema(), older.mapping(), last.schema(), last.mapping());
    }

    private TrinoException unavailable(long version, String reason)
    {
        return new TrinoException(
                DELTA_CLONE_CHANGE_FEED_UNAVAILABLE,
                "The changes of version %s of table %s can't be read: %s. Pass since_version => %s or higher".formatted(version, range.table(), reason, version));
    }

    @Override
    public void close()
    {
        current.close();
    }
}
