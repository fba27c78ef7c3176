package io.deltaclone.interop;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.json.JsonMapper;
import com.google.common.base.Splitter;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

import java.io.File;
import java.io.IOException;
import java.net.URI;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

import static io.deltaclone.interop.Rows.row;
import static org.assertj.core.api.Assertions.assertThat;

/**
 * Runs what docker/ describes without a Docker engine: the same SeaweedFS, commands, catalog files and start-up SQL, on loopback.
 */
final class TestDockerCompose
{
    private static final Path DOCKER = Workspace.checkout().resolve("docker");

    @Test
    void testImagesArePinned()
            throws IOException
    {
        List<String> images = new ArrayList<>(services().findValuesAsText("image"));
        Files.readAllLines(DOCKER.resolve("Dockerfile")).stream().filter(line -> line.startsWith("FROM ")).forEach(line -> images.add(line.split(" ")[1]));
        assertThat(images).contains("trinodb/trino:483").allMatch(image -> image.matches(".+:(\\d+|\\d+\\.\\d+.*)"));
    }

    @Test
    @Tag("slow")
    void testSampleDataLoadsOnSeaweedFs()
            throws IOException, SQLException
    {
        JsonNode services = services();
        int masterPort = Loopback.freePort();
        int masterGrpcPort = Loopback.freePort();
        URI endpoint = Loopback.httpUri(Loopback.freePort());
        try (ChildProcess seaweed = startSeaweed(services.get("s3"), masterPort, masterGrpcPort, endpoint.getPort())) {
            URI health = URI.create(strings(services.at("/s3/healthcheck/test")).getLast());
            seaweed.awaitReady(() -> Loopback.answersOk(endpoint.resolve(health.getPath())));

            Map<String, String> environment = environment(services.get("trino"));
            environment.replace("S3_ENDPOINT", endpoint.toString());
            List<String> catalogs = List.of("--catalog", DOCKER + "/catalog/lake.properties", "--catalog", DOCKER + "/catalog/tpch.properties");
            try (RealServer trino = new RealServer(Workspace.newFolder("data"), catalogs, environment)) {
                String master = "%s:%s.%s".formatted(Loopback.HOST, masterPort, masterGrpcPort);
                createBucket(services.get("bucket"), master);
                loadSampleData(trino);
                assertThat(trino.sql("lake", "SELECT count(*), sum(orderkey) FROM dev.orders")).isEqualTo(trino.sql("tpch", "SELECT count(*), sum(orderkey) FROM tiny.orders"));
                assertThat(trino.sql("lake", "SELECT count(*) FROM dev.customer WHERE \"$path\" LIKE 's3://lake/warehouse/dev%'")).containsExactly(row(1500));

                // Every `docker compose up` runs both steps again, and they must leave the user's work alone.
                trino.sql("lake", "DELETE FROM dev.orders WHERE orderkey > 1");
                createBucket(services.get("bucket"), master);
                loadSampleData(trino);
                assertThat(trino.sql("lake", "SELECT orderkey FROM dev.orders")).containsExactly(row(1));
            }
        }
    }

    private static JsonNode services()
            throws IOException
    {
        String json = run("compose", List.of(Tools.program("docker-compose"), "--file", DOCKER + "/compose.yaml", "config", "--format", "json"), Map.of());
        return new JsonMapper().readTree(json).get("services");
    }

    // Of two values for one flag, weed takes the later.
    private static ChildProcess startSeaweed(JsonNode service, int masterPort, int masterGrpcPort, int s3Port)
    {
        List<String> command = new ArrayList<>(List.of(Tools.program("weed")));
        command.addAll(strings(service.get("command")));
        command.addAll(List.of("-dir=.", "-ip=" + Loopback.HOST, "-master.port=" + masterPort, "-master.port.grpc=" + masterGrpcPort, "-s3.port=" + s3Port));
        for (String flag : List.of("volume.port", "volume.port.grpc", "filer.port", "filer.port.grpc", "s3.port.grpc")) {
            command.add("-" + flag + "=" + Loopback.freePort());
        }
        return ChildProcess.startServer("seaweedfs", command, environment(service));
    }

    private static void createBucket(JsonNode service, String master)
    {
        List<String> command = strings(service.get("entrypoint")).stream().map(argument -> argument.replace("s3:9333", master)).toList();
        run("bucket", command, Map.of("PATH", Path.of(Tools.program("weed")).getParent() + File.pathSeparator + System.getenv("PATH")));
    }

    private static void loadSampleData(RealServer trino)
            throws IOException, SQLException
    {
        for (String statement : Splitter.on(';').trimResults().omitEmptyStrings().split(Files.readString(DOCKER.resolve("sample-data.sql")))) {
            trino.sql("lake", statement);
        }
    }

    private static String run(String name, List<String> command, Map<String, String> environment)
    {
        try (ChildProcess process = ChildProcess.startServer(name, command, environment)) {
            assertThat(process.awaitExit()).as(process::log).isZero();
            return process.log();
        }
    }

    private static List<String> strings(JsonNode array)
    {
        return array.valueStream().map(JsonNode::asText).toList();
    }

    private static Map<String, String> environment(JsonNode service)
    {
        Map<String, String> variables = new HashMap<>();
        service.get("environment").forEachEntry((name, value) -> variables.put(name, value.asText()));
        return variables;
    }
}
