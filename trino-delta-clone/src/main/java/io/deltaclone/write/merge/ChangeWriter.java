package io.deltaclone.write.merge;

import io.deltaclone.write.common.Fragment;
import io.deltaclone.write.common.WriteTarget;
import io.deltaclone.write.file.PartitionedWriter;
import io.trino.spi.Page;
import io.trino.spi.block.Block;
import io.trino.spi.block.RunLengthEncodedBlock;

import java.io.IOException;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;

import static io.airlift.slice.Slices.utf8Slice;
import static io.trino.spi.type.BigintType.BIGINT;
import static io.trino.spi.type.VarcharType.VARCHAR;

/**
 * Takes each row that a statement touches to the table's new files, to its change data feed, or to both.
 */
public final class ChangeWriter
{
    private final PartitionedWriter data;
    private final Optional<PartitionedWriter> feed;
    private final boolean tracksRows;

    public ChangeWriter(PartitionedWriter data, Optional<PartitionedWriter> feed, WriteTarget target)
    {
        this.data = data;
        this.feed = feed;
        this.tracksRows = !target.rowTrackingFields().isEmpty();
    }

    public void inserted(Page rows)
    {
        store(rows, nulls(rows));
        publish(rows, "insert");
    }

    void updated(Page rows, Block rowIds)
    {
        store(rows, rowIds);
        publish(rows, "update_postimage");
    }

    void beforeUpdate(Page rows)
    {
        publish(rows, "update_preimage");
    }

    void deleted(Page rows)
    {
        publish(rows, "delete");
    }

    /**
     * @param rows with the channels of {@link WriteTarget#columnsToMove}
     */
    void unchanged(Page rows)
    {
        data.write(rows);
    }

    void endPartition()
            throws IOException
    {
        data.closeLastFile();
        if (feed.isPresent()) {
            feed.get().closeLastFile();
        }
    }

    long writtenBytes()
    {
        return data.writtenBytes() + feed.map(PartitionedWriter::writtenBytes).orElse(0L);
    }

    public List<Fragment> finish()
    {
        return Stream.concat(Stream.of(data), feed.stream()).flatMap(writer -> writer.finish().stream()).toList();
    }

    // A null row id or commit version stands for the one that the commit gives to the file.
    private void store(Page rows, Block rowIds)
    {
        data.write(tracksRows ? rows.appendColumn(rowIds).appendColumn(nulls(rows)) : rows);
    }

    private void publish(Page rows, String changeType)
    {
        feed.ifPresent(writer -> writer.write(rows.appendColumn(RunLengthEncodedBlock.create(VARCHAR, utf8Slice(changeType), rows.getPositionCount()))));
    }

    private static Block nulls(Page rows)
    {
        return RunLengthEncodedBlock.create(BIGINT, null, rows.getPositionCount());
    }
}
