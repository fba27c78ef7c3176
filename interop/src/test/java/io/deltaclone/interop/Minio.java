package io.deltaclone.interop;

import com.google.common.base.Suppliers;
import software.amazon.awssdk.auth.credentials.AwsBasicCredentials;
import software.amazon.awssdk.auth.credentials.StaticCredentialsProvider;
import software.amazon.awssdk.regions.Region;
import software.amazon.awssdk.services.s3.S3Client;

import java.net.URI;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.function.Supplier;

import static io.trino.testing.TestingNames.randomNameSuffix;

/**
 * A MinIO server, as the tests' S3.
 */
public final class Minio
        implements AutoCloseable
{
    public static final String ACCESS_KEY = "test-access-key";
    public static final String SECRET_KEY = "test-secret-key";
    public static final String REGION = "us-east-1";

    private static final Supplier<Minio> SHARED = Suppliers.memoize(() -> new Minio(Workspace.newFolder("buckets")));

    private final URI endpoint = Loopback.httpUri(Loopback.freePort());
    private final Supplier<S3Client> client = Suppliers.memoize(() -> S3Client.builder()
            .endpointOverride(endpoint)
            .forcePathStyle(true)
            .region(Region.of(REGION))
            .credentialsProvider(StaticCredentialsProvider.create(AwsBasicCredentials.create(ACCESS_KEY, SECRET_KEY)))
            .build());
    private final Path data;
    private final ChildProcess server;

    /**
     * A further server, whose buckets lie in the folder. The caller closes it.
     */
    public Minio(Path data)
    {
        this.data = data;
        this.server = ChildProcess.startServer(
                "minio",
                List.of(Tools.program("minio"), "server", "--address", endpoint.getAuthority(), "--certs-dir", "certs", data.toString()),
                Map.of("MINIO_ROOT_USER", ACCESS_KEY, "MINIO_ROOT_PASSWORD", SECRET_KEY, "MINIO_UPDATE", "off", "MINIO_BROWSER", "off", "MINIO_API_REQUESTS_MAX", "1000"));
        server.awaitReady(() -> Loopback.answersOk(endpoint.resolve("/minio/health/cluster")));
    }

    public static Minio shared()
    {
        return SHARED.get();
    }

    public URI endpoint()
    {
        return endpoint;
    }

    public Path folderOf(String bucket)
    {
        return data.resolve(bucket);
    }

    public S3Client client()
    {
        return client.get();
    }

    /**
     * Creates an empty bucket and returns its name.
     */
    public String createBucket()
    {
        String bucket = "bucket-" + randomNameSuffix();
        client().createBucket(request -> request.bucket(bucket));
        return bucket;
    }

    public Map<String, String> catalogProperties()
    {
        return Map.of(
                "fs.s3.enabled", "true",
                "s3.endpoint", endpoint.toString(),
                "s3.region", REGION,
                "s3.path-style-access", "true",
                "s3.aws-access-key", ACCESS_KEY,
                "s3.aws-secret-key", SECRET_KEY);
    }

    Map<String, String> hadoopProperties()
    {
        return Map.of(
                "fs.s3.impl", "org.apache.hadoop.fs.s3a.S3AFileSystem",
                "fs.AbstractFileSystem.s3.impl", "org.apache.hadoop.fs.s3a.S3A",
                "fs.s3a.endpoint", endpoint.toString(),
                "fs.s3a.endpoint.region", REGION,
                "fs.s3a.path.style.access", "true",
                "fs.s3a.aws.credentials.provider", "org.apache.hadoop.fs.s3a.SimpleAWSCredentialsProvider",
                "fs.s3a.access.key", ACCESS_KEY,
                "fs.s3a.secret.key", SECRET_KEY);
    }

    @Override
    public void close()
    {
        server.close();
    }
}
