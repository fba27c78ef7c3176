package io.deltaclone.operation.publish;

import io.deltaclone.testing.Sampled;
import io.trino.testing.QueryFailedException;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import java.util.stream.Stream;

import static org.assertj.core.api.Assertions.assertThat;

/**
 * Random statements on both sides. The judge is plain SQL over time travel, which knows nothing of files.
 */
final class TestPublishProperty
        extends PublishTest
{
    private static final int ROUNDS = 6;

    @ParameterizedTest
    @ValueSource(ints = {1, 2, 3, 4})
    @Sampled(oneIn = 3)
    void diffAndPublishAgreeWithExceptAll(int seed)
    {
        Random random = new Random(seed * 7919L);
        createSource("change_data_feed_enabled = true, checkpoint_interval = 4, deletion_vectors_enabled = " + (seed % 2 == 0));
        run(cloning(seed > 2 ? "deep" : "shallow", ""));
        long base = 0;
        boolean diverged = false;
        int published = 0;
        for (int round = 0; round < ROUNDS; round++) {
            for (int i = 0; i <= random.nextInt(3); i++) {
                run(statement(random, "dev"));
            }
            if (random.nextBoolean()) {
                run(statement(random, "src"));
                diverged = true;
            }
            List<List<Object>> gained = rows("SELECT * FROM dev EXCEPT ALL SELECT * FROM dev FOR VERSION AS OF " + base);
            List<List<Object>> lost = rows("SELECT * FROM dev FOR VERSION AS OF %s EXCEPT ALL SELECT * FROM dev".formatted(base));
            List<List<Object>> changes = Stream.concat(labelled(gained, "insert"), labelled(lost, "delete")).toList();
            assertThat(diff()).as("round %s", round).containsExactlyInAnyOrderElementsOf(changes);

            List<List<Object>> expected = new ArrayList<>(rows("SELECT * FROM src"));
            long version = version("src");
            try {
                run(diverged ? merge() : publish());
                lost.forEach(row -> assertThat(expected.remove(row)).as("the source holds %s", row).isTrue());
                expected.addAll(gained);
                assertThat(rows("SELECT id, p, _change_type FROM TABLE(system.table_changes('%s', 'src', %s))".formatted(schema, version))).containsExactlyInAnyOrderElementsOf(changes);
                published++;
            }
            catch (QueryFailedException e) {
                assertThat(diverged).as("a refusal needs a change to the source: %s", e).isTrue();
                assertThat(e).hasMessageContaining("both have changed");
                assertThat(version("src")).isEqualTo(version);
                run("CALL system.refresh_clone('%s.dev', true)".formatted(schema));
                diverged = false;
            }
            assertThat(rows("SELECT * FROM src")).as("round %s", round).containsExactlyInAnyOrderElementsOf(expected);
            base = version("dev");
        }
        assertThat(published).isPositive();
    }

    private static Stream<List<Object>> labelled(List<List<Object>> rows, String type)
    {
        return rows.stream().map(row -> row(row.get(0), row.get(1), type));
    }

    private static String statement(Random random, String table)
    {
        String partition = List.of("'a'", "'b'", "'c'", "CAST(NULL AS varchar)").get(random.nextInt(4));
        int id = random.nextInt(6);
        return switch (random.nextInt(table.equals("dev") ? 8 : 7)) {
            case 0, 1 -> "INSERT INTO %1$s VALUES (%2$s, %3$s), (%2$s, %3$s), (%4$s, %3$s)".formatted(table, id, partition, random.nextInt(6));
            case 2 -> "DELETE FROM %s WHERE id = %s".formatted(table, id);
            case 3 -> "UPDATE %s SET id = (id + 1) %% 6 WHERE id <= %s AND p = %s".formatted(table, id, partition);
            case 4 -> "MERGE INTO %s t USING (VALUES %s) s(id) ON t.id = s.id WHEN MATCHED THEN UPDATE SET p = %s WHEN NOT MATCHED THEN INSERT VALUES (s.id, 'a')".formatted(table, id, partition);
            case 5 -> "DELETE FROM %s WHERE p = %s".formatted(table, partition);
            case 6 -> "ALTER TABLE %s EXECUTE optimize".formatted(table);
            default -> "ALTER TABLE %s EXECUTE detach".formatted(table);
        };
    }
}
