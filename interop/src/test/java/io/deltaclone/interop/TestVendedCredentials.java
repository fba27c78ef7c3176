package io.deltaclone.interop;

import com.azure.storage.blob.BlobContainerClientBuilder;
import com.azure.storage.blob.sas.BlobContainerSasPermission;
import com.azure.storage.blob.sas.BlobServiceSasSignatureValues;
import com.azure.storage.common.StorageSharedKeyCredential;
import com.google.common.util.concurrent.Uninterruptibles;
import io.deltaclone.interop.FaultyProxy.Fault;
import io.deltaclone.interop.UnityProxy.Exchange;
import io.deltaclone.interop.UnityProxy.Reply;
import io.deltaclone.interop.UnityProxy.Request;
import io.deltaclone.testing.Lake;
import io.trino.Session;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import software.amazon.awssdk.services.s3.model.S3Object;

import java.io.IOException;
import java.time.Duration;
import java.time.OffsetDateTime;
import java.util.List;
import java.util.Map;
import java.util.logging.Handler;
import java.util.logging.LogRecord;
import java.util.logging.Logger;
import java.util.logging.SimpleFormatter;
import java.util.regex.Pattern;

import static com.google.common.base.Throwables.getStackTraceAsString;
import static io.deltaclone.error.DeltaCloneErrorCode.DELTA_CLONE_NO_CREDENTIALS;
import static io.deltaclone.storage.TestingStorage.with;
import static io.trino.testing.TestingNames.randomNameSuffix;
import static java.nio.charset.StandardCharsets.UTF_8;
import static java.time.ZoneOffset.UTC;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.catchThrowable;

/**
 * A catalog without storage keys, on MinIO, which holds each vended key to its own folder.
 */
final class TestVendedCredentials
        extends UnityTest
{
    private static final Reply DENIED = Reply.error(403, "PERMISSION_DENIED", "Access denied");

    private String bucket;

    @BeforeAll
    void start()
    {
        bucket = Minio.shared().createBucket();
        startBehindProxy(UnityCatalog.shared().vendingCatalogProperties(), Map.of(
                "delta.clone.registry-location", "s3://" + bucket + "/registry",
                "delta.vacuum.min-retention", "0s"));
    }

    @BeforeEach
    void newSchema()
    {
        lake = Lake.shared();
        use(catalog, "s_" + randomNameSuffix());
        run("CREATE SCHEMA %s WITH (location = 's3a://%s/%1$s')".formatted(schema, bucket));
    }

    @Test
    void cloneRefreshPublishAndProtection()
    {
        run("CREATE TABLE t WITH (partitioned_by = ARRAY['p']) AS SELECT 1 x, 'a b' p");
        run("CALL system.shallow_clone('S.t', 'S.c')", "CALL system.deep_clone('S.t', 'S.d')", "INSERT INTO t VALUES (2, 'c')");
        run("CALL system.refresh_clone('S.c')", "INSERT INTO c VALUES (3, 'c')", "CALL system.publish_clone('S.c')");
        assertThat(column("SELECT x FROM t")).containsExactlyInAnyOrder(1, 2, 3);
        assertThat(status("c")).containsExactly("healthy");

        run("DELETE FROM t", "CALL system.vacuum('S', 't', '0s')", "DROP TABLE t");
        // It has kept no credentials from the time when the source was a table
        use(addCatalog(properties), schema);
        assertThat(column("SELECT x FROM c")).containsExactlyInAnyOrder(1, 2, 3);
        assertThat(column("SELECT x FROM d")).containsExactly(1);
        use(catalog, schema);
        assertThat(keys(schema + "/t-")).isNotEmpty();
        run("DROP TABLE c", "CALL system.maintain_clones('S')");
        assertThat(keys(schema + "/t-")).isEmpty();
    }

    @Test
    void borrowedFilesAreReadWithTheirOwnersCredentials()
    {
        run("CREATE TABLE t AS SELECT 1 x", "CALL system.shallow_clone('S.t', 'S.c')");
        use(addCatalog(properties), schema);
        int before = proxy.exchanges().size();
        proxy.intercept(request -> request.is("POST", "path-credentials"), _ -> DENIED);
        assertThat(column("SELECT x FROM c")).containsExactly(1);
        assertThat(proxy.exchanges().stream().skip(before).map(Exchange::request).filter(request -> request.is("POST", "table-cred")))
                .hasSize(2)
                .allMatch(request -> request.body().contains("\"READ\""));
    }

    @Test
    void aShallowCloneThatCouldNotBeReadIsRefused()
    {
        String other = Minio.shared().createBucket();
        Session source = lake.newSchema(addCatalog(Minio.shared().catalogProperties()));
        lake.execute(source, "CREATE TABLE t WITH (location = 's3://%s/t') AS SELECT 1 x".formatted(other));
        use(addCatalog(with(properties, Map.of("delta.clone.accept-from", source.getCatalog().orElseThrow()))), schema);
        proxy.intercept(request -> request.body().contains(other), _ -> DENIED);

        String arguments = "('%s.t', '%s.%s.c')".formatted(source.getSchema().orElseThrow(), session.getCatalog().orElseThrow(), schema);
        assertThatThrownBy(() -> lake.execute(source, "CALL system.shallow_clone" + arguments))
                .hasMessageContainingAll("could not reach the files that a shallow clone would borrow", other, "deep_clone");
        assertThat(column("SHOW TABLES")).isEmpty();
        assertThat(keys(schema + "/")).isEmpty();
        lake.execute(source, "CALL system.deep_clone" + arguments);
        assertThat(column("SELECT x FROM c")).containsExactly(1);
    }

    @Test
    void theRegistryNeedsCredentialsOrTheCatalogsOwnKeys()
    {
        run("CREATE TABLE t AS SELECT 1 x");
        proxy.intercept(request -> request.body().contains("/registry"), _ -> DENIED);
        use(addCatalog(properties), schema);
        assertFails("CALL system.shallow_clone('S.t', 'S.c')", DELTA_CLONE_NO_CREDENTIALS, "The clone registry needs");

        use(addCatalog(with(properties, Minio.shared().catalogProperties())), schema);
        run("CALL system.shallow_clone('S.t', 'S.c')");
        // No table is reached with those keys
        proxy.intercept(request -> request.is("POST", "table-credentials") || request.body().contains("/t-"), _ -> DENIED);
        assertFails("INSERT INTO t VALUES 2", DELTA_CLONE_NO_CREDENTIALS, "gives no credentials to write", "MODIFY");
    }

    @Test
    void credentialsAreRenewedWithinOneListing()
            throws IOException
    {
        run("CREATE TABLE t AS SELECT 1 x");
        // Such credentials are used for a second
        proxy.intercept(request -> request.is("POST", "-credentials"), request ->
                new Reply(200, request.send().body().replaceFirst("\"expiration_time\": ?\\d+", "\"expiration_time\": 1")));
        try (FaultyProxy s3 = FaultyProxy.beforeMinio()) {
            s3.inject(request -> {
                if (!request.target().contains("list-type")) {
                    return Fault.NONE;
                }
                if (!request.target().contains("continuation-token") && !request.target().contains("max-keys")) {
                    Uninterruptibles.sleepUninterruptibly(Duration.ofMillis(1100));
                }
                return Fault.SMALL_PAGES;
            });
            use(addCatalog(with(properties, Map.of("s3.endpoint", s3.endpoint()))), schema);
            assertThat(column("SELECT x FROM t")).containsExactly(1);
            // The log is first tried in one short request, as it is with the catalog's own keys
            List<FaultyProxy.Request> pages = s3.requests().stream().filter(request -> request.target().contains("list-type")).toList();
            assertThat(pages.get(0).target()).contains("max-keys");
            assertThat(pages.get(2).target()).contains("continuation-token");
            assertThat(keyOf(pages.get(2))).isNotEqualTo(keyOf(pages.get(1)));
        }
    }

    private static String keyOf(FaultyProxy.Request request)
    {
        return request.header("authorization").replaceFirst("/.*", "");
    }

    @Test
    @Tag("slow")
    void workersGetTheirOwnAndNoneIsShown()
    {
        StringBuffer shown = new StringBuffer();
        Handler logs = new Handler()
        {
            @Override
            public void publish(LogRecord entry)
            {
                shown.append(new SimpleFormatter().format(entry));
            }

            @Override
            public void flush() {}

            @Override
            public void close() {}
        };
        try (Lake cluster = Lake.builder().workers(1)
                .runner(runner -> runner.addCoordinatorProperty("node-scheduler.include-coordinator", "false"))
                .build()) {
            Logger.getLogger("").addHandler(logs);
            lake = cluster;
            use(addCatalog(with(properties, Map.of("delta.clone.operations-retention", "1d"))), schema);
            for (String sql : List.of(
                    "CREATE TABLE t WITH (partitioned_by = ARRAY['regionkey']) AS SELECT nationkey, regionkey FROM tpch.tiny.nation",
                    "ALTER TABLE t EXECUTE shallow_clone(target => 'S.c')",
                    "DELETE FROM c WHERE nationkey < 5",
                    "ALTER TABLE c EXECUTE deep_clone(target => 'S.d')")) {
                run(sql);
                shown.append(lake.runner().getSpans());
            }
            assertThat(column("SELECT sum(nationkey) FROM d")).containsExactly(290L);

            proxy.intercept(request -> request.is("POST", "-credentials"), TestVendedCredentials::cutShort);
            shown.append(getStackTraceAsString(catchThrowable(() -> run("CREATE TABLE u AS SELECT 1 x"))));
            shown.append(lake.runner().getSpans());
        }
        finally {
            Logger.getLogger("").removeHandler(logs);
        }
        for (String key : keys("")) {
            shown.append(new String(Minio.shared().client().getObjectAsBytes(get -> get.bucket(bucket).key(key)).asByteArray(), UTF_8));
        }
        List<String> secrets = proxy.exchanges().stream()
                .flatMap(exchange -> Pattern.compile("(?:secret_access_key|session_token)\": ?\"([^\"]+)").matcher(exchange.reply().body())
                        .results())
                .map(found -> found.group(1))
                .toList();
        String text = shown.toString();
        assertThat(text).contains("FileSystem.", "is not the JSON of its API");
        assertThat(secrets).isNotEmpty().noneMatch(text::contains);
    }

    // The server can't vend for Azurite, so the proxy answers in its place.
    @Test
    @Tag("slow")
    void azureTakesASharedAccessSignature()
    {
        String container = Azurite.shared().createContainer(Azurite.ACCOUNT);
        Map<String, String> azure = Azurite.shared().catalogProperties();
        String token = new BlobContainerClientBuilder()
                .endpoint("https://%s.blob.localhost".formatted(Azurite.ACCOUNT))
                .containerName(container.replaceFirst(".*//(.*)@.*", "$1"))
                .credential(new StorageSharedKeyCredential(Azurite.ACCOUNT, azure.get("azure.access-key")))
                .buildClient()
                .generateSas(new BlobServiceSasSignatureValues(
                        OffsetDateTime.now(UTC).plusDays(1),
                        BlobContainerSasPermission.parse("racwdl")));
        proxy.intercept(request -> request.is("POST", "-credentials") && !request.body().contains("s3://"), _ ->
                new Reply(200, "{\"azure_user_delegation_sas\": {\"sas_token\": \"%s\"}}".formatted(token)));
        use(addCatalog(with(with(properties, azure), Map.of("azure.access-key", "d3Jvbmc="))), schema + "_azure");

        StringBuilder spans = new StringBuilder();
        for (String sql : List.of(
                "CREATE SCHEMA %s WITH (location = '%s/s')".formatted(schema, container),
                "CREATE TABLE t AS SELECT 1 x",
                "CALL system.shallow_clone('S.t', 'S.c')",
                "CALL system.deep_clone('S.c', 'S.d')",
                "DROP TABLE t")) {
            run(sql);
            spans.append(lake.runner().getSpans());
        }
        assertThat(column("SELECT c.x + d.x FROM c, d")).containsExactly(2);
        assertThat(spans).contains(Azurite.ACCOUNT + ".blob").doesNotContain(token.replaceFirst(".*sig=([^&]*).*", "$1"));
    }

    private static Reply cutShort(Request request)
    {
        String body = request.send().body();
        return new Reply(200, body.substring(0, body.length() - 1));
    }

    private List<String> keys(String prefix)
    {
        return Minio.shared().client().listObjectsV2Paginator(list -> list.bucket(bucket).prefix(prefix)).contents().stream()
                .map(S3Object::key)
                .toList();
    }
}
