package io.deltaclone.operation.merge.row;

import org.roaringbitmap.longlong.Roaring64NavigableMap;

import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;

/**
 * Some rows of a scope, by part and position. Thread-safe.
 */
final class Marks
{
    private final Map<Integer, Roaring64NavigableMap> positions = new HashMap<>();

    record Marked(Part part, Roaring64NavigableMap positions) {}

    synchronized void add(Ledger.Line line)
    {
        positions.computeIfAbsent(line.part(), _ -> new Roaring64NavigableMap()).addLong(line.position());
    }

    synchronized Roaring64NavigableMap of(Part part)
    {
        return positions.getOrDefault(part.number(), new Roaring64NavigableMap());
    }

    synchronized List<Marked> in(Scope scope)
    {
        if (positions.isEmpty()) {
            return List.of();
        }
        try (Stream<Part> parts = scope.parts()) {
            return parts.filter(part -> positions.containsKey(part.number())).map(part -> new Marked(part, of(part))).toList();
        }
    }
}
