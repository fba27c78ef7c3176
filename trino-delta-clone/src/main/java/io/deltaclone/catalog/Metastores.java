package io.deltaclone.catalog;

import com.google.inject.Inject;
import io.trino.metastore.HiveMetastore;
import io.trino.metastore.HiveMetastoreFactory;
import io.trino.metastore.PrincipalPrivileges;
import io.trino.metastore.Table;
import io.trino.metastore.cache.CachingHiveMetastore;
import io.trino.plugin.hive.metastore.glue.GlueCache;
import io.trino.spi.connector.ConnectorSession;
import io.trino.spi.connector.SchemaTableName;

import java.util.Map;
import java.util.Optional;

import static io.trino.metastore.PrincipalPrivileges.NO_PRIVILEGES;
import static io.trino.plugin.hive.metastore.MetastoreUtil.buildInitialPrivilegeSet;

/**
 * The metastore as a query's user reaches it, and who owns what that user makes there.
 */
class Metastores
{
    private final HiveMetastoreFactory factory;
    private final Optional<GlueCache> glueCache;
    private final boolean engineKeepsOwners;

    @Inject
    Metastores(HiveMetastoreFactory factory, Optional<GlueCache> glueCache, CatalogConfig config)
    {
        this.factory = factory;
        this.glueCache = glueCache;
        this.engineKeepsOwners = config.getSecurity() == CatalogConfig.Security.SYSTEM;
    }

    HiveMetastore of(ConnectorSession session)
    {
        return factory.createMetastore(Optional.of(session.getIdentity()));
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

    void forget(ConnectorSession session, SchemaTableName name)
    {
        if (of(session) instanceof CachingHiveMetastore cache) {
            cache.invalidateTable(name.getSchemaName(), name.getTableName());
        }
        glueCache.ifPresent(cache -> cache.invalidateTable(name.getSchemaName(), name.getTableName(), true));
    }

    void forgetAll(ConnectorSession session)
    {
        if (of(session) instanceof CachingHiveMetastore cache) {
            cache.flushCache();
        }
        glueCache.ifPresent(GlueCache::flushCache);
    }

    void createEntry(ConnectorSession session, Table entry)
    {
        of(session).createTable(entry, privileges(entry));
    }

    void replaceEntry(ConnectorSession session, Table entry)
    {
        of(session).replaceTable(entry.getDatabaseName(), entry.getTableName(), entry, privileges(entry), Map.of());
    }

    /**
     * The metastore is never asked to delete files: it knows nothing of the clones that need them.
     */
    void dropEntry(ConnectorSession session, SchemaTableName name)
    {
        of(session).dropTable(name.getSchemaName(), name.getTableName(), false);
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
