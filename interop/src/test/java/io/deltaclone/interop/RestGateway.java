package io.deltaclone.interop;

import com.fasterxml.jackson.databind.json.JsonMapper;
import com.fasterxml.jackson.databind.node.ObjectNode;
import com.sun.net.httpserver.HttpExchange;
import com.sun.net.httpserver.HttpServer;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.InetSocketAddress;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.Executors;
import java.util.function.Consumer;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.UUID.randomUUID;

/**
 * A mock of what Iceberg's reference server lacks, in front of it: it demands OAuth2 tokens of its own making, and lets a test add to the
 * server's replies. It purges a dropped table unless the request says otherwise.
 */
final class RestGateway
        implements AutoCloseable
{
    private static final JsonMapper JSON = new JsonMapper();

    private final HttpClient client = HttpClient.newBuilder().version(HttpClient.Version.HTTP_1_1).build();
    private final Set<String> tokens = ConcurrentHashMap.newKeySet();
    private final URI behind;
    private final HttpServer server;
    private volatile Consumer<ObjectNode> editor = _ -> {};

    RestGateway(URI behind)
    {
        this.behind = behind;
        try {
            server = HttpServer.create(new InetSocketAddress(Loopback.HOST, 0), 0);
        }
        catch (IOException e) {
            throw new UncheckedIOException(e);
        }
        server.createContext("/", this::answer);
        server.setExecutor(Executors.newVirtualThreadPerTaskExecutor());
        server.start();
    }

    URI uri()
    {
        return Loopback.httpUri(server.getAddress().getPort());
    }

    static Map<String, String> catalogProperties(Object uri)
    {
        return Map.of(
                "iceberg.catalog.type", "rest",
                "iceberg.rest-catalog.uri", uri.toString(),
                "iceberg.rest-catalog.security", "OAUTH2",
                "iceberg.rest-catalog.oauth2.credential", "trino:open-sesame",
                "iceberg.rest-catalog.oauth2.server-uri", uri + "/token");
    }

    void revokeTokens()
    {
        tokens.clear();
    }

    void editReplies(Consumer<ObjectNode> editor)
    {
        this.editor = editor;
    }

    private void answer(HttpExchange exchange)
            throws IOException
    {
        try (exchange) {
            byte[] body = exchange.getRequestBody().readAllBytes();
            if (exchange.getRequestURI().getPath().equals("/token")) {
                issueToken(exchange, new String(body, UTF_8));
            }
            else if (tokens.contains(String.valueOf(exchange.getRequestHeaders().getFirst("Authorization")))) {
                forward(exchange, body);
            }
            else {
                reply(exchange, 401, "{\"error\": {\"message\": \"No valid token\", \"type\": \"NotAuthorizedException\", \"code\": 401}}");
            }
        }
        catch (InterruptedException _) {
            Thread.currentThread().interrupt();
        }
    }

    private void issueToken(HttpExchange exchange, String form)
            throws IOException
    {
        if (!Set.of(form.split("&", -1)).containsAll(Set.of("client_id=trino", "client_secret=open-sesame"))) {
            reply(exchange, 401, "{\"error\": \"invalid_client\", \"error_description\": \"Wrong secret\"}");
            return;
        }
        String token = randomUUID().toString();
        tokens.add("Bearer " + token);
        reply(exchange, 200, "{\"access_token\": \"%s\", \"token_type\": \"bearer\", \"expires_in\": 3600}".formatted(token));
    }

    private void forward(HttpExchange exchange, byte[] body)
            throws IOException, InterruptedException
    {
        URI target = behind.resolve(exchange.getRequestURI());
        // As Lakekeeper does
        if (exchange.getRequestMethod().equals("DELETE") && target.getPath().contains("/tables/") && target.getQuery() == null) {
            target = URI.create(target + "?purgeRequested=true");
        }
        HttpResponse<String> response = client.send(
                HttpRequest.newBuilder(target)
                        .method(exchange.getRequestMethod(), HttpRequest.BodyPublishers.ofByteArray(body))
                        .header("Content-Type", "application/json")
                        .build(),
                HttpResponse.BodyHandlers.ofString());
        String text = response.body();
        if (response.statusCode() == 200 && JSON.readTree(text) instanceof ObjectNode json) {
            editor.accept(json);
            if (!exchange.getRequestHeaders().containsKey("X-Iceberg-Access-Delegation")) {
                json.remove(Set.of("storage-credentials", "config"));
            }
            text = json.toString();
        }
        reply(exchange, response.statusCode(), text);
    }

    private static void reply(HttpExchange exchange, int status, String text)
            throws IOException
    {
        byte[] body = text.getBytes(UTF_8);
        exchange.getResponseHeaders().add("Content-Type", "application/json");
        exchange.getResponseHeaders().add("Connection", "close");
        exchange.sendResponseHeaders(status, body.length == 0 ? -1 : body.length);
        exchange.getResponseBody().write(body);
    }

    @Override
    public void close()
    {
        server.stop(0);
        client.close();
    }
}
