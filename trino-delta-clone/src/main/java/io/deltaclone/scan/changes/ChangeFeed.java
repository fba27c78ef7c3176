package io.deltaclone.scan.changes;

import com.google.common.collect.Lists;
import com.google.inject.Inject;
import io.deltaclone.format.delta.DeltaLogs;
import io.deltaclone.scan.FileSplit;
import io.deltaclone.scan.SplitSources;
import io.deltaclone.scan.TableScans;
import io.deltaclone.scan.file.FileReader;
import io.deltaclone.scan.file.FileScan;
import io.deltaclone.scan.skipping.Column;
import io.deltaclone.scan.skipping.LoggedTimes;
import io.deltaclone.table.schema.DeltaField;
import io.deltaclone.table.schema.DeltaType.Primitive;
import io.trino.spi.block.Block;
import io.trino.spi.connector.ColumnMetadata;
import io.trino.spi.connector.ConnectorPageSource;
import io.trino.spi.connector.ConnectorSession;
import io.trino.spi.connector.ConnectorSplitSource;
import io.trino.spi.predicate.TupleDomain;
import io.trino.spi.type.TypeUtils;

import java.util.ArrayList;
import java.util.List;
import java.util.Optional;

import static io.airlift.slice.Slices.utf8Slice;
import static io.trino.spi.type.BigintType.BIGINT;
import static io.trino.spi.type.TimeZoneKey.UTC_KEY;
import static io.trino.spi.type.TimestampWithTimeZoneType.TIMESTAMP_TZ_MILLIS;
import static io.trino.spi.type.VarcharType.VARCHAR;

/**
 * Reads a table's change data feed.
 */
public final class ChangeFeed
{
    /**
     * A change data file stores this after the table's columns.
     */
    public static final Column CHANGE_TYPE = Column.of(DeltaField.of("_change_type", Primitive.STRING));

    /**
     * These follow the table's own columns.
     */
    public static final List<ColumnMetadata> COLUMNS = List.of(CHANGE_TYPE.metadata(), new ColumnMetadata("_commit_version", BIGINT), new ColumnMetadata("_commit_timestamp", TIMESTAMP_TZ_MILLIS));

    private final DeltaLogs logs;
    private final TableScans scans;
    private final SplitSources splitSources;
    private final FileReader reader;

    @Inject
    public ChangeFeed(DeltaLogs logs, TableScans scans, SplitSources splitSources, FileReader reader)
    {
        this.logs = logs;
        this.scans = scans;
        this.splitSources = splitSources;
        this.reader = reader;
    }

    public ConnectorSplitSource splits(ConnectorSession session, ChangeRange range)
    {
        return splitSources.of(new ChangeSplitFeed(logs.open(session.getIdentity(), range.root()), range, scans.cutter(session)), 0);
    }

    public ConnectorPageSource pages(ConnectorSession session, ChangeRange range, ChangeSplit split)
    {
        List<Column> columns = new ArrayList<>(Lists.transform(range.definition().schema().fields(), Column::of));
        List<Block> labels = new ArrayList<>();
        split.changeType().ifPresentOrElse(type -> labels.add(TypeUtils.writeNativeValue(VARCHAR, utf8Slice(type))), () -> columns.add(CHANGE_TYPE));
        labels.add(TypeUtils.writeNativeValue(BIGINT, split.version()));
        labels.add(TypeUtils.writeNativeValue(TIMESTAMP_TZ_MILLIS, LoggedTimes.toNative(split.commitMillis(), UTC_KEY)));

        FileSplit part = split.part();
        FileScan scan = new FileScan(range.root(), range.definition(), part.file(), columns, part.start(), part.length(), TupleDomain.all(), split.only(), Optional.of(range.table()));
        return reader.openLabelled(session, scan, labels);
    }
}
