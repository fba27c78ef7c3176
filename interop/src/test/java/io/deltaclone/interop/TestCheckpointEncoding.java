package io.deltaclone.interop;

import com.fasterxml.jackson.databind.node.JsonNodeFactory;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.deltaclone.testing.SharedLakeTest;
import org.junit.jupiter.api.Test;

import java.io.IOException;
import java.math.BigDecimal;
import java.time.Instant;
import java.time.LocalDate;
import java.time.temporal.ChronoUnit;
import java.util.Map;
import java.util.Random;
import java.util.stream.IntStream;

import static io.deltaclone.storage.TestingStorage.commit;
import static org.assertj.core.api.Assertions.assertThat;

/**
 * Spark and pyarrow judge the Parquet that we encode ourselves: every type that has bounds, nulls at every depth, and the footer's bounds.
 */
final class TestCheckpointEncoding
        extends SharedLakeTest
{
    // Two row groups, the last with a short page
    private static final int FILES = 19_000;
    private static final String SPARK_TYPES =
            "struct<flag: boolean, tiny: tinyint, small: smallint, whole: int, big: bigint, r: float, d: double, cents: decimal(9, 2), mid: decimal(18, 2), " +
                    "wide: decimal(25, 3), s: string, day: date, ts: timestamp, ntz: timestamp_ntz, fields: struct<x: int, y: string>>";

    private static final String CHECK_FOOTER =
            """
            import pyarrow.compute, pyarrow.parquet
            file = pyarrow.parquet.ParquetFile(location + '/_delta_log/00000000000000000000.checkpoint.parquet')
            assert file.num_row_groups == 2
            bounded = set()
            for index in range(file.num_row_groups):
                table = file.read_row_group(index)
                for depth in range(4):
                    table = table.flatten()
                group = file.metadata.row_group(index)
                for leaf in range(group.num_columns):
                    name, stated = group.column(leaf).path_in_schema, group.column(leaf).statistics
                    if name in table.column_names:
                        assert stated.null_count == table[name].null_count, name
                        if stated.has_min_max:
                            real = pyarrow.compute.min_max(table[name]).as_py()
                            assert (stated.min, stated.max) == (real['min'], real['max']), (name, stated, real)
                            bounded.add(name.split('.')[-1])
            assert bounded >= {'tiny', 'whole', 'big', 'cents', 's', 'p', 'day', 'ts', 'size'}, bounded
            """;

    private final Random random = new Random(483);

    @Test
    void testPeersFindWhatTheCommitHolds()
            throws IOException
    {
        Spark spark = Spark.shared();
        run(
                """
                CREATE TABLE src (flag boolean, tiny tinyint, small smallint, whole integer, big bigint, r real, d double, cents decimal(9, 2), mid decimal(18, 2),
                    wide decimal(25, 3), s varchar, day date, ts timestamp(6) with time zone, ntz timestamp(6), fields row(x integer, y varchar),
                bytes varbinary, p varchar, q integer)
                WITH (partitioned_by = ARRAY['p', 'q'])""");
        // The data files don't exist, and nothing here opens one
        commit("src", IntStream.range(0, FILES).mapToObj(this::randomAdd).toArray(String[]::new));
        run("CALL system.shallow_clone('%1$s.src', '%1$s.dev')".formatted(schema));

        String checkpoint = "parquet.`%s/_delta_log/00000000000000000000.checkpoint.parquet`".formatted(folder("dev"));
        assertThat(spark.sql(
                """
                SELECT count(*), count_if(add.stats_parsed IS NULL) > 0, count(add.stats_parsed.minValues.fields.y) > 0, count_if(
                    add.size = logged.size
                    AND add.stats <=> logged.stats
                    AND to_json(add.tags) <=> to_json(logged.tags)
                    AND to_json(add.partitionValues) = to_json(logged.partitionValues)
                    AND add.partitionValues_parsed.p <=> logged.partitionValues.p
                    AND add.partitionValues_parsed.q <=> CAST(logged.partitionValues.q AS int)
                    AND add.stats_parsed.numRecords <=> CAST(get_json_object(logged.stats, '$.numRecords') AS bigint)
                    AND add.stats_parsed.tightBounds <=> CAST(get_json_object(logged.stats, '$.tightBounds') AS boolean)
                    AND add.stats_parsed.nullCount.bytes <=> CAST(get_json_object(logged.stats, '$.nullCount.bytes') AS bigint)
                    AND add.stats_parsed.minValues <=> from_json(logged.stats, 'minValues %3$s').minValues
                    AND add.stats_parsed.maxValues <=> from_json(logged.stats, 'maxValues %3$s').maxValues)
                FROM %1$s JOIN (
                    SELECT from_json(value, 'add struct<path: string, size: bigint, stats: string, tags: map<string, string>, partitionValues: map<string, string>>').add AS logged
                    FROM text.`%2$s/_delta_log/00000000000000000000.json`) ON add.path = logged.path
                """.formatted(checkpoint, folder("dev"), SPARK_TYPES)))
                .containsExactly(Rows.row(FILES, true, true, FILES));
        DeltaRs.shared().python(folder("dev"), CHECK_FOOTER);

        // A page of long values has no bounds, so its row group must state none
        assertThat(column("SELECT \"$file_size\" FROM dev WHERE p > 'y'")).containsExactly(FILES - 1L);
    }

    private String randomAdd(int file)
    {
        ObjectNode line = JsonNodeFactory.instance.objectNode();
        ObjectNode add = line.putObject("add").put("path", file + ".parquet").put("size", file).put("modificationTime", 1).put("dataChange", true);
        add.putObject("partitionValues")
                .put("p", file == FILES - 1 ? "z".repeat(100) : isRare() ? null : "p" + random.nextInt(50))
                .put("q", isRare() ? null : Integer.toString(random.nextInt(-5, 5)));
        if (isRare()) {
            add.putObject("tags").put("a", randomText()).putNull("b");
        }
        // The query for the last file is answered from its row count
        if (!isRare() || file == FILES - 1) {
            ObjectNode stats = JsonNodeFactory.instance.objectNode().put("numRecords", FILES - file).put("tightBounds", random.nextBoolean());
            stats.putObject("nullCount").put("bytes", random.nextInt(9));
            stats.set("minValues", randomBounds());
            stats.set("maxValues", isRare() ? null : randomBounds());
            add.put("stats", stats.toString());
        }
        return line.toString();
    }

    private ObjectNode randomBounds()
    {
        Instant instant = Instant.EPOCH.plus(random.nextLong(-2_000_000_000_000_000L, 2_000_000_000_000_000L), ChronoUnit.MICROS);
        ObjectNode bounds = JsonNodeFactory.instance.objectNode()
                .put("flag", random.nextBoolean())
                .put("tiny", (byte) random.nextInt())
                .put("small", (short) random.nextInt())
                .put("whole", random.nextInt())
                .put("big", random.nextLong())
                .put("r", random.nextFloat(-9, 9))
                .put("d", random.nextGaussian())
                .put("cents", BigDecimal.valueOf(random.nextInt(-999_999_999, 999_999_999), 2))
                .put("mid", BigDecimal.valueOf(random.nextLong() / 10, 2))
                .put("wide", BigDecimal.valueOf(random.nextLong(), 3).multiply(BigDecimal.valueOf(999_999)))
                .put("s", randomText())
                .put("day", LocalDate.ofEpochDay(random.nextInt(-20_000, 20_000)).toString())
                .put("ts", instant.toString())
                .put("ntz", instant.toString().replace("Z", ""));
        bounds.putObject("fields").put("x", isRare() ? null : random.nextInt()).put("y", isRare() ? null : randomText());
        return bounds.remove(bounds.propertyStream().map(Map.Entry::getKey).filter(_ -> isRare()).toList());
    }

    private String randomText()
    {
        int[] alphabet = "az\"\\é😀".codePoints().toArray();
        int[] letters = random.ints(random.nextInt(6), 0, alphabet.length).map(index -> alphabet[index]).toArray();
        return new String(letters, 0, letters.length);
    }

    private boolean isRare()
    {
        return random.nextInt(8) == 0;
    }
}
