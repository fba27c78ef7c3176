package io.deltaclone;

import com.google.common.base.Splitter;
import io.deltaclone.testing.Docs;
import org.junit.jupiter.api.Test;

import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.regex.Pattern;
import java.util.stream.Stream;

import static java.util.Locale.ENGLISH;
import static org.assertj.core.api.Assertions.assertThat;

final class TestDocLinks
{
    private static final Pattern LOCAL_LINK = Pattern.compile("]\\((?!https?://)([^)\\s]+)\\)");
    private static final Pattern HEADING = Pattern.compile("(?m)^#+ (.*)$");

    @Test
    void everyLinkLeadsToAFileAndAHeading()
            throws IOException
    {
        List<String> broken = new ArrayList<>();
        for (String page : Docs.pages()) {
            links(page).filter(link -> !resolves(page, link)).forEach(link -> broken.add(page + " -> " + link));
        }
        assertThat(broken).isEmpty();
    }

    @Test
    void readmeLinksToEveryPage()
            throws IOException
    {
        List<String> linked = links("README.md").map(link -> file("README.md", link)).toList();
        assertThat(linked).containsAll(Docs.pages().stream().filter(page -> page.startsWith("docs/")).toList());
    }

    private static boolean resolves(String page, String link)
    {
        String file = file(page, link);
        return Docs.exists(file) && (!link.contains("#") || anchors(file).contains(link.substring(link.indexOf('#') + 1)));
    }

    private static String file(String page, String link)
    {
        String path = Splitter.on('#').splitToList(link).getFirst();
        return path.isEmpty() ? page : Path.of(page).resolveSibling(path).normalize().toString();
    }

    private static Stream<String> links(String page)
    {
        return LOCAL_LINK.matcher(prose(page)).results().map(link -> link.group(1));
    }

    // As GitHub makes them from the headings
    private static List<String> anchors(String page)
    {
        return HEADING.matcher(prose(page)).results()
                .map(heading -> heading.group(1).toLowerCase(ENGLISH).replaceAll("[^\\w -]", "").replace(' ', '-'))
                .toList();
    }

    private static String prose(String page)
    {
        return Docs.text(page).replaceAll("(?s)```.*?```", "");
    }
}
