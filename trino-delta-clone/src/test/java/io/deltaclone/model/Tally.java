package io.deltaclone.model;

import com.google.common.collect.Multiset;
import com.google.common.collect.TreeMultiset;
import io.trino.spi.ErrorCode;

import java.util.List;
import java.util.Set;
import java.util.stream.Stream;

/**
 * Counts outcomes, so that a run can't pass by being refused.
 */
final class Tally
{
    private static final List<String> CASES = List.of(
            "clone of a clone",
            "clone of an old version",
            "refresh that changes rows or columns",
            "publish that changes rows or columns",
            "publish that merges changes of both",
            "$diff with rows");

    private final Multiset<String> successes = TreeMultiset.create();
    private final Multiset<String> refusals = TreeMultiset.create();
    private int steps;
    private int queries;

    void succeeded(Move move, Set<String> cases)
    {
        count(move);
        successes.add(move.name());
        successes.addAll(cases);
    }

    void refused(Move move, ErrorCode code)
    {
        count(move);
        refusals.add(move + " with " + code.getName());
    }

    private void count(Move move)
    {
        if (move.isQuery()) {
            queries++;
        }
        else {
            steps++;
        }
    }

    /**
     * Queries are not among them.
     */
    int steps()
    {
        return steps;
    }

    List<String> neverSucceeded()
    {
        return Stream.concat(Stream.of(Move.values()).map(Move::name), CASES.stream()).filter(kind -> !successes.contains(kind)).toList();
    }

    @Override
    public String toString()
    {
        return "%s steps and %s further queries\nSucceeded: %s\nRefused: %s".formatted(steps, queries, successes, refusals);
    }
}
