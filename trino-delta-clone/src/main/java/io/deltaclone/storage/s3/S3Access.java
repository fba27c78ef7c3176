package io.deltaclone.storage.s3;

import com.google.common.base.Strings;
import com.google.common.collect.MapMaker;
import io.trino.filesystem.Location;
import io.trino.filesystem.TrinoFileSystem;
import io.trino.filesystem.s3.S3FileSystemConfig.ObjectCannedAcl;
import io.trino.filesystem.s3.S3FileSystemConfig.S3SseType;
import io.trino.filesystem.s3.S3FileSystemConfig.StorageClassType;
import io.trino.filesystem.s3.S3SseCustomerKey;
import org.jspecify.annotations.Nullable;
import software.amazon.awssdk.auth.credentials.AwsCredentialsProvider;
import software.amazon.awssdk.awscore.AwsRequestOverrideConfiguration;
import software.amazon.awssdk.identity.spi.AwsCredentialsIdentity;
import software.amazon.awssdk.identity.spi.IdentityProvider;
import software.amazon.awssdk.services.s3.S3Client;
import software.amazon.awssdk.services.s3.S3ServiceClientConfiguration;
import software.amazon.awssdk.services.s3.model.ObjectCannedACL;
import software.amazon.awssdk.services.s3.model.RequestPayer;
import software.amazon.awssdk.services.s3.model.ServerSideEncryption;
import software.amazon.awssdk.services.s3.model.StorageClass;
import software.amazon.awssdk.services.s3.presigner.S3Presigner;

import java.lang.reflect.Constructor;
import java.lang.reflect.Field;
import java.lang.reflect.Method;
import java.net.URI;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.Executor;

/**
 * The client and the settings with which Trino's S3 file system reaches one location for one user.
 * <p>
 * That file system can neither copy nor complete an upload conditionally, and it keeps its client private. A second client
 * would have to repeat its handling of roles, proxies, encryption and security mapping, and any slip would send a request with
 * the wrong rights. So this class, alone, reads its fields. The plugin ships the very jar that it is tested with.
 */
record S3Access(
        S3Client client,
        IdentityProvider<? extends AwsCredentialsIdentity> credentials,
        int partSize,
        @Nullable RequestPayer payer,
        StorageClass storageClass,
        @Nullable ObjectCannedACL acl,
        @Nullable ServerSideEncryption encryption,
        @Nullable String kmsKeyId,
        Optional<S3SseCustomerKey> customerKey)
{
    // A client builds its configuration anew each time it is asked, and each copy of a file would ask four times
    private static final Map<S3Client, S3ServiceClientConfiguration> CONFIGURATIONS = new MapMaker().weakKeys().makeMap();

    /**
     * @param fileSystem made by the factory that Trino binds for the S3 schemes
     */
    static S3Access of(TrinoFileSystem fileSystem, Location location)
    {
        try {
            Object s3 = applySecurityMapping(fileSystem, location);
            S3Client client = (S3Client) read(s3, "client");
            Object context = read(s3, "context");
            Object sse = read(context, "s3SseContext");
            Optional<AwsCredentialsProvider> userCredentials = readOptional(context, "credentialsProviderOverride", AwsCredentialsProvider.class);
            S3SseType sseType = (S3SseType) read(sse, "sseType");
            return new S3Access(
                    client,
                    userCredentials.isPresent() ? userCredentials.get() : configurationOf(client).credentialsProvider(),
                    (int) read(context, "partSize"),
                    (boolean) read(context, "requesterPays") ? RequestPayer.REQUESTER : null,
                    StorageClassType.toStorageClass((StorageClassType) read(context, "storageClass")),
                    ObjectCannedAcl.getCannedAcl((ObjectCannedAcl) read(context, "cannedAcl")),
                    switch (sseType) {
                        case S3 -> ServerSideEncryption.AES256;
                        case KMS -> ServerSideEncryption.AWS_KMS;
                        case NONE, CUSTOMER -> null;
                    },
                    sseType == S3SseType.KMS ? readOptional(sse, "sseKmsKeyId", String.class).orElseThrow() : null,
                    sseType == S3SseType.CUSTOMER ? readOptional(sse, "sseCustomerKey", S3SseCustomerKey.class) : Optional.empty());
        }
        catch (ReflectiveOperationException e) {
            throw rethrown(e);
        }
    }

    /**
     * A file system that asks for its keys at each request. Through an identity, Trino's takes only keys that never change.
     */
    static TrinoFileSystem withKeys(TrinoFileSystem fileSystem, Location location, AwsCredentialsProvider keys)
    {
        try {
            Object s3 = applySecurityMapping(fileSystem, location);
            Object context = read(s3, "context");
            Method override = context.getClass().getMethod("withCredentialsProviderOverride", AwsCredentialsProvider.class);
            override.setAccessible(true);
            Constructor<?> constructor = s3.getClass()
                    .getConstructor(Executor.class, S3Client.class, S3Presigner.class, context.getClass());
            constructor.setAccessible(true);
            return (TrinoFileSystem) constructor
                    .newInstance(read(s3, "uploadExecutor"), read(s3, "client"), read(s3, "preSigner"), override.invoke(context, keys));
        }
        catch (ReflectiveOperationException e) {
            throw rethrown(e);
        }
    }

    private static LinkageError rethrown(ReflectiveOperationException failure)
    {
        // A security mapping refuses by throwing.
        if (failure.getCause() instanceof RuntimeException refusal) {
            throw refusal;
        }
        return new LinkageError("The trino-filesystem-s3 jar is not the one that this plugin was built with", failure);
    }

    void sign(AwsRequestOverrideConfiguration.Builder request)
    {
        request.credentialsProvider(credentials);
    }

    Optional<URI> endpoint()
    {
        return configurationOf(client).endpointOverride();
    }

    /**
     * Whether both speak to one server as one principal, so that either's request can stand for the other's.
     */
    boolean isSamePrincipal(S3Access other)
    {
        return endpoint().equals(other.endpoint()) && (credentials.equals(other.credentials) || keys().equals(other.keys()));
    }

    @Nullable
    String customerAlgorithm()
    {
        return customerKey.map(S3SseCustomerKey::algorithm).orElse(null);
    }

    @Nullable
    String customerSecret()
    {
        return customerKey.map(S3SseCustomerKey::key).orElse(null);
    }

    @Nullable
    String customerDigest()
    {
        return customerKey.map(S3SseCustomerKey::md5).orElse(null);
    }

    // The default would print keys.
    @Override
    public String toString()
    {
        return "S3Access[endpoint=%s]".formatted(endpoint());
    }

    private List<String> keys()
    {
        AwsCredentialsIdentity identity = credentials.resolveIdentity().join();
        return List.of(Strings.nullToEmpty(identity.accessKeyId()), Strings.nullToEmpty(identity.secretAccessKey()));
    }

    private static S3ServiceClientConfiguration configurationOf(S3Client client)
    {
        return CONFIGURATIONS.computeIfAbsent(client, S3Client::serviceClientConfiguration);
    }

    private static Object applySecurityMapping(TrinoFileSystem fileSystem, Location location)
            throws ReflectiveOperationException
    {
        if (!fileSystem.getClass().getName().equals("io.trino.filesystem.switching.SwitchingFileSystem")) {
            return fileSystem;
        }
        Method choose = fileSystem.getClass().getDeclaredMethod("fileSystem", Location.class);
        choose.setAccessible(true);
        return choose.invoke(fileSystem, location);
    }

    private static <T> Optional<T> readOptional(Object owner, String name, Class<T> type)
            throws ReflectiveOperationException
    {
        return ((Optional<?>) read(owner, name)).map(type::cast);
    }

    private static Object read(Object owner, String name)
            throws ReflectiveOperationException
    {
        Field field = owner.getClass().getDeclaredField(name);
        field.setAccessible(true);
        return field.get(owner);
    }
}
