package io.deltaclone.storage.s3;

import com.google.inject.Inject;
import io.deltaclone.storage.StorageConfig;
import io.deltaclone.storage.StoragePath;
import io.opentelemetry.api.trace.Tracer;
import io.trino.filesystem.Location;
import io.trino.filesystem.TrinoFileSystem;
import io.trino.filesystem.TrinoFileSystemFactory;
import io.trino.filesystem.s3.FileSystemS3;
import io.trino.filesystem.tracing.TracingFileSystemFactory;
import io.trino.spi.security.ConnectorIdentity;
import jakarta.annotation.PreDestroy;
import software.amazon.awssdk.auth.credentials.AwsCredentialsProvider;

import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;

import static io.airlift.concurrent.Threads.daemonThreadsNamed;
import static java.util.Objects.requireNonNull;

/**
 * What a catalog's users share on S3.
 */
public final class S3Stores
{
    private final TrinoFileSystemFactory bareFileSystems;
    private final ServerSideCopy serverSideCopy;
    private final ConditionProbe probe = new ConditionProbe();
    private final ExecutorService uploadExecutor = Executors.newCachedThreadPool(daemonThreadsNamed("delta-clone-s3-upload-%s"));

    @Inject
    public S3Stores(@FileSystemS3 TrinoFileSystemFactory bareFileSystems, StorageConfig config)
    {
        this.bareFileSystems = requireNonNull(bareFileSystems, "bareFileSystems is null");
        this.serverSideCopy = new ServerSideCopy(config.getMultipartCopyThreshold().toBytes());
    }

    public S3Store create(ConnectorIdentity identity, TrinoFileSystem fileSystem)
    {
        return new S3Store(fileSystem, bareFileSystems.create(identity), probe, serverSideCopy, uploadExecutor);
    }

    /**
     * The store of one path, with the catalog's settings and other keys.
     */
    public S3Store create(ConnectorIdentity identity, StoragePath path, AwsCredentialsProvider keys, Tracer tracer)
    {
        TrinoFileSystem bare = S3Access.withKeys(bareFileSystems.create(identity), Location.of(path.toString()), keys);
        return new S3Store(new TracingFileSystemFactory(tracer, _ -> bare).create(identity), bare, probe, serverSideCopy, uploadExecutor);
    }

    @PreDestroy
    public void shutdown()
    {
        uploadExecutor.shutdownNow();
    }
}
