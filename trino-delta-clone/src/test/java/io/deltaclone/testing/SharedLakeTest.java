package io.deltaclone.testing;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.json.JsonMapper;
import io.deltaclone.storage.StoragePath;
import io.deltaclone.storage.UriCodec;
import io.trino.Session;
import io.trino.spi.ErrorCodeSupplier;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;

import static io.trino.testing.assertions.TrinoExceptionAssert.assertTrinoExceptionThrownBy;

/**
 * Gives each test method its own schema on the shared cluster.
 */
public abstract class SharedLakeTest
{
    private static final JsonMapper JSON = new JsonMapper();

    protected final Lake lake = Lake.shared();
    protected final Session session = lake.newSchema();
    protected final String schema = session.getSchema().orElseThrow();

    protected void run(String... statements)
    {
        for (String sql : statements) {
            lake.execute(session, sql);
        }
    }

    protected void runWithoutMinRetention(String sql)
    {
        lake.execute(Session.builder(session).setCatalogSessionProperty(Lake.CATALOG, "vacuum_min_retention", "0s").build(), sql);
    }

    protected List<List<Object>> rows(String sql)
    {
        return lake.rows(session, sql);
    }

    protected List<Object> column(String sql)
    {
        return rows(sql).stream().map(List::getFirst).toList();
    }

    protected Object value(String sql)
    {
        return lake.value(session, sql);
    }

    protected void assertFails(String sql, ErrorCodeSupplier code, String... messageParts)
    {
        assertTrinoExceptionThrownBy(() -> run(sql)).hasErrorCode(code).hasMessageContainingAll(messageParts);
    }

    protected Path folder(String table)
    {
        return lake.tableFolder(session, table);
    }

    protected static List<Object> row(Object... values)
    {
        return Arrays.asList(values);
    }

    protected static Path path(String location)
    {
        return Path.of(StoragePath.parse(location).path());
    }

    protected static List<Path> files(Path folder)
            throws IOException
    {
        if (Files.notExists(folder)) {
            return List.of();
        }
        try (Stream<Path> files = Files.walk(folder)) {
            return files.filter(Files::isRegularFile).sorted().toList();
        }
    }

    /**
     * The actions of one kind in the table's JSON commits, oldest first.
     */
    protected List<JsonNode> actions(String table, String kind)
            throws IOException
    {
        List<JsonNode> actions = new ArrayList<>();
        for (Path commit : commits(folder(table))) {
            for (String line : Files.readAllLines(commit)) {
                Optional.ofNullable(JSON.readTree(line).get(kind)).ifPresent(actions::add);
            }
        }
        return actions;
    }

    /**
     * Of a table with one commit. A deep clone that fails at this file has copied all the others; at an earlier one, perhaps none.
     */
    protected Path lastCopiedFile(String table)
            throws IOException
    {
        return folder(table).resolve(UriCodec.decode(actions(table, "add").getLast().path("path").asText()));
    }

    /**
     * Commits actions as another writer would.
     */
    protected void commit(String table, String... actions)
            throws IOException
    {
        Path folder = folder(table);
        Files.write(folder.resolve("_delta_log/%020d.json".formatted(commits(folder).size())), List.of(actions));
    }

    private static List<Path> commits(Path table)
            throws IOException
    {
        return files(table.resolve("_delta_log")).stream().filter(file -> file.getFileName().toString().matches("\\d{20}\\.json")).toList();
    }
}
