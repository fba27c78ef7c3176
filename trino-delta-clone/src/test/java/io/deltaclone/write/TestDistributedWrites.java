package io.deltaclone.write;

import com.google.common.hash.HashCode;
import io.deltaclone.table.schema.DeltaField;
import io.deltaclone.testing.Lake;
import io.deltaclone.write.WriteFaults.CommitFault;
import io.trino.Session;
import io.trino.plugin.exchange.filesystem.FileSystemExchangePlugin;
import io.trino.spi.QueryId;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestInstance;
import org.junit.jupiter.api.parallel.Execution;
import org.junit.jupiter.api.parallel.ExecutionMode;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;

import static io.deltaclone.error.DeltaCloneErrorCode.DELTA_CLONE_COMMIT_OUTCOME_UNKNOWN;
import static io.deltaclone.error.DeltaCloneErrorCode.DELTA_CLONE_STORAGE_ERROR;
import static io.deltaclone.write.ForeignCommits.contents;
import static io.deltaclone.write.ForeignCommits.liveFiles;
import static io.deltaclone.write.ForeignCommits.setColumnMetadata;
import static io.trino.testing.assertions.Assert.assertEventually;
import static io.trino.testing.assertions.TrinoExceptionAssert.assertTrinoExceptionThrownBy;
import static org.assertj.core.api.Assertions.assertThat;

/**
 * Writes on several nodes, with storage that fails.
 */
@TestInstance(TestInstance.Lifecycle.PER_CLASS)
@Execution(ExecutionMode.SAME_THREAD)
final class TestDistributedWrites
{
    private static final String PARTITIONS = "3";

    private final WriteFaults faults = new WriteFaults();
    private Lake lake;

    @BeforeAll
    void start()
    {
        lake = Lake.builder()
                .workers(2)
                .module(faults)
                .serverProperty("retry-initial-delay", "10ms")
                .build();
        lake.runner().installPlugin(new FileSystemExchangePlugin());
        lake.runner().loadExchangeManager("filesystem", Map.of("exchange.base-directories", lake.folder().resolve("exchange").toString()));
    }

    @AfterAll
    void stop()
    {
        lake.close();
    }

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void testEveryStatement(boolean retries)
            throws IOException
    {
        Session session = lake.newSchema();
        String orders = "SELECT orderkey id, custkey v, custkey % 5 p FROM tpch.tiny.orders";

        write(session, retries, "CREATE TABLE t WITH (partitioned_by = ARRAY['p'], deletion_vectors_enabled = %s) AS %s WHERE orderkey %% 3 = 0".formatted(retries, orders));
        write(session, retries, "INSERT INTO t %s WHERE orderkey %% 3 = 1".formatted(orders));
        write(session, retries, "MERGE INTO t USING (%s) s ON t.id = s.id WHEN MATCHED AND t.id %% 2 = 0 THEN UPDATE SET v = -t.v WHEN NOT MATCHED THEN INSERT VALUES (s.id, s.v, s.p)".formatted(orders));
        write(session, retries, "DELETE FROM t WHERE id % 7 = 0");
        write(session, retries, "ALTER TABLE t EXECUTE optimize");

        assertThat(lake.rows(session, "SELECT p, count(*), sum(v) FROM t GROUP BY p"))
                .containsExactlyInAnyOrderElementsOf(lake.rows(session, "SELECT p, count(*), sum(if(id %% 2 = 0 AND id %% 3 < 2, -v, v)) FROM (%s) WHERE id %% 7 <> 0 GROUP BY p".formatted(orders)));
        assertThat(liveFiles(lake.tableFolder(session, "t"))).hasSize(5);
    }

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void testIdentityValuesAreUnique(boolean retries)
            throws IOException
    {
        Session session = lake.newSchema();
        lake.execute(session, "CREATE TABLE t (id bigint, v bigint)");
        setColumnMetadata(lake.tableFolder(session, "t"), "id", Map.of(DeltaField.IDENTITY_START, 1, DeltaField.IDENTITY_STEP, 1));

        write(session, retries, "INSERT INTO t (v) SELECT orderkey FROM tpch.tiny.orders WHERE orderkey % 2 = 0");
        write(session, retries, "MERGE INTO t USING tpch.tiny.orders ON v = orderkey WHEN MATCHED AND v % 4 = 0 THEN UPDATE SET v = -v WHEN NOT MATCHED THEN INSERT (v) VALUES (orderkey)");

        assertThat(lake.rows(session, "SELECT count(*), count(DISTINCT id), max(id) FROM t")).containsExactly(List.of(15000L, 15000L, 15000L));
    }

    @Test
    void testFailuresLeaveNoFiles()
    {
        Session session = lake.newSchema();
        lake.execute(session, "CREATE TABLE t WITH (partitioned_by = ARRAY['p'], deletion_vectors_enabled = true, change_data_feed_enabled = true) AS SELECT id, id % 20 p FROM UNNEST(sequence(0, 99)) u(id)");
        lake.execute(session, "INSERT INTO t TABLE t");
        // A replace deletes them before it knows whether it will commit
        lake.execute(session, "CALL system.drop_extended_stats('%s', 't')".formatted(session.getSchema().orElseThrow()));
        Path folder = lake.tableFolder(session, "t");
        Map<Path, HashCode> before = contents(folder);

        // The twentieth file fails, by when other writers have finished
        for (String sql : List.of("INSERT INTO t TABLE t", "UPDATE t SET id = -id WHERE id < 20", "ALTER TABLE t EXECUTE optimize", "CREATE OR REPLACE TABLE t WITH (partitioned_by = ARRAY['p']) AS TABLE t")) {
            for (Runnable fault : List.<Runnable>of(() -> faults.failFile(20), () -> faults.failCommit(CommitFault.REFUSED))) {
                fault.run();
                assertTrinoExceptionThrownBy(() -> lake.execute(session, sql)).hasErrorCode(DELTA_CLONE_STORAGE_ERROR).hasMessageContaining("injected fault");
                assertEventually(() -> assertThat(contents(folder).entrySet()).containsExactlyInAnyOrderElementsOf(before.entrySet()));
            }
        }
    }

    @Test
    void testFilesStayWhenTheCommitsOutcomeIsUnknown()
    {
        Session session = lake.newSchema();
        lake.execute(session, "CREATE TABLE t WITH (deletion_vectors_enabled = true) AS SELECT id FROM UNNEST(sequence(1, 2)) u(id)");

        for (String sql : List.of("INSERT INTO t VALUES 3", "UPDATE t SET id = 10 WHERE id = 1", "ALTER TABLE t EXECUTE optimize")) {
            faults.failCommit(CommitFault.ANSWER_LOST);
            assertTrinoExceptionThrownBy(() -> lake.execute(session, sql)).hasErrorCode(DELTA_CLONE_COMMIT_OUTCOME_UNKNOWN);
        }

        assertThat(lake.value(session, "SELECT sum(id) FROM t")).isEqualTo(15L);
    }

    private void write(Session session, boolean retries, String sql)
    {
        faults.failFile(retries ? 1 : 0);
        Session writing = Session.builder(session)
                .setSystemProperty("retry_policy", retries ? "TASK" : "NONE")
                .setSystemProperty("task_min_writer_count", "2")
                .setSystemProperty("task_max_writer_count", "2")
                .setSystemProperty("fault_tolerant_execution_max_partition_count", PARTITIONS)
                .setSystemProperty("fault_tolerant_execution_min_partition_count", PARTITIONS)
                .setSystemProperty("fault_tolerant_execution_min_partition_count_for_write", PARTITIONS)
                .build();
        QueryId query = lake.runner().executeWithPlan(writing, sql).queryId();
        assertThat(lake.runner().getCoordinator().getQueryManager().getFullQueryInfo(query).getQueryStats().getFailedTasks() > 0).as("tasks were retried").isEqualTo(retries);
    }
}
