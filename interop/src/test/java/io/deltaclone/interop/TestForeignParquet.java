package io.deltaclone.interop;

import com.fasterxml.jackson.databind.node.JsonNodeFactory;
import com.google.common.primitives.Bytes;
import io.airlift.compress.v3.lz4.Lz4FrameCompressor;
import io.deltaclone.scan.ScanTest;
import io.deltaclone.testing.Footers;
import org.apache.parquet.format.ColumnChunk;
import org.apache.parquet.format.ColumnIndex;
import org.apache.parquet.format.CompressionCodec;
import org.apache.parquet.format.DecimalType;
import org.apache.parquet.format.FileMetaData;
import org.apache.parquet.format.LogicalType;
import org.apache.parquet.format.OffsetIndex;
import org.apache.parquet.format.PageHeader;
import org.apache.parquet.format.Util;
import org.junit.jupiter.api.Test;

import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;

import static io.deltaclone.error.DeltaCloneErrorCode.DELTA_CLONE_BAD_DATA_FILE;
import static io.trino.testing.TestingNames.randomNameSuffix;
import static java.nio.ByteOrder.LITTLE_ENDIAN;
import static org.assertj.core.api.Assertions.assertThat;

/**
 * Every codec that other engines write, and files with a defect in something that a query can do without.
 */
final class TestForeignParquet
        extends ScanTest
{
    // Four row groups of ten pages, each with a page index
    private static final String WRITE =
            """
            import pyarrow.parquet
            ids = range(4000)
            table = pyarrow.table({
                'other': pyarrow.array(ids, pyarrow.int32()),
                'id': list(ids),
                'word': ['w%%d' %% (id %% 7) for id in ids],
                'items': [[id, None] if id %% 3 else None for id in ids],
                'nothing': pyarrow.array([None] * 4000, pyarrow.string())})
            pyarrow.parquet.write_table(
                table, location, row_group_size=1000, data_page_size=1, write_batch_size=100, write_page_index=True, %s)
            """;

    @Test
    void codecsOfPyarrow()
            throws IOException
    {
        createTable();
        int files = 0;
        for (String codec : List.of("none", "snappy", "gzip", "brotli", "lz4", "zstd")) {
            for (String version : List.of("1.0", "2.0")) {
                addFile(write("compression='%s', data_page_version='%s', use_dictionary=['word', 'nothing']".formatted(codec, version)));
                files++;
            }
        }
        addFile(write("compression='zstd', compression_level=22"));
        // Before LZ4_RAW had a number of its own, Arrow gave the same pages that of LZ4
        addFile(Footers.restate(write("compression='lz4'"), footer ->
                chunks(footer).forEach(chunk -> chunk.getMeta_data().setCodec(CompressionCodec.LZ4))));
        assertReads(files + 2);
        assertThat(measure("SELECT word, items FROM t WHERE id = 2345").rowsRead()).as("one page of each file")
                .isEqualTo(100L * (files + 2));
    }

    @Test
    void codecsOfSpark()
    {
        Path folder = Workspace.newFolder("codecs");
        for (String codec : List.of("lz4", "lz4_raw")) {
            Spark.shared().sql("INSERT OVERWRITE DIRECTORY '%s/c=%s' USING parquet ".formatted(folder, codec)
                    + "OPTIONS (compression '%s') SELECT id FROM range(100000)".formatted(codec));
        }
        run("CALL system.shallow_clone('file://%s', '%s.t')".formatted(folder, schema));
        assertThat(rows("SELECT c, sum(id) FROM t GROUP BY c"))
                .containsExactlyInAnyOrder(row("lz4", 4_999_950_000L), row("lz4_raw", 4_999_950_000L));
    }

    // Early releases of Arrow's Rust writer
    @Test
    void pagesInLz4Frames()
            throws IOException
    {
        createTable();
        byte[] plain = write("compression='none', use_dictionary=False");
        ByteArrayOutputStream file = new ByteArrayOutputStream();
        file.write(plain, 0, 4);
        Map<Long, long[]> places = new HashMap<>();
        for (ColumnChunk chunk : chunks(footerOf(plain))) {
            int start = file.size();
            long offset = chunk.getMeta_data().getData_page_offset();
            InputStream pages = new ByteArrayInputStream(plain, (int) offset, (int) chunk.getMeta_data().getTotal_compressed_size());
            while (pages.available() > 0) {
                PageHeader header = Util.readPageHeader(pages);
                byte[] page = pages.readNBytes(header.getCompressed_page_size());
                byte[] frame = new byte[Lz4FrameCompressor.create().maxCompressedLength(page.length)];
                int length = Lz4FrameCompressor.create().compress(page, 0, page.length, frame, 0, frame.length);
                Util.writePageHeader(header.setCompressed_page_size(length), file);
                file.write(frame, 0, length);
            }
            places.put(offset, new long[] {start, file.size() - start});
        }
        file.write(plain, footerStart(plain), plain.length - footerStart(plain));
        addFile(Footers.restate(file.toByteArray(), footer -> chunks(footer).forEach(chunk -> {
            long[] place = places.get(chunk.getMeta_data().getData_page_offset());
            chunk.getMeta_data().setCodec(CompressionCodec.LZ4).setData_page_offset(place[0]).setTotal_compressed_size(place[1]);
            chunk.unsetColumn_index_offset();
        })));
        assertReads(1);
    }

    @Test
    void codecsOfCheckpoints()
            throws IOException
    {
        run("CREATE TABLE t WITH (checkpoint_interval = 1, partitioned_by = ARRAY['p']) AS SELECT 1 id, 'a' p");
        run("INSERT INTO t VALUES (2, 'b')");
        Files.delete(folder("t").resolve("_delta_log/00000000000000000001.crc"));
        Files.delete(folder("t").resolve("_delta_log/00000000000000000001.json"));
        for (String codec : List.of("brotli", "lz4")) {
            DeltaRs.shared().python(
                    folder("t").resolve("_delta_log/00000000000000000001.checkpoint.parquet"),
                    "import pyarrow.parquet as parquet\n"
                            + "parquet.write_table(parquet.read_table(location), location, compression='%s')".formatted(codec));
            assertThat(rows("SELECT * FROM t")).containsExactlyInAnyOrder(row(1, "a"), row(2, "b"));
        }
    }

    @Test
    void unusableIndexesAndStatistics()
            throws IOException
    {
        createTable();
        byte[] whole = write("use_dictionary=False");
        List<Consumer<ColumnChunk>> defects = List.of(
                chunk -> chunk.setColumn_index_offset(7),
                chunk -> chunk.setOffset_index_offset(1L << 40),
                chunk -> chunk.setOffset_index_length(1),
                ColumnChunk::unsetOffset_index_offset,
                chunk -> chunk.getMeta_data().setBloom_filter_offset(9),
                chunk -> chunk.getMeta_data().getStatistics().setMin_value(new byte[1]).setMax_value(new byte[] {'z'}));
        for (Consumer<ColumnChunk> defect : defects) {
            addFile(Footers.restate(whole, footer -> chunks(footer).forEach(defect)));
        }
        // Indexes that can be decoded, but are wrong
        addFile(withIndexes(whole, _ -> {}, index -> index.getPage_locations().forEach(page -> page.compressed_page_size -= 20)));
        addFile(withIndexes(whole, _ -> {}, index -> index.getPage_locations().forEach(page -> page.offset += 3)));
        addFile(withIndexes(whole, _ -> {}, index -> index.getPage_locations().forEach(page -> page.first_row_index = 0)));
        addFile(withIndexes(whole, _ -> {}, index -> index.getPage_locations().removeLast()));
        addFile(withIndexes(whole, index -> Collections.fill(index.getNull_pages(), true), _ -> {}));
        assertReads(defects.size() + 5);
    }

    @Test
    void defectsInAColumnThatIsNotRead()
            throws IOException
    {
        createTable();
        byte[] whole = write("compression='snappy'");
        addFile(Footers.restate(whole, footer -> footer.getRow_groups().forEach(group ->
                group.getColumns().getFirst().getMeta_data().getStatistics().setMin_value(new byte[1]))));
        addFile(withUnknownType(whole));
        assertThat(value("SELECT sum(other) FROM t")).as("an unknown logical type leaves the physical one").isEqualTo(2 * 7_998_000L);

        addFile(Footers.restate(whole, footer -> footer.getSchema().get(1).setLogicalType(LogicalType.DECIMAL(new DecimalType(2, 30)))));
        assertReads(3);
        assertFails("SELECT sum(other) FROM t", DELTA_CLONE_BAD_DATA_FILE, "other", "logical type");
    }

    @Test
    void aRowGroupThatStartsOutsideItsFileIsNotPassedOver()
            throws IOException
    {
        createTable();
        byte[] whole = write("compression='snappy'");
        addFile(withLastRowGroupAt(1L << 40, whole));
        assertThat(value("SELECT sum(id) FROM t")).as("the last split has no end").isEqualTo(7_998_000L);

        addFile(withLastRowGroupAt(Long.MAX_VALUE, whole));
        assertFails("SELECT sum(id) FROM t", DELTA_CLONE_BAD_DATA_FILE, "A row group starts at byte");
    }

    private static byte[] withLastRowGroupAt(long offset, byte[] file)
            throws IOException
    {
        return Footers.restate(file, footer -> footer.getRow_groups().getLast().getColumns().getFirst().getMeta_data()
                .setData_page_offset(offset).unsetDictionary_page_offset());
    }

    // No library writes a type that it does not know, so the field's number is changed in the encoded footer.
    private static byte[] withUnknownType(byte[] file)
            throws IOException
    {
        byte[] marked =
                Footers.restate(file, footer -> footer.getSchema().get(1).setLogicalType(LogicalType.DECIMAL(new DecimalType(61, 62))));
        int at = Bytes.indexOf(Arrays.copyOfRange(marked, footerStart(marked), marked.length), new byte[] {0x5C, 0x15, 122, 0x15, 124});
        assertThat(at).isPositive();
        // Number 9 is reserved, and no release of the format has used it
        marked[footerStart(marked) + at] = (byte) 0x9C;
        return marked;
    }

    private static byte[] withIndexes(byte[] file, Consumer<ColumnIndex> changeColumns, Consumer<OffsetIndex> changeOffsets)
            throws IOException
    {
        FileMetaData changed = footerOf(file);
        ByteArrayOutputStream output = new ByteArrayOutputStream();
        output.write(file, 0, footerStart(file));
        for (ColumnChunk chunk : chunks(changed)) {
            ColumnIndex columns =
                    Util.readColumnIndex(new ByteArrayInputStream(file, (int) chunk.column_index_offset, chunk.column_index_length));
            OffsetIndex offsets =
                    Util.readOffsetIndex(new ByteArrayInputStream(file, (int) chunk.offset_index_offset, chunk.offset_index_length));
            changeColumns.accept(columns);
            changeOffsets.accept(offsets);
            chunk.setColumn_index_offset(output.size());
            Util.writeColumnIndex(columns, output);
            chunk.setColumn_index_length(output.size() - (int) chunk.column_index_offset).setOffset_index_offset(output.size());
            Util.writeOffsetIndex(offsets, output);
            chunk.setOffset_index_length(output.size() - (int) chunk.offset_index_offset);
        }
        output.write(file, footerStart(file), file.length - footerStart(file));
        return Footers.restate(output.toByteArray(), footer -> footer.setRow_groups(changed.getRow_groups()));
    }

    private void assertReads(long files)
    {
        assertThat(rows("SELECT sum(id), count(DISTINCT word), sum(items[1]), count(nothing) FROM t"))
                .containsExactly(row(files * 7_998_000, 7L, files * 5_330_667, 0L));
        for (String threshold : List.of("0B", "3MB")) {
            String sql = "SELECT id, word, items, count(*) FROM t WHERE id IN (2345, 3998) AND word IN ('w0', 'w1') GROUP BY 1, 2, 3";
            assertThat(lake.rows(with("parquet_small_file_threshold", threshold), sql))
                    .containsExactlyInAnyOrder(row(2345L, "w0", row(2345L, null), files), row(3998L, "w1", row(3998L, null), files));
        }
    }

    private void createTable()
    {
        run("CREATE TABLE t (other integer, id bigint, word varchar, items array(bigint), nothing varchar)");
    }

    private static byte[] write(String options)
            throws IOException
    {
        Path file = Workspace.newFolder("parquet").resolve("file.parquet");
        DeltaRs.shared().python(file, WRITE.formatted(options));
        return Files.readAllBytes(file);
    }

    private void addFile(byte[] bytes)
            throws IOException
    {
        Path file = Files.write(folder("t").resolve(randomNameSuffix() + ".parquet"), bytes);
        commit("t", action("add", JsonNodeFactory.instance.objectNode().put("path", file.getFileName().toString())
                .put("size", bytes.length)));
    }

    private static List<ColumnChunk> chunks(FileMetaData footer)
    {
        return footer.getRow_groups().stream().flatMap(group -> group.getColumns().stream()).toList();
    }

    private static FileMetaData footerOf(byte[] file)
            throws IOException
    {
        return Util.readFileMetaData(new ByteArrayInputStream(file, footerStart(file), file.length));
    }

    private static int footerStart(byte[] file)
    {
        return file.length - 8 - ByteBuffer.wrap(file).order(LITTLE_ENDIAN).getInt(file.length - 8);
    }
}
