package io.deltaclone.operation.clone;

import io.deltaclone.catalog.OpenTable;

import java.util.function.Predicate;

/**
 * What is to become of a source.
 *
 * @param discardChanges whether a refresh may give up the clone's own changes
 * @param mayReplace asked of a target that exists, at the very version that would be replaced; false leaves it alone
 */
public record CloneRequest(
        CloneTarget target,
        CloneOptions options,
        boolean mayCreate,
        boolean discardChanges,
        Predicate<OpenTable> mayReplace)
{
    public static CloneRequest of(CloneTarget target, CloneOptions options, Predicate<OpenTable> mayReplace)
    {
        return new CloneRequest(target, options, true, false, mayReplace);
    }
}
