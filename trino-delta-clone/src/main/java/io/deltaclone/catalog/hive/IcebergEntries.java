package io.deltaclone.catalog.hive;

import com.google.common.collect.Lists;
import com.google.inject.Inject;
import io.airlift.log.Logger;
import io.deltaclone.catalog.OpenIcebergTable;
import io.deltaclone.error.Failures;
import io.deltaclone.format.iceberg.IcebergFailures;
import io.deltaclone.format.iceberg.IcebergTable;
import io.deltaclone.storage.Storage;
import io.trino.metastore.AcidTransactionOwner;
import io.trino.metastore.Column;
import io.trino.metastore.StorageFormat;
import io.trino.metastore.Table;
import io.trino.plugin.hive.metastore.thrift.ThriftMetastore;
import io.trino.plugin.hive.metastore.thrift.ThriftMetastoreFactory;
import io.trino.spi.TrinoException;
import io.trino.spi.connector.ConnectorSession;
import io.trino.spi.connector.SchemaTableName;
import org.apache.iceberg.SnapshotRef;
import org.apache.iceberg.TableMetadata;
import software.amazon.awssdk.services.glue.GlueClient;
import software.amazon.awssdk.services.glue.model.ConcurrentModificationException;
import software.amazon.awssdk.services.glue.model.GetTableResponse;
import software.amazon.awssdk.services.glue.model.StorageDescriptor;

import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;

import static io.deltaclone.error.DeltaCloneErrorCode.DELTA_CLONE_COMMIT_OUTCOME_UNKNOWN;
import static io.deltaclone.error.DeltaCloneErrorCode.DELTA_CLONE_METASTORE_ERROR;
import static io.trino.plugin.hive.HiveErrorCode.HIVE_CONCURRENT_MODIFICATION_DETECTED;
import static io.trino.plugin.hive.TableType.EXTERNAL_TABLE;

/**
 * Iceberg tables in the metastore, where an entry points to the current metadata file. Moving that pointer is Iceberg's commit,
 * and is guarded as Trino's Iceberg connector guards it.
 */
final class IcebergEntries
{
    static final String METADATA_LOCATION = "metadata_location";

    private static final Logger log = Logger.get(IcebergEntries.class);

    private static final String PREVIOUS_METADATA_LOCATION = "previous_metadata_location";
    private static final String LOCK_ENABLED = "engine.hive.lock-enabled";
    private static final StorageFormat FORMAT = StorageFormat.create(
            "org.apache.hadoop.hive.serde2.lazy.LazySimpleSerDe",
            "org.apache.hadoop.mapred.FileInputFormat",
            "org.apache.hadoop.mapred.FileOutputFormat");

    private final Metastores metastores;
    private final Optional<ThriftMetastoreFactory> thrift;
    private final Optional<GlueClient> glue;

    /**
     * What an entry shows of its table to those who don't read the metadata.
     */
    record Description(List<Column> columns, Optional<String> comment) {}

    @Inject
    IcebergEntries(Metastores metastores, Optional<ThriftMetastoreFactory> thrift, Optional<GlueClient> glue)
    {
        this.metastores = metastores;
        this.thrift = thrift;
        this.glue = glue;
    }

    OpenIcebergTable open(ConnectorSession session, Storage storage, Table entry)
    {
        SchemaTableName name = entry.getSchemaTableName();
        IcebergTable table = IcebergTable.read(storage, metadataFile(entry));
        return new OpenIcebergTable(name, table, next -> commit(session, name, table, next));
    }

    private boolean commit(ConnectorSession session, SchemaTableName name, IcebergTable base, TableMetadata next)
    {
        Optional<Description> description = Optional.of(HiveColumns.describe(next))
                .filter(changed -> !changed.equals(HiveColumns.describe(base.metadata())) || changesSnapshot(base.metadata(), next));
        String file = base.writeSuccessor(next);
        try {
            if (swap(session, name, base.metadata().metadataFileLocation(), file, description)) {
                return true;
            }
        }
        catch (TrinoException e) {
            if (!Failures.isOutcomeUnknown(e)) {
                discard(base, file);
            }
            throw e;
        }
        discard(base, file);
        return false;
    }

    private static boolean changesSnapshot(TableMetadata base, TableMetadata next)
    {
        return !Objects.equals(base.ref(SnapshotRef.MAIN_BRANCH), next.ref(SnapshotRef.MAIN_BRANCH));
    }

    // Left there, it would pass for the latest with whoever goes by the folder.
    private static void discard(IcebergTable table, String uncommitted)
    {
        IcebergFailures.guard(uncommitted, () -> {
            table.storage().delete(List.of(table.resolve(uncommitted)));
            return uncommitted;
        });
    }

    private static String metadataFile(Table entry)
    {
        return Optional.ofNullable(entry.getParameters().get(METADATA_LOCATION))
                .orElseThrow(() -> new TrinoException(DELTA_CLONE_METASTORE_ERROR, "The metastore has no metadata_location for %s. Register the table again, or clone it by its location".formatted(entry.getSchemaTableName())));
    }

    /**
     * After a failure other than {@code DELTA_CLONE_COMMIT_OUTCOME_UNKNOWN} the entry has not been made.
     */
    void create(ConnectorSession session, SchemaTableName name, IcebergTable table)
    {
        Description description = HiveColumns.describe(table.metadata());
        // External, or a rename would move the folder
        Table entry = Table.builder()
                .setDatabaseName(name.getSchemaName())
                .setTableName(name.getTableName())
                .setOwner(metastores.owner(session))
                .setTableType(EXTERNAL_TABLE.name())
                .setDataColumns(description.columns())
                .setParameter("EXTERNAL", "TRUE")
                .setParameter("table_type", "ICEBERG")
                .setParameter(METADATA_LOCATION, table.metadata().metadataFileLocation())
                .setParameter(Table.TABLE_COMMENT, description.comment())
                .setParameter(TableEntries.QUERY_ID, session.getQueryId())
                .withStorage(storage -> storage.setStorageFormat(FORMAT).setLocation(table.metadata().location()))
                .build();
        metastores.createEntry(session, entry, "Run the statement again");
    }

    /**
     * @param description empty to leave it as it is
     * @return false if the entry no longer points to {@code expected}, and nothing has changed
     */
    private boolean swap(ConnectorSession session, SchemaTableName name, String expected, String next, Optional<Description> description)
    {
        Swap swap = new Swap(name, expected, next, description);
        Runnable unlock = lock(session, name);
        try {
            boolean swapped = glue.isPresent() ? swapOnGlue(glue.get(), swap) : swapEntry(session, swap);
            metastores.forget(session, name);
            return swapped;
        }
        catch (RuntimeException e) {
            return settle(session, swap, e);
        }
        finally {
            unlock.run();
        }
    }

    private Runnable lock(ConnectorSession session, SchemaTableName name)
    {
        if (thrift.isEmpty() || metastores.findCurrentEntry(session, name).filter(IcebergEntries::usesLocks).isEmpty()) {
            return () -> {};
        }
        ThriftMetastore client = thrift.get().createMetastore(Optional.of(session.getIdentity()));
        long lock;
        try {
            lock = client.acquireTableExclusiveLock(new AcidTransactionOwner(session.getUser()), session.getQueryId(), name.getSchemaName(), name.getTableName());
        }
        catch (TrinoException e) {
            throw new TrinoException(DELTA_CLONE_METASTORE_ERROR, "Can't lock the Iceberg table %s: %s. Run the statement again; if the metastore has no locks, set %s=false in the table's entry"
                    .formatted(name, e.getRawMessage(), LOCK_ENABLED), e);
        }
        return () -> {
            try {
                client.releaseTableLock(lock);
            }
            catch (RuntimeException e) {
                log.warn(e, "Could not release lock %s on %s; the metastore will time it out", lock, name);
            }
        };
    }

    private static boolean usesLocks(Table entry)
    {
        return Boolean.parseBoolean(entry.getParameters().getOrDefault(LOCK_ENABLED, "true"));
    }

    // The file metastore compares previous_metadata_location itself. Hive is asked to, for the sake of writers that take no lock.
    private boolean swapEntry(ConnectorSession session, Swap swap)
    {
        Optional<Table> current = metastores.findCurrentEntry(session, swap.name()).filter(entry -> swap.follows(entry.getParameters()));
        current.ifPresent(entry -> {
            Table.Builder next = Table.builder(entry).setParameters(swap.parameters(entry.getParameters()));
            swap.description().map(Description::columns).ifPresent(next::setDataColumns);
            metastores.replaceEntry(session, next.build(), Map.of("expected_parameter_key", METADATA_LOCATION, "expected_parameter_value", swap.expected()));
        });
        return current.isPresent();
    }

    // Trino's Glue metastore client sends no version id, and so would overwrite a commit that came in between.
    private static boolean swapOnGlue(GlueClient client, Swap swap)
    {
        GetTableResponse current = client.getTable(request -> request.databaseName(swap.name().getSchemaName()).name(swap.name().getTableName()));
        if (!swap.follows(current.table().parameters())) {
            return false;
        }
        StorageDescriptor storage = Optional.ofNullable(current.table().storageDescriptor())
                .map(found -> swap.description().map(changed -> found.toBuilder().columns(Lists.transform(changed.columns(), IcebergEntries::toGlue)).build()).orElse(found))
                .orElse(null);
        client.updateTable(request -> request.databaseName(swap.name().getSchemaName()).versionId(current.table().versionId()).tableInput(input -> input
                .name(current.table().name())
                .description(current.table().description())
                .owner(current.table().owner())
                .retention(current.table().retention())
                .tableType(current.table().tableType())
                .partitionKeys(current.table().partitionKeys())
                .storageDescriptor(storage)
                .parameters(swap.parameters(current.table().parameters()))));
        return true;
    }

    private static software.amazon.awssdk.services.glue.model.Column toGlue(Column column)
    {
        return software.amazon.awssdk.services.glue.model.Column.builder().name(column.getName()).type(column.getType().toString()).build();
    }

    // A client that lost its answer and tried again may even be refused because of its own first try.
    private boolean settle(ConnectorSession session, Swap swap, RuntimeException failure)
    {
        try {
            Map<String, String> now = metastores.findCurrentEntry(session, swap.name()).map(Table::getParameters).orElse(Map.of());
            if (swap.next().equals(now.get(METADATA_LOCATION)) || swap.next().equals(now.get(PREVIOUS_METADATA_LOCATION))) {
                return true;
            }
            boolean refused = failure instanceof ConcurrentModificationException
                    || Failures.hasCode(failure, HIVE_CONCURRENT_MODIFICATION_DETECTED);
            if (refused || (!swap.follows(now) && swap.expected().equals(now.get(PREVIOUS_METADATA_LOCATION)))) {
                return false;
            }
        }
        catch (RuntimeException e) {
            failure.addSuppressed(e);
        }
        throw new TrinoException(DELTA_CLONE_COMMIT_OUTCOME_UNKNOWN, "The metastore failed while committing to the Iceberg table %s: %s. Run the statement again".formatted(swap.name(), failure.getMessage()), failure);
    }

    private record Swap(SchemaTableName name, String expected, String next, Optional<Description> description)
    {
        boolean follows(Map<String, String> parameters)
        {
            return expected.equals(parameters.get(METADATA_LOCATION));
        }

        Map<String, String> parameters(Map<String, String> current)
        {
            Map<String, String> parameters = new HashMap<>(current);
            parameters.put(METADATA_LOCATION, next);
            parameters.put(PREVIOUS_METADATA_LOCATION, expected);
            description.ifPresent(changed -> {
                // Other writers' copies of what the metadata said
                parameters.keySet().removeIf(key -> key.startsWith("current-") || key.equals(Table.TABLE_COMMENT));
                changed.comment().ifPresent(comment -> parameters.put(Table.TABLE_COMMENT, comment));
            });
            return parameters;
        }
    }
}
