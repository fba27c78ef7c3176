package io.deltaclone.scan.diff;

import io.airlift.json.JsonCodec;
import io.deltaclone.error.Failures;
import io.deltaclone.scan.file.FileScan;
import io.deltaclone.scan.skipping.Column;
import io.deltaclone.scan.skipping.DataFile;
import io.deltaclone.storage.Storage;
import io.deltaclone.storage.StoragePath;
import io.deltaclone.table.action.AddFile;
import io.deltaclone.table.action.DeletionVector;
import io.deltaclone.table.definition.TableDefinition;
import io.deltaclone.table.file.CopyNames;
import io.deltaclone.table.file.FileIdentity;
import io.deltaclone.table.file.FileKey;
import io.deltaclone.table.file.FileKeySet;
import io.deltaclone.table.file.FileRecords;
import io.deltaclone.table.file.StoredFiles;
import io.trino.spi.TrinoException;
import io.trino.spi.block.Block;
import io.trino.spi.connector.SchemaTableName;
import io.trino.spi.predicate.TupleDomain;
import io.trino.spi.type.TypeUtils;

import java.util.Optional;
import java.util.OptionalLong;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.function.Supplier;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;

import static io.airlift.slice.Slices.utf8Slice;
import static io.deltaclone.error.DeltaCloneErrorCode.DELTA_CLONE_FILE_MISSING;
import static io.trino.spi.type.VarcharType.VARCHAR;

/**
 * Rows of one file that a table has gained or lost.
 *
 * @param root the folder of the table whose log names the file
 * @param only see {@link FileScan#only}
 */
public record ChangedRows(boolean gained, StoragePath root, DataFile file, Optional<DeletionVector> only)
{
    public static final String CHANGE_TYPE = "_change_type";

    /**
     * Of a data file that is among both the lost and the gained, just the rows on which the two vectors differ. The stream must be closed.
     */
    public static Stream<ChangedRows> between(StoragePath baseRoot, Supplier<Stream<AddFile>> lost, StoragePath otherRoot, Supplier<Stream<AddFile>> gained)
    {
        Side before = Side.of(false, baseRoot, lost);
        Side after = Side.of(true, otherRoot, gained);
        return Stream.concat(before.rows(lost.get(), after), after.rows(gained.get(), before))
                .onClose(before.vectors()::close)
                .onClose(after.vectors()::close);
    }

    public static Block label(boolean gained)
    {
        return TypeUtils.writeNativeValue(VARCHAR, utf8Slice(gained ? "insert" : "delete"));
    }

    /**
     * Empty if the file has no statistics.
     */
    public OptionalLong mostRows()
    {
        return only.map(vector -> OptionalLong.of(vector.cardinality())).orElseGet(file::liveRows);
    }

    public FileScan scan(TableDefinition definition, long start, long length, Optional<SchemaTableName> table)
    {
        return new FileScan(root, definition, file, definition.schema().fields().stream().map(Column::of).toList(), start, length, TupleDomain.all(), only, table);
    }

    /**
     * Opens the rows, or a table's copies of the files if they are gone. The base of a detached clone still names the originals, which
     * their owner is free to delete.
     */
    public <T> T openOrCopies(StoragePath table, Supplier<Storage> storage, Function<ChangedRows, T> open)
    {
        try {
            return open.apply(this);
        }
        catch (TrinoException e) {
            if (!Failures.hasCode(e, DELTA_CLONE_FILE_MISSING)) {
                throw e;
            }
            return open.apply(preferringCopies(table, copy -> StoredFiles.exists(storage.get(), copy)));
        }
    }

    private ChangedRows preferringCopies(StoragePath table, Predicate<StoragePath> exists)
    {
        UnaryOperator<DeletionVector> relocate = vector -> vector.file(root)
                .map(original -> table.child(DeletionVector.fileName(CopyNames.vectorCopy(original))))
                .filter(exists)
                .map(copy -> vector.movedTo("p", copy.toUri()))
                .orElse(vector);
        StoragePath copy = table.child(CopyNames.copy(root.resolveUri(file.path()), file.size(), file.stamp()));
        String path = exists.test(copy) ? copy.toUri() : file.path();
        DataFile relocated = new DataFile(path, file.partitionValues(), file.size(), file.modificationTime(), file.stamped(), file.deletionVector().map(relocate), file.rowIds(), file.physicalRows());
        return new ChangedRows(gained, root, relocated, only.map(relocate));
    }

    private record Side(boolean gained, StoragePath root, FileKeySet files, FileRecords vectors)
    {
        private static final JsonCodec<DeletionVector> VECTOR = JsonCodec.jsonCodec(DeletionVector.class);

        static Side of(boolean gained, StoragePath root, Supplier<Stream<AddFile>> adds)
        {
            FileKeySet files = new FileKeySet();
            try (Stream<AddFile> stream = adds.get()) {
                Stream<AddFile> withVectors = stream.mapMulti((add, out) -> {
                    files.add(FileIdentity.ofData(root, add));
                    add.deletionVector().ifPresent(_ -> out.accept(add));
                });
                return new Side(gained, root, files, FileRecords.of(
                        "the deletion vectors of the changed files",
                        withVectors,
                        add -> FileIdentity.ofData(root, add),
                        add -> VECTOR.toJsonBytes(add.deletionVector().orElseThrow())));
            }
        }

        // It is used to read the other table's file, so it needs its full path.
        private Optional<DeletionVector> vectorOf(FileKey key)
        {
            return vectors.find(key).map(VECTOR::fromJson)
                    .map(vector -> vector.file(root).map(file -> vector.movedTo("p", file.toUri())).orElse(vector));
        }

        Stream<ChangedRows> rows(Stream<AddFile> adds, Side opposite)
        {
            return adds.mapMulti((add, out) -> {
                FileKey key = FileIdentity.ofData(root, add);
                Optional<DeletionVector> deletedThere = opposite.vectorOf(key);
                if (deletedThere.isPresent() || !opposite.files.contains(key)) {
                    out.accept(new ChangedRows(gained, root, DataFile.of(add), deletedThere));
                }
            });
        }
    }
}
