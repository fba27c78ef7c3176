package io.deltaclone.catalog.rest;

import com.google.common.collect.Maps;
import io.airlift.log.Logger;
import org.apache.iceberg.CatalogProperties;
import org.apache.iceberg.Schema;
import org.apache.iceberg.catalog.Namespace;
import org.apache.iceberg.catalog.TableIdentifier;
import org.apache.iceberg.exceptions.NoSuchNamespaceException;
import org.apache.iceberg.exceptions.NoSuchTableException;
import org.apache.iceberg.exceptions.NotAuthorizedException;
import org.apache.iceberg.io.CloseableGroup;
import org.apache.iceberg.rest.Endpoint;
import org.apache.iceberg.rest.ErrorHandlers;
import org.apache.iceberg.rest.HTTPClient;
import org.apache.iceberg.rest.RESTClient;
import org.apache.iceberg.rest.RESTUtil;
import org.apache.iceberg.rest.ResourcePaths;
import org.apache.iceberg.rest.auth.AuthManager;
import org.apache.iceberg.rest.auth.AuthManagers;
import org.apache.iceberg.rest.auth.AuthSession;
import org.apache.iceberg.rest.requests.CreateTableRequest;
import org.apache.iceberg.rest.requests.ImmutableRegisterTableRequest;
import org.apache.iceberg.rest.requests.UpdateTableRequest;
import org.apache.iceberg.rest.responses.ConfigResponse;
import org.apache.iceberg.rest.responses.GetNamespaceResponse;
import org.apache.iceberg.rest.responses.ListNamespacesResponse;
import org.apache.iceberg.rest.responses.ListTablesResponse;
import org.apache.iceberg.rest.responses.LoadTableResponse;
import org.apache.iceberg.types.Types;
import org.jspecify.annotations.Nullable;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Function;

import static com.google.common.base.Strings.isNullOrEmpty;
import static java.util.UUID.randomUUID;

/**
 * The requests to one REST catalog, made with Iceberg's client, whose exceptions they throw. Its {@code RESTCatalog} won't do: that hides
 * vended credentials, and chooses by itself what a commit requires. The first request connects, so a server that is down stops no start.
 */
final class RestServer
        implements AutoCloseable
{
    private static final Logger log = Logger.get(RestServer.class);

    private final RestSettings settings;
    private volatile Optional<Connection> connection = Optional.empty();
    // Closing a view of it that has a session closes nothing
    private Optional<RESTClient> sharedClient = Optional.empty();

    private record Connection(RESTClient client, AuthManager auth, AuthSession session, ResourcePaths paths, ConfigResponse config) {}

    RestServer(RestSettings settings)
    {
        this.settings = settings;
    }

    Optional<Map<String, String>> namespace(Namespace namespace)
    {
        try {
            return Optional.of(send(to -> to.client().get(
                    to.paths().namespace(namespace), GetNamespaceResponse.class, Map.of(), ErrorHandlers.namespaceErrorHandler()))
                    .properties());
        }
        catch (NoSuchNamespaceException _) {
            return Optional.empty();
        }
    }

    List<Namespace> namespacesIn(Namespace parent)
    {
        List<Namespace> found = new ArrayList<>();
        forEachPage((to, query) -> {
            if (!parent.isEmpty()) {
                query.put("parent", RESTUtil.namespaceToQueryParam(
                        parent, to.config().merge(Map.of()).getOrDefault("namespace-separator", "%1F")));
            }
            ListNamespacesResponse page = to.client().get(
                    to.paths().namespaces(), query, ListNamespacesResponse.class, Map.of(), ErrorHandlers.namespaceErrorHandler());
            found.addAll(page.namespaces());
            return page.nextPageToken();
        });
        // A server without nested namespaces may ignore the parent
        return found.stream().filter(child -> child.length() == parent.length() + 1).toList();
    }

    List<TableIdentifier> tablesIn(Namespace namespace)
    {
        List<TableIdentifier> found = new ArrayList<>();
        try {
            forEachPage((to, query) -> {
                ListTablesResponse page = to.client().get(
                        to.paths().tables(namespace), query, ListTablesResponse.class, Map.of(), ErrorHandlers.namespaceErrorHandler());
                found.addAll(page.identifiers());
                return page.nextPageToken();
            });
            return found;
        }
        catch (NoSuchNamespaceException _) {
            return List.of();
        }
    }

    private interface PageRequest
    {
        /**
         * @return the next page's token
         */
        @Nullable
        String send(Connection to, Map<String, String> query);
    }

    private void forEachPage(PageRequest request)
    {
        Optional<String> next = Optional.of("");
        while (next.isPresent()) {
            Map<String, String> query = new HashMap<>(Map.of("pageToken", next.get()));
            next = send(to -> Optional.ofNullable(request.send(to, query))).filter(token -> !isNullOrEmpty(token));
        }
    }

    Optional<LoadTableResponse> load(TableIdentifier table)
    {
        try {
            return Optional.of(send(to -> to.client().get(
                    to.paths().table(table), LoadTableResponse.class, Map.of(), ErrorHandlers.tableErrorHandler())));
        }
        catch (NoSuchTableException | NoSuchNamespaceException _) {
            return Optional.empty();
        }
    }

    /**
     * Begins a creation that is never committed, to learn where the table would lie and to get credentials for that folder.
     */
    LoadTableResponse stage(TableIdentifier table, Optional<String> location)
    {
        CreateTableRequest request = CreateTableRequest.builder()
                .withName(table.name())
                .withLocation(location.orElse(null))
                .withSchema(new Schema(Types.NestedField.optional(1, "placeholder", Types.IntegerType.get())))
                .stageCreate()
                .build();
        return send(to -> to.client().post(
                to.paths().tables(table.namespace()), request, LoadTableResponse.class, Map.of(), ErrorHandlers.createTableErrorHandler()));
    }

    static TableIdentifier unusedName(Namespace namespace)
    {
        return TableIdentifier.of(namespace, "clone_" + randomUUID().toString().replace("-", ""));
    }

    boolean registersTables()
    {
        List<Endpoint> endpoints = send(to -> to.config().endpoints());
        return endpoints.isEmpty() || endpoints.contains(Endpoint.V1_REGISTER_TABLE);
    }

    boolean isPolaris()
    {
        return send(to -> to.config().endpoints()).stream().anyMatch(endpoint -> endpoint.path().contains("polaris/v1/"));
    }

    void register(TableIdentifier table, String metadataFile)
    {
        send(to -> to.client().post(
                to.paths().register(table.namespace()),
                ImmutableRegisterTableRequest.builder().name(table.name()).metadataLocation(metadataFile).build(),
                LoadTableResponse.class,
                Map.of(),
                ErrorHandlers.tableErrorHandler()));
    }

    /**
     * @param tableConfig as the table was loaded with; it may hold a token for this table alone
     */
    void update(TableIdentifier table, Map<String, String> tableConfig, UpdateTableRequest request)
    {
        send(to -> to.client().withAuthSession(to.auth().tableSession(table, tableConfig, to.session()))
                .post(to.paths().table(table), request, LoadTableResponse.class, Map.of(), ErrorHandlers.tableCommitHandler()));
    }

    /**
     * Without a purge. That has to be said, since Lakekeeper purges unless it is told not to.
     */
    @SuppressWarnings("NullAway") // a null class is how the client is told that no body follows
    void drop(TableIdentifier table)
    {
        send(to -> Optional.ofNullable(to.client()
                .delete(to.paths().table(table), Map.of("purgeRequested", "false"), null, Map.of(), ErrorHandlers.tableErrorHandler())));
    }

    // The client gives up on renewing its token if the server is away for long. A request that was not authorized has done nothing.
    private <T> T send(Function<Connection, T> request)
    {
        Connection first = connection.orElseGet(() -> connect(Optional.empty()));
        try {
            return request.apply(first);
        }
        catch (NotAuthorizedException _) {
            return request.apply(connect(Optional.of(first)));
        }
    }

    private synchronized Connection connect(Optional<Connection> refused)
    {
        if (connection.isPresent() && !connection.equals(refused)) {
            return connection.get();
        }
        Map<String, String> own = settings.clientProperties();
        AuthManager auth = AuthManagers.loadAuthManager(settings.name(), own);
        try {
            ConfigResponse config = fetchConfig(auth, own);
            Map<String, String> all = config.merge(own);
            // Other threads may be in the middle of a request, so the client stays and only its session is replaced
            RESTClient client = sharedClient.orElseGet(() -> newClient(all));
            sharedClient = Optional.of(client);
            AuthSession session = auth.catalogSession(client, all);
            connection.ifPresent(old -> old.session().close());
            ResourcePaths paths = ResourcePaths.forCatalogProperties(all);
            Connection made = new Connection(client.withAuthSession(session), auth, session, paths, config);
            connection = Optional.of(made);
            return made;
        }
        catch (RuntimeException e) {
            auth.close();
            throw e;
        }
    }

    private static ConfigResponse fetchConfig(AuthManager auth, Map<String, String> properties)
    {
        try (RESTClient client = newClient(properties); AuthSession session = auth.initSession(client, properties)) {
            Map<String, String> query = Maps.filterKeys(properties, CatalogProperties.WAREHOUSE_LOCATION::equals);
            return client.withAuthSession(session)
                    .get(ResourcePaths.config(), query, ConfigResponse.class, Map.of(), ErrorHandlers.configErrorHandler());
        }
        catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    private static RESTClient newClient(Map<String, String> properties)
    {
        return HTTPClient.builder(properties)
                .uri(properties.get(CatalogProperties.URI))
                .withHeaders(RESTUtil.configHeaders(properties))
                .build();
    }

    @Override
    public synchronized void close()
    {
        try (CloseableGroup all = new CloseableGroup()) {
            connection.ifPresent(open -> List.of(open.session(), open.auth()).forEach(all::addCloseable));
            sharedClient.ifPresent(all::addCloseable);
        }
        catch (IOException e) {
            log.warn(e, "Could not close the client of %s", settings.name());
        }
    }
}
