package io.deltaclone.model.schema;

import com.google.common.collect.ImmutableMultiset;
import com.google.common.collect.Multiset;
import com.google.common.collect.Multisets;

import java.util.Optional;

/**
 * What a name stands for in one schema.
 */
sealed interface Content
{
    Content ABSENT = new Absent();

    record Absent()
            implements Content {}

    /**
     * It selects this number from its own schema's table {@code anchor}.
     */
    record View(int number)
            implements Content {}

    /**
     * @param identity lasts until the table is dropped
     */
    record Table(int identity, Multiset<Integer> rows)
            implements Content
    {
        public Table
        {
            rows = ImmutableMultiset.copyOf(rows);
        }

        Table with(Multiset<Integer> otherRows)
        {
            return new Table(identity, otherRows);
        }
    }

    default Multiset<Integer> rows()
    {
        return ImmutableMultiset.of();
    }

    /**
     * Whether a reader could not tell the two apart.
     */
    default boolean looksLike(Content other)
    {
        return this instanceof Table && other instanceof Table ? rows().equals(other.rows()) : equals(other);
    }

    default boolean isSameTableAs(Content other)
    {
        return this instanceof Table one && other instanceof Table two && one.identity() == two.identity();
    }

    /**
     * The base with both sides' net changes. Empty if together they have removed more copies of a row than it had.
     */
    static Optional<Multiset<Integer>> merge(Content base, Content one, Content other)
    {
        Multiset<Integer> both = Multisets.sum(one.rows(), other.rows());
        return Optional.of(Multisets.difference(both, base.rows())).filter(_ -> Multisets.containsOccurrences(both, base.rows()));
    }
}
