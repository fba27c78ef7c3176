package io.deltaclone.operation.safety;

import io.deltaclone.testing.Client;
import io.deltaclone.testing.Sampled;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

import java.io.IOException;
import java.util.List;

import static io.deltaclone.error.DeltaCloneErrorCode.DELTA_CLONE_HAS_CHANGES;
import static io.deltaclone.testing.Crash.afterCommit;
import static io.deltaclone.testing.Crash.beforeCommit;
import static io.deltaclone.testing.Statements.DEEP;
import static io.deltaclone.testing.Statements.MAINTAIN;
import static io.deltaclone.testing.Statements.REPLACE;
import static io.deltaclone.testing.Statements.cloneSchema;
import static io.deltaclone.testing.Statements.shallow;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

/**
 * A clone_schema that has failed half way, and the one that comes after it.
 */
@Sampled(oneIn = 2)
final class TestSchemaReruns
        extends SafetyTest
{
    private static final String PROMOTE = cloneSchema("built", "main", REPLACE);

    @BeforeEach
    void createTables()
    {
        home.create("a", 1);
        home.create("b", 2);
    }

    @ParameterizedTest
    @ValueSource(strings = {"DROP SCHEMA dev CASCADE", "DROP SCHEMA dev CASCADE; CREATE SCHEMA dev", "DROP TABLE dev.a"})
    void onceItsWorkIsGoneItStartsFromToday(String cleanup)
    {
        failForOneTable(cloneSchema("main", "dev"), "/dev/b-");
        home.run(cleanup.split("; "));
        assertRerunIsOfToday(cloneSchema("main", "dev"));
    }

    @Test
    void aTableOfTheSameNameIsNotItsWork()
    {
        String scheduled = cloneSchema("main", "dev", DEEP, "mode => 'if_not_exists'");
        failForOneTable(scheduled, "/dev/b-");
        home.run("DROP SCHEMA dev CASCADE", "CREATE SCHEMA dev");
        home.create("dev.a", 9);
        home.run("INSERT INTO b VALUES 4", scheduled);

        assertThat(List.of(home.ids("dev.a"), home.ids("dev.b"))).containsExactly(row(9), row(2, 4));
    }

    @Test
    void aRunThatClonedNothingLeavesNoInstant()
    {
        failForOneTable(cloneSchema("main", "dev"), "/dev/");
        assertRerunIsOfToday(cloneSchema("main", "dev"));
    }

    @Test
    void whileItsWorkIsThereItKeepsItsInstant()
    {
        failForOneTable(cloneSchema("main", "dev"), "/dev/b-");
        home.run("INSERT INTO b VALUES 4", cloneSchema("main", "dev"));
        assertThat(home.ids("dev.b")).containsExactly(2);
    }

    @Test
    void rowsWrittenToAReplacedTableOutliveTheRerun()
    {
        promoteHalfWay();
        home.run("INSERT INTO a VALUES 11", PROMOTE);

        assertThat(home.ids("a")).containsExactly(10, 11);
        assertThat(home.ids("b")).containsExactly(20);
    }

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void rowsWrittenToATableStillToBeReplacedStopTheRerun(boolean byAnotherUser)
    {
        promoteHalfWay();
        home.run("INSERT INTO b VALUES 3");

        Client promoter = byAnotherUser ? home.as("colleague") : home;
        promoter.assertFails(byAnotherUser ? cloneSchema("built", "main", REPLACE, DEEP) : PROMOTE, DELTA_CLONE_HAS_CHANGES, "main.b");
        assertThat(home.ids("b")).containsExactly(2, 3);

        // Replacing that one table is a deliberate step, after which the rest goes through
        promoter.run(shallow("built.b", "b", REPLACE), PROMOTE);
        assertThat(home.ids("b")).containsExactly(20);
    }

    @Test
    void rowsWrittenAfterACrashOutliveTheRerun()
    {
        build();
        crash(home, PROMOTE, afterCommit(home.folder("a")));
        home.run(MAINTAIN, "INSERT INTO a VALUES 11", PROMOTE);

        assertThat(home.ids("a")).containsExactly(10, 11);
        assertThat(home.ids("b")).containsExactly(20);
    }

    @Test
    void aReplaceAfterAFinishedOneReplacesAgain()
    {
        promoteHalfWay();
        home.run(PROMOTE, "INSERT INTO a VALUES 11", PROMOTE);
        assertThat(home.ids("a")).containsExactly(10);
    }

    private void assertRerunIsOfToday(String statement)
    {
        home.create("later", 5);
        home.run("INSERT INTO a VALUES 3", "INSERT INTO b VALUES 4", statement);

        assertThat(home.ids("dev.a")).containsExactly(1, 3);
        assertThat(home.ids("dev.b")).containsExactly(2, 4);
        assertThat(home.ids("dev.later")).containsExactly(5);
    }

    // One table is rebuilt from nothing and the other changed in a clone, as dbt does with its models
    private void build()
    {
        home.run("CREATE SCHEMA built", shallow("b", "built.b"), "UPDATE built.b SET id = 20");
        home.create("built.a", 10);
    }

    private void promoteHalfWay()
    {
        build();
        failForOneTable(PROMOTE, home.folder("b"));
        assertThat(home.ids("a")).containsExactly(10);
        assertThat(home.ids("b")).containsExactly(2);
    }

    private void failForOneTable(String statement, Object folder)
    {
        SPY.listen(event -> {
            if (beforeCommit(folder).test(event)) {
                throw new IOException("the disk is full");
            }
        });
        assertThatThrownBy(() -> home.run(statement)).hasMessageContaining("the disk is full");
        SPY.reset();
    }
}
