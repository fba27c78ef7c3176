package io.deltaclone.operation.clone;

import io.deltaclone.catalog.OpenTable;
import io.deltaclone.table.lineage.Follow;

import java.util.Map;
import java.util.Optional;
import java.util.function.Predicate;

/**
 * What is to become of a source.
 *
 * @param discardChanges whether a refresh may give up the clone's own changes
 * @param mayReplace asked of a target that exists, at the very version that would be replaced; false leaves it alone
 * @param follow empty to go on as the clone did
 * @param publication present if the target is only to get the source's content, and not to become its clone: the commit's parameters
 * @param displacement drops the view that has the target's name
 * @param history whether the target is to have the source's versions; empty for a refresh to go on as the clone did
 */
public record CloneRequest(
        CloneTarget target,
        CloneOptions options,
        boolean mayCreate,
        boolean discardChanges,
        Predicate<OpenTable> mayReplace,
        Optional<Follow> follow,
        Optional<Map<String, String>> publication,
        Optional<Runnable> displacement,
        Optional<Boolean> history)
{
    public static CloneRequest of(CloneTarget target, CloneOptions options, Predicate<OpenTable> mayReplace)
    {
        return new CloneRequest(
                target,
                options,
                true,
                false,
                mayReplace,
                Optional.empty(),
                Optional.empty(),
                Optional.empty(),
                Optional.empty());
    }

    public CloneRequest ofExistingTarget()
    {
        return new CloneRequest(target, options, false, discardChanges, mayReplace, follow, publication, displacement, history);
    }

    public CloneRequest discardingChanges(boolean discards)
    {
        return new CloneRequest(target, options, mayCreate, discards, mayReplace, follow, publication, displacement, history);
    }

    public CloneRequest following(Optional<Follow> followed)
    {
        return new CloneRequest(target, options, mayCreate, discardChanges, mayReplace, followed, publication, displacement, history);
    }

    public CloneRequest withHistory(Optional<Boolean> wanted)
    {
        return new CloneRequest(target, options, mayCreate, discardChanges, mayReplace, follow, publication, displacement, wanted);
    }

    public CloneRequest publishing(Map<String, String> parameters)
    {
        Optional<Map<String, String>> published = Optional.of(parameters);
        return new CloneRequest(target, options, mayCreate, discardChanges, mayReplace, follow, published, displacement, history);
    }

    public CloneRequest displacing(Optional<Runnable> dropView)
    {
        return new CloneRequest(target, options, mayCreate, discardChanges, mayReplace, follow, publication, dropView, history);
    }
}
