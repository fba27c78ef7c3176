package io.deltaclone.format.parquet.plain;

import com.google.common.io.CountingOutputStream;
import io.deltaclone.format.parquet.writer.ParquetFileWriter;
import io.deltaclone.format.parquet.writer.ParquetSchema;
import io.deltaclone.table.schema.ColumnMapping;
import io.deltaclone.table.schema.DeltaStruct;
import io.trino.parquet.writer.ParquetWriter;
import org.apache.parquet.format.ColumnChunk;
import org.apache.parquet.format.ColumnOrder;
import org.apache.parquet.format.FileMetaData;
import org.apache.parquet.format.RowGroup;
import org.apache.parquet.format.TypeDefinedOrder;
import org.apache.parquet.format.Util;
import org.apache.parquet.schema.MessageType;

import java.io.IOException;
import java.io.OutputStream;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;

import static java.lang.Math.toIntExact;

/**
 * A Parquet file whose pages many threads may encode, straight from rows. Trino's writer needs blocks, tries a dictionary on each column
 * and visits every null, which is most of the work for a checkpoint. It never closes the stream.
 */
public final class PlainFile
{
    private static final long MAX_GROUP_BYTES = 16 << 20;
    private static final int PAGE_OVERHEAD = 64;

    private final CountingOutputStream output;
    private final MessageType schema;
    private final FileMetaData footer;
    private final int maxGroupRows;
    private List<ColumnPages> group;
    private int groupRows;
    private long groupBytes;

    /**
     * @param columns lists and maps among them must hold primitive values
     * @param maxGroupRows a row group ends with the pages that reach this
     */
    public PlainFile(OutputStream output, DeltaStruct columns, int maxGroupRows)
            throws IOException
    {
        this.output = new CountingOutputStream(output);
        this.schema = new ParquetSchema(columns, ColumnMapping.NONE).message();
        this.footer = ParquetFileWriter.emptyFooter(columns).setRow_groups(new ArrayList<>());
        // Without these, readers may not trust the bounds of strings and decimals
        footer.setColumn_orders(Collections.nCopies(schema.getPaths().size(), ColumnOrder.TYPE_ORDER(new TypeDefinedOrder())));
        this.maxGroupRows = maxGroupRows;
        this.group = newGroup();
        this.output.write(ParquetWriter.MAGIC.getBytes());
    }

    /**
     * Its fields are the file's columns. Any thread may ask for one.
     */
    public StructEncoder newEncoder()
    {
        return new StructEncoder(schema, 0);
    }

    /**
     * @param pages one for each leaf, all of the same rows
     */
    public void append(int rows, List<EncodedPage> pages)
            throws IOException
    {
        for (int leaf = 0; leaf < group.size(); leaf++) {
            group.get(leaf).add(pages.get(leaf));
            groupBytes += PAGE_OVERHEAD + pages.get(leaf).bytes().length();
        }
        groupRows += rows;
        if (groupRows >= maxGroupRows || groupBytes >= MAX_GROUP_BYTES) {
            writeGroup();
        }
    }

    /**
     * @param maxFooterBytes a file with a larger footer could not be read, and is not finished
     * @return the size of the file
     */
    public long finish(long maxFooterBytes)
            throws IOException
    {
        if (groupRows > 0) {
            writeGroup();
        }
        long start = output.getCount();
        Util.writeFileMetaData(footer, output);
        if (output.getCount() - start > maxFooterBytes) {
            throw new IOException("The footer has %s bytes, and readers take at most %s".formatted(output.getCount() - start, maxFooterBytes));
        }
        output.write(ByteBuffer.allocate(Integer.BYTES).order(ByteOrder.LITTLE_ENDIAN).putInt(toIntExact(output.getCount() - start)).array());
        output.write(ParquetWriter.MAGIC.getBytes());
        return output.getCount();
    }

    private void writeGroup()
            throws IOException
    {
        long start = output.getCount();
        List<ColumnChunk> chunks = new ArrayList<>();
        for (ColumnPages column : group) {
            chunks.add(column.writeTo(output));
        }
        long uncompressedSize = chunks.stream().mapToLong(chunk -> chunk.getMeta_data().getTotal_uncompressed_size()).sum();
        footer.addToRow_groups(new RowGroup(chunks, uncompressedSize, groupRows).setFile_offset(start).setTotal_compressed_size(output.getCount() - start));
        footer.setNum_rows(footer.getNum_rows() + groupRows);
        group = newGroup();
        groupRows = 0;
        groupBytes = 0;
    }

    private List<ColumnPages> newGroup()
    {
        return schema.getColumns().stream().map(ColumnPages::new).toList();
    }
}
