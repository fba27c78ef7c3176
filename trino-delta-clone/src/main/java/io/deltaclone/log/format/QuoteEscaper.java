package io.deltaclone.log.format;

import com.fasterxml.jackson.core.JsonGenerator;
import io.airlift.slice.Slice;

import java.io.IOException;
import java.util.Arrays;

/**
 * Writes JSON as a JSON string. Statistics are two thirds of a commit, and one byte in five is a quote: Jackson's loop, which
 * branches on each, takes twice as long as this one. Not thread-safe.
 */
final class QuoteEscaper
{
    // What each byte needs: nothing, a backslash before it, or more than that
    private static final byte[] NEEDS = new byte[256];
    private static final byte BACKSLASH = 1;
    private static final byte MORE = 2;

    static {
        Arrays.fill(NEEDS, 0, ' ', MORE);
        NEEDS['"'] = BACKSLASH;
        NEEDS['\\'] = BACKSLASH;
    }

    private byte[] escaped = new byte[0];

    void write(Slice text, JsonGenerator json)
            throws IOException
    {
        if (escaped.length < 2 * text.length()) {
            escaped = new byte[2 * text.length()];
        }
        byte[] input = text.byteArray();
        byte[] output = escaped;
        int end = text.byteArrayOffset() + text.length();
        int length = 0;
        int allNeeds = 0;
        for (int position = text.byteArrayOffset(); position < end; position++) {
            byte next = input[position];
            int needs = NEEDS[next & 0xFF];
            allNeeds |= needs;
            output[length] = '\\';
            length += needs & BACKSLASH;
            output[length++] = next;
        }
        if ((allNeeds & MORE) == 0) {
            json.writeRawUTF8String(output, 0, length);
        }
        else {
            json.writeUTF8String(input, text.byteArrayOffset(), text.length());
        }
    }
}
