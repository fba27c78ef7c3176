package io.deltaclone.catalog.unity;

import com.google.inject.Binder;
import io.airlift.configuration.AbstractConfigurationAwareModule;
import io.airlift.configuration.ConfigPropertyMetadata;
import io.deltaclone.catalog.CatalogConfig;
import io.deltaclone.catalog.TableCatalog;
import io.deltaclone.catalog.ViewCatalog;
import io.deltaclone.format.delta.managed.ManagingCatalog;
import io.deltaclone.storage.StorageConfig;
import io.deltaclone.storage.StorageConfig.LogStoreKind;
import io.deltaclone.storage.StoragePath;
import io.deltaclone.storage.stores.CredentialVendor;

import java.util.List;
import java.util.stream.Stream;

import static com.google.common.collect.ImmutableMap.toImmutableMap;
import static com.google.inject.Scopes.SINGLETON;
import static com.google.inject.multibindings.OptionalBinder.newOptionalBinder;
import static io.airlift.configuration.ConfigBinder.configBinder;

public final class UnityModule
        extends AbstractConfigurationAwareModule
{
    public static final String METASTORE = "hive.metastore";

    private final List<String> registries;

    /**
     * @param registries the folders of the catalog's registry and of its peers, which need credentials though they are no tables
     */
    public UnityModule(List<String> registries)
    {
        this.registries = List.copyOf(registries);
    }

    public static boolean isUnity(String metastore)
    {
        return metastore.strip().equalsIgnoreCase("unity");
    }

    @Override
    protected void setup(Binder binder)
    {
        // Trino's own class for this property knows no such value
        consumeProperty(new ConfigPropertyMetadata(METASTORE, false));
        configBinder(binder).bindConfig(CatalogConfig.class);
        binder.bind(UnityApi.class).in(SINGLETON);
        binder.bind(UnityEntries.class).in(SINGLETON);
        binder.bind(StagingTables.class).in(SINGLETON);
        binder.bind(UnityCommits.class).in(SINGLETON);
        newOptionalBinder(binder, ManagingCatalog.class).setBinding().to(UnityCommits.class);
        binder.bind(UnityChanges.class).in(SINGLETON);
        binder.bind(TableCatalog.class).to(UnityTableCatalog.class).in(SINGLETON);
        binder.bind(ViewCatalog.class).to(UnityViewCatalog.class).in(SINGLETON);

        if (buildConfigObject(UnityConfig.class).isVendedCredentialsEnabled()) {
            if (buildConfigObject(StorageConfig.class).getLogStore() == LogStoreKind.DYNAMODB) {
                binder.addError("delta.clone.log-store=dynamodb can't be used with hive.metastore.unity.vended-credentials-enabled=true");
            }
            binder.bind(UnityCredentials.Registries.class).toInstance(new UnityCredentials.Registries(registries.stream()
                    .map(location -> StoragePath.parse(location.strip()))
                    .collect(toImmutableMap(folder -> folder, this::hasOwnCredentials, (first, _) -> first))));
            newOptionalBinder(binder, CredentialVendor.class).setBinding().to(UnityCredentials.class).in(SINGLETON);
        }
    }

    private boolean hasOwnCredentials(StoragePath folder)
    {
        Stream<String> properties = switch (folder.canonicalScheme()) {
            case "s3" -> Stream.of("s3.aws-access-key", "s3.iam-role", "s3.auth-type", "s3.security-mapping.enabled");
            case "gs" -> Stream.of("gcs.json-key", "gcs.json-key-file-path", "gcs.auth-type");
            default -> Stream.of("azure.auth-type");
        };
        return properties.anyMatch(name -> getProperty(name).isPresent());
    }
}
