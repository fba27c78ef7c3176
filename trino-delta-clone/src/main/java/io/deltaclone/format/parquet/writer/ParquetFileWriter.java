package io.deltaclone.format.parquet.writer;

import io.deltaclone.table.schema.ColumnMapping;
import io.deltaclone.table.schema.DeltaStruct;
import io.deltaclone.table.schema.TrinoTypes;
import io.trino.parquet.writer.ParquetWriter;
import io.trino.parquet.writer.ParquetWriterOptions;
import io.trino.spi.Page;
import io.trino.spi.block.Block;
import org.apache.parquet.format.CompressionCodec;
import org.apache.parquet.format.FileMetaData;

import java.io.Closeable;
import java.io.IOException;
import java.io.OutputStream;
import java.util.List;
import java.util.Optional;
import java.util.stream.IntStream;

/**
 * Writes pages as a Parquet file that every Delta engine reads. Blocks have the types of {@link TrinoTypes#toTrino}.
 */
public final class ParquetFileWriter
        implements Closeable
{
    private static final String CREATED_BY = "483";

    private final DeltaStruct schema;
    private final ParquetWriter writer;

    private ParquetFileWriter(DeltaStruct schema, ParquetWriter writer)
    {
        this.schema = schema;
        this.writer = writer;
    }

    /**
     * Closing the writer closes {@code output}.
     */
    public static ParquetFileWriter create(OutputStream output, DeltaStruct schema, ColumnMapping mapping, ParquetWriterOptions options, CompressionCodec codec)
    {
        ParquetSchema parquetSchema = new ParquetSchema(schema, mapping);
        return new ParquetFileWriter(
                schema,
                new ParquetWriter(output, parquetSchema.message(), parquetSchema.leafTypes(), options, codec, CREATED_BY, Optional.empty(), Optional.empty()));
    }

    /**
     * Options with only the encodings of Parquet's first version, which every reader knows.
     */
    public static ParquetWriterOptions.Builder portableOptions()
    {
        return ParquetWriterOptions.builder().setUseDeltaLengthByteArrayEncoding(false);
    }

    /**
     * The footer of a file of these columns that has no rows.
     */
    public static FileMetaData emptyFooter(DeltaStruct schema)
            throws IOException
    {
        ParquetFileWriter empty = create(OutputStream.nullOutputStream(), schema, ColumnMapping.NONE, portableOptions().build(), CompressionCodec.UNCOMPRESSED);
        empty.close();
        return empty.writer.getFileMetaData();
    }

    public void write(Page page)
            throws IOException
    {
        List<Block> columns = IntStream.range(0, page.getChannelCount()).mapToObj(page::getBlock).toList();
        writer.write(new Page(page.getPositionCount(), StoredForm.ofFields(schema, columns)));
    }

    /**
     * An estimate until the writer is closed, and then the size of the file.
     */
    public long writtenBytes()
    {
        return writer.getEstimatedWrittenBytes();
    }

    public long retainedBytes()
    {
        return writer.getRetainedBytes();
    }

    @Override
    public void close()
            throws IOException
    {
        writer.close();
    }
}
