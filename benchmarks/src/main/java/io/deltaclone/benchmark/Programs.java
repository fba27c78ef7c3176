package io.deltaclone.benchmark;

import com.google.common.collect.ImmutableList;
import io.deltaclone.interop.ChildProcess;
import io.deltaclone.interop.Minio;
import io.deltaclone.interop.Tools;
import io.deltaclone.interop.Workspace;

import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;

/**
 * Runs outside programs to their end. Each method returns the output, and throws if the program fails.
 */
final class Programs
{
    private static final Duration PATIENCE = Duration.ofHours(1);

    private Programs() {}

    static String run(Object... command)
    {
        return run(Map.of(), List.of(command));
    }

    static String python(String script, Object... arguments)
    {
        Path file = Workspace.checkout().resolve("benchmarks/src/main/python").resolve(script);
        return run(Map.of(), ImmutableList.builder().add(Tools.program("python"), "-B", "-s", file).add(arguments).build());
    }

    /**
     * MinIO's client, which knows the server as "minio".
     */
    static String mc(Minio minio, Object... arguments)
    {
        return run(
                Map.of("MC_HOST_minio", "http://%s:%s@%s".formatted(Minio.ACCESS_KEY, Minio.SECRET_KEY, minio.endpoint().getAuthority())),
                ImmutableList.builder().add(Tools.benchmarkPeer("minio-client").resolve("bin/mc"), "--config-dir", "config", "--quiet").add(arguments).build());
    }

    static void copyAndSync(Path source, Path target)
    {
        run("sh", "-c", "cp -r \"$0\" \"$1\" && sync --file-system \"$1\"", source, target);
    }

    private static String run(Map<String, String> environment, List<Object> command)
    {
        List<String> words = command.stream().map(Object::toString).toList();
        try (ChildProcess child = ChildProcess.startServer(Path.of(words.getFirst()).getFileName().toString(), words, environment)) {
            int status = child.awaitExit(PATIENCE);
            if (status != 0) {
                throw child.failure("ended with status " + status);
            }
            return child.log();
        }
    }
}
