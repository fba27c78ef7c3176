package io.deltaclone.format.delta.json;

import java.util.Arrays;

/**
 * Collects a line of JSON that is too long for a reader's buffer, within {@link LogMemory#MAX_ACTION_BYTES}.
 */
final class LongLine
{
    static final int KEPT_OF_A_STRING = 64 << 10;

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
        for (int position = start; position < end; position++) {
            if (cutsStrings && isCut(bytes[position])) {
                continue;
            }
            if (length >= LogMemory.MAX_ACTION_BYTES) {
                throw LogMemory.actionTooLarge(file);
            }
            if (length == kept.length) {
                kept = Arrays.copyOf(kept, 2 * length);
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

    byte[] bytes()
    {
        return kept;
    }

    int length()
    {
        return length;
    }
}
