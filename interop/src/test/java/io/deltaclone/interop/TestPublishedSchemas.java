package io.deltaclone.interop;

import io.deltaclone.testing.SharedLakeTest;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

import java.util.List;

import static org.assertj.core.api.Assertions.assertThat;

/**
 * Spark reads the tables that the publish of a schema, and its revert, have written.
 */
@Tag("slow")
final class TestPublishedSchemas
        extends SharedLakeTest
{
    private static final String MAPPED = "WITH (column_mapping_mode = 'name', partitioned_by = ARRAY['p'])";

    @Test
    void sparkReadsReplacedCreatedAndRevertedTables()
    {
        String dev = "dev_" + schema;
        List<String> replaced = List.of("gains_mapping", "loses_mapping", "remapped");
        run("CREATE TABLE gains_mapping AS SELECT 1 id, 'old' p",
                "CREATE TABLE loses_mapping %s AS SELECT 1 id, 'old' p".formatted(MAPPED),
                "CREATE TABLE remapped %s AS SELECT 1 id, 'old' p".formatted(MAPPED),
                "CALL system.clone_schema('%s', '%s')".formatted(schema, dev));
        for (String table : replaced) {
            run("DROP TABLE %s.%s".formatted(dev, table),
                    "CREATE TABLE %s.%s %s AS SELECT 'two' id, 2.5e0 price, 'a b' p"
                            .formatted(dev, table, table.equals("loses_mapping") ? "" : MAPPED));
        }
        run("CREATE TABLE %s.created WITH (deletion_vectors_enabled = true) AS SELECT * FROM (VALUES 3, 4) t(id)".formatted(dev),
                "DELETE FROM %s.created WHERE id = 4".formatted(dev));

        String query = lake.runner().executeWithPlan(session, "CALL system.publish_schema('%s')".formatted(dev)).queryId().toString();
        run("DROP SCHEMA %s CASCADE".formatted(dev));
        replaced.forEach(table -> assertThat(inSpark("SELECT * FROM @", table)).as(table).containsExactly(Rows.row("two", 2.5, "a b")));
        assertThat(inSpark("SELECT * FROM @", "created")).containsExactly(Rows.row(3));

        run("CALL system.revert(target => '%s', query_id => '%s')".formatted(schema, query));
        replaced.forEach(table -> assertThat(inSpark("SELECT * FROM @", table)).as(table).containsExactly(Rows.row(1, "old")));
        inSpark("INSERT INTO @ VALUES (5, 'spark')", "gains_mapping");
        assertThat(rows("SELECT * FROM gains_mapping")).containsExactlyInAnyOrder(row(1, "old"), row(5, "spark"));
    }

    private List<List<Object>> inSpark(String template, String table)
    {
        return Spark.shared().sql(template.replace("@", Spark.table(lake.location(session, table))));
    }
}
