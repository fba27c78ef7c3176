package io.deltaclone.catalog.rest;

import com.google.common.base.Suppliers;
import com.google.common.cache.Cache;
import com.google.common.cache.CacheBuilder;
import com.google.common.primitives.Longs;
import io.deltaclone.storage.StoragePath;
import io.deltaclone.storage.TableFolders;
import io.deltaclone.storage.stores.CredentialVendor;
import io.deltaclone.storage.stores.Grant;
import io.deltaclone.storage.stores.VendedCredentials;
import io.trino.spi.TrinoException;
import org.apache.iceberg.TableProperties;
import org.apache.iceberg.catalog.Namespace;
import org.apache.iceberg.catalog.TableIdentifier;
import org.apache.iceberg.rest.credentials.Credential;
import org.apache.iceberg.rest.responses.LoadTableResponse;

import java.time.Duration;
import java.time.Instant;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.function.Function;
import java.util.function.Supplier;
import java.util.stream.Stream;

import static io.deltaclone.error.DeltaCloneErrorCode.DELTA_CLONE_NO_CREDENTIALS;
import static io.trino.cache.SafeCaches.buildNonEvictableCache;
import static java.util.Comparator.comparing;

/**
 * The credentials that a REST catalog vends. They come with a table, while storage knows only paths. So this remembers the folders of the
 * tables that were opened, and takes any other folder in a namespace's for a table's too, as a worker must. For a folder that no table has,
 * such as a new clone's, it begins the creation of one there.
 */
final class RestCredentials
        implements CredentialVendor
{
    private final RestSettings settings;
    private final RestServer server;
    private final Supplier<Map<StoragePath, Namespace>> namespaces;
    private final Cache<StoragePath, Folder> folders =
            buildNonEvictableCache(CacheBuilder.newBuilder().maximumSize(20_000).expireAfterAccess(Duration.ofDays(1)));

    RestCredentials(RestSettings settings, RestServer server)
    {
        this.settings = settings;
        this.server = server;
        this.namespaces = Suppliers.memoizeWithExpiration(() -> ask(this::locateNamespaces), Duration.ofSeconds(10));
    }

    boolean isEnabled()
    {
        return settings.vendsCredentials();
    }

    void learn(TableIdentifier id, LoadTableResponse table)
    {
        if (isEnabled()) {
            foldersOf(table).forEach(path -> folder(path, id.namespace()).belongsTo(id));
        }
    }

    void expectTable(Namespace namespace, StoragePath path)
    {
        if (isEnabled()) {
            folder(path, namespace);
        }
    }

    /**
     * The credentials that come with one table. Its readers use them only below the prefixes that they are given for.
     */
    CredentialVendor onlyOf(StoragePath table)
    {
        return (path, _) -> folderAround(table)
                .filter(folder -> !path.isLocal() && folder.grant().isPresent())
                .map(folder -> folder.grantFor(path));
    }

    @Override
    public Optional<Grant> grantFor(StoragePath path, Use use)
    {
        return folderAround(path).flatMap(Folder::grant);
    }

    private Optional<Folder> folderAround(StoragePath path)
    {
        if (!isEnabled() || path.isLocal()) {
            return Optional.empty();
        }
        List<StoragePath> upwards = Stream.iterate(path, next -> !next.path().isEmpty(), StoragePath::parent).toList();
        return upwards.stream().map(folders::getIfPresent).filter(Objects::nonNull).findFirst()
                .or(() -> upwards.stream().flatMap(candidate -> inNamespace(candidate).stream()).findFirst());
    }

    private Optional<Folder> inNamespace(StoragePath path)
    {
        Map<StoragePath, Namespace> known = namespaces.get();
        // A new table's check that it lies in no other looks at these in every folder above it
        return Optional.ofNullable(known.get(path.parent()))
                .filter(_ -> !known.containsKey(path) && !TableFolders.descriptionFolders(path.parent()).contains(path))
                .map(namespace -> folder(path, namespace));
    }

    private Folder folder(StoragePath path, Namespace namespace)
    {
        return folders.asMap().computeIfAbsent(path, _ -> new Folder(path, namespace));
    }

    private Map<StoragePath, Namespace> locateNamespaces()
    {
        Map<StoragePath, Namespace> found = new HashMap<>();
        new RestNames(server, settings).namespacesBelow(Namespace.empty()).forEach(namespace -> server.namespace(namespace)
                .map(properties -> properties.get("location"))
                .flatMap(StoragePath::tryParse)
                .ifPresent(location -> found.put(location, namespace)));
        return found;
    }

    private static List<StoragePath> foldersOf(LoadTableResponse table)
    {
        Stream<String> elsewhere = Stream.of(TableProperties.WRITE_DATA_LOCATION, TableProperties.WRITE_METADATA_LOCATION)
                .map(table.tableMetadata().properties()::get)
                .filter(Objects::nonNull);
        return Stream.concat(Stream.of(table.tableMetadata().location()), elsewhere)
                .flatMap(text -> StoragePath.tryParse(text).stream())
                .toList();
    }

    // The protocol has the entry with the longest matching prefix count, and the table's config only without one.
    private static Optional<VendedCredentials> convert(StoragePath folder, LoadTableResponse table)
    {
        Map<String, String> config = table.credentials().stream()
                .filter(entry -> (folder + "/").startsWith(entry.prefix())
                        || StoragePath.tryParse(entry.prefix()).filter(prefix -> prefix.contains(folder)).isPresent())
                .max(comparing(entry -> entry.prefix().length()))
                .map(Credential::config)
                .orElseGet(table::config);
        Function<String, Optional<String>> value = key -> Optional.ofNullable(config.get(key));
        Function<String, Optional<Instant>> time = key -> value.apply(key).map(Longs::tryParse).map(Instant::ofEpochMilli);
        String host = folder.authority().replaceFirst(".*@", "");
        return switch (folder.canonicalScheme()) {
            case "s3" -> value.apply("s3.access-key-id").flatMap(id -> value.apply("s3.secret-access-key").map(secret ->
                    VendedCredentials.forS3(id, secret, value.apply("s3.session-token"), time.apply("s3.session-token-expires-at-ms"))));
            case "gs" -> value.apply("gcs.oauth2.token")
                    .map(token -> VendedCredentials.forGcs(token, time.apply("gcs.oauth2.token-expires-at")));
            default -> value.apply("adls.sas-token." + host)
                    .map(token -> VendedCredentials.forAzure(folder, token, time.apply("adls.sas-token-expires-at-ms." + host)));
        };
    }

    private <T> T ask(Supplier<T> request)
    {
        return RestFailures.guard(settings.name(), request);
    }

    private final class Folder
    {
        private final StoragePath path;
        private final Grant grant;
        // A server may vend for some stores and not for others
        private final Supplier<Boolean> isVended;
        private final Namespace namespace;
        private volatile Optional<TableIdentifier> table = Optional.empty();

        Folder(StoragePath path, Namespace namespace)
        {
            this.path = path;
            this.namespace = namespace;
            this.isVended = Suppliers.memoizeWithExpiration(() -> fetch(path).isPresent(), Duration.ofHours(1));
            this.grant = grantFor(path);
        }

        Grant grantFor(StoragePath wanted)
        {
            return new Grant(wanted, () -> fetch(wanted).orElseThrow(() -> new TrinoException(DELTA_CLONE_NO_CREDENTIALS,
                    "With the table at %s, the REST catalog %s gives no credentials for %s. Have it vend them"
                            .formatted(path, settings.name(), wanted))));
        }

        void belongsTo(TableIdentifier id)
        {
            table = Optional.of(id);
        }

        Optional<Grant> grant()
        {
            return Optional.of(grant).filter(_ -> isVended.get());
        }

        // Its table may have been renamed or dropped since it was opened.
        private Optional<VendedCredentials> fetch(StoragePath wanted)
        {
            return convert(wanted, ask(() -> table.flatMap(server::load).filter(this::liesHere).orElseGet(this::stageOrSearch)));
        }

        // Staging is one request, while a search loads every table. A server may refuse it for a folder that is a table's, though.
        private LoadTableResponse stageOrSearch()
        {
            try {
                return server.stage(RestServer.unusedName(namespace), Optional.of(path.toString()));
            }
            catch (RuntimeException e) {
                return Optional.of(e).filter(RestFailures::isRefusal).flatMap(_ -> search()).orElseThrow(() -> e);
            }
        }

        private Optional<LoadTableResponse> search()
        {
            for (TableIdentifier id : server.tablesIn(namespace)) {
                Optional<LoadTableResponse> found = server.load(id).filter(this::liesHere);
                if (found.isPresent()) {
                    belongsTo(id);
                    return found;
                }
            }
            return Optional.empty();
        }

        private boolean liesHere(LoadTableResponse found)
        {
            return foldersOf(found).contains(path);
        }
    }
}
