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
    private final CatalogSchemaTableName anyTable;
    private final Map<String, AtomicBoolean> killedByQuery = new ConcurrentHashMap<>();

    @Inject
    Calls(ConnectorContext context, CatalogName catalog, BranchAccess branchAccess)
    {
        this.branchAccess = branchAccess;
        this.metadata = context.getMetadataProvider();
        this.anyTable = new CatalogSchemaTableName(catalog.toString(), "system", "running_call");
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
        AtomicBoolean killed = new AtomicBoolean();
        killedByQuery.put(session.getQueryId(), killed);
        try {
            metadata.getRelationMetadata(session, anyTable);
            try (ThreadContextClassLoader _ = new ThreadContextClassLoader(getClass().getClassLoader())) {
                CloneRights rights = new CloneRights(branchAccess.of(session, accessControl), accessControl);
                return body.apply(new Call(session, rights, stoppingWhen(killed)));
            }
        }
        finally {
            killedByQuery.remove(session.getQueryId());
        }
    }

    public static Runnable stoppingWhen(AtomicBoolean killed)
    {
        return () -> Failures.checkNotKilled(killed.get());
    }

    @Override
    public void queryEnded(ConnectorSession session)
    {
        Optional.ofNullable(killedByQuery.get(session.getQueryId())).ifPresent(killed -> killed.set(true));
    }
}
