package io.deltaclone.operation.source;

import io.deltaclone.storage.StoragePath;
import io.deltaclone.table.file.CopyNames;
import io.deltaclone.table.file.FileStamp;
import io.deltaclone.table.schema.ColumnMapping;
import io.deltaclone.table.schema.DeltaField;
import io.deltaclone.table.schema.DeltaStruct;
import io.trino.spi.Page;

import java.util.List;
import java.util.Optional;
import java.util.function.UnaryOperator;

/**
 * How to write a source's data file anew, because Delta's readers would fail on it or read other values. Rows keep their positions.
 *
 * @param name from {@link CopyNames#rewritten}
 * @param read the columns to read
 * @param readBy how they are found in the file
 * @param change turns a page of those into one of {@code written}
 */
public record Rewrite(
        StoragePath file,
        long size,
        Optional<FileStamp> stamp,
        String name,
        List<DeltaField> read,
        ColumnMapping readBy,
        DeltaStruct written,
        UnaryOperator<Page> change) {}
