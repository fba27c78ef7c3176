package io.deltaclone.operation.verify;

import com.google.common.collect.AbstractIterator;
import com.google.common.collect.ImmutableList;
import com.google.common.collect.Iterators;
import com.google.common.collect.Streams;
import io.deltaclone.format.delta.Snapshot;
import io.deltaclone.storage.StoragePath;
import io.deltaclone.table.action.AddFile;
import io.deltaclone.table.file.FileQuery;
import org.jspecify.annotations.Nullable;

import java.util.Iterator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.BinaryOperator;
import java.util.stream.Stream;

import static java.util.Comparator.comparingLong;

/**
 * Some of a table's live files, for one worker to look at.
 *
 * @param version the table's, in which they are live
 */
public record Batch(Family family, long version, List<LoggedFile> files)
{
    // Finding the originals of a batch's copies takes a listing. So batches grow with the table, but stay small enough to share out
    private static final int MAX_FILES = 1000;
    private static final int FILES_FOR_EACH_STEP = 64;
    // Many adds share a vector file, which is to be read and reported once. Beyond this many files, one may come up again
    private static final int MAX_HELD_VECTOR_FILES = 10_000;

    /**
     * The stream must be closed.
     */
    public static Stream<Batch> of(Snapshot table)
    {
        Family family = Family.of(table);
        Stream<AddFile> adds = table.files(FileQuery.WITHOUT_STATS);
        Iterator<LoggedFile> files = filesOf(table.root(), adds.iterator());
        return Streams.stream(new AbstractIterator<Batch>()
        {
            private long seen;

            @Override
            protected @Nullable Batch computeNext()
            {
                int size = Math.clamp(seen / FILES_FOR_EACH_STEP, 1, MAX_FILES);
                seen += size;
                return files.hasNext()
                        ? new Batch(family, table.version(), ImmutableList.copyOf(Iterators.limit(files, size)))
                        : endOfData();
            }
        }).onClose(adds::close);
    }

    private static Iterator<LoggedFile> filesOf(StoragePath root, Iterator<AddFile> adds)
    {
        Map<StoragePath, LoggedFile> vectorFiles = new LinkedHashMap<>();
        return new AbstractIterator<>()
        {
            @Override
            protected @Nullable LoggedFile computeNext()
            {
                if (adds.hasNext() && vectorFiles.size() < MAX_HELD_VECTOR_FILES) {
                    AddFile add = adds.next();
                    LoggedFile.ofVector(root, add)
                            .ifPresent(file -> vectorFiles.merge(file.path(), file, BinaryOperator.maxBy(comparingLong(LoggedFile::size))));
                    return LoggedFile.ofData(root, add);
                }
                return vectorFiles.isEmpty() ? endOfData() : vectorFiles.remove(vectorFiles.keySet().iterator().next());
            }
        };
    }
}
