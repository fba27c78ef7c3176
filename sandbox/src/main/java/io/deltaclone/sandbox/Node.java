package io.deltaclone.sandbox;

import com.google.common.collect.ImmutableList;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.concurrent.CompletableFuture;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.concurrent.TimeUnit.SECONDS;
import static java.util.stream.Collectors.joining;

/**
 * One process that runs {@link SandboxServer}.
 */
final class Node
{
    // Ctrl-C at the prompt goes to the terminal's whole process group, and is meant only for the query.
    private static final List<String> IGNORING_INTERRUPTS = List.of("sh", "-c", "trap '' INT; exec \"$@\"", "trino");
    private static final int REPORTED_LINES = 20;

    private final String name;
    private final Path log;
    private final Process process;

    Node(String name, Path serverFolder, Path data, List<String> jvmOptions)
            throws IOException
    {
        this.name = name;
        this.log = serverFolder.resolve(name + ".log");
        List<String> command = ImmutableList.<String>builder()
                .addAll(IGNORING_INTERRUPTS)
                .add(Path.of(System.getProperty("java.home"), "bin", "java").toString(), "@etc/jvm.config", "-Dconfig=etc/config.properties")
                .addAll(jvmOptions)
                .add("--class-path", System.getProperty("java.class.path"), SandboxServer.class.getName())
                .build();
        ProcessBuilder builder = new ProcessBuilder(command)
                .directory(serverFolder.toFile())
                .redirectErrorStream(true)
                .redirectOutput(log.toFile());
        builder.environment().put("SANDBOX_DATA", data.toString());
        this.process = builder.start();
    }

    boolean isAlive()
    {
        return process.isAlive();
    }

    boolean hasStarted()
    {
        return readLog().stream().anyMatch(line -> line.contains("SERVER STARTED"));
    }

    CompletableFuture<?> stop()
    {
        process.destroy();
        return process.onExit()
                .completeOnTimeout(process, 20, SECONDS)
                .thenCompose(_ -> process.destroyForcibly().onExit());
    }

    SandboxException failure()
    {
        List<String> lines = readLog().stream().filter(line -> !line.isBlank() && !line.matches("\\s+(at |\\.\\.\\. ).*")).toList();
        int start = Math.max(0, lines.size() - REPORTED_LINES);
        for (int line = 0; line < lines.size(); line++) {
            if (lines.get(line).contains("\tERROR\tmain\t")) {
                start = line;
                break;
            }
        }
        String excerpt = lines.stream().skip(start).limit(REPORTED_LINES).collect(joining("\n"));
        return new SandboxException("Trino's %s ended with status %s. From %s:%n%s".formatted(name, process.exitValue(), log, excerpt));
    }

    private List<String> readLog()
    {
        try {
            return new String(Files.readAllBytes(log), UTF_8).replaceAll("\\e\\[[0-9;]*m", "").lines().toList();
        }
        catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }
}
