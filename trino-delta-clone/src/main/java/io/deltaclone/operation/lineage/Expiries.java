package io.deltaclone.operation.lineage;

import io.deltaclone.catalog.OpenDeltaTable;
import io.deltaclone.catalog.OpenIcebergTable;
import io.deltaclone.catalog.OpenTable;
import io.deltaclone.format.delta.Snapshot;
import io.deltaclone.operation.call.ConflictRetries;
import io.deltaclone.table.action.Metadata;
import io.deltaclone.table.definition.TableDefinition;
import io.deltaclone.table.lineage.Lineage;
import io.trino.spi.TrinoException;
import io.trino.spi.connector.ConnectorSession;
import org.apache.iceberg.TableMetadata;

import java.util.HashMap;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Supplier;

import static io.trino.spi.StandardErrorCode.TRANSACTION_CONFLICT;

/**
 * Takes the expiry off a clone that has become something else than it was meant for.
 */
public final class Expiries
{
    private Expiries() {}

    /**
     * @param table opened again after each lost race
     */
    public static void clear(ConnectorSession session, Supplier<Optional<? extends OpenTable>> table)
    {
        ConflictRetries.run(() -> table.get().filter(clone -> clone.expiry().isPresent()).ifPresent(clone -> {
            switch (clone) {
                case OpenDeltaTable delta -> clear(session, delta.snapshot());
                case OpenIcebergTable iceberg -> clear(iceberg);
            }
        }));
    }

    private static void clear(ConnectorSession session, Snapshot clone)
    {
        Metadata metadata = clone.definition().metadata();
        Map<String, String> properties = new HashMap<>(metadata.configuration());
        properties.remove(Lineage.EXPIRES_AT);
        properties.remove(Lineage.APPROVED_EXPIRY);
        clone.begin("UNSET TBLPROPERTIES")
                .user(session)
                .parameter("properties", "[\"%s\"]".formatted(Lineage.EXPIRES_AT))
                .definition(new TableDefinition(clone.definition().protocol(), metadata.withConfiguration(properties)))
                .commit();
    }

    private static void clear(OpenIcebergTable clone)
    {
        Set<String> keys = Set.of(Lineage.EXPIRES_AT, Lineage.APPROVED_EXPIRY);
        TableMetadata next = TableMetadata.buildFrom(clone.table().metadata()).removeProperties(keys).build();
        if (!clone.committer().commit(next)) {
            throw new TrinoException(TRANSACTION_CONFLICT, "%s was changed while its expiry was being taken off. Run the statement again"
                    .formatted(clone.name()));
        }
    }
}
