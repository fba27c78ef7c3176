package io.deltaclone.interop;

import com.sun.net.httpserver.HttpExchange;
import com.sun.net.httpserver.HttpServer;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.InetSocketAddress;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpRequest.BodyPublishers;
import java.net.http.HttpResponse;
import java.net.http.HttpResponse.BodyHandlers;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.Executors;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Function;
import java.util.function.Predicate;

import static java.nio.charset.StandardCharsets.UTF_8;

/**
 * Stands on loopback before one of the tests' Unity Catalog servers. It records each exchange, and can change or answer a request.
 * It is never closed: its catalogs outlive their test class, and other tests' statements would wait for them.
 */
final class UnityProxy
{
    private static final HttpClient HTTP = HttpClient.newBuilder().version(HttpClient.Version.HTTP_1_1).build();

    record Request(URI server, String method, String target, String body, Optional<String> authorization)
    {
        boolean is(String wantedMethod, String part)
        {
            return method.equals(wantedMethod) && target.contains(part);
        }

        Request withTarget(String other)
        {
            return new Request(server, method, other, body, authorization);
        }

        Reply send()
        {
            HttpRequest.Builder request = HttpRequest.newBuilder(server.resolve(target))
                    .header("Content-Type", "application/json")
                    .method(method, BodyPublishers.ofString(body));
            authorization.ifPresent(value -> request.header("Authorization", value));
            HttpResponse<String> reply = HTTP.sendAsync(request.build(), BodyHandlers.ofString()).join();
            return new Reply(reply.statusCode(), reply.body());
        }
    }

    record Reply(int status, String body)
    {
        static Reply error(int status, String code, String message)
        {
            return new Reply(status, "{\"error_code\": \"%s\", \"message\": \"%s\"}".formatted(code, message));
        }
    }

    record Exchange(Request request, Reply reply) {}

    private final URI server;
    private final HttpServer listener;
    private final List<Exchange> exchanges = new CopyOnWriteArrayList<>();
    private volatile Function<Request, Reply> handler = Request::send;

    UnityProxy(URI server)
    {
        this.server = server;
        try {
            listener = HttpServer.create(new InetSocketAddress(Loopback.HOST, 0), 0);
        }
        catch (IOException e) {
            throw new UncheckedIOException(e);
        }
        listener.createContext("/", this::serve);
        listener.setExecutor(Executors.newVirtualThreadPerTaskExecutor());
        listener.start();
    }

    URI uri()
    {
        return Loopback.httpUri(listener.getAddress().getPort());
    }

    void intercept(int times, Predicate<Request> victims, Function<Request, Reply> answer)
    {
        AtomicInteger left = new AtomicInteger(times);
        handler = request -> victims.test(request) && left.getAndDecrement() > 0 ? answer.apply(request) : request.send();
    }

    void intercept(Predicate<Request> victims, Function<Request, Reply> answer)
    {
        intercept(Integer.MAX_VALUE, victims, answer);
    }

    void passAll()
    {
        handler = Request::send;
    }

    List<Exchange> exchanges()
    {
        return List.copyOf(exchanges);
    }

    private void serve(HttpExchange exchange)
            throws IOException
    {
        try (exchange) {
            Request request = new Request(
                    server,
                    exchange.getRequestMethod(),
                    exchange.getRequestURI().toString(),
                    new String(exchange.getRequestBody().readAllBytes(), UTF_8),
                    Optional.ofNullable(exchange.getRequestHeaders().getFirst("Authorization")));
            Reply reply = handler.apply(request);
            exchanges.add(new Exchange(request, reply));
            byte[] body = reply.body().getBytes(UTF_8);
            // On a connection that stays open, each reply would wait for a delayed acknowledgement
            exchange.getResponseHeaders().add("Connection", "close");
            exchange.sendResponseHeaders(reply.status(), body.length == 0 ? -1 : body.length);
            exchange.getResponseBody().write(body);
        }
    }
}
