package io.deltaclone.operation.schema.clone;

import io.deltaclone.catalog.OpenDeltaTable;
import io.deltaclone.catalog.OpenTable;
import io.deltaclone.format.delta.Snapshot;
import io.deltaclone.operation.call.Problems;
import io.deltaclone.operation.lineage.CloneCommits;
import io.deltaclone.operation.lineage.OwnChanges;
import io.deltaclone.protect.CloneCatalog;
import io.deltaclone.protect.entry.SchemaBaseline;
import io.deltaclone.table.action.CommitSummary;
import io.trino.spi.TrinoException;
import io.trino.spi.connector.ConnectorSession;
import io.trino.spi.connector.SchemaTableName;

import java.time.Instant;
import java.util.Collection;
import java.util.HashMap;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;

import static io.deltaclone.error.DeltaCloneErrorCode.DELTA_CLONE_HAS_CHANGES;

/**
 * Keeps a {@code clone_schema} with {@code replace} from discarding what was written after its first try. A user who runs it again means
 * to finish it, not to overwrite the hours in between.
 */
record ReplaceGuard(SchemaBaseline baseline, CloneCatalog catalog)
{
    static SchemaBaseline observe(
            ConnectorSession session,
            CloneCatalog catalog,
            Collection<SchemaTableName> targets,
            Optional<Instant> firstTry)
    {
        Map<String, SchemaBaseline.Version> versions = new HashMap<>();
        for (SchemaTableName name : targets) {
            // What is wrong with a target is for its own clone to report
            new Problems().attempt(name, () -> catalog.tables().findCurrentTable(session, name)
                    .map(table -> catalog.tables().log(session, table))
                    .flatMap(log -> firstTry.map(log::findAtTimestamp).orElseGet(log::findLatest))
                    .ifPresent(table -> versions.put(name.getTableName(), new SchemaBaseline.Version(table.tableId(), table.version()))));
        }
        return new SchemaBaseline(firstTry.orElseGet(Instant::now), versions);
    }

    boolean knows(OpenTable table)
    {
        return firstSeen(table).isPresent();
    }

    /**
     * @return false if an earlier try has replaced the table, and it has been written to since
     */
    boolean mayReplace(OpenTable table)
    {
        Snapshot now = ((OpenDeltaTable) table).snapshot();
        Optional<Long> seen = firstSeen(table);
        if (seen.equals(Optional.of(now.version()))) {
            return true;
        }
        Optional<Long> replaced;
        try (Stream<CommitSummary> newestFirst = now.log().history(seen.orElse(-1L) + 1, now.version())) {
            replaced = newestFirst.filter(CloneCommits::isClone).map(CommitSummary::version).findFirst();
        }
        Optional<String> change = replaced.or(() -> seen)
                .map(version -> OwnChanges.since(now, version))
                .orElse(Optional.of("that try did not find it"));
        if (change.isEmpty()) {
            return true;
        }
        if (replaced.isPresent() && baseline.startedAt().plus(EarlierRun.RESUMABLE).isAfter(Instant.now())) {
            return false;
        }
        throw new TrinoException(DELTA_CLONE_HAS_CHANGES, ("%s has changed since a replace of its schema was first tried, at %s: %s. "
                + "Leave it out with exclude; or keep a deep_clone of it, and then replace this table on its own")
                .formatted(catalog.qualify(table.name()), baseline.startedAt(), change.get()));
    }

    private Optional<Long> firstSeen(OpenTable table)
    {
        return Optional.ofNullable(baseline.tables().get(table.name().getTableName()))
                .filter(seen -> seen.tableId().equals(table.tableId()))
                .map(SchemaBaseline.Version::version);
    }
}
