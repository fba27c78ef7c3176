package io.deltaclone.interop;

import io.deltaclone.testing.Lake;
import io.deltaclone.testing.Sampled;
import io.trino.Session;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

import java.util.List;
import java.util.stream.Stream;

import static io.deltaclone.interop.Rows.row;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

/**
 * Other engines change a source or its clone, and read the rows and the change feed that merges and reverts leave.
 */
final class TestMergedTables
{
    private static final String PUBLISH = "CALL system.publish_clone(clone => '@.dev', merge => true)";
    private static final String REFRESH = "CALL system.refresh_clone(clone => '@.dev', merge => true)";

    private final Lake lake = Lake.shared();
    private final Session session = lake.newSchema();
    private final String source = lake.newLocation();

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    @Sampled(oneIn = 2)
    void sparkReadsMergesAcrossItsCompaction(boolean vectors)
    {
        inSpark(source,
                """
                CREATE TABLE @ (id int, p string) USING delta PARTITIONED BY (p) TBLPROPERTIES (delta.enableDeletionVectors = %s,
                delta.enableChangeDataFeed = true, delta.enableRowTracking = true,
                delta.columnMapping.mode = 'name')""".formatted(vectors));
        here("CALL system.register_table('@', 'src', '%s')".formatted(source),
                "INSERT INTO src VALUES (1, 'a b'), (2, 'a b'), (3, '5%')",
                "INSERT INTO src VALUES (2, 'a b'), (4, 'a b')",
                "CALL system.shallow_clone('@.src', '@.dev')",
                "UPDATE dev SET id = 10 WHERE id = 1",
                "ALTER TABLE dev ADD COLUMN ours integer",
                "INSERT INTO dev VALUES (5, '5%', 50)",
                "ALTER TABLE src ADD COLUMN theirs varchar",
                "UPDATE src SET theirs = 'x' WHERE id = 4");
        inSpark(source, "OPTIMIZE @");
        long published = version() + 1;
        here(PUBLISH, REFRESH);

        String all = "SELECT id, p, ours, theirs FROM @";
        List<List<Object>> merged = List.of(
                row(10, "a b", null, null),
                row(2, "a b", null, null),
                row(2, "a b", null, null),
                row(3, "5%", null, null),
                row(4, "a b", null, "x"),
                row(5, "5%", 50, null));
        assertThat(inSpark(source, all)).containsExactlyInAnyOrderElementsOf(merged);
        assertThat(inSpark(lake.location(session, "dev"), all)).containsExactlyInAnyOrderElementsOf(merged);

        // Version 2 brought one of the two equal rows
        here("UPDATE src SET theirs = NULL WHERE id = 4");
        long reverted = version() + 1;
        here("CALL system.revert(target => '@.src', version => 2)");
        assertThat(inSpark(source, "SELECT _commit_version, _change_type, id, p, ours FROM table_changes('@', %s)".formatted(published)))
                .containsExactlyInAnyOrder(
                        row(published, "delete", 1, "a b", null),
                        row(published, "insert", 10, "a b", null),
                        row(published, "insert", 5, "5%", 50),
                        row(reverted - 1, "update_preimage", 4, "a b", null),
                        row(reverted - 1, "update_postimage", 4, "a b", null),
                        row(reverted, "delete", 2, "a b", null),
                        row(reverted, "delete", 4, "a b", null));
        inSpark(source, "INSERT INTO @ (id, p) VALUES (6, 'c')");
        assertThat(inSpark(source, "SELECT count(DISTINCT _metadata.row_id), count(*), sum(id) FROM @")).containsExactly(row(5, 5, 26));
    }

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void deltaRsReadsMergesAndTheirFeed(boolean vectors)
    {
        here("CREATE TABLE src (id integer, v varchar) WITH (location = '%s', change_data_feed_enabled = true, %s)"
                        .formatted(source, "row_key = ARRAY['id'], deletion_vectors_enabled = " + vectors),
                "INSERT INTO src VALUES (1, 'old'), (2, 'old'), (3, 'old'), (4, 'old')",
                "CALL system.shallow_clone('@.src', '@.dev')",
                "UPDATE dev SET v = 'clone' WHERE id < 3",
                "DELETE FROM src WHERE id = 4",
                "UPDATE src SET v = 'source' WHERE id IN (2, 3)",
                "ALTER TABLE src EXECUTE optimize");
        long published = version() + 1;
        here(PUBLISH.replace(")", ", on_conflict => 'clone')"), "CALL system.revert(target => '@.src', version => 2)", REFRESH);

        DeltaRs deltaRs = DeltaRs.shared();
        for (String table : List.of(source, lake.location(session, "dev"))) {
            assertThat(deltaRs.read(table)).containsExactlyInAnyOrder(row(1, "clone"), row(2, "clone"), row(3, "source"), row(4, "old"));
        }
        assertThat(deltaRs.changesFrom(source, published, "_commit_version", "_change_type", "id", "v")).containsExactlyInAnyOrder(
                row(published, "delete", 1, "old"),
                row(published, "insert", 1, "clone"),
                row(published, "delete", 2, "source"),
                row(published, "insert", 2, "clone"),
                row(published + 1, "insert", 4, "old"));
    }

    @Test
    @Tag("slow")
    void sparksNewConstraintIsCheckedAgainstTheClonesRows()
    {
        here("CREATE TABLE src WITH (location = '%s') AS SELECT 1 id".formatted(source),
                "CALL system.shallow_clone('@.src', '@.dev')",
                "INSERT INTO dev VALUES -1, 2");
        inSpark(source, "ALTER TABLE @ ADD CONSTRAINT positive CHECK (id > 0)");
        for (String merge : List.of(PUBLISH, REFRESH)) {
            assertThatThrownBy(() -> here(merge)).hasMessageContaining("positive");
        }

        here("DELETE FROM dev WHERE id = -1", PUBLISH, REFRESH);
        assertThat(inSpark(source, "SELECT id FROM @")).containsExactlyInAnyOrder(row(1), row(2));
        assertThatThrownBy(() -> inSpark(lake.location(session, "dev"), "INSERT INTO @ VALUES (-2)")).hasMessageContaining("positive");
    }

    private long version()
    {
        return (long) lake.value(session, "SELECT max(version) FROM \"src$history\"");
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
