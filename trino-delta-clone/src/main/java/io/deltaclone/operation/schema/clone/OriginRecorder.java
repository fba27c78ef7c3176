package io.deltaclone.operation.schema.clone;

import com.google.common.collect.Maps;
import com.google.common.collect.Sets;
import io.deltaclone.operation.clone.CloneMode;
import io.deltaclone.protect.entry.ClonedSchema;
import io.deltaclone.protect.registry.SchemaRecord;
import io.trino.spi.connector.ConnectorSession;

import java.time.Duration;
import java.time.Instant;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;

import static com.google.common.collect.Comparators.max;

/**
 * Notes down what a target schema's tables and views have been cloned from.
 *
 * @param known what the registry had before the statement
 */
record OriginRecorder(ConnectorSession session, SchemaCloneRequest request, SchemaPair pair, List<SchemaPair> all, ClonedSchema known)
{
    /**
     * How long the schema has left, if it is to go whole.
     */
    Optional<Duration> timeLeft()
    {
        return known.origin().flatMap(ClonedSchema.Origin::expiresAt).map(end -> max(Duration.between(Instant.now(), end), Duration.ZERO));
    }

    /**
     * Comes first, so that a schema which is renewed does not expire meanwhile.
     *
     * @param created whether this statement has made the schema
     */
    void recordOrigin(boolean created)
    {
        if (!created && goesBackwards()) {
            return;
        }
        ClonedSchema.Origin earlier = known.origin().filter(origin -> origin.sourceCatalog().equals(pair.from().name()))
                .orElseGet(() -> ClonedSchema.Origin.begin(pair.to().name(), pair.target(), pair.from().name(), pair.source()));
        Map<String, String> companions = new HashMap<>(earlier.companions());
        all.stream().filter(other -> !other.equals(pair)).forEach(other -> companions.put(other.target(), other.source()));
        // Only a schema that was made to expire ever does: one that a backup is restored to must not
        Optional<Instant> expiry = request.options().expiresAfter()
                .filter(_ -> created || earlier.expiresAt().isPresent())
                .map(Instant.now()::plus)
                .or(() -> earlier.expiresAt().filter(_ -> request.mode() != CloneMode.REPLACE));
        ClonedSchema.Origin origin = new ClonedSchema.Origin(
                earlier.id(),
                pair.to().name(),
                pair.target(),
                pair.from().name(),
                Sets.union(earlier.sources(), Set.of(pair.source())),
                companions,
                created || earlier.madeForClones(),
                earlier.createdAt(),
                expiry,
                Instant.now());
        SchemaRecord record = pair.to().schemaRecord(session, pair.target());
        if (known.origin().filter(found -> !found.id().equals(origin.id())).isPresent()) {
            // Its bases lie in another catalog
            record.delete();
        }
        record.add(new ClonedSchema(Optional.of(origin), Map.of()));
    }

    void recordBases(Map<String, ClonedSchema.Base> bases, boolean created)
    {
        SchemaRecord record = pair.to().schemaRecord(session, pair.target());
        Map<String, ClonedSchema.Base> recorded = record.read().bases();
        Map<String, ClonedSchema.Base> news = Maps.filterEntries(bases, base -> !base.getValue().saysTheSame(recorded.get(base.getKey())));
        if (!news.isEmpty() && (created || !goesBackwards())) {
            record.add(new ClonedSchema(Optional.empty(), news));
        }
    }

    // A schema that is put back from its own clone stays the original.
    private boolean goesBackwards()
    {
        return pair.from().schemaRecord(session, pair.source()).read().origin()
                .filter(origin -> origin.comesFrom(pair.to().name(), pair.target()))
                // If each has been cloned from the other, the younger is the clone
                .filter(origin -> known.origin().filter(own -> own.createdAt().isAfter(origin.createdAt())).isEmpty())
                .isPresent();
    }
}
