package io.deltaclone.operation.source.parquet;

import io.deltaclone.storage.StoragePath;
import io.deltaclone.table.schema.DeltaField;
import io.deltaclone.table.schema.DeltaStruct;
import io.deltaclone.table.schema.DeltaType.Primitive;

import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.Consumer;

/**
 * Where the files of a Parquet source are, and what columns they make up.
 */
sealed interface ParquetTable
        permits HiveTable, ParquetFolder
{
    /**
     * @param schema with the partition columns, which are in the order of {@link SourceFile#partitionValues}
     */
    record Columns(DeltaStruct schema, List<String> partitionColumns) {}

    /**
     * A partition's timestamp is wall clock text in a zone that nothing records.
     */
    static DeltaField asPartitionColumn(DeltaField column)
    {
        return column.type() == Primitive.TIMESTAMP ? column.withType(Primitive.TIMESTAMP_NTZ) : column;
    }

    StoragePath root();

    Optional<String> comment();

    /**
     * @param files may be called from several threads
     * @return the folders that they lie in, the root first
     */
    Set<StoragePath> list(Consumer<SourceFile> files);

    /**
     * Called after {@link #list}.
     *
     * @param ofUnread the schema that an earlier clone gave the files whose footers have not been read
     */
    Columns columns(FileSchemas schemas, Optional<DeltaStruct> ofUnread);
}
