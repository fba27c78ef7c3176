package io.deltaclone.benchmark;

import io.deltaclone.interop.Minio;
import io.deltaclone.interop.RealServer;
import io.deltaclone.interop.Workspace;
import software.amazon.awssdk.core.sync.RequestBody;
import software.amazon.awssdk.services.s3.S3Client;
import software.amazon.awssdk.services.s3.model.S3Object;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.EnumMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.function.Consumer;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.IntStream;

import static com.google.common.base.Preconditions.checkState;
import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.util.Comparator.comparing;
import static java.util.Locale.ROOT;
import static java.util.Objects.requireNonNull;
import static java.util.UUID.randomUUID;

/**
 * A server whose tables and registries lie in a {@link DistantStore}. Each row has a catalog and a bucket of its own.
 */
final class DistantLake
        implements AutoCloseable
{
    static final int CONCURRENCY = 8;

    private static final List<Row> ROWS = List.of(Row.DISTANT_CLONE, Row.DISTANT_SCHEMA, Row.DISTANT_CROWD, Row.DISTANT_LISTING);
    private static final Pattern TABLE_ID = Pattern.compile("\"metaData\":\\{\"id\":\"([^\"]+)\"");

    private final DistantStore store = new DistantStore();
    private final Map<Row, String> buckets = new EnumMap<>(Row.class);
    private final RealServer server;

    DistantLake(Path data)
            throws IOException
    {
        List<String> options = new ArrayList<>(List.of("--heap=2g"));
        for (Row row : ROWS) {
            String bucket = Minio.shared().createBucket();
            buckets.put(row, bucket);
            Path file = Files.copy(Workspace.checkout().resolve("etc/catalog/lake.properties"), data.resolve(name(row) + ".properties"));
            Servers.writeCatalog(file, Minio.shared().catalogProperties());
            Servers.writeCatalog(file, Map.of(
                    "s3.endpoint", store.endpoint(),
                    "hive.metastore.catalog.dir", "file://" + data.resolve(name(row)),
                    "delta.clone.registry-location", "s3://%s/registry".formatted(bucket),
                    "delta.clone.table-concurrency", Integer.toString(CONCURRENCY),
                    "delta.vacuum.min-retention", "0s"));
            options.add("--catalog=" + file);
        }
        // With the tests' quick compiler: the optimising one would compete with MinIO and the proxy for as long as these rows last
        this.server = new RealServer(data, options, Map.of());
    }

    private static String name(Row row)
    {
        return row.name().toLowerCase(ROOT);
    }

    DistantStore store()
    {
        return store;
    }

    Catalog catalog(Row row)
            throws SQLException
    {
        return new Catalog(new Trino("we", server.connect(name(row)), () -> {}), requireNonNull(buckets.get(row)), store);
    }

    void checkAlive()
            throws SQLException
    {
        server.sql("lake", "SELECT 1");
    }

    static <T> void inParallel(List<T> items, Consumer<T> work)
    {
        try (ExecutorService threads = Executors.newFixedThreadPool(CONCURRENCY)) {
            items.stream().map(item -> CompletableFuture.runAsync(() -> work.accept(item), threads)).toList()
                    .forEach(CompletableFuture::join);
        }
    }

    @Override
    public void close()
            throws IOException
    {
        server.close();
        store.close();
    }

    record Catalog(Trino trino, String bucket, DistantStore store)
    {
        List<List<Object>> sql(String sql)
                throws SQLException
        {
            return trino.sql(sql);
        }

        Traffic measure(String sql)
                throws Exception
        {
            return store.measure(() -> sql(sql));
        }

        long number(String sql)
                throws SQLException
        {
            return ((Number) sql(sql).getFirst().getFirst()).longValue();
        }

        String location(String folder)
        {
            return "s3://%s/%s".formatted(bucket, folder);
        }

        void createSchema(String schema)
                throws SQLException
        {
            sql("CREATE SCHEMA %s WITH (location = '%s')".formatted(schema, location(schema)));
        }

        /**
         * Makes a schema of the tables t0, t1 and so on, each with one file that holds the id 1. They are copies of one table under new
         * ids, which takes a fraction of the time of as many statements.
         */
        void createTables(String schema, int tables)
                throws SQLException
        {
            S3Client s3 = Minio.shared().client();
            String template = schema + "_template/";
            sql("CREATE TABLE %s_template WITH (location = '%s') AS SELECT 1 AS id".formatted(schema, location(template)));
            Map<String, String> files = new LinkedHashMap<>();
            // A checksum file counts only if it is no older than its commit
            s3.listObjectsV2(request -> request.bucket(bucket).prefix(template)).contents().stream()
                    .map(S3Object::key)
                    .sorted(comparing(key -> key.endsWith(".crc")))
                    .forEach(key -> files.put(
                            key.substring(template.length()),
                            s3.getObjectAsBytes(request -> request.bucket(bucket).key(key)).asString(ISO_8859_1)));
            Matcher id = TABLE_ID.matcher(String.join("", files.values()));
            checkState(id.find(), "The log in %s has no table id", template);
            String templateId = id.group(1);
            inParallel(IntStream.range(0, tables).boxed().toList(), table -> {
                String ownId = randomUUID().toString();
                files.forEach((path, content) ->
                        put("%s/t%s/%s".formatted(schema, table, path), content.replace(templateId, ownId).getBytes(ISO_8859_1)));
            });
            createSchema(schema);
            sql("CALL system.register_schema('%s', '%s')".formatted(schema, location(schema)));
        }

        void put(String key, byte[] content)
        {
            Minio.shared().client().putObject(request -> request.bucket(bucket).key(key), RequestBody.fromBytes(content));
        }

        List<String> keys(String prefix)
        {
            return Minio.shared().client().listObjectsV2Paginator(request -> request.bucket(bucket).prefix(prefix)).contents().stream()
                    .map(S3Object::key)
                    .toList();
        }
    }
}
