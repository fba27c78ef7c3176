package io.deltaclone.interop;

import com.google.common.base.Splitter;
import com.google.common.collect.Maps;
import com.google.common.primitives.Bytes;
import com.google.common.util.concurrent.Uninterruptibles;

import java.io.BufferedInputStream;
import java.io.EOFException;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.io.UncheckedIOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.net.URI;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Semaphore;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.function.Predicate;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Locale.ENGLISH;

/**
 * Stands on loopback between the connector and one of the tests' servers. It records each request, and can spoil it as a
 * network or a lesser store would. Bytes are passed on as they are, so that signatures stay valid.
 */
public final class FaultyProxy
        implements AutoCloseable
{
    enum Fault
    {
        NONE,
        THROTTLE,
        /**
         * As Glue and DynamoDB throttle.
         */
        RATE_EXCEEDED,
        THROUGHPUT_EXCEEDED,
        EXPIRED_TOKEN,
        /**
         * As S3 fails a copy, or the completion of an upload, after it has sent the status 200.
         */
        LATE_ERROR,
        /**
         * As S3 throttles a key of a batch delete, with the status 200.
         */
        THROTTLE_KEY,
        /**
         * A listing comes in {@link SmallPages}.
         */
        SMALL_PAGES,
        CONFLICT,
        DENY,
        NOT_IMPLEMENTED,
        DROP_REQUEST,
        DROP_REPLY,
        /**
         * For unsigned requests only.
         */
        STRIP_CONDITION,
    }

    /**
     * @param headers by lower-case name
     * @param json the body if it is JSON, as DynamoDB's are
     */
    record Request(String method, String target, Map<String, String> headers, String json)
    {
        String path()
        {
            return URI.create(target).getPath();
        }

        String header(String name)
        {
            return headers.getOrDefault(name, "");
        }

        boolean isCopy()
        {
            return headers.containsKey("x-amz-copy-source");
        }

        boolean isConditional()
        {
            return headers.containsKey("if-none-match");
        }

        @Override
        public String toString()
        {
            return method + " " + target;
        }
    }

    private final URI server;
    private final Semaphore turns;
    private final ServerSocket listener;
    private final List<Request> requests = Collections.synchronizedList(new ArrayList<>());
    private final AtomicLong bodyBytes = new AtomicLong();
    private final SmallPages pages = new SmallPages();
    private volatile Function<Request, Fault> faults = _ -> Fault.NONE;

    private FaultyProxy(URI server, int concurrency)
    {
        this.server = server;
        this.turns = new Semaphore(concurrency);
        try {
            this.listener = new ServerSocket(0, 200, InetAddress.getByName(Loopback.HOST));
        }
        catch (IOException e) {
            throw new UncheckedIOException(e);
        }
        Thread.ofPlatform().daemon().start(this::accept);
    }

    static FaultyProxy beforeMinio()
    {
        return new FaultyProxy(Minio.shared().endpoint(), Integer.MAX_VALUE);
    }

    public static FaultyProxy delaying(URI server, Duration delay)
    {
        return telling(server, _ -> Uninterruptibles.sleepUninterruptibly(delay));
    }

    /**
     * @param listener gets the method and target of each request, which goes on when it returns
     */
    public static FaultyProxy telling(URI server, Consumer<String> listener)
    {
        FaultyProxy proxy = new FaultyProxy(server, Integer.MAX_VALUE);
        proxy.inject(request -> {
            listener.accept(request.toString());
            return Fault.NONE;
        });
        return proxy;
    }

    /**
     * Passes one request at a time: unlike DynamoDB, Moto checks a condition and writes in two steps.
     */
    static FaultyProxy beforeMoto()
    {
        return new FaultyProxy(Moto.shared().endpoint(), 1);
    }

    public String endpoint()
    {
        return Loopback.httpUri(listener.getLocalPort()).toString();
    }

    /**
     * The file of a real server's catalog that has a file metastore, reaches MinIO through this proxy, and has its registry in the bucket.
     */
    Path writeCatalog(String name, String bucket, Map<String, String> more)
            throws IOException
    {
        Map<String, String> properties = new HashMap<>(Minio.shared().catalogProperties());
        properties.putAll(Map.of(
                "connector.name", "delta_lake_clone",
                "s3.endpoint", endpoint(),
                "hive.metastore", "file",
                "delta.clone.registry-location", "s3://%s/registry".formatted(bucket)));
        properties.putAll(more);
        Path file = Workspace.newFolder("catalog").resolve(name + ".properties");
        return Files.write(file, properties.entrySet().stream().map(Object::toString).toList());
    }

    void inject(Function<Request, Fault> faults)
    {
        this.faults = faults;
    }

    void inject(Fault fault, int times, Predicate<Request> victims)
    {
        AtomicInteger left = new AtomicInteger(times);
        inject(request -> victims.test(request) && left.getAndDecrement() > 0 ? fault : Fault.NONE);
    }

    void injectAlways(Fault fault, Predicate<Request> victims)
    {
        inject(fault, Integer.MAX_VALUE, victims);
    }

    /**
     * Ends all faults and forgets all requests.
     */
    void reset()
    {
        inject(_ -> Fault.NONE);
        requests.clear();
        bodyBytes.set(0);
    }

    List<Request> requests()
    {
        return List.copyOf(requests);
    }

    /**
     * The bytes of all request bodies and replies.
     */
    long bytesPassed()
    {
        return bodyBytes.get();
    }

    @Override
    public void close()
            throws IOException
    {
        listener.close();
    }

    private void accept()
    {
        try {
            while (true) {
                Socket client = listener.accept();
                Thread.startVirtualThread(() -> serve(client));
            }
        }
        catch (IOException _) {
            // Closed.
        }
    }

    private void serve(Socket client)
    {
        try (client) {
            client.setTcpNoDelay(true);
            InputStream input = new BufferedInputStream(client.getInputStream());
            OutputStream output = client.getOutputStream();
            List<String> start = Splitter.on(' ').splitToList(readLine(input));
            Map<String, String> headers = new LinkedHashMap<>();
            for (String line = readLine(input); !line.isEmpty(); line = readLine(input)) {
                headers.put(line.substring(0, line.indexOf(':')).toLowerCase(ENGLISH), line.substring(line.indexOf(':') + 1).strip());
            }
            if (headers.remove("expect") != null) {
                output.write("HTTP/1.1 100 Continue\r\n\r\n".getBytes(ISO_8859_1));
            }
            byte[] body = input.readNBytes(Integer.parseInt(headers.getOrDefault("content-length", "0")));
            Request request = new Request(start.get(0), start.get(1), headers, headers.containsKey("x-amz-target") ? new String(body, UTF_8) : "");
            requests.add(request);
            byte[] reply = answer(request, body);
            bodyBytes.addAndGet(body.length + reply.length);
            output.write(reply);
        }
        catch (IOException _) {
            // To the client this is one more broken connection.
        }
    }

    private byte[] answer(Request request, byte[] body)
            throws IOException
    {
        return switch (faults.apply(request)) {
            case NONE -> forward(request, request.headers(), body);
            case STRIP_CONDITION -> forward(request, Maps.filterKeys(request.headers(), name -> !name.equals("if-none-match")), body);
            case THROTTLE -> error(request, 503, "SlowDown");
            case RATE_EXCEEDED -> error(request, 400, "ThrottlingException");
            case THROUGHPUT_EXCEEDED -> error(request, 400, "ProvisionedThroughputExceededException");
            case EXPIRED_TOKEN -> error(request, 400, request.json().isEmpty() ? "ExpiredToken" : "ExpiredTokenException");
            case LATE_ERROR -> error(request, 200, "InternalError");
            case THROTTLE_KEY -> reply(200, "<DeleteResult><Error><Key>%s</Key><Code>SlowDown</Code></Error></DeleteResult>"
                    .formatted(new String(body, UTF_8).replaceFirst("(?s).*?<Key>(.*?)</Key>.*", "$1")));
            case SMALL_PAGES -> pages.answer(request, () -> forward(request, request.headers(), body));
            case CONFLICT -> error(request, 409, "ConditionalRequestConflict");
            case DENY -> error(request, 403, "AccessDenied");
            case NOT_IMPLEMENTED -> error(request, 501, "NotImplemented");
            case DROP_REQUEST -> new byte[0];
            case DROP_REPLY -> {
                forward(request, request.headers(), body);
                yield new byte[0];
            }
        };
    }

    private byte[] forward(Request request, Map<String, String> headers, byte[] body)
            throws IOException
    {
        StringBuilder head = new StringBuilder(request + " HTTP/1.1\r\nconnection: close\r\n");
        Maps.filterKeys(headers, name -> !name.equals("connection")).forEach((name, value) -> head.append(name).append(": ").append(value).append("\r\n"));
        turns.acquireUninterruptibly();
        try (Socket upstream = new Socket(server.getHost(), server.getPort())) {
            upstream.setTcpNoDelay(true);
            InputStream reply = new BufferedInputStream(upstream.getInputStream());
            // A server that refuses a request with its body unread would reset the connection, and its answer would be lost.
            upstream.getOutputStream().write((head + (body.length > 0 ? "expect: 100-continue\r\n\r\n" : "\r\n")).getBytes(ISO_8859_1));
            String status = readLine(reply);
            if (status.contains(" 100 ")) {
                upstream.getOutputStream().write(body);
            }
            while (status.isEmpty() || status.contains(" 100 ")) {
                status = readLine(reply);
            }
            // Unity Catalog keeps the connection open for seconds after its reply
            StringBuilder replyHead = new StringBuilder(status + "\r\n");
            int length = status.contains(" 204 ") ? 0 : Integer.MAX_VALUE;
            for (String line = readLine(reply); !line.isEmpty(); line = readLine(reply)) {
                replyHead.append(line).append("\r\n");
                if (line.toLowerCase(ENGLISH).startsWith("content-length:")) {
                    length = Math.clamp(Long.parseLong(line.substring(line.indexOf(':') + 1).strip()), 0, Integer.MAX_VALUE);
                }
            }
            return Bytes.concat((replyHead + "\r\n").getBytes(ISO_8859_1), reply.readNBytes(length));
        }
        finally {
            turns.release();
        }
    }

    private static byte[] error(Request request, int status, String code)
    {
        String body = (request.json().isEmpty() ? "<Error><Code>%1$s</Code><Message>%1$s</Message></Error>" : "{\"__type\": \"%1$s\", \"message\": \"%1$s\"}").formatted(code);
        return reply(status, body);
    }

    /**
     * @param body a character for each byte
     */
    static byte[] reply(int status, String body)
    {
        return "HTTP/1.1 %s Status\r\nConnection: close\r\nContent-Length: %s\r\n\r\n%s".formatted(status, body.length(), body)
                .getBytes(ISO_8859_1);
    }

    static String readLine(InputStream input)
            throws IOException
    {
        StringBuilder line = new StringBuilder();
        for (int next = input.read(); next != '\n'; next = input.read()) {
            if (next < 0) {
                throw new EOFException();
            }
            line.append((char) next);
        }
        return line.toString().strip();
    }
}
