package io.deltaclone.write.common;

import com.fasterxml.jackson.annotation.JsonSubTypes;
import com.fasterxml.jackson.annotation.JsonSubTypes.Type;
import com.fasterxml.jackson.annotation.JsonTypeInfo;
import io.deltaclone.table.action.AddFile;
import io.deltaclone.table.action.ChangeFile;
import io.deltaclone.table.action.DeletionVector;
import io.deltaclone.table.file.Checksums;
import org.jspecify.annotations.Nullable;

import java.util.Map;
import java.util.Optional;

import static io.airlift.slice.Slices.utf8Slice;

/**
 * One thing that a worker reports for the commit. Paths are as the log holds them.
 */
@JsonTypeInfo(use = JsonTypeInfo.Id.SIMPLE_NAME)
@JsonSubTypes({@Type(Fragment.WrittenFile.class), @Type(Fragment.FeedFile.class), @Type(Fragment.FileChange.class), @Type(Fragment.IdentityMark.class), @Type(Fragment.RowTally.class)})
public sealed interface Fragment
{
    record WrittenFile(
            String path,
            Map<String, @Nullable String> partitionValues,
            long size,
            long modificationTime,
            long rows,
            String stats,
            int checksum)
            implements Fragment
    {
        public AddFile toAction()
        {
            return AddFile.written(path, partitionValues, size, modificationTime, utf8Slice(stats), Checksums.asTags(checksum));
        }
    }

    /**
     * A file of the change data feed.
     */
    record FeedFile(String path, Map<String, @Nullable String> partitionValues, long size)
            implements Fragment
    {
        public ChangeFile toAction()
        {
            return new ChangeFile(path, partitionValues, size);
        }
    }

    /**
     * A file that has lost rows.
     *
     * @param newVector empty if the file leaves the table
     */
    record FileChange(String path, long physicalRows, Optional<DeletionVector> newVector)
            implements Fragment {}

    /**
     * The last value that was generated for an identity column.
     */
    record IdentityMark(String column, long value)
            implements Fragment {}

    record RowTally(long inserted, long updated, long deleted)
            implements Fragment {}
}
