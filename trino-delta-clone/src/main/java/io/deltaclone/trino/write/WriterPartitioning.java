package io.deltaclone.trino.write;

import io.airlift.slice.XxHash64;
import io.deltaclone.scan.skipping.Column;
import io.trino.spi.block.SqlRow;
import io.trino.spi.connector.BucketFunction;
import io.trino.spi.connector.ConnectorPartitioningHandle;

import static io.trino.spi.type.VarcharType.VARCHAR;
import static java.lang.Math.floorMod;

/**
 * The ways in which rows must, and not just should, be dealt out to writers.
 */
public enum WriterPartitioning
{
    /**
     * All the rows that leave a file go to one writer, which alone decides what becomes of the file.
     */
    BY_FILE,
    /**
     * All rows go to one writer, which numbers them.
     */
    ONE_WRITER;

    // The engine sends only objects between nodes

    public record Handle(WriterPartitioning partitioning)
            implements ConnectorPartitioningHandle {}

    Handle handle()
    {
        return new Handle(this);
    }

    BucketFunction bucketFunction(int buckets)
    {
        return switch (this) {
            case BY_FILE -> (page, position) -> {
                SqlRow origin = (SqlRow) Column.MERGE_ROW_ID.type().getObject(page.getBlock(0), position);
                return floorMod(XxHash64.hash(VARCHAR.getSlice(origin.getRawFieldBlock(0), origin.getRawIndex())), buckets);
            };
            case ONE_WRITER -> (_, _) -> 0;
        };
    }
}
