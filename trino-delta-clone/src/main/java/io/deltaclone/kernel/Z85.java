package io.deltaclone.kernel;

import com.google.common.base.Ascii;
import io.delta.kernel.internal.deletionvectors.Base85Codec;
import io.trino.spi.TrinoException;

import java.util.UUID;

import static com.google.common.base.Preconditions.checkArgument;
import static io.deltaclone.error.DeltaCloneErrorCode.DELTA_CLONE_BAD_DELETION_VECTOR;

/**
 * The text encoding of deletion vector ids and inline vectors.
 */
public final class Z85
{
    public static final int UUID_LENGTH = Base85Codec.ENCODED_UUID_LENGTH;

    private Z85() {}

    public static String encode(UUID id)
    {
        return Base85Codec.encodeUUID(id);
    }

    public static String encode(byte[] bytes)
    {
        return Base85Codec.encodeBytes(bytes);
    }

    public static UUID decodeUuid(String text)
    {
        try {
            return Base85Codec.decodeUUID(text);
        }
        catch (RuntimeException e) {
            throw damaged(text, e);
        }
    }

    public static byte[] decode(String text, int length)
    {
        try {
            checkArgument(length >= 0 && length <= text.length() / 5 * 4, "the text is too short for %s bytes", length);
            return Base85Codec.decodeBytes(text, length);
        }
        catch (RuntimeException e) {
            throw damaged(text, e);
        }
    }

    private static TrinoException damaged(String text, RuntimeException cause)
    {
        return new TrinoException(DELTA_CLONE_BAD_DELETION_VECTOR, "The log holds the damaged deletion vector '%s'. Restore the log from a backup, or read an earlier version".formatted(Ascii.truncate(text, 60, "...")), cause);
    }
}
