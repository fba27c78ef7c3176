package io.deltaclone.scan.diff;

import com.google.inject.Inject;
import io.deltaclone.format.delta.DeltaLogs;
import io.deltaclone.format.delta.Snapshot;
import io.deltaclone.scan.FileSplit;
import io.deltaclone.scan.SplitFeed;
import io.deltaclone.scan.SplitSources;
import io.deltaclone.scan.TableScans;
import io.deltaclone.scan.file.FileReader;
import io.deltaclone.scan.skipping.DataFile;
import io.deltaclone.storage.StoragePath;
import io.deltaclone.table.FileComparison;
import io.deltaclone.table.file.FileQuery;
import io.trino.spi.connector.ColumnHandle;
import io.trino.spi.connector.ConnectorPageSource;
import io.trino.spi.connector.ConnectorSession;
import io.trino.spi.connector.ConnectorSplit;
import io.trino.spi.connector.ConnectorSplitSource;
import io.trino.spi.predicate.TupleDomain;
import org.jspecify.annotations.Nullable;

import java.util.List;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.function.Supplier;
import java.util.stream.Stream;

/**
 * Reads the rows that two snapshots don't share.
 */
public final class DiffScans
{
    private final DeltaLogs logs;
    private final TableScans scans;
    private final SplitSources splitSources;
    private final FileReader reader;

    @Inject
    DiffScans(DeltaLogs logs, TableScans scans, SplitSources splitSources, FileReader reader)
    {
        this.logs = logs;
        this.scans = scans;
        this.splitSources = splitSources;
        this.reader = reader;
    }

    public ConnectorSplitSource splits(ConnectorSession session, Comparison comparison)
    {
        return splitSources.of(new DeferredFeed(() -> SplitFeed.of(plan(session, comparison))), 0);
    }

    private Stream<DiffSplit> plan(ConnectorSession session, Comparison comparison)
    {
        Snapshot base = load(session, comparison.base());
        Snapshot other = load(session, comparison.other());
        FileComparison files = FileComparison.ofVersions(base, other);
        if (files.isEmpty()) {
            return Stream.empty();
        }
        Function<DataFile, List<FileSplit>> cutter = scans.cutter(session);
        return ChangedRows.between(base.root(), () -> files.lost(FileQuery.WITHOUT_STATS), other.root(), () -> files.gained(FileQuery.WITHOUT_STATS))
                .flatMap(rows -> cutter.apply(rows.file()).stream().map(part -> new DiffSplit(rows.gained(), part, rows.only())));
    }

    private Snapshot load(ConnectorSession session, Comparison.Version version)
    {
        return logs.open(session.getIdentity(), version.root()).atVersion(version.version()).through(version.filter());
    }

    public ConnectorPageSource pages(ConnectorSession session, Comparison comparison, DiffSplit split)
    {
        Comparison.Version side = split.gained() ? comparison.other() : comparison.base();
        FileSplit part = split.part();
        Function<ChangedRows, ConnectorPageSource> open = rows -> reader.openLabelled(
                session,
                rows.scan(side.definition(), part.start(), part.length(), Optional.of(side.table())),
                List.of(ChangedRows.label(rows.gained())));
        StoragePath keeper = comparison.other().root();
        return new ChangedRows(split.gained(), side.root(), part.file(), split.only())
                .openOrCopies(keeper, () -> logs.open(session.getIdentity(), keeper).storage(), open);
    }

    // Comparing two file lists is too slow for the planner's thread.
    private static final class DeferredFeed
            implements SplitFeed
    {
        private final Supplier<SplitFeed> start;
        private @Nullable SplitFeed feed;

        DeferredFeed(Supplier<SplitFeed> start)
        {
            this.start = start;
        }

        @Override
        public boolean advance(TupleDomain<ColumnHandle> dynamicFilter, Consumer<ConnectorSplit> splits)
        {
            if (feed == null) {
                feed = start.get();
            }
            return feed.advance(dynamicFilter, splits);
        }

        @Override
        public void close()
        {
            if (feed != null) {
                feed.close();
            }
        }
    }
}
