package io.deltaclone.interop;

import io.deltaclone.testing.Client;
import io.deltaclone.testing.Lake;
import org.junit.jupiter.api.Test;

import java.util.HashMap;
import java.util.List;
import java.util.Map;

import static io.trino.testing.assertions.Assert.assertEventually;
import static org.assertj.core.api.Assertions.assertThat;

final class TestUpkeepOnS3
{
    @Test
    void anotherCatalogSeesWhatRanInTheBackground()
    {
        Lake lake = Lake.shared();
        String bucket = Minio.shared().createBucket();
        Map<String, String> properties = new HashMap<>(Minio.shared().catalogProperties());
        properties.put("delta.clone.registry-location", "s3://%s/registry".formatted(bucket));
        properties.put("delta.clone.operations-retention", "1d");
        lake.addCatalog("upkeep_reader", properties);
        properties.put("delta.clone.maintenance-interval", "1s");
        lake.addCatalog("upkeep_s3", properties);
        try {
            Client client = new Client("upkeep_s3");
            client.run("CREATE SCHEMA main WITH (location = 's3://%s/main')".formatted(bucket));
            client.create("src", 1);
            client.run("CALL system.shallow_clone('main.src', 'main.dev')", "TRUNCATE TABLE src");
            assertThat(client.rows("SELECT action, needed_by FROM TABLE(system.vacuum_plan('main.src', '1h'))"))
                    .containsExactly(List.of("keep", "upkeep_s3.main.dev, retention"));
            assertEventually(() -> assertThat(new Client("upkeep_reader").as("delta-clone")
                    .column("SELECT files_copied FROM system.clone_operations WHERE operation = 'rescue' AND phase = 'finished'"))
                    .containsExactly(1L));
            assertThat(client.rows("SELECT live_bytes > 0, borrowed_bytes FROM system.storage WHERE table_name = 'dev'"))
                    .containsExactly(List.of(true, 0L));
        }
        finally {
            lake.runner().getCoordinator().getConnector("upkeep_s3").shutdown();
        }
    }
}
