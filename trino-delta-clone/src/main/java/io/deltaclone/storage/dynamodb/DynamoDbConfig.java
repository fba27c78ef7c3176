package io.deltaclone.storage.dynamodb;

import io.airlift.configuration.Config;
import io.airlift.configuration.ConfigDescription;
import io.airlift.configuration.ConfigSecuritySensitive;
import io.airlift.units.Duration;
import io.airlift.units.MinDuration;
import jakarta.validation.constraints.AssertTrue;
import jakarta.validation.constraints.NotEmpty;
import org.jspecify.annotations.Nullable;

import java.net.URI;
import java.util.Optional;
import java.util.Set;

import static java.util.concurrent.TimeUnit.DAYS;

/**
 * The table, the region and the time to live default to Spark's.
 */
public class DynamoDbConfig
{
    private String tableName = "delta_log";
    private String region = "us-east-1";
    private Optional<URI> endpoint = Optional.empty();
    private Optional<String> accessKey = Optional.empty();
    private Optional<String> secretKey = Optional.empty();
    private String scheme = "s3a";
    private Duration ttl = new Duration(1, DAYS);

    @NotEmpty
    public String getTableName()
    {
        return tableName;
    }

    @Config("delta.clone.dynamodb.table-name")
    @ConfigDescription("The DynamoDB table that all writers share; created if it is missing")
    public DynamoDbConfig setTableName(String tableName)
    {
        this.tableName = tableName;
        return this;
    }

    @NotEmpty
    public String getRegion()
    {
        return region;
    }

    @Config("delta.clone.dynamodb.region")
    @ConfigDescription("The region of the DynamoDB table")
    public DynamoDbConfig setRegion(String region)
    {
        this.region = region;
        return this;
    }

    public Optional<URI> getEndpoint()
    {
        return endpoint;
    }

    @Config("delta.clone.dynamodb.endpoint")
    @ConfigDescription("A DynamoDB endpoint in place of the region's")
    public DynamoDbConfig setEndpoint(@Nullable URI endpoint)
    {
        this.endpoint = Optional.ofNullable(endpoint);
        return this;
    }

    public Optional<String> getAccessKey()
    {
        return accessKey;
    }

    @Config("delta.clone.dynamodb.aws-access-key")
    @ConfigDescription("An access key for DynamoDB in place of the credentials that reach the table on S3")
    public DynamoDbConfig setAccessKey(@Nullable String accessKey)
    {
        this.accessKey = Optional.ofNullable(accessKey);
        return this;
    }

    public Optional<String> getSecretKey()
    {
        return secretKey;
    }

    @Config("delta.clone.dynamodb.aws-secret-key")
    @ConfigDescription("The secret of the access key for DynamoDB")
    @ConfigSecuritySensitive
    public DynamoDbConfig setSecretKey(@Nullable String secretKey)
    {
        this.secretKey = Optional.ofNullable(secretKey);
        return this;
    }

    public String getScheme()
    {
        return scheme;
    }

    @Config("delta.clone.dynamodb.scheme")
    @ConfigDescription("The scheme in the keys of the items, whatever a table's location has; all writers must use the same")
    public DynamoDbConfig setScheme(String scheme)
    {
        this.scheme = scheme;
        return this;
    }

    @MinDuration(value = "1h", message = "must be at least 1h: a writer that stalls for longer than this can overwrite a commit")
    public Duration getTtl()
    {
        return ttl;
    }

    @Config("delta.clone.dynamodb.ttl")
    @ConfigDescription("How long after its commit an item may expire")
    public DynamoDbConfig setTtl(Duration ttl)
    {
        this.ttl = ttl;
        return this;
    }

    @AssertTrue(message = "delta.clone.dynamodb.aws-access-key and delta.clone.dynamodb.aws-secret-key must be set together")
    public boolean isKeyPairComplete()
    {
        return accessKey.isPresent() == secretKey.isPresent();
    }

    @AssertTrue(message = "delta.clone.dynamodb.scheme must be s3, s3a or s3n")
    public boolean isSchemeValid()
    {
        return Set.of("s3", "s3a", "s3n").contains(scheme);
    }
}
