package io.deltaclone.operation.clone;

import com.google.common.hash.HashCode;
import com.google.common.hash.Hashing;
import io.deltaclone.testing.SharedLakeTest;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.Stream;

import static com.google.common.collect.ImmutableMap.toImmutableMap;
import static java.util.stream.Collectors.joining;

/**
 * Shorthands for tests of cloning. Table names are in the test's own schema.
 */
abstract class CloneTest
        extends SharedLakeTest
{
    /**
     * Ids 1 to 4 in two files, one a partition.
     */
    void createSource(String name, String properties)
    {
        run("CREATE TABLE %s WITH (partitioned_by = ARRAY['p']%s) AS SELECT * FROM (VALUES (1, 'a b'), (2, 'a b'), (3, '5%%'), (4, '5%%')) t(id, p)".formatted(name, properties.isEmpty() ? "" : ", " + properties));
    }

    void createSource(String name)
    {
        createSource(name, "");
    }

    String shallow(String source, String target, String... arguments)
    {
        return call("shallow_clone", source, target, arguments);
    }

    String deep(String source, String target, String... arguments)
    {
        return call("deep_clone", source, target, arguments);
    }

    private String call(String procedure, String source, String target, String... arguments)
    {
        return "CALL system.%s(source => '%s.%s', target => '%s.%s'%s)".formatted(procedure, schema, source, schema, target, Stream.of(arguments).map(argument -> ", " + argument).collect(joining()));
    }

    String refresh(String clone)
    {
        return "CALL system.refresh_clone('%s.%s')".formatted(schema, clone);
    }

    String maintain()
    {
        return "CALL system.maintain_clones('%s')".formatted(schema);
    }

    void vacuum(String table)
    {
        vacuum(table, "keep");
    }

    void vacuum(String table, String onClones)
    {
        runWithoutMinRetention("CALL system.vacuum('%s', '%s', '0s', '%s')".formatted(schema, table, onClones));
    }

    List<Object> ids(String table)
    {
        return column("SELECT id FROM %s ORDER BY id".formatted(table));
    }

    long version(String table)
    {
        return (long) value("SELECT max(version) FROM \"%s$history\"".formatted(table));
    }

    Object cloneState(String table, String column)
    {
        return value("SELECT %s FROM system.clones WHERE schema_name = '%s' AND table_name = '%s'".formatted(column, schema, table));
    }

    Object lastOperation(String target, String column)
    {
        return value("SELECT %s FROM system.clone_operations WHERE target = 'lake.%s.%s' ORDER BY query_id DESC LIMIT 1".formatted(column, schema, target));
    }

    Map<Object, Object> properties(String table)
    {
        return rows("SELECT * FROM \"%s$properties\" WHERE key <> 'location'".formatted(table)).stream()
                .collect(toImmutableMap(List::getFirst, List::getLast));
    }

    static List<Path> dataFiles(Path folder)
            throws IOException
    {
        return files(folder).stream().filter(file -> !file.toString().matches(".*(_delta_log.*|\\.crc32c)")).toList();
    }

    static Map<Path, HashCode> contents(Path folder)
            throws IOException
    {
        Map<Path, HashCode> contents = new TreeMap<>();
        for (Path file : files(folder)) {
            contents.put(file, Hashing.sha256().hashBytes(Files.readAllBytes(file)));
        }
        return contents;
    }
}
