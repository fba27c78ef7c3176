package io.deltaclone.operation.purge;

import com.google.inject.Inject;
import io.airlift.log.Logger;
import io.deltaclone.catalog.OpenDeltaTable;
import io.deltaclone.format.delta.DeltaLog;
import io.deltaclone.format.delta.PurgedLog;
import io.deltaclone.format.delta.Snapshot;
import io.deltaclone.operation.call.CloneRights;
import io.deltaclone.operation.health.Descendants;
import io.deltaclone.operation.lineage.CloneCommits;
import io.deltaclone.protect.CatalogDirectory;
import io.deltaclone.protect.CloneCatalog;
import io.deltaclone.protect.entry.Attempt;
import io.deltaclone.storage.StoragePath;
import io.deltaclone.table.TableName;
import io.deltaclone.table.action.CommitSummary;
import io.deltaclone.table.lineage.Lineage;
import io.trino.spi.TrinoException;
import io.trino.spi.connector.ConnectorSession;

import java.util.List;
import java.util.Optional;
import java.util.function.Predicate;
import java.util.stream.Stream;

/**
 * Finds the clones, replicas, branches, dropped clones and unfinished copies that may still hold rows which a purge has removed.
 */
public record OldCopies(CloneCatalog catalog, CatalogDirectory directory, Descendants descendants)
{
    /**
     * A parameter of a purge's commit: the first version that is known to have held nothing which this purge removes.
     */
    static final String CLEAN_SINCE = "cleanSince";

    private static final Logger log = Logger.get(OldCopies.class);

    /**
     * @param names none if only its folder is left
     */
    private record Copy(StoragePath folder, List<TableName> names)
    {
        String label()
        {
            return names.stream().map(TableName::toString).sorted().findFirst().orElseGet(folder::toString);
        }
    }

    @Inject
    public OldCopies {}

    /**
     * The labels of all copies that this user may see, as in {@code $clones}.
     */
    public List<String> visible(ConnectorSession session, CloneRights rights, OpenDeltaTable table)
    {
        return copies(session, table, Long.MAX_VALUE, _ -> true)
                .filter(copy -> copy.names().stream()
                        .allMatch(name -> !name.catalog().equals(catalog.name()) || !rights.visible(List.of(name.inCatalog())).isEmpty()))
                .map(Copy::label)
                .toList();
    }

    /**
     * Their labels. In doubt a copy counts.
     */
    List<String> of(ConnectorSession session, OpenDeltaTable table, long cleanSince)
    {
        return copies(session, table, cleanSince, clone -> !isClean(session, clone, table.tableId(), cleanSince))
                .map(Copy::label)
                .distinct()
                .sorted()
                .toList();
    }

    // A clone is recorded only as it commits. Until then, and after a failure, just its attempt tells of the files that it has copied.
    private Stream<Copy> copies(ConnectorSession session, OpenDeltaTable table, long cleanSince, Predicate<Copy> isOld)
    {
        // In this order, so that a job which ends meanwhile is not missed
        List<Attempt> attempts = catalog.registries().interestsIn(session.getIdentity(), table.root()).stream()
                .flatMap(interests -> interests.registry().attempts().intact().values().stream())
                .toList();
        List<Copy> clones = descendants.of(session, table).stream()
                .map(clone -> new Copy(clone.record().location(), clone.names()))
                .toList();
        List<Copy> old = clones.stream().filter(isOld).toList();
        Stream<Copy> unfinished = attempts.stream()
                .filter(attempt -> attempt.sourceLocation().equals(table.root())
                        ? Math.min(attempt.firstVersion().orElse(Long.MAX_VALUE), attempt.sourceVersion()) < cleanSince
                        : isAmong(old, attempt.sourceLocation()))
                .filter(attempt -> !attempt.location().equals(table.root()) && !isAmong(clones, attempt.location()))
                .map(attempt -> new Copy(attempt.location(), List.of(attempt.target())));
        return Stream.concat(old.stream(), unfinished);
    }

    private static boolean isAmong(List<Copy> copies, StoragePath folder)
    {
        return copies.stream().anyMatch(copy -> copy.folder().equals(folder));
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
    private boolean isClean(ConnectorSession session, Copy clone, String tableId, long cleanSince)
    {
        try {
            // This catalog often has no access to a replica's store
            DeltaLog its = clone.names().stream().flatMap(name -> directory.find(name.catalog()).stream()).findFirst().orElse(catalog)
                    .log(session, clone.folder());
            long earliest = its.earliestVersion();
            return (earliest == 0 || purgeAt(its, earliest).isPresent()) && Stream.of(its.atVersion(earliest), its.latest())
                    .allMatch(version -> Lineage.of(version)
                            .filter(lineage -> lineage.sourceTableId().equals(tableId) && lineage.sourceVersion() >= cleanSince)
                            .isPresent());
        }
        catch (TrinoException e) {
            log.debug(e, "Can't read the clone at %s", clone.folder());
            return false;
        }
    }

    private static Optional<CommitSummary> purgeAt(DeltaLog table, long version)
    {
        try (Stream<CommitSummary> commit = table.history(version, version)) {
            return commit.filter(found -> CloneCommits.hasOperation(found, PurgedLog.OPERATION)).findFirst();
        }
    }
}
