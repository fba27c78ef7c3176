package io.deltaclone.operation.merge.row;

import io.deltaclone.operation.merge.side.Role;

import java.nio.ByteBuffer;
import java.util.List;
import java.util.function.Consumer;

import static java.lang.Math.floorMod;

/**
 * A line for each row that a merge has read: the digests of its key and its values, and where it lies. The lines are sorted into
 * chapters by digest and kept on disk, so that one chapter at a time is enough to match up rows.
 */
final class Ledger
        implements AutoCloseable
{
    static final int CHAPTERS = 1024;

    private static final int LINE_BYTES = Digesting.ROW_BYTES + 2 * Integer.BYTES;

    private final boolean byKey;
    private final Chapters chapters = new Chapters("the digests of the merged rows", LINE_BYTES);
    private long lines;

    /**
     * @param roles a bit for each {@link Role}
     */
    record Line(long keyHigh, long keyLow, long rowHigh, long rowLow, long position, int part, int roles)
    {
        boolean countsFor(Role role)
        {
            return (roles & (1 << role.ordinal())) != 0;
        }
    }

    /**
     * @param byKey whether the rows of one key must be in one chapter, and not just equal rows
     */
    Ledger(boolean byKey)
    {
        this.byKey = byKey;
    }

    /**
     * @param digests a result of {@link Digesting}
     */
    synchronized void add(Part part, byte[] digests)
    {
        int roles = part.roles().stream().mapToInt(role -> 1 << role.ordinal()).sum();
        ByteBuffer rows = ByteBuffer.wrap(digests);
        for (int start = 0; start < digests.length; start += Digesting.ROW_BYTES) {
            int chapter = floorMod(rows.getLong(byKey ? start : start + 2 * Long.BYTES), CHAPTERS);
            chapters.newLine(chapter).put(digests, start, Digesting.ROW_BYTES).putInt(part.number()).putInt(roles);
            lines++;
        }
    }

    synchronized long lines()
    {
        return lines;
    }

    /**
     * The numbers of those that have lines.
     */
    synchronized List<Integer> chapters()
    {
        return chapters.numbers();
    }

    /**
     * Several chapters may be read at once, but not while lines are added.
     */
    void read(int number, Consumer<Line> reader)
    {
        chapters.read(number, line -> reader.accept(
                new Line(line.getLong(), line.getLong(), line.getLong(), line.getLong(), line.getLong(), line.getInt(), line.getInt())));
    }

    @Override
    public void close()
    {
        chapters.close();
    }
}
