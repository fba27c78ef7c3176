package io.deltaclone.storage.s3;

import com.google.common.hash.Hasher;
import com.google.common.hash.Hashing;

import java.io.ByteArrayInputStream;
import java.io.InputStream;
import java.io.SequenceInputStream;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.Base64;
import java.util.Collections;
import java.util.List;

/**
 * The body of one request, in blocks small enough for the garbage collector to move. It can be read once for each attempt.
 */
final class PartBuffer
{
    private static final int MIN_BLOCK_SIZE = 8 * 1024;
    private static final int MAX_BLOCK_SIZE = 256 * 1024;

    private final List<ByteBuffer> blocks = new ArrayList<>();
    private long size;
    private long capacity;

    void write(byte[] bytes, int offset, int length)
    {
        for (int end = offset + length; offset < end; ) {
            if (size == capacity) {
                blocks.add(ByteBuffer.allocate(Math.clamp(size, MIN_BLOCK_SIZE, MAX_BLOCK_SIZE)));
                capacity += blocks.getLast().capacity();
            }
            int count = Math.min(end - offset, blocks.getLast().remaining());
            blocks.getLast().put(bytes, offset, count);
            offset += count;
            size += count;
        }
    }

    long size()
    {
        return size;
    }

    long capacity()
    {
        return capacity;
    }

    /**
     * The value of the Content-MD5 header, without which a bucket with Object Lock takes no write.
     */
    @SuppressWarnings("deprecation") // S3 chose the algorithm
    String contentMd5()
    {
        Hasher hasher = Hashing.md5().newHasher();
        blocks.forEach(block -> hasher.putBytes(block.array(), block.arrayOffset(), block.position()));
        return Base64.getEncoder().encodeToString(hasher.hash().asBytes());
    }

    InputStream read()
    {
        return new SequenceInputStream(Collections.enumeration(blocks.stream()
                .map(block -> new ByteArrayInputStream(block.array(), block.arrayOffset(), block.position()))
                .toList()));
    }
}
