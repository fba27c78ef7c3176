package io.deltaclone.model.merge;

import com.google.common.collect.Sets;

import java.util.Set;

/**
 * The error codes with which a statement must or may fail.
 */
record Refusals(boolean required, Set<String> codes)
{
    static final Refusals NONE = new Refusals(false, Set.of());

    Refusals mustIf(boolean condition, String code)
    {
        return new Refusals(required || condition, mayIf(condition, code).codes);
    }

    Refusals mayIf(boolean condition, String code)
    {
        return condition ? new Refusals(required, Sets.union(codes, Set.of("DELTA_CLONE_" + code))) : this;
    }
}
