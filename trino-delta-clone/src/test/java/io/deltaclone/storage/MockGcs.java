package io.deltaclone.storage;

import com.google.common.base.Splitter;
import com.sun.net.httpserver.HttpExchange;
import com.sun.net.httpserver.HttpServer;

import java.io.IOException;
import java.net.InetSocketAddress;
import java.net.URLDecoder;
import java.time.Instant;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ConcurrentSkipListSet;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.joining;

/**
 * A mock of the calls of Google Cloud Storage's JSON API that read, list and delete, for one bucket. It is written from that API's
 * documentation, and says nothing about the service itself.
 */
final class MockGcs
        implements AutoCloseable
{
    static final Instant CREATED = Instant.parse("2024-01-01T00:00:00Z");
    static final Instant UPDATED = Instant.parse("2024-02-01T00:00:00Z");

    private static final Pattern OBJECT = Pattern.compile("/b/bucket/o/([^? ]+)");
    private static final String BOUNDARY = "reply";
    private static final String ITEM_REPLY =
            "--%s\r\nContent-Type: application/http\r\n\r\nHTTP/1.1 %s Status\r\nContent-Type: application/json\r\n\r\n%s\r\n";

    /**
     * Their names. Each has its name as its content, and has had its storage class changed.
     */
    final Set<String> objects = new ConcurrentSkipListSet<>();
    /**
     * Those whose deletion is refused.
     */
    final Set<String> held = new ConcurrentSkipListSet<>();
    /**
     * Runs when an object's content is asked for, which then fails as that of a generation that has gone.
     */
    volatile Optional<Runnable> duringRead = Optional.empty();

    private final HttpServer server;

    private MockGcs(HttpServer server)
    {
        this.server = server;
    }

    static MockGcs start()
            throws IOException
    {
        MockGcs mock = new MockGcs(HttpServer.create(new InetSocketAddress("127.0.0.1", 0), 0));
        mock.server.createContext("/", mock::answer);
        mock.server.start();
        return mock;
    }

    String endpoint()
    {
        return "http://127.0.0.1:" + server.getAddress().getPort();
    }

    @Override
    public void close()
    {
        server.stop(0);
    }

    private void answer(HttpExchange exchange)
            throws IOException
    {
        String target = exchange.getRequestURI().toString();
        Matcher object = OBJECT.matcher(target);
        if (target.startsWith("/batch")) {
            String parts = OBJECT.matcher(new String(exchange.getRequestBody().readAllBytes(), UTF_8)).results()
                    .map(item -> delete(decode(item.group(1))))
                    .map(status -> ITEM_REPLY.formatted(BOUNDARY, status, error(status)))
                    .collect(joining());
            reply(exchange, 200, "multipart/mixed; boundary=" + BOUNDARY, parts + "--" + BOUNDARY + "--\r\n");
        }
        else if (!object.find()) {
            Map<String, String> query = Splitter.on('&').withKeyValueSeparator('=').split(exchange.getRequestURI().getRawQuery());
            String items = objects.stream()
                    .filter(name -> name.startsWith(decode(query.get("prefix"))) && name.compareTo(decode(query.get("startOffset"))) >= 0)
                    .map(MockGcs::describe)
                    .collect(joining(","));
            reply(exchange, 200, "application/json", "{\"items\": [%s]}".formatted(items));
        }
        else {
            answer(exchange, decode(object.group(1)), target.contains("alt=media"));
        }
    }

    private void answer(HttpExchange exchange, String name, boolean wantsContent)
            throws IOException
    {
        if (exchange.getRequestMethod().equals("DELETE")) {
            int status = delete(name);
            reply(exchange, status, "application/json", error(status));
        }
        else if (!objects.contains(name) || (wantsContent && duringRead.isPresent())) {
            duringRead.ifPresent(Runnable::run);
            reply(exchange, 404, "application/json", error(404));
        }
        else {
            reply(exchange, 200, "application/json", wantsContent ? name : describe(name));
        }
    }

    private int delete(String name)
    {
        if (held.contains(name)) {
            return 403;
        }
        return objects.remove(name) ? 204 : 404;
    }

    private static String describe(String name)
    {
        return """
               {"bucket": "bucket", "name": "%s", "generation": "1", "size": "%s", "timeCreated": "%s", "updated": "%s"}"""
                .formatted(name, name.length(), CREATED, UPDATED);
    }

    private static String error(int status)
    {
        String message = status == 403 ? "on hold" : "not found";
        return status == 204 ? "" : "{\"error\": {\"code\": %s, \"message\": \"%s\"}}".formatted(status, message);
    }

    private static String decode(String text)
    {
        return URLDecoder.decode(text, UTF_8);
    }

    private static void reply(HttpExchange exchange, int status, String type, String body)
            throws IOException
    {
        try (exchange) {
            byte[] bytes = body.getBytes(UTF_8);
            exchange.getResponseHeaders().set("Content-Type", type);
            exchange.sendResponseHeaders(status, bytes.length == 0 ? -1 : bytes.length);
            exchange.getResponseBody().write(bytes);
        }
    }
}
