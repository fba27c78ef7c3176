package io.deltaclone.interop;

import com.fasterxml.jackson.databind.node.JsonNodeFactory;
import com.fasterxml.jackson.databind.node.ObjectNode;
import com.google.common.base.Splitter;
import com.google.common.collect.ImmutableMap;
import io.deltaclone.table.schema.DeltaField;
import io.deltaclone.table.schema.DeltaStruct;
import io.deltaclone.table.value.PartitionValues;
import io.deltaclone.testing.SharedLakeTest;
import io.trino.spi.TrinoException;
import org.assertj.core.api.SoftAssertions;
import org.junit.jupiter.api.Test;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.function.BiFunction;
import java.util.stream.IntStream;
import java.util.stream.Stream;

import static io.deltaclone.error.DeltaCloneErrorCode.DELTA_CLONE_BAD_LOG;
import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

/**
 * Spark reads a table whose partition values are spelled in every way that we can think of, and we must read the same.
 */
final class TestPartitionSpellings
        extends SharedLakeTest
{
    private static final List<String> NULLS = List.of("", "__HIVE_DEFAULT_PARTITION__", "null", "NULL");
    // The protocol and delta-rs read it as null for every type, Spark for all but strings and binaries
    private static final int EMPTY_TEXT = NULLS.indexOf("");
    private static final List<String> NUMBERS = split("0|-0|+7|007| 12 |\t3\n|1.|1.9|-1.9|.5|-.5|.|+|1e2|1E+2|1e-200|0e200"
            + "|127|128|-128|32768|2147483648|9223372036854775807|-9223372036854775808|9223372036854775808"
            + "|1.005|-1.005|999.995|1d|1f|1L|0x10|0x1p3|1,000|1 000|--1|1.2.3"
            + "|NaN|nan|inf|+inf|-INF|Infinity|+infinity|-Infinity| Infinity |1e400|abc");
    private static final List<String> TIMES = split("2024|2024-1|2024-1-2|2024-01-02| 2024-01-02 |+2024-01-02|02024-01-02"
            + "|0987-01-02|987-01-02|20240102"
            + "|2024/01/02|2024-02-30|2024-13-01|1582-10-10|2024-01-02T|2024-01-02 x|2024-01-02x|2024-01 03|2024-01-02 3|2024-01-02T3:4"
            + "|2024-01-02 00:00:00|2024-01-02 3:4:5|2024-01-02 24:00:00|2024-01-02 23:59:60|2024-01-02  03:04:05|2024-01-02t03:04:05");
    private static final List<String> AFTER_THE_SECONDS = split(".|.1|.123456|.123456789|.1234567891234|,1|Z|z| Z|.5Z|+01"
            + "|+1|-0130|+01:30|+1:30|+01:3"
            + "|-1:3|+01:30:15|+013015|+19:00| +01:00|.123 -08:00| UTC|UTC+1|UT| GMT-01:30|GMT+1:30"
            + "| PST| EST| CET| Europe/Berlin| Mars/Olympus");
    private static final Map<String, List<String>> SPELLINGS = ImmutableMap.<String, List<String>>builder()
            .put("boolean", split("true|TRUE|t|T|y|yes|Yes|1|false|False|f|n|no|NO|0| true |on|off|2|1.0"))
            .put("tinyint", NUMBERS)
            .put("smallint", NUMBERS)
            .put("integer", NUMBERS)
            .put("bigint", NUMBERS)
            .put("real", NUMBERS)
            .put("double", NUMBERS)
            .put("decimal(5, 2)", NUMBERS)
            .put("decimal(38, 0)", NUMBERS)
            .put("varchar", split(" |a | a|1.0|%20"))
            .put("varbinary", split(" |é|\\u0001"))
            .put("date", times())
            .put("timestamp(6) with time zone", times())
            .put("timestamp(6)", times())
            .buildOrThrow();

    @Test
    void whatSparkReadsAsAValueWeReadAsThatValue()
            throws IOException
    {
        List<String> types = List.copyOf(SPELLINGS.keySet());
        List<String> names = IntStream.range(0, types.size()).mapToObj(index -> "p" + index).toList();
        List<List<String>> texts = types.stream().map(type -> Stream.concat(NULLS.stream(), SPELLINGS.get(type).stream()).toList())
                .toList();
        String columns = IntStream.range(0, types.size()).mapToObj(index -> names.get(index) + " " + types.get(index))
                .collect(joining(", "));
        for (String table : List.of("every", "accepted")) {
            run("CREATE TABLE %s (id integer, %s) WITH (partitioned_by = ARRAY['%s'])".formatted(
                    table, columns, String.join("', '", names)));
        }
        run("CREATE TABLE one_row AS SELECT 1 id");
        int files = texts.stream().mapToInt(List::size).max().orElseThrow();
        BiFunction<Integer, Integer, String> spelling = (file, column) ->
                file < texts.get(column).size() ? texts.get(column).get(file) : null;
        addFiles("every", files, names, spelling);

        String query = "SELECT %s FROM %%s ORDER BY %%s".formatted(String.join(", ", names));
        List<List<Object>> spark = Spark.shared().sql(query.formatted(Spark.table(folder("every")), "_metadata.file_name"));
        assertThat(spark).hasSize(files);
        addFiles("accepted", files, names, (file, column) ->
                file < NULLS.size() || spark.get(file).get(column) != null ? spelling.apply(file, column) : null);
        run("CALL system.shallow_clone('%1$s.accepted', '%1$s.dev')".formatted(schema));
        SoftAssertions softly = new SoftAssertions();
        for (String table : List.of("accepted", "dev")) {
            List<List<Object>> ours = Rows.of(lake.execute(session, query.formatted(table, "\"$path\"")));
            assertThat(ours).hasSize(files);
            for (int file = 0; file < files; file++) {
                for (int column = 0; column < types.size(); column++) {
                    softly.assertThat(ours.get(file).get(column))
                            .as("'%s' as %s", spelling.apply(file, column), types.get(column))
                            .isEqualTo(file == EMPTY_TEXT ? null : spark.get(file).get(column));
                }
            }
        }
        assertThat(value("SELECT count(*) FROM dev WHERE p0"))
                .isEqualTo(spark.stream().filter(row -> row.getFirst() == Boolean.TRUE).count());

        // Spark reads the rest as null, which would lose the text at the next rewrite. None may pass for some value
        assertFails("SELECT p0 FROM every", DELTA_CLONE_BAD_LOG, "partition column p0");
        List<DeltaField> fields = DeltaStruct.fromJson(actions("every", "metaData").getFirst().path("schemaString").asText()).fields();
        for (int column = 0; column < types.size(); column++) {
            for (int file = NULLS.size(); file < texts.get(column).size(); file++) {
                softly.assertThat(isAccepted(fields.get(column + 1), spelling.apply(file, column)))
                        .as("'%s' is accepted as %s", spelling.apply(file, column), types.get(column))
                        .isEqualTo(spark.get(file).get(column) != null);
            }
        }
        softly.assertAll();
    }

    // Other engines prune by the checkpoint's parsed values, so a null there would hide the file from them
    @Test
    void aKeyInAnotherLetterCaseHasItsValueInACheckpoint()
            throws IOException
    {
        run("CREATE TABLE shouted (id integer, day integer) WITH (partitioned_by = ARRAY['day'])");
        run("CREATE TABLE one_row AS SELECT 1 id");
        addFiles("shouted", 1, List.of("DAY"), (_, _) -> "7");
        run("CALL system.shallow_clone('%1$s.shouted', '%1$s.dev')".formatted(schema));

        Path checkpoint = folder("dev").resolve("_delta_log/00000000000000000000.checkpoint.parquet");
        assertThat(Spark.shared().sql("SELECT add.partitionValues_parsed.day FROM parquet.`%s` WHERE add IS NOT NULL".formatted(checkpoint)))
                .containsExactly(Rows.row(7));
    }

    private static boolean isAccepted(DeltaField column, String text)
    {
        try {
            return PartitionValues.parse(column, text) != null;
        }
        catch (TrinoException _) {
            return false;
        }
    }

    private void addFiles(String table, int files, List<String> columns, BiFunction<Integer, Integer, String> spelling)
            throws IOException
    {
        Path data = path((String) value("SELECT \"$path\" FROM one_row"));
        Path folder = folder(table);
        List<String> adds = new ArrayList<>();
        for (int file = 0; file < files; file++) {
            Path copy = Files.copy(data, folder.resolve("%03d.parquet".formatted(file)));
            ObjectNode line = JsonNodeFactory.instance.objectNode();
            ObjectNode values = line.putObject("add")
                    .put("path", copy.getFileName().toString())
                    .put("size", Files.size(copy))
                    .put("modificationTime", 1)
                    .put("dataChange", true)
                    .putObject("partitionValues");
            for (int column = 0; column < columns.size(); column++) {
                values.put(columns.get(column), spelling.apply(file, column));
            }
            adds.add(line.toString());
        }
        commit(table, adds.toArray(String[]::new));
    }

    private static List<String> times()
    {
        return Stream.concat(TIMES.stream(), AFTER_THE_SECONDS.stream().map("2024-07-02 03:04:05"::concat)).toList();
    }

    private static List<String> split(String spellings)
    {
        return Splitter.on('|').splitToList(spellings);
    }
}
