package io.deltaclone.interop;

import com.google.common.util.concurrent.Uninterruptibles;
import io.deltaclone.testing.Client;
import io.deltaclone.testing.Lake;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestInstance;
import org.junit.jupiter.api.parallel.Execution;

import java.io.IOException;
import java.net.URLDecoder;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

import static io.deltaclone.testing.Statements.MAINTAIN;
import static io.deltaclone.testing.Statements.cloneSchema;
import static io.deltaclone.testing.Statements.deep;
import static io.deltaclone.testing.Statements.shallow;
import static io.deltaclone.testing.Statements.vacuum;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.TestInstance.Lifecycle.PER_CLASS;
import static org.junit.jupiter.api.parallel.ExecutionMode.SAME_THREAD;

/**
 * On an object store the number of requests is the cost. These are the numbers that docs/performance.md gives.
 */
@TestInstance(PER_CLASS)
@Execution(SAME_THREAD)
final class TestListingRequests
{
    private static final int SCHEMAS = 2;
    private static final int CLONES = 2 * SCHEMAS;
    private static final String HEALTH = "SELECT status FROM system.clones";
    private static final String DESCENDANTS = "SELECT table_name FROM \"lonely$clones\" ORDER BY 1";

    private final FaultyProxy s3 = FaultyProxy.beforeMinio();
    private final Client client = new Client("listing_s3");
    private List<String> vacuumAlone;
    private List<String> descendantsAlone;
    private List<String> healthAlone;
    private List<String> upkeepAlone;

    @BeforeAll
    void countBeforeThereAreOthers()
    {
        String bucket = Minio.shared().createBucket();
        Map<String, String> properties = new HashMap<>(Minio.shared().catalogProperties());
        properties.put("s3.endpoint", s3.endpoint());
        properties.put("delta.clone.registry-location", "s3://%s/registry".formatted(bucket));
        properties.put("delta.vacuum.min-retention", "0s");
        Lake.shared().addCatalog(client.catalog(), properties);
        for (String schema : List.of("main", "prod", "first", "dev0", "dev1")) {
            client.run("CREATE SCHEMA %2$s WITH (location = 's3://%1$s/%2$s')".formatted(bucket, schema));
        }
        List.of("lonely", "prod.a", "prod.b").forEach(table -> client.create(table, 1));
        client.run(shallow("lonely", "child"), deep("child", "grandchild"), cloneSchema("prod", "first"));
        awaitCacheable();
        vacuumAlone = warm(vacuum("lonely"));
        descendantsAlone = warm(DESCENDANTS);
        healthAlone = warm(HEALTH);
        upkeepAlone = warm(MAINTAIN);

        for (int schema = 0; schema < SCHEMAS; schema++) {
            client.run(cloneSchema("prod", "dev" + schema));
        }
        awaitCacheable();
    }

    @AfterAll
    void closeProxy()
            throws IOException
    {
        s3.close();
    }

    @Test
    void vacuumAndDescendantsPayNothingForUnrelatedClones()
    {
        assertThat(warm(vacuum("lonely"))).hasSameSizeAs(vacuumAlone);
        assertThat(warm(DESCENDANTS)).containsExactlyInAnyOrderElementsOf(descendantsAlone);
        assertThat(client.column(DESCENDANTS)).containsExactly("child", "grandchild");
    }

    @Test
    void theListOfClonesLooksAtEachSourceOnce()
    {
        List<String> requests = warm(HEALTH);
        assertThat(requests).hasSize(healthAlone.size() + 3 * CLONES);
        assertLooksOnce(requests);
        assertThat(ofNewClones(cold(HEALTH))).hasSize(3 * CLONES).doesNotHaveDuplicates();
        assertThat(client.column(HEALTH + " WHERE schema_name <> 'main'")).hasSize(CLONES + 2).containsOnly("healthy");
    }

    @Test
    void idleUpkeepLooksAtEachSourceOnce()
    {
        List<String> requests = warm(MAINTAIN);
        // The record of each cloned schema is listed and read too
        assertThat(requests).hasSize(upkeepAlone.size() + 3 * CLONES + 2 * SCHEMAS).allMatch(request -> request.startsWith("GET"));
        assertLooksOnce(requests);
        assertThat(ofNewClones(cold(MAINTAIN))).hasSize(3 * CLONES).doesNotHaveDuplicates();
    }

    @Test
    void aFilterByNameReadsOnlyItsOwnRecords()
    {
        assertRecordsRead("schema_name = 'dev1'", 2);
        assertRecordsRead("table_name IN ('child', 'nothing')", 1);
        assertRecordsRead("schema_name IN ('dev0', 'first') AND table_name = 'a'", 2);
        assertThat(client.column(HEALTH + " WHERE schema_name LIKE 'dev%'")).hasSize(CLONES);
    }

    private void assertRecordsRead(String condition, int clones)
    {
        s3.reset();
        assertThat(client.column(HEALTH + " WHERE " + condition)).hasSize(clones);
        assertThat(requests()).filteredOn(request -> request.matches(".*/registry/borrowers/.*json")).hasSize(clones);
    }

    private static void assertLooksOnce(List<String> requests)
    {
        assertThat(requests).filteredOn(request -> request.contains("prod/")).isNotEmpty().doesNotHaveDuplicates();
    }

    // Those to their folders, so without the record and the claim of each.
    private static List<String> ofNewClones(List<String> requests)
    {
        return requests.stream().filter(request -> request.matches(".*[/=]dev\\d/.*")).toList();
    }

    private List<String> warm(String sql)
    {
        client.run(sql);
        return requestsOf(sql);
    }

    private List<String> cold(String sql)
    {
        client.run("CALL system.flush_metadata_cache()");
        return requestsOf(sql);
    }

    private List<String> requestsOf(String sql)
    {
        s3.reset();
        client.run(sql);
        return requests();
    }

    private List<String> requests()
    {
        return s3.requests().stream().map(request -> URLDecoder.decode(request.toString(), UTF_8)).toList();
    }

    // A log file whose time happens to be a whole second is not cached until it is two seconds old.
    private static void awaitCacheable()
    {
        Uninterruptibles.sleepUninterruptibly(Duration.ofMillis(2001));
    }
}
