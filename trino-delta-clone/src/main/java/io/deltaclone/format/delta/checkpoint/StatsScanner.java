package io.deltaclone.format.delta.checkpoint;

import com.fasterxml.jackson.databind.node.TextNode;
import io.airlift.slice.Slice;
import io.airlift.slice.Slices;
import io.deltaclone.format.delta.json.ActionParser;
import org.jspecify.annotations.Nullable;

import java.io.EOFException;
import java.io.IOException;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.VarHandle;
import java.nio.ByteOrder;
import java.util.Arrays;

import static io.airlift.slice.Slices.utf8Slice;
import static java.nio.charset.StandardCharsets.UTF_8;

/**
 * Steps through a file's JSON statistics in place. A general parser costs a large clone a fifth of its time, mostly in
 * setting itself up for each file and in making objects of names and numbers.
 */
final class StatsScanner
{
    private static final int MAX_LONG_DIGITS = 18;
    private static final VarHandle WORD = MethodHandles.byteArrayViewVarHandle(long[].class, ByteOrder.LITTLE_ENDIAN);

    private final byte[] bytes;
    private final int end;
    private int position;
    private int tokenStart;
    private int tokenEnd;
    private boolean quoted;
    private boolean escaped;
    private long number;

    /**
     * A field's name as it usually stands in JSON, up to its value. A short one is compared as one word.
     */
    static final class Name
    {
        private final byte[] bytes;
        private final long word;
        private final long mask;

        Name(String name)
        {
            this.bytes = (TextNode.valueOf(name) + ":").getBytes(UTF_8);
            this.word = (long) WORD.get(Arrays.copyOf(bytes, Long.BYTES), 0);
            this.mask = -1L >>> (Byte.SIZE * Math.max(0, Long.BYTES - bytes.length));
        }
    }

    StatsScanner(Slice json)
    {
        this.bytes = json.byteArray();
        this.position = json.byteArrayOffset();
        this.end = position + json.length();
    }

    /**
     * Passes the next character if it is this one.
     */
    boolean take(char expected)
            throws IOException
    {
        boolean found = peek() == expected;
        position += found ? 1 : 0;
        return found;
    }

    void expect(char expected)
            throws IOException
    {
        if (!take(expected)) {
            throw new IOException("Expected " + expected);
        }
    }

    /**
     * Passes this name and its colon, if they come next in their usual spelling.
     */
    boolean take(Name expected)
    {
        int length = expected.bytes.length;
        boolean found = length <= Long.BYTES && position + Long.BYTES <= end
                ? ((long) WORD.get(bytes, position) & expected.mask) == expected.word
                : position + length <= end && Arrays.equals(bytes, position, position + length, expected.bytes, 0, length);
        position += found ? length : 0;
        return found;
    }

    /**
     * Passes the next value if it is an integer that surely fits {@link #number}.
     */
    boolean takeInteger()
            throws IOException
    {
        boolean negative = peek() == '-';
        int first = negative ? position + 1 : position;
        int next = first;
        long value = 0;
        for (; next < end && bytes[next] >= '0' && bytes[next] <= '9'; next++) {
            value = value * 10 + (bytes[next] - '0');
        }
        if (next == first || next - first > MAX_LONG_DIGITS || next == end || !endsLiteral(bytes[next])) {
            return false;
        }
        number = negative ? -value : value;
        position = next;
        return true;
    }

    long number()
    {
        return number;
    }

    /**
     * Passes the next value. Null for a null, an object or an array; otherwise its text, without quotes.
     */
    @Nullable
    Slice takeValue()
            throws IOException
    {
        byte first = peek();
        if (first == '{' || first == '[') {
            skipNested();
            return null;
        }
        scanScalar();
        if (escaped) {
            return utf8Slice(ActionParser.JSON.readValue(bytes, tokenStart - 1, tokenEnd - tokenStart + 2, String.class));
        }
        return first == 'n' ? null : Slices.wrappedBuffer(bytes, tokenStart, tokenEnd - tokenStart);
    }

    boolean wasQuoted()
    {
        return quoted;
    }

    private void skipNested()
            throws IOException
    {
        int depth = 0;
        do {
            byte next = peek();
            if (next == '"') {
                scanScalar();
            }
            else {
                depth += (next == '{' || next == '[' ? 1 : 0) - (next == '}' || next == ']' ? 1 : 0);
                position++;
            }
        }
        while (depth > 0);
    }

    private void scanScalar()
            throws IOException
    {
        quoted = bytes[position] == '"';
        escaped = false;
        tokenStart = quoted ? position + 1 : position;
        int next = tokenStart;
        while (next < end && (quoted ? bytes[next] != '"' : !endsLiteral(bytes[next]))) {
            if (quoted && bytes[next] == '\\') {
                escaped = true;
                next++;
            }
            next++;
        }
        if (next >= end || next == position) {
            throw new IOException("A value is missing or cut off");
        }
        tokenEnd = next;
        position = quoted ? next + 1 : next;
    }

    private byte peek()
            throws IOException
    {
        if (position < end && bytes[position] > ' ') {
            return bytes[position];
        }
        while (position < end && isSpace(bytes[position])) {
            position++;
        }
        if (position == end) {
            throw new EOFException();
        }
        return bytes[position];
    }

    private static boolean endsLiteral(byte next)
    {
        return next == ',' || next == '}' || isSpace(next);
    }

    private static boolean isSpace(byte next)
    {
        return next >= 0 && next <= ' ';
    }
}
