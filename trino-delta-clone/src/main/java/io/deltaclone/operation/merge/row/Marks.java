package io.deltaclone.operation.merge.row;

import org.roaringbitmap.longlong.Roaring64NavigableMap;

import java.util.BitSet;
import java.util.HashMap;
import java.util.Map;
import java.util.Set;
import java.util.stream.Stream;

/**
 * Some rows of a scope, by part and position. They lie on disk, and the heap has a bit for each part.
 */
final class Marks
{
    private static final int PARTS_IN_CHAPTER = 1024;

    private final Chapters chapters = new Chapters("the positions of the merged rows", Integer.BYTES + Long.BYTES);
    private final BitSet parts = new BitSet();
    private long rows;

    record Marked(Part part, Roaring64NavigableMap positions) {}

    synchronized void add(Ledger.Line line)
    {
        chapters.newLine(line.part() / PARTS_IN_CHAPTER).putInt(line.part()).putLong(line.position());
        parts.set(line.part());
        rows++;
    }

    synchronized long rowCount()
    {
        return rows;
    }

    /**
     * The parts that have marks. The stream must be closed.
     */
    Stream<Marked> in(Scope scope)
    {
        return parts.isEmpty() ? Stream.empty() : on(scope.parts().filter(part -> parts.get(part.number())));
    }

    /**
     * For when no more marks are added.
     *
     * @param wanted in the order of their numbers
     */
    Stream<Marked> on(Stream<Part> wanted)
    {
        Map<Integer, Map<Integer, Roaring64NavigableMap>> open = new HashMap<>();
        return wanted.map(part -> {
            int number = part.number() / PARTS_IN_CHAPTER;
            open.keySet().retainAll(Set.of(number));
            return new Marked(part, open.computeIfAbsent(number, this::read).getOrDefault(part.number(), new Roaring64NavigableMap()));
        });
    }

    private Map<Integer, Roaring64NavigableMap> read(int chapter)
    {
        Map<Integer, Roaring64NavigableMap> positions = new HashMap<>();
        chapters.read(chapter, line -> positions.computeIfAbsent(line.getInt(), _ -> new Roaring64NavigableMap()).addLong(line.getLong()));
        return positions;
    }
}
