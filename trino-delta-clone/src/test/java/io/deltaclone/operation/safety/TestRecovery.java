package io.deltaclone.operation.safety;

import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

import java.util.List;

import static io.deltaclone.error.DeltaCloneErrorCode.DELTA_CLONE_HAS_CHANGES;
import static io.deltaclone.error.DeltaCloneErrorCode.DELTA_CLONE_NOT_A_CLONE;
import static io.deltaclone.testing.Statements.DEEP;
import static io.deltaclone.testing.Statements.MAINTAIN;
import static io.deltaclone.testing.Statements.REFRESH;
import static io.deltaclone.testing.Statements.REPLACE;
import static io.deltaclone.testing.Statements.cloneSchema;
import static io.deltaclone.testing.Statements.deep;
import static io.deltaclone.testing.Statements.refresh;
import static io.deltaclone.testing.Statements.shallow;
import static org.assertj.core.api.Assertions.assertThat;

/**
 * Restoring from a backup, and failing back from a replica, after the tables have moved on.
 */
final class TestRecovery
        extends SafetyTest
{
    private static final String MAP_COLUMNS = "ALTER TABLE t SET PROPERTIES column_mapping_mode = 'name'";
    private static final String REPLICATE = cloneSchema("main", "dr", DEEP, REFRESH);
    private static final String FAIL_BACK = cloneSchema("dr", "main", DEEP, REPLACE);

    static List<String> restores()
    {
        return List.of(shallow("thin", "t", REPLACE), deep("fat", "t", REPLACE), shallow("t", "t", REPLACE, "version => 0"));
    }

    @ParameterizedTest
    @MethodSource("restores")
    void aBackupFromBeforeColumnMappingRestores(String restore)
    {
        createWideTable();
        home.run(shallow("t", "thin"), deep("t", "fat"), MAP_COLUMNS, "ALTER TABLE t DROP COLUMN note");
        home.run("ALTER TABLE t RENAME COLUMN p TO region", "ALTER TABLE t ADD COLUMN note integer");
        home.run("INSERT INTO t VALUES (2, 'b', ROW(2), 9)", restore);
        assertThat(home.rows("SELECT id, note, p, r.x FROM t")).containsExactly(row(1, "one", "a", 1));

        home.run("ALTER TABLE t ADD COLUMN added integer", "INSERT INTO t VALUES (3, 'three', 'c', ROW(3), 4)");
        home.run("ALTER TABLE t RENAME COLUMN note TO remark");
        assertThat(home.rows("SELECT id, remark, p, added FROM t WHERE p <> 'z' ORDER BY id"))
                .containsExactly(row(1, "one", "a", null), row(3, "three", "c", 4));
        assertThat(home.rows("SELECT id, note FROM t FOR VERSION AS OF 5 ORDER BY id")).containsExactly(row(1, null), row(2, 9));
    }

    @Test
    void clonesFollowASourceThatSwitchesColumnMappingOn()
    {
        createWideTable();
        home.run(shallow("t", "thin"), deep("t", "fat"), MAP_COLUMNS, "ALTER TABLE t RENAME COLUMN note TO remark");
        home.run("INSERT INTO t VALUES (2, 'two', 'b', ROW(2))");
        for (String clone : List.of("thin", "fat")) {
            home.run(refresh(clone));
            assertThat(home.rows("SELECT remark, p FROM %s ORDER BY id".formatted(clone)))
                    .containsExactly(row("one", "a"), row("two", "b"));
        }
    }

    @Test
    void aReplicaFollowsATableThatWasMadeInItDuringAFailOver()
    {
        failOver();
        home.run(FAIL_BACK, REPLICATE, "INSERT INTO fresh VALUES 6", "INSERT INTO orders VALUES 3", REPLICATE);
        assertThat(home.ids("dr.fresh")).containsExactly(5, 6);
        assertThat(home.ids("dr.orders")).containsExactly(1, 2, 3);

        home.run("INSERT INTO dr.fresh VALUES 7", FAIL_BACK, "INSERT INTO fresh VALUES 8", REPLICATE, "DROP TABLE fresh", MAINTAIN);
        assertThat(home.ids("dr.fresh")).containsExactly(5, 6, 7, 8);
    }

    @Test
    void oneTableFollowsItsOwnCopyThatHasChanged()
    {
        home.create("origin", 1);
        home.run(deep("origin", "t"), "INSERT INTO t VALUES 2", deep("t", "origin", REFRESH), "INSERT INTO t VALUES 3", refresh("origin"));
        assertThat(home.ids("origin")).containsExactly(1, 2, 3);
    }

    @Test
    void aWriteThatMissedTheFailBackIsNotDiscarded()
    {
        failOver();
        home.run(FAIL_BACK, "INSERT INTO dr.fresh VALUES 6");

        home.assertFails(REPLICATE, DELTA_CLONE_HAS_CHANGES, "dr.fresh");
        assertThat(home.ids("dr.fresh")).containsExactly(5, 6);
    }

    @Test
    void anUnrelatedTableOfTheSameNameIsNotOverwritten()
    {
        failOver();
        home.create("fresh", 9);

        home.assertFails(deep("fresh", "dr.fresh", REFRESH), DELTA_CLONE_NOT_A_CLONE, "dr.fresh");
        assertThat(home.ids("dr.fresh")).containsExactly(5);
    }

    private void createWideTable()
    {
        home.run("CREATE TABLE t WITH (partitioned_by = ARRAY['p']) AS SELECT 1 id, 'one' note, 'a' p, CAST(ROW(1) AS ROW(x integer)) r");
    }

    private void failOver()
    {
        home.create("orders", 1);
        home.run(REPLICATE, "INSERT INTO dr.orders VALUES 2");
        home.create("dr.fresh", 5);
    }
}
