package io.deltaclone.operation.schema;

import io.deltaclone.testing.SharedLakeTest;
import io.trino.Session;

import java.util.Arrays;
import java.util.List;
import java.util.stream.Stream;

import static java.util.stream.Collectors.joining;

/**
 * The test's own schema is production, and {@link #dev} its clone.
 */
abstract class EnvironmentTest
        extends SharedLakeTest
{
    final String dev = "dev_" + schema;

    void create(String table, int... ids)
    {
        run("CREATE TABLE %s AS %s".formatted(table, select(ids)));
    }

    static String select(int... ids)
    {
        return "SELECT * FROM UNNEST(ARRAY%s) t(id)".formatted(Arrays.toString(ids));
    }

    String cloneSchema(String... arguments)
    {
        return "CALL system.clone_schema(source => '%s', target => '%s'%s)".formatted(schema, dev, more(arguments));
    }

    String refresh(String... arguments)
    {
        return cloneSchema("mode => 'refresh'" + more(arguments));
    }

    String publish(String... arguments)
    {
        return "CALL system.publish_schema(clone => '%s'%s)".formatted(dev, more(arguments));
    }

    String diff(String columns, String... arguments)
    {
        return "SELECT %s FROM TABLE(system.diff_schema(clone => '%s'%s)) ORDER BY table_name".formatted(columns, dev, more(arguments));
    }

    /**
     * Each name that is to change, with its action.
     */
    List<Object> plan(String... arguments)
    {
        return column(diff("table_name || ' ' || action", arguments)).stream().filter(line -> !line.toString().endsWith(" none")).toList();
    }

    String reviewed(String... arguments)
    {
        return publish("expected_plan => '%s'%s".formatted(column(diff("plan_id", arguments)).getFirst(), more(arguments)));
    }

    static String revert(String target, String queryId)
    {
        return "CALL system.revert(target => '%s', query_id => '%s')".formatted(target, queryId);
    }

    /**
     * @return the query's id
     */
    String query(String sql)
    {
        return lake.runner().executeWithPlan(session, sql).queryId().toString();
    }

    void inDev(String... statements)
    {
        Stream.of(statements).forEach(sql -> lake.execute(Session.builder(session).setSchema(dev).build(), sql));
    }

    /**
     * As dbt's table materialization does it.
     */
    void rebuild(String table, String query)
    {
        inDev("CREATE TABLE %s__dbt_tmp AS %s".formatted(table, query),
                "ALTER TABLE %1$s RENAME TO %1$s__dbt_backup".formatted(table),
                "ALTER TABLE %1$s__dbt_tmp RENAME TO %1$s".formatted(table),
                "DROP TABLE %s__dbt_backup".formatted(table));
    }

    List<Object> ids(String table)
    {
        return column("SELECT id FROM %s ORDER BY 1".formatted(table));
    }

    List<Object> names(String ofSchema)
    {
        return column("SHOW TABLES FROM " + ofSchema);
    }

    private static String more(String... arguments)
    {
        return Stream.of(arguments).map(argument -> ", " + argument).collect(joining());
    }
}
