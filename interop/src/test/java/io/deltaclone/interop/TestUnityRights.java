package io.deltaclone.interop;

import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

import java.io.IOException;
import java.nio.file.Files;
import java.security.GeneralSecurityException;
import java.security.KeyFactory;
import java.security.Signature;
import java.security.spec.PKCS8EncodedKeySpec;
import java.time.Duration;
import java.time.Instant;
import java.util.Base64;
import java.util.List;
import java.util.Map;
import java.util.Optional;

import static io.deltaclone.error.DeltaCloneErrorCode.DELTA_CLONE_NO_CREDENTIALS;
import static io.deltaclone.error.DeltaCloneErrorCode.DELTA_CLONE_TOKEN_REJECTED;
import static io.deltaclone.storage.TestingStorage.with;
import static io.trino.spi.StandardErrorCode.PERMISSION_DENIED;
import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.UUID.randomUUID;
import static org.assertj.core.api.Assertions.assertThat;

/**
 * The rights that the manual lists are enough on a server that checks them.
 */
@Tag("slow")
final class TestUnityRights
        extends UnityTest
{
    private static final String DEVELOPER = "developer@example.com";

    private UnityCatalog unity;
    private String adminToken;
    private String bucket;

    @Test
    void aDeveloperClonesWhatTheyMayOnlyRead()
            throws IOException, GeneralSecurityException
    {
        try (UnityCatalog server = new UnityCatalog(true)) {
            unity = server;
            adminToken = tokenOf("admin", Duration.ofDays(1));
            bucket = "s3://" + Minio.shared().createBucket();
            asAdmin("POST",
                    "/api/1.0/unity-control/scim2/Users",
                    "{'displayName': 'D', 'emails': [{'value': '%s', 'primary': true}]}".formatted(DEVELOPER));
            asAdmin("POST", API + "catalogs", "{'name': 'unity'}");
            asAdmin("POST",
                    API + "credentials",
                    "{'name': 'role', 'purpose': 'STORAGE', 'aws_iam_role': {'role_arn': 'arn:aws:iam::123456789012:role/lake'}}");
            for (String folder : List.of("prod", "dev", "registry")) {
                asAdmin("POST",
                        API + "external-locations",
                        "{'name': '%s', 'url': '%s/%1$s', 'credential_name': 'role'}".formatted(folder, bucket));
            }
            String admin = catalogWith(adminToken);
            use(admin, "prod");
            run("CREATE SCHEMA prod WITH (location = '%s/prod')".formatted(bucket),
                    "CREATE TABLE t AS SELECT 1 x",
                    "CREATE TABLE secret AS SELECT 1 x");
            grant("catalog/unity", "'USE CATALOG', 'CREATE SCHEMA'");
            grant("schema/unity.prod", "'USE SCHEMA'");
            grant("table/unity.prod.t", "'SELECT'");
            grant("external_location/registry", "'READ FILES', 'WRITE FILES'");
            grant("external_location/dev", "'READ FILES', 'WRITE FILES', 'CREATE EXTERNAL TABLE', 'CREATE MANAGED STORAGE'");

            String developer = catalogWith(tokenOf(DEVELOPER, Duration.ofDays(1)));
            use(developer, "dev");
            run("CREATE SCHEMA dev WITH (location = '%s/dev/mine')".formatted(bucket),
                    "CALL system.shallow_clone('prod.t', 'dev.c')",
                    "INSERT INTO c VALUES 2",
                    "CALL system.clone_schema(source => 'dev', target => 'backup', deep => true, location => '%s/dev/backup')"
                            .formatted(bucket));
            assertThat(column("SELECT x FROM backup.c")).containsExactlyInAnyOrder(1, 2);
            assertThat(status("c")).containsExactly("healthy");
            assertFails("CALL system.publish_clone('dev.c')", DELTA_CLONE_NO_CREDENTIALS, "MODIFY");
            assertFails("SELECT * FROM prod.secret", PERMISSION_DENIED, "prod.secret");
            run("DROP SCHEMA backup CASCADE");

            // The files stay, but the developer's right to them went with the table
            lake.execute("DROP TABLE %s.prod.t".formatted(admin));
            use(catalogWith(tokenOf(DEVELOPER, Duration.ofDays(1))), "dev");
            assertFails("SELECT x FROM c", DELTA_CLONE_NO_CREDENTIALS, "READ FILES");
            grant("external_location/prod", "'READ FILES'");
            assertThat(column("SELECT x FROM c")).containsExactlyInAnyOrder(1, 2);

            use(catalogWith(tokenOf(DEVELOPER, Duration.ofDays(-1))), "dev");
            assertFails("SELECT x FROM c", DELTA_CLONE_TOKEN_REJECTED, "expired");
        }
    }

    private String catalogWith(String token)
    {
        return addCatalog(with(unity.vendingCatalogProperties(), Map.of(
                "hive.metastore.unity.token", token,
                "delta.clone.registry-location", bucket + "/registry")));
    }

    private void grant(String securable, String privileges)
    {
        asAdmin("PATCH",
                API + "permissions/" + securable,
                "{'changes': [{'principal': '%s', 'add': [%s], 'remove': []}]}".formatted(DEVELOPER, privileges));
    }

    private void asAdmin(String method, String target, String json)
    {
        send(unity, Optional.of(adminToken), method, target, json);
    }

    // This server has no identity provider, so the test issues the token with the key that the server has made for itself.
    private String tokenOf(String user, Duration life)
            throws IOException, GeneralSecurityException
    {
        String claims =
                """
                {"iss": "internal", "type": "ACCESS", "sub": "%s", "jti": "%s", "exp": %s}
                """.formatted(user, randomUUID(), Instant.now().plus(life).getEpochSecond());
        Base64.Encoder base64 = Base64.getUrlEncoder().withoutPadding();
        String signed = base64.encodeToString("{\"alg\": \"RS512\"}".getBytes(UTF_8)) + "." + base64.encodeToString(claims.getBytes(UTF_8));
        Signature signature = Signature.getInstance("SHA512withRSA");
        signature.initSign(KeyFactory.getInstance("RSA")
                .generatePrivate(new PKCS8EncodedKeySpec(Files.readAllBytes(unity.configuration().resolve("private_key.der")))));
        signature.update(signed.getBytes(UTF_8));
        return signed + "." + base64.encodeToString(signature.sign());
    }
}
