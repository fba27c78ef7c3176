package io.deltaclone.format.delta.json;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectReader;

import java.io.IOException;
import java.util.Arrays;

/**
 * Collects a line of JSON that is too long for a reader's buffer, within {@link LogMemory#MAX_ACTION_BYTES}.
 */
final class LongLine
{
    private static final int KEPT_OF_A_STRING = 64 << 10;

    private final Object file;
    private boolean cutsStrings;
    private int depth;
    private byte[] kept = new byte[LogMemory.LARGE_BYTES];
    private int length;
    // Negative outside a string
    private int stringLength = -1;
    private boolean escaped;
    private int hexDigitsLeft;
    private boolean cutting;

    /**
     * @param cutsStrings whether, within the line's first member, only the start of a long string matters
     */
    LongLine(Object file, boolean cutsStrings)
    {
        this.file = file;
        this.cutsStrings = cutsStrings;
    }

    void append(byte[] bytes, int start, int end)
    {
        for (int position = start; position < end && length <= LogMemory.MAX_ACTION_BYTES; position++) {
            if (cutsStrings && isCut(bytes[position])) {
                continue;
            }
            if (length == kept.length) {
                kept = Arrays.copyOf(kept, Math.min(2 * length, LogMemory.MAX_ACTION_BYTES + 1));
            }
            kept[length++] = bytes[position];
        }
    }

    private boolean isCut(byte next)
    {
        if (stringLength < 0) {
            switch (next) {
                case '{', '[' -> depth++;
                case '}', ']' -> depth--;
                case ',' -> cutsStrings = depth > 1;
                default -> {}
            }
        }
        if (stringLength < 0 || (next == '"' && !escaped)) {
            stringLength = stringLength < 0 && next == '"' ? 0 : -1;
            cutting = false;
            return false;
        }
        // The cut must not fall within an escape or a character
        cutting |= ++stringLength > KEPT_OF_A_STRING && !escaped && hexDigitsLeft == 0 && (next & 0xC0) != 0x80;
        hexDigitsLeft = escaped && next == 'u' ? 4 : Math.max(hexDigitsLeft - 1, 0);
        escaped = !escaped && next == '\\';
        return cutting;
    }

    JsonNode parse(ObjectReader reader)
            throws IOException
    {
        if (length > LogMemory.MAX_ACTION_BYTES) {
            throw LogMemory.actionTooLarge(file);
        }
        return reader.readTree(kept, 0, length);
    }
}
