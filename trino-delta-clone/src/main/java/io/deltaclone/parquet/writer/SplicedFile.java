package io.deltaclone.parquet.writer;

import com.google.common.io.CountingOutputStream;
import io.trino.parquet.writer.ParquetWriter;
import org.apache.parquet.format.ColumnChunk;
import org.apache.parquet.format.ColumnMetaData;
import org.apache.parquet.format.FileMetaData;
import org.apache.parquet.format.RowGroup;
import org.apache.parquet.format.Statistics;
import org.apache.parquet.format.Util;
import org.jspecify.annotations.Nullable;

import java.io.IOException;
import java.io.OutputStream;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.ArrayList;

import static java.lang.Math.toIntExact;
import static java.util.Objects.requireNonNull;

/**
 * Joins row groups of one schema, which many threads may have encoded, into one Parquet file. It never closes the stream.
 */
public final class SplicedFile
{
    // Longer bounds are those of paths and JSON, by which nobody skips, and every reader must load the whole footer
    private static final int MAX_BOUND_BYTES = 64;

    private final CountingOutputStream output;
    private @Nullable FileMetaData footer;

    public SplicedFile(OutputStream output)
    {
        this.output = new CountingOutputStream(output);
    }

    public void append(EncodedRows rows)
            throws IOException
    {
        if (footer == null) {
            footer = rows.footer().deepCopy().setRow_groups(new ArrayList<>()).setNum_rows(0);
            output.write(ParquetWriter.MAGIC.getBytes());
        }
        for (RowGroup group : rows.footer().getRow_groups()) {
            long shift = output.getCount() - group.getFile_offset();
            rows.bytes().getBytes(toIntExact(group.getFile_offset()), output, toIntExact(group.getTotal_compressed_size()));
            group.setFile_offset(group.getFile_offset() + shift);
            for (ColumnChunk chunk : group.getColumns()) {
                move(chunk.getMeta_data(), shift);
                dropLongBounds(chunk.getMeta_data().getStatistics());
            }
            footer.addToRow_groups(group);
            footer.setNum_rows(footer.getNum_rows() + group.getNum_rows());
        }
    }

    /**
     * @param maxFooterBytes a file with a larger footer could not be read, and is not finished
     * @return the size of the file
     */
    public long finish(long maxFooterBytes)
            throws IOException
    {
        long start = output.getCount();
        Util.writeFileMetaData(requireNonNull(footer, "nothing was appended"), output);
        if (output.getCount() - start > maxFooterBytes) {
            throw new IOException("The footer has %s bytes, and readers take at most %s".formatted(output.getCount() - start, maxFooterBytes));
        }
        output.write(ByteBuffer.allocate(Integer.BYTES).order(ByteOrder.LITTLE_ENDIAN).putInt(toIntExact(output.getCount() - start)).array());
        output.write(ParquetWriter.MAGIC.getBytes());
        return output.getCount();
    }

    private static void move(ColumnMetaData column, long shift)
    {
        column.setData_page_offset(column.getData_page_offset() + shift);
        if (column.isSetDictionary_page_offset()) {
            column.setDictionary_page_offset(column.getDictionary_page_offset() + shift);
        }
    }

    private static void dropLongBounds(Statistics statistics)
    {
        if (statistics.isSetMin_value() && Math.max(statistics.getMin_value().length, statistics.getMax_value().length) > MAX_BOUND_BYTES) {
            statistics.unsetMin();
            statistics.unsetMax();
            statistics.unsetMin_value();
            statistics.unsetMax_value();
        }
    }
}
