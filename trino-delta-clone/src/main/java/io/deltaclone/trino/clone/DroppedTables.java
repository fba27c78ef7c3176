package io.deltaclone.trino.clone;

import com.google.inject.Inject;
import com.google.inject.Provider;
import io.airlift.units.Duration;
import io.deltaclone.catalog.CloneConfig;
import io.deltaclone.operation.call.CloneRights;
import io.deltaclone.operation.lifecycle.Recovery;
import io.deltaclone.protect.CloneCatalog;
import io.deltaclone.protect.drop.Drops;
import io.deltaclone.trino.read.RowStreamTable;
import io.trino.plugin.base.session.SessionPropertiesProvider;
import io.trino.spi.TrinoException;
import io.trino.spi.connector.ColumnMetadata;
import io.trino.spi.connector.ConnectorTableMetadata;
import io.trino.spi.connector.SchemaTableName;
import io.trino.spi.connector.SystemTable;
import io.trino.spi.session.PropertyMetadata;

import java.util.List;

import static io.trino.plugin.base.session.PropertyMetadataUtil.durationProperty;
import static io.trino.spi.StandardErrorCode.INVALID_SESSION_PROPERTY;
import static io.trino.spi.type.TimestampWithTimeZoneType.TIMESTAMP_TZ_MILLIS;
import static io.trino.spi.type.VarcharType.VARCHAR;

/**
 * {@code system.dropped_tables}, and the session property that says how long a DROP keeps a table there.
 */
final class DroppedTables
        implements Provider<SystemTable>, SessionPropertiesProvider
{
    private static final ConnectorTableMetadata METADATA = new ConnectorTableMetadata(new SchemaTableName("system", "dropped_tables"),
            List.of(
                    new ColumnMetadata("schema_name", VARCHAR),
                    new ColumnMetadata("table_name", VARCHAR),
                    new ColumnMetadata("location", VARCHAR),
                    new ColumnMetadata("operation", VARCHAR),
                    new ColumnMetadata("dropped_by", VARCHAR),
                    new ColumnMetadata("dropped_at", TIMESTAMP_TZ_MILLIS),
                    new ColumnMetadata("recoverable_until", TIMESTAMP_TZ_MILLIS),
                    new ColumnMetadata("catalog_name", VARCHAR)));

    private final Recovery recovery;
    private final CloneCatalog catalog;
    private final CloneConfig config;

    @Inject
    DroppedTables(Recovery recovery, CloneCatalog catalog, CloneConfig config)
    {
        this.recovery = recovery;
        this.catalog = catalog;
        this.config = config;
    }

    @Override
    public List<PropertyMetadata<?>> getSessionProperties()
    {
        return List.of(durationProperty(
                Drops.RETENTION,
                "How long a dropped table can be undropped",
                config.getDropRetention(),
                retention -> {
                    if (retention.compareTo(Duration.valueOf(CloneConfig.LONGEST_DROP_RETENTION)) > 0) {
                        throw new TrinoException(INVALID_SESSION_PROPERTY, "%s can be at most %s"
                                .formatted(Drops.RETENTION, CloneConfig.LONGEST_DROP_RETENTION));
                    }
                },
                false));
    }

    @Override
    public SystemTable get()
    {
        return new RowStreamTable(METADATA, (session, _, accessControl) -> catalog.group().stream().flatMap(keeper -> {
            CloneRights rights = new CloneRights(accessControl).in(keeper);
            return recovery.in(keeper).dropped(session, name -> !rights.visible(List.of(name)).isEmpty()).stream().map(table -> List.of(
                    table.name().schema(),
                    table.name().table(),
                    table.location().toString(),
                    table.operation(),
                    table.droppedBy(),
                    table.droppedAt(),
                    table.recoverableUntil(),
                    keeper.name()));
        }));
    }
}
