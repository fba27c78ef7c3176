package io.deltaclone.write;

import io.deltaclone.testing.Lake;
import io.deltaclone.testing.StorageSpy;
import io.trino.Session;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.TestInstance;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

import static io.trino.spi.StandardErrorCode.TRANSACTION_CONFLICT;
import static io.trino.testing.assertions.TrinoExceptionAssert.assertTrinoExceptionThrownBy;
import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.TestInstance.Lifecycle.PER_CLASS;

/**
 * Another writer commits just after a statement has first looked at the table.
 */
@TestInstance(PER_CLASS)
final class TestCommitAfterAnalysis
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
            "CREATE OR REPLACE TABLE t AS SELECT id * 10 id FROM t",
            "INSERT INTO t SELECT max(id) + 1 FROM t",
            "INSERT INTO t SELECT count(*) FROM t",
            "MERGE INTO t USING (VALUES 2) s(id) ON t.id = s.id WHEN NOT MATCHED THEN INSERT VALUES (2)",
            "UPDATE t SET id = -id",
            "DELETE FROM t",
            "TRUNCATE TABLE t",
    })
    void testTheStatementConflictsAndLeavesNoFile(String statement)
    {
        Session session = lake.newSchema();
        lake.execute(session, "CREATE TABLE t AS SELECT 1 id");
        spy.listen(event -> {
            if (event.method().equals("listFrom") && event.done()) {
                spy.reset();
                lake.execute(session, "INSERT INTO t VALUES 2");
            }
        });

        assertTrinoExceptionThrownBy(() -> lake.execute(session, statement)).hasErrorCode(TRANSACTION_CONFLICT);
        assertThat(lake.execute(session, "TABLE t").getOnlyColumn()).containsExactlyInAnyOrder(1, 2);
        assertThat(lake.tableFolder(session, "t").toFile().list()).filteredOn(name -> name.startsWith("part-")).hasSize(2);
    }
}
