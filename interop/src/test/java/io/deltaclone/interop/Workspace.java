package io.deltaclone.interop;

import com.google.common.io.MoreFiles;
import com.google.common.io.RecursiveDeleteOption;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;

import static java.util.Objects.requireNonNull;

/**
 * Where the tests find the checkout and keep their files.
 */
public final class Workspace
{
    private static final Path TEMPORARY = createTemporaryRoot();

    private Workspace() {}

    public static Path checkout()
    {
        Path folder = Path.of("").toAbsolutePath();
        while (!Files.exists(folder.resolve("mvnw"))) {
            folder = requireNonNull(folder.getParent(), "the working directory is outside the checkout");
        }
        return folder;
    }

    /**
     * A new, empty folder that is deleted when the JVM exits.
     */
    public static Path newFolder(String prefix)
    {
        try {
            return Files.createTempDirectory(TEMPORARY, prefix);
        }
        catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    private static Path createTemporaryRoot()
    {
        try {
            Path root = Files.createTempDirectory("delta-clone-interop").toRealPath();
            Runtime.getRuntime().addShutdownHook(new Thread(() -> {
                ChildProcess.stopAll();
                try {
                    MoreFiles.deleteRecursively(root, RecursiveDeleteOption.ALLOW_INSECURE);
                }
                catch (IOException e) {
                    System.err.println("Could not delete " + root + ": " + e);
                }
            }));
            return root;
        }
        catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }
}
