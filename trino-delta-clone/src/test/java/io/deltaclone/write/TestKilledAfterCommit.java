package io.deltaclone.write;

import io.deltaclone.testing.Lake;
import io.deltaclone.testing.StorageSpy;
import io.trino.Session;
import io.trino.execution.QueryManager;
import io.trino.spi.QueryId;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.TestInstance;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

import java.time.Duration;
import java.util.concurrent.CompletableFuture;

import static com.google.common.collect.MoreCollectors.onlyElement;
import static io.trino.testing.assertions.Assert.assertEventually;
import static java.util.concurrent.TimeUnit.SECONDS;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.junit.jupiter.api.TestInstance.Lifecycle.PER_CLASS;

/**
 * A query is killed just as its commit has appeared. Trino interrupts the committing thread, which can then read no temporary file.
 */
@TestInstance(PER_CLASS)
final class TestKilledAfterCommit
{
    private final StorageSpy spy = new StorageSpy();
    private final Lake lake = Lake.builder().module(spy).build();

    @AfterAll
    void stop()
    {
        lake.close();
    }

    @ParameterizedTest
    @ValueSource(strings = {
            "ALTER TABLE t EXECUTE optimize",
            "ALTER TABLE t EXECUTE purge",
            "UPDATE t SET id = id * 1",
            "CREATE OR REPLACE TABLE t WITH (partitioned_by = ARRAY['p']) AS TABLE t",
    })
    void testTheCommittedFilesStay(String statement)
            throws Exception
    {
        Session session = lake.newSchema();
        // Such long partition values make a few files' list too large for the heap
        lake.execute(session,
                """
                CREATE TABLE t WITH (partitioned_by = ARRAY['p'], deletion_vectors_enabled = true) AS
                SELECT id, lpad(CAST(id % 4 AS varchar), 20000, 'x') p FROM UNNEST(sequence(1, 8)) u(id)""");
        lake.execute(session, "DELETE FROM t WHERE id > 4");
        QueryManager queries = lake.runner().getCoordinator().getQueryManager();
        CompletableFuture<QueryId> interrupted = new CompletableFuture<>();
        spy.listen(event -> {
            if (event.method().equals("publishIfAbsent") && event.done() && event.subject().contains("stageCommit")) {
                spy.reset();
                QueryId query = queries.getQueries().stream().filter(info -> !info.getState().isDone()).collect(onlyElement()).getQueryId();
                try {
                    queries.cancelQuery(query);
                    Thread.sleep(Duration.ofSeconds(30));
                }
                catch (InterruptedException _) {
                    Thread.currentThread().interrupt();
                    interrupted.complete(query);
                }
            }
        });

        assertThatThrownBy(() -> lake.execute(session, statement)).hasMessageContaining("canceled");
        QueryId query = interrupted.get(30, SECONDS);
        assertEventually(() -> assertThat(queries.getFullQueryInfo(query).isFinalQueryInfo()).isTrue());

        assertThat(lake.value(session, "SELECT max(version) FROM \"t$history\"")).isEqualTo(2L);
        assertThat(lake.execute(session, "SELECT id FROM t").getOnlyColumn()).containsExactlyInAnyOrder(1L, 2L, 3L, 4L);
    }
}
