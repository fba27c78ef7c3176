package io.deltaclone.storage.dynamodb;

import com.google.inject.Inject;
import io.deltaclone.storage.LogStore;
import io.deltaclone.storage.StoragePath;
import io.deltaclone.storage.s3.S3Store;
import jakarta.annotation.PreDestroy;
import software.amazon.awssdk.auth.credentials.AnonymousCredentialsProvider;
import software.amazon.awssdk.auth.credentials.AwsBasicCredentials;
import software.amazon.awssdk.auth.credentials.AwsCredentialsProvider;
import software.amazon.awssdk.auth.credentials.StaticCredentialsProvider;
import software.amazon.awssdk.http.apache.ApacheHttpClient;
import software.amazon.awssdk.identity.spi.AwsCredentialsIdentity;
import software.amazon.awssdk.identity.spi.IdentityProvider;
import software.amazon.awssdk.regions.Region;
import software.amazon.awssdk.services.dynamodb.DynamoDbClient;
import software.amazon.awssdk.services.dynamodb.DynamoDbClientBuilder;

import java.util.Optional;

import static java.util.Objects.requireNonNull;

/**
 * A catalog's DynamoDB client.
 */
public final class DynamoDbLogStores
{
    private final DynamoDbClient client;
    private final DynamoDbConfig config;
    private final Optional<AwsCredentialsProvider> ownCredentials;

    @Inject
    public DynamoDbLogStores(DynamoDbConfig config)
    {
        this.config = requireNonNull(config, "config is null");
        this.ownCredentials = config.getAccessKey()
                .map(accessKey -> StaticCredentialsProvider.create(AwsBasicCredentials.create(accessKey, config.getSecretKey().orElseThrow())));
        // Each request brings its own credentials.
        DynamoDbClientBuilder builder = DynamoDbClient.builder()
                .credentialsProvider(AnonymousCredentialsProvider.create())
                .httpClientBuilder(ApacheHttpClient.builder())
                .region(Region.of(config.getRegion()));
        config.getEndpoint().ifPresent(builder::endpointOverride);
        this.client = builder.build();
    }

    public LogStore create(S3Store store, StoragePath tableRoot)
    {
        // Spark's spelling: not encoded, and with the writer's own scheme.
        String tablePath = config.getScheme().orElse(tableRoot.scheme()) + tableRoot.toString().substring(tableRoot.scheme().length());
        IdentityProvider<? extends AwsCredentialsIdentity> credentials = ownCredentials.isPresent() ? ownCredentials.get() : store.credentials(tableRoot.child("_delta_log"));
        return new DynamoDbLogStore(store, tableRoot, new CommitItems(client, config, credentials, tablePath));
    }

    @PreDestroy
    public void shutdown()
    {
        client.close();
    }
}
