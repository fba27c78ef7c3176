package io.deltaclone.catalog.unity;

import io.airlift.configuration.Config;
import io.airlift.configuration.ConfigDescription;
import io.airlift.configuration.ConfigSecuritySensitive;
import jakarta.validation.constraints.AssertTrue;
import org.jspecify.annotations.Nullable;

import java.net.URI;
import java.util.Optional;

public class UnityConfig
{
    private Optional<URI> uri = Optional.empty();
    private Optional<String> token = Optional.empty();
    private Optional<String> catalogName = Optional.empty();
    private boolean vendedCredentialsEnabled;
    private boolean catalogManagedByDefault;

    public Optional<URI> getUri()
    {
        return uri;
    }

    @Config("hive.metastore.unity.uri")
    @ConfigDescription("Address of the Unity Catalog server")
    public UnityConfig setUri(@Nullable URI uri)
    {
        this.uri = Optional.ofNullable(uri);
        return this;
    }

    @AssertTrue(message = "hive.metastore.unity.uri must be the server's address, such as https://unity.example.com, with no user or query")
    public boolean isUriValid()
    {
        return uri.filter(given -> "http".equalsIgnoreCase(given.getScheme()) || "https".equalsIgnoreCase(given.getScheme()))
                .filter(given -> given.getHost() != null && given.getUserInfo() == null)
                .filter(given -> given.getQuery() == null && given.getFragment() == null)
                .isPresent();
    }

    public Optional<String> getToken()
    {
        return token;
    }

    @Config("hive.metastore.unity.token")
    @ConfigDescription("Bearer token for all requests to Unity Catalog")
    @ConfigSecuritySensitive
    public UnityConfig setToken(@Nullable String token)
    {
        this.token = Optional.ofNullable(token).map(String::strip).filter(given -> !given.isEmpty());
        return this;
    }

    // The HTTP client would refuse any other with a message that quotes it.
    @AssertTrue(message = "hive.metastore.unity.token must be the token alone: ASCII, with no spaces and no 'Bearer'")
    public boolean isTokenValid()
    {
        return token.orElse("").matches("\\p{Graph}*");
    }

    public Optional<String> getCatalogName()
    {
        return catalogName;
    }

    @Config("hive.metastore.unity.catalog-name")
    @ConfigDescription("The catalog in Unity Catalog whose schemas this catalog shows")
    public UnityConfig setCatalogName(@Nullable String catalogName)
    {
        this.catalogName = Optional.ofNullable(catalogName).map(String::strip);
        return this;
    }

    @AssertTrue(message = "hive.metastore.unity.catalog-name must name one catalog in Unity Catalog, such as main")
    public boolean isCatalogNameValid()
    {
        return catalogName.filter(UnityApi::canBeName).isPresent();
    }

    public boolean isVendedCredentialsEnabled()
    {
        return vendedCredentialsEnabled;
    }

    @Config("hive.metastore.unity.vended-credentials-enabled")
    @ConfigDescription("Reach object stores with the credentials that Unity Catalog gives out for each table")
    public UnityConfig setVendedCredentialsEnabled(boolean vendedCredentialsEnabled)
    {
        this.vendedCredentialsEnabled = vendedCredentialsEnabled;
        return this;
    }

    public boolean isCatalogManagedByDefault()
    {
        return catalogManagedByDefault;
    }

    @Config("delta.clone.catalog-managed-by-default")
    @ConfigDescription("Make each new table without a location a catalog-managed table of Unity Catalog")
    public UnityConfig setCatalogManagedByDefault(boolean catalogManagedByDefault)
    {
        this.catalogManagedByDefault = catalogManagedByDefault;
        return this;
    }
}
