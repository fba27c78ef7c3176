package io.deltaclone.storage;

import io.deltaclone.storage.GcsObjects.Refusal;
import io.deltaclone.testing.Lake;
import io.trino.Session;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;

import static com.google.common.collect.Iterables.getOnlyElement;
import static io.deltaclone.error.DeltaCloneErrorCode.DELTA_CLONE_FILE_MISSING;
import static io.deltaclone.storage.TestingStorage.cacheProperties;
import static io.deltaclone.storage.TestingStorage.with;
import static io.trino.testing.assertions.TrinoExceptionAssert.assertTrinoExceptionThrownBy;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

/**
 * {@code fs.cache.enabled} through SQL, on {@link MockGcs}. {@link ObjectStoreContract} has the rest.
 */
final class TestFileCache
{
    private static final String CACHED = "cached_gcs";
    private static final String PLAIN = "plain_gcs";

    @AutoClose
    private static MockGcs gcs;

    private final Lake lake = Lake.shared();
    private final Session session = lake.newSchema(CACHED);
    private final String schema = session.getSchema().orElseThrow();

    @BeforeAll
    static void addCatalogs()
    {
        gcs = new MockGcs();
        // Another cluster's catalog, as far as the cache is concerned
        Map<String, String> plain = with(gcs.catalogProperties(), Map.of(
                "hive.metastore.catalog.dir", "file://" + Lake.shared().folder().resolve("gcs"),
                "delta.clone.registry-location", "gs://registry/r",
                "delta.vacuum.min-retention", "0s"));
        Lake.shared().addCatalog(PLAIN, with(plain, Map.of("fs.cache.enabled", "false", "fs.cache.max-sizes", "1GB")));
        Lake.shared().addCatalog(CACHED, with(plain, cacheProperties(Lake.shared().folder().resolve("file-cache"))));
    }

    @Test
    void borrowedFileIsCachedOnceForAllItsClones()
    {
        String file = create("t", 1);
        run("CALL system.shallow_clone('#.t', '#.a')", "CALL system.shallow_clone('#.a', '#.b')");
        List.of("a", "b", "t", "a").forEach(table -> assertThat(sum(table)).isEqualTo(1));
        assertThat(gcs.downloads()).containsOnlyOnce(file);

        assertThat(sum(PLAIN + ".#.a")).isEqualTo(1);
        assertThat(gcs.downloads()).filteredOn(file::equals).hasSize(2);
    }

    @Test
    void deepCloneCopiesOnTheServer()
    {
        String file = create("t", 1);
        run("CALL system.deep_clone('#.t', '#.c', 'gs://#-other/c')");
        assertThat(sum("c")).isEqualTo(1);
        assertThat(gcs.downloads()).doesNotContain(file);
    }

    @Test
    void copiesOfAnotherWritersFileAreVerifiedWithoutIt()
    {
        String file = create("t", 1);
        byte[] other = content(create("u", 2));
        String commit = schema + "/t/_delta_log/00000000000000000000.json";
        String untagged = new String(content(commit), UTF_8).replace("clone.crc32c", "other.crc32c");
        gcs.objects().put(commit, untagged.getBytes(UTF_8));
        run("CALL system.deep_clone('#.t', '#.near', 'gs://#/near')", "CALL system.deep_clone('#.t', '#.far')");
        run("CALL system.deep_clone('#.far', '#.back', 'gs://#/back')");
        // Only a copy that has passed through Trino has a record beside it
        assertThat(gcs.objects().keys(schema + "/near/_clone-")).isEmpty();
        assertThat(gcs.objects().keys(schema + "/back/_clone-")).hasSize(1);
        gcs.objects().delete(file);
        run("DROP TABLE back", "DROP TABLE far");
        gcs.objects().keys(schema + "/back/").forEach(gcs.objects()::delete);

        String verify = "SELECT problem FROM TABLE(system.verify('%s.near', 'content'))".formatted(schema);
        assertThat(sum("near")).isEqualTo(1);
        assertThat(lake.rows(session, verify)).isEmpty();
        gcs.objects().put(getOnlyElement(gcs.objects().keys(schema + "/near/clone-")), other);
        assertThat(lake.value(session, verify)).isEqualTo("unverified");
    }

    @Test
    void fileThatIsOverwrittenOrDeletedIsNotServed()
    {
        String file = create("t", 1);
        byte[] good = content(file);
        byte[] other = content(create("u", 2));
        assertThat(other).hasSameSizeAs(good);
        assertThat(sum("t")).isEqualTo(1);

        gcs.objects().put(file, other);
        assertThat(sum("t")).isEqualTo(2);
        gcs.objects().put(file, new byte[good.length]);
        assertThatThrownBy(() -> sum("t")).hasMessageContaining(file);
        gcs.objects().put(file, good);
        assertThat(sum("t")).isEqualTo(1);

        gcs.objects().delete(file);
        assertTrinoExceptionThrownBy(() -> sum("t")).hasErrorCode(DELTA_CLONE_FILE_MISSING);
    }

    @Test
    void cacheGrantsNoRightToRead()
    {
        String file = create("t", 1);
        assertThat(sum("t")).isEqualTo(1);
        gcs.beforeRequest(request -> {
            if (request.contains(file.substring(file.lastIndexOf('/') + 1))) {
                throw new Refusal(403, "not permitted");
            }
        });
        assertThatThrownBy(() -> sum("t")).hasMessageContaining("not permitted");
    }

    @Test
    void logAndRegistryAreNeverCached()
            throws IOException
    {
        create("t", 1);
        run("CALL system.shallow_clone('#.t', '#.c')", "DELETE FROM t", "CALL system.vacuum('#', 't', '0s')");
        long cachedFiles = cachedFiles();
        run("INSERT INTO %s.#.t VALUES 5".formatted(PLAIN), "SELECT * FROM \"t$history\"", "CALL system.vacuum('#', 't', '0s')");
        assertThat(cachedFiles()).isEqualTo(cachedFiles);

        assertThat(sum("t") + sum("c")).isEqualTo(6);
        assertThat(cachedFiles()).isEqualTo(cachedFiles + 2);
    }

    @Test
    @Tag("slow")
    void splitOfABorrowedFileGoesWhereItsSourcesDid()
    {
        try (Lake cluster = Lake.builder().workers(2).build()) {
            cluster.addCatalog(CACHED, with(gcs.catalogProperties(), cacheProperties(cluster.folder().resolve("file-cache"))));
            Session there = cluster.newSchema(CACHED);
            String name = there.getSchema().orElseThrow();
            cluster.execute(there, ("CREATE TABLE t WITH (location = 'gs://%s/t', partitioned_by = ARRAY['p']) "
                    + "AS SELECT id, id p FROM UNNEST(sequence(1, 90)) t(id)").formatted(name));
            cluster.execute(there, "CALL system.shallow_clone('%1$s.t', '%1$s.c')".formatted(name));
            for (String table : List.of("t", "c", "t")) {
                assertThat(cluster.value(there, "SELECT sum(id) FROM " + table)).isEqualTo(4095L);
            }
            assertThat(gcs.downloads()).filteredOn(key -> key.startsWith(name + "/t/p=")).hasSize(90);
        }
    }

    /**
     * @return the key of the table's one data file
     */
    private String create(String table, long id)
    {
        run("CREATE TABLE %1$s WITH (location = 'gs://#/%1$s') AS SELECT BIGINT '%2$s' id".formatted(table, id));
        return getOnlyElement(gcs.objects().keys(schema + "/" + table + "/").stream().filter(key -> !key.contains("/_")).toList());
    }

    private long cachedFiles()
            throws IOException
    {
        try (Stream<Path> files = Files.walk(lake.folder().resolve("file-cache"))) {
            return files.filter(Files::isRegularFile).count();
        }
    }

    private static byte[] content(String key)
    {
        return gcs.objects().get(key, Optional.empty()).content();
    }

    private long sum(String table)
    {
        return (long) lake.value(session, "SELECT sum(id) FROM " + table.replace("#", schema));
    }

    private void run(String... statements)
    {
        Stream.of(statements).forEach(sql -> lake.execute(session, sql.replace("#", schema)));
    }
}
