package io.deltaclone.trino.common;

import com.google.inject.Inject;
import io.deltaclone.error.Failures;
import io.deltaclone.operation.call.Call;
import io.deltaclone.operation.call.CloneRights;
import io.trino.spi.catalog.CatalogName;
import io.trino.spi.classloader.ThreadContextClassLoader;
import io.trino.spi.connector.CatalogSchemaTableName;
import io.trino.spi.connector.ConnectorAccessControl;
import io.trino.spi.connector.ConnectorContext;
import io.trino.spi.connector.ConnectorSession;
import io.trino.spi.connector.MetadataProvider;

import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.Consumer;
import java.util.function.Function;

/**
 * Runs a procedure's body so that killing its query stops it. The engine does not interrupt a CALL; but it does tell
 * every catalog whose metadata a query has used when that query ends.
 */
public final class Calls
        implements QueryEndListener
{
    private final MetadataProvider metadata;
    private final BranchAccess branchAccess;
    private final String catalog;
    private final Map<String, AtomicBoolean> killedByQuery = new ConcurrentHashMap<>();

    @Inject
    Calls(ConnectorContext context, CatalogName catalog, BranchAccess branchAccess)
    {
        this.branchAccess = branchAccess;
        this.metadata = context.getMetadataProvider();
        this.catalog = catalog.toString();
    }

    public void run(ConnectorSession session, ConnectorAccessControl accessControl, Consumer<Call> body)
    {
        get(session, accessControl, call -> {
            body.accept(call);
            return call;
        });
    }

    public <T> T get(ConnectorSession session, ConnectorAccessControl accessControl, Function<Call, T> body)
    {
        Runnable checkCancelled = watch(session);
        try {
            involve(session, catalog);
            try (ThreadContextClassLoader _ = new ThreadContextClassLoader(getClass().getClassLoader())) {
                CloneRights rights = new CloneRights(branchAccess.of(session, accessControl), accessControl);
                return body.apply(new Call(session, rights, checkCancelled));
            }
        }
        finally {
            killedByQuery.remove(session.getQueryId());
        }
    }

    /**
     * Gives what throws once the query has ended. The query must be running, and have used this catalog.
     */
    public Runnable watch(ConnectorSession session)
    {
        return stoppingWhen(killedByQuery.computeIfAbsent(session.getQueryId(), _ -> new AtomicBoolean()));
    }

    /**
     * The same for a later step of a query that is being watched, and may have ended by now.
     */
    public Runnable watched(ConnectorSession session)
    {
        return stoppingWhen(killedByQuery.getOrDefault(session.getQueryId(), new AtomicBoolean(true)));
    }

    /**
     * Makes a catalog one that the query has used, by asking it about a table that does not exist. Only such a catalog is told of the
     * query's end and, under dynamic catalog management, loaded by the query's workers.
     */
    public void involve(ConnectorSession session, String catalogName)
    {
        metadata.getRelationMetadata(session, new CatalogSchemaTableName(catalogName, "system", "running_call"));
    }

    public static Runnable stoppingWhen(AtomicBoolean killed)
    {
        return () -> Failures.checkNotKilled(killed.get());
    }

    @Override
    public void queryEnded(ConnectorSession session)
    {
        Optional.ofNullable(killedByQuery.remove(session.getQueryId())).ifPresent(killed -> killed.set(true));
    }
}
