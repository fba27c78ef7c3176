package io.deltaclone.format.delta.json;

import com.fasterxml.jackson.core.JsonGenerator;
import io.airlift.slice.Slice;

import java.io.IOException;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.VarHandle;
import java.nio.ByteOrder;
import java.util.stream.IntStream;

/**
 * Writes UTF-8 as a JSON string. Statistics are two thirds of a commit, and one byte in five is a quote, so a loop that
 * branches on each byte is slow. This one looks up two at a time. Not thread-safe.
 */
public final class QuoteEscaper
{
    private static final VarHandle PAIR = MethodHandles.byteArrayViewVarHandle(char[].class, ByteOrder.LITTLE_ENDIAN);
    private static final VarHandle WORD = MethodHandles.byteArrayViewVarHandle(long[].class, ByteOrder.LITTLE_ENDIAN);
    // For each pair: its two to four escaped bytes, their number above them, and the sign set if a backslash is not enough
    private static final long[] ESCAPED = IntStream.rangeClosed(0, Character.MAX_VALUE).mapToLong(QuoteEscaper::escapePair).toArray();

    private byte[] buffer = new byte[0];

    public void write(Slice text, JsonGenerator json)
            throws IOException
    {
        if (buffer.length < 2 * text.length() + Long.BYTES) {
            buffer = new byte[2 * text.length() + Long.BYTES];
        }
        byte[] input = text.byteArray();
        byte[] output = buffer;
        int start = text.byteArrayOffset();
        int length = 0;
        long seen = 0;
        for (int pair = 0; pair < text.length() / 2; pair++) {
            long escaped = ESCAPED[(char) PAIR.get(input, start + 2 * pair)];
            WORD.set(output, length, escaped);
            length += (byte) (escaped >>> Integer.SIZE);
            seen |= escaped;
        }
        if (text.length() % 2 == 1) {
            // Paired with a space, which is then left out
            long escaped = ESCAPED[text.getUnsignedByte(text.length() - 1) | ' ' << Byte.SIZE];
            WORD.set(output, length, escaped);
            length += (byte) (escaped >>> Integer.SIZE) - 1;
            seen |= escaped;
        }
        if (seen >= 0) {
            json.writeRawUTF8String(output, 0, length);
        }
        else {
            json.writeUTF8String(input, start, text.length());
        }
    }

    private static long escapePair(int pair)
    {
        long bytes = 0;
        long count = 0;
        for (long next : new long[] {pair & 0xFF, pair >>> Byte.SIZE}) {
            if (next < ' ') {
                return Long.MIN_VALUE;
            }
            if (next == '"' || next == '\\') {
                bytes |= (long) '\\' << (Byte.SIZE * count++);
            }
            bytes |= next << (Byte.SIZE * count++);
        }
        return bytes | count << Integer.SIZE;
    }
}
