package io.deltaclone.storage.object;

import io.trino.memory.context.LocalMemoryContext;
import org.jspecify.annotations.Nullable;

import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.nio.channels.Channels;
import java.nio.channels.FileChannel;
import java.nio.file.Files;

import static java.nio.file.StandardOpenOption.DELETE_ON_CLOSE;
import static java.nio.file.StandardOpenOption.READ;
import static java.nio.file.StandardOpenOption.WRITE;

/**
 * Bytes that can be read again: in memory while they are few, then in a temporary file. That file has no name
 * once it is open, so not even a crash leaves it behind.
 */
final class Spool
        extends OutputStream
{
    private static final int MEMORY_LIMIT = 1024 * 1024;

    private final LocalMemoryContext memory;
    private final ByteArrayOutputStream tail = new ByteArrayOutputStream();
    private @Nullable FileChannel overflow;
    private long size;

    Spool(LocalMemoryContext memory)
    {
        this.memory = memory;
        memory.setBytes(MEMORY_LIMIT);
    }

    @Override
    public void write(int value)
            throws IOException
    {
        write(new byte[] {(byte) value}, 0, 1);
    }

    @Override
    public void write(byte[] bytes, int offset, int length)
            throws IOException
    {
        for (int end = offset + length; offset < end; ) {
            if (tail.size() == MEMORY_LIMIT) {
                spill();
            }
            int count = Math.min(end - offset, MEMORY_LIMIT - tail.size());
            tail.write(bytes, offset, count);
            offset += count;
            size += count;
        }
    }

    long size()
    {
        return size;
    }

    /**
     * Reads from the start. The stream needs no closing, and ends the use of any earlier one.
     */
    InputStream read()
            throws IOException
    {
        if (overflow == null) {
            return new ByteArrayInputStream(tail.toByteArray());
        }
        FileChannel file = overflow;
        spill();
        return Channels.newInputStream(file.position(0));
    }

    void discard()
            throws IOException
    {
        memory.close();
        if (overflow != null) {
            overflow.close();
        }
    }

    private void spill()
            throws IOException
    {
        if (overflow == null) {
            overflow = FileChannel.open(Files.createTempFile("delta-clone-", ".spool"), READ, WRITE, DELETE_ON_CLOSE);
        }
        tail.writeTo(Channels.newOutputStream(overflow.position(overflow.size())));
        tail.reset();
    }
}
