package io.deltaclone.interop;

import com.google.common.base.Splitter;
import io.deltaclone.testing.Lake;
import io.trino.Session;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledIfSystemProperty;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import software.amazon.awssdk.core.sync.RequestBody;
import software.amazon.awssdk.services.s3.S3Client;
import software.amazon.awssdk.services.s3.model.PutObjectRequest;
import software.amazon.awssdk.services.s3.model.S3Object;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.zip.ZipEntry;
import java.util.zip.ZipInputStream;
import java.util.zip.ZipOutputStream;

import static io.deltaclone.error.DeltaCloneErrorCode.DELTA_CLONE_MARKED;
import static io.trino.testing.assertions.TrinoExceptionAssert.assertTrinoExceptionThrownBy;
import static java.util.Comparator.comparing;
import static org.assertj.core.api.Assertions.assertThat;

/**
 * What a release has stored opens whole in every later one. Each archive in {@code releases/} is a bucket that the release
 * filled by running the scripts beside it: a file metastore, the tables and the registry. Never change an archive.
 */
final class TestStoredByEarlierReleases
{
    private static final Path RELEASES = Workspace.checkout().resolve("interop/src/test/releases");

    private final Lake lake = Lake.shared();
    private final S3Client s3 = Minio.shared().client();

    @ParameterizedTest
    @ValueSource(strings = {"0.1.0", "0.2.0"})
    void testOpens(String release)
            throws IOException
    {
        Session session = addCatalog(release);
        try (ZipInputStream archive = new ZipInputStream(Files.newInputStream(RELEASES.resolve(release + ".zip")))) {
            for (ZipEntry entry = archive.getNextEntry(); entry != null; entry = archive.getNextEntry()) {
                s3.putObject(PutObjectRequest.builder().bucket(bucket(release)).key(entry.getName()).build(), RequestBody.fromBytes(archive.readAllBytes()));
            }
        }
        checkClones(session, release);
        if (!release.equals("0.1.0")) {
            checkBranches(session);
            checkReplicas(session);
            checkSchemas(session, release);
        }
    }

    private void checkClones(Session session, String release)
    {
        assertThat(ids(session, "source")).containsExactly(2, 3, 4, 5);
        assertThat(ids(session, "source FOR VERSION AS OF 0")).containsExactly(1, 2, 3, 4);
        assertThat(ids(session, "everything")).containsExactly(2, 3, 4, 5);
        assertThat(ids(session, "orphan")).containsExactly(9);
        assertThat(lake.rows(session, "SELECT table_name, kind, source_version, versions_behind, year(expires_at) FROM system.clones WHERE schema_name = 'kept' AND table_name <> 'orphan' ORDER BY 1")).containsExactly(
                Arrays.asList("branch", "shallow", 1L, 2L, 2999L),
                Arrays.asList("replica", "deep", 1L, 2L, null));
        assertThat(lake.rows(session, "SELECT table_name FROM \"source$clones\" ORDER BY 1")).containsExactly(List.of("branch"), List.of("replica"));
        assertThat(lake.rows(session, "SELECT id, _change_type FROM \"branch$diff\" ORDER BY 1")).containsExactly(List.of(3, "delete"), List.of(6, "insert"));

        // The registry still protects the file that the source has compacted away
        lake.execute(session, "CALL system.vacuum('kept', 'source', '0s')");
        assertThat(ids(session, "branch")).containsExactly(2, 4, 6);

        // Copies are still known by their names: only the compacted file is new
        lake.execute(session, "CALL system.deep_clone(source => 'kept.source', target => 'kept.replica', mode => 'replace')");
        assertThat(ids(session, "replica")).containsExactly(2, 3, 4, 5);
        assertThat(lake.value(session, "SELECT max(files_copied) FROM system.clone_operations")).isEqualTo(1L);

        lake.execute(session, "CALL system.publish_clone(clone => 'kept.branch', merge => true)");
        assertThat(ids(session, "source")).containsExactly(2, 4, 5, 6);
        assertThat(DeltaRs.shared().read(lake.location(session, "source")).stream().map(List::getFirst)).containsExactlyInAnyOrder(2L, 4L, 5L, 6L);

        assertThat(keys(release)).anyMatch(key -> key.startsWith("metastore/kept/dropped-"));
        lake.execute(session, "DROP TABLE orphan");
        lake.execute(session, "CALL system.maintain_clones()");
        assertThat(keys(release)).noneMatch(key -> key.startsWith("metastore/kept/dropped-"));
    }

    private void checkBranches(Session session)
    {
        assertThat(lake.rows(session, "SELECT id, _change_type FROM more.\"merged$changes\"")).containsExactly(List.of(1, "update"));
        lake.execute(session, "CALL system.publish_clone(clone => 'more.merged', merge => true)");
        assertThat(lake.rows(session, "SELECT * FROM more.keyed ORDER BY id"))
                .containsExactly(List.of(1, "clone"), List.of(2, "a"), List.of(3, "a"));

        // After the maintain_clones above, which must have spared both
        lake.execute(session, "ALTER BRANCH main IN TABLE more.trunk FAST FORWARD TO audit");
        assertThat(ids(session, "more.trunk")).containsExactly(1, 2);
        lake.execute(session, "CALL system.undrop_table('more.gone')");
        assertThat(ids(session, "more.gone")).containsExactly(1, 7);
    }

    private void checkReplicas(Session session)
    {
        assertThat(lake.rows(session, "SELECT * FROM TABLE(system.verify('more.mirror', 'content'))")).isEmpty();
        lake.execute(session, "INSERT INTO more.days VALUES (4, 1), (5, 3)");
        for (String clone : List.of("recent", "mirror", "frozen")) {
            lake.execute(session, "CALL system.refresh_clone('more.%s')".formatted(clone));
        }
        assertThat(ids(session, "more.recent")).containsExactly(2, 3, 5);
        assertThat(ids(session, "more.mirror FOR VERSION AS OF 0")).containsExactly(1, 2);
        assertThat(ids(session, "more.mirror FOR VERSION AS OF 2")).containsExactly(1, 2, 3, 4, 5);
        lake.execute(session, "CALL system.deep_clone('more.frozen', 'more.thawed')");
        assertThat(ids(session, "more.thawed")).containsExactly(1, 2, 3, 4, 5);

        assertThat(ids(session, "more.scrubbed")).containsExactly(2, 3);
        for (String marked : List.of("more.recent", "more.scrubbed")) {
            String restore = "CALL system.deep_clone(source => '%s', target => 'more.days', mode => 'replace')".formatted(marked);
            assertTrinoExceptionThrownBy(() -> lake.execute(session, restore)).hasErrorCode(DELTA_CLONE_MARKED);
        }
    }

    private void checkSchemas(Session session, String release)
    {
        assertThat(ids(session, "dev.report")).containsExactly(1, 2, 3);
        String plan = "SELECT table_name, action FROM TABLE(system.diff_schema(clone => 'dev', prune => true)) ORDER BY 1";
        assertThat(lake.rows(session, plan))
                .containsExactly(List.of("obsolete", "drop"), List.of("orders", "publish"), List.of("report", "none"));
        lake.execute(session, "CALL system.publish_schema(clone => 'dev', prune => true)");
        assertThat(ids(session, "prod.report")).containsExactly(1, 2, 3);
        assertThat(lake.rows(session, "SHOW TABLES FROM prod")).containsExactly(List.of("orders"), List.of("report"));

        lake.execute(session, "CALL system.register_schema('rescued', 's3://%s/metastore/standby')".formatted(bucket(release)));
        assertThat(ids(session, "rescued.report")).containsExactly(1, 2);
    }

    @Test
    @EnabledIfSystemProperty(named = "release", matches = ".+", disabledReason = "Run once for each release")
    void writeArchive()
            throws IOException
    {
        String release = System.getProperty("release");
        Session session = addCatalog(release);
        run(session, "fill.sql");
        String catalog = session.getCatalog().orElseThrow();
        run(Session.builder(session).setCatalogSessionProperty(catalog, "drop_retention", "36500d").build(), "fill-since-0.2.0.sql");
        try (ZipOutputStream archive = new ZipOutputStream(Files.newOutputStream(RELEASES.resolve(release + ".zip"), StandardOpenOption.CREATE_NEW))) {
            // A checksum counts only if it is no older than its commit
            for (String key : keys(release).stream().sorted(comparing(key -> key.endsWith(".crc"))).toList()) {
                archive.putNextEntry(new ZipEntry(key));
                archive.write(s3.getObjectAsBytes(request -> request.bucket(bucket(release)).key(key)).asByteArray());
            }
        }
        assertThat(ids(session, "branch")).containsExactly(2, 4, 6);
    }

    private void run(Session session, String script)
            throws IOException
    {
        for (String sql : Splitter.on(';').trimResults().omitEmptyStrings().split(Files.readString(RELEASES.resolve(script)))) {
            lake.execute(session, sql);
        }
    }

    private Session addCatalog(String release)
    {
        s3.createBucket(request -> request.bucket(bucket(release)));
        Map<String, String> properties = new HashMap<>(Minio.shared().catalogProperties());
        properties.put("hive.metastore.catalog.dir", "s3://" + bucket(release) + "/metastore");
        properties.put("delta.clone.registry-location", "s3://" + bucket(release) + "/registry");
        properties.put("delta.vacuum.min-retention", "0s");
        String catalog = bucket(release).replace('-', '_');
        lake.addCatalog(catalog, properties);
        return Session.builder(lake.runner().getDefaultSession()).setCatalog(catalog).setSchema("kept").build();
    }

    private List<Object> ids(Session session, String table)
    {
        return lake.rows(session, "SELECT id FROM %s ORDER BY id".formatted(table)).stream().map(List::getFirst).toList();
    }

    private List<String> keys(String release)
    {
        return s3.listObjectsV2Paginator(request -> request.bucket(bucket(release))).contents().stream().map(S3Object::key).toList();
    }

    private static String bucket(String release)
    {
        return "release-" + release.replace('.', '-');
    }
}
