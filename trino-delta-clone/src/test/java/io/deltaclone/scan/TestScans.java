package io.deltaclone.scan;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.delta.kernel.internal.deletionvectors.Base85Codec;
import io.deltaclone.format.delta.vector.DeletionVectors;
import io.deltaclone.scan.skipping.DataFile;
import io.deltaclone.table.schema.DeltaField;
import io.deltaclone.testing.Footers;
import io.trino.Session;
import io.trino.spi.type.TimeZoneKey;
import org.apache.parquet.format.FileMetaData;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import org.roaringbitmap.RoaringBitmap;
import org.roaringbitmap.longlong.Roaring64NavigableMap;

import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.FileTime;
import java.time.Instant;
import java.time.ZoneId;
import java.time.ZonedDateTime;
import java.time.temporal.ChronoUnit;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.function.Consumer;

import static com.google.common.collect.Iterables.getOnlyElement;
import static io.deltaclone.error.DeltaCloneErrorCode.DELTA_CLONE_BAD_DATA_FILE;
import static io.deltaclone.error.DeltaCloneErrorCode.DELTA_CLONE_BAD_DELETION_VECTOR;
import static io.deltaclone.error.DeltaCloneErrorCode.DELTA_CLONE_BAD_LOG;
import static io.deltaclone.error.DeltaCloneErrorCode.DELTA_CLONE_FILE_MISSING;
import static io.deltaclone.error.DeltaCloneErrorCode.DELTA_CLONE_UNSUPPORTED_FEATURE;
import static io.deltaclone.error.DeltaCloneErrorCode.DELTA_CLONE_VERSION_NOT_FOUND;
import static io.deltaclone.storage.TestingStorage.commit;
import static io.deltaclone.storage.TestingStorage.with;
import static io.deltaclone.write.ForeignCommits.actions;
import static io.trino.spi.StandardErrorCode.BRANCH_NOT_FOUND;
import static io.trino.testing.assertions.TrinoExceptionAssert.assertTrinoExceptionThrownBy;
import static org.assertj.core.api.Assertions.assertThat;

final class TestScans
        extends ScanTest
{
    @Test
    void largeFileIsCutIntoSplitsThatShareItsVector()
    {
        lake.execute(with("parquet_writer_row_group_max_row_count", "1000"), "CREATE TABLE t WITH (deletion_vectors_enabled = true) AS SELECT id FROM UNNEST(sequence(0, 9999)) AS ids(id)");
        run("DELETE FROM t WHERE id % 7 = 0 OR id BETWEEN 2000 AND 4500");

        Work work = measure(with("max_split_size", "2kB"), "SELECT count(id), sum(id), bool_and(id = \"$row_index\") FROM t");

        assertThat(work.splits()).isGreaterThan(2);
        assertThat(work.result()).isEqualTo(rows("SELECT count(*), sum(id), true FROM UNNEST(sequence(0, 9999)) AS ids(id) WHERE NOT (id % 7 = 0 OR id BETWEEN 2000 AND 4500)"));
    }

    @Test
    void memoryIsReported()
    {
        run("CREATE TABLE t AS SELECT comment FROM tpch.tiny.lineitem");
        long fileSize = (long) value("SELECT max(\"$file_size\") FROM t");

        assertThat(measure("SELECT count(*) FROM t WHERE length(comment) < 0").peakMemory()).isGreaterThanOrEqualTo(fileSize);
    }

    @Test
    void hiddenColumns()
            throws IOException
    {
        run("CREATE TABLE t AS SELECT * FROM (VALUES 'a', 'b') AS v(x)", "CREATE TABLE shadowing AS SELECT 'mine' \"$path\"");
        JsonNode add = actions("t", "add").getFirst();
        Path file = folder("t").resolve(add.get("path").asText());
        ZonedDateTime modified = Instant.ofEpochMilli(add.get("modificationTime").asLong()).atZone(ZoneId.of("UTC"));

        assertThat(rows("SELECT *, \"$path\", \"$file_size\", \"$file_modified_time\", \"$row_index\" FROM t WHERE \"$row_index\" = 1"))
                .containsExactly(row("b", "file://" + file, Files.size(file), modified, 1L));
        assertThat(rows("SELECT x FROM t WHERE \"$file_size\" < 10")).isEmpty();
        assertThat(rows("SELECT x FROM t WHERE \"$file_modified_time\" > TIMESTAMP '2000-01-01 00:00:00 UTC'")).hasSize(2);
        assertThat(value("SELECT \"$path\" FROM shadowing")).isEqualTo("mine");
    }

    @Test
    void fieldsOfOneStructAreReadTogether()
    {
        run(
                """
                CREATE TABLE t ("s.a" integer, s row(a integer, nested row(b varchar, c array(integer)))) WITH (column_mapping_mode = 'name')""",
                "INSERT INTO t VALUES (7, ROW(1, ROW('x', ARRAY[2]))), (8, ROW(2, NULL)), (9, NULL)",
                "ALTER TABLE t ADD COLUMN s.nested.added bigint");

        assertThat(rows("SELECT \"s.a\", s.nested.c, s.a, s.nested.b, s.nested IS NULL, s.nested.added, json_format(CAST(s AS json)) FROM t")).containsExactlyInAnyOrder(
                row(7, List.of(2), 1, "x", false, null, "{\"a\":1,\"nested\":{\"b\":\"x\",\"c\":[2],\"added\":null}}"),
                row(8, null, 2, null, true, null, "{\"a\":2,\"nested\":null}"),
                row(9, null, null, null, true, null, null));

        run("ALTER TABLE t DROP COLUMN s.nested.b", "ALTER TABLE t DROP COLUMN s.nested.c");
        assertThat(rows("SELECT \"s.a\", s.nested IS NULL, s.nested.added FROM t")).containsExactlyInAnyOrder(row(7, false, null), row(8, true, null), row(9, true, null));
    }

    @Test
    void timeTravel()
            throws IOException
    {
        run("CREATE TABLE t AS SELECT 1 a", "INSERT INTO t VALUES 2", "ALTER TABLE t ADD COLUMN b integer");
        for (int version = 0; version <= 2; version++) {
            Instant committed = Instant.parse("2020-01-01T12:00:00Z").plus(version, ChronoUnit.DAYS);
            Files.setLastModifiedTime(folder("t").resolve("_delta_log/%020d.json".formatted(version)), FileTime.from(committed));
        }
        Session tokyo = Session.builder(session).setTimeZoneKey(TimeZoneKey.getTimeZoneKey("Asia/Tokyo")).build();

        assertThat(rows("SELECT * FROM t FOR VERSION AS OF 0")).containsExactly(row(1));
        assertThat(rows("SELECT * FROM t FOR VERSION AS OF 1 EXCEPT SELECT * FROM t FOR VERSION AS OF TINYINT '0'")).containsExactly(row(2));
        assertThat(rows("SELECT * FROM t FOR TIMESTAMP AS OF TIMESTAMP '2020-01-02 11:59:59.999999 UTC'")).containsExactly(row(1));
        assertThat(rows("SELECT * FROM t FOR TIMESTAMP AS OF TIMESTAMP '2020-01-02 13:00:00 +01:00'")).hasSize(2);
        assertThat(lake.rows(tokyo, "SELECT * FROM t FOR TIMESTAMP AS OF TIMESTAMP '2020-01-02 20:59:59'")).hasSize(1);
        assertThat(lake.rows(tokyo, "SELECT * FROM t FOR TIMESTAMP AS OF TIMESTAMP '2020-01-02 21:00:00.000000000'")).hasSize(2);
        assertThat(lake.rows(tokyo, "SELECT * FROM t FOR TIMESTAMP AS OF DATE '2020-01-03'")).containsExactlyInAnyOrder(row(1), row(2));
        assertFails("SELECT * FROM t FOR VERSION AS OF 3", DELTA_CLONE_VERSION_NOT_FOUND, "no version 3");
        assertFails("SELECT * FROM t FOR VERSION AS OF -1", DELTA_CLONE_VERSION_NOT_FOUND, "no version -1");
        assertFails("SELECT * FROM t FOR TIMESTAMP AS OF DATE '2019-01-01'", DELTA_CLONE_VERSION_NOT_FOUND, "2020-01-01");
        assertFails("SELECT * FROM t FOR VERSION AS OF 'audit'", BRANCH_NOT_FOUND, "audit");
    }

    @Test
    void earlierVersionOfATableThatCannotBeRead()
            throws IOException
    {
        run("CREATE TABLE t AS SELECT 1 id");
        commit("t", "{\"protocol\":{\"minReaderVersion\":3,\"minWriterVersion\":7,\"readerFeatures\":[\"future\"],\"writerFeatures\":[\"future\"]}}");

        assertFails("SELECT * FROM t", DELTA_CLONE_UNSUPPORTED_FEATURE, "future");
        assertThat(column("SELECT * FROM t FOR VERSION AS OF 0")).containsExactly(1);
    }

    @Test
    void absolutePathsInEverySpelling()
            throws IOException
    {
        run("CREATE TABLE t (id integer)");
        Path elsewhere = Files.createDirectories(path(lake.newLocation()).resolve("a b+c"));
        List<String> prefixes = List.of("", "file:", "file://");
        for (String prefix : prefixes) {
            run("INSERT INTO t VALUES " + prefixes.indexOf(prefix));
            String name = actions("t", "add").getLast().get("path").asText();
            Path moved = Files.move(folder("t").resolve(name), elsewhere.resolve(name));
            restateLastFile("t", add -> add.put("path", prefix + moved.toUri().getRawPath()));
        }
        run("INSERT INTO t VALUES 3");
        assertThat(column("SELECT id FROM t")).containsExactlyInAnyOrder(0, 1, 2, 3);

        ObjectNode bare = (ObjectNode) actions("t", "add").get(1);
        commit("t", action("remove", bare.put("path", "file://" + bare.get("path").asText())));
        assertThat(column("SELECT id FROM t")).containsExactlyInAnyOrder(1, 2, 3);
        assertThat(value("SELECT count(*) FROM t")).isEqualTo(3L);
    }

    @Test
    void lastCheckpointIsOnlyAHint()
            throws IOException
    {
        run("CREATE TABLE t WITH (checkpoint_interval = 2) AS SELECT 0 id", "INSERT INTO t VALUES 1", "INSERT INTO t VALUES 2", "INSERT INTO t VALUES 3");
        for (String hint : List.of("", "{", "{\"version\":1,\"size\":3}", "{\"version\":9,\"size\":3}", "{\"version\":2,\"size\":5,\"parts\":1}")) {
            Files.writeString(folder("t").resolve("_delta_log/_last_checkpoint"), hint);
            assertThat(column("SELECT id FROM t")).as(hint).containsExactlyInAnyOrder(0, 1, 2, 3);
        }
    }

    @Test
    void vectorsOfEveryStorageType()
            throws IOException
    {
        createWithVector();
        run("ALTER TABLE t SET PROPERTIES deletion_vectors_enabled = false");
        assertThat(column("SELECT id FROM t")).containsExactly(0, 2, 3);

        Path moved = Files.move(file("t", ".bin"), Files.createDirectories(path(lake.newLocation())).resolve("a vector.bin"));
        restateLastFile("t", add -> add.withObjectProperty("deletionVector").put("storageType", "p").put("pathOrInlineDv", moved.toUri().toString()));
        assertThat(column("SELECT id FROM t")).containsExactly(0, 2, 3);

        inlineVector(DeletionVectors.serialize(Roaring64NavigableMap.bitmapOf(0, 3)), 2);
        assertThat(column("SELECT id FROM t")).containsExactly(1, 2);

        RoaringBitmap rows = RoaringBitmap.bitmapOf(2);
        ByteBuffer older = ByteBuffer.allocate(12 + rows.serializedSizeInBytes()).order(ByteOrder.LITTLE_ENDIAN).putInt(1681511376).putInt(1).putInt(rows.serializedSizeInBytes());
        rows.serialize(older);
        inlineVector(older.array(), 1);
        assertThat(column("SELECT id FROM t")).containsExactly(0, 1, 3);

        inlineVector(older.order(ByteOrder.BIG_ENDIAN).putInt(0, 1681511376).putInt(4, 1).putInt(8, rows.serializedSizeInBytes()).array(), 1);
        assertThat(column("SELECT id FROM t")).containsExactly(0, 1, 3);

        inlineVector(older.array(), 2);
        assertFails("SELECT * FROM t", DELTA_CLONE_BAD_DELETION_VECTOR, "marks 1 rows, but the log says 2");
        inlineVector(new byte[16], 1);
        assertFails("SELECT * FROM t", DELTA_CLONE_BAD_DELETION_VECTOR, "no valid bitmap");
    }

    private void inlineVector(byte[] bytes, int cardinality)
            throws IOException
    {
        restateLastFile("t", add -> add.putObject("deletionVector")
                .put("storageType", "i")
                .put("pathOrInlineDv", Base85Codec.encodeBytes(bytes))
                .put("sizeInBytes", bytes.length)
                .put("cardinality", cardinality));
    }

    @Test
    void damagedOrMissingVector()
            throws IOException
    {
        createWithVector();
        Path vector = file("t", ".bin");
        byte[] bytes = Files.readAllBytes(vector);

        bytes[bytes.length - 6] ^= 2;
        Files.write(vector, bytes);
        assertFails("SELECT * FROM t", DELTA_CLONE_BAD_DELETION_VECTOR, vector.toString(), "checksum");
        Files.write(vector, Arrays.copyOf(bytes, 10));
        assertFails("SELECT * FROM t", DELTA_CLONE_BAD_DELETION_VECTOR, vector.toString(), "too short");
        Files.delete(vector);
        assertFails("SELECT * FROM t", DELTA_CLONE_FILE_MISSING, vector.toString());
    }

    @ParameterizedTest
    @ValueSource(strings = {"0B", "3MB"})
    void damagedOrMissingDataFile(String smallFileThreshold)
            throws IOException
    {
        run("CREATE TABLE t AS SELECT name FROM tpch.tiny.nation");
        Path file = file("t", ".parquet");
        byte[] good = Files.readAllBytes(file);
        byte[] badPage = good.clone();
        Arrays.fill(badPage, 4, 60, (byte) -1);
        Session reading = with("parquet_small_file_threshold", smallFileThreshold);

        for (byte[] bytes : List.of(badPage, new byte[good.length], Arrays.copyOf(good, good.length / 2), new byte[0])) {
            Files.write(file, bytes);
            assertTrinoExceptionThrownBy(() -> lake.execute(reading, "SELECT * FROM t")).hasErrorCode(DELTA_CLONE_BAD_DATA_FILE).hasMessageContaining(file.toString());
        }
        Files.delete(file);
        assertTrinoExceptionThrownBy(() -> lake.execute(reading, "SELECT * FROM t")).hasErrorCode(DELTA_CLONE_FILE_MISSING).hasMessageContaining(file.toString()).hasMessageNotContaining("clone");
    }

    @ParameterizedTest
    @ValueSource(strings = {"0B", "3MB"})
    void wrongSizeInTheLogLosesNoRows(String smallFileThreshold)
            throws IOException
    {
        lake.execute(with("parquet_writer_row_group_max_row_count", "1000"), "CREATE TABLE t AS SELECT id FROM UNNEST(sequence(1, 5000)) AS ids(id)");
        long size = Files.size(file("t", ".parquet"));
        Session reading = with("parquet_small_file_threshold", smallFileThreshold, "max_split_size", "4kB");

        for (long logged : List.of(1L, size / 2, size - 1, size + 100)) {
            restateLastFile("t", add -> add.put("size", logged));
            assertThat(lake.rows(reading, "SELECT count(id), sum(id) FROM t")).as("%s of %s bytes", logged, size).containsExactly(row(5000L, 12_502_500L));
        }
    }

    @ParameterizedTest
    @ValueSource(longs = {-1, Long.MAX_VALUE})
    void aRowGroupThatNoSplitTakesFailsTheQuery(long offset)
            throws IOException
    {
        lake.execute(
                with("parquet_writer_row_group_max_row_count", "1000"),
                "CREATE TABLE t AS SELECT id other, id FROM UNNEST(sequence(1, 5000)) AS ids(id)");
        Path file = file("t", ".parquet");
        Files.write(file, Footers.restate(Files.readAllBytes(file), footer -> footer.getRow_groups().getLast().getColumns().getFirst()
                .getMeta_data().setData_page_offset(offset).unsetDictionary_page_offset()));

        for (String splitSize : List.of("1GB", "4kB")) {
            assertTrinoExceptionThrownBy(() -> lake.execute(with("max_split_size", splitSize), "SELECT sum(id) FROM t"))
                    .hasErrorCode(DELTA_CLONE_BAD_DATA_FILE)
                    .hasMessageContaining("A row group starts at byte");
        }
    }

    @Test
    void absurdSizeMakesABoundedNumberOfSplits()
    {
        DataFile file = new DataFile("a", Map.of(), Long.MAX_VALUE, 0, false, Optional.empty(), Optional.empty(), OptionalLong.empty());

        assertThat(FileSplit.cut(file, 1024, 0.05, false)).hasSize(10_000).allMatch(split -> split.start() >= 0);
    }

    @Test
    void timeBeyondTheTypesRangeIsNull()
            throws IOException
    {
        run("CREATE TABLE t AS SELECT 1 id");
        restateLastFile("t", add -> add.put("modificationTime", 1_700_000_000_000_000_000L));

        assertThat(rows("SELECT id, \"$file_modified_time\" FROM t")).containsExactly(row(1, null));
        assertThat(rows("SELECT id FROM t WHERE \"$file_modified_time\" > TIMESTAMP '2000-01-01 00:00:00 UTC'")).isEmpty();
        assertThat(rows("SELECT record_count, modification_time FROM \"t$files\"")).containsExactly(row(1L, null));
    }

    @Test
    void aFooterThatLacksAColumnNamesTheFile()
            throws IOException
    {
        run("CREATE TABLE t (id integer) WITH (checkpoint_interval = 1)");
        run("INSERT INTO t VALUES 1");
        Consumer<FileMetaData> damage = footer -> footer.getRow_groups().getFirst().getColumns().getFirst().unsetMeta_data();
        Path file = file("t", ".parquet");
        Files.write(file, Footers.restate(Files.readAllBytes(file), damage));
        assertFails("SELECT * FROM t", DELTA_CLONE_BAD_DATA_FILE, file.toString(), "does not describe every column");

        Path checkpoint = folder("t").resolve("_delta_log/00000000000000000001.checkpoint.parquet");
        Files.write(checkpoint, Footers.restate(Files.readAllBytes(checkpoint), damage));
        run("CALL system.flush_metadata_cache()");
        assertFails("SELECT * FROM t", DELTA_CLONE_BAD_LOG, checkpoint.toString(), "does not describe every column");
    }

    @Test
    void unusableTypeInAFooterNamesTheFile()
            throws IOException
    {
        run("CREATE TABLE t AS SELECT CAST(1 AS decimal(38,0)) x");
        Path file = file("t", ".parquet");
        Files.write(file, Footers.restate(Files.readAllBytes(file), footer -> footer.getSchema().getLast().setType_length(32).setPrecision(50).unsetLogicalType()));

        assertFails("SELECT * FROM t", DELTA_CLONE_BAD_DATA_FILE, file.toString());
    }

    @Test
    void missingBorrowedFile()
            throws IOException
    {
        run("CREATE TABLE t AS SELECT 1 id");
        String gone = lake.newLocation() + "/gone.parquet";
        restateLastFile("t", add -> add.put("path", gone));
        restateMetadata("t", metadata -> metadata.withObjectProperty("configuration").put("clone.source", "lake.prod.orders"));

        assertFails("SELECT * FROM t", DELTA_CLONE_FILE_MISSING, gone, "borrowed it from its source lake.prod.orders", "vacuumed or dropped", "refresh_clone(clone => '%s.t', discard_changes => true)".formatted(schema));
    }

    @Test
    void typesThatDoNotWidenAreRefused()
            throws IOException
    {
        run("CREATE TABLE recorded AS SELECT 1 x", "CREATE TABLE unrecorded AS SELECT 1 x");
        annotateFirstColumn("recorded", DeltaField.TYPE_CHANGES, "[{\"fromType\":\"long\",\"toType\":\"integer\"}]");
        restateMetadata("unrecorded", metadata -> metadata.put("schemaString", metadata.get("schemaString").asText().replace("integer", "string")));

        assertFails("SELECT * FROM recorded", DELTA_CLONE_UNSUPPORTED_FEATURE, "typeWidening", "Column x", "long");
        assertFails("SELECT * FROM unrecorded", DELTA_CLONE_BAD_DATA_FILE, file("unrecorded", ".parquet").toString(), "column x", "varchar");
    }

    private void createWithVector()
    {
        run("CREATE TABLE t WITH (deletion_vectors_enabled = true) AS SELECT * FROM (VALUES 0, 1, 2, 3) AS v(id)", "DELETE FROM t WHERE id = 1");
    }

    private Path file(String table, String ending)
            throws IOException
    {
        return getOnlyElement(files(folder(table)).stream().filter(file -> file.toString().endsWith(ending) && !file.toString().contains("_delta_log")).toList());
    }
}
