package io.deltaclone.storage.stores;

import com.google.common.collect.ImmutableMap;
import io.deltaclone.storage.StoragePath;
import io.trino.spi.security.ConnectorIdentity;
import software.amazon.awssdk.auth.credentials.AwsBasicCredentials;
import software.amazon.awssdk.auth.credentials.AwsCredentials;
import software.amazon.awssdk.auth.credentials.AwsSessionCredentials;

import java.time.Instant;
import java.util.Map;
import java.util.Optional;

import static io.trino.filesystem.azure.AzureFileSystemConstants.EXTRA_CREDENTIALS_AZURE_SAS_TOKEN_PREFIX;
import static io.trino.filesystem.gcs.GcsFileSystemConstants.EXTRA_CREDENTIALS_GCS_OAUTH_TOKEN_PROPERTY;

/**
 * Short-lived credentials that a catalog has given out for one store. This is no record, so that nothing prints or serialises them.
 */
public final class VendedCredentials
{
    private final Optional<AwsCredentials> keys;
    private final Map<String, String> tokens;
    private final Optional<Instant> expiry;

    private VendedCredentials(Optional<AwsCredentials> keys, Map<String, String> tokens, Optional<Instant> expiry)
    {
        this.keys = keys;
        this.tokens = ImmutableMap.copyOf(tokens);
        this.expiry = expiry;
    }

    public static VendedCredentials forS3(String accessKey, String secretKey, Optional<String> sessionToken, Optional<Instant> expiry)
    {
        AwsCredentials keys = sessionToken.filter(token -> !token.isEmpty())
                .<AwsCredentials>map(token -> AwsSessionCredentials.create(accessKey, secretKey, token))
                .orElseGet(() -> AwsBasicCredentials.create(accessKey, secretKey));
        return new VendedCredentials(Optional.of(keys), Map.of(), expiry);
    }

    /**
     * @param folder any path in the storage account that the token is for
     */
    public static VendedCredentials forAzure(StoragePath folder, String sasToken, Optional<Instant> expiry)
    {
        String account = folder.authority().replaceFirst("^.*@", "").replaceFirst("\\..*", "");
        return new VendedCredentials(Optional.empty(), Map.of(EXTRA_CREDENTIALS_AZURE_SAS_TOKEN_PREFIX + account, sasToken), expiry);
    }

    public static VendedCredentials forGcs(String oauthToken, Optional<Instant> expiry)
    {
        return new VendedCredentials(Optional.empty(), Map.of(EXTRA_CREDENTIALS_GCS_OAUTH_TOKEN_PROPERTY, oauthToken), expiry);
    }

    Optional<Instant> expiry()
    {
        return expiry;
    }

    AwsCredentials s3Keys()
    {
        return keys.orElseThrow(() -> new IllegalStateException("The credentials are not for S3"));
    }

    /**
     * Trino's file systems for Azure and Google Cloud Storage take a token from the identity.
     */
    ConnectorIdentity applyTo(ConnectorIdentity user)
    {
        return ConnectorIdentity.forUser(user.getUser()).withExtraCredentials(tokens).build();
    }
}
