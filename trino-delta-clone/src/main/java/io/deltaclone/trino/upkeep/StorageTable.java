package io.deltaclone.trino.upkeep;

import com.google.inject.Inject;
import com.google.inject.Provider;
import io.airlift.log.Logger;
import io.deltaclone.operation.call.CloneRights;
import io.deltaclone.operation.health.KnownClones;
import io.deltaclone.operation.lifecycle.Recovery;
import io.deltaclone.operation.upkeep.Footprints;
import io.deltaclone.protect.CloneCatalog;
import io.deltaclone.protect.entry.DroppedTable;
import io.deltaclone.trino.read.RowStreamTable;
import io.trino.spi.connector.ColumnMetadata;
import io.trino.spi.connector.ConnectorAccessControl;
import io.trino.spi.connector.ConnectorSession;
import io.trino.spi.connector.ConnectorTableMetadata;
import io.trino.spi.connector.SchemaTableName;
import io.trino.spi.connector.SystemTable;
import io.trino.spi.predicate.TupleDomain;

import java.time.Instant;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.Predicate;
import java.util.stream.Stream;

import static io.airlift.slice.Slices.utf8Slice;
import static io.trino.spi.type.BigintType.BIGINT;
import static io.trino.spi.type.TimestampWithTimeZoneType.TIMESTAMP_TZ_MILLIS;
import static io.trino.spi.type.VarcharType.VARCHAR;

/**
 * {@code system.storage}: what each table that the user may see costs, dropped ones too.
 */
record StorageTable(CloneCatalog catalog, KnownClones clones, Recovery recovery, Footprints footprints)
        implements Provider<SystemTable>
{
    private static final Logger log = Logger.get(StorageTable.class);
    private static final ConnectorTableMetadata METADATA = new ConnectorTableMetadata(new SchemaTableName("system", "storage"), List.of(
            new ColumnMetadata("schema_name", VARCHAR),
            new ColumnMetadata("table_name", VARCHAR),
            new ColumnMetadata("live_bytes", BIGINT),
            new ColumnMetadata("history_bytes", BIGINT),
            new ColumnMetadata("kept_for_clones_bytes", BIGINT),
            new ColumnMetadata("borrowed_bytes", BIGINT),
            new ColumnMetadata("dropped_at", TIMESTAMP_TZ_MILLIS)));

    @Inject
    StorageTable {}

    @Override
    public SystemTable get()
    {
        return new RowStreamTable(METADATA, this::rows);
    }

    // Each row costs a listing of a table's folder, so rows that the query doesn't want are not made.
    private Stream<List<?>> rows(ConnectorSession session, TupleDomain<Integer> filter, ConnectorAccessControl accessControl)
    {
        CloneRights rights = new CloneRights(accessControl);
        Predicate<String> inSchema = accepted(filter, 0);
        Predicate<String> hasName = accepted(filter, 1);
        Set<SchemaTableName> names = new HashSet<>();
        catalog.tables().listSchemas(session).stream().filter(inSchema)
                .flatMap(schema -> rights.visible(catalog.tables().listRelations(session, schema).keySet()).stream())
                .filter(name -> hasName.test(name.getTableName()) && catalog.tables().isDeltaTable(session, name))
                .forEach(names::add);
        // These add the branches and the Iceberg clones
        clones.list(session, rights, _ -> true, inSchema, hasName, failure -> log.warn(failure, "Can't list a clone"))
                .forEach(clone -> names.add(clone.name()));
        List<DroppedTable> dropped = recovery.dropped(session, name ->
                inSchema.test(name.getSchemaName()) && hasName.test(name.getTableName()) && !rights.visible(List.of(name)).isEmpty());
        return Stream.concat(
                names.stream().flatMap(name -> footprints.of(session, name).stream().map(bytes -> row(name, bytes, Optional.empty()))),
                dropped.stream().map(table ->
                        row(table.name().inCatalog(), footprints.of(session, table), Optional.of(table.droppedAt()))));
    }

    private static List<?> row(SchemaTableName name, Footprints.Bytes bytes, Optional<Instant> droppedAt)
    {
        return List.of(
                name.getSchemaName(),
                name.getTableName(),
                bytes.live(),
                bytes.history(),
                bytes.keptForClones(),
                bytes.borrowed(),
                droppedAt);
    }

    private static Predicate<String> accepted(TupleDomain<Integer> filter, int column)
    {
        return value -> filter.getDomain(column, VARCHAR).includesNullableValue(utf8Slice(value));
    }
}
