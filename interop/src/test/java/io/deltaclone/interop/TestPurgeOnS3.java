package io.deltaclone.interop;

import io.deltaclone.testing.Lake;
import io.deltaclone.testing.Secrets;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import software.amazon.awssdk.services.s3.model.NoSuchKeyException;
import software.amazon.awssdk.services.s3.model.S3Object;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

import static io.deltaclone.interop.Rows.row;
import static org.assertj.core.api.Assertions.assertThat;

/**
 * A primary with the DynamoDB log store, its replica on another MinIO server, and a coordinator that runs no task.
 */
@Tag("slow")
final class TestPurgeOnS3
{
    private static final String SECRET = "Zq7secret";
    private static final String REFRESH =
            "CALL east.system.clone_schema(source => 'shop', target => 'west.shop', deep => true, history => true, read_only => true, "
                    + "mode => 'refresh')";

    @Test
    void anErasureReachesBothStores()
            throws IOException
    {
        Minio east = Minio.shared();
        try (Minio west = new Minio(Workspace.newFolder("west"));
                Lake lake = Lake.builder().workers(1)
                        .runner(runner -> runner.addCoordinatorProperty("node-scheduler.include-coordinator", "false"))
                        .build()) {
            String eastBucket = addCatalog(lake, "east", east, Map.of(
                    "delta.clone.log-store", "dynamodb",
                    "delta.clone.dynamodb.endpoint", Moto.shared().endpoint().toString()));
            String westBucket = addCatalog(lake, "west", west, Map.of("delta.clone.accept-from", "east"));
            lake.execute(("CREATE TABLE east.shop.t WITH (deletion_vectors_enabled = true, change_data_feed_enabled = true) AS "
                    + "SELECT * FROM (VALUES (1, varchar 'ann'), (2, '%s')) t(id, name)").formatted(SECRET));
            lake.execute(REFRESH);
            lake.execute("DELETE FROM east.shop.t WHERE id = 2");
            assertThat(leaks(east, eastBucket)).anyMatch(file -> file.contains("_delta_log/.tmp/"));
            assertThat(leaks(west, westBucket)).isNotEmpty();

            assertThat(purge(lake, "east")).contains(row("removed_hidden_rows_count", 1L), row("old_rows_in west.shop.t", 1L));
            purge(lake, "west");
            lake.execute(REFRESH);
            purge(lake, "west");
            assertThat(purge(lake, "east")).contains(row("clones_with_old_rows_count", 0L));
            assertThat(leaks(east, eastBucket)).isEmpty();
            assertThat(leaks(west, westBucket)).isEmpty();

            lake.execute("INSERT INTO east.shop.t VALUES (3, 'cy')");
            lake.execute(REFRESH);
            assertThat(Rows.of(lake.runner(), "SELECT id FROM west.shop.t ORDER BY id")).containsExactly(row(1), row(3));
        }
    }

    /**
     * @return the bucket of its tables and its registry
     */
    private static String addCatalog(Lake lake, String name, Minio store, Map<String, String> more)
    {
        String bucket = store.createBucket();
        Map<String, String> properties = new HashMap<>(store.catalogProperties());
        properties.putAll(more);
        properties.put("delta.clone.registry-location", "s3://%s/registry".formatted(bucket));
        properties.put("delta.clone.operations-retention", "1d");
        lake.addCatalog(name, properties);
        lake.execute("CREATE SCHEMA %s.shop WITH (location = 's3://%s/shop')".formatted(name, bucket));
        return bucket;
    }

    private static List<List<Object>> purge(Lake lake, String catalog)
    {
        return Rows.of(lake.execute("ALTER TABLE %s.shop.t EXECUTE purge".formatted(catalog)));
    }

    private static List<String> leaks(Minio store, String bucket)
            throws IOException
    {
        Path folder = Workspace.newFolder("download");
        for (S3Object object : store.client().listObjectsV2Paginator(request -> request.bucket(bucket)).contents()) {
            Path file = folder.resolve(object.key());
            Files.createDirectories(file.getParent());
            try {
                Files.write(file, store.client().getObjectAsBytes(request -> request.bucket(bucket).key(object.key())).asByteArray());
            }
            catch (NoSuchKeyException _) {
                // The registry changes in the background
            }
        }
        return Secrets.find(folder, SECRET);
    }
}
