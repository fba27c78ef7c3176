package io.deltaclone.interop;

import com.fasterxml.jackson.databind.node.JsonNodeFactory;
import com.fasterxml.jackson.databind.node.ObjectNode;
import com.google.common.base.Joiner;
import io.deltaclone.testing.SharedLakeTest;
import org.junit.jupiter.api.Test;

import java.io.IOException;
import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.LongStream;

import static io.deltaclone.error.DeltaCloneErrorCode.DELTA_CLONE_FILE_MISSING;
import static io.deltaclone.storage.TestingStorage.commit;
import static org.assertj.core.api.Assertions.assertThat;

/**
 * A checkpoint of several row groups, whose partitions are scattered as Spark leaves them.
 */
final class TestLargeCheckpoint
        extends SharedLakeTest
{
    private static final int FILES = 40_000;
    private static final int PARTITIONS = 997;

    @Test
    void testSparkAndWeFindEachFileInIt()
            throws IOException
    {
        Spark spark = Spark.shared();
        run("CREATE TABLE src (id bigint, name varchar, part integer) WITH (partitioned_by = ARRAY['part'])");
        // The data files don't exist: all that follows is answered from the log
        commit("src", IntStream.range(0, FILES).mapToObj(TestLargeCheckpoint::add).toArray(String[]::new));
        run("CALL system.shallow_clone('%1$s.src', '%1$s.dev')".formatted(schema));

        String checkpoint = "parquet.`%s/_delta_log/00000000000000000000.checkpoint.parquet`".formatted(folder("dev"));
        assertThat(spark.sql(
                """
                SELECT count(DISTINCT add.path), count(protocol), count(metaData), count_if(
                    add.path LIKE concat('%%/', add.size, '.parquet')
                    AND add.partitionValues_parsed.part = add.size %% %s
                    AND add.stats_parsed.minValues.id = add.size
                    AND add.stats_parsed.maxValues.name = concat('"', add.size)
                    AND get_json_object(add.stats, '$.maxValues.name') = concat('"', add.size))
                FROM %s
                """.formatted(PARTITIONS, checkpoint)))
                .containsExactly(Rows.row(FILES, 1, 1, FILES));

        for (List<Integer> wanted : List.of(List.of(0), List.of(5, 700), List.of(PARTITIONS - 1), List.of(PARTITIONS))) {
            assertThat(column("SELECT \"$file_size\" FROM dev WHERE part IN (%s) ORDER BY 1".formatted(Joiner.on(',').join(wanted))))
                    .containsExactlyElementsOf(LongStream.range(0, FILES).filter(file -> wanted.contains((int) file % PARTITIONS)).boxed().toList());
        }
        for (int id : List.of(16_381, 16_382, FILES - 1)) {
            assertFails("SELECT name FROM dev WHERE id = " + id, DELTA_CLONE_FILE_MISSING, "/" + id + ".parquet");
        }
        assertThat(rows("SELECT name FROM dev WHERE id = " + FILES)).isEmpty();
    }

    private static String add(int file)
    {
        ObjectNode stats = JsonNodeFactory.instance.objectNode().put("numRecords", 1);
        List.of("minValues", "maxValues").forEach(bound -> stats.putObject(bound).put("id", file).put("name", "\"" + file));
        ObjectNode line = JsonNodeFactory.instance.objectNode();
        line.putObject("add").put("path", file + ".parquet").put("size", file).put("modificationTime", 1).put("dataChange", true).put("stats", stats.toString())
                .putObject("partitionValues").put("part", Integer.toString(file % PARTITIONS));
        return line.toString();
    }
}
