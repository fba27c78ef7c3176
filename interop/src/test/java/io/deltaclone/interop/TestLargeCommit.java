package io.deltaclone.interop;

import com.fasterxml.jackson.databind.node.TextNode;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import software.amazon.awssdk.services.s3.S3Client;

import java.io.BufferedReader;
import java.io.IOException;
import java.io.InputStreamReader;
import java.io.Writer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.SQLException;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.IntStream;

import static io.deltaclone.interop.RealServer.S3_CATALOG;
import static io.deltaclone.interop.Rows.row;
import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.UUID.randomUUID;
import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

/**
 * Logs that are large beside the server's 1 GB heap.
 */
final class TestLargeCommit
{
    private static final int FILES = 100_000;
    private static final String FIRST_COMMIT = "/_delta_log/00000000000000000000.json";

    @Test
    @Tag("slow")
    void testShallowCloneOfAHugeTable()
            throws IOException, SQLException
    {
        RealServer server = RealServer.shared();
        S3Client s3 = Minio.shared().client();
        String bucket = Minio.shared().createBucket();
        Path commit = Workspace.newFolder("large").resolve("commit.json");
        writeCommit(commit, FILES, 10, "x".repeat(240));
        s3.putObject(request -> request.bucket(bucket).key("source" + FIRST_COMMIT), commit);
        Files.delete(commit);

        server.sql(S3_CATALOG, "CREATE SCHEMA large WITH (location = 's3://%s/schema')".formatted(bucket));
        server.sql(S3_CATALOG, "CALL system.shallow_clone('s3://%1$s/source', 'large.clone', 's3://%1$s/clone')".formatted(bucket));

        assertThat(s3.headObject(request -> request.bucket(bucket).key("clone" + FIRST_COMMIT)).contentLength()).isGreaterThan(500L << 20);
        Pattern borrowed = Pattern.compile("\"path\":\"s3://" + bucket + "/source/part-(\\d+)\\.parquet\"");
        try (BufferedReader lines = new BufferedReader(new InputStreamReader(s3.getObject(request -> request.bucket(bucket).key("clone" + FIRST_COMMIT)), UTF_8))) {
            int[] files = lines.lines().map(borrowed::matcher).filter(Matcher::find).mapToInt(path -> Integer.parseInt(path.group(1))).sorted().toArray();
            assertThat(files).isEqualTo(IntStream.range(0, FILES).toArray());
        }
        DeltaRs.shared().python(
                "s3://" + bucket + "/clone",
                "files = len(deltalake.DeltaTable(location).file_uris())\nassert files == %s, files".formatted(FILES));
        assertThat(server.sql(S3_CATALOG, "SELECT version, operation FROM large.\"clone$history\"")).containsExactly(row(0, "CLONE"));
        server.sql(S3_CATALOG, "CALL system.unregister_table('large', 'clone')");
    }

    @Test
    @Tag("slow")
    void testCheckpointOfOver2GbOfStatistics()
            throws IOException, SQLException
    {
        RealServer server = RealServer.shared();
        int files = 16_000;
        Path folder = Workspace.newFolder("wide");
        Path commit = Path.of(folder + "/source" + FIRST_COMMIT);
        Files.createDirectories(commit.getParent());
        writeCommit(commit, files, 135, "x".repeat(480));
        assertThat(Files.size(commit)).isGreaterThan(2L << 30);

        server.sql("lake", "CREATE SCHEMA wide");
        server.sql("lake", "CALL system.shallow_clone('%1$s/source', 'wide.clone', '%1$s/clone')".formatted(folder));

        // Only the checkpoint is left to answer from
        Files.delete(commit);
        Files.writeString(Path.of(folder + "/clone" + FIRST_COMMIT), "{\"commitInfo\":{}}");
        assertThat(server.sql("lake", "SELECT count(*) FROM wide.clone")).containsExactly(row(1000L * files));

        // The few files that are left lie in every batch of the checkpoint, and must not keep those on the heap
        Files.write(Path.of(folder + "/clone/_delta_log/00000000000000000001.json"), IntStream.range(0, files)
                .filter(number -> number % 200 != 0)
                .mapToObj(number -> "{\"remove\":{\"path\":\"file:%s/source/part-%s.parquet\",\"deletionTimestamp\":1,\"dataChange\":true}}".formatted(folder, number))
                .toList());
        server.sql("lake", "CALL system.shallow_clone('wide.clone', 'wide.thinned')");
        assertThat(server.sql("lake", "SELECT count(*) FROM wide.thinned")).containsExactly(row(1000L * files / 200));
        server.sql("lake", "DROP SCHEMA wide CASCADE");
    }

    // The data files don't exist: a shallow clone of the latest version never opens them.
    private static void writeCommit(Path file, int files, int columns, String padding)
            throws IOException
    {
        String fields = eachColumn(columns, "{'name':'%s','type':'string','nullable':true,'metadata':{}}");
        String stats = "{'numRecords':1000,'minValues':{%s},'maxValues':{%s},'nullCount':{%s}}".formatted(
                eachColumn(columns, "'%s':'least-#" + padding + "'"),
                eachColumn(columns, "'%s':'most-#" + padding + "'"),
                eachColumn(columns, "'%s':0"));
        String add = json("{'add':{'path':'part-#.parquet','partitionValues':{},'size':1000,'modificationTime':1,'dataChange':true,'stats':%s}}", stats);
        try (Writer out = Files.newBufferedWriter(file)) {
            out.write("{\"protocol\":{\"minReaderVersion\":1,\"minWriterVersion\":2}}\n");
            out.write(json(
                    "{'metaData':{'id':'" + randomUUID() + "','format':{'provider':'parquet','options':{}},'partitionColumns':[],'configuration':{'delta.dataSkippingNumIndexedCols':'-1'},'schemaString':%s}}",
                    "{'type':'struct','fields':[" + fields + "]}"));
            for (int number = 0; number < files; number++) {
                out.write(add.replace("#", String.valueOf(number)));
            }
        }
    }

    private static String eachColumn(int columns, String template)
    {
        return IntStream.range(0, columns).mapToObj(column -> template.formatted("column_" + column)).collect(joining(","));
    }

    /**
     * A line of JSON with another JSON document inside it as a string. Both are given with single quotes.
     */
    private static String json(String outer, String inner)
    {
        return outer.replace('\'', '"').formatted(new TextNode(inner.replace('\'', '"'))) + "\n";
    }
}
