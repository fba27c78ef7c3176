package io.deltaclone.trino;

import com.google.inject.Inject;
import com.google.inject.Injector;
import com.google.inject.Key;
import io.airlift.bootstrap.LifeCycleManager;
import io.deltaclone.trino.common.BranchAccess;
import io.deltaclone.trino.common.TableProperties;
import io.deltaclone.trino.common.TransactionTables;
import io.deltaclone.trino.ddl.Schemas;
import io.deltaclone.trino.statistics.AnalyzeOptions;
import io.trino.plugin.base.classloader.ClassLoaderSafeConnectorAccessControl;
import io.trino.plugin.base.classloader.ClassLoaderSafeConnectorMetadata;
import io.trino.plugin.base.classloader.ClassLoaderSafeConnectorPageSinkProvider;
import io.trino.plugin.base.classloader.ClassLoaderSafeConnectorPageSourceProvider;
import io.trino.plugin.base.classloader.ClassLoaderSafeConnectorSplitManager;
import io.trino.plugin.base.classloader.ClassLoaderSafeConnectorTableFunction;
import io.trino.plugin.base.classloader.ClassLoaderSafeNodePartitioningProvider;
import io.trino.plugin.base.classloader.ClassLoaderSafeSystemTable;
import io.trino.plugin.base.session.SessionPropertiesProvider;
import io.trino.spi.classloader.ThreadContextClassLoader;
import io.trino.spi.connector.Connector;
import io.trino.spi.connector.ConnectorAccessControl;
import io.trino.spi.connector.ConnectorCapabilities;
import io.trino.spi.connector.ConnectorMetadata;
import io.trino.spi.connector.ConnectorNodePartitioningProvider;
import io.trino.spi.connector.ConnectorPageSinkProvider;
import io.trino.spi.connector.ConnectorPageSourceProvider;
import io.trino.spi.connector.ConnectorSession;
import io.trino.spi.connector.ConnectorSplitManager;
import io.trino.spi.connector.ConnectorTransactionHandle;
import io.trino.spi.connector.SystemTable;
import io.trino.spi.connector.TableProcedureMetadata;
import io.trino.spi.function.FunctionProvider;
import io.trino.spi.function.table.ConnectorTableFunction;
import io.trino.spi.procedure.Procedure;
import io.trino.spi.session.PropertyMetadata;
import io.trino.spi.transaction.IsolationLevel;

import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;

import static com.google.common.collect.ImmutableList.toImmutableList;
import static com.google.common.collect.ImmutableSet.toImmutableSet;
import static io.trino.spi.connector.ConnectorCapabilities.DEFAULT_COLUMN_VALUE;
import static io.trino.spi.connector.ConnectorCapabilities.NOT_NULL_COLUMN_CONSTRAINT;
import static io.trino.spi.transaction.IsolationLevel.READ_COMMITTED;
import static io.trino.spi.transaction.IsolationLevel.checkConnectorSupports;
import static java.util.Objects.requireNonNull;
import static java.util.UUID.randomUUID;

/**
 * Hands the engine the connector's parts, each made to run under the plugin's class loader.
 */
public class DeltaCloneConnector
        implements Connector
{
    private final ClassLoader classLoader = getClass().getClassLoader();
    private final Map<ConnectorTransactionHandle, DeltaCloneMetadata> transactions = new ConcurrentHashMap<>();
    private final Injector injector;
    private final TransactionTables tables;

    @Inject
    DeltaCloneConnector(Injector injector, TransactionTables tables)
    {
        this.injector = injector;
        this.tables = tables;
    }

    @Override
    public ConnectorTransactionHandle beginTransaction(IsolationLevel isolationLevel, boolean readOnly, boolean autoCommit)
    {
        checkConnectorSupports(READ_COMMITTED, isolationLevel);
        ConnectorTransactionHandle transaction = new DeltaCloneTransactionHandle(randomUUID());
        try (ThreadContextClassLoader _ = new ThreadContextClassLoader(classLoader)) {
            transactions.put(transaction, injector.getInstance(DeltaCloneMetadata.Factory.class).create(tables.begin(transaction)));
        }
        return transaction;
    }

    @Override
    public ConnectorMetadata getMetadata(ConnectorSession session, ConnectorTransactionHandle transaction)
    {
        return new ClassLoaderSafeConnectorMetadata(requireNonNull(transactions.get(transaction), "transaction has ended"), classLoader);
    }

    @Override
    public void commit(ConnectorTransactionHandle transaction)
    {
        // Each statement has made its own commit to the table's log
        transactions.remove(transaction);
        tables.end(transaction);
    }

    @Override
    public void rollback(ConnectorTransactionHandle transaction)
    {
        DeltaCloneMetadata metadata = transactions.remove(transaction);
        tables.end(transaction);
        if (metadata != null) {
            try (ThreadContextClassLoader _ = new ThreadContextClassLoader(classLoader)) {
                metadata.writes().rollback();
            }
        }
    }

    @Override
    public ConnectorSplitManager getSplitManager()
    {
        return new ClassLoaderSafeConnectorSplitManager(injector.getInstance(ConnectorSplitManager.class), classLoader);
    }

    @Override
    public ConnectorPageSourceProvider getPageSourceProvider()
    {
        return new ClassLoaderSafeConnectorPageSourceProvider(injector.getInstance(ConnectorPageSourceProvider.class), classLoader);
    }

    @Override
    public ConnectorPageSinkProvider getPageSinkProvider()
    {
        return new ClassLoaderSafeConnectorPageSinkProvider(injector.getInstance(ConnectorPageSinkProvider.class), classLoader);
    }

    @Override
    public ConnectorNodePartitioningProvider getNodePartitioningProvider()
    {
        return new ClassLoaderSafeNodePartitioningProvider(injector.getInstance(ConnectorNodePartitioningProvider.class), classLoader);
    }

    @Override
    public Optional<FunctionProvider> getFunctionProvider()
    {
        return Optional.of(injector.getInstance(FunctionProvider.class));
    }

    @Override
    public Set<SystemTable> getSystemTables()
    {
        return injector.getInstance(new Key<Set<SystemTable>>() {}).stream()
                .map(table -> injector.getInstance(BranchAccess.class).guard(SystemTable.class, table))
                .map(table -> new ClassLoaderSafeSystemTable(table, classLoader))
                .collect(toImmutableSet());
    }

    @Override
    public Set<ConnectorTableFunction> getTableFunctions()
    {
        return injector.getInstance(new Key<Set<ConnectorTableFunction>>() {}).stream()
                .map(function -> injector.getInstance(BranchAccess.class).guard(ConnectorTableFunction.class, function))
                .map(function -> new ClassLoaderSafeConnectorTableFunction(function, classLoader))
                .collect(toImmutableSet());
    }

    /**
     * The engine calls a procedure under its own class loader, so each sets the plugin's itself.
     */
    @Override
    public Set<Procedure> getProcedures()
    {
        return injector.getInstance(new Key<Set<Procedure>>() {});
    }

    @Override
    public Set<TableProcedureMetadata> getTableProcedures()
    {
        return injector.getInstance(new Key<Set<TableProcedureMetadata>>() {});
    }

    @Override
    public List<PropertyMetadata<?>> getSessionProperties()
    {
        return injector.getInstance(new Key<Set<SessionPropertiesProvider>>() {}).stream()
                .flatMap(provider -> provider.getSessionProperties().stream())
                .collect(toImmutableList());
    }

    @Override
    public List<PropertyMetadata<?>> getSchemaProperties()
    {
        return Schemas.PROPERTIES;
    }

    @Override
    public List<PropertyMetadata<?>> getTableProperties()
    {
        return injector.getInstance(TableProperties.class).declarations();
    }

    @Override
    public List<PropertyMetadata<?>> getAnalyzeProperties()
    {
        return AnalyzeOptions.PROPERTIES;
    }

    @Override
    public ConnectorAccessControl getAccessControl()
    {
        return injector.getInstance(new Key<Optional<ConnectorAccessControl>>() {})
                .map(control -> new ClassLoaderSafeConnectorAccessControl(control, classLoader))
                .orElseThrow(UnsupportedOperationException::new);
    }

    @Override
    public Set<ConnectorCapabilities> getCapabilities()
    {
        return Set.of(NOT_NULL_COLUMN_CONSTRAINT, DEFAULT_COLUMN_VALUE);
    }

    @Override
    public void shutdown()
    {
        try (ThreadContextClassLoader _ = new ThreadContextClassLoader(classLoader)) {
            injector.getInstance(LifeCycleManager.class).stop();
        }
    }
}
