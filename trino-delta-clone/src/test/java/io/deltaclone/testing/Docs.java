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
        try (Stream<Path> pages = Files.list(CHECKOUT.resolve("docs"))) {
            return Stream.concat(Stream.of("README.md"), pages.map(page -> "docs/" + page.getFileName()).sorted()).toList();
        }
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
