package io.deltaclone.storage;

import com.google.common.hash.HashCode;
import com.google.common.hash.Hasher;
import com.google.common.hash.Hashing;

import java.util.Iterator;
import java.util.List;

/**
 * The checksum that a store took of an object when it was last written: an MD5, or for an upload in parts the MD5 of the parts' MD5s.
 *
 * @param hash one of 32 bits is a CRC-32C instead
 * @param parts their sizes; none if the object was written at once
 * @param writtenHere whether that write was this connector's, so that nothing has taken the object's place since
 */
public record StoreChecksum(HashCode hash, List<Long> parts, boolean writtenHere)
{
    public Check begin()
    {
        return new Check(this);
    }

    /**
     * Is given all the object's bytes, in order.
     */
    public static final class Check
    {
        private final StoreChecksum expected;
        private final Iterator<Long> parts;
        private final Hasher ofParts;
        private Hasher part;
        private long leftInPart;

        private Check(StoreChecksum expected)
        {
            this.expected = expected;
            this.parts = expected.parts().iterator();
            this.ofParts = newHasher();
            this.part = newHasher();
            this.leftInPart = nextSize();
        }

        public void update(byte[] bytes, int offset, int length)
        {
            for (int end = offset + length; offset < end; ) {
                int count = (int) Math.min(end - offset, leftInPart);
                part.putBytes(bytes, offset, count);
                offset += count;
                leftInPart -= count;
                if (leftInPart == 0) {
                    ofParts.putBytes(part.hash().asBytes());
                    part = newHasher();
                    leftInPart = nextSize();
                }
            }
        }

        public boolean matches()
        {
            return (expected.parts().isEmpty() ? part : ofParts).hash().equals(expected.hash());
        }

        private long nextSize()
        {
            return parts.hasNext() ? parts.next() : Long.MAX_VALUE;
        }

        @SuppressWarnings("deprecation") // the store has chosen the function
        private Hasher newHasher()
        {
            return (expected.hash().bits() == Integer.SIZE ? Hashing.crc32c() : Hashing.md5()).newHasher();
        }
    }
}
