package io.deltaclone.trino.types;

import io.deltaclone.testing.Lake;
import io.deltaclone.testing.SharedLakeTest;
import io.trino.Session;
import io.trino.spi.type.Type;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

import java.util.List;
import java.util.Map;
import java.util.stream.Stream;

import static io.trino.spi.StandardErrorCode.NOT_SUPPORTED;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

/**
 * Two catalogs on one metastore: one changes the tables under the compatible types, and the other shows what is stored.
 */
final class TestCompatibleTypes
        extends SharedLakeTest
{
    private static final String CATALOG = "compatible_types";
    private static final String ROWS =
            """
            SELECT id, ts, CAST(ROW(ts, id) AS row(ts timestamp(6) with time zone, n integer)) pair, ARRAY[ts] list,
                MAP(ARRAY[coalesce(ts, from_unixtime(0))], ARRAY[CAST(ts AS variant)]) by_time,
                CAST(CAST(ROW(DATE '2026-01-02') AS row(day date)) AS variant) v, ts part
            FROM (VALUES
                (1, TIMESTAMP '2026-01-01 10:00:00.123499 UTC'),
                (2, TIMESTAMP '2026-01-01 10:00:00.123500 UTC'),
                (3, TIMESTAMP '1960-01-01 10:00:00.999999 UTC'),
                (4, NULL)) t(id, ts)""";

    private final Session compatible = Session.builder(session).setCatalog(CATALOG).build();

    @BeforeAll
    static void addCatalog()
    {
        Lake.shared().addCatalog(CATALOG, Map.of(
                "delta.clone.type-mapping", "compatible",
                "hive.metastore.catalog.dir", Lake.shared().folder().resolve(Lake.CATALOG).toString()));
    }

    @Test
    void showsTheTypesOfTrinosOwnConnector()
    {
        run("CREATE TABLE t WITH (partitioned_by = ARRAY['part']) AS " + ROWS);
        List<String> types = List.of(
                "integer",
                "timestamp(3) with time zone",
                "row(\"ts\" timestamp(3) with time zone, \"n\" integer)",
                "array(timestamp(3) with time zone)",
                "map(timestamp(3) with time zone, json)",
                "json",
                "timestamp(3) with time zone");
        assertThat(lake.execute(compatible, "TABLE t").getTypes()).map(Type::getDisplayName).isEqualTo(types);
        assertThat(lake.execute(compatible, "SELECT * FROM TABLE(system.table_changes('%s', 't'))".formatted(schema)).getTypes())
                .map(Type::getDisplayName).startsWith(types.toArray(String[]::new));
        assertThat(shown("SELECT data_type FROM information_schema.columns WHERE table_schema = '%s'".formatted(schema)))
                .containsExactlyInAnyOrderElementsOf(types);

        List<Object> rounded = column("SELECT CAST(ts AS timestamp(3) with time zone) FROM t ORDER BY id");
        for (String value : List.of("ts", "pair.ts", "list[1]", "part")) {
            assertThat(shown("SELECT %s FROM t ORDER BY id".formatted(value))).isEqualTo(rounded);
        }
        assertThat(shown("SELECT partition.part FROM \"t$partitions\"")).containsExactlyInAnyOrderElementsOf(rounded);
        assertThat(shown("SELECT DISTINCT json_format(v) FROM t")).containsExactly("{\"day\":\"2026-01-02\"}");
        assertThatThrownBy(() -> shown("SELECT \"$stored_values\".ts FROM t")).hasMessageContaining("only serves ALTER TABLE EXECUTE");
    }

    @Test
    void conditionsGoByTheShownValue()
    {
        run("CREATE TABLE t WITH (partitioned_by = ARRAY['part']) AS " + ROWS);
        String time = "TIMESTAMP '2026-01-01 10:00:00.124 UTC'";
        Map<String, List<Object>> matches = Map.of(
                "%s = " + time, List.of(2),
                "%s < " + time, List.of(1, 3),
                "%s > " + time + " - INTERVAL '0.001' SECOND", List.of(2),
                "%s <= TIMESTAMP '1960-01-01 10:00:00.999 UTC' OR %1$s IS NULL", List.of(4),
                "millisecond(%s) = 0", List.of(3),
                "%s IN (SELECT ts FROM t WHERE id = 2)", List.of(2));
        matches.forEach((condition, ids) -> Stream.of("ts", "part").forEach(column ->
                assertThat(shown("SELECT id FROM t WHERE %s ORDER BY id".formatted(condition.formatted(column))))
                        .as(condition, column)
                        .isEqualTo(ids)));
        lake.execute(compatible, "DELETE FROM t WHERE part = " + time);
        assertThat(column("SELECT id FROM t ORDER BY id")).containsExactly(1, 3, 4);
    }

    @ParameterizedTest
    @ValueSource(strings = {
            "change_data_feed_enabled = true",
            "partitioned_by = ARRAY['part'], deletion_vectors_enabled = true, column_mapping_mode = 'id'",
    })
    void valuesThatAreCarriedAlongStayAsStored(String properties)
    {
        run("CREATE TABLE t WITH (%s) AS %s".formatted(properties, ROWS), "INSERT INTO t " + ROWS);
        String stored = "SELECT ts, pair.ts, list, by_time, v, part FROM t";
        List<List<Object>> before = rows(stored);
        for (String statement : List.of(
                "ALTER TABLE t EXECUTE optimize",
                "UPDATE t SET id = id + 10, pair = ROW(pair.ts, 7), v = v WHERE id <> 2",
                """
                MERGE INTO t USING (VALUES 2, 11) s(id) ON t.id = s.id
                WHEN MATCHED AND s.id = 0 THEN UPDATE SET ts = NULL, v = NULL
                WHEN MATCHED THEN UPDATE SET id = -s.id""")) {
            Object version = value("SELECT max(version) FROM \"t$history\"");
            lake.execute(compatible, statement);
            assertThat(value("SELECT max(version) FROM \"t$history\"")).isNotEqualTo(version);
            assertThat(rows(stored)).as(statement).containsExactlyInAnyOrderElementsOf(before);
        }

        lake.execute(compatible, "UPDATE t SET ts = ts + INTERVAL '1' SECOND, v = JSON '[1]', list = NULL WHERE id = -11");
        assertThat(rows("SELECT DISTINCT CAST(ts AS varchar), CAST(pair.ts AS varchar), json_format(CAST(v AS json)), list "
                + "FROM t WHERE id = -11"))
                .containsExactly(row("2026-01-01 10:00:01.123000 UTC", "2026-01-01 10:00:00.123499 UTC", "[1]", null));
    }

    @Test
    void clonesKeepWhatIsStored()
    {
        run("CREATE TABLE t WITH (partitioned_by = ARRAY['part']) AS SELECT v, ts, part FROM (%s)".formatted(ROWS));
        lake.execute(compatible, "ALTER TABLE t EXECUTE deep_clone(target => '%s.c')".formatted(schema));
        assertThat(rows("TABLE c")).containsExactlyInAnyOrderElementsOf(rows("TABLE t"));
    }

    @Test
    void filtersMergesAndPurgesKeepWhatIsStored()
    {
        run("CREATE TABLE t WITH (partitioned_by = ARRAY['part'], deletion_vectors_enabled = true) AS "
                + "SELECT id + more id, ts, pair, list, part FROM (%s), UNNEST(ARRAY[0, 10, 20]) u(more)".formatted(ROWS));
        String stored = "SELECT DISTINCT ts, pair.ts, list, part FROM ";
        List<List<Object>> before = rows(stored + "t");
        lake.execute(compatible, "ALTER TABLE t EXECUTE shallow_clone(target => '%s.some') ".formatted(schema)
                + "WHERE part = TIMESTAMP '2026-01-01 10:00:00.124 UTC'");
        assertThat(column("SELECT id FROM some")).containsExactlyInAnyOrder(2, 12, 22);

        lake.execute(compatible, "UPDATE some SET id = -id WHERE id = 2");
        assertThat(shown("SELECT CAST(ts AS varchar) FROM \"some$diff\"")).hasSize(2).containsOnly("2026-01-01 10:00:00.123500 UTC");
        lake.execute(compatible, "DELETE FROM t WHERE id > 20");
        lake.execute(compatible, "CALL system.publish_clone(clone => '%s.some', merge => true)".formatted(schema));
        lake.execute(compatible, "ALTER TABLE t EXECUTE purge(on_clones => 'keep')");
        assertThat(column("SELECT id FROM t")).containsExactlyInAnyOrder(1, -2, 3, 4, 11, 12, 13, 14);
        assertThat(rows(stored + "t")).containsExactlyInAnyOrderElementsOf(before);
    }

    @Test
    void mapWhoseKeysRoundToOneIsNeverWrittenRounded()
    {
        run(
                """
                CREATE TABLE t AS SELECT 1 id,
                    MAP(ARRAY[TIMESTAMP '2026-01-01 10:00:00.123100 UTC', TIMESTAMP '2026-01-01 10:00:00.123200 UTC'], ARRAY[1, 2]) m""");
        List<Object> before = column("SELECT m FROM t");
        for (String statement : List.of("UPDATE t SET id = 2", "INSERT INTO t TABLE t")) {
            assertThatThrownBy(() -> lake.execute(compatible, statement)).hasMessageContaining("two keys");
        }
        assertThat(column("SELECT m FROM t")).isEqualTo(before);
    }

    @Test
    void defaultWithMicrosecondsIsRounded()
    {
        run("CREATE TABLE t (id integer, ts timestamp(6) with time zone DEFAULT TIMESTAMP '2026-01-01 10:00:00.123456 UTC')");
        lake.execute(compatible, "INSERT INTO t (id) VALUES 1");
        assertThat(value("SELECT CAST(ts AS varchar) FROM t")).isEqualTo("2026-01-01 10:00:00.123000 UTC");
    }

    @Test
    void jsonIsStoredAsVariant()
    {
        String json = "{\"a\":[1,2.50,true,null,\"x\"],\"b\":{\"c\":12345678901234567890123}}";
        lake.execute(compatible, "CREATE TABLE t AS SELECT 1 id, JSON '%s' v, TIMESTAMP '2026-01-01 10:00:00 UTC' ts".formatted(json));
        lake.execute(compatible, "ALTER TABLE t ADD COLUMN more array(json)");
        lake.execute(compatible, "INSERT INTO t (more, id) VALUES (ARRAY[JSON '1'], 2)");
        lake.execute(compatible, "MERGE INTO t USING (VALUES 3) s(id) ON false "
                + "WHEN NOT MATCHED THEN INSERT (id, v) VALUES (3, JSON 'null')");
        lake.execute(compatible, "ANALYZE t");
        assertThat(lake.execute(session, "TABLE t").getTypes()).map(Type::getDisplayName)
                .containsExactly("integer", "variant", "timestamp(6) with time zone", "array(variant)");
        assertThat(column("SELECT json_format(CAST(coalesce(v, more[1]) AS json)) FROM t WHERE id < 3 ORDER BY id"))
                .containsExactly(json, "1");
        assertThat(shown("SELECT json_format(v) FROM t WHERE id = 3")).containsExactly("null");
        assertFails("CREATE TABLE u (v json)", NOT_SUPPORTED, "Unsupported type");
    }

    private List<Object> shown(String sql)
    {
        return lake.execute(compatible, sql).getOnlyColumn().toList();
    }
}
