package io.deltaclone.operation.publish;

import com.fasterxml.jackson.databind.node.ObjectNode;
import io.deltaclone.testing.Sampled;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

import java.io.IOException;
import java.util.List;

import static io.deltaclone.error.DeltaCloneErrorCode.DELTA_CLONE_APPEND_ONLY;
import static io.deltaclone.error.DeltaCloneErrorCode.DELTA_CLONE_BAD_LOG;
import static io.deltaclone.error.DeltaCloneErrorCode.DELTA_CLONE_HAS_CHANGES;
import static io.deltaclone.error.DeltaCloneErrorCode.DELTA_CLONE_HISTORY_CONFLICT;
import static io.deltaclone.error.DeltaCloneErrorCode.DELTA_CLONE_INVALID_FILTER;
import static io.deltaclone.error.DeltaCloneErrorCode.DELTA_CLONE_MARKED;
import static io.deltaclone.error.DeltaCloneErrorCode.DELTA_CLONE_OUTSIDE_FILTER;
import static io.deltaclone.error.DeltaCloneErrorCode.DELTA_CLONE_PUBLISH_CONFLICT;
import static io.deltaclone.error.DeltaCloneErrorCode.DELTA_CLONE_REPARTITIONED;
import static io.deltaclone.error.DeltaCloneErrorCode.DELTA_CLONE_REVERT_CONFLICT;
import static io.trino.spi.StandardErrorCode.NOT_SUPPORTED;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

/**
 * What {@code TestFilterModel} does not cover: the stored form, changes of columns, restores, and schemas.
 */
@Sampled(oneIn = 3)
final class TestFilteredClones
        extends PublishTest
{
    private static final String MAPPED = "column_mapping_mode = 'name'";
    private static final String MOVE = ", mode => 'refresh'";
    private static final String REPLACE = ", mode => 'replace'";

    @Test
    void aWindowOfDaysMoves()
            throws IOException
    {
        run("CREATE TABLE src WITH (partitioned_by = ARRAY['day']) AS "
                + "SELECT id, date_add('day', -10 * id, current_date) day FROM UNNEST(ARRAY[0, 1, 2, 4, 6]) t(id)");
        String window = "ALTER TABLE src EXECUTE deep_clone(target => 'dev', mode => 'refresh') "
                + "WHERE day >= current_date - INTERVAL '%s' DAY";
        assertThat(rows(window.formatted(50))).contains(row("source_num_of_files", 4L), row("num_copied_files", 4L));
        assertThat(ids("dev")).containsExactly(0, 1, 2, 4);

        run("INSERT INTO src VALUES (7, current_date), (8, DATE '2001-01-01')");
        assertThat(rows(window.formatted(30))).contains(row("num_removed_files", 1L), row("num_copied_files", 1L));
        assertThat(ids("dev")).containsExactly(0, 1, 2, 7);
        run(window.formatted(30));
        assertThat(version("dev")).isEqualTo(1);

        run("INSERT INTO src VALUES (9, current_date), (10, DATE '2001-01-01')", cloning("deep", "mode => 'refresh'"));
        assertThat(ids("dev")).containsExactly(0, 1, 2, 7, 9);
        assertThat(rows("SELECT status, versions_behind FROM system.clones WHERE schema_name = '%s'".formatted(schema)))
                .containsExactly(row("independent", 0L));

        run("DELETE FROM dev WHERE id = 2");
        assertRefused(window.formatted(5), DELTA_CLONE_HAS_CHANGES, "changed rows");
        run("ALTER TABLE dev EXECUTE publish", window.formatted(5));
        assertThat(ids("dev")).containsExactly(0, 7, 9);
        assertThat(ids("src")).containsExactly(0, 1, 4, 6, 7, 8, 9, 10);

        run(cloning("deep", "mode => 'replace'"));
        assertThat(ids("dev")).isEqualTo(ids("src"));
        assertThat(properties("dev")).doesNotContainKey("clone.filter").containsKey("clone.mark.filtered");
    }

    @Test
    void theFilterIsStoredAsDocumented()
            throws IOException
    {
        createSource("");
        run(where("p = 'a' OR p > 'x' AND p <= 'y' OR p IS NULL"));
        assertThat(properties("dev"))
                .containsEntry("clone.formatVersion", "3")
                .containsEntry(
                        "clone.filter",
                        """
                        {"columns":[{"column":"p","physicalName":"p","type":"string","values":["a"],\
                        "ranges":[{"above":"x","atMost":"y"}],"nulls":true}]}""");
        assertThat(value("SELECT operation_parameters['predicate'] FROM \"dev$history\""))
                .isEqualTo("(p = 'a' OR p > 'x' AND p <= 'y' OR p IS NULL)");

        editMetadata("dev", metadata -> ((ObjectNode) metadata.get("configuration")).put("clone.filter", "{\"columns\":[]}"));
        assertRefused(refresh(), DELTA_CLONE_BAD_LOG, "damaged");
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '"', textBlock =
            """
            'it''s 5%' | ' ' | p > '' AND p <> ' '
            DATE '1500-03-01' | DATE '2026-01-01' | p < DATE '2026-01-01'
            TIMESTAMP '2026-01-01 00:30:00.000001 UTC' | TIMESTAMP '2026-01-01 00:30 UTC' | p > TIMESTAMP '2026-01-01 01:30 +01:00'
            TIMESTAMP '2026-01-01 23:00:00.000000' | TIMESTAMP '2026-01-02 00:00:00.000000' | CAST(p AS date) = DATE '2026-01-01'
            DECIMAL '12345678901234567890.50' | DECIMAL '-1.00' | p > -1
            REAL '0.1' | REAL '0.2' | p <= REAL '0.1'
            true | false | p
            to_utf8('a') | to_utf8('b') | p = to_utf8('a')
            BIGINT '-5' | NULL | p IS NOT NULL
            """)
    void aRefreshTakesTheSamePartitionsOfEveryType(String inside, String outside, String condition)
    {
        run("CREATE TABLE src WITH (partitioned_by = ARRAY['p'], checkpoint_interval = 1) AS "
                + "SELECT * FROM (VALUES (1, %s), (2, %s)) t(id, p)".formatted(inside, outside));
        run(where(condition), "INSERT INTO src SELECT id + 2, p FROM src", refresh());
        assertThat(ids("dev")).containsExactly(1, 3);
        Object shown = value("SELECT operation_parameters['predicate'] FROM \"dev$history\" WHERE version = 1");
        assertThat(column("SELECT id FROM src WHERE %s ORDER BY id".formatted(shown))).containsExactly(1, 3);
    }

    @Test
    void onlyPartitionColumnsMayBeCompared()
    {
        run("CREATE TABLE src WITH (partitioned_by = ARRAY['p', 'q']) AS "
                + "SELECT * FROM (VALUES (1, 'a', 1), (2, 'a', 2), (3, 'b', 1)) t(id, p, q)");
        assertFails(where("p = 'a' AND id = 1"), DELTA_CLONE_INVALID_FILTER, "id is no partition column", "p, q");
        assertFails(where("p = 'a' OR id = 1"), DELTA_CLONE_INVALID_FILTER, "id is no partition column");
        assertFails(where("\"$file_size\" > 0"), DELTA_CLONE_INVALID_FILTER, "$file_size is no partition column");
        assertFails(where("upper(p) = 'A'"), DELTA_CLONE_INVALID_FILTER, "constants");
        assertFails(where("p = 'a' AND q = 1 OR p = 'b' AND q = 2"), DELTA_CLONE_INVALID_FILTER, "constants");
        assertFails(where("q > 0 AND q % 2 = 1"), DELTA_CLONE_INVALID_FILTER, "constants");
        assertThatThrownBy(() -> run(where("p = 'a' AND q = (SELECT max(q) FROM src)"))).hasMessageContaining("WHERE expression");
        run(where("q > 5 AND q < 3"));
        assertThat(column("SHOW TABLES")).containsExactly("src");

        run(where("p = 'a' AND q = 1"));
        assertThat(ids("dev")).containsExactly(1);
        assertFails("ALTER TABLE dev EXECUTE refresh WHERE p = 'b'", NOT_SUPPORTED, "mode => 'refresh'");
        assertFails("ALTER TABLE dev EXECUTE publish WHERE id = 1", NOT_SUPPORTED, "takes no WHERE");
    }

    @Test
    void aFilterExcludesHistory()
            throws IOException
    {
        createSource("");
        assertFails(where(", history => true", "p = 'a'"), DELTA_CLONE_INVALID_FILTER, "history => false");
        assertThat(column("SHOW TABLES")).containsExactly("src");

        run(cloning("shallow", "history => true"));
        assertRefused(where(MOVE, "p = 'a'"), DELTA_CLONE_INVALID_FILTER, "history => false");
        run(where(MOVE + ", history => false", "p = 'a'"), "INSERT INTO src VALUES (5, 'a'), (6, 'b')", refresh());
        assertThat(ids("dev")).containsExactly(1, 2, 5);
        assertRefused(cloning("shallow", "mode => 'refresh', history => true"), DELTA_CLONE_HISTORY_CONFLICT, "versions of its own");
    }

    @Test
    void theWindowOfAnAppendOnlySourceMovesWithAnOverride()
            throws IOException
    {
        createSource("");
        editMetadata("src", metadata -> ((ObjectNode) metadata.get("configuration")).put("delta.appendOnly", "true"));
        run(where("p = 'a'"));
        assertRefused(where(MOVE, "p = 'b'"), DELTA_CLONE_APPEND_ONLY, "move the filter", "append-only");

        String moving = MOVE + ", properties => MAP(ARRAY['delta.appendOnly'], ARRAY['false'])";
        run("DROP TABLE dev", where(moving, "p = 'a'"), where(moving, "p = 'b'"));
        assertThat(ids("dev")).containsExactly(3, 4);
    }

    @Test
    void theFilterFollowsARenamedColumn()
    {
        createSource(MAPPED);
        run(where("p = 'a'"), "ALTER TABLE src RENAME COLUMN p TO q", "ALTER TABLE src ADD COLUMN p varchar");
        run("INSERT INTO src VALUES (5, 'a', 'b'), (6, 'b', 'a')", refresh());
        assertThat(ids("dev")).containsExactly(1, 2, 5);

        run("ALTER TABLE dev RENAME COLUMN q TO r", "DELETE FROM dev WHERE id = 1", publish());
        assertThat(column("SELECT id FROM src WHERE r = 'a' ORDER BY id")).containsExactly(2, 5);
        assertThat(column("SELECT id FROM src WHERE r = 'b' ORDER BY id")).containsExactly(3, 4, 6);
    }

    @Test
    void theFilterFollowsAWidenedColumnAndARebuiltSource()
    {
        String create = "CREATE TABLE src WITH (partitioned_by = ARRAY['p'], %s) AS SELECT * FROM (VALUES %%s) t(id, p)".formatted(MAPPED);
        run(create.formatted("(1, 9), (2, 10)"), where(", follow => 'name'", "p > 9"));
        run("DROP TABLE src", create.formatted("(3, 9), (4, 10)"), refresh());
        assertThat(ids("dev")).containsExactly(4);

        run("ALTER TABLE src RENAME COLUMN p TO q", "ALTER TABLE src ALTER COLUMN q SET DATA TYPE bigint");
        run("INSERT INTO src VALUES (5, 10000000000), (6, 0)", refresh());
        assertThat(ids("dev")).containsExactly(4, 5);
    }

    @Test
    void aRepartitionedSourceNeedsANewFilter()
            throws IOException
    {
        createSource("");
        run(where("p = 'a'"), "DELETE FROM dev WHERE id = 1", publish());
        run("CREATE OR REPLACE TABLE src WITH (partitioned_by = ARRAY['id']) AS SELECT * FROM src", "DELETE FROM dev WHERE id = 2");
        for (String sql : List.of(publish(), merge(), rebase(), refresh().replace("')", "', true)"))) {
            assertRefused(sql, DELTA_CLONE_REPARTITIONED, "p = 'a'");
        }
        assertThat(diff()).containsExactly(row(2, "a", "delete"));
        assertRefused(where(MOVE, "id > 2"), DELTA_CLONE_HAS_CHANGES, "changed rows");
        run(where(REPLACE, "id > 2"));
        assertThat(ids("dev")).containsExactly(3, 4);

        // As strings, other values would lie above 2
        run("CREATE OR REPLACE TABLE src WITH (partitioned_by = ARRAY['id']) AS SELECT p, CAST(id AS varchar) id FROM src");
        assertRefused(refresh(), DELTA_CLONE_REPARTITIONED, "type integer");
        run(where(MOVE, "id = '2'"));
        assertThat(ids("dev")).containsExactly("2");
    }

    @Test
    void reportsShowOnlyTheClonesPartitions()
            throws IOException
    {
        createSource("row_key = ARRAY['id']");
        run("ALTER TABLE src ADD COLUMN v integer", where("p = 'a'"));
        run("UPDATE dev SET v = 1 WHERE id = 1", "INSERT INTO dev VALUES (7, 'c', 0)");
        run("UPDATE src SET v = 2 WHERE id IN (2, 3)", rebase());
        assertThat(rows("SELECT id, _change_type FROM \"dev$changes\"")).containsExactlyInAnyOrder(row(1, "update"), row(7, "insert"));
        assertRefused(merge(), DELTA_CLONE_OUTSIDE_FILTER, "WHERE NOT coalesce(p = 'a', false)");

        run("UPDATE dev SET p = 'a' WHERE id = 7", "UPDATE src SET v = 3 WHERE id IN (1, 4)");
        assertThat(rows("SELECT id, v, _side FROM \"dev$conflicts\""))
                .containsExactlyInAnyOrder(row(1, null, "base"), row(1, 1, "clone"), row(1, 3, "source"));
        run(publish("merge => true, on_conflict => 'clone'"));
        assertThat(values("src")).containsExactly(1, 2, 2, 3, 0);

        run("CALL system.revert('%s.src', %s)".formatted(schema, version("src")));
        assertThat(values("src")).containsExactly(3, 2, 2, 3);
        assertRefused(where(MOVE, "p = 'b'"), DELTA_CLONE_HAS_CHANGES, "reverted the clone's last publish");
    }

    @Test
    void aPublishChangesNoColumnForTheWorse()
            throws IOException
    {
        createSource(MAPPED);
        run("ALTER TABLE src ADD COLUMN v integer", "UPDATE src SET v = 0 WHERE id <> 4", where("p = 'a'"));
        run("ALTER TABLE dev DROP COLUMN v");
        assertRefused(publish(), DELTA_CLONE_OUTSIDE_FILTER, "dropping a column");

        run(where(REPLACE, "p = 'a'"));
        editMetadata("dev", metadata -> metadata.put(
                "schemaString",
                metadata.get("schemaString").asText().replaceFirst("(\"name\":\"v\".*?\"nullable\":)true", "$1false")));
        assertRefused(publish(), DELTA_CLONE_OUTSIDE_FILTER, "the new NOT NULL of v");

        run(where(REPLACE, "p = 'a'"), "ALTER TABLE dev ADD COLUMN w integer", "ALTER TABLE dev ALTER COLUMN v SET DATA TYPE bigint");
        run("UPDATE dev SET w = 1", publish());
        assertThat(rows("SELECT v, w FROM src ORDER BY id")).containsExactly(row(0L, 1), row(0L, 1), row(0L, null), row(null, null));

        run("ALTER TABLE dev DROP COLUMN v", "ALTER TABLE src DROP COLUMN v", "DELETE FROM dev WHERE id = 1", merge());
        assertThat(ids("src")).containsExactly(2, 3, 4);
    }

    @Test
    void aPartNeverTakesThePlaceOfTheWhole()
            throws IOException
    {
        createSource("");
        String restore = "CALL system.deep_clone(source => '%1$s.%%s', target => '%1$s.%%s', mode => '%%s')".formatted(schema);
        run(where("p = 'a'"), restore.formatted("dev", "child", "create"), restore.formatted("src", "backup", "create"));
        assertRefused(restore.formatted("dev", "src", "replace"), DELTA_CLONE_MARKED, "filtered clone");
        assertRefused(restore.formatted("child", "src", "replace"), DELTA_CLONE_MARKED, "filtered clone");
        assertRefused(restore.formatted("dev", "src", "refresh"), DELTA_CLONE_MARKED, "filtered clone");
        String part = "ALTER TABLE %s EXECUTE deep_clone(target => 'src', mode => '%s') WHERE p = 'a'";
        assertRefused(part.formatted("src", "replace"), DELTA_CLONE_INVALID_FILTER, "Can't restore a part");
        assertRefused(part.formatted("backup", "replace"), DELTA_CLONE_INVALID_FILTER, "Can't restore a part");
        assertRefused(part.formatted("backup", "refresh"), DELTA_CLONE_INVALID_FILTER, "Can't restore a part");

        // Were it put back behind a move, the clone would seem to have deleted partition b
        String back = restore.formatted("dev", "dev", "replace").replace(")", ", version => %s)");
        run(where(MOVE, "p <= 'b'"));
        assertRefused(back.formatted(0), DELTA_CLONE_INVALID_FILTER, "other partitions");
        assertRefused(restore.formatted("child", "dev", "replace"), DELTA_CLONE_INVALID_FILTER, "other partitions");
        assertRefused("CALL system.revert('%s.dev', 1)".formatted(schema), DELTA_CLONE_REVERT_CONFLICT, "new base");
        run(restore.formatted("dev", "child", "refresh"), "DELETE FROM dev", restore.formatted("child", "dev", "replace"));
        assertThat(ids("dev")).containsExactly(1, 2, 3, 4);
        run("DELETE FROM dev", back.formatted(1), "INSERT INTO src VALUES (5, 'c')", merge(), refresh());
        assertThat(ids("dev")).containsExactly(1, 2, 3, 4);
        assertThat(ids("src")).containsExactly(1, 2, 3, 4, 5);
    }

    @Test
    void aFilterThatAnotherEngineHasPutBackIsNotPublished()
            throws IOException
    {
        createSource("");
        run(where("p <= 'b'"));
        String first = "{\"metaData\":%s}".formatted(actions("dev", "metaData").getLast());
        run(where(MOVE, "p = 'a'"), "DELETE FROM dev WHERE id = 1", publish());
        commit("dev", first, "{\"add\":%s}".formatted(actions("dev", "add").stream()
                .filter(add -> add.get("partitionValues").get("p").asText().equals("b"))
                .findFirst()
                .orElseThrow()));
        assertRefused(merge(), DELTA_CLONE_PUBLISH_CONFLICT, "other partitions");
    }

    @Test
    void aClonedSchemaKeepsTheFilter()
    {
        createSource("");
        String env = schema + "_env";
        String table = env + ".src";
        String refresh = "CALL system.clone_schema(source => '%s', target => '%s', mode => 'refresh'%%s)".formatted(schema, env);
        String publish = "CALL system.publish_schema(clone => '%s', prune => true)".formatted(env);
        run(refresh.formatted(""), "ALTER TABLE src EXECUTE shallow_clone(target => '%s'%s) WHERE p = 'a'".formatted(table, MOVE));
        run("INSERT INTO src VALUES (5, 'a'), (6, 'b')", refresh.formatted(""));
        assertThat(ids(table)).containsExactly(1, 2, 5);

        run("DELETE FROM %s WHERE id = 1".formatted(table), "INSERT INTO src VALUES (7, 'a'), (8, 'b')");
        run(refresh.formatted(", merge => true"));
        assertThat(ids(table)).containsExactly(2, 5, 7);
        run("DELETE FROM src WHERE id = 3");
        assertThat(rows("SELECT action, rows_added, rows_removed FROM TABLE(system.diff_schema('%s'))".formatted(env)))
                .containsExactly(row("publish", 0L, 1L));
        String plan = "SELECT plan_id FROM TABLE(system.diff_schema(clone => '%s', prune => true))".formatted(env);
        Object outdated = value(plan);
        run("ALTER TABLE src EXECUTE optimize WHERE p = 'a'");
        Object reviewed = value(plan);
        assertThat(reviewed).isNotEqualTo(outdated);
        run("UPDATE src SET id = 8 WHERE id = 8", publish.replace(")", ", expected_plan => '%s')".formatted(reviewed)));
        assertThat(ids("src")).containsExactly(2, 4, 5, 6, 7, 8);

        // With the source as its base has it, only the mark stands in the way
        run(refresh.formatted(""), "CREATE OR REPLACE TABLE %1$s AS SELECT * FROM %1$s".formatted(table));
        assertFails(publish, DELTA_CLONE_PUBLISH_CONFLICT, "filtered clone");
        run("DROP TABLE " + table);
        assertFails(publish, DELTA_CLONE_PUBLISH_CONFLICT, "filtered clone");
        run("CREATE VIEW %s SECURITY INVOKER AS SELECT 1 id".formatted(table));
        assertFails(publish, DELTA_CLONE_PUBLISH_CONFLICT, "filtered clone");
        assertThat(ids("src")).containsExactly(2, 4, 5, 6, 7, 8);
    }

    private static String where(String condition)
    {
        return where("", condition);
    }

    private static String where(String arguments, String condition)
    {
        return "ALTER TABLE src EXECUTE shallow_clone(target => 'dev'%s) WHERE %s".formatted(arguments, condition);
    }
}
