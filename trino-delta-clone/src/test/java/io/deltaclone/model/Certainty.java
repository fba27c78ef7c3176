package io.deltaclone.model;

import static org.assertj.core.api.Assertions.assertThat;

/**
 * What the model knows of something that may depend on which rows share a file.
 */
enum Certainty
{
    NO,
    MAYBE,
    YES;

    static Certainty of(boolean known)
    {
        return known ? YES : NO;
    }

    static Certainty between(boolean certain, boolean possible)
    {
        if (certain) {
            return YES;
        }
        return possible ? MAYBE : NO;
    }

    Certainty and(Certainty other)
    {
        return compareTo(other) < 0 ? this : other;
    }

    Certainty not()
    {
        return between(this == NO, this == MAYBE);
    }

    /**
     * Returns what was observed, unless the model rules it out.
     */
    boolean settle(boolean observed, String question, Object... arguments)
    {
        if (this != MAYBE) {
            assertThat(observed).as(question, arguments).isEqualTo(this == YES);
        }
        return observed;
    }
}
