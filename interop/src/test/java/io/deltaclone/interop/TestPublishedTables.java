package io.deltaclone.interop;

import io.deltaclone.testing.Lake;
import io.deltaclone.testing.Sampled;
import io.trino.Session;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

import java.util.List;
import java.util.stream.Stream;

import static io.deltaclone.interop.Rows.row;
import static org.assertj.core.api.Assertions.assertThat;

final class TestPublishedTables
{
    private final Lake lake = Lake.shared();
    private final Session session = lake.newSchema();
    private final String source = lake.newLocation();

    @BeforeAll
    static void startSpark()
    {
        Spark.shared();
    }

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    @Sampled(oneIn = 2)
    void sparkReadsThePublishedSourceAndItsFeed(boolean vectors)
    {
        spark(
                """
                CREATE TABLE @ (id int, p string) USING delta PARTITIONED BY (p)
                TBLPROPERTIES ('delta.enableDeletionVectors' = %s, 'delta.enableChangeDataFeed' = true, 'delta.enableRowTracking' = true, 'delta.columnMapping.mode' = 'name')""".formatted(vectors));
        spark("INSERT INTO @ SELECT /*+ COALESCE(1) */ * FROM VALUES (1, 'a b'), (2, 'a b'), (3, '5%'), (4, '5%')");
        here("CALL system.register_table('@', 'src', '%s')".formatted(source), "CALL system.shallow_clone('@.src', '@.dev')");
        here("DELETE FROM dev WHERE id = 1", "INSERT INTO dev VALUES (5, 'c')", "CALL system.publish_clone('@.dev')");

        Spark.shared().sql("UPDATE %s SET id = 30 WHERE id = 3".formatted(Spark.table(lake.location(session, "dev"))));
        spark("INSERT INTO @ VALUES (6, 'c')");
        here("ALTER TABLE dev ADD COLUMN v integer", "INSERT INTO dev VALUES (7, 'c', 70)", "CALL system.publish_clone('@.dev', true)");

        assertThat(spark("SELECT * FROM @")).containsExactlyInAnyOrder(row(2, "a b", null), row(30, "5%", null), row(4, "5%", null), row(5, "c", null), row(6, "c", null), row(7, "c", 70));
        assertThat(spark("SELECT _commit_version, _change_type, id, p FROM table_changes('@', 2)")).containsExactlyInAnyOrder(
                row(2, "delete", 1, "a b"),
                row(2, "insert", 5, "c"),
                row(3, "insert", 6, "c"),
                row(4, "delete", 3, "5%"),
                row(4, "insert", 30, "5%"),
                row(4, "insert", 7, "c"));

        here("ALTER TABLE dev RENAME COLUMN v TO w", "UPDATE dev SET w = 71 WHERE id = 7", "CALL system.publish_clone('@.dev', true)", "DROP TABLE dev");
        assertThat(spark("SELECT _change_type, w FROM table_changes('@', 5)")).containsExactlyInAnyOrder(row("delete", 70), row("insert", 71));
        spark("INSERT INTO @ VALUES (8, 'c', 80)");
        assertThat(spark("SELECT count(DISTINCT _metadata.row_id) FROM @")).containsExactly(row(7));
    }

    private List<List<Object>> spark(String template)
    {
        return Spark.shared().sql(template.replace("@", Spark.table(source)));
    }

    private void here(String... statements)
    {
        Stream.of(statements).forEach(statement -> lake.execute(session, statement.replace("@", session.getSchema().orElseThrow())));
    }
}
