package io.deltaclone.operation.schema.publish;

import io.deltaclone.format.delta.Snapshot;
import io.deltaclone.operation.merge.row.NetRows;
import io.deltaclone.operation.schema.base.Relation;
import io.deltaclone.operation.schema.base.ViewText;
import io.deltaclone.operation.schema.edit.Edit;
import io.deltaclone.protect.entry.Keys;

import java.util.List;
import java.util.Optional;
import java.util.function.Supplier;

/**
 * What publishing a schema does about one of its names.
 *
 * @param rows counted only when asked for; empty where that has no meaning
 * @param brought stands for the very version or text in the clone
 * @param found the same for what the source has under the name
 * @param bookkeeping for when all has been published
 * @param runsAsPublisher whether it is a view that would lend the publisher's rights to a text that they must have reviewed
 */
public record PlannedChange(
        String name,
        boolean isView,
        Action action,
        Supplier<Optional<NetRows>> rows,
        Optional<String> schemaChanges,
        Optional<String> reason,
        String brought,
        String found,
        List<Edit> edits,
        Runnable bookkeeping,
        boolean runsAsPublisher)
{
    public enum Action
    {
        NONE,
        PUBLISH,
        REPLACE,
        CREATE,
        DROP,
        CONFLICT,
    }

    /**
     * The two sides of a name, from which its change is made.
     */
    record Subject(String name, Relation cloned, Relation source)
    {
        PlannedChange none(Optional<String> reason, Runnable bookkeeping)
        {
            Optional<NetRows> rows = Optional.of(NetRows.NONE).filter(_ -> !isView());
            return new PlannedChange(
                    name, isView(), Action.NONE, () -> rows, Optional.empty(), reason, "", "", List.of(), bookkeeping, false);
        }

        PlannedChange none()
        {
            return none(Optional.empty(), () -> {});
        }

        PlannedChange none(String reason)
        {
            return none(Optional.of(reason), () -> {});
        }

        PlannedChange conflict(String reason)
        {
            return of(Action.CONFLICT, Optional::empty, cloned.view().map(ViewText::sql), Optional.of(reason), List.of(), false);
        }

        PlannedChange of(
                Action action,
                Supplier<Optional<NetRows>> rows,
                Optional<String> schemaChanges,
                Optional<String> reason,
                List<Edit> edits,
                boolean runsAsPublisher)
        {
            return new PlannedChange(
                    name,
                    isView(),
                    action,
                    rows,
                    schemaChanges,
                    reason,
                    identify(cloned),
                    identify(source),
                    edits,
                    () -> {},
                    runsAsPublisher);
        }

        private boolean isView()
        {
            return (cloned instanceof Relation.Absent ? source : cloned) instanceof Relation.View;
        }

        private static String identify(Relation relation)
        {
            return switch (relation) {
                case Relation.Table table -> table.open().tableId() + "@" + table.open().version();
                case Relation.View view -> ViewText.identity(view.definition());
                case Relation.Absent _, Relation.Other _ -> "";
            };
        }
    }

    /**
     * For a filtered clone, whose plan stays the same when the source commits to other partitions.
     *
     * @param known a version of the source that the clone has taken in
     */
    PlannedChange seeing(Snapshot source, long known)
    {
        if (source.partitions().isEmpty()) {
            return this;
        }
        String seen = source.tableId() + "@" + source.lastSeenCommit(Math.max(known, source.log().earliestVersion()), source.version());
        return new PlannedChange(name, isView, action, rows, schemaChanges, reason, brought, seen, edits, bookkeeping, runsAsPublisher);
    }

    /**
     * What a reviewer has agreed to, whatever the source has done since.
     */
    String part()
    {
        return Keys.of(name, brought);
    }
}
