package io.deltaclone.storage.object;

import com.google.common.hash.Funnels;
import com.google.common.hash.HashCode;
import com.google.common.hash.Hasher;
import com.google.common.hash.Hashing;

import java.io.IOException;
import java.io.InputStream;

/**
 * Equal for files of equal bytes.
 */
public record ContentDigest(HashCode sha256)
{
    public static ContentDigest of(InputStream content)
            throws IOException
    {
        Hasher hasher = Hashing.sha256().newHasher();
        content.transferTo(Funnels.asOutputStream(hasher));
        return new ContentDigest(hasher.hash());
    }
}
