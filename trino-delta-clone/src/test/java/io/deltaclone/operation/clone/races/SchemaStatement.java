package io.deltaclone.operation.clone.races;

import java.util.List;
import java.util.stream.Stream;

/**
 * The statements that {@link TestSchemaRaces} sets against a {@code publish_schema} of {@code dev} to {@code main}, or against its revert.
 * No two of them write the same id, so an id that a table has twice has been doubled.
 */
enum SchemaStatement
{
    PUBLISH("CALL system.publish_schema(clone => 'dev', merge => true, prune => true)"),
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
    INSERT_INTO_CLONE("INSERT INTO dev.src VALUES 5"),
    INSERT_INTO_REBUILT("INSERT INTO dev.rebuilt VALUES 14"),
    PUBLISH_ANOTHER(
            "CALL system.publish_schema(clone => 'qa', merge => true)",
            "CALL system.clone_schema('main', 'qa')",
            "INSERT INTO qa.src VALUES 6",
            "CREATE OR REPLACE TABLE qa.rebuilt AS SELECT 15 id"),
    DROP_REPLACED("DROP TABLE rebuilt"),
    DROP_REBUILT("DROP TABLE dev.rebuilt"),
    RENAME_CHANGED("ALTER TABLE src RENAME TO renamed"),
    RENAME_REBUILT("ALTER TABLE dev.rebuilt RENAME TO dev.renamed"),
    VACUUM_REPLACED("CALL system.vacuum('main', 'rebuilt', '0s')"),
    VACUUM_CHANGED("CALL system.vacuum('main', 'src', '0s')", "INSERT INTO src VALUES 7", "ALTER TABLE src EXECUTE optimize"),
    REFRESH_MERGING(refresh("merge"), "INSERT INTO src VALUES 7"),
    REFRESH_DISCARDING(refresh("discard_changes")),
    EXPIRE("CALL system.maintain_clones()"),
    DROP_SCHEMA("DROP SCHEMA dev CASCADE");

    /**
     * The clone's time is up from the start, which only {@link #EXPIRE} acts on.
     */
    static final List<String> COMMON_SETUP = List.of(
            "CREATE TABLE src AS SELECT * FROM (VALUES 1, 2) t(id)",
            "CREATE TABLE rebuilt AS SELECT 11 id",
            "CREATE TABLE gone AS SELECT 21 id",
            "CREATE VIEW v SECURITY INVOKER AS SELECT 41 id",
            "CALL system.clone_schema(source => 'main', target => 'dev', expires_after => '0s')",
            "UPDATE dev.src SET id = 3 WHERE id = 1",
            "DROP TABLE dev.rebuilt",
            "CREATE TABLE dev.rebuilt AS SELECT 12 id",
            "DROP TABLE dev.gone",
            "CREATE TABLE dev.fresh AS SELECT 31 id",
            "CREATE OR REPLACE VIEW dev.v SECURITY INVOKER AS SELECT 42 id");

    private final String sql;
    private final List<String> needs;

    SchemaStatement(String sql, String... needs)
    {
        this.sql = sql;
        this.needs = List.of(needs);
    }

    private static String refresh(String argument)
    {
        return "CALL system.clone_schema(source => 'main', target => 'dev', mode => 'refresh', %s => true)".formatted(argument);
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
            case PUBLISH -> Stream.of(values()).filter(other -> !onlyOfRevert.contains(other)).toList();
            case REVERT -> Stream.concat(onlyOfRevert.stream(), Stream.of(INSERT_INTO_CHANGED, DELETE_FROM_CHANGED, INSERT_INTO_REPLACED))
                    .toList();
            default -> List.of();
        };
    }

    boolean deletesATable()
    {
        return sql.startsWith("DROP") || this == EXPIRE;
    }
}
