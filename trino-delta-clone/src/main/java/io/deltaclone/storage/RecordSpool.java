package io.deltaclone.storage;

import io.trino.spi.TrinoException;

import java.io.BufferedInputStream;
import java.io.BufferedOutputStream;
import java.io.DataInputStream;
import java.io.DataOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.nio.ByteBuffer;
import java.nio.channels.Channels;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.util.stream.LongStream;
import java.util.stream.Stream;

import static io.deltaclone.error.DeltaCloneErrorCode.DELTA_CLONE_STORAGE_ERROR;

/**
 * Records in a temporary file, so that a list of any length can be gone through many times. Thread-safe.
 */
public final class RecordSpool
        implements AutoCloseable
{
    private static final int BUFFER_BYTES = 64 * 1024;

    private final String contents;
    private final FileChannel channel;
    private final DataOutputStream output;
    private long length;
    private long count;

    /**
     * @param contents for error messages
     */
    public RecordSpool(String contents)
    {
        this.contents = contents;
        try {
            Path file = Files.createTempFile("delta-clone-", ".spool");
            channel = FileChannel.open(file, StandardOpenOption.READ, StandardOpenOption.WRITE, StandardOpenOption.DELETE_ON_CLOSE);
        }
        catch (IOException e) {
            throw failure(e);
        }
        output = new DataOutputStream(new BufferedOutputStream(Channels.newOutputStream(channel), BUFFER_BYTES));
    }

    /**
     * @return where {@link #read} finds it
     */
    public synchronized long append(byte[] record)
    {
        try {
            output.writeInt(record.length);
            output.write(record);
        }
        catch (IOException e) {
            throw failure(e);
        }
        long offset = length;
        length += Integer.BYTES + record.length;
        count++;
        return offset;
    }

    public byte[] read(long offset)
    {
        flush();
        return next(new DataInputStream(inputFrom(offset)));
    }

    public Stream<byte[]> records()
    {
        long records = flush();
        DataInputStream input = new DataInputStream(new BufferedInputStream(inputFrom(0), BUFFER_BYTES));
        return LongStream.range(0, records).mapToObj(_ -> next(input));
    }

    @Override
    public void close()
    {
        try {
            channel.close();
        }
        catch (IOException e) {
            throw failure(e);
        }
    }

    private synchronized long flush()
    {
        try {
            output.flush();
            return count;
        }
        catch (IOException e) {
            throw failure(e);
        }
    }

    private byte[] next(DataInputStream input)
    {
        try {
            byte[] record = new byte[input.readInt()];
            input.readFully(record);
            return record;
        }
        catch (IOException e) {
            throw failure(e);
        }
    }

    // Each reader keeps its own position.
    private InputStream inputFrom(long offset)
    {
        return new InputStream()
        {
            private long position = offset;

            @Override
            public int read()
                    throws IOException
            {
                byte[] one = new byte[1];
                return read(one, 0, 1) < 0 ? -1 : Byte.toUnsignedInt(one[0]);
            }

            @Override
            public int read(byte[] buffer, int start, int wanted)
                    throws IOException
            {
                int read = channel.read(ByteBuffer.wrap(buffer, start, wanted), position);
                position += Math.max(0, read);
                return read;
            }
        };
    }

    private TrinoException failure(IOException cause)
    {
        return new TrinoException(DELTA_CLONE_STORAGE_ERROR, "Can't keep %s in %s: %s. Make room there, or set java.io.tmpdir"
                .formatted(contents, System.getProperty("java.io.tmpdir"), cause), cause);
    }
}
