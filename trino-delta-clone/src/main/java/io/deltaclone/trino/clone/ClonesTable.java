package io.deltaclone.trino.clone;

import com.google.common.collect.Streams;
import com.google.inject.Inject;
import com.google.inject.Provider;
import io.airlift.log.Logger;
import io.deltaclone.format.delta.Snapshot;
import io.deltaclone.operation.clone.CloneCatalog;
import io.deltaclone.operation.clone.CloneHealth;
import io.deltaclone.operation.clone.CloneRights;
import io.deltaclone.operation.clone.KnownClones;
import io.deltaclone.operation.clone.KnownClones.KnownClone;
import io.deltaclone.operation.clone.SourceStates;
import io.deltaclone.operation.clone.iceberg.IcebergClones;
import io.deltaclone.table.lineage.CloneKind;
import io.deltaclone.table.lineage.Lineage;
import io.deltaclone.trino.read.RowStreamTable;
import io.trino.spi.TrinoException;
import io.trino.spi.connector.ColumnMetadata;
import io.trino.spi.connector.ConnectorAccessControl;
import io.trino.spi.connector.ConnectorSession;
import io.trino.spi.connector.ConnectorTableMetadata;
import io.trino.spi.connector.SchemaTableName;
import io.trino.spi.connector.SystemTable;
import io.trino.spi.predicate.Domain;
import io.trino.spi.predicate.TupleDomain;

import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.function.Predicate;
import java.util.stream.Stream;

import static io.airlift.slice.Slices.utf8Slice;
import static io.trino.spi.type.BigintType.BIGINT;
import static io.trino.spi.type.TimestampWithTimeZoneType.TIMESTAMP_TZ_MILLIS;
import static io.trino.spi.type.VarcharType.VARCHAR;
import static java.util.Locale.ENGLISH;

/**
 * {@code system.clones}: a row for each clone that the user may see.
 */
final class ClonesTable
        implements Provider<SystemTable>
{
    private static final Logger log = Logger.get(ClonesTable.class);
    private static final ConnectorTableMetadata METADATA = new ConnectorTableMetadata(new SchemaTableName("system", "clones"), List.of(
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
            new ColumnMetadata("status", VARCHAR)));

    private final CloneCatalog catalog;
    private final KnownClones knownClones;
    private final IcebergClones icebergClones;
    private final SourceStates sources;

    @Inject
    ClonesTable(CloneCatalog catalog, KnownClones knownClones, IcebergClones icebergClones, SourceStates sources)
    {
        this.sources = sources;
        this.catalog = catalog;
        this.knownClones = knownClones;
        this.icebergClones = icebergClones;
    }

    @Override
    public SystemTable get()
    {
        return new RowStreamTable(METADATA, this::rows);
    }

    private Stream<List<?>> rows(ConnectorSession session, TupleDomain<Integer> filter, ConnectorAccessControl accessControl)
    {
        // Each row costs a pass over a clone's files, so rows that the query doesn't want are not made
        Predicate<SchemaTableName> wanted = name -> accepts(filter, 0, name.getSchemaName()) && accepts(filter, 1, name.getTableName());
        List<List<?>> unreadable = new ArrayList<>();
        Consumer<TrinoException> onUnreadable = failure -> {
            log.warn(failure, "Can't list a clone");
            unreadable.add(row(Optional.empty(), Optional.empty(), Optional.empty(), Optional.empty(), Optional.empty()));
        };
        List<KnownClone> clones = knownClones.list(session, new CloneRights(accessControl), wanted, onUnreadable);
        Stream<List<?>> icebergRows = icebergClones.list(session, new CloneRights(accessControl), wanted, onUnreadable).stream().map(clone -> row(
                Optional.of(new Listed(clone.name(), clone.entry().kind(), clone.entry().source())),
                clone.lineage(),
                clone.lineage().flatMap(known -> sources.versionsBehind(session, known)),
                clone.expiry(),
                clone.report()));
        return Streams.concat(clones.stream().flatMap(clone -> describe(session, clone).stream()), icebergRows, unreadable.stream());
    }

    private Optional<List<?>> describe(ConnectorSession session, KnownClone clone)
    {
        Optional<Lineage> lineage = Optional.empty();
        Optional<Instant> expiry = Optional.empty();
        try {
            Snapshot snapshot = catalog.log(session, clone.table().location()).latest();
            lineage = Lineage.of(snapshot);
            expiry = Lineage.expiry(snapshot);
            CloneHealth.Report report = sources.health(session, snapshot).report();
            // It was cloned here, and CREATE OR REPLACE has since made an ordinary table of it
            if (lineage.isEmpty() && !clone.entry().madeElsewhere() && report.status() == CloneHealth.Status.INDEPENDENT) {
                return Optional.empty();
            }
            return Optional.of(row(Optional.of(Listed.of(clone)), lineage, lineage.flatMap(known -> sources.versionsBehind(session, known)), expiry, Optional.of(report)));
        }
        catch (TrinoException e) {
            log.warn(e, "Can't tell the state of clone %s", clone.table().name());
            return Optional.of(row(Optional.of(Listed.of(clone)), lineage, Optional.empty(), expiry, Optional.empty()));
        }
    }

    private static List<?> row(Optional<Listed> clone, Optional<Lineage> lineage, Optional<Long> versionsBehind, Optional<Instant> expiry, Optional<CloneHealth.Report> report)
    {
        return List.of(
                clone.map(known -> known.name().getSchemaName()),
                clone.map(known -> known.name().getTableName()),
                clone.map(known -> known.kind().depth()),
                lineage.map(Lineage::source).or(() -> clone.map(Listed::source)),
                lineage.filter(known -> known.sourceFormat().hasVersions()).map(Lineage::sourceVersion),
                versionsBehind,
                lineage.map(Lineage::createdBy),
                lineage.map(Lineage::createdAt),
                expiry,
                report.map(CloneHealth.Report::ownBytes),
                report.map(health -> health.borrowed().files()),
                report.map(health -> health.borrowed().bytes()),
                report.map(CloneHealth.Report::filesAtRisk),
                report.flatMap(CloneHealth.Report::safeUntil),
                report.map(CloneHealth.Report::status).orElse(CloneHealth.Status.UNKNOWN).name().toLowerCase(ENGLISH));
    }

    private static boolean accepts(TupleDomain<Integer> filter, int column, String value)
    {
        return filter.getDomains().map(domains -> domains.getOrDefault(column, Domain.all(VARCHAR)).includesNullableValue(utf8Slice(value))).orElse(false);
    }

    private record Listed(SchemaTableName name, CloneKind kind, String source)
    {
        static Listed of(KnownClone clone)
        {
            return new Listed(clone.table().name(), clone.entry().kind(), clone.entry().source());
        }
    }
}
