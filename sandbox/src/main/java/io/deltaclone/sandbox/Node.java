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
 * One process that runs {@link SandboxServer} or a {@link Companion}.
 */
final class Node
{
    // Ctrl-C at the prompt goes to the terminal's whole process group, and is meant only for the query.
    private static final List<String> IGNORING_INTERRUPTS = List.of("sh", "-c", "trap '' INT; exec \"$@\"", "trino");
    // The pipe on stdin closes however the launcher ends, and the watcher then stops the server.
    private static final List<String> ENDING_WITH_LAUNCHER = List.of(
            "sh", "-c", "trap '' INT; exec 3<&0; (cat <&3; kill $$) >/dev/null 2>&1 & exec \"$@\" </dev/null 3<&-", "companion");
    private static final String JAVA = Path.of(System.getProperty("java.home"), "bin", "java").toString();
    private static final int REPORTED_LINES = 20;

    private final String title;
    private final Path log;
    private final Process process;

    private Node(String title, Path log, ProcessBuilder builder)
            throws IOException
    {
        this.title = title;
        this.log = log;
        this.process = builder.redirectErrorStream(true).redirectOutput(log.toFile()).start();
    }

    static Node startTrino(String name, Path serverFolder, Path data, List<String> jvmOptions)
            throws IOException
    {
        List<String> command = ImmutableList.<String>builder()
                .addAll(IGNORING_INTERRUPTS)
                .add(JAVA, "@etc/jvm.config", "-Dconfig=etc/config.properties")
                .addAll(jvmOptions)
                .add("--class-path", System.getProperty("java.class.path"), SandboxServer.class.getName())
                .build();
        ProcessBuilder builder = new ProcessBuilder(command).directory(serverFolder.toFile());
        builder.environment().put("SANDBOX_DATA", data.toString());
        return new Node("Trino's " + name, serverFolder.resolve(name + ".log"), builder);
    }

    static Node startCompanion(Companion companion, Path serverFolder, Path data, int port)
            throws IOException
    {
        List<String> command = ImmutableList.<String>builder()
                .addAll(ENDING_WITH_LAUNCHER)
                .add(JAVA, "-Xmx512m", "-XX:TieredStopAtLevel=1", "-XX:+UseSerialGC")
                .add("--class-path", Checkout.librariesOf(companion) + "/*")
                .add(Checkout.launcherOf(companion).toString(), String.valueOf(port))
                .build();
        ProcessBuilder builder = new ProcessBuilder(command).directory(Files.createDirectories(data.resolve(companion.name())).toFile());
        return new Node("The server of --with " + companion.name(), serverFolder.resolve(companion.name() + ".log"), builder);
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
        return new SandboxException("%s ended with status %s. From %s:%n%s".formatted(title, process.exitValue(), log, excerpt));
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
