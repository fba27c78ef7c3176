package io.deltaclone.interop;

import io.deltaclone.testing.Lake;
import io.deltaclone.testing.SharedLakeTest;
import io.trino.Session;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

import java.util.List;
import java.util.Map;
import java.util.stream.Stream;

import static com.google.common.collect.ImmutableMap.toImmutableMap;
import static io.trino.testing.TestingNames.randomNameSuffix;
import static java.util.Locale.ENGLISH;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

/**
 * Runs the package's macros, and the statements that dbt-trino sends for its materializations. dbt itself takes no part.
 */
@Tag("slow")
final class TestDbtPackage
        extends SharedLakeTest
{
    private static PythonPeer jinja;

    private final String environment = "pr_" + schema;

    @BeforeAll
    static void startJinja()
    {
        String server = Lake.shared().runner().getCoordinator().getBaseUrl().toString();
        jinja = new PythonPeer("dbt", List.of(Workspace.checkout().resolve("dbt/macros").toString(), server), Map.of());
    }

    @AfterAll
    static void stopJinja()
    {
        if (jinja != null) {
            jinja.close();
        }
    }

    @Test
    void theRenderedStatementClonesAndReplaces()
    {
        assertThat(macro("trino__can_clone_table", Map.of())).containsExactly(true);

        String catalog = "dbt_" + randomNameSuffix();
        lake.addCatalog(catalog, Map.of("delta.clone.accept-from", Lake.CATALOG));
        String table = "\"it's \"\"a\"\", b\"";
        run("CREATE TABLE %s AS SELECT 1 id".formatted(table));

        for (Session development : List.of(lake.newSchema(), lake.newSchema(catalog))) {
            String statement = (String) macro("trino__create_or_replace_clone", Map.of(
                    "this_relation", relation(development, "it's \"a\", b"),
                    "defer_relation", relation(session, "it's \"a\", b"))).getFirst();
            lake.execute(development, statement);
            lake.execute(development, "UPDATE %s SET id = 2".formatted(table));
            lake.execute(development, statement);
            assertThat(lake.value(development, "SELECT id FROM " + table)).isEqualTo(1);
        }
    }

    @Test
    void everyMaterializationIsPublishedAndReverted()
    {
        run("CREATE TABLE seed AS SELECT * FROM (VALUES (1, 'old'), (2, 'old')) t(id, v)",
                "CREATE VIEW a_view AS SELECT * FROM lake.%s.seed".formatted(schema),
                "CREATE VIEW was_view AS SELECT * FROM lake.%s.seed".formatted(schema),
                "CREATE TABLE snapshot AS SELECT *, v || CAST(id AS varchar) dbt_scd_id, CAST(NULL AS date) dbt_valid_to FROM seed");
        Stream.of("renamed", "dropped", "replaced", "appended", "reinserted", "merged")
                .forEach(table -> run("CALL system.deep_clone('%s.seed', '%s')".formatted(schema, table)));
        Map<Object, List<List<Object>>> before = content(schema);

        macro("make_environment", Map.of("production", schema, "expires_after", "7d"));
        buildSeedAndTables();
        buildIncrementalModels();
        buildSnapshot();
        inEnvironment("create or replace view @a_view security definer as select id, upper(v) as v from @renamed");
        Map<Object, List<List<Object>>> built = content(environment);

        List<Object> plan = macro("diff_environment", Map.of());
        assertThat(plan).filteredOn(line -> !line.toString().startsWith(" ")).hasSize(12).startsWith(
                "replace a_view",
                "publish appended: +1 -0 rows",
                "replace dropped: +2 -1 rows",
                "create fresh: +3 -0 rows",
                "publish merged: +2 -1 rows",
                "publish reinserted: +2 -1 rows",
                "replace renamed: +2 -1 rows",
                "replace replaced: +2 -1 rows",
                "replace seed: +2 -1 rows",
                "publish snapshot: +3 -1 rows",
                "replace was_view: +3 -0 rows");
        assertThatThrownBy(() -> macro("publish_environment", Map.of())).hasMessageContaining("DELTA_CLONE_UNEXPECTED_PLAN");
        macro("publish_environment", Map.of("expected_plan", plan.getLast().toString().replace("plan_id: ", "")));
        assertThat(macro("diff_environment", Map.of())).containsExactly("Nothing to publish");
        macro("drop_environment", Map.of("production", schema));
        assertThat(column("SHOW SCHEMAS")).doesNotContain(environment);
        assertThat(content(schema)).isEqualTo(built);

        Object query = value("SELECT operation_parameters['queryId'] FROM \"fresh$history\"");
        run("CALL system.revert(target => '%s', query_id => '%s')".formatted(schema, query));
        assertThat(content(schema)).isEqualTo(before);
    }

    @Test
    void takesOddNamesAndNeverDropsProduction()
    {
        String odd = "It's \"a\"; -- " + schema;
        String quoted = "\"" + odd.replace("\"", "\"\"") + "\"";
        run("CREATE TABLE t AS SELECT 1 id");
        macro("drop_environment", Map.of("production", schema, "environment", odd));
        macro("make_environment", Map.of("production", schema, "environment", odd));

        assertDropRefused(Map.of("production", environment), "is production");
        assertDropRefused(Map.of("production", schema, "environment", " " + schema.toUpperCase(ENGLISH)), "is production");
        assertDropRefused(Map.of("production", "misspelt", "environment", schema), "names no schema");
        assertDropRefused(Map.of("production", odd, "environment", schema), "DELTA_CLONE_NOT_A_CLONE");

        run("DROP TABLE %s.t".formatted(quoted));
        macro("publish_environment", Map.of("environment", odd, "prune", "false"));
        assertThatThrownBy(() -> macro("publish_environment", Map.of("environment", odd, "prune", "no")))
                .hasMessageContaining("true or false");
        assertThatThrownBy(() -> macro("publish_environment", Map.of("environment", odd, "expected_plan", "it's")))
                .hasMessageContaining("DELTA_CLONE_UNEXPECTED_PLAN");
        run("INSERT INTO t VALUES 2");
        assertThatThrownBy(() -> macro("diff_environment", Map.of("environment", odd, "prune", true))).hasMessageContaining("conflicts");

        macro("drop_environment", Map.of("production", schema, "environment", odd));
        assertThat(column("SHOW SCHEMAS LIKE '%%%s'".formatted(schema))).containsExactly(schema);
        assertThat(column("SELECT id FROM t")).containsExactlyInAnyOrder(1, 2);
    }

    private void buildSeedAndTables()
    {
        inEnvironment(
                "drop table if exists @seed",
                "create table @seed (id integer, v varchar)",
                "insert into @seed (id, v) values (1, 'old'), (2, 'new'), (3, 'new')",
                "create table @fresh as (select * from @seed)",
                // on_table_exists is rename, drop and replace in turn
                "create table @renamed__dbt_tmp as (select * from @seed)",
                "alter table @renamed rename to @renamed__dbt_backup",
                "alter table @renamed__dbt_tmp rename to @renamed",
                "drop table if exists @renamed__dbt_backup",
                "drop table if exists @dropped",
                "create table @dropped as (select * from @seed)",
                "create or replace table @replaced as (select * from @seed)",
                // A view model has become a table model
                "create table @was_view__dbt_tmp as (select * from @seed)",
                "alter view @was_view rename to @was_view__dbt_backup",
                "alter table @was_view__dbt_tmp rename to @was_view",
                "drop view if exists @was_view__dbt_backup");
    }

    private void buildIncrementalModels()
    {
        inEnvironment(
                "create or replace view @appended__dbt_tmp security definer as select * from @seed where id > 2",
                "insert into @appended (id, v) (select id, v from @appended__dbt_tmp)",
                "drop view if exists @appended__dbt_tmp",
                "create table @reinserted__dbt_tmp as (select * from @seed where id > 1)",
                "delete from @reinserted where (id) in (select id from @reinserted__dbt_tmp)",
                "insert into @reinserted (id, v) (select id, v from @reinserted__dbt_tmp)",
                "drop table if exists @reinserted__dbt_tmp",
                "create or replace view @merged__dbt_tmp security definer as select * from @seed",
                """
                merge into @merged as dest using @merged__dbt_tmp as source on (source.id = dest.id)
                when matched then update set id = source.id, v = source.v
                when not matched then insert (id, v) values (source.id, source.v)
                """,
                "drop view if exists @merged__dbt_tmp");
    }

    private void buildSnapshot()
    {
        inEnvironment(
                """
                create table @snapshot__dbt_tmp as (
                    select 'insert' dbt_change_type, id, v, v || cast(id as varchar) dbt_scd_id, cast(null as date) dbt_valid_to
                    from (select id, v from @seed except select id, v from @snapshot)
                    union all
                    select 'update', id, seed.v, dbt_scd_id, date '2026-03-01'
                    from @seed seed join @snapshot old using (id) where seed.v is distinct from old.v)
                """,
                """
                merge into @snapshot as dest using @snapshot__dbt_tmp as source on source.dbt_scd_id = dest.dbt_scd_id
                when matched and dest.dbt_valid_to is null and source.dbt_change_type in ('update', 'delete')
                    then update set dbt_valid_to = source.dbt_valid_to
                when not matched and source.dbt_change_type = 'insert'
                    then insert (id, v, dbt_scd_id, dbt_valid_to) values (source.id, source.v, source.dbt_scd_id, source.dbt_valid_to)
                """,
                "drop table if exists @snapshot__dbt_tmp");
    }

    // dbt has no default schema, and quotes every part of a name
    private void inEnvironment(String... statements)
    {
        Stream.of(statements).forEach(sql -> lake.execute(sql.replaceAll("@(\\w+)", "\"lake\".\"%s\".\"$1\"".formatted(environment))));
    }

    private Map<Object, List<List<Object>>> content(String ofSchema)
    {
        return column("SHOW TABLES FROM " + ofSchema).stream()
                .collect(toImmutableMap(name -> name, name -> rows("SELECT * FROM %s.%s ORDER BY id, v".formatted(ofSchema, name))));
    }

    private void assertDropRefused(Map<String, ?> arguments, String message)
    {
        assertThatThrownBy(() -> macro("drop_environment", arguments)).hasMessageContaining(message);
    }

    private List<Object> macro(String name, Map<String, ?> arguments)
    {
        return jinja.call(Map.of("macro", name, "arguments", arguments, "target", Map.of("database", Lake.CATALOG, "schema", environment)))
                .stream().map(List::getFirst).toList();
    }

    private static Map<String, String> relation(Session session, String table)
    {
        return Map.of("database", session.getCatalog().orElseThrow(), "schema", session.getSchema().orElseThrow(), "identifier", table);
    }
}
