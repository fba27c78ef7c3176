package io.deltaclone.operation.clone;

import io.deltaclone.format.delta.Snapshot;
import io.deltaclone.table.action.Action;
import io.deltaclone.table.action.SetTransaction;
import io.deltaclone.table.definition.TableSetting;
import io.deltaclone.table.lineage.Lineage;
import io.trino.spi.TrinoException;

import java.util.OptionalLong;
import java.util.stream.Stream;

import static io.deltaclone.error.DeltaCloneErrorCode.DELTA_CLONE_BASE_EXPIRED;

/**
 * A clone's base: its own version at the last create, refresh or publish.
 */
public final class CloneBase
{
    private static final String APPLICATION_PREFIX = "clone.published.";

    private CloneBase() {}

    /**
     * The action by which a source records that it holds this version of the clone.
     */
    public static SetTransaction mark(Snapshot clone)
    {
        return new SetTransaction(APPLICATION_PREFIX + clone.tableId(), clone.version(), OptionalLong.of(System.currentTimeMillis()));
    }

    static boolean isMark(SetTransaction transaction)
    {
        return transaction.appId().startsWith(APPLICATION_PREFIX) || transaction.appId().startsWith(Detours.APPLICATION_PREFIX);
    }

    /**
     * Whether the action marks a later version than the clone has recorded as its base.
     */
    public static boolean isUnrecordedMark(Action action, Lineage lineage)
    {
        return action instanceof SetTransaction mark && mark.appId().equals(APPLICATION_PREFIX + lineage.tableId()) && mark.version() > lineage.baseVersion();
    }

    /**
     * A publish commits to the source first, so the set-transaction there outranks what the clone records.
     */
    public static long version(Lineage lineage, Snapshot source)
    {
        try (Stream<SetTransaction> marks = transactions(source, lineage).filter(action -> isUnrecordedMark(action, lineage))) {
            return marks.mapToLong(SetTransaction::version).max().orElse(lineage.baseVersion());
        }
    }

    /**
     * The source's set-transactions, among them all that it has gained since the clone point. The stream must be closed.
     */
    static Stream<SetTransaction> transactions(Snapshot source, Lineage lineage)
    {
        Stream<SetTransaction> current = source.transactions().values().stream();
        // Where checkpoints drop old set-transactions, the commits still have them
        if (!source.definition().metadata().configuration().containsKey(TableSetting.TRANSACTION_RETENTION.key())) {
            return current;
        }
        return Stream.concat(current, source.log().history(lineage.sourceVersion() + 1, source.version())
                .flatMap(commit -> source.log().readCommit(commit.version()))
                .filter(SetTransaction.class::isInstance)
                .map(SetTransaction.class::cast));
    }

    public static Snapshot load(Snapshot clone, long version, Object name)
    {
        if (version == clone.version()) {
            return clone;
        }
        if (version < clone.log().earliestVersion()) {
            throw new TrinoException(DELTA_CLONE_BASE_EXPIRED, "The base of %s, its version %s, has left the log (delta.logRetentionDuration), so its changes are unknown. Compare it with its source by changed_rows, or refresh it with discard_changes => true"
                    .formatted(name, version));
        }
        return clone.log().atVersion(version);
    }
}
