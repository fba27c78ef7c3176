package io.deltaclone.operation.merge.row;

import io.deltaclone.operation.merge.side.Role;
import io.deltaclone.storage.RecordSpool;
import io.trino.spi.block.Block;
import org.jspecify.annotations.Nullable;

import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;

import static io.trino.spi.type.BigintType.BIGINT;
import static java.lang.Math.floorMod;
import static java.util.Objects.requireNonNull;

/**
 * A line for each row that a merge has read: the digests of its key and its values, and where it lies. The lines are sorted into
 * chapters by digest and kept on disk, so that one chapter at a time is enough to match up rows.
 */
final class Ledger
        implements AutoCloseable
{
    static final int CHAPTERS = 1024;

    private static final int LINE_BYTES = 5 * Long.BYTES + 2 * Integer.BYTES;
    private static final int SHEET_BYTES = 128 * LINE_BYTES;

    private final boolean byKey;
    private final Map<Integer, Chapter> chapters = new HashMap<>();
    private @Nullable RecordSpool spool;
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

    private static final class Chapter
    {
        private final List<Long> fullSheets = new ArrayList<>();
        private final ByteBuffer sheet = ByteBuffer.allocate(SHEET_BYTES);
    }

    /**
     * @param byKey whether the rows of one key must be in one chapter, and not just equal rows
     */
    Ledger(boolean byKey)
    {
        this.byKey = byKey;
    }

    synchronized void add(Part part, Digests keys, Digests rows, Block positions)
    {
        int roles = part.roles().stream().mapToInt(role -> 1 << role.ordinal()).sum();
        for (int row = 0; row < positions.getPositionCount(); row++) {
            Chapter chapter = chapters.computeIfAbsent(floorMod((byKey ? keys : rows).high()[row], CHAPTERS), _ -> new Chapter());
            if (!chapter.sheet.hasRemaining()) {
                chapter.fullSheets.add(spool().append(chapter.sheet.array()));
                chapter.sheet.clear();
            }
            chapter.sheet.putLong(keys.high()[row]).putLong(keys.low()[row])
                    .putLong(rows.high()[row]).putLong(rows.low()[row])
                    .putLong(BIGINT.getLong(positions, row)).putInt(part.number()).putInt(roles);
        }
        lines += positions.getPositionCount();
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
        return List.copyOf(chapters.keySet());
    }

    /**
     * Several chapters may be read at once, but not while lines are added.
     */
    void read(int number, Consumer<Line> reader)
    {
        Chapter chapter = requireNonNull(chapters.get(number));
        chapter.fullSheets.forEach(offset -> read(ByteBuffer.wrap(spool().read(offset)), reader));
        read(chapter.sheet.duplicate().flip(), reader);
    }

    private static void read(ByteBuffer sheet, Consumer<Line> reader)
    {
        while (sheet.hasRemaining()) {
            reader.accept(new Line(
                    sheet.getLong(), sheet.getLong(), sheet.getLong(), sheet.getLong(), sheet.getLong(), sheet.getInt(), sheet.getInt()));
        }
    }

    private synchronized RecordSpool spool()
    {
        if (spool == null) {
            spool = new RecordSpool("the digests of the merged rows");
        }
        return spool;
    }

    @Override
    public synchronized void close()
    {
        if (spool != null) {
            spool.close();
        }
    }
}
