package io.deltaclone.interop;

import com.azure.core.util.BinaryData;
import com.azure.storage.blob.BlobClient;
import com.azure.storage.blob.BlobContainerClient;
import com.azure.storage.blob.models.BlobItem;
import io.deltaclone.testing.Lake;
import io.trino.Session;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.EnumSource;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.regex.Pattern;
import java.util.stream.Stream;

import static io.deltaclone.error.DeltaCloneErrorCode.DELTA_CLONE_LOCATION_OVERLAP;
import static io.deltaclone.storage.TestingStorage.with;
import static io.trino.testing.assertions.TrinoExceptionAssert.assertTrinoExceptionThrownBy;
import static org.assertj.core.api.Assertions.assertThat;

/**
 * One folder on Azurite under each of its names.
 */
@Tag("slow")
final class TestAzureSpellings
{
    private static final String CATALOG = "azure_spellings";
    private static final Path REGISTRY = Workspace.newFolder("registry");

    private final Lake lake = Lake.shared();
    private final Session session = lake.newSchema(CATALOG);
    private final String schema = session.getSchema().orElseThrow();
    private final String container = Azurite.shared().createContainer(Azurite.ACCOUNT).replaceAll(".*//|@.*", "");

    enum Spelling
    {
        ABFS("abfs://%s@lake.dfs.localhost/%s"),
        ABFSS("abfss://%s@lake.dfs.localhost/%s"),
        WASBS("wasbs://%s@lake.blob.localhost/%s"),
        BLOB_URL("https://lake.blob.localhost/%s/%s"),
        DFS_URL("https://lake.dfs.localhost/%s/%s");

        private final String form;

        Spelling(String form)
        {
            this.form = form;
        }
    }

    @BeforeAll
    static void addCatalog()
    {
        Lake.shared().addCatalog(CATALOG, with(Azurite.shared().catalogProperties(), Map.of(
                "delta.clone.registry-location", "file://" + REGISTRY,
                "delta.vacuum.min-retention", "0s")));
    }

    @ParameterizedTest
    @EnumSource(names = {"ABFSS", "WASBS"})
    void vacuumKeepsOwnFilesUnderEverySpelling(Spelling own)
    {
        create(own);
        // Another writer names each partition's file by an absolute path
        BlobClient commit = blobs().getBlobClient("t/_delta_log/00000000000000000000.json");
        Iterator<Spelling> spellings = List.of(Spelling.values()).iterator();
        String respelled = Pattern.compile("(?<=\"path\":\")").matcher(commit.downloadContent().toString())
                .replaceAll(_ -> at(spellings.next(), "foreign/"));
        assertThat(spellings).isExhausted();
        for (String file : dataFiles("t")) {
            blobs().getBlobClient("foreign" + file.substring(1)).upload(blobs().getBlobClient(file).downloadContent());
        }
        blobs().getBlobClient("foreign/_delta_log/00000000000000000000.json").upload(BinaryData.fromString(respelled));
        blobs().getBlobClient("foreign/stray.parquet").upload(BinaryData.fromString("stray"));
        register("foreign", at(own, "foreign"));

        vacuum("foreign");
        assertThat(dataFiles("foreign")).hasSize(5).doesNotContain("foreign/stray.parquet");
        run("CALL system.shallow_clone('#.foreign', '#.c')", "DELETE FROM foreign WHERE id > 1");
        assertThat(removedPaths("foreign/_delta_log/00000000000000000001.json"))
                .hasSize(4)
                .allSatisfy(path -> assertThat(respelled).as("a remove repeats its add's path").contains('"' + path + '"'));
        vacuum("foreign");
        assertThat(sum("c")).isEqualTo(15);

        run("DROP TABLE c");
        vacuum("foreign");
        assertThat(dataFiles("foreign")).hasSize(1);
        assertThat(sum("foreign")).isEqualTo(1);
    }

    @ParameterizedTest
    @CsvSource({"ABFSS, WASBS", "WASBS, BLOB_URL"})
    void cloneOutlivesANewSpellingOfItsSource(Spelling first, Spelling second)
    {
        create(first);
        run("CALL system.shallow_clone('#.t', '#.c')", "CALL system.shallow_clone('#.t', '#.published')");
        run("INSERT INTO published VALUES (6, 6)");
        respellSource(second);
        run("CALL system.publish_clone('#.published')", "DROP TABLE published");
        vacuum("t");
        assertThat(sum("t")).isEqualTo(21);

        run("DELETE FROM t");
        vacuum("t");
        assertThat(sum("c")).isEqualTo(15);
        run("CALL system.refresh_clone('#.c')");
        assertThat(lake.value(session, "SELECT count(*) FROM c")).isEqualTo(0L);
    }

    @Test
    void claimThatAnEarlierReleaseFiledUnderWasbAloneProtects()
            throws IOException
    {
        create(Spelling.WASBS);
        run("CALL system.shallow_clone('#.t', '#.c')");
        String status = "SELECT status FROM system.clones WHERE schema_name = '%s'".formatted(schema);
        deleteClaimUnderAbfs();
        assertThat(lake.value(session, status)).isEqualTo("unprotected");
        run("CALL system.maintain_clones(schema_name => '#')");
        assertThat(lake.value(session, status)).isEqualTo("healthy");

        deleteClaimUnderAbfs();
        respellSource(Spelling.ABFS);
        run("DELETE FROM t");
        vacuum("t");
        assertThat(sum("c")).isEqualTo(15);
    }

    @Test
    void vacuumKeepsAFileWhoseHostHasCapitalsOrAPort()
    {
        List<String> forms = List.of(
                "abfss://%s@Lake.dfs.localhost/%s",
                "https://LAKE.Blob.localhost/%s/%s",
                "https://lake.blob.localhost:443/%s/%s");
        run("CREATE TABLE t (id integer) WITH (location = '%s')".formatted(at(Spelling.ABFSS, "t")));
        StringBuilder commit = new StringBuilder();
        for (String form : forms) {
            String file = "t/%s.parquet".formatted(forms.indexOf(form));
            blobs().getBlobClient(file).upload(BinaryData.fromString("data"));
            commit.append(
                    """
                    {"add":{"path":"%s","partitionValues":{},"size":4,"modificationTime":1,"dataChange":true}}
                    """.formatted(form.formatted(container, file)));
        }
        blobs().getBlobClient("t/_delta_log/00000000000000000001.json").upload(BinaryData.fromString(commit.toString()));
        blobs().getBlobClient("t/stray.parquet").upload(BinaryData.fromString("stray"));
        vacuum("t");
        assertThat(dataFiles("t")).containsExactly("t/0.parquet", "t/1.parquet", "t/2.parquet");
    }

    @Test
    void cloneCannotLieInsideItsSourceUnderAnotherSpelling()
    {
        create(Spelling.ABFSS);
        for (Spelling other : List.of(Spelling.WASBS, Spelling.BLOB_URL)) {
            assertTrinoExceptionThrownBy(() -> run("CALL system.deep_clone('#.t', '#.c', '%s')".formatted(at(other, "t/inner"))))
                    .hasErrorCode(DELTA_CLONE_LOCATION_OVERLAP);
        }
        assertThat(dataFiles("t")).hasSize(5);
    }

    private void deleteClaimUnderAbfs()
            throws IOException
    {
        int deleted = 0;
        try (Stream<Path> entries = Files.walk(REGISTRY.resolve("claims"))) {
            for (Path entry : entries.filter(Files::isRegularFile).toList()) {
                if (Files.readString(entry).contains(at(Spelling.ABFSS, "t"))) {
                    Files.delete(entry);
                    deleted++;
                }
            }
        }
        assertThat(deleted).isEqualTo(1);
    }

    private void create(Spelling spelling)
    {
        run("CREATE TABLE t WITH (location = '%s', partitioned_by = ARRAY['p']) AS SELECT id, id p FROM UNNEST(sequence(1, 5)) t(id)"
                .formatted(at(spelling, "t")));
    }

    private void respellSource(Spelling spelling)
    {
        run("CALL system.unregister_table('#', 't')");
        register("t", at(spelling, "t"));
    }

    private void register(String table, String location)
    {
        run("CALL system.register_table('#', '%s', '%s')".formatted(table, location));
    }

    private void vacuum(String table)
    {
        run("CALL system.vacuum('#', '%s', '0s')".formatted(table));
    }

    private long sum(String table)
    {
        return (long) lake.value(session, "SELECT sum(id) FROM " + table);
    }

    private String at(Spelling spelling, String path)
    {
        return spelling.form.formatted(container, path);
    }

    private BlobContainerClient blobs()
    {
        return Azurite.shared().client(Azurite.ACCOUNT).getBlobContainerClient(container);
    }

    private List<String> dataFiles(String folder)
    {
        return blobs().listBlobs().stream().map(BlobItem::getName)
                .filter(name -> name.startsWith(folder + "/") && !name.contains("/_"))
                .toList();
    }

    private List<String> removedPaths(String commit)
    {
        return Pattern.compile("\"path\":\"([^\"]+)").matcher(blobs().getBlobClient(commit).downloadContent().toString()).results()
                .map(path -> path.group(1))
                .toList();
    }

    private void run(String... statements)
    {
        Stream.of(statements).forEach(sql -> lake.execute(session, sql.replace("#", schema)));
    }
}
