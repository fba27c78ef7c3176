package io.deltaclone.operation.clone;

import io.deltaclone.testing.Lake;
import io.deltaclone.testing.Leases;
import io.deltaclone.testing.Sampled;
import io.deltaclone.testing.StorageSpy;
import io.trino.Session;
import io.trino.spi.TrinoException;
import io.trino.testing.QueryFailedException;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestInstance;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.Stream;

import static io.trino.spi.StandardErrorCode.PERMISSION_DENIED;
import static io.trino.spi.StandardErrorCode.TRANSACTION_CONFLICT;
import static io.trino.testing.TestingAccessControlManager.TestingPrivilegeType.INSERT_TABLE;
import static io.trino.testing.TestingAccessControlManager.TestingPrivilegeType.SELECT_COLUMN;
import static io.trino.testing.TestingAccessControlManager.privilege;
import static io.trino.testing.assertions.TrinoExceptionAssert.assertTrinoExceptionThrownBy;
import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.TestInstance.Lifecycle.PER_CLASS;

/**
 * Our commits to Iceberg tables against crashes, other writers and access rules.
 */
@TestInstance(PER_CLASS)
@Sampled(oneIn = 2)
final class TestIcebergCommits
{
    private final StorageSpy spy = new StorageSpy();
    private final Lake lake = Lake.builder().module(spy).build();
    private final Session iceberg = lake.inIceberg(lake.runner().getDefaultSession());

    @AfterEach
    void reset()
    {
        spy.reset();
        lake.runner().getAccessControl().reset();
    }

    @AfterAll
    void stop()
    {
        lake.close();
    }

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void theSameStatementFinishesAfterACrashAtAnyWrite(boolean deep)
            throws IOException
    {
        String source = "crash_" + deep;
        lake.execute(iceberg, "CREATE TABLE %s AS SELECT * FROM (VALUES 1, 2) t(id)".formatted(source));
        lake.execute(iceberg, "DELETE FROM %s WHERE id = 1".formatted(source));
        int clones = 0;
        for (boolean crashed = true; crashed; clones++) {
            String statement = "CALL system.%s_clone(source => 'main.%s', target => 'main.%2$s_%s', format => 'iceberg', pin_snapshot => %s)".formatted(deep ? "deep" : "shallow", source, clones, !deep);
            crashed = crashesAfter(clones + 1, statement);
            if (crashed) {
                if (!lake.rows(iceberg, "SHOW TABLES LIKE '%s_%s'".formatted(source, clones)).isEmpty()) {
                    // Once the table is there, the second try waits a whole lease to see whether the first is still alive
                    Leases.lapse(lake);
                }
                lake.execute(statement);
            }
            assertThat(lake.value(iceberg, "SELECT id FROM %s_%s".formatted(source, clones))).isEqualTo(2);
        }

        assertThat(clones).isGreaterThan(7);
        assertThat(lake.value(iceberg, "SELECT count(*) FROM \"%s$refs\" WHERE type = 'TAG'".formatted(source))).isEqualTo(deep ? 0L : clones);
        // A folder and one metadata file for each, so every second try went on where the first had stopped
        try (Stream<Path> files = Files.walk(lake.folder())) {
            assertThat(files.filter(file -> file.toString().matches(".*/%s_\\d+-\\w+(/metadata/.*json)?".formatted(source)))).hasSize(2 * clones);
        }
    }

    @Test
    void aTableThatWasMovedAwayKeepsItsFolder()
    {
        lake.execute("CREATE SCHEMA elsewhere");
        lake.execute(iceberg, "CREATE TABLE origin AS SELECT 1 id");
        String statement = "CALL system.shallow_clone(source => 'main.origin', target => 'main.staged', format => 'iceberg')";
        spy.listen(event -> {
            if (event.method().equals("delete") && event.subject().contains("pending")) {
                throw new IOException("crashed");
            }
        });
        lake.execute(statement);
        spy.reset();

        lake.execute(iceberg, "ALTER TABLE staged RENAME TO elsewhere.live");
        lake.execute(statement);

        assertThat(lake.location(iceberg, "staged")).isNotEqualTo(lake.location(iceberg, "elsewhere.live"));
    }

    @Test
    void aRefusedCreationLeavesNoTag()
    {
        lake.execute(iceberg, "CREATE TABLE untagged AS SELECT 1 id");
        spy.listen(event -> {
            if (event.method().equals("createTable")) {
                throw new TrinoException(PERMISSION_DENIED, "refused");
            }
        });

        assertTrinoExceptionThrownBy(() -> lake.execute("CALL system.shallow_clone(source => 'main.untagged', target => 'main.never', format => 'iceberg', pin_snapshot => true)")).hasMessageContaining("refused");

        assertThat(lake.value(iceberg, "SELECT name FROM \"untagged$refs\"")).isEqualTo("main");
    }

    @Test
    void noCommitThatGetsInFirstIsLost()
    {
        lake.execute(iceberg, "CREATE TABLE raced AS SELECT 1 id");

        beforeOurCommit("INSERT INTO raced VALUES 2");
        lake.execute("CALL system.shallow_clone(source => 'main.raced', target => 'main.copy', format => 'iceberg', pin_snapshot => true)");
        assertThat(lake.rows(iceberg, "SELECT sum(id), (SELECT count(*) FROM \"raced$refs\" WHERE type = 'TAG') FROM raced")).containsExactly(List.of(3L, 1L));

        beforeOurCommit("INSERT INTO copy VALUES 10");
        assertTrinoExceptionThrownBy(() -> lake.execute("CALL system.deep_clone(source => 'main.raced', target => 'main.copy', format => 'iceberg', mode => 'replace')"))
                .hasErrorCode(TRANSACTION_CONFLICT);
        assertThat(lake.value(iceberg, "SELECT sum(id) FROM copy")).isEqualTo(11L);
    }

    @ParameterizedTest
    @ValueSource(strings = {"delta", "iceberg"})
    void rightsAreChecked(String format)
    {
        String source = "guarded_" + format;
        lake.execute(iceberg, "CREATE TABLE %s AS SELECT 1 id, 'x' old_name".formatted(source));
        Object first = lake.value(iceberg, "SELECT snapshot_id FROM \"%s$refs\"".formatted(source));
        lake.execute(iceberg, "ALTER TABLE %s RENAME COLUMN old_name TO secret".formatted(source));
        String statement = "CALL system.shallow_clone(source => 'main.%s', target => 'main.x', format => '%s', %%s)".formatted(source, format);

        lake.runner().getAccessControl().deny(privilege(source, INSERT_TABLE));
        assertTrinoExceptionThrownBy(() -> lake.execute(statement.formatted("pin_snapshot => true"))).hasErrorCode(PERMISSION_DENIED).hasMessageContaining("insert");
        lake.runner().getAccessControl().deny(privilege(source + ".secret", SELECT_COLUMN));
        assertTrinoExceptionThrownBy(() -> lake.execute(statement.formatted("version => " + first))).hasErrorCode(PERMISSION_DENIED).hasMessageContaining("secret");
    }

    // From that write on every call fails, so nothing is cleaned up.
    private boolean crashesAfter(int writes, String statement)
    {
        AtomicInteger left = new AtomicInteger(writes);
        spy.listen(event -> {
            boolean wrote = event.done() && event.method().matches("(publish|copy|createTable|replaceTable).*");
            if (left.addAndGet(wrote ? -1 : 0) <= 0) {
                throw new IOException("crashed");
            }
        });
        try {
            lake.execute(statement);
            return false;
        }
        catch (QueryFailedException e) {
            assertThat(e).hasStackTraceContaining("crashed");
            return true;
        }
        finally {
            spy.reset();
        }
    }

    private void beforeOurCommit(String rival)
    {
        AtomicBoolean done = new AtomicBoolean();
        spy.listen(event -> {
            if (event.method().equals("replaceTable") && !done.getAndSet(true)) {
                lake.execute(iceberg, rival);
            }
        });
    }
}
