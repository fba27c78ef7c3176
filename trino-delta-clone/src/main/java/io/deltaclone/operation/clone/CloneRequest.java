package io.deltaclone.operation.clone;

import io.deltaclone.catalog.OpenTable;

import java.util.function.Predicate;

/**
 * What is to become of a source.
 *
 * @param discardChanges whether a refresh may give up the clone's own changes
 * @param mayReplace asked of a target that exists, at the very version that would be replaced; false leaves it alone
 */
public record CloneRequest(CloneTarget target, CloneOptions options, boolean discardChanges, Predicate<OpenTable> mayReplace)
{
    public CloneRequest(CloneTarget target, CloneOptions options, boolean discardChanges)
    {
        this(target, options, discardChanges, _ -> true);
    }
}
