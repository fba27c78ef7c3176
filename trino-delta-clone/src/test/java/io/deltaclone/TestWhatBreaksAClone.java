package io.deltaclone;

import io.deltaclone.testing.Docs;
import org.junit.jupiter.api.Test;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.regex.MatchResult;
import java.util.regex.Pattern;

import static io.deltaclone.testing.Folders.files;
import static org.assertj.core.api.Assertions.assertThat;

/**
 * Each row of the page ends in a comment that names the tests behind it.
 */
final class TestWhatBreaksAClone
{
    private static final Pattern BACKED_ROW = Pattern.compile("\\|.* <!--( Test\\w+#\\w+)+ --> \\|");

    @Test
    void everyRowNamesTestsThatExist()
            throws IOException
    {
        List<String> rows = Docs.text("docs/what-breaks-a-clone.md").lines().filter(line -> line.startsWith("|")).skip(2).toList();
        assertThat(rows).isNotEmpty().allMatch(BACKED_ROW.asMatchPredicate());

        List<Path> sources = new ArrayList<>(files(Path.of("../trino-delta-clone/src/test/java")));
        sources.addAll(files(Path.of("../interop/src/test/java")));
        for (MatchResult test : Pattern.compile("(Test\\w+)#(\\w+)").matcher(String.join("\n", rows)).results().toList()) {
            List<Path> named = sources.stream().filter(source -> source.endsWith(test.group(1) + ".java")).toList();
            assertThat(named).as(test.group()).hasSize(1);
            assertThat(Files.readString(named.getFirst()).contains(" void %s(".formatted(test.group(2)))).as(test.group()).isTrue();
        }
    }
}
