package io.deltaclone.interop;

import com.google.common.collect.ImmutableList;
import com.google.common.util.concurrent.Uninterruptibles;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.lang.ProcessBuilder.Redirect;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.BooleanSupplier;

import static java.nio.charset.StandardCharsets.UTF_8;

/**
 * An outside program that does not outlive this JVM. It logs to interop/target/logs.
 */
public final class ChildProcess
        implements AutoCloseable
{
    // The pipe on stdin closes however this JVM ends, even on SIGKILL, and the watcher then kills the program.
    private static final String WATCHER = "exec 3<&0; (cat <&3; kill -9 $$) >/dev/null 2>&1 & exec \"$@\" </dev/null 3<&-";
    private static final long PATIENCE_SECONDS = 300;
    private static final Set<ChildProcess> RUNNING = ConcurrentHashMap.newKeySet();
    private static final AtomicInteger STARTED = new AtomicInteger();

    private final String name;
    private final Path log;
    private final Process process;

    private ChildProcess(String name, ProcessBuilder builder, Map<String, String> environment)
    {
        this.name = name;
        this.log = Workspace.checkout().resolve("interop/target/logs/%s-%s.log".formatted(name, STARTED.incrementAndGet()));
        // No program may find the developer's own cloud account.
        builder.environment().keySet().removeIf(key -> key.startsWith("AWS_"));
        builder.environment().putAll(Map.of("AWS_EC2_METADATA_DISABLED", "true", "AWS_CONFIG_FILE", "/dev/null", "AWS_SHARED_CREDENTIALS_FILE", "/dev/null", "TZ", "UTC"));
        builder.environment().putAll(environment);
        builder.directory(Workspace.newFolder(name).toFile());
        try {
            Files.createDirectories(log.getParent());
            if (builder.redirectErrorStream()) {
                builder.redirectOutput(Redirect.to(log.toFile()));
            }
            this.process = builder.redirectError(Redirect.to(log.toFile())).start();
        }
        catch (IOException e) {
            throw new UncheckedIOException(e);
        }
        RUNNING.add(this);
    }

    public static ChildProcess startServer(String name, List<String> command, Map<String, String> environment)
    {
        List<String> watched = ImmutableList.<String>builder().add("sh", "-c", WATCHER, name).addAll(command).build();
        return new ChildProcess(name, new ProcessBuilder(watched).redirectErrorStream(true), environment);
    }

    /**
     * For a program that talks on stdin and stdout, and exits at the end of its input.
     */
    static ChildProcess startPiped(String name, List<String> command, Map<String, String> environment)
    {
        return new ChildProcess(name, new ProcessBuilder(command), environment);
    }

    static void stopAll()
    {
        RUNNING.forEach(ChildProcess::close);
    }

    Process process()
    {
        return process;
    }

    public void awaitReady(BooleanSupplier ready)
    {
        long deadline = System.nanoTime() + TimeUnit.SECONDS.toNanos(PATIENCE_SECONDS);
        while (!ready.getAsBoolean()) {
            if (!process.isAlive() || System.nanoTime() > deadline) {
                close();
                throw failure("did not start");
            }
            Uninterruptibles.sleepUninterruptibly(200, TimeUnit.MILLISECONDS);
        }
    }

    public int awaitExit()
    {
        return awaitExit(Duration.ofSeconds(PATIENCE_SECONDS));
    }

    public int awaitExit(Duration patience)
    {
        if (process.onExit().completeOnTimeout(process, patience.toSeconds(), TimeUnit.SECONDS).join().isAlive()) {
            throw failure("did not end");
        }
        return process.exitValue();
    }

    public String log()
    {
        try {
            return new String(Files.readAllBytes(log), UTF_8);
        }
        catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    public IllegalStateException failure(String what)
    {
        String text = log();
        return new IllegalStateException("%s %s. The end of %s:%n%s".formatted(name, what, log, text.substring(Math.max(0, text.length() - 3000))));
    }

    @Override
    public void close()
    {
        RUNNING.remove(this);
        List<ProcessHandle> descendants = process.descendants().toList();
        process.destroyForcibly().onExit().join();
        descendants.forEach(ProcessHandle::destroyForcibly);
    }
}
