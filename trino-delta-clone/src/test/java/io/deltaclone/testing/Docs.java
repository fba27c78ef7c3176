package io.deltaclone.testing;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/**
 * The README and the pages under docs/.
 */
public final class Docs
{
    // Tests run in their module's folder
    private static final Path CHECKOUT = Path.of("..");

    private Docs() {}

    public static List<String> pages()
            throws IOException
    {
        try (Stream<Path> files = Files.walk(CHECKOUT.resolve("docs"))) {
            Stream<String> pages = files.map(file -> CHECKOUT.relativize(file).toString()).filter(name -> name.endsWith(".md"));
            return Stream.concat(Stream.of("README.md"), pages.sorted()).toList();
        }
    }

    public static boolean exists(String file)
    {
        return Files.exists(CHECKOUT.resolve(file));
    }

    public static void rewrite(String page, String text)
            throws IOException
    {
        Files.writeString(CHECKOUT.resolve(page), text);
    }

    public static String text(String page)
    {
        try {
            return Files.readString(CHECKOUT.resolve(page));
        }
        catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    /**
     * The page's fenced blocks in this language.
     */
    public static List<String> blocks(String page, String language)
    {
        return Pattern.compile("(?ms)^ *```" + language + "\n(.*?)\n *```").matcher(text(page)).results().map(block -> block.group(1).stripIndent()).toList();
    }
}
