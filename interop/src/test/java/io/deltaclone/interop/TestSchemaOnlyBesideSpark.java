package io.deltaclone.interop;

import io.deltaclone.testing.Lake;
import io.deltaclone.testing.Sampled;
import io.trino.Session;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

import java.util.List;
import java.util.stream.Stream;

import static io.deltaclone.interop.Rows.row;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

/**
 * Spark reads and writes clones that have taken in their source's schema beside a column of their own.
 */
final class TestSchemaOnlyBesideSpark
{
    private static final String SCHEMA_ONLY = "CALL system.refresh_clone(clone => '@.dev', schema_only => true)";
    private static final String ALL = "SELECT id, w, ours, theirs FROM @";

    private final Lake lake = Lake.shared();
    private final Session session = lake.newSchema();
    private final String source = lake.newLocation();

    @ParameterizedTest
    @ValueSource(strings = {"id", "name"})
    @Tag("slow")
    void aDeltaCloneIsWrittenBySparkAndPublished(String mapping)
    {
        here("CREATE TABLE src WITH (location = '%s', column_mapping_mode = '%s') AS SELECT 1 id, 10 v".formatted(source, mapping),
                "CALL system.shallow_clone('@.src', '@.dev')",
                "ALTER TABLE dev ADD COLUMN ours integer",
                "INSERT INTO dev VALUES (2, 20, 200)",
                "ALTER TABLE src ALTER COLUMN id SET DATA TYPE bigint");
        String clone = lake.location(session, "dev");
        inSpark(source, "ALTER TABLE @ RENAME COLUMN v TO w");
        inSpark(source, "ALTER TABLE @ ADD COLUMN theirs int");
        inSpark(source, "ALTER TABLE @ ADD CONSTRAINT small CHECK (id <> 2)");
        inSpark(source, "INSERT INTO @ VALUES (3, 30, 300)");
        assertThatThrownBy(() -> here(SCHEMA_ONLY)).hasMessageContaining("constraint small");

        here("UPDATE dev SET id = 5 WHERE id = 2", SCHEMA_ONLY);
        inSpark(clone, "INSERT INTO @ (id, ours, theirs) VALUES (4, 41, 42)");
        assertThat(inSpark(clone, ALL)).containsExactlyInAnyOrder(row(1, 10, null, null), row(5, 20, 200, null), row(4, null, 41, 42));

        here("CALL system.publish_clone('@.dev', true)", "CALL system.refresh_clone('@.dev')");
        for (String table : List.of(source, clone)) {
            assertThat(inSpark(table, ALL))
                    .containsExactlyInAnyOrder(row(1, 10, null, null), row(5, 20, 200, null), row(4, null, 41, 42), row(3, 30, null, 300));
        }
    }

    @ParameterizedTest
    @ValueSource(strings = {"delta", "iceberg"})
    @Sampled(oneIn = 2)
    void sparkReadsClonesOfAnIcebergTable(String format)
    {
        Session iceberg = lake.inIceberg(session);
        String dev = format.equals("delta") ? "dev" : "iceberg.@.dev";
        here("CREATE TABLE iceberg.@.src WITH (location = '%s') AS SELECT 1 id, 10 v".formatted(source),
                "CALL system.shallow_clone(source => '@.src', target => 'dev', format => '%s')".formatted(format),
                "ALTER TABLE %s ADD COLUMN ours integer".formatted(dev),
                "INSERT INTO %s VALUES (2, 20, 200)".formatted(dev),
                "ALTER TABLE iceberg.@.src ALTER COLUMN id SET DATA TYPE bigint",
                "ALTER TABLE iceberg.@.src RENAME COLUMN v TO w",
                "ALTER TABLE iceberg.@.src ADD COLUMN theirs integer",
                "INSERT INTO iceberg.@.src VALUES (3, 30, 300)",
                SCHEMA_ONLY,
                "INSERT INTO %s (id, ours, theirs) VALUES (4, 41, 42)".formatted(dev));

        Spark spark = Spark.shared();
        String metadataFile = "SELECT max_by(file, timestamp) FROM \"dev$metadata_log_entries\"";
        String table = format.equals("delta")
                ? Spark.table(lake.location(session, "dev"))
                : spark.icebergTable(lake.value(iceberg, metadataFile));
        assertThat(spark.sql(ALL.replace("@", table)))
                .containsExactlyInAnyOrder(row(1, 10, null, null), row(2, 20, 200, null), row(4, null, 41, 42));
    }

    private static List<List<Object>> inSpark(String location, String template)
    {
        return Spark.shared().sql(template.replace("@", Spark.table(location)));
    }

    private void here(String... statements)
    {
        Stream.of(statements).forEach(statement -> lake.execute(session, statement.replace("@", session.getSchema().orElseThrow())));
    }
}
