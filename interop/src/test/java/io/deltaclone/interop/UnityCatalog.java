package io.deltaclone.interop;

import com.google.common.base.Suppliers;
import io.unitycatalog.client.ApiClient;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.URI;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.function.Supplier;

import static io.deltaclone.storage.TestingStorage.with;

/**
 * A Unity Catalog server with the catalog {@link #CATALOG}, whose storage root is on local disk. For any folder on {@link Minio#shared()}
 * it vends keys that reach that folder alone.
 */
public final class UnityCatalog
        implements AutoCloseable
{
    public static final String CATALOG = "unity";
    /**
     * The server looks at a managed table's published commits itself, and must be told the region of their bucket.
     */
    static final String MANAGED_BUCKET = "unity-managed";

    private static final Supplier<UnityCatalog> SHARED = Suppliers.memoize(() -> new UnityCatalog(false));

    private final URI uri = Loopback.httpUri(Loopback.freePort());
    private final Path folder = Workspace.newFolder("unity");
    private final ChildProcess server;

    /**
     * A further server, which has no catalog yet if it checks rights. The caller closes it.
     */
    UnityCatalog(boolean checksRights)
    {
        try {
            Files.write(Files.createDirectories(configuration()).resolve("server.properties"), List.of(
                    "server.env=dev",
                    "server.authorization=" + (checksRights ? "enable" : "disable"),
                    "s3.bucketPath.0=s3://" + MANAGED_BUCKET,
                    "s3.region.0=" + Minio.REGION,
                    "s3.awsRoleArn.0=arn:aws:iam::123456789012:role/unity",
                    "aws.masterRoleArn=arn:aws:iam::123456789012:role/unity"));
        }
        catch (IOException e) {
            throw new UncheckedIOException(e);
        }
        String s3 = Minio.shared().endpoint().toString();
        List<String> command = List.of(
                "sh",
                "-c",
                "cd \"$0\" && exec \"$@\"",
                folder.toString(),
                Path.of(System.getProperty("java.home"), "bin", "java").toString(),
                "-Xmx512m",
                "-XX:TieredStopAtLevel=1",
                "-XX:+UseSerialGC",
                "-Dsts.endpoint=" + s3,
                "--class-path=" + Tools.jars("unity") + "/*",
                Workspace.checkout().resolve("interop/tools/unity/Launcher.java").toString(),
                String.valueOf(uri.getPort()));
        server = ChildProcess.startServer("unity", command, Map.of(
                "AWS_ENDPOINT_URL", s3,
                "AWS_REGION", Minio.REGION,
                "AWS_ACCESS_KEY_ID", Minio.ACCESS_KEY,
                "AWS_SECRET_ACCESS_KEY", Minio.SECRET_KEY));
        server.awaitReady(() -> server.log().contains("SERVER STARTED"));
    }

    /**
     * It lets anyone do anything.
     */
    public static UnityCatalog shared()
    {
        return SHARED.get();
    }

    public URI uri()
    {
        return uri;
    }

    /**
     * Holds the key that signs tokens.
     */
    Path configuration()
    {
        return folder.resolve("etc/conf");
    }

    public ApiClient client()
    {
        ApiClient client = new ApiClient();
        client.updateBaseUri(uri + "/api/2.1/unity-catalog");
        return client;
    }

    public Map<String, String> catalogProperties()
    {
        return Map.of("hive.metastore", "unity", "hive.metastore.unity.uri", uri.toString(), "hive.metastore.unity.catalog-name", CATALOG);
    }

    /**
     * For a catalog that reaches MinIO with no keys of its own.
     */
    public Map<String, String> vendingCatalogProperties()
    {
        return with(catalogProperties(), Map.of(
                "hive.metastore.unity.vended-credentials-enabled", "true",
                "fs.s3.enabled", "true",
                "s3.endpoint", Minio.shared().endpoint().toString(),
                "s3.region", Minio.REGION,
                "s3.path-style-access", "true"));
    }

    @Override
    public void close()
    {
        server.close();
    }
}
