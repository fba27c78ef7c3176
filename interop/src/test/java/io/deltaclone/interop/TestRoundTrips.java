package io.deltaclone.interop;

import com.google.common.util.concurrent.Uninterruptibles;
import io.deltaclone.interop.FaultyProxy.Fault;
import io.deltaclone.testing.Client;
import io.deltaclone.testing.Lake;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestInstance;

import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.atomic.AtomicBoolean;

import static java.util.Collections.nCopies;
import static org.assertj.core.api.Assertions.assertThat;

/**
 * The requests that statements make to an object store, where each takes a round trip.
 */
@TestInstance(TestInstance.Lifecycle.PER_CLASS)
final class TestRoundTrips
{
    private static final String CATALOG = "round_trips";

    @AutoClose
    private FaultyProxy s3;
    private Client client;
    private String warehouse;

    @BeforeAll
    void start()
    {
        s3 = FaultyProxy.beforeMinio();
        String bucket = Minio.shared().createBucket();
        warehouse = "s3://%s/warehouse/".formatted(bucket);
        Map<String, String> properties = new HashMap<>(Minio.shared().catalogProperties());
        properties.put("s3.endpoint", s3.endpoint());
        properties.put("delta.clone.registry-location", "s3://%s/registry".formatted(bucket));
        // These two would write by the clock
        properties.put("delta.clone.operations-retention", "0s");
        properties.put("delta.clone.lease-duration", "1h");
        Lake.shared().addCatalog(CATALOG, properties);
        client = new Client(CATALOG);
        for (String schema : List.of("main", "one", "dev")) {
            client.run("CREATE SCHEMA %s WITH (location = '%s%1$s')".formatted(schema, warehouse));
        }
        for (String table : List.of("main.a", "main.b", "main.c", "one.a")) {
            client.run("CREATE TABLE %s AS SELECT 1 id".formatted(table));
        }
        client.run("INSERT INTO main.a VALUES 2", "INSERT INTO one.a VALUES 2");
        // The first claim marks the registry
        client.run("CALL system.shallow_clone('main.b', 'dev.first')");
        letLogsAge();
    }

    @Test
    void aShallowCloneTakesTwelveRoundTrips()
    {
        // docs/performance.md says what each round asks
        List<Integer> rounds = List.of(14, 2, 2, 1, 1, 3, 3, 2, 1, 3, 2, 1);
        forgetLogs();
        Queue<CountDownLatch> places = new ConcurrentLinkedQueue<>();
        rounds.forEach(size -> places.addAll(nCopies(size, new CountDownLatch(size))));
        AtomicBoolean stuck = new AtomicBoolean();
        s3.reset();
        // No request is answered before its whole round has come, so none of them can have waited for another of that round
        s3.inject(_ -> {
            CountDownLatch round = places.poll();
            if (round != null && !stuck.get()) {
                round.countDown();
                stuck.compareAndSet(false, !Uninterruptibles.awaitUninterruptibly(round, Duration.ofSeconds(25)));
            }
            return Fault.NONE;
        });
        client.run("CALL system.shallow_clone('main.a', 'dev.a')");

        assertThat(stuck).as("whether a round stayed incomplete in %s", s3.requests()).isFalse();
        assertThat(s3.requests()).hasSize(rounds.stream().mapToInt(size -> size).sum());
        s3.reset();
        assertThat(client.column("SELECT id FROM dev.a")).containsExactlyInAnyOrder(1, 2);
    }

    @Test
    void eachTableOfASchemaAddsFewRequests()
    {
        List<Integer> ofTwoMore = new ArrayList<>();
        String clone = "CALL system.clone_schema(source => '%1$s', target => '%1$s_clone', location => '" + warehouse + "%1$s_clone')";
        ofTwoMore.add(extraRequests(clone));
        letLogsAge();
        ofTwoMore.add(extraRequests("CALL system.clone_schema(source => '%1$s', target => '%1$s_clone', mode => 'refresh')"));
        assertThat(client.column("SELECT id FROM main_clone.c")).containsExactly(1);
        ofTwoMore.add(extraRequests("DROP SCHEMA %s_clone CASCADE"));

        assertThat(ofTwoMore).as("clone, refresh and drop").containsExactly(2 * 18, 2 * 4, 2 * 15);
    }

    private int extraRequests(String statement)
    {
        return requests(statement.formatted("main")) - requests(statement.formatted("one"));
    }

    private int requests(String statement)
    {
        forgetLogs();
        s3.reset();
        client.run(statement);
        return s3.requests().size();
    }

    private void forgetLogs()
    {
        client.run("CALL system.flush_metadata_cache()");
    }

    // A log of the last two seconds may be read twice, since its files' times do not yet prove that it is unchanged.
    private static void letLogsAge()
    {
        Uninterruptibles.sleepUninterruptibly(Duration.ofMillis(2100));
    }
}
