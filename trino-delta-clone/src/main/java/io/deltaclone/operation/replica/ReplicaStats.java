package io.deltaclone.operation.replica;

import io.airlift.log.Logger;
import io.deltaclone.catalog.OpenTable;
import io.deltaclone.operation.clone.HistoryRules;
import io.deltaclone.operation.health.Looks;
import io.deltaclone.protect.CloneCatalog;
import io.deltaclone.protect.entry.CloneRecord;
import io.deltaclone.table.definition.TableSetting;
import io.deltaclone.table.lineage.CloneKind;
import io.deltaclone.table.lineage.Lineage;
import io.trino.spi.TrinoException;
import io.trino.spi.classloader.ThreadContextClassLoader;
import io.trino.spi.connector.ConnectorSession;
import io.trino.spi.connector.SchemaTableName;
import org.weakref.jmx.Managed;

import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Supplier;
import java.util.stream.Stream;

import static java.util.Comparator.comparing;

/**
 * Gauges over a catalog's replicas, for JMX. A replica is a clone with history, or a deep clone that is not a backup: one that is
 * read-only even to a refresh, or that expires. They are measured when they are asked for.
 */
public final class ReplicaStats
{
    private static final Logger log = Logger.get(ReplicaStats.class);
    // However often a monitor asks, measuring takes no more than this share of the time
    private static final int PAUSE_FOR_EACH_MEASUREMENT = 20;

    private final CloneCatalog catalog;
    private final Freshness.Reader reader;
    private final Supplier<ConnectorSession> sessions;
    private Map<SchemaTableName, Freshness> replicas = Map.of();
    private long unreadable;
    private Instant validUntil = Instant.MIN;

    public ReplicaStats(CloneCatalog catalog, Freshness.Reader reader, Supplier<ConnectorSession> sessions)
    {
        this.catalog = catalog;
        this.reader = reader;
        this.sessions = sessions;
    }

    @Managed
    public synchronized long getReplicas()
    {
        return measure().size();
    }

    @Managed
    public synchronized double getMaxLagSeconds()
    {
        return longest(measure().values().stream().map(Freshness::lag));
    }

    @Managed
    public synchronized String getMostLaggingReplica()
    {
        return measure().entrySet().stream()
                .filter(replica -> replica.getValue().lag().isPresent() && replica.getValue().behindSince().isPresent())
                .min(comparing(replica -> replica.getValue().behindSince().orElseThrow()))
                .map(replica -> replica.getKey().toString())
                .orElse("");
    }

    @Managed
    public synchronized long getReplicasWithUnknownLag()
    {
        return measure().values().stream().filter(replica -> replica.lag().isEmpty()).count() + unreadable;
    }

    @Managed
    public synchronized double getMaxSecondsSinceRefresh()
    {
        return longest(measure().values().stream().map(replica -> replica.refreshedAt().map(Freshness::age)));
    }

    private static double longest(Stream<Optional<Duration>> durations)
    {
        return durations.flatMap(Optional::stream).mapToLong(Duration::toMillis).max().orElse(0) / 1000.0;
    }

    private Map<SchemaTableName, Freshness> measure()
    {
        Instant start = Instant.now();
        if (start.isBefore(validUntil)) {
            return replicas;
        }
        Map<SchemaTableName, Freshness> found = new HashMap<>();
        List<TrinoException> failures = new ArrayList<>();
        try (ThreadContextClassLoader _ = new ThreadContextClassLoader(getClass().getClassLoader())) {
            ConnectorSession session = sessions.get();
            Looks looks = new Looks();
            for (CloneRecord clone : catalog.registry(session).clones().all(failures::add)) {
                try {
                    catalog.namesOf(session, clone, _ -> true).forEach(name -> catalog.tables().findOpen(session, name)
                            .ifPresent(table -> table.lineage().filter(lineage -> isReplica(table, lineage))
                                    .ifPresent(lineage -> found.put(name, reader.of(session, table, lineage, looks)))));
                }
                catch (TrinoException e) {
                    failures.add(e);
                }
            }
        }
        catch (TrinoException e) {
            // A monitor would drop a gauge that throws, and raise no alarm
            failures.add(e);
        }
        failures.forEach(failure -> log.debug(failure, "Can't measure the lag of a clone"));
        replicas = found;
        unreadable = failures.size();
        validUntil = Instant.now().plus(Duration.between(start, Instant.now()).multipliedBy(PAUSE_FOR_EACH_MEASUREMENT));
        return replicas;
    }

    private static boolean isReplica(OpenTable table, Lineage lineage)
    {
        boolean isFrozen = TableSetting.READ_ONLY.in(table.properties()) && !TableSetting.REFRESHABLE.in(table.properties());
        return (lineage.kind() == CloneKind.DEEP || HistoryRules.hasHistory(table)) && !isFrozen && table.expiry().isEmpty();
    }
}
