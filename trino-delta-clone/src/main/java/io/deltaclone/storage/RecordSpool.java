package io.deltaclone.storage;

import com.google.common.primitives.Ints;
import io.airlift.log.Logger;
import io.trino.spi.TrinoException;
import org.jspecify.annotations.Nullable;

import java.io.BufferedInputStream;
import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.DataInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.nio.ByteBuffer;
import java.nio.channels.Channels;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.util.stream.LongStream;
import java.util.stream.Stream;

import static io.deltaclone.error.DeltaCloneErrorCode.DELTA_CLONE_STORAGE_ERROR;
import static java.lang.Math.toIntExact;
import static java.nio.file.StandardOpenOption.DELETE_ON_CLOSE;
import static java.nio.file.StandardOpenOption.READ;
import static java.nio.file.StandardOpenOption.WRITE;

/**
 * Records in a temporary file, so that a list of any length can be gone through many times. The first few stay on the heap, so a short
 * list costs no file. The file goes when this is closed or no longer reachable. Thread-safe.
 */
public final class RecordSpool
        implements AutoCloseable
{
    private static final Logger log = Logger.get(RecordSpool.class);
    private static final int BUFFER_BYTES = 64 * 1024;

    private final String contents;
    private final ByteArrayOutputStream unwritten = new ByteArrayOutputStream();
    private @Nullable FileChannel channel;
    private long length;
    private long count;

    /**
     * @param contents for error messages
     */
    public RecordSpool(String contents)
    {
        this.contents = contents;
    }

    /**
     * @return where {@link #read} finds it
     */
    public synchronized long append(byte[] record)
    {
        unwritten.writeBytes(Ints.toByteArray(record.length));
        unwritten.writeBytes(record);
        if (unwritten.size() >= BUFFER_BYTES) {
            flush();
        }
        long offset = length;
        length += Integer.BYTES + record.length;
        count++;
        return offset;
    }

    public byte[] read(long offset)
    {
        return next(new DataInputStream(open(offset)));
    }

    public synchronized Stream<byte[]> records()
    {
        DataInputStream input = new DataInputStream(channel == null ? open(0) : new BufferedInputStream(open(0), BUFFER_BYTES));
        return LongStream.range(0, count).mapToObj(_ -> next(input));
    }

    @Override
    public synchronized void close()
    {
        try {
            if (channel != null) {
                channel.close();
            }
        }
        catch (IOException e) {
            // A spool is closed after its commit, which must not seem to have failed
            log.warn(e, "Could not close the temporary file of %s", contents);
        }
    }

    private synchronized InputStream open(long offset)
    {
        return channel == null
                ? new ByteArrayInputStream(unwritten.toByteArray(), toIntExact(offset), BUFFER_BYTES)
                : inputFrom(flush(), offset);
    }

    private FileChannel flush()
    {
        try {
            if (channel == null) {
                channel = FileChannel.open(Files.createTempFile("delta-clone-", ".spool"), READ, WRITE, DELETE_ON_CLOSE);
            }
            unwritten.writeTo(Channels.newOutputStream(channel));
            unwritten.reset();
            return channel;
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
    private static InputStream inputFrom(FileChannel channel, long offset)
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
