package io.deltaclone.format.parquet;

import io.airlift.slice.Slice;
import io.trino.parquet.ParquetCorruptionException;
import io.trino.parquet.ParquetDataSourceId;
import io.trino.parquet.metadata.ParquetMetadata;
import org.apache.parquet.format.ColumnChunk;
import org.apache.parquet.format.ColumnMetaData;
import org.apache.parquet.format.FileMetaData;
import org.apache.parquet.format.RowGroup;
import org.apache.parquet.format.SchemaElement;
import org.apache.parquet.format.Util;

import java.io.IOException;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;

/**
 * A decoded footer, in which one column's type never keeps the other columns from being read.
 *
 * @param misfits by their number among the leaves, the columns whose logical type is impossible for their physical one
 */
record StoredFooter(ParquetMetadata metadata, Set<Integer> misfits)
{
    static final String MAGIC = "PAR1";

    /**
     * @param tail the encoded footer, its length and the closing magic
     */
    static StoredFooter decode(Slice tail, ParquetDataSourceId id)
            throws IOException
    {
        if (!tail.toStringAscii(tail.length() - MAGIC.length(), MAGIC.length()).equals(MAGIC)) {
            throw new ParquetCorruptionException(id, "The footer is encrypted");
        }
        FileMetaData footer = Util.readFileMetaData(tail.getInput(), tail.length());
        // The footer's encoding makes this field optional, so damage to it gets past the decoder
        if (!footer.getRow_groups().stream().flatMap(group -> group.getColumns().stream()).allMatch(ColumnChunk::isSetMeta_data)) {
            throw new ParquetCorruptionException(id, "The footer does not describe every column");
        }
        try {
            return new StoredFooter(new ParquetMetadata(footer, id, Optional.empty()), Set.of());
        }
        catch (RuntimeException _) {
            Set<Integer> misfits = dropUnusableTypes(footer, id);
            return new StoredFooter(new ParquetMetadata(footer, id, Optional.empty()), misfits);
        }
    }

    // As the format asks, a logical type from a later version of it leaves the column with its physical type and without an order.
    private static Set<Integer> dropUnusableTypes(FileMetaData footer, ParquetDataSourceId id)
            throws ParquetCorruptionException
    {
        Set<Integer> misfits = new HashSet<>();
        int leaf = 0;
        for (SchemaElement element : footer.getSchema()) {
            boolean unknown = element.isSetLogicalType() && element.getLogicalType().getSetField() == null;
            if (unknown) {
                element.unsetLogicalType();
            }
            if (!element.isSetType()) {
                continue;
            }
            boolean misfit = !isPossible(element, id);
            if (misfit) {
                element.unsetLogicalType();
                element.unsetConverted_type();
                misfits.add(leaf);
            }
            if (unknown || misfit) {
                for (RowGroup group : footer.getRow_groups()) {
                    dropStatistics(group.getColumns().get(leaf));
                }
            }
            leaf++;
        }
        return misfits;
    }

    private static boolean isPossible(SchemaElement leaf, ParquetDataSourceId id)
            throws ParquetCorruptionException
    {
        List<SchemaElement> schema = List.of(new SchemaElement("root").setNum_children(1), leaf);
        try {
            return new ParquetMetadata(new FileMetaData(1, schema, 0, List.of()), id, Optional.empty()).getFileMetaData() != null;
        }
        catch (RuntimeException _) {
            return false;
        }
    }

    /**
     * The offset of a column chunk's first page.
     */
    static long startOf(ColumnMetaData column)
    {
        long dictionary = column.getDictionary_page_offset();
        return dictionary > 0 ? Math.min(dictionary, column.getData_page_offset()) : column.getData_page_offset();
    }

    static void dropStatistics(ColumnChunk chunk)
    {
        chunk.unsetColumn_index_offset();
        chunk.getMeta_data().unsetStatistics();
        chunk.getMeta_data().unsetEncoding_stats();
    }

    /**
     * For a statement that needs every column's type.
     */
    ParquetMetadata whole(ParquetDataSourceId id)
            throws ParquetCorruptionException
    {
        for (int leaf : misfits) {
            checkReadable(leaf, id);
        }
        return metadata;
    }

    // Without its logical type, a decimal or a timestamp would read as some other value.
    void checkReadable(int leaf, ParquetDataSourceId id)
            throws ParquetCorruptionException
    {
        if (misfits.contains(leaf)) {
            String name = String.join(".", metadata.getFileMetaData().getSchema().getPaths().get(leaf));
            throw new ParquetCorruptionException(id, "Column %s has a logical type that does not fit how it is stored", name);
        }
    }
}
