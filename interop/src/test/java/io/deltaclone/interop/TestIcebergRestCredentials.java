package io.deltaclone.interop;

import com.fasterxml.jackson.databind.node.ObjectNode;
import com.google.common.collect.ImmutableMap;
import io.deltaclone.testing.Client;
import io.deltaclone.testing.Lake;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import software.amazon.awssdk.auth.credentials.AwsBasicCredentials;
import software.amazon.awssdk.regions.Region;
import software.amazon.awssdk.services.sts.StsClient;
import software.amazon.awssdk.services.sts.model.Credentials;

import java.util.Map;
import java.util.function.UnaryOperator;

import static io.deltaclone.error.DeltaCloneErrorCode.DELTA_CLONE_NO_CREDENTIALS;
import static io.deltaclone.error.DeltaCloneErrorCode.DELTA_CLONE_STORAGE_ERROR;
import static io.trino.testing.TestingNames.randomNameSuffix;
import static org.assertj.core.api.Assertions.assertThat;

/**
 * No catalog here has keys that work. The gateway vends MinIO's temporary ones, which the store honours for one folder alone.
 */
@Tag("slow")
final class TestIcebergRestCredentials
{
    private static final Map<String, String> WITHOUT_KEYS = ImmutableMap.<String, String>builder()
            .putAll(Minio.shared().catalogProperties())
            .put("s3.aws-secret-key", "not-the-secret")
            .buildKeepingLast();
    private static final String POLICY =
            """
            {"Version": "2012-10-17", "Statement": [
              {"Effect": "Allow", "Action": ["s3:*"], "Resource": ["arn:aws:s3:::%1$s/%2$s/*", "arn:aws:s3:::%1$s/%2$s"]},
              {"Effect": "Allow", "Action": ["s3:ListBucket"], "Resource": ["arn:aws:s3:::%1$s"],
               "Condition": {"StringLike": {"s3:prefix": ["%2$s/*"]}}}]}
            """;

    @Test
    void clonesNeedNoKeys()
    {
        String bucket = Minio.shared().createBucket();
        try (IcebergRest server = IcebergRest.onMinio(bucket);
                RestGateway gateway = new RestGateway(server.uri());
                StsClient sts = StsClient.builder()
                        .endpointOverride(Minio.shared().endpoint())
                        .region(Region.of(Minio.REGION))
                        .credentialsProvider(() -> AwsBasicCredentials.create(Minio.ACCESS_KEY, Minio.SECRET_KEY))
                        .build()) {
            Map<String, String> file = ImmutableMap.<String, String>builder()
                    .putAll(RestGateway.catalogProperties(gateway.uri()))
                    .putAll(WITHOUT_KEYS)
                    .put("iceberg.rest-catalog.vended-credentials-enabled", "true")
                    .put("iceberg.register-table-procedure.enabled", "false")
                    .buildOrThrow();
            gateway.editReplies(reply -> vend(sts, bucket, reply, folder -> folder));
            Lake.shared().addIcebergCatalog("vended", file);
            Client lake = host(file);
            lake.run("CREATE SCHEMA main",
                    "CREATE SCHEMA vended.s",
                    "CREATE TABLE vended.s.t AS SELECT * FROM (VALUES 1, 2) v(id)",
                    "CALL system.deep_clone('vended.s.t', 'deep')",
                    "CALL system.deep_clone('vended.s.t', 'main.delta')",
                    "CALL system.deep_clone('vended.s.t', 'placed', 's3://%s/warehouse/s/chosen')".formatted(bucket),
                    "INSERT INTO vended.s.t VALUES 3",
                    "ALTER TABLE vended.s.deep RENAME TO vended.s.renamed",
                    "CALL system.refresh_clone('vended.s.renamed')",
                    "CALL system.refresh_clone('main.delta')");
            assertThat(lake.ids("vended.s.renamed")).containsExactly(1, 2, 3);
            assertThat(lake.ids("main.delta")).containsExactly(1, 2, 3);
            assertThat(lake.ids("vended.s.placed")).containsExactly(1, 2);
            assertThat(lake.status("s.renamed")).isEqualTo("independent");

            String shallow = "CALL system.shallow_clone(source => 'vended.s.t', target => 'shallow', pin_snapshot => true)";
            lake.assertFails(shallow, DELTA_CLONE_NO_CREDENTIALS, "use deep_clone");
            lake.assertFails("CALL system.shallow_clone('vended.s.t', 'main.shallow')", DELTA_CLONE_STORAGE_ERROR, "use deep_clone");
            assertThat(lake.tables("vended.s")).doesNotContain("shallow");

            // Keys in a table's config have no prefix, so only the store can say how far they reach
            gateway.editReplies(reply -> moveToConfig(vend(sts, bucket, reply, folder -> folder)));
            host(file).assertFails(shallow, DELTA_CLONE_STORAGE_ERROR, "use deep_clone");
            gateway.editReplies(reply -> moveToConfig(vend(sts, bucket, reply, _ -> "warehouse")));
            Client other = host(file);
            other.run(shallow);
            assertThat(other.ids("vended.s.shallow")).containsExactly(1, 2, 3);
            assertThat(other.status("s.shallow")).isEqualTo("healthy");
        }
    }

    private static Client host(Map<String, String> file)
    {
        String name = "vended_host_" + randomNameSuffix();
        Lake.shared().addCatalog(name, ImmutableMap.<String, String>builder()
                .putAll(WITHOUT_KEYS)
                .put("delta.clone.iceberg-catalogs", "vended=" + IcebergRest.catalogFile(file))
                .put("delta.clone.registry-location", Lake.shared().newLocation())
                .buildOrThrow());
        return new Client(name);
    }

    /**
     * @param scope from a table's folder in the bucket, the folder that its keys are good for
     */
    private static ObjectNode vend(StsClient sts, String bucket, ObjectNode reply, UnaryOperator<String> scope)
    {
        if (!reply.has("metadata")) {
            return reply;
        }
        String location = reply.path("metadata").path("location").asText();
        Credentials keys = sts.assumeRole(request -> request
                .roleArn("arn:minio:iam:::role/table")
                .roleSessionName("table")
                .policy(POLICY.formatted(bucket, scope.apply(location.substring(("s3://" + bucket + "/").length()))))).credentials();
        reply.putArray("storage-credentials").addObject().put("prefix", location).putObject("config")
                .put("s3.access-key-id", keys.accessKeyId())
                .put("s3.secret-access-key", keys.secretAccessKey())
                .put("s3.session-token", keys.sessionToken())
                .put("s3.session-token-expires-at-ms", Long.toString(keys.expiration().toEpochMilli()));
        return reply;
    }

    private static void moveToConfig(ObjectNode reply)
    {
        if (reply.has("storage-credentials")) {
            reply.set("config", reply.remove("storage-credentials").path(0).path("config"));
        }
    }
}
