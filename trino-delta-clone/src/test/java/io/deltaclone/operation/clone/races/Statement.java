package io.deltaclone.operation.clone.races;

import io.deltaclone.testing.Workbench;

import java.util.List;
import java.util.Set;

import static io.deltaclone.operation.clone.races.Statement.Need.APPENDED_SOURCE;
import static io.deltaclone.operation.clone.races.Statement.Need.CHANGED_BRANCH;
import static io.deltaclone.operation.clone.races.Statement.Need.CHANGED_CLONE;
import static io.deltaclone.operation.clone.races.Statement.Need.CHANGED_WINDOW;
import static io.deltaclone.operation.clone.races.Statement.Need.DROPPED_CLONE;
import static io.deltaclone.operation.clone.races.Statement.Need.EXPIRED_CLONE;
import static io.deltaclone.operation.clone.races.Statement.Need.ICEBERG_CLONE;
import static io.deltaclone.operation.clone.races.Statement.Need.ICEBERG_SOURCE;
import static io.deltaclone.operation.clone.races.Statement.Need.REWRITTEN_SOURCE;
import static io.deltaclone.operation.clone.races.Statement.Need.TABLE_X;
import static io.deltaclone.operation.clone.races.Statement.Need.TABLE_Y;
import static io.deltaclone.operation.clone.races.Statement.Need.UPDATED_CLONE;
import static io.deltaclone.operation.clone.races.Statement.Need.WINDOW;

/**
 * The statements that are raced in pairs. All act on {@code src} or its shallow clone {@code dev}, and all that take a new name take
 * {@code fresh}, so that they meet wherever they can.
 */
enum Statement
{
    SHALLOW_CLONE("CALL system.shallow_clone('main.src', 'main.fresh')"),
    OLD_SHALLOW_CLONE("CALL system.shallow_clone(source => 'main.src', target => 'main.fresh', version => 0)"),
    OLD_DEEP_CLONE("CALL system.deep_clone(source => 'main.src', target => 'main.fresh', version => 0)"),
    HISTORY_CLONE("CALL system.deep_clone(source => 'main.src', target => 'main.fresh', history => true)"),
    CLONE_OF_CLONE("CALL system.shallow_clone('main.dev', 'main.fresh')", CHANGED_CLONE),
    REPLACE_FROM_X("CALL system.shallow_clone(source => 'main.x', target => 'main.dev', mode => 'replace')", TABLE_X),
    REPLACE_FROM_Y("CALL system.shallow_clone(source => 'main.y', target => 'main.dev', mode => 'replace')", TABLE_Y),
    REFRESH("CALL system.refresh_clone('main.dev')"),
    REFRESH_SCHEMA("CALL system.refresh_clone(clone => 'main.dev', schema_only => true)", Need.ALTERED_SOURCE),
    REFRESH_HISTORY("CALL system.refresh_clone('main.dev')", Need.CLONE_WITH_HISTORY),
    RESTORE("CALL system.shallow_clone(source => 'main.dev', target => 'main.src', mode => 'replace')", CHANGED_CLONE),
    DETACH("ALTER TABLE dev EXECUTE detach"),
    REPAIR_SOURCE("ALTER TABLE src EXECUTE repair(level => 'content')", Need.BLEMISHED_SOURCE),
    REPAIR_CLONE("ALTER TABLE dev EXECUTE repair(level => 'content')", Need.BLEMISHED_SOURCE),
    RESCUE("CALL system.maintain_clones()", REWRITTEN_SOURCE),
    EXPIRE("CALL system.maintain_clones()", EXPIRED_CLONE),
    PUBLISH("CALL system.publish_clone('main.dev', true)", CHANGED_CLONE),
    PUBLISH_BY_ROW("CALL system.publish_clone(clone => 'main.dev', merge => true)", CHANGED_CLONE, UPDATED_CLONE, REWRITTEN_SOURCE),
    REFRESH_BY_ROW("CALL system.refresh_clone(clone => 'main.dev', merge => true)", CHANGED_CLONE, UPDATED_CLONE, REWRITTEN_SOURCE),
    EXECUTE_DEEP_CLONE("ALTER TABLE src EXECUTE deep_clone(target => 'fresh', version => 0)"),
    EXECUTE_PUBLISH("ALTER TABLE dev EXECUTE publish(merge => true)", CHANGED_CLONE, UPDATED_CLONE, REWRITTEN_SOURCE),
    EXECUTE_REFRESH("ALTER TABLE dev EXECUTE refresh"),
    REVERT_INSERT("CALL system.revert(target => 'main.src', version => 1)", REWRITTEN_SOURCE),
    // Its row is in the file that no clone has claimed
    REVERT_DELETE("CALL system.revert(target => 'main.src', version => 2)"),
    OPTIMIZE_SOURCE("ALTER TABLE src EXECUTE optimize", APPENDED_SOURCE),
    OPTIMIZE_CLONE("ALTER TABLE dev EXECUTE optimize", CHANGED_CLONE),
    FILTERED_CLONE("ALTER TABLE days EXECUTE shallow_clone(target => 'fresh') WHERE day = 2", WINDOW),
    MOVE_FILTER("ALTER TABLE days EXECUTE shallow_clone(target => 'recent', mode => 'refresh') WHERE day >= 2", WINDOW),
    REFRESH_FILTERED("CALL system.refresh_clone('main.recent')", WINDOW),
    PUBLISH_FILTERED("CALL system.publish_clone('main.recent')", WINDOW, CHANGED_WINDOW),
    INSERT_OUTSIDE_FILTER("INSERT INTO recent VALUES (46, 3)", WINDOW),
    INSERT_INTO_DAYS("INSERT INTO days VALUES (47, 2)", WINDOW),
    DELETE_OTHER_DAY("DELETE FROM days WHERE day = 3", WINDOW),
    DROP_DAYS("DROP TABLE days", WINDOW),
    ANALYZE_CLONE("ANALYZE dev"),
    CLONE_TO_ICEBERG(
            "CALL system.shallow_clone(source => 'main.ice', target => 'main.fresh', format => 'iceberg', pin_snapshot => true)",
            ICEBERG_SOURCE),
    REFRESH_ICEBERG("CALL system.refresh_clone('main.cold')", ICEBERG_SOURCE, ICEBERG_CLONE),
    REFRESH_ICEBERG_SCHEMA(
            "CALL system.refresh_clone(clone => 'main.cold', schema_only => true)",
            ICEBERG_SOURCE,
            ICEBERG_CLONE,
            Need.ALTERED_ICEBERG_SOURCE),
    CLONE_AS_ICEBERG("CALL system.shallow_clone(source => 'main.src', target => 'main.fresh', version => 0, format => 'iceberg')"),
    REFRESH_AS_ICEBERG("CALL system.refresh_clone('main.frozen')", Need.SOURCE_AS_ICEBERG),
    VACUUM_SOURCE("CALL system.vacuum('main', 'src', '0s')", REWRITTEN_SOURCE),
    VACUUM_CLONE("CALL system.vacuum('main', 'dev', '0s')", CHANGED_CLONE),
    PURGE_SOURCE("ALTER TABLE src EXECUTE purge(on_clones => 'keep')", REWRITTEN_SOURCE),
    PURGE_CLONE("ALTER TABLE dev EXECUTE purge(on_clones => 'keep')"),
    DROP_SOURCE("DROP TABLE src"),
    DROP_CLONE("DROP TABLE dev"),
    DROP_X("DROP TABLE x", TABLE_X),
    // So short that the next maintain_clones frees what no clone has claimed
    DROP_SOURCE_WITH_RETENTION("SET SESSION lake.drop_retention = '1ms'; DROP TABLE src"),
    DROP_CLONE_WITH_RETENTION("SET SESSION lake.drop_retention = '1d'; DROP TABLE dev"),
    UNDROP("CALL system.undrop_table('main.gone', 'fresh')", DROPPED_CLONE),
    RENAME_SOURCE("ALTER TABLE src RENAME TO fresh"),
    RENAME_CLONE("ALTER TABLE dev RENAME TO fresh"),
    REGISTER_SCHEMA("CALL system.register_schema('main', 'LOCATION')", Need.UNNAMED_TABLE),
    CREATE_BRANCH("CREATE BRANCH fresh IN TABLE dev"),
    FAST_FORWARD("ALTER BRANCH main IN TABLE dev FAST FORWARD TO b", CHANGED_BRANCH),
    DROP_BRANCH("DROP BRANCH b IN TABLE dev", CHANGED_BRANCH),
    INSERT_INTO_BRANCH("INSERT INTO dev@b VALUES 8", CHANGED_BRANCH),
    INSERT_INTO_CLONE("INSERT INTO dev VALUES 6"),
    DELETE_FROM_CLONE("DELETE FROM dev WHERE id = 1"),
    DELETE_FROM_SOURCE("DELETE FROM src WHERE id = 1");

    /**
     * Leaves {@code src} with a file that only its version 0 has, one that {@code dev} borrows, and one that came after the clone.
     */
    static final List<String> COMMON_SETUP = List.of(
            "CREATE TABLE src AS SELECT 9 id",
            "INSERT INTO src VALUES 1, 2",
            "DELETE FROM src WHERE id = 9",
            "CALL system.shallow_clone('main.src', 'main.dev')",
            "INSERT INTO src VALUES 3");

    /**
     * What a statement needs besides, to have work to do. A pair starts from the needs of both, in this order.
     */
    enum Need
    {
        BLEMISHED_SOURCE("CALL system.deep_clone('main.src', 'main.spare')", Workbench.BLEMISH + "src"),
        ICEBERG_SOURCE("CREATE TABLE iceberg.main.ice AS SELECT 30 id"),
        ICEBERG_CLONE(
                "CALL system.shallow_clone(source => 'main.ice', target => 'main.cold', format => 'iceberg', pin_snapshot => true)",
                "INSERT INTO iceberg.main.ice VALUES 31"),
        ALTERED_ICEBERG_SOURCE("COMMENT ON COLUMN iceberg.main.ice.id IS 'changed'"),
        SOURCE_AS_ICEBERG("CALL system.shallow_clone(source => 'main.src', target => 'main.frozen', version => 0, format => 'iceberg')"),
        CLONE_WITH_HISTORY(
                "DROP TABLE dev",
                "CALL system.shallow_clone(source => 'main.src', target => 'main.dev', version => 2, history => true)"),
        UNNAMED_TABLE(
                "CALL system.shallow_clone('main.src', 'main.fresh', 'LOCATION/fresh')",
                "CALL system.unregister_table('main', 'fresh')"),
        TABLE_X("CREATE TABLE x AS SELECT 10 id"),
        TABLE_Y("CREATE TABLE y AS SELECT 20 id"),
        // Its time is up, so an undrop has to get ahead of maintain_clones
        DROPPED_CLONE("CALL system.shallow_clone('main.src', 'main.gone')", "SET SESSION lake.drop_retention = '1ms'; DROP TABLE gone"),
        WINDOW("CREATE TABLE days WITH (partitioned_by = ARRAY['day']) AS SELECT * FROM (VALUES (41, 1), (42, 2)) t(id, day)",
                "ALTER TABLE days EXECUTE shallow_clone(target => 'recent') WHERE day <= 2",
                "INSERT INTO days VALUES (43, 3)"),
        CHANGED_WINDOW("UPDATE recent SET id = 45 WHERE id = 41"),
        CHANGED_CLONE("INSERT INTO dev VALUES 5"),
        UPDATED_CLONE("UPDATE dev SET id = 8 WHERE id = 2"),
        CHANGED_BRANCH("CREATE BRANCH b IN TABLE dev", "INSERT INTO dev@b VALUES 7"),
        REWRITTEN_SOURCE("ALTER TABLE src EXECUTE optimize"),
        APPENDED_SOURCE("INSERT INTO src VALUES 4"),
        // With another column, the other statements' inserts would no longer fit
        ALTERED_SOURCE("COMMENT ON COLUMN src.id IS 'changed'"),
        EXPIRED_CLONE("ALTER TABLE dev SET PROPERTIES expires_at = '2020-01-01'");

        private final List<String> statements;

        Need(String... statements)
        {
            this.statements = List.of(statements);
        }

        List<String> statements()
        {
            return statements;
        }
    }

    private final String sql;
    private final Set<Need> needs;

    Statement(String sql, Need... needs)
    {
        this.sql = sql;
        this.needs = Set.of(needs);
    }

    String sql()
    {
        return sql;
    }

    Set<Need> needs()
    {
        return needs;
    }

    /**
     * Whether the two are worth a race. Some statements are here only for the sake of a few others: against the rest they would
     * repeat {@link #REPLACE_FROM_X}, or share no table.
     */
    boolean meets(Statement other)
    {
        return isMetBy(other) && other.isMetBy(this);
    }

    private boolean isMetBy(Statement other)
    {
        return switch (this) {
            case REPLACE_FROM_Y, DROP_X -> other == REPLACE_FROM_X;
            case REFRESH_ICEBERG, REFRESH_ICEBERG_SCHEMA -> other.needs.contains(ICEBERG_SOURCE) || other.isUpkeep();
            case REFRESH_SCHEMA -> !other.needs.contains(Need.CLONE_WITH_HISTORY);
            default -> !needs.contains(WINDOW) || other.needs.contains(WINDOW);
        };
    }

    boolean isUpkeep()
    {
        return sql.contains("maintain_clones");
    }

    boolean deletesATable()
    {
        return sql.startsWith("DROP") || isUpkeep();
    }

    boolean isDml()
    {
        return sql.startsWith("INSERT") || sql.startsWith("DELETE") || sql.endsWith("optimize") || isPurge();
    }

    boolean isPurge()
    {
        return sql.contains("purge");
    }

    boolean isPublish()
    {
        return sql.contains("publish");
    }

    boolean isRefresh()
    {
        return sql.contains("refresh");
    }

    boolean mergesRows()
    {
        return sql.contains("merge => true") || sql.contains("revert");
    }
}
