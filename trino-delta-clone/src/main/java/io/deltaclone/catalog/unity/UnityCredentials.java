package io.deltaclone.catalog.unity;

import com.google.common.cache.Cache;
import com.google.common.cache.CacheBuilder;
import com.google.inject.Inject;
import io.deltaclone.catalog.ManagedFolders;
import io.deltaclone.error.Failures;
import io.deltaclone.storage.StoragePath;
import io.deltaclone.storage.stores.CredentialVendor;
import io.deltaclone.storage.stores.Grant;
import io.deltaclone.storage.stores.VendedCredentials;
import io.trino.spi.TrinoException;
import io.unitycatalog.client.api.TemporaryCredentialsApi;
import io.unitycatalog.client.model.AzureUserDelegationSAS;
import io.unitycatalog.client.model.GcpOauthToken;
import io.unitycatalog.client.model.GenerateTemporaryPathCredential;
import io.unitycatalog.client.model.GenerateTemporaryTableCredential;
import io.unitycatalog.client.model.PathOperation;
import io.unitycatalog.client.model.TableOperation;
import io.unitycatalog.client.model.TemporaryCredentials;

import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.regex.Pattern;
import java.util.stream.Stream;

import static com.google.common.base.Strings.isNullOrEmpty;
import static io.deltaclone.error.DeltaCloneErrorCode.DELTA_CLONE_NO_CREDENTIALS;
import static io.trino.cache.SafeCaches.buildNonEvictableCache;

/**
 * The credentials that Unity Catalog vends. A table that this node knows is asked for by its id. Any other folder is asked for by its
 * path, for which the server applies the rights of the table or the external location that holds it. That serves a worker, which is told
 * only paths, and the folders that are no table's: a new table's, a dropped one's, a branch's and the registry.
 */
final class UnityCredentials
        implements CredentialVendor
{
    // Partitions, the folders that start with an underscore, and the random prefixes of tables with column mapping
    private static final Pattern INSIDE_TABLE = Pattern.compile(".*=.*|_.*|[A-Za-z0-9]{2}");

    /**
     * @param hasOwnCredentials for each registry, whether the catalog's properties name credentials for its store
     */
    record Registries(Map<StoragePath, Boolean> hasOwnCredentials) {}

    private record Scope(StoragePath folder, boolean writes) {}

    private final UnityApi api;
    private final UnityEntries entries;
    private final TemporaryCredentialsApi credentials;
    private final Map<StoragePath, Boolean> registries;
    private final Cache<Scope, Grant> grants =
            buildNonEvictableCache(CacheBuilder.newBuilder().maximumSize(20_000).expireAfterAccess(Duration.ofHours(1)));
    private final Cache<Scope, Boolean> wrongGuesses =
            buildNonEvictableCache(CacheBuilder.newBuilder().maximumSize(20_000).expireAfterWrite(Duration.ofMinutes(1)));

    @Inject
    UnityCredentials(UnityApi api, UnityEntries entries, Registries registries)
    {
        this.api = api;
        this.entries = entries;
        this.credentials = new TemporaryCredentialsApi(api.client());
        this.registries = registries.hasOwnCredentials();
    }

    @Override
    public Optional<Grant> grantFor(StoragePath path, Use use)
    {
        Optional<StoragePath> known = knownFolder(path);
        if (known.filter(folder -> registries.getOrDefault(folder, false)).isPresent()) {
            return Optional.empty();
        }
        return Optional.of(known.isPresent() || use.isOfFolder()
                ? grant(new Scope(known.orElse(path), use.writes()))
                : grantForStrayFile(path, use.writes()));
    }

    private Optional<StoragePath> knownFolder(StoragePath path)
    {
        return Stream.iterate(path, StoragePath::parent)
                .limit(path.path().chars().filter(next -> next == '/').count() + 1)
                .filter(folder -> registries.containsKey(folder) || tableIdOf(folder).isPresent())
                .findFirst();
    }

    private Optional<String> tableIdOf(StoragePath folder)
    {
        return entries.tableIdAt(folder).or(() -> ManagedFolders.tableIdOf(folder));
    }

    // One request serves all files of a table if its folder is guessed right. The server refuses a folder above a table.
    private Grant grantForStrayFile(StoragePath file, boolean writes)
    {
        StoragePath likely = file.parent();
        while (INSIDE_TABLE.matcher(likely.name()).matches()) {
            likely = likely.parent();
        }
        for (StoragePath folder : List.of(likely, file.parent())) {
            Scope guess = new Scope(folder, writes);
            if (!folder.path().isEmpty() && wrongGuesses.getIfPresent(guess) == null) {
                Optional<Grant> grant = ifGranted(guess);
                if (grant.isPresent()) {
                    return grant.get();
                }
                wrongGuesses.put(guess, true);
            }
        }
        return ifGranted(new Scope(file, writes)).orElseGet(() -> {
            // A server may vend for tables and not for paths
            entries.listSchemas().forEach(entries::listTables);
            return grant(new Scope(knownFolder(file).orElse(file.parent()), writes));
        });
    }

    private Optional<Grant> ifGranted(Scope scope)
    {
        Grant grant = grant(scope);
        try {
            grant.current();
            return Optional.of(grant);
        }
        catch (TrinoException e) {
            if (!Failures.hasCode(e, DELTA_CLONE_NO_CREDENTIALS)) {
                throw e;
            }
            return Optional.empty();
        }
    }

    private Grant grant(Scope scope)
    {
        return grants.asMap().computeIfAbsent(scope, _ -> new Grant(scope.folder(), () -> fetch(scope)));
    }

    private VendedCredentials fetch(Scope scope)
    {
        List<UnityApi.Request<TemporaryCredentials>> requests = new ArrayList<>();
        tableIdOf(scope.folder()).ifPresent(id -> requests.add(() -> credentials.generateTemporaryTableCredentials(
                new GenerateTemporaryTableCredential()
                        .tableId(id)
                        .operation(scope.writes() ? TableOperation.READ_WRITE : TableOperation.READ))));
        // The table may have been dropped since it was seen. Its files stay for its clones, and are then reached by their path
        requests.add(() -> credentials.generateTemporaryPathCredentials(new GenerateTemporaryPathCredential()
                .url(UnityEntries.toUrl(scope.folder()))
                .operation(scope.writes() ? PathOperation.PATH_READ_WRITE : PathOperation.PATH_READ)));
        Set<String> reasons = new LinkedHashSet<>();
        for (UnityApi.Request<TemporaryCredentials> request : requests) {
            try {
                return convert(scope.folder(), api.read("vend credentials for " + scope.folder(), request))
                        .orElseThrow(() -> refused(scope, "its reply has none for that store"));
            }
            catch (UnityFailure e) {
                if (!e.isRefusal()) {
                    throw e;
                }
                reasons.add(e.reason());
            }
        }
        throw refused(scope, String.join("; ", reasons));
    }

    private static Optional<VendedCredentials> convert(StoragePath folder, TemporaryCredentials vended)
    {
        Optional<Instant> expiry = Optional.ofNullable(vended.getExpirationTime()).filter(time -> time > 0).map(Instant::ofEpochMilli);
        return switch (folder.canonicalScheme()) {
            case "s3" -> Optional.ofNullable(vended.getAwsTempCredentials())
                    .filter(keys -> !isNullOrEmpty(keys.getAccessKeyId()) && !isNullOrEmpty(keys.getSecretAccessKey()))
                    .map(keys -> VendedCredentials.forS3(
                            keys.getAccessKeyId(),
                            keys.getSecretAccessKey(),
                            Optional.ofNullable(keys.getSessionToken()),
                            expiry));
            case "gs" -> Optional.ofNullable(vended.getGcpOauthToken())
                    .map(GcpOauthToken::getOauthToken)
                    .map(token -> VendedCredentials.forGcs(token, expiry));
            default -> Optional.ofNullable(vended.getAzureUserDelegationSas())
                    .map(AzureUserDelegationSAS::getSasToken)
                    .map(token -> VendedCredentials.forAzure(folder, token, expiry));
        };
    }

    private TrinoException refused(Scope scope, String reason)
    {
        String remedy = registries.containsKey(scope.folder())
                ? "The clone registry needs READ FILES and WRITE FILES on an external location around it, or the catalog's own storage keys"
                : "The user of hive.metastore.unity.token needs %s on the table there, or else %s on an external location around it"
                  .formatted(scope.writes() ? "SELECT and MODIFY" : "SELECT", scope.writes() ? "READ FILES and WRITE FILES" : "READ FILES");
        return new TrinoException(DELTA_CLONE_NO_CREDENTIALS, "Unity Catalog gives no credentials to %s %s: %s. %s"
                .formatted(scope.writes() ? "write" : "read", scope.folder(), reason, remedy));
    }
}
