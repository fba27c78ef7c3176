package io.deltaclone.interop;

import com.google.common.util.concurrent.Futures;
import io.deltaclone.interop.FaultyProxy.Fault;
import io.deltaclone.interop.FaultyProxy.Request;
import io.deltaclone.interop.TestDynamoDbLogStore.Step;
import io.deltaclone.storage.StoragePath;
import io.deltaclone.testing.Lake;
import io.deltaclone.testing.Sampled;
import io.deltaclone.testing.Sampling;
import io.trino.Session;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestInstance;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.ValueSource;
import software.amazon.awssdk.core.sync.RequestBody;
import software.amazon.awssdk.services.s3.S3Client;
import software.amazon.awssdk.services.s3.model.S3Object;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CyclicBarrier;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Consumer;
import java.util.stream.LongStream;

import static io.deltaclone.error.DeltaCloneErrorCode.DELTA_CLONE_BAD_DATA_FILE;
import static io.deltaclone.error.DeltaCloneErrorCode.DELTA_CLONE_BUSY;
import static io.deltaclone.error.DeltaCloneErrorCode.DELTA_CLONE_COMMIT_OUTCOME_UNKNOWN;
import static io.deltaclone.error.DeltaCloneErrorCode.DELTA_CLONE_LOCATION_NOT_EMPTY;
import static io.deltaclone.error.DeltaCloneErrorCode.DELTA_CLONE_STORAGE_ERROR;
import static io.deltaclone.interop.Rows.row;
import static io.deltaclone.storage.TestingStorage.with;
import static io.trino.spi.StandardErrorCode.TABLE_ALREADY_EXISTS;
import static io.trino.spi.StandardErrorCode.TRANSACTION_CONFLICT;
import static io.trino.testing.TestingNames.randomNameSuffix;
import static io.trino.testing.assertions.TrinoExceptionAssert.assertTrinoExceptionThrownBy;
import static java.lang.Math.toIntExact;
import static java.util.concurrent.TimeUnit.MINUTES;
import static org.assertj.core.api.Assertions.assertThat;

/**
 * SQL on MinIO and a real Hive metastore, judged by Spark and delta-rs. Two clusters share the metastore and the registry; one of them
 * has a coordinator that runs no task. Each has a catalog for each log store.
 */
@TestInstance(TestInstance.Lifecycle.PER_CLASS)
final class TestTablesOnS3
{
    private static final String CONDITIONAL = "s3_conditional";
    private static final String DYNAMODB = "s3_dynamodb";
    private static final int WRITERS = 8;
    private static final String ORDERS = "SELECT orderkey, orderstatus, comment FROM tpch.tiny.orders";
    private static final String SUMMARY = "SELECT count(*), sum(orderkey), sum(length(comment)) FROM ";

    @AutoClose
    private FaultyProxy s3;
    @AutoClose
    private FaultyProxy dynamoDb;
    @AutoClose
    private Lake cluster;
    private Lake otherCluster;

    @BeforeAll
    void start()
    {
        s3 = FaultyProxy.beforeMinio();
        dynamoDb = FaultyProxy.beforeMoto();
        cluster = Lake.builder().workers(2).runner(runner -> runner.addCoordinatorProperty("node-scheduler.include-coordinator", "false")).build();
        otherCluster = Lake.shared();
        Map<String, String> conditional = with(
                with(Minio.shared().catalogProperties(), HiveMetastore.shared().catalogProperties()),
                Map.of("s3.endpoint", s3.endpoint(), "delta.vacuum.min-retention", "0s", "delta.clone.registry-location", "s3://%s/registry".formatted(Minio.shared().createBucket())));
        Map<String, String> withDynamoDb = with(conditional, Map.of("delta.clone.log-store", "dynamodb", "delta.clone.dynamodb.endpoint", dynamoDb.endpoint()));
        for (Lake lake : List.of(cluster, otherCluster)) {
            lake.addCatalog(CONDITIONAL, conditional);
            lake.addCatalog(DYNAMODB, withDynamoDb);
        }
    }

    @AfterEach
    void mendNetwork()
    {
        s3.reset();
        dynamoDb.reset();
    }

    @ParameterizedTest
    @ValueSource(strings = {CONDITIONAL, DYNAMODB})
    void noCommitOfRacingWritersIsLostOrDoubled(String catalog)
    {
        int commits = Sampling.size(24, 200);
        Session session = newSchema(catalog);
        cluster.execute(session, "CREATE TABLE t (id bigint)");
        List<Optional<RuntimeException>> failures = race(session, (writer, execute) -> {
            for (int id = writer; id < commits; id += WRITERS) {
                execute.accept("INSERT INTO t VALUES " + id);
            }
        });

        assertThat(failures).allMatch(Optional::isEmpty);
        assertThat(DeltaRs.shared().sql(cluster.location(session, "t"), "SELECT id FROM t ORDER BY id")).isEqualTo(LongStream.range(0, commits).mapToObj(Rows::row).toList());
        assertThat(otherCluster.value(session, "SELECT max(version) FROM \"t$history\"")).isEqualTo((long) commits);
    }

    @ParameterizedTest
    @CsvSource({CONDITIONAL + ", deep, true", CONDITIONAL + ", deep, false", CONDITIONAL + ", shallow, true", DYNAMODB + ", deep, true"})
    @Sampled(oneIn = 4)
    void exactlyOneOfRacingClonesWins(String catalog, String kind, boolean sameFolder)
    {
        Session session = newSchema(catalog);
        createOrders(session, "source", "");
        String location = sameFolder ? ", location => 's3://%s/target'".formatted(Minio.shared().createBucket()) : "";
        List<Optional<RuntimeException>> failures = race(session, (racer, execute) -> execute.accept(
                "CALL system.%s_clone(source => '%s', target => '%s', properties => MAP(ARRAY['racer'], ARRAY['%s'])%s)".formatted(kind, name(session, "source"), name(session, "target"), racer, location)));

        assertThat(failures).containsOnlyOnce(Optional.empty());
        for (RuntimeException failure : failures.stream().flatMap(Optional::stream).toList()) {
            assertTrinoExceptionThrownBy(() -> {
                throw failure;
            }).hasErrorCode(TABLE_ALREADY_EXISTS, TRANSACTION_CONFLICT, DELTA_CLONE_BUSY, DELTA_CLONE_LOCATION_NOT_EMPTY);
        }
        assertThat(cluster.value(session, "SELECT value FROM \"target$properties\" WHERE key = 'racer'")).isEqualTo(String.valueOf(failures.indexOf(Optional.empty())));
        assertThat(cluster.value(session, "SELECT max(version) FROM \"target$history\"")).isEqualTo(0L);
        // The winner's claim on the source's files has outlived the losers' cleanup.
        cluster.execute(session, "DROP TABLE source");
        assertHolds(session, "target", ORDERS);
    }

    @ParameterizedTest
    @EnumSource(Step.class)
    @Sampled(oneIn = 4)
    void stoppedWriterIsRecovered(Step step)
    {
        Session session = newSchema(DYNAMODB);
        cluster.execute(session, "CREATE TABLE t AS SELECT 1 id");
        step.stopWriter(s3, dynamoDb);
        if (step.isAfterCommit()) {
            cluster.execute(session, "INSERT INTO t VALUES 2");
        }
        else {
            assertTrinoExceptionThrownBy(() -> cluster.execute(session, "INSERT INTO t VALUES 2")).hasErrorCode(DELTA_CLONE_STORAGE_ERROR);
        }
        mendNetwork();
        otherCluster.execute(session, "INSERT INTO t VALUES 3");

        assertThat(DeltaRs.shared().sql(cluster.location(session, "t"), "SELECT id FROM t ORDER BY id"))
                .isEqualTo(step.isAfterCommit() ? List.of(row(1), row(2), row(3)) : List.of(row(1), row(3)));
    }

    @Test
    void dynamoDbTableNeedsNoConditionalWrite()
    {
        Session session = newSchema(DYNAMODB);
        s3.injectAlways(Fault.NOT_IMPLEMENTED, request -> request.isConditional() && !request.path().contains("/registry/"));
        cluster.execute(session, "CREATE TABLE t WITH (checkpoint_interval = 1) AS SELECT 1 id");
        cluster.execute(session, "INSERT INTO t VALUES 2");
        assertThat(keys(cluster.location(session, "t"))).anyMatch(key -> key.endsWith("01.checkpoint.parquet")).anyMatch(key -> key.endsWith("01.crc"));
    }

    @Test
    void filesOfCommitWithUnknownOutcomeAreKept()
    {
        Session session = newSchema(DYNAMODB);
        cluster.execute(session, "CREATE TABLE t AS SELECT 1 id");
        AtomicBoolean claimed = new AtomicBoolean();
        dynamoDb.inject(request -> claimed.get() ? Fault.DENY : Step.CLAIM.startsWith(request) && !claimed.getAndSet(true) ? Fault.DROP_REPLY : Fault.NONE);
        assertTrinoExceptionThrownBy(() -> cluster.execute(session, "INSERT INTO t VALUES 2")).hasErrorCode(DELTA_CLONE_COMMIT_OUTCOME_UNKNOWN);
        mendNetwork();

        assertThat(otherCluster.value(session, "SELECT sum(id) FROM t")).isEqualTo(3L);
    }

    @Test
    void deepCloneToOtherBucketPassesNoDataThroughTrino()
    {
        Session session = newSchema(CONDITIONAL);
        createOrders(session, "source", "");
        long files = (long) cluster.value(session, "SELECT count(DISTINCT \"$path\") FROM source");
        s3.reset();
        clone(session, "deep", "source", "target", "s3a://%s/new york".formatted(Minio.shared().createBucket()));

        List<Request> forData = s3.requests().stream().filter(TestTablesOnS3::isForDataFile).toList();
        assertThat(forData).allMatch(request -> request.isCopy() || request.method().equals("HEAD"));
        assertThat(forData).filteredOn(Request::isCopy).hasSize(toIntExact(files));
        cluster.execute(session, "DROP TABLE source");
        assertHolds(session, "target", ORDERS);
    }

    @Test
    void deepCloneOfManyFilesMakesOneRequestForEachAndStillChecksSizes()
    {
        Session session = newSchema(CONDITIONAL);
        String rows = "SELECT orderkey, comment, orderkey % 40 AS part FROM tpch.tiny.orders";
        cluster.execute(session, "CREATE TABLE source WITH (partitioned_by = ARRAY['part']) AS " + rows);
        long files = (long) cluster.value(session, "SELECT count(DISTINCT \"$path\") FROM source");
        String folder = "s3://" + Minio.shared().createBucket();
        s3.reset();
        clone(session, "deep", "source", "target", folder + "/target");

        assertThat(s3.requests()).filteredOn(TestTablesOnS3::isForDataFile).allMatch(Request::isCopy).hasSize(toIntExact(files));
        assertHolds(session, "target", rows);

        StoragePath file = StoragePath.parse((String) cluster.value(session, "SELECT min(\"$path\") FROM source"));
        Minio.shared().client().putObject(request -> request.bucket(file.authority()).key(file.path().substring(1)), RequestBody.fromString("short"));
        assertTrinoExceptionThrownBy(() -> clone(session, "deep", "source", "damaged", folder + "/damaged"))
                .hasErrorCode(DELTA_CLONE_BAD_DATA_FILE)
                .hasMessageContaining("has 5 bytes");
    }

    @Test
    void shallowCloneMakesNoRequestPerFileAndNoWriteToSource()
    {
        Session session = newSchema(CONDITIONAL);
        String bucket = Minio.shared().createBucket();
        cluster.execute(session, "CREATE TABLE source WITH (location = 's3://%s/source', partitioned_by = ARRAY['part']) AS SELECT *, orderkey %% 90 part FROM (%s)".formatted(bucket, ORDERS));
        s3.reset();
        cluster.execute(session, "CALL system.shallow_clone('%s', '%s')".formatted(name(session, "source"), name(session, "target")));

        assertThat(s3.requests()).noneMatch(TestTablesOnS3::isForDataFile).hasSizeLessThan(90);
        assertThat(s3.requests()).filteredOn(request -> request.path().startsWith("/" + bucket)).extracting(Request::method).isSubsetOf("GET", "HEAD");
        assertHolds(session, "target", ORDERS);
    }

    @ParameterizedTest
    @ValueSource(strings = {"deep", "shallow"})
    @Sampled(oneIn = 4)
    void clonesBetweenLocalDiskAndS3(String kind)
    {
        Session session = newSchema(CONDITIONAL);
        createOrders(session, "on_disk", ", deletion_vectors_enabled = true, location = '%s'".formatted(cluster.newLocation()));
        cluster.execute(session, "DELETE FROM on_disk WHERE orderkey % 7 = 0");
        clone(session, kind, "on_disk", "on_s3", "s3://%s/t".formatted(Minio.shared().createBucket()));
        cluster.execute(session, "DELETE FROM on_s3 WHERE orderkey % 5 = 0");
        clone(session, kind, "on_s3", "back_on_disk", cluster.newLocation());

        for (String table : List.of("on_s3", "back_on_disk")) {
            assertHolds(session, table, ORDERS + " WHERE orderkey % 7 <> 0 AND orderkey % 5 <> 0");
        }
    }

    @ParameterizedTest
    @ValueSource(strings = {"deep", "shallow"})
    @Sampled(oneIn = 4)
    void clonesIntoCatalogWithOtherMetastoreAndCredentials(String kind)
            throws IOException
    {
        Session prod = newSchema(CONDITIONAL);
        otherCluster.execute(prod, "CREATE TABLE source AS SELECT 1 id");
        String bucket = "dev-" + randomNameSuffix();
        try (S3Client devStore = Moto.shared().client(S3Client.builder().forcePathStyle(true))) {
            devStore.createBucket(request -> request.bucket(bucket));
            // Only a shallow clone's catalog has to reach the source's files.
            String dev = addGlueCatalog(bucket, kind.equals("shallow") ? Optional.of(otherCluster.location(prod, "source")) : Optional.empty());
            String schema = dev + "." + dev;
            otherCluster.execute("CREATE SCHEMA %s WITH (location = 's3://%s/schema')".formatted(schema, bucket));
            String ids = "SELECT id FROM %s.target ORDER BY id".formatted(schema);

            otherCluster.execute(prod, "CALL system.%s_clone('%s', '%s.target')".formatted(kind, name(prod, "source"), schema));
            otherCluster.execute(prod, "INSERT INTO source VALUES 2");
            assertThat(Rows.of(otherCluster.execute(ids))).containsExactly(row(1));
            otherCluster.execute(prod, "CALL system.refresh_clone('%s.target')".formatted(schema));
            otherCluster.execute(prod, "DROP TABLE source");

            assertThat(Rows.of(otherCluster.execute(ids))).containsExactly(row(1), row(2));
            assertThat(devStore.listObjectsV2(request -> request.bucket(bucket).prefix("schema/")).contents())
                    .filteredOn(object -> !object.key().contains("/_delta_log/"))
                    .hasSize(kind.equals("deep") ? 2 : 0);
            assertThat(s3.requests()).noneMatch(request -> request.path().startsWith("/" + bucket));
        }
    }

    @ParameterizedTest
    @CsvSource({CONDITIONAL + ", false", DYNAMODB + ", true"})
    @Sampled(oneIn = 4)
    void tableLivesAndDiesOnThrottledStore(String catalog, boolean deletionVectors)
    {
        AtomicInteger count = new AtomicInteger();
        s3.injectAlways(Fault.THROTTLE, _ -> count.incrementAndGet() % 25 == 0);
        Session session = newSchema(catalog);
        cluster.execute(session, "CREATE TABLE t (id bigint, place varchar, n bigint) WITH (partitioned_by = ARRAY['place'], deletion_vectors_enabled = %s)".formatted(deletionVectors));
        cluster.execute(session, "INSERT INTO t VALUES (1, 'c++', 0), (2, 'c++', 0), (3, 'new york', 0), (4, 'x/y', 0), (5, '5%', 0), (6, 'Zürich', 0)");
        cluster.execute(session, "INSERT INTO t VALUES (7, 'c++', 0), (8, '1:2', 0)");
        cluster.execute(session, "UPDATE t SET n = 1 WHERE id = 1");
        cluster.execute(session, "DELETE FROM t WHERE id = 3");
        cluster.execute(session, "MERGE INTO t USING (VALUES 4, 9) s(id) ON t.id = s.id WHEN MATCHED THEN UPDATE SET n = 2 WHEN NOT MATCHED THEN INSERT VALUES (s.id, 'new york', 3)");
        cluster.execute(session, "ALTER TABLE t EXECUTE optimize");
        cluster.execute(session, "CALL system.vacuum('%s', 't', '0s')".formatted(session.getSchema().orElseThrow()));

        String location = cluster.location(session, "t");
        assertThat(DeltaRs.shared().sql(location, "SELECT id, place, n FROM t ORDER BY id")).containsExactly(
                row(1, "c++", 1), row(2, "c++", 0), row(4, "x/y", 2), row(5, "5%", 0), row(6, "Zürich", 0), row(7, "c++", 0), row(8, "1:2", 0), row(9, "new york", 3));
        assertThat(keys(location)).filteredOn(key -> !key.contains("/_delta_log/")).as("one file a partition").hasSize(6);
        cluster.execute(session, "DROP TABLE t");
        assertThat(keys(location)).isEmpty();
    }

    private interface Racer
    {
        void run(int number, Consumer<String> execute);
    }

    /**
     * Starts all writers at once, half of them on each cluster, and returns each one's failure.
     */
    private List<Optional<RuntimeException>> race(Session session, Racer racer)
    {
        CyclicBarrier start = new CyclicBarrier(WRITERS);
        try (ExecutorService executor = Executors.newFixedThreadPool(WRITERS)) {
            List<Future<Optional<RuntimeException>>> outcomes = new ArrayList<>();
            for (int next = 0; next < WRITERS; next++) {
                int number = next;
                Lake lake = number % 2 == 0 ? cluster : otherCluster;
                outcomes.add(executor.submit(() -> {
                    start.await(1, MINUTES);
                    try {
                        racer.run(number, sql -> lake.execute(session, sql));
                        return Optional.empty();
                    }
                    catch (RuntimeException e) {
                        return Optional.of(e);
                    }
                }));
            }
            return outcomes.stream().map(Futures::getUnchecked).toList();
        }
    }

    private Session newSchema(String catalog)
    {
        String schema = "s_" + randomNameSuffix();
        cluster.execute("CREATE SCHEMA %s.%s WITH (location = 's3://%s/schema')".formatted(catalog, schema, Minio.shared().createBucket()));
        return Session.builder(cluster.runner().getDefaultSession()).setCatalog(catalog).setSchema(schema).build();
    }

    /**
     * A catalog on Moto's Glue and S3, with keys that MinIO refuses.
     *
     * @param mappedToMinio the one folder on MinIO that the catalog can reach
     */
    private String addGlueCatalog(String bucket, Optional<String> mappedToMinio)
            throws IOException
    {
        Map<String, String> properties = new HashMap<>(with(Minio.shared().catalogProperties(), Moto.shared().glueCatalogProperties()));
        properties.putAll(Map.of(
                "s3.endpoint", Moto.shared().endpoint().toString(),
                "s3.aws-access-key", "dev-key",
                "s3.aws-secret-key", "dev-secret",
                "delta.clone.registry-location", "s3://%s/registry".formatted(bucket),
                "delta.clone.accept-from", CONDITIONAL));
        if (mappedToMinio.isPresent()) {
            Path mapping = Files.writeString(Workspace.newFolder("mapping").resolve("mapping.json"),
                    """
                    {"mappings": [
                      {"prefix": "%s", "endpoint": "%s", "accessKey": "%s", "secretKey": "%s"},
                      {"accessKey": "dev-key", "secretKey": "dev-secret"}]}
                    """.formatted(mappedToMinio.get(), s3.endpoint(), Minio.ACCESS_KEY, Minio.SECRET_KEY));
            properties.putAll(Map.of("s3.security-mapping.enabled", "true", "s3.security-mapping.config-file", mapping.toString()));
        }
        String catalog = "glue_" + randomNameSuffix();
        otherCluster.addCatalog(catalog, properties);
        return catalog;
    }

    private void createOrders(Session session, String table, String moreProperties)
    {
        cluster.execute(session, "CREATE TABLE %s WITH (partitioned_by = ARRAY['orderstatus']%s) AS %s".formatted(table, moreProperties, ORDERS));
    }

    private void clone(Session session, String kind, String source, String target, String location)
    {
        cluster.execute(session, "CALL system.%s_clone('%s', '%s', '%s')".formatted(kind, name(session, source), name(session, target), location));
    }

    private void assertHolds(Session session, String table, String query)
    {
        List<List<Object>> expected = Rows.of(cluster.runner(), SUMMARY + "(" + query + ")");
        assertThat(Rows.of(otherCluster.execute(session, SUMMARY + table))).isEqualTo(expected);
        assertThat(Spark.shared().sql(SUMMARY + Spark.table(cluster.location(session, table)))).isEqualTo(expected);
    }

    private static String name(Session session, String table)
    {
        return session.getSchema().orElseThrow() + "." + table;
    }

    private static boolean isForDataFile(Request request)
    {
        return request.path().endsWith(".parquet") && !request.path().contains("/_delta_log/");
    }

    private static List<String> keys(String location)
    {
        StoragePath folder = StoragePath.parse(location);
        return Minio.shared().client().listObjectsV2(request -> request.bucket(folder.authority()).prefix(folder.path().substring(1) + "/")).contents().stream()
                .map(S3Object::key)
                .toList();
    }
}
