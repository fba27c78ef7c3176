package io.deltaclone.model.merge;

import com.google.common.collect.Multiset;
import com.google.common.collect.Multisets;
import com.google.common.collect.Sets;

import java.util.Set;
import java.util.stream.Stream;

/**
 * The judge: a merge of the incoming side's changes since the base into the target, on plain multisets.
 */
record ThreeWay(State base, State incoming, State target, boolean keyed)
{
    boolean bothChanged()
    {
        return !incoming.rows().equals(base.rows()) && !target.rows().equals(base.rows());
    }

    boolean isByKey()
    {
        return keyed && bothChanged();
    }

    boolean conflicts()
    {
        return isByKey() ? !conflictingKeys().isEmpty() : !overdrawn().isEmpty();
    }

    /**
     * The copies that the two sides together have removed beyond those that the base had.
     */
    Multiset<Row> overdrawn()
    {
        return Multisets.difference(base.rows(), Multisets.sum(incoming.rows(), target.rows()));
    }

    Set<Object> conflictingKeys()
    {
        return Sets.filter(keysChangedByBoth(), key -> !target.rowsOf(key).equals(incoming.rowsOf(key)));
    }

    Set<Object> keysChangedByBoth()
    {
        return Sets.intersection(incoming.keysChangedSince(base), target.keysChangedSince(base));
    }

    /**
     * Whether one side has gained several rows of a key, and the other has not come to the same end. No merge can overlook that.
     */
    boolean repeatsKeyInChangesOf(State side)
    {
        State gained = side.withRows(Multisets.difference(side.rows(), base.rows()).stream());
        Set<Object> disputed = Sets.filter(side.keysChangedSince(base), key -> !target.rowsOf(key).equals(incoming.rowsOf(key)));
        return isByKey() && gained.repeatsAny(disputed);
    }

    /**
     * Whether a merge notices depends on the files that the rows lie in.
     */
    boolean touchesRepeatedKey()
    {
        Set<Object> keys = Sets.union(incoming.keysChangedSince(base), target.keysChangedSince(base));
        return isByKey() && Stream.of(base, incoming, target).anyMatch(state -> state.repeatsAny(keys));
    }

    State result(boolean incomingWins)
    {
        Set<String> columns = Sets.union(target.columns(), Sets.difference(incoming.columns(), base.columns()));
        if (!isByKey()) {
            return new State(columns, Multisets.difference(Multisets.sum(target.rows(), incoming.rows()), base.rows()));
        }
        Set<Object> taken = Sets.difference(incoming.keysChangedSince(base), incomingWins ? Set.of() : conflictingKeys()).immutableCopy();
        return new State(columns, Multisets.sum(
                Multisets.filter(target.rows(), row -> !taken.contains(row.key())),
                Multisets.filter(incoming.rows(), row -> taken.contains(row.key()))));
    }
}
