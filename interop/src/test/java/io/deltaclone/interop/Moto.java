package io.deltaclone.interop;

import com.google.common.base.Suppliers;
import software.amazon.awssdk.auth.credentials.AwsBasicCredentials;
import software.amazon.awssdk.auth.credentials.StaticCredentialsProvider;
import software.amazon.awssdk.awscore.client.builder.AwsClientBuilder;
import software.amazon.awssdk.regions.Region;

import java.net.URI;
import java.util.List;
import java.util.Map;
import java.util.function.Supplier;

/**
 * A Moto server, as the tests' DynamoDB and Glue. It takes the keys and the region of {@link Minio}.
 */
public final class Moto
{
    private static final Supplier<Moto> SHARED = Suppliers.memoize(Moto::new);

    private final URI endpoint = Loopback.httpUri(Loopback.freePort());

    private Moto()
    {
        ChildProcess.startServer("moto", List.of(Tools.program("moto_server"), "-H", Loopback.HOST, "-p", String.valueOf(endpoint.getPort())), Map.of())
                .awaitReady(() -> Loopback.isListening(endpoint.getPort()));
    }

    public static Moto shared()
    {
        return SHARED.get();
    }

    public URI endpoint()
    {
        return endpoint;
    }

    /**
     * Builds a client of this server, as in {@code client(DynamoDbClient.builder())}.
     */
    public <B extends AwsClientBuilder<B, C>, C> C client(B builder)
    {
        return builder.endpointOverride(endpoint)
                .region(Region.of(Minio.REGION))
                .credentialsProvider(StaticCredentialsProvider.create(AwsBasicCredentials.create(Minio.ACCESS_KEY, Minio.SECRET_KEY)))
                .build();
    }

    public Map<String, String> glueCatalogProperties()
    {
        return Map.of(
                "hive.metastore", "glue",
                "hive.metastore.glue.endpoint-url", endpoint.toString(),
                "hive.metastore.glue.region", Minio.REGION,
                "hive.metastore.glue.aws-access-key", Minio.ACCESS_KEY,
                "hive.metastore.glue.aws-secret-key", Minio.SECRET_KEY);
    }
}
