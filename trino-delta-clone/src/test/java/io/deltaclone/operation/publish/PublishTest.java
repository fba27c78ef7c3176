package io.deltaclone.operation.publish;

import com.fasterxml.jackson.databind.node.ObjectNode;
import io.deltaclone.testing.SharedLakeTest;
import io.trino.spi.ErrorCodeSupplier;

import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import java.util.stream.Stream;

import static com.google.common.collect.ImmutableMap.toImmutableMap;
import static org.assertj.core.api.Assertions.assertThat;

/**
 * Shorthands for a table {@code src} and its clone {@code dev}.
 */
abstract class PublishTest
        extends SharedLakeTest
{
    /**
     * Ids 1 and 2 in partition a, 3 and 4 in partition b.
     */
    void createSource(String properties)
    {
        run("CREATE TABLE src WITH (partitioned_by = ARRAY['p']%s) AS SELECT * FROM (VALUES (1, 'a'), (2, 'a'), (3, 'b'), (4, 'b')) t(id, p)".formatted(properties.isEmpty() ? "" : ", " + properties));
    }

    void branch(String properties)
    {
        createSource(properties);
        run(cloning("shallow", ""));
    }

    String cloning(String depth, String arguments)
    {
        return "CALL system.%s_clone(source => '%s.src', target => '%s.dev'%s)".formatted(depth, schema, schema, arguments.isEmpty() ? "" : ", " + arguments);
    }

    String publish()
    {
        return "CALL system.publish_clone('%s.dev')".formatted(schema);
    }

    String publish(String arguments)
    {
        return "CALL system.publish_clone(clone => '%s.dev', %s)".formatted(schema, arguments);
    }

    String merge()
    {
        return publish("merge => true");
    }

    String refresh()
    {
        return "CALL system.refresh_clone('%s.dev')".formatted(schema);
    }

    String rebase()
    {
        return rebase("");
    }

    String rebase(String arguments)
    {
        return "CALL system.refresh_clone(clone => '%s.dev', merge => true%s)"
                .formatted(schema, arguments.isEmpty() ? "" : ", " + arguments);
    }

    /**
     * A source with one file of the rows (1, 10) to (4, 40).
     */
    void createValues(String properties)
    {
        run("CREATE TABLE src %s AS SELECT * FROM (VALUES (1, 10), (2, 20), (3, 30), (4, 40)) t(id, v)"
                .formatted(properties.isEmpty() ? "" : "WITH (" + properties + ")"));
    }

    List<Object> values(String table)
    {
        return column("SELECT v FROM %s ORDER BY id, v".formatted(table));
    }

    static String set(String table, String key, String value)
    {
        return "ALTER TABLE %s SET PROPERTIES extra_properties = MAP(ARRAY['%s'], ARRAY['%s'])".formatted(table, key, value);
    }

    List<Object> ids(String table)
    {
        return column("SELECT id FROM %s ORDER BY id".formatted(table));
    }

    List<List<Object>> diff()
    {
        return rows("SELECT * FROM \"dev$diff\"");
    }

    long version(String table)
    {
        return (long) value("SELECT max(version) FROM \"%s$history\"".formatted(table));
    }

    Map<Object, Object> properties(String table)
    {
        return rows("SELECT * FROM \"%s$properties\" WHERE key <> 'location'".formatted(table)).stream()
                .collect(toImmutableMap(List::getFirst, List::getLast));
    }

    void assertRefused(String sql, ErrorCodeSupplier code, String... messageParts)
            throws IOException
    {
        List<List<Path>> before = List.of(files(folder("src")), files(folder("dev")));
        assertFails(sql, code, messageParts);
        assertThat(List.of(files(folder("src")), files(folder("dev")))).isEqualTo(before);
    }

    /**
     * Commits a change to the metadata that only another engine could make.
     */
    void editMetadata(String table, Consumer<ObjectNode> edit, String... moreActions)
            throws IOException
    {
        ObjectNode metadata = (ObjectNode) actions(table, "metaData").getLast();
        edit.accept(metadata);
        commit(table, Stream.concat(Stream.of(moreActions), Stream.of("{\"metaData\":" + metadata + "}")).toArray(String[]::new));
    }
}
