package io.deltaclone.catalog.hive;

import com.google.common.base.Throwables;
import com.google.common.reflect.Reflection;
import com.google.inject.Inject;
import io.deltaclone.catalog.CatalogConfig;
import io.deltaclone.catalog.MetastoreClients;
import io.deltaclone.error.Failures;
import io.trino.metastore.HiveMetastore;
import io.trino.metastore.HiveMetastoreFactory;
import io.trino.metastore.PrincipalPrivileges;
import io.trino.metastore.Table;
import io.trino.metastore.cache.CachingHiveMetastore;
import io.trino.plugin.hive.metastore.glue.GlueCache;
import io.trino.spi.TrinoException;
import io.trino.spi.connector.ConnectorSession;
import io.trino.spi.connector.SchemaTableName;

import java.lang.reflect.InvocationTargetException;
import java.util.Map;
import java.util.Optional;
import java.util.function.Predicate;

import static io.deltaclone.error.DeltaCloneErrorCode.DELTA_CLONE_COMMIT_OUTCOME_UNKNOWN;
import static io.deltaclone.error.DeltaCloneErrorCode.DELTA_CLONE_METASTORE_ERROR;
import static io.trino.metastore.PrincipalPrivileges.NO_PRIVILEGES;
import static io.trino.plugin.hive.HiveErrorCode.HIVE_METASTORE_ERROR;
import static io.trino.plugin.hive.metastore.MetastoreUtil.buildInitialPrivilegeSet;
import static io.trino.plugin.hive.util.HiveUtil.isHiveSystemSchema;
import static java.util.Objects.requireNonNull;

/**
 * The metastore as a query's user reaches it, and who owns what that user makes there.
 */
class Metastores
{
    private final HiveMetastoreFactory factory;
    private final MetastoreClients clients;
    private final Optional<GlueCache> glueCache;
    private final boolean engineKeepsOwners;

    @Inject
    Metastores(HiveMetastoreFactory factory, MetastoreClients clients, Optional<GlueCache> glueCache, CatalogConfig config)
    {
        this.factory = factory;
        this.clients = clients;
        this.glueCache = glueCache;
        this.engineKeepsOwners = config.getSecurity() == CatalogConfig.Security.SYSTEM;
    }

    HiveMetastore of(ConnectorSession session)
    {
        HiveMetastore client = clients.create(session.getIdentity());
        return Reflection.newProxy(HiveMetastore.class, (_, method, arguments) -> {
            try {
                return method.invoke(client, arguments);
            }
            catch (InvocationTargetException e) {
                if (e.getCause() instanceof TrinoException failure && Failures.hasCode(failure, HIVE_METASTORE_ERROR)) {
                    throw new TrinoException(DELTA_CLONE_METASTORE_ERROR, "The metastore failed in %s: %s. Check it and the catalog's rights to it".formatted(method.getName(), failure.getRawMessage()), failure);
                }
                throw requireNonNull(e.getCause());
            }
        });
    }

    private Optional<CachingHiveMetastore> cache(ConnectorSession session)
    {
        return factory.createMetastore(Optional.of(session.getIdentity())) instanceof CachingHiveMetastore cache ? Optional.of(cache) : Optional.empty();
    }

    Optional<Table> findEntry(ConnectorSession session, SchemaTableName name)
    {
        return of(session).getTable(name.getSchemaName(), name.getTableName());
    }

    /**
     * Goes past the cache, if the catalog has one.
     */
    Optional<Table> findCurrentEntry(ConnectorSession session, SchemaTableName name)
    {
        forget(session, name);
        return findEntry(session, name);
    }

    /**
     * The current entry of a table that is not Delta.
     */
    Optional<Table> findForeignEntry(ConnectorSession session, SchemaTableName name)
    {
        if (isHiveSystemSchema(name.getSchemaName())) {
            return Optional.empty();
        }
        return findCurrentEntry(session, name).filter(TableEntries::isOtherFormat);
    }

    void forget(ConnectorSession session, SchemaTableName name)
    {
        cache(session).ifPresent(cache -> cache.invalidateTable(name.getSchemaName(), name.getTableName()));
        glueCache.ifPresent(cache -> cache.invalidateTable(name.getSchemaName(), name.getTableName(), true));
    }

    void forgetAll(ConnectorSession session)
    {
        cache(session).ifPresent(CachingHiveMetastore::flushCache);
        glueCache.ifPresent(GlueCache::flushCache);
    }

    /**
     * Like the other changes with a remedy, it looks whether a request went through although its answer was lost.
     *
     * @param remedy for a user who can't be told that
     */
    void createEntry(ConnectorSession session, Table entry, String remedy)
    {
        try {
            of(session).createTable(entry, privileges(entry));
        }
        catch (RuntimeException e) {
            settle(session, "creating", entry.getSchemaTableName(), remedy, e, found -> found
                    .filter(made -> session.getQueryId().equals(made.getParameters().get(TableEntries.QUERY_ID)) && TableEntries.location(made).equals(TableEntries.location(entry)))
                    .isPresent());
        }
    }

    void renameEntry(ConnectorSession session, Table entry, SchemaTableName newName)
    {
        try {
            of(session).renameTable(entry.getDatabaseName(), entry.getTableName(), newName.getSchemaName(), newName.getTableName());
        }
        catch (TrinoException e) {
            rethrowIfRefusal(e);
            settle(session, "renaming a table to", newName, "SHOW TABLES tells which name it has", e, found -> found
                    .filter(renamed -> TableEntries.location(renamed).equals(TableEntries.location(entry)) && renamed.getViewOriginalText().equals(entry.getViewOriginalText()))
                    .isPresent());
        }
    }

    void replaceEntry(ConnectorSession session, Table entry)
    {
        replaceEntry(session, entry, Map.of());
    }

    void replaceEntry(ConnectorSession session, Table entry, Map<String, String> context)
    {
        of(session).replaceTable(entry.getDatabaseName(), entry.getTableName(), entry, privileges(entry), context);
    }

    /**
     * The metastore is never asked to delete files: it knows nothing of the clones that need them.
     *
     * @return false if the request failed, though the name is gone
     */
    boolean dropEntry(ConnectorSession session, SchemaTableName name, String remedy)
    {
        try {
            of(session).dropTable(name.getSchemaName(), name.getTableName(), false);
            return true;
        }
        catch (TrinoException e) {
            rethrowIfRefusal(e);
            settle(session, "dropping", name, remedy, e, Optional::isEmpty);
            return false;
        }
    }

    static TrinoException outcomeUnknown(String doing, SchemaTableName name, String remedy, RuntimeException failure)
    {
        return new TrinoException(DELTA_CLONE_COMMIT_OUTCOME_UNKNOWN, "The metastore failed while %s %s: %s. %s".formatted(doing, name, Throwables.getRootCause(failure).getMessage(), remedy), failure);
    }

    private static void rethrowIfRefusal(TrinoException failure)
    {
        if (!Failures.hasCode(failure, DELTA_CLONE_METASTORE_ERROR)) {
            throw failure;
        }
    }

    private void settle(ConnectorSession session, String doing, SchemaTableName name, String remedy, RuntimeException failure, Predicate<Optional<Table>> tookEffect)
    {
        Optional<Table> found;
        try {
            found = findCurrentEntry(session, name);
        }
        catch (RuntimeException e) {
            failure.addSuppressed(e);
            throw outcomeUnknown(doing, name, remedy, failure);
        }
        if (!tookEffect.test(found)) {
            throw failure;
        }
    }

    boolean engineKeepsOwners()
    {
        return engineKeepsOwners;
    }

    Optional<String> owner(ConnectorSession session)
    {
        return engineKeepsOwners ? Optional.empty() : Optional.of(session.getUser());
    }

    private PrincipalPrivileges privileges(Table entry)
    {
        return engineKeepsOwners || entry.getOwner().isEmpty() ? NO_PRIVILEGES : buildInitialPrivilegeSet(entry.getOwner().get());
    }
}
