package io.deltaclone.interop;

import io.deltaclone.testing.Lake;
import io.deltaclone.testing.Sampled;
import io.trino.Session;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;

import java.util.List;
import java.util.stream.Stream;

import static io.deltaclone.interop.Rows.row;
import static org.assertj.core.api.Assertions.assertThat;

@Sampled(oneIn = 4)
final class TestClonesBesidePeers
{
    private final Lake lake = Lake.shared();
    private final Session session = lake.newSchema();
    private final String schema = session.getSchema().orElseThrow();
    private final String source = lake.newLocation() + "/with space";

    @BeforeAll
    static void startSpark()
    {
        Spark.shared();
    }

    @Test
    void peersReadEveryKindOfClone()
    {
        createInSpark("'delta.enableDeletionVectors' = true, 'delta.enableRowTracking' = true, 'delta.checkpointPolicy' = 'v2'");
        spark("DELETE FROM %s WHERE id % 2 = 0");
        List<List<Object>> expected = Spark.shared().read(source);
        here("CALL system.shallow_clone('$.src', '$.shallow')", "CALL system.deep_clone('$.shallow', '$.deep')");

        assertThat(expected).hasSize(4);
        for (String clone : List.of("shallow", "deep")) {
            assertThat(Rows.of(lake.execute(session, "SELECT * FROM " + clone))).containsExactlyInAnyOrderElementsOf(expected);
            assertThat(Spark.shared().read(location(clone))).containsExactlyInAnyOrderElementsOf(expected);
            assertThat(Spark.shared().sql("SELECT count(DISTINCT _metadata.row_id) FROM " + Spark.table(location(clone)))).containsExactly(row(4));
        }
    }

    @Test
    void deltaRsReadsClonesAndPyarrowReadsLinks()
    {
        createInSpark("'delta.enableDeletionVectors' = true");
        spark("DELETE FROM %s WHERE id = 1");
        here("CALL system.shallow_clone('$.src', '$.shallow')", "CALL system.deep_clone('$.src', '$.deep')");
        for (String clone : List.of("shallow", "deep")) {
            assertThat(DeltaRs.shared().sql(location(clone), "SELECT id, p FROM t")).containsExactlyInAnyOrderElementsOf(Spark.shared().read(source));
        }

        here("CREATE TABLE plain WITH (partitioned_by = ARRAY['p']) AS SELECT * FROM src");
        for (String link : List.of("symbolic", "hard")) {
            here("CALL system.shallow_clone(source => '$.plain', target => '$.%1$s', link => '%1$s')".formatted(link));
            assertThat(DeltaRs.shared().readWithPyarrow(location(link))).containsExactlyInAnyOrderElementsOf(Spark.shared().read(source));
        }
    }

    @Test
    void maintenanceGetsAheadOfSparksVacuum()
    {
        createInSpark("'delta.deletedFileRetentionDuration' = 'interval 0 hours'");
        List<List<Object>> expected = Spark.shared().read(source);
        String sparkClone = lake.newLocation();
        Spark.shared().sql("CREATE TABLE %s SHALLOW CLONE %s".formatted(Spark.table(sparkClone), Spark.table(source)));
        here("CALL system.shallow_clone('$.src', '$.ours')", "CALL system.register_table('$', 'theirs', '%s')".formatted(sparkClone));

        spark("INSERT OVERWRITE %s VALUES (9, 'new')");
        assertThat(states()).containsExactly("at_risk", "at_risk");
        here("CALL system.maintain_clones('$')", "CALL system.shallow_clone(source => '$.src', target => '$.late', version => 0)");
        spark("VACUUM %s");

        assertThat(states()).containsExactly("broken", "independent", "independent");
        for (String clone : List.of("ours", "theirs")) {
            assertThat(Spark.shared().read(location(clone))).containsExactlyInAnyOrderElementsOf(expected);
        }
    }

    @Test
    void sparkFollowsRefreshRestoreAndOurVacuum()
    {
        createInSpark("'delta.enableDeletionVectors' = true, 'delta.enableChangeDataFeed' = true, 'delta.enableInCommitTimestamps' = true, 'delta.checkpointInterval' = 2");
        here("CALL system.shallow_clone('$.src', '$.dev')", "CALL system.deep_clone('$.src', '$.backup')");
        spark("DELETE FROM %s WHERE id = 1");
        here("INSERT INTO src VALUES (9, 'a b')", "CALL system.refresh_clone('$.dev')");
        assertThat(Spark.shared().read(location("dev"))).containsExactlyInAnyOrderElementsOf(Spark.shared().read(source));
        assertThat(Spark.shared().sql("SELECT id FROM table_changes('%s', 1) GROUP BY id HAVING sum(IF(_change_type = 'insert', 1, -1)) <> 0".formatted(Spark.table(location("dev")))))
                .containsExactlyInAnyOrder(row(1), row(9));

        here("CALL system.deep_clone(source => '$.backup', target => '$.src', mode => 'replace')", "ALTER TABLE dev EXECUTE detach");
        lake.execute(Session.builder(session).setCatalogSessionProperty(Lake.CATALOG, "vacuum_min_retention", "0s").build(), "CALL system.vacuum('%s', 'src', '0s')".formatted(schema));
        spark("INSERT INTO %s VALUES (10, 'x+y')");
        assertThat(Spark.shared().read(source)).hasSize(9).containsAll(Spark.shared().read(location("backup")));
        assertThat(Spark.shared().read(location("dev"))).hasSize(8);
    }

    private void createInSpark(String properties)
    {
        Spark.shared().sql("CREATE TABLE %s USING delta PARTITIONED BY (p) TBLPROPERTIES (%s) AS SELECT /*+ COALESCE(1) */ CAST(id AS int) id, array('a b', '100%%', 'x+y', 'é')[CAST(id / 2 AS int)] p FROM range(8)"
                .formatted(Spark.table(source), properties));
        here("CALL system.register_table('$', 'src', '%s')".formatted(source));
    }

    private List<Object> states()
    {
        return lake.rows(session, "SELECT status FROM system.clones WHERE schema_name = '%s' ORDER BY table_name".formatted(schema)).stream().map(List::getFirst).toList();
    }

    private void spark(String template)
    {
        Spark.shared().sql(template.replace("%s", Spark.table(source)));
    }

    private void here(String... statements)
    {
        Stream.of(statements).forEach(statement -> lake.execute(session, statement.replace("$", schema)));
    }

    private String location(String table)
    {
        return lake.location(session, table);
    }
}
