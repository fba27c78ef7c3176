package io.deltaclone.operation.replica;

import com.google.common.collect.Comparators;
import com.google.inject.Inject;
import io.airlift.log.Logger;
import io.deltaclone.catalog.OpenDeltaTable;
import io.deltaclone.catalog.OpenIcebergTable;
import io.deltaclone.catalog.OpenTable;
import io.deltaclone.format.delta.DeltaLog;
import io.deltaclone.format.delta.Snapshot;
import io.deltaclone.operation.clone.HistoryRules;
import io.deltaclone.operation.health.Looks;
import io.deltaclone.operation.health.SourceStates;
import io.deltaclone.operation.lineage.RefreshCommit;
import io.deltaclone.protect.CatalogDirectory;
import io.deltaclone.protect.CloneCatalog;
import io.deltaclone.table.action.CommitSummary;
import io.deltaclone.table.lineage.Lineage;
import io.deltaclone.table.lineage.SourceFormat;
import io.trino.spi.TrinoException;
import io.trino.spi.connector.ConnectorSession;

import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;

/**
 * How far a clone is behind its source, in time.
 *
 * @param refreshedAt when it last took a version from its source
 * @param versionsBehind empty if the source is gone, out of reach or without versions
 * @param behindSince the time of the oldest commit that it lacks or, where that is unknown, a time before it
 * @param sourceLostName whether the source was renamed or dropped. Its log may then stand still while another table takes the writes
 */
public record Freshness(Optional<Instant> refreshedAt, Optional<Long> versionsBehind, Optional<Instant> behindSince, boolean sourceLostName)
{
    private static final Logger log = Logger.get(Freshness.class);

    /**
     * Empty if it is unknown.
     */
    public Optional<Duration> lag()
    {
        return versionsBehind.filter(count -> count >= 0 && !sourceLostName)
                .map(_ -> behindSince.map(Freshness::age).orElse(Duration.ZERO));
    }

    static Duration age(Instant time)
    {
        return Comparators.max(Duration.between(time, Instant.now()), Duration.ZERO);
    }

    private record RefreshTime(Instant time) {}

    public record Reader(CloneCatalog catalog, CatalogDirectory directory, SourceStates sources)
    {
        @Inject
        public Reader {}

        public Reader in(CloneCatalog keeper)
        {
            return new Reader(keeper, directory, sources.in(keeper));
        }

        public Freshness of(ConnectorSession session, OpenTable clone, Lineage lineage, Looks looks)
        {
            Optional<Instant> refreshedAt = refreshedAt(clone, lineage);
            Instant atLatest = refreshedAt.orElse(lineage.createdAt());
            if (lineage.sourceFormat() != SourceFormat.DELTA) {
                Optional<Long> behind = sources.versionsBehind(session, lineage);
                return new Freshness(refreshedAt, behind, behind.filter(count -> count > 0).map(_ -> atLatest), false);
            }
            try {
                // The clone may have been refreshed since the look
                Optional<Snapshot> source = looks.latest(sourceLog(session, lineage))
                        .flatMap(seen -> SourceStates.hasReached(seen, lineage) ? Optional.of(seen) : findSource(session, lineage));
                return new Freshness(
                        refreshedAt,
                        source.map(found -> found.version() - lineage.sourceVersion()),
                        source.filter(found -> found.version() > lineage.sourceVersion() && !follows(found, lineage))
                                .map(found -> timeOf(found, lineage.sourceVersion() + 1, looks).orElse(atLatest)),
                        source.isPresent() && hasLostName(session, lineage, looks));
            }
            catch (TrinoException e) {
                log.debug(e, "Can't read the source at %s", lineage.sourceLocation());
                return new Freshness(refreshedAt, Optional.empty(), Optional.empty(), false);
            }
        }

        private static Optional<Instant> refreshedAt(OpenTable clone, Lineage lineage)
        {
            try {
                return switch (clone) {
                    case OpenDeltaTable delta -> delta.snapshot()
                            .remembered(RefreshTime.class, () -> findRefreshTime(delta, lineage).map(RefreshTime::new))
                            .map(RefreshTime::time);
                    case OpenIcebergTable iceberg -> Optional.ofNullable(iceberg.table().metadata().snapshot(lineage.baseVersion()))
                            .map(snapshot -> Instant.ofEpochMilli(snapshot.timestampMillis()));
                };
            }
            catch (TrinoException e) {
                // An old commit may be damaged while the table is sound
                log.debug(e, "Can't tell when %s was refreshed", clone.name());
                return Optional.empty();
            }
        }

        // Version 0 is the commit that made the clone, so the log need not be searched. With history it bears the source's time.
        private static Optional<Instant> findRefreshTime(OpenDeltaTable clone, Lineage lineage)
        {
            return clone.version() == 0 && !HistoryRules.hasHistory(clone)
                    ? Optional.of(clone.snapshot().timestamp())
                    : RefreshCommit.last(clone.snapshot(), lineage).map(RefreshCommit::time);
        }

        public Optional<Snapshot> findSource(ConnectorSession session, Lineage lineage)
        {
            return sourceLog(session, lineage).findLatest().filter(source -> source.tableId().equals(lineage.sourceTableId()));
        }

        // A replica's own catalog often has no access to the source's store.
        private DeltaLog sourceLog(ConnectorSession session, Lineage lineage)
        {
            return lineage.sourceCatalog().flatMap(directory::find).orElse(catalog).log(session, lineage.sourceLocation());
        }

        // The names of a catalog that this cluster lacks are unknown.
        private boolean hasLostName(ConnectorSession session, Lineage lineage, Looks looks)
        {
            Optional<CloneCatalog> owner = lineage.sourceCatalog().map(directory::find).orElse(Optional.of(catalog));
            try {
                return owner.flatMap(found -> lineage.sourceName().filter(name -> !looks.answer(
                        List.of("named", found.qualify(name), lineage.sourceLocation()),
                        () -> found.tables().standsFor(session, name, lineage.sourceLocation())))).isPresent();
            }
            catch (TrinoException e) {
                log.debug(e, "Can't look up %s", lineage.source());
                return true;
            }
        }

        // After a fail-back the roles are swapped, and the source's new versions are the clone's own.
        private static boolean follows(Snapshot source, Lineage clone)
        {
            return Lineage.of(source)
                    .filter(its -> its.sourceTableId().equals(clone.tableId()) && its.sourceVersion() >= clone.baseVersion())
                    .filter(its -> its.baseVersion() == source.version())
                    .isPresent();
        }

        private static Optional<Instant> timeOf(Snapshot table, long version, Looks looks)
        {
            return looks.time(List.of(table.root(), table.tableId(), version), () -> {
                try (Stream<CommitSummary> commit = table.log().history(version, version)) {
                    return commit.map(CommitSummary::timestamp).findFirst();
                }
            });
        }
    }
}
