package io.deltaclone.operation.purge;

import com.google.inject.Inject;
import io.airlift.log.Logger;
import io.deltaclone.catalog.OpenDeltaTable;
import io.deltaclone.format.delta.CommitSummary;
import io.deltaclone.format.delta.DeltaLog;
import io.deltaclone.format.delta.PurgedLog;
import io.deltaclone.format.delta.Snapshot;
import io.deltaclone.operation.call.CloneRights;
import io.deltaclone.operation.health.Descendants;
import io.deltaclone.operation.health.Descendants.Descendant;
import io.deltaclone.operation.lineage.CloneCommits;
import io.deltaclone.protect.CloneCatalog;
import io.deltaclone.table.TableName;
import io.deltaclone.table.lineage.Lineage;
import io.trino.spi.TrinoException;
import io.trino.spi.connector.ConnectorSession;

import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;

/**
 * Finds the clones, replicas, branches and dropped clones that may still hold rows which a purge has removed.
 */
public record OldCopies(CloneCatalog catalog, Descendants descendants)
{
    /**
     * A parameter of a purge's commit: the first version that is known to have held nothing which this purge removes.
     */
    static final String CLEAN_SINCE = "cleanSince";

    private static final Logger log = Logger.get(OldCopies.class);

    @Inject
    public OldCopies {}

    /**
     * The labels of all descendants that {@code $clones} would show this user.
     */
    public List<String> visible(ConnectorSession session, CloneRights rights, OpenDeltaTable table)
    {
        return descendants.of(session, table).stream()
                .filter(clone -> clone.names().stream()
                        .allMatch(name -> !name.catalog().equals(catalog.name()) || !rights.visible(List.of(name.inCatalog())).isEmpty()))
                .map(OldCopies::label)
                .toList();
    }

    /**
     * Their labels. In doubt a descendant counts.
     */
    List<String> of(ConnectorSession session, OpenDeltaTable table, long cleanSince)
    {
        return descendants.of(session, table).stream()
                .filter(clone -> !isClean(session, clone, table.tableId(), cleanSince))
                .map(OldCopies::label)
                .sorted()
                .toList();
    }

    /**
     * For a purge that follows this version. One that follows another finds no more, so it can be run to see which copies are left.
     */
    static long cleanSince(Snapshot table)
    {
        return purgeAt(table.log(), table.version())
                .flatMap(commit -> CloneCommits.parameter(commit, CLEAN_SINCE))
                .map(Long::parseLong)
                .orElse(table.version() + 1);
    }

    // It has come straight from a clean version, and has been made or purged since it last held anything older.
    private boolean isClean(ConnectorSession session, Descendant clone, String tableId, long cleanSince)
    {
        try {
            DeltaLog its = catalog.log(session, clone.record().location());
            long earliest = its.earliestVersion();
            return (earliest == 0 || purgeAt(its, earliest).isPresent()) && Stream.of(its.atVersion(earliest), its.latest())
                    .allMatch(version -> Lineage.of(version)
                            .filter(lineage -> lineage.sourceTableId().equals(tableId) && lineage.sourceVersion() >= cleanSince)
                            .isPresent());
        }
        catch (TrinoException e) {
            log.debug(e, "Can't read the clone at %s", clone.record().location());
            return false;
        }
    }

    private static Optional<CommitSummary> purgeAt(DeltaLog table, long version)
    {
        try (Stream<CommitSummary> commit = table.history(version, version)) {
            return commit.filter(found -> CloneCommits.hasOperation(found, PurgedLog.OPERATION)).findFirst();
        }
    }

    private static String label(Descendant clone)
    {
        return clone.names().stream().map(TableName::toString).sorted().findFirst().orElseGet(clone.record().location()::toString);
    }
}
