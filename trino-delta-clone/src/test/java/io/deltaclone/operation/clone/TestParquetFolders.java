package io.deltaclone.operation.clone;

import io.deltaclone.error.DeltaCloneErrorCode;
import org.junit.jupiter.api.Test;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.FileTime;
import java.time.Instant;
import java.util.Arrays;
import java.util.List;

import static io.deltaclone.error.DeltaCloneErrorCode.DELTA_CLONE_INCOMPATIBLE_FILES;
import static io.deltaclone.error.DeltaCloneErrorCode.DELTA_CLONE_INVALID_ARGUMENT;
import static io.deltaclone.error.DeltaCloneErrorCode.DELTA_CLONE_NOT_A_DELTA_TABLE;
import static io.deltaclone.error.DeltaCloneErrorCode.DELTA_CLONE_NOT_PARQUET;
import static io.deltaclone.storage.TestingStorage.write;
import static io.deltaclone.write.ForeignCommits.actions;
import static org.assertj.core.api.Assertions.assertThat;

final class TestParquetFolders
        extends ParquetSourceTest
{
    private final Path source = path(lake.newLocation());

    @Test
    void partitionsComeFromFolderNames()
            throws IOException
    {
        Path file = write(source.resolve("n=1/big=5000000000/_day=2026-01-02/code=007/city=a%2Fb c/k=1/part-0.parquet"), "SELECT 1 id, SMALLINT '1' k");
        write(source.resolve("n=-2/big=1/_day=__HIVE_DEFAULT_PARTITION__/plain/code=8/city=/k=2/data"), "SELECT 2 id");
        for (String ignored : List.of("_SUCCESS", "_temporary/0/part-1.parquet", ".staging/n=3/x", "n=1/.part-0.parquet.crc", "upload._COPYING_")) {
            Files.createDirectories(source.resolve(ignored).getParent());
            Files.writeString(source.resolve(ignored), "not Parquet");
        }
        Files.createFile(source.resolve("n=1_$folder$"));
        Files.createSymbolicLink(file.resolveSibling("link"), write(path(lake.newLocation()).resolve("far"), "SELECT 3 id"));
        run(clone("shallow", "lent"), clone("deep", "copied"));

        assertThat(columns("lent")).containsExactly("id integer", "n integer", "big bigint", "_day date", "code varchar", "city varchar", "k smallint");
        String expected = "VALUES (1, 1, 5000000000, DATE '2026-01-02', '007', 'a/b c', 1), (3, 1, 5000000000, DATE '2026-01-02', '007', 'a/b c', 1), (2, -2, 1, NULL, '8', NULL, 2)";
        assertSameRows("TABLE lent", expected, 3);
        assertSameRows("TABLE copied", expected, 3);
        assertThat(cloneState("lent", "status")).isEqualTo("unprotected");
        assertThat(actions("lent", "add")).noneMatch(add -> add.get("stats").asText().contains("\"k\""));
    }

    @Test
    void schemasAreMergedAsFilesCome()
            throws IOException
    {
        Path first = write(source.resolve("p=1/b"), "SELECT 1 id, CAST(ROW(1) AS row(a integer)) r");
        Files.setLastModifiedTime(first, FileTime.from(Instant.now().minusSeconds(60)));
        run(clone("shallow", "c"));
        write(source.resolve("p=2/a"), "SELECT SMALLINT '2' id");
        runWithoutFooters(List.of(first), refresh("c"));
        assertThat(ids("c")).containsExactly(1, 2);

        write(source.resolve("p=x/a"), "SELECT 'new' added, CAST(ROW('b', 3) AS row(b varchar, a bigint)) r, 5000000000 id");
        run(refresh("c"));
        assertThat(columns("c")).containsExactly("id bigint", "r row(\"a\" bigint, \"b\" varchar)", "added varchar", "p varchar");
        assertSameRows("SELECT id, r.a, r.b, added, p FROM c", "VALUES (1, 1, NULL, NULL, '1'), (2, NULL, NULL, NULL, '2'), (5000000000, 3, 'b', 'new', 'x')", 3);
        assertThat(actions("c", "add")).hasSize(3);

        write(source.resolve("p=4/odd"), "SELECT 'four' id");
        assertFails(refresh("c"), DELTA_CLONE_INCOMPATIBLE_FILES, "p=4/odd", "id as varchar", "bigint");
    }

    @Test
    void refreshInfersPartitionTypesAnew()
            throws IOException
    {
        Path first = write(source.resolve("code=7/file"), "SELECT 1 id");
        run(clone("shallow", "c"));
        Files.copy(first, Files.createDirectory(source.resolve("code=007")).resolve("file"));
        run(refresh("c"));
        assertThat(column("SELECT code FROM c")).containsExactlyInAnyOrder("7", "007");
    }

    @Test
    void refusals()
            throws IOException
    {
        assertFails(clone("shallow", "x"), DELTA_CLONE_NOT_A_DELTA_TABLE, source.toString());
        Path file = write(source.resolve("p=a/file"), "SELECT 1 id");
        byte[] whole = Files.readAllBytes(file);

        assertRefused("p=a/cut", Arrays.copyOf(whole, whole.length - 1), DELTA_CLONE_NOT_PARQUET, "p=a/cut");
        assertRefused("p=a/tiny", new byte[1], DELTA_CLONE_NOT_PARQUET, "p=a/tiny");
        assertRefused("q=a/file", whole, DELTA_CLONE_INCOMPATIBLE_FILES, "[q]");
        assertRefused("file", whole, DELTA_CLONE_INCOMPATIBLE_FILES, "[p]");
        assertRefused("t/_delta_log/00000000000000000000.json", whole, DELTA_CLONE_NOT_PARQUET, "a Delta table");
        assertRefused("t/metadata/v1.metadata.json", whole, DELTA_CLONE_NOT_PARQUET, "an Iceberg table");
        assertRefused(".hoodie/hoodie.properties", whole, DELTA_CLONE_NOT_PARQUET, "a Hudi table");
        assertRefused("_spark_metadata/0", whole, DELTA_CLONE_NOT_PARQUET, "a Spark stream");
        assertRefused("p=a/delta_0000001_0000001_0000/bucket_00000", whole, DELTA_CLONE_NOT_PARQUET, "transactional");
        assertRefused("p=a/typed", Files.readAllBytes(write(path(lake.newLocation()).resolve("typed"), "SELECT 1 id, 2 p")), DELTA_CLONE_INCOMPATIBLE_FILES, "p=a, but that column has type integer");
        assertFails("CALL system.shallow_clone(source => 'file://%s', target => '%s.x', version => 1)".formatted(source, schema), DELTA_CLONE_INVALID_ARGUMENT, "Argument version", "Parquet");

        createSource("delta");
        assertFails("CALL system.shallow_clone('file://%s', '%s.x')".formatted(dataFiles(folder("delta")).getLast().getParent(), schema), DELTA_CLONE_NOT_PARQUET, "a Delta table");
        for (String marker : List.of("metadata/v1.metadata.json", ".hoodie/hoodie.properties", "_spark_metadata/0")) {
            Files.createDirectories(source.resolve(marker).getParent());
            Files.write(source.resolve(marker), whole);
            assertFails("CALL system.shallow_clone('file://%s/p=a', '%s.x')".formatted(source, schema), DELTA_CLONE_NOT_PARQUET, "at file://" + source + ",");
            Files.delete(source.resolve(marker));
        }
        assertFails("CALL system.shallow_clone(source => 'file://%s', target => '%s.x', link => 'hard')".formatted(source, schema), DELTA_CLONE_INVALID_ARGUMENT, "hard link", "overwritten");
        assertThat(column("SHOW TABLES")).doesNotContain("x");
    }

    private void assertRefused(String name, byte[] content, DeltaCloneErrorCode code, String messagePart)
            throws IOException
    {
        Files.createDirectories(source.resolve(name).getParent());
        Files.write(source.resolve(name), content);
        assertFails(clone("deep", "x"), code, messagePart);
        Files.delete(source.resolve(name));
    }

    private String clone(String depth, String target)
    {
        return "CALL system.%s_clone('file://%s', '%s.%s')".formatted(depth, source, schema, target);
    }

    @Test
    void aRefreshThatWidensAFloatHidesNoRow()
            throws IOException
    {
        Path folder = path(lake.newLocation());
        write(folder.resolve("1.parquet"), "SELECT REAL '0.1' x, DECIMAL '0.123456789012345678' d");
        run("CALL system.shallow_clone('%s', '%s.c')".formatted(folder, schema));
        write(folder.resolve("2.parquet"), "SELECT DOUBLE '0' x, DECIMAL '0.123456789012345678' d");
        run(refresh("c"));

        assertThat(value("SELECT count(d) FROM c WHERE x > 0.1e0")).isEqualTo(1L);
        assertThat(value("SELECT CAST(min(d) AS varchar) FROM c")).isEqualTo("0.123456789012345678");
    }

    @Test
    void aRefreshRoundsNoBigintForAColumnThatHeldOnlyNulls()
            throws IOException
    {
        Path folder = path(lake.newLocation());
        write(folder.resolve("1.parquet"), "SELECT 1 n, CAST(NULL AS double) id");
        run("CALL system.shallow_clone('%s', '%s.c')".formatted(folder, schema));
        write(folder.resolve("2.parquet"), "SELECT 2 n, 9007199254740993 id");
        run(refresh("c"));

        assertThat(ids("c")).containsExactly(9007199254740993L, null);
    }

    @Test
    void aLinkToACopyDoesNotCountAsOverwritten()
            throws IOException
    {
        Path folder = path(lake.newLocation());
        Files.setLastModifiedTime(write(folder.resolve("1.parquet"), "SELECT 1 id"), FileTime.fromMillis(1000));
        run("CALL system.deep_clone('%s', '%s.c')".formatted(folder, schema), shallow("c", "linked", "link => 'symbolic'"));

        assertThat(ids("linked")).containsExactly(1);
        assertThat(cloneState("linked", "status")).isEqualTo("healthy");
    }
}
