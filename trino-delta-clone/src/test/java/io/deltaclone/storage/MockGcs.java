package io.deltaclone.storage;

import com.fasterxml.jackson.databind.json.JsonMapper;
import com.google.common.base.Splitter;
import com.sun.net.httpserver.Headers;
import com.sun.net.httpserver.HttpExchange;
import com.sun.net.httpserver.HttpServer;
import io.deltaclone.storage.GcsObjects.Generation;
import io.deltaclone.storage.GcsObjects.Refusal;

import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.InetSocketAddress;
import java.net.URLDecoder;
import java.security.KeyPairGenerator;
import java.security.NoSuchAlgorithmException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Base64;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Consumer;
import java.util.regex.MatchResult;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.zip.GZIPInputStream;

import static com.google.common.base.Strings.nullToEmpty;
import static io.airlift.concurrent.Threads.daemonThreadsNamed;
import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.UUID.randomUUID;
import static java.util.stream.Collectors.joining;

/**
 * A mock of Google Cloud Storage's JSON API, in which every bucket exists and every token is good. It is written from that API's
 * documentation, and says nothing about the service itself.
 */
public final class MockGcs
        implements AutoCloseable
{
    private static final JsonMapper JSON = new JsonMapper();
    private static final Pattern TARGET = Pattern.compile("/b/([^/]+)/o(?:/([^/? ]+))?(?:/rewriteTo/b/([^/]+)/o/([^/? ]+))?");
    private static final Pattern RANGE = Pattern.compile("bytes=(\\d+)-(\\d*)");
    private static final Pattern CHUNK = Pattern.compile("bytes (?:(\\d+)-\\d+|\\*)/(\\d+|\\*)");
    private static final int PAGE_SIZE = 20;
    private static final int BYTES_FOR_EACH_REWRITE = 1024 * 1024;
    private static final String ITEM_REPLY =
            "--reply\r\nContent-Type: application/http\r\n\r\nHTTP/1.1 %s Status\r\nContent-Type: application/json\r\n\r\n%s\r\n";

    private final GcsObjects objects = new GcsObjects();
    private final Map<String, Upload> uploads = new ConcurrentHashMap<>();
    private final AtomicLong bytesPassed = new AtomicLong();
    private final List<String> downloads = Collections.synchronizedList(new ArrayList<>());
    private final ExecutorService executor = Executors.newCachedThreadPool(daemonThreadsNamed("mock-gcs-%s"));
    private final HttpServer server;
    private volatile Consumer<String> beforeRequest = _ -> {};

    private record Upload(String key, Map<String, String> query, ByteArrayOutputStream content) {}

    private record Reply(int status, Map<String, String> headers, byte[] body)
    {
        static Reply json(int status, Object value)
        {
            return new Reply(status, Map.of("Content-Type", "application/json"), JSON.valueToTree(value).toString().getBytes(UTF_8));
        }
    }

    public MockGcs()
    {
        // Or each reply's body waits 40 ms for the acknowledgement of its head
        System.setProperty("sun.net.httpserver.nodelay", "true");
        try {
            server = HttpServer.create(new InetSocketAddress("127.0.0.1", 0), 200, "/", this::serve);
        }
        catch (IOException e) {
            throw new UncheckedIOException(e);
        }
        server.setExecutor(executor);
        // Its thread takes after the one that starts it, and must not keep the JVM alive
        CompletableFuture.runAsync(server::start, executor).join();
    }

    /**
     * Each call makes up a service account of its own, which gets its tokens from this mock.
     */
    public Map<String, String> catalogProperties()
    {
        String key;
        try {
            KeyPairGenerator keys = KeyPairGenerator.getInstance("RSA");
            keys.initialize(1024);
            key = Base64.getEncoder().encodeToString(keys.generateKeyPair().getPrivate().getEncoded());
        }
        catch (NoSuchAlgorithmException e) {
            throw new AssertionError(e);
        }
        Map<String, String> account = Map.of(
                "type", "service_account",
                "client_id", "1",
                "client_email", "tester@example.invalid",
                "private_key_id", "1",
                "private_key", "-----BEGIN PRIVATE KEY-----\n%s\n-----END PRIVATE KEY-----\n".formatted(key),
                "token_uri", endpoint() + "/token");
        return Map.of(
                "fs.gcs.enabled", "true",
                "gcs.endpoint", endpoint(),
                "gcs.project-id", "test",
                "gcs.json-key", JSON.valueToTree(account).toString(),
                "gcs.write-block-size", "4MB");
    }

    public GcsObjects objects()
    {
        return objects;
    }

    /**
     * The bytes of all request bodies and replies.
     */
    public long bytesPassed()
    {
        return bytesPassed.get();
    }

    /**
     * The key of each request for content so far.
     */
    public List<String> downloads()
    {
        return List.copyOf(downloads);
    }

    /**
     * @param hook gets each request's method and target, and may throw a {@link Refusal}
     */
    void beforeRequest(Consumer<String> hook)
    {
        beforeRequest = hook;
    }

    @Override
    public void close()
    {
        server.stop(0);
        executor.shutdownNow();
    }

    private String endpoint()
    {
        return "http://127.0.0.1:" + server.getAddress().getPort();
    }

    private void serve(HttpExchange exchange)
            throws IOException
    {
        try (exchange) {
            boolean zipped = "gzip".equals(exchange.getRequestHeaders().getFirst("Content-Encoding"));
            byte[] body = (zipped ? new GZIPInputStream(exchange.getRequestBody()) : exchange.getRequestBody()).readAllBytes();
            Reply reply;
            try {
                beforeRequest.accept(exchange.getRequestMethod() + " " + exchange.getRequestURI());
                reply = answer(exchange, body);
            }
            catch (Refusal refusal) {
                reply = error(refusal);
            }
            bytesPassed.addAndGet(body.length + reply.body().length);
            reply.headers().forEach(exchange.getResponseHeaders()::set);
            exchange.sendResponseHeaders(reply.status(), reply.body().length == 0 ? -1 : reply.body().length);
            exchange.getResponseBody().write(reply.body());
        }
    }

    private Reply answer(HttpExchange exchange, byte[] body)
            throws IOException
    {
        String path = exchange.getRequestURI().getRawPath();
        Headers headers = exchange.getRequestHeaders();
        Map<String, String> query = new HashMap<>();
        Splitter.on('&').omitEmptyStrings().split(nullToEmpty(exchange.getRequestURI().getRawQuery()))
                .forEach(pair -> query.put(pair.split("=", 2)[0], URLDecoder.decode(pair.substring(pair.indexOf('=') + 1), UTF_8)));
        Matcher target = TARGET.matcher(path);
        if (path.equals("/token")) {
            return Reply.json(200, Map.of("access_token", "test-token", "expires_in", 3600, "token_type", "Bearer"));
        }
        if (path.startsWith("/batch")) {
            return deleteAll(new String(body, UTF_8));
        }
        if (query.containsKey("upload_id")) {
            return receiveChunk(query.get("upload_id"), headers.getFirst("Content-Range"), body);
        }
        if (!target.find()) {
            throw new Refusal(501, "The mock does not know " + path);
        }
        if (path.startsWith("/upload")) {
            return startUpload(target.group(1), query, headers.getFirst("Content-Type"), body);
        }
        if (target.group(2) == null) {
            return list(target.group(1), query);
        }
        String key = key(target, 1);
        if (exchange.getRequestMethod().equals("DELETE")) {
            return delete(key);
        }
        if (target.group(3) != null) {
            return rewrite(objects.get(key, Optional.ofNullable(query.get("sourceGeneration"))), key(target, 3), query, body);
        }
        Generation object = objects.get(key, Optional.ofNullable(query.get("generation")));
        return "media".equals(query.get("alt"))
                ? download(object, nullToEmpty(headers.getFirst("Range")))
                : Reply.json(200, object.describe());
    }

    private Reply list(String bucket, Map<String, String> query)
    {
        String from = query.getOrDefault("pageToken", bucket + "/" + query.getOrDefault("startOffset", ""));
        List<Generation> found = objects.list(bucket + "/" + query.getOrDefault("prefix", ""), from, PAGE_SIZE + 1);
        List<Map<String, Object>> items = found.stream().limit(PAGE_SIZE).map(Generation::describe).toList();
        boolean isLast = found.size() <= PAGE_SIZE;
        return Reply.json(200, isLast ? Map.of("items", items) : Map.of("items", items, "nextPageToken", found.getLast().key()));
    }

    private Reply download(Generation object, String range)
    {
        downloads.add(object.key());
        int size = object.content().length;
        Map<String, String> headers = new HashMap<>(Map.of("x-goog-generation", Long.toString(object.number())));
        Matcher bounds = RANGE.matcher(range);
        if (!bounds.matches()) {
            return new Reply(200, headers, object.content());
        }
        int start = Integer.parseInt(bounds.group(1));
        if (start >= size) {
            throw new Refusal(416, "The requested range cannot be satisfied");
        }
        int last = bounds.group(2).isEmpty() ? size - 1 : (int) Math.min(size - 1, Long.parseLong(bounds.group(2)));
        headers.put("Content-Range", "bytes %s-%s/%s".formatted(start, last, size));
        return new Reply(206, headers, Arrays.copyOfRange(object.content(), start, last + 1));
    }

    private Reply startUpload(String bucket, Map<String, String> query, String contentType, byte[] body)
            throws IOException
    {
        if (query.get("uploadType").equals("resumable")) {
            String key = bucket + "/" + JSON.readTree(body).get("name").asText();
            objects.checkCondition(key, query);
            String id = randomUUID().toString();
            uploads.put(id, new Upload(key, query, new ByteArrayOutputStream()));
            String session = "%s/upload/storage/v1/b/%s/o?upload_id=%s".formatted(endpoint(), bucket, id);
            return new Reply(200, Map.of("Location", session), new byte[0]);
        }
        // The metadata and the content, each after its own headers
        String boundary = "\r\n--" + contentType.replaceFirst(".*boundary=", "").replace("\"", "");
        List<byte[]> parts = Splitter.on(boundary).splitToStream(new String(body, ISO_8859_1)).limit(2)
                .map(part -> part.substring(part.indexOf("\r\n\r\n") + 4).getBytes(ISO_8859_1))
                .toList();
        String key = bucket + "/" + JSON.readTree(parts.getFirst()).get("name").asText();
        return Reply.json(200, objects.put(key, parts.getLast(), query).describe());
    }

    private Reply receiveChunk(String id, String range, byte[] body)
    {
        Upload upload = uploads.get(id);
        Matcher chunk = CHUNK.matcher(range);
        if (upload == null || !chunk.matches() || (chunk.group(1) != null && Integer.parseInt(chunk.group(1)) != upload.content().size())) {
            throw new Refusal(400, "Unexpected chunk: " + range);
        }
        upload.content().writeBytes(body);
        if (chunk.group(2).equals("*")) {
            int size = upload.content().size();
            return new Reply(308, size == 0 ? Map.of() : Map.of("Range", "bytes=0-" + (size - 1)), new byte[0]);
        }
        uploads.remove(id);
        return Reply.json(200, objects.put(upload.key(), upload.content().toByteArray(), upload.query()).describe());
    }

    // A large object takes several calls, as it does between regions or storage classes
    private Reply rewrite(Generation source, String target, Map<String, String> query, byte[] body)
            throws IOException
    {
        int size = source.content().length;
        int copied = Math.min(size, Integer.parseInt(query.getOrDefault("rewriteToken", "0")) + BYTES_FOR_EACH_REWRITE);
        Map<String, Object> reply = new HashMap<>(Map.of("objectSize", "" + size, "totalBytesRewritten", "" + copied));
        reply.put("done", copied == size);
        if (copied == size) {
            Map<String, String> metadata = new HashMap<>();
            JSON.readTree(body).path("metadata").forEachEntry((name, value) -> metadata.put(name, value.asText()));
            reply.put("resource", objects.put(target, source.content(), query, metadata).describe());
        }
        else {
            reply.put("rewriteToken", "" + copied);
        }
        return Reply.json(200, reply);
    }

    private Reply deleteAll(String batch)
    {
        String parts = TARGET.matcher(batch).results()
                .map(item -> delete(key(item, 1)))
                .map(reply -> ITEM_REPLY.formatted(reply.status(), new String(reply.body(), UTF_8)))
                .collect(joining());
        return new Reply(200, Map.of("Content-Type", "multipart/mixed; boundary=reply"), (parts + "--reply--\r\n").getBytes(UTF_8));
    }

    private Reply delete(String key)
    {
        try {
            objects.delete(key);
            return new Reply(204, Map.of(), new byte[0]);
        }
        catch (Refusal refusal) {
            return error(refusal);
        }
    }

    private static Reply error(Refusal refusal)
    {
        return Reply.json(refusal.status, Map.of("error", Map.of("code", refusal.status, "message", refusal.getMessage())));
    }

    private static String key(MatchResult target, int bucketGroup)
    {
        return target.group(bucketGroup) + "/" + UriCodec.decode(target.group(bucketGroup + 1));
    }
}
