package io.deltaclone.write;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.deltaclone.testing.Lake;
import io.deltaclone.testing.SharedLakeTest;
import io.trino.Session;
import io.trino.testing.TestingAccessControlManager;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.ValueSource;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.function.Predicate;
import java.util.stream.LongStream;

import static com.google.common.collect.Iterables.getOnlyElement;
import static io.deltaclone.write.ForeignCommits.liveFiles;
import static io.deltaclone.write.ForeignCommits.stats;
import static io.trino.spi.StandardErrorCode.NOT_SUPPORTED;
import static io.trino.spi.StandardErrorCode.PERMISSION_DENIED;
import static io.trino.testing.TestingNames.randomNameSuffix;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

final class TestRowChanges
        extends SharedLakeTest
{
    @ParameterizedTest
    @ValueSource(strings = {"deletion_vectors_enabled = false", "deletion_vectors_enabled = true, column_mapping_mode = 'ID', change_data_feed_enabled = true"})
    void testRandomStatementsAgainstAModel(String properties)
            throws IOException
    {
        run("CREATE TABLE t WITH (partitioned_by = ARRAY['p'], checkpoint_interval = 4, %s) AS SELECT id, id v, id %% 3 p FROM UNNEST(sequence(0, 199)) u(id)".formatted(properties));
        Map<Long, Long> model = new HashMap<>();
        LongStream.range(0, 200).forEach(id -> model.put(id, id));
        Random random = new Random(properties.length());

        for (int step = 0; step < 12; step++) {
            int modulus = 3 + random.nextInt(6);
            int remainder = random.nextInt(modulus);
            String condition = "id %% %s = %s".formatted(modulus, remainder);
            Predicate<Long> matches = id -> id % modulus == remainder;
            switch (step % 4) {
                case 0 -> {
                    assertThat(changedRows("DELETE FROM t WHERE " + condition)).isEqualTo(model.keySet().stream().filter(matches).count());
                    model.keySet().removeIf(matches);
                }
                case 1 -> {
                    run("UPDATE t SET v = v + 1, p = (v + 1) % 3 WHERE " + condition);
                    model.replaceAll((id, value) -> matches.test(id) ? value + 1 : value);
                }
                case 2 -> {
                    run(
                            """
                            MERGE INTO t USING (SELECT id FROM UNNEST(sequence(0, 249)) u(id) WHERE %s) s ON t.id = s.id
                            WHEN MATCHED AND v %% 2 = 0 THEN DELETE
                            WHEN MATCHED THEN UPDATE SET v = v + 3
                            WHEN NOT MATCHED THEN INSERT VALUES (s.id, 7, 1)""".formatted(condition));
                    LongStream.range(0, 250).boxed().filter(matches).forEach(id -> model.merge(id, 7L, (value, _) -> value % 2 == 0 ? null : value + 3));
                }
                default -> run("ALTER TABLE t EXECUTE optimize WHERE p = " + remainder % 3);
            }
            assertThat(rows("SELECT id, v, p FROM t"))
                    .containsExactlyInAnyOrderElementsOf(model.entrySet().stream().map(entry -> row(entry.getKey(), entry.getValue(), entry.getValue() % 3)).toList());
        }
        assertThat(liveFiles(folder("t")).stream().mapToLong(add -> stats(add).get("numRecords").asLong() - add.at("/deletionVector/cardinality").asLong()).sum()).isEqualTo(model.size());
    }

    @Test
    void testVectorsAreMergedAndEndWithTheFile()
            throws IOException
    {
        run("CREATE TABLE t WITH (deletion_vectors_enabled = true) AS SELECT id FROM UNNEST(sequence(1, 5)) u(id)",
                "DELETE FROM t WHERE id IN (1, 2)",
                "DELETE FROM t WHERE id = 5");

        JsonNode file = getOnlyElement(liveFiles(folder("t")));
        assertThat(file.get("path")).isEqualTo(actions("t", "add").getFirst().get("path"));
        assertThat(file.at("/deletionVector/storageType").asText()).isEqualTo("u");
        assertThat(file.at("/deletionVector/cardinality").asLong()).isEqualTo(3);
        assertThat(stats(file)).hasToString("{\"numRecords\":5,\"minValues\":{\"id\":1},\"maxValues\":{\"id\":5},\"nullCount\":{\"id\":0},\"tightBounds\":false}");
        assertThat(column("TABLE t")).containsExactlyInAnyOrder(3L, 4L);

        run("DELETE FROM t WHERE id % 5 > 2");
        assertThat(liveFiles(folder("t"))).isEmpty();
    }

    @Test
    void testVectorOnAFileWithoutStatistics()
            throws IOException
    {
        run("CREATE TABLE t WITH (deletion_vectors_enabled = true) AS SELECT id FROM UNNEST(sequence(1, 5)) u(id)");
        ObjectNode add = (ObjectNode) actions("t", "add").getFirst();
        commit("t", "{\"add\":%s}".formatted(add.without("stats").toString()));

        run("DELETE FROM t WHERE id = 1");

        assertThat(stats(actions("t", "add").getLast())).hasToString("{\"numRecords\":5,\"tightBounds\":false}");
    }

    @Test
    void testDeletedRowsStayDeletedWithVectorsSwitchedOff()
            throws IOException
    {
        run("CREATE TABLE t WITH (deletion_vectors_enabled = true) AS SELECT id FROM UNNEST(sequence(1, 5)) u(id)",
                "DELETE FROM t WHERE id = 1",
                "ALTER TABLE t SET PROPERTIES deletion_vectors_enabled = false",
                "UPDATE t SET id = 20 WHERE id = 2");

        assertThat(column("TABLE t")).containsExactlyInAnyOrder(20L, 3L, 4L, 5L);
        assertThat(liveFiles(folder("t"))).noneMatch(add -> add.has("deletionVector"));
    }

    @Test
    void testWholeFilesAreDeletedInTheLogAlone()
            throws IOException
    {
        run("CREATE TABLE t WITH (partitioned_by = ARRAY['p'], deletion_vectors_enabled = true, change_data_feed_enabled = true) AS SELECT id, id % 3 p FROM UNNEST(sequence(1, 12)) u(id)",
                "DELETE FROM t WHERE id = 1");
        Path folder = folder("t");
        for (Path file : files(folder)) {
            if (!file.startsWith(folder.resolve("_delta_log"))) {
                Files.delete(file);
            }
        }

        assertThat(changedRows("DELETE FROM t WHERE p = 1")).isEqualTo(3);
        assertThat(liveFiles(folder)).hasSize(2);
        run("TRUNCATE TABLE t");

        assertThat(liveFiles(folder)).isEmpty();
        assertThat(files(folder)).allMatch(file -> file.startsWith(folder.resolve("_delta_log")));
        assertThat(actions("t", "commitInfo")).extracting(info -> info.get("operation").asText()).endsWith("DELETE", "TRUNCATE");
    }

    @Test
    void testFileCutIntoSplitsGetsOneVector()
            throws IOException
    {
        Session fine = Session.builder(session)
                .setSystemProperty("task_max_writer_count", "4")
                .setCatalogSessionProperty(Lake.CATALOG, "parquet_writer_row_group_max_row_count", "1000")
                .setCatalogSessionProperty(Lake.CATALOG, "max_split_size", "20kB")
                .build();
        lake.execute(fine, "CREATE TABLE t WITH (deletion_vectors_enabled = true) AS SELECT * FROM tpch.tiny.orders");
        int files = liveFiles(folder("t")).size();

        lake.execute(fine, "DELETE FROM t WHERE orderkey % 7 = 0");

        assertThat(liveFiles(folder("t"))).hasSize(files);
        assertThat(rows("SELECT count(*), sum(custkey) FROM t")).isEqualTo(rows("SELECT count(*), sum(custkey) FROM tpch.tiny.orders WHERE orderkey % 7 <> 0"));
    }

    @Test
    void testOptimize()
            throws IOException
    {
        run("CREATE TABLE t WITH (partitioned_by = ARRAY['p'], deletion_vectors_enabled = true) AS SELECT id, id % 3 p FROM UNNEST(sequence(0, 8)) u(id)",
                "INSERT INTO t VALUES (10, 0), (11, 1)",
                "DELETE FROM t WHERE id = 2");
        List<List<Object>> before = rows("TABLE t");

        assertThat(rows("ALTER TABLE t EXECUTE optimize WHERE p = 0"))
                .containsExactlyInAnyOrder(row("rewritten_data_files_count", 2L), row("removed_delete_files_count", 0L), row("added_data_files_count", 1L));
        assertThat(rows("ALTER TABLE t EXECUTE optimize(file_size_threshold => '1B')"))
                .containsExactlyInAnyOrder(row("rewritten_data_files_count", 1L), row("removed_delete_files_count", 1L), row("added_data_files_count", 1L));
        assertThat(liveFiles(folder("t"))).hasSize(4).noneMatch(add -> add.has("deletionVector"));
        run("ALTER TABLE t EXECUTE optimize");

        assertThat(liveFiles(folder("t"))).hasSize(3).noneMatch(add -> add.get("dataChange").asBoolean());
        assertThat(actions("t", "remove").stream().skip(1)).hasSize(5).noneMatch(remove -> remove.get("dataChange").asBoolean());
        assertThat(rows("TABLE t")).containsExactlyInAnyOrderElementsOf(before);
        assertFails("ALTER TABLE t EXECUTE optimize WHERE id > 3", NOT_SUPPORTED, "must select whole files");
        // The engine refuses a condition that it would have to apply itself
        run("INSERT INTO t VALUES (20, 0)");
        assertThatThrownBy(() -> run("ALTER TABLE t EXECUTE optimize WHERE id % 2 = 0")).hasMessageContaining("WHERE");
        assertThat(value("SELECT count(*) FROM t")).isEqualTo(before.size() + 1L);
    }

    @ParameterizedTest
    @EnumSource(names = {"INSERT_TABLE", "DELETE_TABLE"})
    void testOptimizeNeedsTheRightToWrite(TestingAccessControlManager.TestingPrivilegeType missing)
    {
        String table = "t_" + randomNameSuffix();
        run("CREATE TABLE %s AS SELECT 1 id".formatted(table));
        lake.runner().getAccessControl().deny(TestingAccessControlManager.privilege(table, missing));

        assertFails("ALTER TABLE %s EXECUTE optimize".formatted(table), PERMISSION_DENIED, table);
    }

    private long changedRows(String sql)
    {
        return lake.execute(session, sql).getUpdateCount().orElseThrow();
    }
}
