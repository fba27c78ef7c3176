package io.deltaclone;

import com.google.common.reflect.ClassPath;
import io.airlift.configuration.Config;
import io.deltaclone.error.DeltaCloneErrorCode;
import io.deltaclone.testing.Docs;
import io.deltaclone.testing.Lake;
import io.deltaclone.testing.SharedLakeTest;
import io.trino.spi.connector.Connector;
import io.trino.spi.connector.TableProcedureMetadata;
import io.trino.spi.function.table.ConnectorTableFunction;
import io.trino.spi.procedure.Procedure;
import io.trino.spi.session.PropertyMetadata;
import org.junit.jupiter.api.Test;

import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.regex.Pattern;
import java.util.stream.Stream;

import static com.google.common.collect.ImmutableSet.toImmutableSet;
import static java.util.Locale.ENGLISH;
import static org.assertj.core.api.Assertions.assertThat;

/**
 * Everything that a user can type or be told has its place in docs/reference.
 */
final class TestReference
        extends SharedLakeTest
{
    @Test
    void errorCodes()
    {
        List<String> listed = Pattern.compile("(?m)^(?:\\| )?`(DELTA_CLONE_\\w+)`").matcher(Docs.text("docs/reference/errors.md")).results()
                .map(row -> row.group(1)).toList();
        assertThat(listed).containsExactlyInAnyOrderElementsOf(Stream.of(DeltaCloneErrorCode.values()).map(Enum::name).toList());
    }

    @Test
    void proceduresFunctionsAndTheirArguments()
            throws IOException
    {
        Connector connector = connector();
        List<String> names = new ArrayList<>();
        for (Procedure procedure : connector.getProcedures()) {
            names.add(procedure.getName());
            procedure.getArguments().forEach(argument -> names.add(argument.getName()));
        }
        for (TableProcedureMetadata procedure : connector.getTableProcedures()) {
            names.add(procedure.getName());
            procedure.getProperties().forEach(argument -> names.add(argument.getName()));
        }
        for (ConnectorTableFunction function : connector.getTableFunctions()) {
            names.add(function.getName());
            function.getArguments().forEach(argument -> names.add(argument.getName()));
        }
        assertDocumented(names);
        // These are common words, so each must head a row of the reference
        List<String> rowHeads = Docs.text("docs/reference/statements.md").lines().filter(line -> line.startsWith("| `"))
                .map(row -> row.split("\\|")[1]).toList();
        assertThat(connector.getProcedures().stream().filter(procedure -> procedure.getName().equals("shallow_clone")).flatMap(procedure -> procedure.getArguments().stream()))
                .isNotEmpty()
                .allMatch(argument -> rowHeads.stream().anyMatch(head -> head.contains("`" + argument.getName().toLowerCase(ENGLISH) + "`")));
    }

    @Test
    void sessionTableAndSchemaProperties()
            throws IOException
    {
        Connector connector = connector();
        assertDocumented(Stream.of(connector.getSessionProperties(), connector.getTableProperties(), connector.getSchemaProperties(), connector.getViewProperties())
                .flatMap(List::stream)
                .map(PropertyMetadata::getName)
                .toList());
    }

    @Test
    void systemTableColumns()
            throws IOException
    {
        assertDocumented(column("SELECT column_name FROM information_schema.columns WHERE table_schema = 'system'").stream().map(String.class::cast).toList());
    }

    @Test
    void catalogProperties()
            throws IOException
    {
        assertDocumented(ClassPath.from(getClass().getClassLoader()).getTopLevelClassesRecursive("io.deltaclone").stream()
                .filter(type -> type.getSimpleName().endsWith("Config"))
                .flatMap(type -> Stream.of(type.load().getMethods()))
                .filter(method -> method.isAnnotationPresent(Config.class))
                .map(method -> method.getAnnotation(Config.class).value())
                .toList());
    }

    private Connector connector()
    {
        return lake.runner().getCoordinator().getConnector(Lake.CATALOG);
    }

    // A name counts where it stands as code, not as a word of the prose.
    private static void assertDocumented(List<String> names)
            throws IOException
    {
        Set<String> code = Docs.pages().stream()
                .filter(page -> page.startsWith("docs/reference/"))
                .flatMap(page -> Pattern.compile("(?s)```.*?```|`[^`]+`").matcher(Docs.text(page)).results())
                .flatMap(span -> Pattern.compile("[\\w.-]+").matcher(span.group()).results())
                .flatMap(word -> Stream.of(word.group(), word.group().replaceFirst("^system\\.", "")))
                .collect(toImmutableSet());
        assertThat(names).isNotEmpty();
        assertThat(names.stream().map(name -> name.toLowerCase(ENGLISH)).filter(name -> !code.contains(name)))
                .as("missing from the reference").isEmpty();
    }
}
