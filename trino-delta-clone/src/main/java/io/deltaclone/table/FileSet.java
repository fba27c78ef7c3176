package io.deltaclone.table;

import io.deltaclone.storage.StoragePath;
import io.deltaclone.table.action.AddFile;
import io.deltaclone.table.file.FileIdentity;
import io.deltaclone.table.file.FileKey;
import io.deltaclone.table.file.FileQuery;

import java.util.function.BiConsumer;
import java.util.function.Function;
import java.util.stream.Stream;

/**
 * Some of a table's files, which can be streamed any number of times.
 *
 * @param identity the same for a file and all its copies
 */
public record FileSet(Function<FileQuery, Stream<AddFile>> files, Function<AddFile, FileKey> identity)
{
    public static FileSet of(TableVersion table)
    {
        return in(table.root(), table::files);
    }

    public static FileSet in(StoragePath root, Function<FileQuery, Stream<AddFile>> files)
    {
        return new FileSet(files, add -> FileIdentity.ofRows(root, add));
    }

    /**
     * The stream must be closed.
     */
    public Stream<AddFile> stream(FileQuery query)
    {
        return files.apply(query);
    }

    void forEach(BiConsumer<AddFile, FileKey> action)
    {
        try (Stream<AddFile> adds = stream(FileQuery.WITHOUT_STATS)) {
            adds.forEach(add -> action.accept(add, identity.apply(add)));
        }
    }
}
