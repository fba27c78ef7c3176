package io.deltaclone.format.delta.json;

import com.fasterxml.jackson.databind.DeserializationFeature;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectReader;
import com.google.common.io.Closeables;
import io.deltaclone.table.action.Action;
import io.trino.filesystem.TrinoInputFile;
import io.trino.spi.TrinoException;
import org.jspecify.annotations.Nullable;

import java.io.IOException;
import java.io.InputStream;
import java.util.ArrayDeque;
import java.util.Arrays;
import java.util.Deque;
import java.util.List;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;

import static com.google.common.base.Preconditions.checkArgument;
import static io.deltaclone.error.DeltaCloneErrorCode.DELTA_CLONE_LIMIT_EXCEEDED;
import static io.deltaclone.format.delta.json.ActionParser.MAX_LINE_BYTES;
import static io.trino.spi.StandardErrorCode.TRANSACTION_CONFLICT;
import static java.nio.charset.StandardCharsets.UTF_8;

/**
 * Streams a file of JSON lines. A line that starts with an unwanted file action's name is passed over unparsed.
 * A long line is never held whole unless it has a wanted action; of a commit's description, only the start of each string is.
 */
public final class CommitFileReader
        implements ActionReader
{
    private static final ObjectReader LINE_READER = ActionParser.JSON.reader().with(DeserializationFeature.FAIL_ON_TRAILING_TOKENS);

    private static final Pattern FIRST_NAME = Pattern.compile("\\s*\\{\\s*\"(\\w+)\"");
    private static final int FIRST_NAME_BYTES = 64;

    private final TrinoInputFile file;
    private final Set<ActionKind> kinds;
    private final List<byte[]> unwantedStarts;
    private final InputStream input;
    private final Deque<Action> parsed = new ArrayDeque<>();

    private byte[] buffer = new byte[32 << 10];
    private int lineStart;
    private int filled;
    private boolean ended;

    public CommitFileReader(TrinoInputFile file, Set<ActionKind> kinds)
    {
        this.file = file;
        this.kinds = kinds;
        this.unwantedStarts = Stream.of(ActionKind.ADD, ActionKind.REMOVE, ActionKind.CHANGE_FILE)
                .filter(kind -> !kinds.contains(kind))
                .map(kind -> ("{\"" + kind.key() + "\":{").getBytes(UTF_8))
                .toList();
        try {
            this.input = file.newStream();
        }
        catch (IOException e) {
            throw LogErrors.unreadable(file.location(), e);
        }
    }

    @Override
    public @Nullable Action next()
    {
        try {
            while (parsed.isEmpty() && (lineStart < filled || !ended)) {
                int lineEnd = findLineEnd();
                if (lineEnd < 0) {
                    readLongLine();
                    continue;
                }
                if (!isUnwanted(lineEnd)) {
                    parse(LINE_READER.readTree(buffer, lineStart, lineEnd - lineStart));
                }
                lineStart = Math.min(lineEnd + 1, filled);
            }
            return parsed.poll();
        }
        catch (IOException | RuntimeException e) {
            throw LogErrors.unreadable(file.location(), e);
        }
    }

    private void readLongLine()
            throws IOException
    {
        if (isUnwanted(filled)) {
            passLongLine((_, _) -> {});
            return;
        }
        Matcher name = FIRST_NAME.matcher(new String(buffer, lineStart, FIRST_NAME_BYTES, UTF_8));
        boolean cutsStrings = name.lookingAt()
                && kinds.stream().noneMatch(kind -> kind != ActionKind.COMMIT_INFO && kind.key().equals(name.group(1)));
        try (LogMemory.Reservation _ = LogMemory.reserve(file.location(), Math.min(file.length(), LogMemory.MAX_ACTION_BYTES))) {
            LongLine line = new LongLine(file.location(), cutsStrings);
            passLongLine((start, end) -> line.append(buffer, start, end));
            parse(line.parse(LINE_READER));
        }
    }

    private interface LinePart
    {
        void take(int start, int end);
    }

    private void passLongLine(LinePart parts)
            throws IOException
    {
        long length = 0;
        int lineEnd = -1;
        while (lineEnd < 0) {
            lineEnd = findLineEnd();
            int end = lineEnd < 0 ? filled : lineEnd;
            length += end - lineStart;
            if (length >= MAX_LINE_BYTES) {
                throw new TrinoException(DELTA_CLONE_LIMIT_EXCEEDED, ("Log file %s has a line of more than %s MB, so it is probably "
                        + "damaged. Restore it from a backup, or read an earlier version")
                        .formatted(file.location(), MAX_LINE_BYTES >> 20));
            }
            parts.take(lineStart, end);
            lineStart = Math.min(end + 1, filled);
        }
    }

    private void parse(JsonNode line)
    {
        checkArgument(line.isObject() || line.isMissingNode(), "a line is not a JSON object");
        // A listing leaves such commits out, so this reader began before the purge. It must not take the commit for an empty one
        if (PurgedCommit.isFirstLine(line)) {
            throw new TrinoException(TRANSACTION_CONFLICT, ("The table was purged while this statement ran, which removed %s. "
                    + "Run the statement again").formatted(file.location()));
        }
        for (ActionKind kind : kinds) {
            if (line.hasNonNull(kind.key())) {
                parsed.add(ActionParser.parse(kind, line.path(kind.key())));
            }
        }
    }

    private boolean isUnwanted(int lineEnd)
    {
        for (byte[] start : unwantedStarts) {
            if (lineEnd - lineStart >= start.length && Arrays.equals(buffer, lineStart, lineStart + start.length, start, 0, start.length)) {
                return true;
            }
        }
        return false;
    }

    // Negative if the line fills the largest buffer.
    private int findLineEnd()
            throws IOException
    {
        int length = 0;
        while (true) {
            for (int position = lineStart + length; position < filled; position++) {
                if (buffer[position] == '\n') {
                    return position;
                }
            }
            length = filled - lineStart;
            if (ended) {
                return filled;
            }
            if (length >= LogMemory.LARGE_BYTES) {
                return -1;
            }
            fill();
        }
    }

    private void fill()
            throws IOException
    {
        System.arraycopy(buffer, lineStart, buffer, 0, filled - lineStart);
        filled -= lineStart;
        lineStart = 0;
        if (filled == buffer.length) {
            buffer = Arrays.copyOf(buffer, buffer.length * 2);
        }
        int read = input.read(buffer, filled, buffer.length - filled);
        ended = read < 0;
        filled += Math.max(read, 0);
    }

    @Override
    public void close()
    {
        Closeables.closeQuietly(input);
    }
}
