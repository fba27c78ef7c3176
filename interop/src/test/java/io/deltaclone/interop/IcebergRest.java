package io.deltaclone.interop;

import com.google.common.collect.ImmutableList;

import java.io.File;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.io.Writer;
import java.net.URI;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Properties;

/**
 * Iceberg's reference server for the REST protocol, as the sandbox starts it.
 */
final class IcebergRest
        implements AutoCloseable
{
    private final URI uri = Loopback.httpUri(Loopback.freePort());
    private final ChildProcess server;

    private IcebergRest(String classPath, List<String> properties)
    {
        List<String> command = ImmutableList.<String>builder()
                .add(Path.of(System.getProperty("java.home"), "bin", "java").toString())
                .add("-Xmx512m", "-XX:TieredStopAtLevel=1", "-XX:+UseSerialGC", "--enable-native-access=ALL-UNNAMED")
                .add("--class-path", classPath)
                .add(Workspace.checkout().resolve("interop/tools/iceberg-rest/Launcher.java").toString(), String.valueOf(uri.getPort()))
                .addAll(properties)
                .build();
        server = ChildProcess.startServer("iceberg-rest", command, Map.of());
        server.awaitReady(() -> Loopback.answersOk(uri.resolve("/v1/config")));
    }

    static IcebergRest onDisk()
    {
        return new IcebergRest(Tools.jars("iceberg-rest") + "/*", List.of());
    }

    /**
     * It borrows Iceberg's S3 client from the tests, which spares the sandbox that download.
     */
    static IcebergRest onMinio(String bucket)
    {
        return new IcebergRest(Tools.jars("iceberg-rest") + "/*" + File.pathSeparator + System.getProperty("java.class.path"), List.of(
                "warehouse=s3://" + bucket + "/warehouse",
                "io-impl=org.apache.iceberg.aws.s3.S3FileIO",
                "client.region=" + Minio.REGION,
                "s3.endpoint=" + Minio.shared().endpoint(),
                "s3.path-style-access=true",
                "s3.access-key-id=" + Minio.ACCESS_KEY,
                "s3.secret-access-key=" + Minio.SECRET_KEY));
    }

    URI uri()
    {
        return uri;
    }

    static Path catalogFile(Map<String, String> values)
    {
        Path file = Workspace.newFolder("catalog").resolve("rest.properties");
        Properties properties = new Properties();
        properties.putAll(values);
        try (Writer writer = Files.newBufferedWriter(file)) {
            properties.store(writer, null);
        }
        catch (IOException e) {
            throw new UncheckedIOException(e);
        }
        return file;
    }

    @Override
    public void close()
    {
        server.close();
    }
}
