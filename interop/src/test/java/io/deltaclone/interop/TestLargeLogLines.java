package io.deltaclone.interop;

import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.SQLException;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.stream.IntStream;

import static org.assertj.core.api.Assertions.assertThat;

/**
 * Many tables at once, each with a part of its log that is large beside the server's 1 GB heap.
 */
@Tag("slow")
final class TestLargeLogLines
{
    private static final int TABLES = 8;
    private static final String LONG_TEXT = "x".repeat(60 << 20);

    @Test
    void theServerOutlivesThem()
            throws Exception
    {
        RealServer server = RealServer.shared();
        Path folder = Workspace.newFolder("lines");
        server.sql("lake", "CREATE SCHEMA lines");
        for (int table = 0; table < TABLES; table++) {
            server.sql("lake", "CREATE TABLE lines.t%1$s WITH (location = 'file://%2$s/%1$s') AS SELECT 1 id".formatted(table, folder));
        }
        String columns = "SELECT count(*) FROM information_schema.columns WHERE table_schema = 'lines'";

        link(folder, "00000000000000000001.json", "{\"commitInfo\":{\"note\":\"%s\",\"operation\":\"LONG\"}}".formatted(LONG_TEXT));
        link(folder, "00000000000000000001.crc", "{\"metadata\":{\"id\":\"%s\"}}".formatted(LONG_TEXT));
        link(folder, "_last_checkpoint", "{\"checksum\":\"%s\"}".formatted(LONG_TEXT));
        assertThat(server.sql("lake", columns)).containsExactly(Rows.row(TABLES));
        assertThat(onEachTable(server, "SELECT operation FROM lines.\"t%s$history\" WHERE version = 1")).containsOnly("[[LONG]]");

        link(folder, "00000000000000000002.json", "{\"metaData\":{\"id\":\"%s\"}}".formatted(LONG_TEXT));
        assertThat(onEachTable(server, "SELECT id FROM lines.t%s")).allMatch(answer -> answer.contains("larger heap"));

        // A few kilobytes in the file
        Path checkpoint = folder.resolve("checkpoint");
        DeltaRs.shared().python(checkpoint,
                """
                import pyarrow.parquet
                rows = {'protocol': [{'minReaderVersion': 1, 'minWriterVersion': 2}], 'metaData': [{'id': 'x' * (60 << 20)}]}
                pyarrow.parquet.write_table(pyarrow.table(rows), location, compression='zstd')
                """);
        link(folder, "00000000000000000002.checkpoint.parquet", checkpoint);
        assertThat(onEachTable(server, "SELECT id FROM lines.t%s")).allMatch(answer -> answer.contains("larger heap"));

        for (int table = 0; table < TABLES; table++) {
            server.sql("lake", "CALL system.unregister_table('lines', 't%s')".formatted(table));
        }
        server.sql("lake", "DROP SCHEMA lines");
    }

    private static void link(Path folder, String name, String content)
            throws IOException
    {
        link(folder, name, Files.writeString(folder.resolve(name), content));
    }

    private static void link(Path folder, String name, Path file)
            throws IOException
    {
        for (int table = 0; table < TABLES; table++) {
            Path link = folder.resolve(table + "/_delta_log/" + name);
            Files.deleteIfExists(link);
            Files.createLink(link, file);
        }
    }

    private static List<String> onEachTable(RealServer server, String sql)
    {
        try (ExecutorService clients = Executors.newFixedThreadPool(TABLES)) {
            List<CompletableFuture<String>> answers = IntStream.range(0, TABLES)
                    .mapToObj(table -> CompletableFuture.supplyAsync(() -> answer(server, sql.formatted(table)), clients))
                    .toList();
            return answers.stream().map(CompletableFuture::join).toList();
        }
    }

    private static String answer(RealServer server, String sql)
    {
        try {
            return server.sql("lake", sql).toString();
        }
        catch (SQLException e) {
            return e.getMessage();
        }
    }
}
