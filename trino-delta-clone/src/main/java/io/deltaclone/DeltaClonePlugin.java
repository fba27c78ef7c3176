package io.deltaclone;

import io.deltaclone.trino.publish.DuplicateKeyFunction;
import io.trino.spi.Plugin;
import io.trino.spi.connector.ConnectorFactory;

import java.util.List;
import java.util.Set;

public class DeltaClonePlugin
        implements Plugin
{
    @Override
    public Iterable<ConnectorFactory> getConnectorFactories()
    {
        return List.of(new DeltaCloneConnectorFactory());
    }

    @Override
    public Set<Class<?>> getFunctions()
    {
        return Set.of(DuplicateKeyFunction.class);
    }
}
