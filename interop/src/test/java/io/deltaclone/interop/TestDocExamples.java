package io.deltaclone.interop;

import com.google.common.collect.BiMap;
import com.google.common.collect.HashBiMap;
import com.google.common.collect.Streams;
import io.deltaclone.testing.Docs;
import io.deltaclone.testing.Lake;
import org.assertj.core.api.SoftAssertions;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

import java.io.IOException;
import java.sql.SQLException;
import java.util.List;
import java.util.Map;
import java.util.function.UnaryOperator;
import java.util.regex.MatchResult;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;

import static com.google.common.collect.Iterables.getOnlyElement;
import static java.util.Objects.requireNonNullElse;
import static org.assertj.core.api.Assertions.assertThat;

/**
 * Runs every SQL and Python example of the docs, and compares its output with the text block that follows it.
 * With -Ddocs.rewrite=true it writes the SQL examples' output into the pages instead. See docs/development.md.
 */
final class TestDocExamples
{
    private static final Pattern STEP = Pattern.compile(
            "(?ms)^<!-- given\n(?<given>.*?)^-->$|^(?<example>```sql\n(?<sql>.*?)^```\n)(\n```text\n(?<shown>.*?)^```\n)?");
    private static final Pattern TIME = Pattern.compile("\\d{4}-\\d\\d-\\d\\d \\d\\d:\\d\\d:\\d\\d\\.\\d{3}");
    // Of a plan or a query
    private static final Pattern ID = Pattern.compile("\\b(?:[0-9a-f]{16}|\\d{8}_\\d{6}_\\d{5}_\\w{5})\\b");
    private static final String SAMPLE_PAGE = "docs/guides/README.md";

    static List<String> pagesWithSql()
            throws IOException
    {
        return Docs.pages().stream()
                .filter(page -> !Docs.blocks(page, "sql").isEmpty() && !page.equals(TestDisasterRecovery.PAGE))
                .toList();
    }

    @BeforeAll
    static void addNamedCatalogs()
    {
        Lake.shared().addCatalog("prod", Map.of());
        Lake.shared().addCatalog("dev", Map.of("delta.clone.accept-from", "prod"));
    }

    @ParameterizedTest
    @MethodSource("pagesWithSql")
    void testSql(String page)
            throws IOException
    {
        String text = Docs.text(page);
        ExampleShell shell = ExampleShell.open(text.contains("FROM iceberg."));
        if (text.contains("README.md#the-sample-shop")) {
            shell.run(Docs.blocks(SAMPLE_PAGE, "sql").getFirst());
        }
        checkExamples(page, shell::run);
    }

    /**
     * @param shell runs a block of statements, and returns their output
     */
    static void checkExamples(String page, UnaryOperator<String> shell)
            throws IOException
    {
        String text = Docs.text(page);
        assertThat(STEP.matcher(text).results().filter(step -> step.group("sql") != null))
                .as("the examples that are not indented, and so will run")
                .hasSameSizeAs(Docs.blocks(page, "sql"));
        SoftAssertions outputs = new SoftAssertions();
        StringBuilder rewritten = new StringBuilder();
        BiMap<String, String> realIds = HashBiMap.create();
        Matcher step = STEP.matcher(text);
        while (step.find()) {
            if (step.group("given") != null) {
                shell.apply(step.group("given"));
                continue;
            }
            String realOutput = shell.apply(replaceIds(step.group("sql"), realIds));
            String shown = requireNonNullElse(step.group("shown"), "");
            // An id that the page shows stands for the real one from here on
            Streams.forEachPair(newIds(shown, realIds), newIds(realOutput, realIds.inverse()), realIds::put);
            String output = replaceIds(realOutput, realIds.inverse());
            outputs.assertThat(withoutTimes(output)).as("%s: %s", page, step.group("sql")).isEqualTo(withoutTimes(shown));
            if (!withoutTimes(output).equals(withoutTimes(shown))) {
                step.appendReplacement(rewritten, Matcher.quoteReplacement(step.group("example") + "\n```text\n" + output + "```\n"));
            }
        }
        if (Boolean.getBoolean("docs.rewrite")) {
            Docs.rewrite(page, step.appendTail(rewritten).toString());
        }
        else {
            outputs.assertAll();
        }
    }

    @Test
    void testPython()
            throws IOException, SQLException
    {
        String page = "docs/guides/sandbox.md";
        RealServer server = RealServer.shared();
        server.sql("lake", "CREATE SCHEMA tour");
        server.sql("lake", "CREATE TABLE tour.nation AS SELECT nationkey, name FROM tpch.tiny.nation");
        String example = getOnlyElement(Docs.blocks(page, "python")).replace("port=8080", "port=" + server.port());
        try (ChildProcess python = ChildProcess.startServer("python", List.of(Tools.program("python"), "-s", "-c", example), Map.of())) {
            assertThat(python.awaitExit()).as(python.log()).isZero();
            assertThat(python.log()).contains(Docs.blocks(page, "text").getLast());
        }
        server.sql("lake", "DROP SCHEMA tour CASCADE");
    }

    private static Stream<String> newIds(String text, Map<String, String> known)
    {
        return ID.matcher(text).results().map(MatchResult::group).distinct().filter(id -> !known.containsKey(id));
    }

    private static String replaceIds(String text, Map<String, String> replacements)
    {
        return ID.matcher(text).replaceAll(id -> replacements.getOrDefault(id.group(), id.group()));
    }

    private static String withoutTimes(String output)
    {
        return TIME.matcher(output).replaceAll("TIME");
    }
}
