package io.deltaclone.write;

import io.deltaclone.testing.Lake;
import io.deltaclone.testing.StorageSpy;
import io.trino.Session;
import io.trino.spi.connector.SchemaTableName;
import io.trino.spi.connector.TableNotFoundException;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestInstance;
import org.junit.jupiter.api.parallel.Execution;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

import java.io.IOException;
import java.util.List;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.junit.jupiter.api.TestInstance.Lifecycle.PER_CLASS;
import static org.junit.jupiter.api.parallel.ExecutionMode.SAME_THREAD;

/**
 * A statement has written a table or made its entry, and is then told that the name has failed.
 */
@TestInstance(PER_CLASS)
@Execution(SAME_THREAD)
final class TestUnnamedCreations
{
    private final StorageSpy spy = new StorageSpy();
    private final Lake lake = Lake.builder().module(spy).build();

    @AfterAll
    void stop()
    {
        lake.close();
    }

    @Test
    void testRenamedBeforeTheReplyIsLost()
    {
        Session session = lake.newSchema();
        loseReplyAfter(session, "INSERT INTO t VALUES 2", "ALTER TABLE t RENAME TO u");

        assertThatThrownBy(() -> lake.execute(session, "CREATE TABLE t AS SELECT 1 id"));

        assertThat(lake.execute(session, "TABLE u").getOnlyColumn()).containsExactlyInAnyOrder(1, 2);
    }

    @ParameterizedTest
    @ValueSource(strings = {"DROP TABLE t", "CALL system.unregister_table(CURRENT_SCHEMA, 't')"})
    void testClonedBeforeTheReplyIsLost(String removal)
    {
        Session session = lake.newSchema();
        loseReplyAfter(session, "CALL system.shallow_clone('%s.t', 'c')".formatted(session.getSchema().orElseThrow()), removal);

        assertThatThrownBy(() -> lake.execute(session, "CREATE TABLE t AS SELECT 1 id"));

        assertThat(lake.value(session, "TABLE c")).isEqualTo(1);
    }

    @Test
    void testWrittenToAndUnregisteredBeforeTheReplyIsLost()
    {
        Session session = lake.newSchema();
        String location = lake.newLocation();
        loseReplyAfter(session, "INSERT INTO t VALUES 2", "CALL system.unregister_table(CURRENT_SCHEMA, 't')");

        assertThatThrownBy(() -> lake.execute(session, createAt(location)));

        lake.execute(session, register(location));
        assertThat(lake.execute(session, "TABLE t").getOnlyColumn()).containsExactlyInAnyOrder(1, 2);
    }

    @Test
    void testRegisteredFirstByAnotherStatement()
    {
        Session session = lake.newSchema();
        String location = lake.newLocation();
        atEntry(false, _ -> lake.execute(session, register(location)));

        assertThatThrownBy(() -> lake.execute(session, createAt(location)));

        assertThat(lake.value(session, "TABLE t")).isEqualTo(1);
    }

    @Test
    void testAFolderThatNobodyHasUsedIsCleared()
    {
        Session session = lake.newSchema();
        String location = lake.newLocation();
        atEntry(false, _ -> lake.execute(session, "CREATE TABLE t AS SELECT 2 id"));

        assertThatThrownBy(() -> lake.execute(session, createAt(location))).hasMessageContaining("already exists");

        lake.execute(session, "DROP TABLE t");
        lake.execute(session, createAt(location));
    }

    // As Glue answers when its client repeats a request whose reply was lost
    @Test
    void testARenameThatLosesBothNamesTellsTheFolder()
    {
        Session session = lake.newSchema();
        lake.execute(session, "CREATE TABLE t AS SELECT 1 id");
        String location = lake.location(session, "t");
        spy.listen(event -> {
            if (event.method().equals("dropTable") && event.done()) {
                spy.reset();
                throw new TableNotFoundException(new SchemaTableName(session.getSchema().orElseThrow(), "t"));
            }
        });

        assertThatThrownBy(() -> lake.execute(session, "ALTER TABLE t RENAME TO u")).hasMessageContaining("its folder " + location);

        lake.execute(session, register(location));
        assertThat(lake.value(session, "TABLE t")).isEqualTo(1);
    }

    private static String createAt(String location)
    {
        return "CREATE TABLE t WITH (location = '%s') AS SELECT 1 id".formatted(location);
    }

    private static String register(String location)
    {
        return "CALL system.register_table(CURRENT_SCHEMA, 't', '%s')".formatted(location);
    }

    private void loseReplyAfter(Session session, String... statements)
    {
        atEntry(true, _ -> {
            List.of(statements).forEach(statement -> lake.execute(session, statement));
            throw new IOException("Read timed out");
        });
    }

    private void atEntry(boolean made, StorageSpy.Listener once)
    {
        spy.listen(event -> {
            if (event.method().equals("createTable") && event.done() == made) {
                spy.reset();
                once.on(event);
            }
        });
    }
}
