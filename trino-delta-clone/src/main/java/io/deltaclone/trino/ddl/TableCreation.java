package io.deltaclone.trino.ddl;

import com.google.common.collect.Maps;
import com.google.inject.Inject;
import io.deltaclone.catalog.CatalogTable;
import io.deltaclone.catalog.TableCatalog;
import io.deltaclone.error.Failures;
import io.deltaclone.format.delta.DeltaLog;
import io.deltaclone.format.delta.Snapshot;
import io.deltaclone.format.delta.Transaction;
import io.deltaclone.format.delta.statistics.StatisticsFile;
import io.deltaclone.protect.CloneCatalog;
import io.deltaclone.storage.Storage;
import io.deltaclone.storage.StoragePath;
import io.deltaclone.storage.TableFolders;
import io.deltaclone.table.action.Action;
import io.deltaclone.table.action.DomainMetadata;
import io.deltaclone.table.definition.CatalogRules;
import io.deltaclone.table.definition.TableDefinition;
import io.deltaclone.table.definition.TableSetting;
import io.deltaclone.table.file.FileQuery;
import io.deltaclone.trino.common.TableProperties;
import io.deltaclone.trino.types.TypeMapping;
import io.trino.spi.TrinoException;
import io.trino.spi.connector.ColumnMetadata;
import io.trino.spi.connector.ConnectorSession;
import io.trino.spi.connector.ConnectorTableMetadata;
import io.trino.spi.connector.SaveMode;
import io.trino.spi.connector.SchemaNotFoundException;
import io.trino.spi.connector.SchemaTableName;

import java.io.IOException;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.function.Supplier;
import java.util.stream.Stream;

import static io.deltaclone.error.DeltaCloneErrorCode.DELTA_CLONE_APPEND_ONLY;
import static io.deltaclone.error.DeltaCloneErrorCode.DELTA_CLONE_COMMIT_OUTCOME_UNKNOWN;
import static io.deltaclone.error.DeltaCloneErrorCode.DELTA_CLONE_INVALID_LOCATION;
import static io.trino.spi.StandardErrorCode.ALREADY_EXISTS;
import static io.trino.spi.StandardErrorCode.TRANSACTION_CONFLICT;

/**
 * CREATE [OR REPLACE] TABLE [AS], in two steps so that data files can be written in between.
 */
public class TableCreation
{
    private final TableCatalog catalog;
    private final CloneCatalog folders;
    private final TypeMapping types;

    @Inject
    TableCreation(TableCatalog catalog, CloneCatalog folders, TypeMapping types)
    {
        this.catalog = catalog;
        this.folders = folders;
        this.types = types;
    }

    public void createEmpty(ConnectorSession session, ConnectorTableMetadata metadata, SaveMode mode)
    {
        commit(session, plan(session, metadata, mode == SaveMode.REPLACE), "", Stream::empty, Map.of());
    }

    /**
     * Checks the statement and settles the table's definition and folder. Changes nothing.
     */
    public NewTable plan(ConnectorSession session, ConnectorTableMetadata statement, boolean replace)
    {
        List<ColumnMetadata> columns = statement.getColumns().stream().map(types::storable).toList();
        ConnectorTableMetadata metadata =
                new ConnectorTableMetadata(statement.getTable(), columns, statement.getProperties(), statement.getComment());
        SchemaTableName name = metadata.getTable();
        if (!catalog.schemaExists(session, name.getSchemaName())) {
            throw new SchemaNotFoundException(name.getSchemaName());
        }
        Storage storage = folders.storage(session);
        Optional<StoragePath> location = TableProperties.location(metadata.getProperties()).map(storage::locate);
        Optional<CatalogTable> existing = replace ? catalog.findCurrentTable(session, name) : Optional.empty();
        if (existing.isPresent()) {
            return planReplacement(session, metadata, existing.get(), location);
        }
        if (catalog.exists(session, name)) {
            throw new TrinoException(ALREADY_EXISTS, "Table already exists: '%s'".formatted(name));
        }

        TableDefinition definition = NewDefinitions.create(session, metadata);
        StoragePath folder = location.orElseGet(() -> CatalogRules.of(definition).isManaged() || catalog.prefersCatalogManaged()
                ? catalog.newCatalogManagedLocation(session, name)
                : catalog.newManagedLocation(session, name));
        folders.checkFree(session, folder);
        CatalogTable table = new CatalogTable(name, folder, location.isEmpty());
        return new NewTable(table, catalog.rulesForNew(session, table).applyTo(definition), OptionalLong.empty());
    }

    /**
     * Commits the table with its files, and makes its entry.
     * After a failure other than {@code DELTA_CLONE_COMMIT_OUTCOME_UNKNOWN} no commit names the files.
     */
    public void commit(ConnectorSession session, NewTable plan, Supplier<Stream<? extends Action>> files, Map<String, Long> metrics)
    {
        commit(session, plan, " AS SELECT", files, metrics);
    }

    private NewTable planReplacement(ConnectorSession session, ConnectorTableMetadata metadata, CatalogTable table, Optional<StoragePath> location)
    {
        if (location.isPresent() && !location.get().equals(table.location())) {
            throw new TrinoException(DELTA_CLONE_INVALID_LOCATION, ("Table %s lies at %s, and replacing it can't move it to %s. Leave the "
                    + "location out, or create the table under another name")
                    .formatted(table.name(), table.location(), location.get()));
        }
        Snapshot replaced = catalog.log(session, table).latest();
        replaced.checkWritable();
        if (replaced.definition().setting(TableSetting.APPEND_ONLY)) {
            throw new TrinoException(DELTA_CLONE_APPEND_ONLY, "Table %s is append-only, so it can't be replaced. Set delta.appendOnly to false through extra_properties first".formatted(table.name()));
        }
        TableDefinition definition = NewDefinitions.replace(session, metadata, replaced.definition());
        return new NewTable(table, CatalogRules.of(replaced.definition()).applyTo(definition), OptionalLong.of(replaced.version()));
    }

    private void commit(ConnectorSession session, NewTable plan, String operationSuffix, Supplier<Stream<? extends Action>> files, Map<String, Long> metrics)
    {
        DeltaLog log = catalog.log(session, plan.table());
        boolean replacing = plan.replacedVersion().isPresent();
        Transaction transaction = replacing
                ? beginReplacement(log.atVersion(plan.replacedVersion().orElseThrow()), plan.definition(), "CREATE OR REPLACE TABLE" + operationSuffix)
                : log.create(plan.definition(), "CREATE TABLE" + operationSuffix);
        transaction.user(session)
                .parameter("isManaged", String.valueOf(plan.table().managed()))
                .parameter("partitionBy", OperationParameters.json(plan.definition().metadata().partitionColumns()))
                .parameter("properties", OperationParameters.json(plan.definition().metadata().configuration()))
                .actions(files);
        metrics.forEach(transaction::metric);
        if (replacing) {
            StatisticsFile statistics = new StatisticsFile(log);
            transaction.lastCheck(statistics::forget).commit();
            statistics.forget();
        }
        else {
            transaction.commit();
            enter(session, plan.table(), log);
        }
    }

    private static Transaction beginReplacement(Snapshot replaced, TableDefinition definition, String operation)
    {
        if (!replaced.tableId().equals(definition.metadata().id())) {
            throw new TrinoException(TRANSACTION_CONFLICT, "The table at %s was created anew while this statement ran. Nothing was changed; run it again".formatted(replaced.root()));
        }
        long now = System.currentTimeMillis();
        Transaction transaction = replaced.begin(operation)
                .definition(definition)
                .readWholeTable()
                .actions(() -> replaced.files(FileQuery.WITHOUT_STATS).map(file -> file.remove(now, true)));
        Maps.filterKeys(replaced.domains(), DomainMetadata.CLUSTERING_DOMAINS::contains).values().forEach(clustering -> transaction.action(clustering.remove()));
        return transaction;
    }

    private void enter(ConnectorSession session, CatalogTable table, DeltaLog log)
    {
        try {
            catalog.createTable(session, table);
        }
        catch (RuntimeException e) {
            if (!Failures.isOutcomeUnknown(e) && !undoFirstCommit(session, table, log, e)) {
                throw new TrinoException(DELTA_CLONE_COMMIT_OUTCOME_UNKNOWN, ("Table %s was written to %s, but its entry in the metastore "
                        + "failed: %s. Another statement may be using that folder, so it stays. If no table has it, register it")
                        .formatted(table.name(), table.location(), e.getMessage()), e);
            }
            throw e;
        }
    }

    /**
     * @return false if the commit may still stand
     */
    private boolean undoFirstCommit(ConnectorSession session, CatalogTable table, DeltaLog log, RuntimeException cause)
    {
        try {
            if (hasBeenUsed(session, log)) {
                return false;
            }
            // The log goes first, so that an entry which arrives late leads no writer into a half-deleted folder
            log.storage().deleteFolder(TableFolders.logFolder(table.location()));
            if (table.managed()) {
                log.storage().deleteFolder(table.location());
            }
            return true;
        }
        catch (IOException | RuntimeException e) {
            cause.addSuppressed(e);
            return false;
        }
    }

    // While a reply is awaited in vain, others can find the table, write to it, clone it and rename it. They can also register its folder.
    private boolean hasBeenUsed(ConnectorSession session, DeltaLog log)
    {
        return folders.folderUsers(session).find(log.root(), Instant.now()).isPresent()
                || folders.registries().interestsIn(session.getIdentity(), log.root()).stream().anyMatch(found -> !found.claims().isEmpty())
                || log.findLatest().filter(latest -> latest.version() == 0).isEmpty();
    }
}
