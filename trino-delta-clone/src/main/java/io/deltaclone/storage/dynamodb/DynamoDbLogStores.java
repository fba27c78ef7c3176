package io.deltaclone.storage.dynamodb;

import com.google.inject.Inject;
import io.deltaclone.storage.LogStore;
import io.deltaclone.storage.StoragePath;
import io.deltaclone.storage.TableFolders;
import io.deltaclone.storage.s3.S3Store;
import io.trino.filesystem.s3.S3FileSystemConfig;
import io.trino.filesystem.s3.S3FileSystemConfig.RetryMode;
import jakarta.annotation.PreDestroy;
import software.amazon.awssdk.auth.credentials.AnonymousCredentialsProvider;
import software.amazon.awssdk.auth.credentials.AwsBasicCredentials;
import software.amazon.awssdk.auth.credentials.AwsCredentialsProvider;
import software.amazon.awssdk.auth.credentials.StaticCredentialsProvider;
import software.amazon.awssdk.http.apache.ApacheHttpClient;
import software.amazon.awssdk.http.apache.ProxyConfiguration;
import software.amazon.awssdk.identity.spi.AwsCredentialsIdentity;
import software.amazon.awssdk.identity.spi.IdentityProvider;
import software.amazon.awssdk.regions.Region;
import software.amazon.awssdk.services.dynamodb.DynamoDbClient;
import software.amazon.awssdk.services.dynamodb.DynamoDbClientBuilder;

import java.net.URI;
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
    public DynamoDbLogStores(DynamoDbConfig config, S3FileSystemConfig s3)
    {
        this.config = requireNonNull(config, "config is null");
        this.ownCredentials = config.getAccessKey()
                .map(accessKey -> StaticCredentialsProvider.create(AwsBasicCredentials.create(accessKey, config.getSecretKey().orElseThrow())));
        // Each request brings its own credentials.
        DynamoDbClientBuilder builder = DynamoDbClient.builder()
                .credentialsProvider(AnonymousCredentialsProvider.create())
                .httpClientBuilder(httpClient(s3))
                .overrideConfiguration(settings -> settings.retryStrategy(RetryMode.getRetryStrategy(s3.getRetryMode()).toBuilder().maxAttempts(s3.getMaxErrorRetries()).build()))
                .region(Region.of(config.getRegion()));
        config.getEndpoint().ifPresent(builder::endpointOverride);
        this.client = builder.build();
    }

    public LogStore create(S3Store store, StoragePath tableRoot)
    {
        // Not encoded, as in Spark. The scheme is fixed, so that writers exclude each other however they spell the location.
        String tablePath = config.getScheme() + tableRoot.toString().substring(tableRoot.scheme().length());
        IdentityProvider<? extends AwsCredentialsIdentity> credentials = ownCredentials.isPresent()
                ? ownCredentials.get()
                : store.credentials(TableFolders.logFolder(tableRoot));
        return new DynamoDbLogStore(store, tableRoot, new CommitItems(client, config, credentials, tablePath));
    }

    @PreDestroy
    public void shutdown()
    {
        client.close();
    }

    private static ApacheHttpClient.Builder httpClient(S3FileSystemConfig s3)
    {
        if (s3.getHttpProxy() == null) {
            return ApacheHttpClient.builder();
        }
        String protocol = s3.isHttpProxySecure() ? "https://" : "http://";
        ProxyConfiguration proxy = ProxyConfiguration.builder()
                .endpoint(URI.create(protocol + s3.getHttpProxy()))
                .nonProxyHosts(s3.getNonProxyHosts())
                .preemptiveBasicAuthenticationEnabled(s3.getHttpProxyPreemptiveBasicProxyAuth())
                .username(s3.getHttpProxyUsername())
                .password(s3.getHttpProxyPassword())
                .build();
        return ApacheHttpClient.builder().proxyConfiguration(proxy);
    }
}
