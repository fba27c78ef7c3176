package io.deltaclone.trino.clone;

import com.google.common.collect.ImmutableList;
import com.google.common.collect.Lists;
import com.google.common.collect.Streams;
import com.google.common.math.IntMath;
import com.google.inject.Inject;
import com.google.inject.Provider;
import io.airlift.log.Logger;
import io.airlift.slice.Slice;
import io.deltaclone.catalog.OpenTable;
import io.deltaclone.operation.call.CloneRights;
import io.deltaclone.operation.call.TableWork;
import io.deltaclone.operation.health.CloneHealth;
import io.deltaclone.operation.health.CloneHealth.Status;
import io.deltaclone.operation.health.KnownClones;
import io.deltaclone.operation.health.KnownClones.KnownClone;
import io.deltaclone.operation.health.Looks;
import io.deltaclone.operation.health.SourceStates;
import io.deltaclone.operation.replica.Freshness;
import io.deltaclone.operation.upkeep.AutomaticDrops;
import io.deltaclone.protect.CloneCatalog;
import io.deltaclone.protect.entry.Attempt;
import io.deltaclone.protect.registry.ListedClone;
import io.deltaclone.table.lineage.Lineage;
import io.deltaclone.trino.read.RowStreamTable;
import io.trino.spi.TrinoException;
import io.trino.spi.connector.ColumnMetadata;
import io.trino.spi.connector.ConnectorAccessControl;
import io.trino.spi.connector.ConnectorSession;
import io.trino.spi.connector.ConnectorTableMetadata;
import io.trino.spi.connector.SchemaTableName;
import io.trino.spi.connector.SystemTable;
import io.trino.spi.predicate.TupleDomain;
import io.trino.spi.type.StandardTypes;
import io.trino.spi.type.TypeManager;

import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Queue;
import java.util.Set;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.stream.Stream;

import static com.google.common.collect.ImmutableSet.toImmutableSet;
import static io.airlift.slice.Slices.utf8Slice;
import static io.trino.spi.type.BigintType.BIGINT;
import static io.trino.spi.type.TimestampWithTimeZoneType.TIMESTAMP_TZ_MILLIS;
import static io.trino.spi.type.VarcharType.VARCHAR;
import static java.util.Locale.ENGLISH;

/**
 * {@code system.clones}: a row for each clone that the user may see, and for each that was begun and given up.
 */
final class ClonesTable
        implements Provider<SystemTable>
{
    private static final Logger log = Logger.get(ClonesTable.class);
    // Rows are made a batch at a time, so that a LIMIT or a kill ends the work
    private static final int BATCH_FOR_EACH_THREAD = 16;
    private static final List<ColumnMetadata> COLUMNS_BEFORE_LAG = List.of(
            new ColumnMetadata("schema_name", VARCHAR),
            new ColumnMetadata("table_name", VARCHAR),
            new ColumnMetadata("kind", VARCHAR),
            new ColumnMetadata("source", VARCHAR),
            new ColumnMetadata("source_version", BIGINT),
            new ColumnMetadata("versions_behind", BIGINT),
            new ColumnMetadata("created_by", VARCHAR),
            new ColumnMetadata("created_at", TIMESTAMP_TZ_MILLIS),
            new ColumnMetadata("expires_at", TIMESTAMP_TZ_MILLIS),
            new ColumnMetadata("own_bytes", BIGINT),
            new ColumnMetadata("borrowed_files", BIGINT),
            new ColumnMetadata("borrowed_bytes", BIGINT),
            new ColumnMetadata("files_at_risk", BIGINT),
            new ColumnMetadata("safe_until", TIMESTAMP_TZ_MILLIS),
            new ColumnMetadata("status", VARCHAR),
            new ColumnMetadata("reason", VARCHAR),
            new ColumnMetadata("refreshed_at", TIMESTAMP_TZ_MILLIS));

    private final CloneCatalog catalog;
    private final KnownClones knownClones;
    private final SourceStates sources;
    private final Freshness.Reader freshness;
    private final List<ColumnMetadata> columns;

    @Inject
    ClonesTable(CloneCatalog catalog, KnownClones knownClones, SourceStates sources, Freshness.Reader freshness, TypeManager types)
    {
        // Only the engine has the interval types
        this(catalog, knownClones, sources, freshness, ImmutableList.<ColumnMetadata>builder()
                .addAll(COLUMNS_BEFORE_LAG)
                .add(new ColumnMetadata("lag", types.fromSqlType(StandardTypes.INTERVAL_DAY_TO_SECOND)))
                .add(new ColumnMetadata("catalog_name", VARCHAR))
                .build());
    }

    private ClonesTable(
            CloneCatalog catalog,
            KnownClones knownClones,
            SourceStates sources,
            Freshness.Reader freshness,
            List<ColumnMetadata> columns)
    {
        this.catalog = catalog;
        this.knownClones = knownClones;
        this.sources = sources;
        this.freshness = freshness;
        this.columns = columns;
    }

    @Override
    public SystemTable get()
    {
        return new RowStreamTable(new ConnectorTableMetadata(new SchemaTableName("system", "clones"), columns), (session, filter, access) ->
                concat(catalog.group().stream()
                        .filter(keeper -> accepts(filter, columns.size() - 1, keeper.name()))
                        .map(keeper -> in(keeper).rows(session, filter, access))));
    }

    // Unlike flatMap, this stays lazy when it is read through an iterator.
    private static Stream<List<?>> concat(Stream<Stream<List<?>>> parts)
    {
        return parts.reduce(Stream::concat).orElseGet(Stream::empty);
    }

    private ClonesTable in(CloneCatalog keeper)
    {
        return new ClonesTable(keeper, knownClones.in(keeper), sources.in(keeper), freshness.in(keeper), columns);
    }

    private Stream<List<?>> rows(ConnectorSession session, TupleDomain<Integer> filter, ConnectorAccessControl accessControl)
    {
        CloneRights rights = new CloneRights(accessControl).in(catalog);
        Queue<List<?>> unreadable = new ConcurrentLinkedQueue<>();
        Consumer<TrinoException> onUnreadable = failure -> {
            log.warn(failure, "Can't list a clone");
            unreadable.add(row(status(Status.UNKNOWN, Optional.of(
                    "A registry entry can't be read. maintain_clones and the server's log name it"))));
        };
        // Each row costs a pass over a clone's files, so rows that the query doesn't want are not made
        List<KnownClone> clones = knownClones.list(
                session,
                rights,
                listed(filter, 0, ListedClone::mayBeIn).and(listed(filter, 1, ListedClone::mayBeNamed)),
                name -> accepts(filter, 0, name),
                name -> accepts(filter, 1, name),
                onUnreadable);
        List<Attempt> abandoned = knownClones.abandoned(session, rights, onUnreadable);
        Looks looks = new Looks();
        TableWork work = new TableWork(catalog.config().getTableConcurrency(), () -> {});
        return Streams.concat(
                Lists.partition(clones, IntMath.saturatedMultiply(work.concurrency(), BATCH_FOR_EACH_THREAD)).stream()
                        .flatMap(batch -> work.flatMap(batch, clone -> describe(session, clone, looks).stream()).stream()),
                abandoned.stream().map(this::describe),
                unreadable.stream());
    }

    private Optional<List<?>> describe(ConnectorSession session, KnownClone known, Looks looks)
    {
        Map<String, Object> values = new HashMap<>(name(known.name()));
        values.put("kind", known.record().kind().depth());
        values.put("source", known.record().source());
        try {
            Optional<OpenTable> found = catalog.tables().findOpen(session, known.name());
            if (found.isEmpty()) {
                return Optional.empty();
            }
            OpenTable clone = found.get();
            clone.lineage().ifPresent(lineage -> addLineage(session, clone, lineage, looks, values));
            values.put("expires_at", clone.expiry());
            CloneHealth.Report report = sources.report(session, clone, known.record(), looks);
            // It was cloned here, and CREATE OR REPLACE has since made an ordinary table of it
            if (clone.lineage().isEmpty() && !known.record().madeElsewhere() && report.status() == Status.INDEPENDENT) {
                return Optional.empty();
            }
            values.put("own_bytes", report.ownBytes());
            values.put("borrowed_files", report.borrowed().files());
            values.put("borrowed_bytes", report.borrowed().bytes());
            values.put("files_at_risk", report.filesAtRisk());
            values.put("safe_until", report.safeUntil());
            values.putAll(status(report.status(), report.reason().or(() -> clone.expiry()
                    .filter(_ -> AutomaticDrops.hasTakenSourceName(clone))
                    .map(_ -> "It has taken its source's name, so it does not expire"))));
        }
        catch (TrinoException e) {
            log.warn(e, "Can't tell the state of clone %s", known.name());
            values.putAll(status(Status.UNKNOWN, Optional.of(e.getRawMessage())));
        }
        return Optional.of(row(values));
    }

    private void addLineage(ConnectorSession session, OpenTable clone, Lineage lineage, Looks looks, Map<String, Object> values)
    {
        values.put("kind", lineage.kind().depth());
        values.put("source", lineage.source());
        values.put("source_version", Optional.of(lineage.sourceVersion()).filter(_ -> lineage.sourceFormat().hasVersions()));
        Freshness state = freshness.of(session, clone, lineage, looks);
        values.put("versions_behind", state.versionsBehind());
        values.put("refreshed_at", state.refreshedAt());
        values.put("lag", state.lag().map(Duration::toMillis));
        values.put("created_by", lineage.createdBy());
        values.put("created_at", lineage.createdAt());
    }

    private List<?> describe(Attempt attempt)
    {
        Map<String, Object> values = new HashMap<>(name(attempt.target().inCatalog()));
        values.put("source", attempt.sourceLocation().toString());
        values.put("created_by", attempt.user());
        values.put("created_at", attempt.startedAt());
        values.putAll(status(Status.ABANDONED, Optional.of(
                "It was begun in %s and not finished. The same statement goes on there; maintain_clones clears it away"
                        .formatted(attempt.location()))));
        return row(values);
    }

    private static Map<String, Object> name(SchemaTableName name)
    {
        return Map.of("schema_name", name.getSchemaName(), "table_name", name.getTableName());
    }

    private static Map<String, Object> status(Status status, Optional<String> reason)
    {
        return Map.of("status", status.name().toLowerCase(ENGLISH), "reason", reason);
    }

    private List<?> row(Map<String, Object> values)
    {
        Map<String, Object> all = new HashMap<>(values);
        all.put("catalog_name", catalog.name());
        return columns.stream().map(column -> all.getOrDefault(column.getName(), Optional.empty())).toList();
    }

    // A listing has only hashes of the names, so it serves = and IN.
    private static Predicate<ListedClone> listed(TupleDomain<Integer> filter, int column, Function<Set<String>, Predicate<ListedClone>> by)
    {
        return filter.getDomains()
                .map(domains -> domains.get(column))
                .filter(domain -> !domain.isNullAllowed() && domain.getValues().isDiscreteSet())
                .map(domain -> by.apply(domain.getValues().getDiscreteSet().stream()
                        .map(name -> ((Slice) name).toStringUtf8())
                        .collect(toImmutableSet())))
                .orElse(_ -> true);
    }

    private static boolean accepts(TupleDomain<Integer> filter, int column, String value)
    {
        return filter.getDomain(column, VARCHAR).includesNullableValue(utf8Slice(value));
    }
}
