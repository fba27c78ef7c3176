package io.deltaclone.operation.clone.races;

import java.util.List;
import java.util.stream.Stream;

/**
 * The statements that {@link TestSchemaRaces} sets against a {@code publish_schema} of {@code other} to {@code main}, or its revert.
 * No two of them write the same id, so an id that a table has twice has been doubled.
 */
enum SchemaStatement
{
    PUBLISH("CALL system.publish_schema(clone => 'other', merge => true, prune => true)"),
    PUBLISH_REVIEWED("CALL system.publish_schema(clone => 'other', prune => true, expected_plan => 'PLAN_ID')"),
    REVERT("CALL system.revert(target => 'main', query_id => 'QUERY_ID')", PUBLISH.sql),

    INSERT_INTO_CHANGED("INSERT INTO src VALUES 4"),
    // The publish takes the one row away, and the revert the other
    DELETE_FROM_CHANGED("DELETE FROM src WHERE id IN (1, 3)"),
    INSERT_INTO_REPLACED("INSERT INTO rebuilt VALUES 13"),
    INSERT_INTO_PRUNED("INSERT INTO gone VALUES 22"),
    INSERT_INTO_CREATED("INSERT INTO fresh VALUES 32"),
    CREATE_SAME_NAME("CREATE TABLE fresh AS SELECT 33 id"),
    TAKE_PRUNED_NAME("CREATE TABLE gone AS SELECT 23 id"),
    REDEFINE_VIEW("CREATE OR REPLACE VIEW v SECURITY INVOKER AS SELECT 43 id"),
    INSERT_INTO_CLONE("INSERT INTO other.src VALUES 5"),
    INSERT_INTO_REBUILT("INSERT INTO other.rebuilt VALUES 14"),
    PUBLISH_ANOTHER(
            "CALL system.publish_schema(clone => 'qa', merge => true)",
            "CALL system.clone_schema('main', 'qa')",
            "INSERT INTO qa.src VALUES 6",
            "CREATE OR REPLACE TABLE qa.rebuilt AS SELECT 15 id"),
    DROP_REPLACED("DROP TABLE rebuilt"),
    DROP_REBUILT("DROP TABLE other.rebuilt"),
    RENAME_CHANGED("ALTER TABLE src RENAME TO renamed"),
    RENAME_REBUILT("ALTER TABLE other.rebuilt RENAME TO other.renamed"),
    VACUUM_REPLACED("CALL system.vacuum('main', 'rebuilt', '0s')"),
    VACUUM_CHANGED("CALL system.vacuum('main', 'src', '0s')", "INSERT INTO src VALUES 7", "ALTER TABLE src EXECUTE optimize"),
    REFRESH_MERGING(refresh("merge"), "INSERT INTO src VALUES 7"),
    REFRESH_DISCARDING(refresh("discard_changes")),
    EXPIRE("CALL system.maintain_clones()"),
    DROP_SCHEMA("DROP SCHEMA other CASCADE");

    /**
     * The clone's time is up from the start, which only {@link #EXPIRE} acts on.
     */
    static final List<String> COMMON_SETUP = List.of(
            "CREATE TABLE src AS SELECT * FROM (VALUES 1, 2) t(id)",
            "CREATE TABLE rebuilt AS SELECT 11 id",
            "CREATE TABLE gone AS SELECT 21 id",
            "CREATE VIEW v SECURITY INVOKER AS SELECT 41 id",
            "CALL system.clone_schema(source => 'main', target => 'other', expires_after => '0s')",
            "UPDATE other.src SET id = 3 WHERE id = 1",
            "DROP TABLE other.rebuilt",
            "CREATE TABLE other.rebuilt AS SELECT 12 id",
            "DROP TABLE other.gone",
            "CREATE TABLE other.fresh AS SELECT 31 id",
            "CREATE OR REPLACE VIEW other.v SECURITY INVOKER AS SELECT 42 id");

    private final String sql;
    private final List<String> needs;

    SchemaStatement(String sql, String... needs)
    {
        this.sql = sql;
        this.needs = List.of(needs);
    }

    private static String refresh(String argument)
    {
        return "CALL system.clone_schema(source => 'main', target => 'other', mode => 'refresh', %s => true)".formatted(argument);
    }

    String sql()
    {
        return sql;
    }

    List<String> needs()
    {
        return needs;
    }

    List<SchemaStatement> rivals()
    {
        List<SchemaStatement> onlyOfRevert = List.of(REVERT, INSERT_INTO_CREATED, TAKE_PRUNED_NAME);
        return switch (this) {
            case PUBLISH -> Stream.of(values()).filter(rival -> rival != PUBLISH_REVIEWED && !onlyOfRevert.contains(rival)).toList();
            case PUBLISH_REVIEWED -> List.of(EXPIRE, REFRESH_DISCARDING, INSERT_INTO_REBUILT);
            case REVERT -> Stream.concat(onlyOfRevert.stream(), Stream.of(INSERT_INTO_CHANGED, DELETE_FROM_CHANGED, INSERT_INTO_REPLACED))
                    .toList();
            default -> List.of();
        };
    }

    boolean isRefresh()
    {
        return sql.contains("'refresh'");
    }

    /**
     * Whether it takes the clone's work away table by table. Only a reviewed plan can tell that some is missing.
     */
    boolean discards()
    {
        return this == EXPIRE || this == REFRESH_DISCARDING;
    }

    boolean deletesATable()
    {
        return sql.startsWith("DROP") || this == EXPIRE;
    }
}
