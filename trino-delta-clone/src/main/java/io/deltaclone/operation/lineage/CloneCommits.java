package io.deltaclone.operation.lineage;

import com.google.common.primitives.Longs;
import io.deltaclone.format.delta.Snapshot;
import io.deltaclone.format.delta.Transaction;
import io.deltaclone.table.action.CommitSummary;

import java.time.Duration;
import java.time.Instant;
import java.util.Optional;

/**
 * What the commit that makes a table equal another says of itself, for those who read the history later.
 */
public final class CloneCommits
{
    public static final String OPERATION = "CLONE";
    public static final String SOURCE_VERSION = "sourceVersion";

    /**
     * A parameter of the commits by which a refresh has kept the table's own changes.
     */
    public static final String MERGE = "merge";

    private static final String SOURCE_ID = "clone.sourceTableId";
    private static final String KEEPS_CHANGES = "clone.keepsChanges";
    // Between this node's clock and the store's
    private static final Duration CLOCK_SLACK = Duration.ofDays(1);

    private CloneCommits() {}

    /**
     * @param keepsChanges whether the commit was refused unless the source had all of the table's own changes
     */
    public static void describe(Transaction commit, String sourceTableId, boolean keepsChanges)
    {
        commit.tag(SOURCE_ID, sourceTableId).tag(KEEPS_CHANGES, Boolean.toString(keepsChanges));
    }

    public static boolean mayBeAfter(CommitSummary commit, Instant time)
    {
        return commit.timestamp().plus(CLOCK_SLACK).isAfter(time);
    }

    public static boolean isClone(CommitSummary commit)
    {
        return hasOperation(commit, OPERATION);
    }

    /**
     * Whether the commit gave its table just the files of that version of its source.
     */
    public static boolean isCopyOf(CommitSummary commit, long sourceVersion)
    {
        return isClone(commit)
                && parameter(commit, SOURCE_VERSION).equals(Optional.of(Long.toString(sourceVersion)))
                && parameter(commit, MERGE).isEmpty();
    }

    public static boolean isByQuery(CommitSummary commit, String queryId)
    {
        return parameter(commit, "queryId").equals(Optional.of(queryId));
    }

    public static Optional<String> parameter(CommitSummary commit, String name)
    {
        return field(commit, "operationParameters", name);
    }

    /**
     * Whether the commit may have taken back the table's earlier changes wholesale. Spark calls its own RESTORE.
     */
    public static boolean overwrites(CommitSummary commit)
    {
        return hasOperation(commit, "RESTORE")
                || commit.info().flatMap(info -> info.text("operation")).filter(operation -> operation.contains("REPLACE TABLE"))
                .isPresent()
                || (isClone(commit) && !field(commit, "tags", KEEPS_CHANGES).equals(Optional.of("true")));
    }

    /**
     * The version of the given table that the commit made its own table equal, if it is known to have done that.
     */
    static Optional<Long> versionTakenFrom(String tableId, Snapshot table, CommitSummary commit)
    {
        Optional<String> version = hasOperation(commit, "RESTORE")
                ? parameter(commit, "version").filter(_ -> tableId.equals(table.tableId()))
                : parameter(commit, SOURCE_VERSION).filter(_ -> field(commit, "tags", SOURCE_ID).equals(Optional.of(tableId)));
        return version.map(Longs::tryParse);
    }

    public static boolean hasOperation(CommitSummary commit, String operation)
    {
        return commit.info().flatMap(info -> info.text("operation")).filter(operation::equals).isPresent();
    }

    private static Optional<String> field(CommitSummary commit, String group, String name)
    {
        return commit.info().map(info -> info.map(group).get(name));
    }
}
