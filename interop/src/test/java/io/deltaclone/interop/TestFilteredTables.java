package io.deltaclone.interop;

import io.deltaclone.testing.Lake;
import org.junit.jupiter.api.Test;

import java.util.List;

import static io.deltaclone.interop.Rows.row;
import static io.deltaclone.testing.Statements.REPLACE;
import static io.deltaclone.testing.Statements.deep;
import static io.deltaclone.testing.Statements.publish;
import static io.deltaclone.testing.Statements.refresh;
import static io.deltaclone.testing.Statements.register;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

/**
 * Filtered clones beside Spark and release 0.1.0.
 */
final class TestFilteredTables
        extends UpgradeTest
{
    @Test
    void sparkReadsAndWritesAFilteredClone()
    {
        String source = Lake.shared().newLocation();
        inSpark(source,
                """
                CREATE TABLE @ USING delta PARTITIONED BY (day) TBLPROPERTIES (delta.enableDeletionVectors = true,
                delta.columnMapping.mode = 'name') AS SELECT * FROM VALUES (1, DATE '2026-03-01'), (2, DATE '2026-03-02'),
                (3, DATE '2026-03-02'), (4, DATE '2026-03-03'), (5, NULL) t(id, day)""");
        String window = "ALTER TABLE src EXECUTE shallow_clone(target => 'c', mode => 'refresh') WHERE day %s DATE '2026-03-02'";
        current.run(register("src", source), window.formatted("<="), "DELETE FROM src WHERE id = 3", window.formatted(">="));
        String clone = current.location("c");
        assertThat(inSpark(clone, "SELECT id FROM @")).containsExactlyInAnyOrder(row(2), row(4));

        inSpark(clone, "INSERT INTO @ VALUES (6, DATE '2026-03-04')");
        current.run("DELETE FROM c WHERE id = 2", "DELETE FROM src WHERE id = 1", publish("c"));
        assertThat(inSpark(source, "SELECT id FROM @")).containsExactlyInAnyOrder(row(4), row(5), row(6));
    }

    @Test
    void theFirstReleaseRefusesWhatItWouldMisread()
    {
        current.run(
                "CREATE TABLE src WITH (partitioned_by = ARRAY['p']) AS SELECT id, id p FROM UNNEST(ARRAY[1, 2]) t(id)",
                "ALTER TABLE src EXECUTE deep_clone(target => 'c') WHERE p = 1",
                "INSERT INTO c VALUES (3, 1)",
                publish("c"));
        for (String sql : List.of(refresh("c"), publish("c"), deep("c", "src", REPLACE))) {
            assertThatThrownBy(() -> old.run(sql)).hasMessageContaining("Upgrade the plugin");
        }
        assertThat(old.ids("c")).containsExactly(1, 3);
        assertThat(old.ids("src")).containsExactly(1, 2, 3);
    }

    private static List<List<Object>> inSpark(String location, String template)
    {
        return Spark.shared().sql(template.replace("@", Spark.table(location)));
    }
}
