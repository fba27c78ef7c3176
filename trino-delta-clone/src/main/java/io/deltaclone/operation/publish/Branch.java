package io.deltaclone.operation.publish;

import io.deltaclone.format.delta.Snapshot;
import io.deltaclone.operation.lineage.Publications;
import io.deltaclone.table.FileComparison;
import io.deltaclone.table.TableName;
import io.deltaclone.table.action.Action;
import io.deltaclone.table.action.FileAction;
import io.deltaclone.table.lineage.Lineage;
import io.trino.spi.ErrorCodeSupplier;
import io.trino.spi.TrinoException;

import java.util.Optional;
import java.util.stream.LongStream;
import java.util.stream.Stream;

import static io.deltaclone.error.DeltaCloneErrorCode.DELTA_CLONE_PUBLISH_CONFLICT;

/**
 * The three snapshots of a publish: the clone at its base, the clone now, and the source now.
 */
record Branch(TableName cloneName, TableName sourceName, Lineage lineage, Snapshot base, Snapshot head, Snapshot source)
{
    TrinoException conflict(String reason)
    {
        return new TrinoException(DELTA_CLONE_PUBLISH_CONFLICT, ("Can't publish %s to %s: %s. Nothing was changed. Save the rows of its "
                + "$diff in another table, and apply them to a new clone")
                .formatted(cloneName, sourceName, reason));
    }

    TrinoException refusal(ErrorCodeSupplier code, String reasonAndRemedy)
    {
        return new TrinoException(code, "Can't publish %s to %s: %s".formatted(cloneName, sourceName, reasonAndRemedy));
    }

    /**
     * The adds and removes by which the clone has changed rows since its base, oldest first. The stream must be closed.
     */
    Stream<FileAction> rowChanges()
    {
        return LongStream.rangeClosed(base.version() + 1, head.version()).boxed()
                .flatMap(head.log()::readCommit)
                .filter(action -> action instanceof FileAction file && file.dataChange())
                .map(FileAction.class::cast);
    }

    boolean hasRowChange(Class<? extends FileAction> kind)
    {
        try (Stream<FileAction> changes = rowChanges()) {
            return changes.anyMatch(kind::isInstance);
        }
    }

    /**
     * How the source's rows have come to differ from those of the base; empty if they have not.
     */
    Optional<String> sourceRowChange()
    {
        return firstSourceRowChange().filter(_ -> !FileComparison.ofVersions(base, source).isEmpty());
    }

    private Optional<String> firstSourceRowChange()
    {
        long known = lineage.sourceVersion();
        if (known > source.version() || (known < source.version() && known < source.log().earliestVersion())) {
            return Optional.of("the source's files have changed since its version " + known);
        }
        for (long version = known + 1; version <= source.version(); version++) {
            if (changesRows(version) && !isUnrecordedPublish(version)) {
                return Optional.of("the source's version %s changed rows".formatted(version));
            }
        }
        return Optional.empty();
    }

    private boolean changesRows(long version)
    {
        try (Stream<Action> actions = source.log().readCommit(version)) {
            return actions.anyMatch(action -> action instanceof FileAction file && file.dataChange());
        }
    }

    private boolean isUnrecordedPublish(long version)
    {
        if (base.version() == lineage.baseVersion()) {
            return false;
        }
        try (Stream<Action> actions = source.log().readCommit(version)) {
            return actions.anyMatch(action -> Publications.isUnrecordedMark(action, lineage));
        }
    }
}
