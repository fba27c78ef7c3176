package io.deltaclone.interop;

import io.deltaclone.interop.FaultyProxy.Fault;
import io.deltaclone.interop.FaultyProxy.Request;
import io.deltaclone.storage.StoragePath;
import io.deltaclone.testing.Lake;
import io.deltaclone.testing.Sampling;
import io.trino.Session;
import io.trino.testing.QueryFailedException;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestInstance;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

import java.util.List;
import java.util.Map;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.Stream;

import static io.deltaclone.storage.TestingStorage.with;
import static io.trino.testing.TestingNames.randomNameSuffix;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

/**
 * Jobs on Glue, DynamoDB and S3 that meet the errors and the paging that AWS documents. A proxy before Moto and MinIO makes them up.
 */
@TestInstance(TestInstance.Lifecycle.PER_CLASS)
@Tag("slow")
final class TestAwsErrors
{
    private static final String CATALOG = "aws_errors";

    private final Lake lake = Lake.shared();
    @AutoClose
    private FaultyProxy s3;
    @AutoClose
    private FaultyProxy glue;
    @AutoClose
    private FaultyProxy dynamoDb;
    private String bucket;
    private Session session;

    @BeforeAll
    void addCatalog()
    {
        s3 = FaultyProxy.beforeMinio();
        glue = FaultyProxy.beforeMoto();
        dynamoDb = FaultyProxy.beforeMoto();
        bucket = Minio.shared().createBucket();
        lake.addCatalog(CATALOG, with(with(Minio.shared().catalogProperties(), Moto.shared().glueCatalogProperties()), Map.of(
                "s3.endpoint", s3.endpoint(),
                "hive.metastore.glue.endpoint-url", glue.endpoint(),
                "hive.metastore.glue.region", "eu-west-3",
                "hive.metastore.glue.default-warehouse-dir", "s3://%s/warehouse".formatted(bucket),
                "delta.clone.log-store", "dynamodb",
                "delta.clone.dynamodb.endpoint", dynamoDb.endpoint(),
                "delta.clone.registry-location", "s3://%s/registry".formatted(bucket),
                "delta.vacuum.min-retention", "0s")));
    }

    @BeforeEach
    void createTable()
    {
        mend();
        session = Session.builder(lake.runner().getDefaultSession()).setCatalog(CATALOG).setSchema("s_" + randomNameSuffix()).build();
        run("CREATE SCHEMA #",
                "CREATE TABLE t WITH (partitioned_by = ARRAY['p']) AS SELECT id, id p FROM UNNEST(sequence(1, 5)) t(id)");
        mend();
    }

    @Test
    void throttledJobFinishes()
    {
        everyNth(s3, 15, Fault.THROTTLE);
        everyNth(glue, 4, Fault.RATE_EXCEEDED);
        AtomicInteger count = new AtomicInteger();
        List<Fault> turns = List.of(Fault.RATE_EXCEEDED, Fault.NONE, Fault.NONE, Fault.THROUGHPUT_EXCEEDED, Fault.NONE, Fault.NONE);
        dynamoDb.inject(_ -> turns.get(count.getAndIncrement() % turns.size()));
        run("CALL system.deep_clone('#.t', '#.c')");

        assertThat(count).hasValueGreaterThan(turns.size());
        assertThat(judgedSum("c")).isEqualTo(15);
    }

    @Test
    void errorBehindTheStatus200IsRetried()
    {
        s3.inject(Fault.LATE_ERROR, 2, Request::isCopy);
        run("CALL system.deep_clone('#.t', '#.c')");
        assertThat(judgedSum("c")).isEqualTo(15);

        run("DELETE FROM c");
        s3.inject(Fault.THROTTLE_KEY, 2, request -> request.target().contains("?delete"));
        run("CALL system.vacuum('#', 'c', '0s')");
        assertThat(dataFiles("c")).isZero();
    }

    @Test
    void everyPageIsRead()
    {
        run("CALL system.shallow_clone('#.t', '#.a')", "CALL system.shallow_clone('#.t', '#.b')");
        // Only DynamoDB knows of this commit
        s3.injectAlways(Fault.DENY, request -> request.method().equals("PUT") && request.path().endsWith("/00000000000000000001.json"));
        run("DELETE FROM t WHERE p > 1");
        proxies().forEach(proxy -> proxy.injectAlways(Fault.SMALL_PAGES, _ -> true));

        assertThat(lake.value(session, "SELECT sum(id) FROM t")).isEqualTo(1L);
        run("CALL system.vacuum('#', 't', '0s')", "CALL system.clone_schema('#', '#_dev')");
        assertThat(lake.rows(session, named("SHOW TABLES FROM #_dev"))).hasSize(3);
        assertThat(proxies()).allMatch(proxy -> proxy.requests().stream().anyMatch(SmallPages::isForLaterPage));
        assertThat(dataFiles("t")).isEqualTo(5);
        assertThat(lake.value(session, named("SELECT sum(id) FROM #_dev.b"))).isEqualTo(15L);
    }

    @Test
    void listingThatBreaksOffIsNotTakenForWhole()
    {
        run("CALL system.shallow_clone('#.t', '#.c')", "DELETE FROM t", "CALL system.clone_schema('#', '#_dev')");

        s3.inject(request -> SmallPages.isForLaterPage(request) && request.target().contains("claims")
                ? Fault.EXPIRED_TOKEN
                : Fault.SMALL_PAGES);
        assertThatThrownBy(() -> run("CALL system.vacuum('#', 't', '0s')")).hasMessageContaining("ExpiredToken");
        assertThat(dataFiles("t")).isEqualTo(5);

        glue.inject(request -> SmallPages.isForLaterPage(request) ? Fault.EXPIRED_TOKEN : Fault.SMALL_PAGES);
        s3.reset();
        assertThatThrownBy(() -> run("CALL system.clone_schema(source => '#', target => '#_dev', mode => 'refresh', prune => true)"))
                .hasMessageContaining("ExpiredToken");
        mend();
        assertThat(lake.rows(session, named("SHOW TABLES FROM #_dev"))).hasSize(2);
    }

    /**
     * From one request on, the service refuses all.
     */
    @ParameterizedTest
    @ValueSource(ints = {0, 1, 2})
    void jobWhoseCredentialsExpireSaysSoAndCanBeRunAgain(int service)
    {
        FaultyProxy proxy = proxies().get(service);
        run("CALL system.deep_clone('#.t', '#.whole')");
        int requests = proxy.requests().size();
        int failures = 0;
        int step = Math.ceilDiv(requests, Sampling.size(3, requests));
        for (int last = step / 2; last < requests; last += step) {
            String table = "c" + last;
            String statement = "CALL system.deep_clone(source => '#.t', target => '#.%s', mode => 'if_not_exists')".formatted(table);
            AtomicInteger left = new AtomicInteger(last);
            proxy.injectAlways(Fault.EXPIRED_TOKEN, _ -> left.getAndDecrement() <= 0);
            try {
                run(statement);
            }
            catch (QueryFailedException e) {
                failures++;
                assertThat(lake.errorCode(e).getName()).as("after %s requests", last).startsWith("DELTA_CLONE_");
                // S3's reply to a HEAD request has no body, and so only its status
                assertThat(e).as("after %s requests", last).hasMessageFindingMatch("ExpiredToken|Status Code: 400");
            }
            mend();
            run(statement);
            assertThat(judgedSum(table)).isEqualTo(15);
        }
        assertThat(failures).isPositive();
    }

    @Test
    void readAndWriteNameAnExpiredToken()
    {
        s3.injectAlways(Fault.EXPIRED_TOKEN, request -> request.path().endsWith(".parquet") && !request.path().contains("_delta_log"));
        assertThatThrownBy(() -> run("SELECT sum(id) FROM t")).hasMessageFindingMatch("ExpiredToken|Status Code: 400");
        assertThatThrownBy(() -> run("INSERT INTO t VALUES (6, 6)")).hasMessageContaining("ExpiredToken");
        mend();
        assertThat(judgedSum("t")).isEqualTo(15);
    }

    private static void everyNth(FaultyProxy proxy, int distance, Fault fault)
    {
        AtomicInteger count = new AtomicInteger();
        proxy.injectAlways(fault, _ -> count.getAndIncrement() % distance == 0);
    }

    private List<FaultyProxy> proxies()
    {
        return List.of(s3, glue, dynamoDb);
    }

    private void mend()
    {
        proxies().forEach(FaultyProxy::reset);
    }

    private long judgedSum(String table)
    {
        return ((Number) DeltaRs.shared().sql(lake.location(session, table), "SELECT sum(id) FROM t").getFirst().getFirst()).longValue();
    }

    private long dataFiles(String table)
    {
        String prefix = StoragePath.parse(lake.location(session, table)).path().substring(1) + "/";
        return Minio.shared().client().listObjectsV2(request -> request.bucket(bucket).prefix(prefix)).contents().stream()
                .filter(object -> !object.key().contains("/_"))
                .count();
    }

    private String named(String sql)
    {
        return sql.replace("#", session.getSchema().orElseThrow());
    }

    private void run(String... statements)
    {
        Stream.of(statements).forEach(sql -> lake.execute(session, named(sql)));
    }
}
