package io.deltaclone.format.delta.vector;

import com.google.common.io.CountingInputStream;
import io.deltaclone.table.action.DeletionVector;

import java.io.BufferedInputStream;
import java.io.DataInputStream;
import java.io.EOFException;
import java.io.IOException;
import java.io.InputStream;
import java.util.Arrays;
import java.util.zip.CRC32;

import static io.deltaclone.format.delta.vector.DeletionVectors.startOf;
import static java.nio.charset.StandardCharsets.UTF_8;

/**
 * Checks a file of deletion vectors by the checksums in it.
 */
public final class VectorCheck
{
    private static final int FORMAT_VERSION = 1;
    private static final byte[] PUFFIN = "PFA1".getBytes(UTF_8);
    private static final int BUFFER_BYTES = 8192;

    private VectorCheck() {}

    /**
     * The least size of a file that holds this vector, with its length and its checksum.
     */
    public static long end(DeletionVector vector)
    {
        return (long) startOf(vector) + vector.sizeInBytes() + 2 * Integer.BYTES;
    }

    /**
     * Whether the file consists of vectors that match their checksums, and the given one is among them.
     */
    public static boolean isIntact(InputStream file, DeletionVector vector)
            throws IOException
    {
        CountingInputStream position = new CountingInputStream(new BufferedInputStream(file));
        DataInputStream input = new DataInputStream(position);
        try {
            int version = input.read();
            // Iceberg's container has other things between its vectors
            if (version == PUFFIN[0] && Arrays.equals(input.readNBytes(PUFFIN.length - 1), Arrays.copyOfRange(PUFFIN, 1, PUFFIN.length))) {
                input.skipNBytes(startOf(vector) - position.getCount());
                return readVector(input) && position.getCount() == end(vector);
            }
            boolean intact = version == FORMAT_VERSION;
            boolean found = false;
            while (intact && hasMore(input)) {
                long start = position.getCount();
                intact = readVector(input);
                found |= start == startOf(vector) && position.getCount() == end(vector);
            }
            return intact && found;
        }
        catch (EOFException _) {
            return false;
        }
    }

    private static boolean hasMore(InputStream input)
            throws IOException
    {
        input.mark(1);
        boolean more = input.read() >= 0;
        input.reset();
        return more;
    }

    private static boolean readVector(DataInputStream input)
            throws IOException
    {
        int length = input.readInt();
        CRC32 checksum = new CRC32();
        byte[] buffer = new byte[Math.clamp(length, 1, BUFFER_BYTES)];
        for (int left = length; left > 0; left -= buffer.length) {
            int count = Math.min(left, buffer.length);
            input.readFully(buffer, 0, count);
            checksum.update(buffer, 0, count);
        }
        return length > 0 && input.readInt() == (int) checksum.getValue();
    }
}
