package io.deltaclone.interop;

import io.deltaclone.testing.Lake;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import software.amazon.awssdk.core.sync.RequestBody;

import java.io.IOException;
import java.util.HashMap;
import java.util.Map;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

/**
 * Follows the guide to disaster recovery with two MinIO servers. What befalls them stands in the page, as comments.
 */
@Tag("slow")
final class TestDisasterRecovery
{
    static final String PAGE = "docs/guides/disaster-recovery.md";

    private Minio east;
    private Minio west;
    private Lake cluster;

    @AfterEach
    void stop()
    {
        cluster.close();
        east.close();
        west.close();
    }

    @Test
    void theGuideRuns()
            throws IOException
    {
        east = startStore("east");
        west = startStore("west");
        cluster = Lake.builder().build();
        addCatalog("east", east);
        addCatalog("west", west);

        TestDocExamples.checkExamples(PAGE, script -> {
            switch (script.strip()) {
                case "a bit flips in the replica" -> flipABit();
                case "the primary is lost" -> loseThePrimary();
                case "the primary is rebuilt" -> {
                    east = startStore("east");
                    addCatalog("east", east);
                }
                default -> {
                    return new ExampleShell(cluster).run(script);
                }
            }
            return "";
        });

        String history = "SELECT version, timestamp, operation FROM %s.shop.\"orders$history\" ORDER BY 1";
        assertThat(Rows.of(cluster.runner(), history.formatted("west"))).hasSize(6)
                .isEqualTo(Rows.of(cluster.runner(), history.formatted("east")));
        assertThat(Rows.of(cluster.runner(), "SELECT * FROM TABLE(east.system.verify('shop', 'content'))")).isEmpty();
        assertThatThrownBy(() -> cluster.execute("DELETE FROM west.shop.customers")).hasMessageContaining("read-only");
    }

    private static Minio startStore(String region)
    {
        Minio store = new Minio(Workspace.newFolder(region));
        store.client().createBucket(request -> request.bucket("shop-" + region));
        return store;
    }

    private void addCatalog(String region, Minio store)
    {
        Map<String, String> properties = new HashMap<>(store.catalogProperties());
        properties.put("delta.clone.registry-location", "s3://shop-%s/_clone_registry".formatted(region));
        properties.put("delta.clone.accept-from", region.equals("east") ? "west" : "east");
        cluster.addCatalog(region, properties);
    }

    private void flipABit()
    {
        String key = west.client().listObjectsV2(request -> request.bucket("shop-west").prefix("shop/customers/clone-"))
                .contents().getFirst().key();
        byte[] bytes = west.client().getObjectAsBytes(request -> request.bucket("shop-west").key(key)).asByteArray();
        bytes[bytes.length / 4] ^= 1;
        west.client().putObject(request -> request.bucket("shop-west").key(key), RequestBody.fromBytes(bytes));
    }

    // Closing the cluster deletes both catalogs' metastores.
    private void loseThePrimary()
    {
        east.close();
        cluster.close();
        cluster = Lake.builder().build();
        addCatalog("west", west);
    }
}
