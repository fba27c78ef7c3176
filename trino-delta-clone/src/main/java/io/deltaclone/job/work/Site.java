package io.deltaclone.job.work;

import com.google.inject.Injector;
import io.trino.spi.connector.ConnectorSession;

/**
 * What a task can use on the node that runs it.
 *
 * @param services those of the catalog in which the statement runs
 */
public record Site(ConnectorSession session, Injector services, Runnable checkCancelled)
{
    public <T> T service(Class<T> type)
    {
        return services.getInstance(type);
    }
}
