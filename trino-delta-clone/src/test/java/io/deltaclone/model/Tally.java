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
    private final Multiset<Move> successes = TreeMultiset.create();
    private final Multiset<Case> cases = TreeMultiset.create();
    private final Multiset<String> refusals = TreeMultiset.create();
    private int steps;
    private int queries;

    void succeeded(Move move, Set<Case> met)
    {
        count(move);
        successes.add(move);
        cases.addAll(met);
    }

    void refused(Move move, ErrorCode code, Set<Case> met)
    {
        count(move);
        refusals.add(move + " with " + code.getName());
        cases.addAll(met);
    }

    void met(Case situation)
    {
        cases.add(situation);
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

    List<String> neverMet()
    {
        return Stream.concat(
                        Stream.of(Move.values()).filter(move -> !successes.contains(move)).map(Move::name),
                        Stream.of(Case.values()).filter(situation -> !cases.contains(situation)).map(Case::name))
                .toList();
    }

    @Override
    public String toString()
    {
        return "%s steps and %s further queries\nSucceeded: %s\nCases: %s\nRefused: %s"
                .formatted(steps, queries, successes, cases, refusals);
    }
}
