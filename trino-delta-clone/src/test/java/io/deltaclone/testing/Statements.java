package io.deltaclone.testing;

import java.util.stream.Stream;

import static java.util.stream.Collectors.joining;

/**
 * The text of calls to the connector's procedures. A table name without a schema is in {@code main}.
 */
public final class Statements
{
    public static final String MAINTAIN = "CALL system.maintain_clones()";

    public static final String REPLACE = "mode => 'replace'";
    public static final String REFRESH = "mode => 'refresh'";
    public static final String EXPIRED = "expires_after => '0s'";
    public static final String AS_ICEBERG = "format => 'iceberg'";
    public static final String PINNED = "pin_snapshot => true";
    public static final String HISTORY = "history => true";
    public static final String DEEP = "deep => true";

    private Statements() {}

    public static String shallow(String source, String target, String... arguments)
    {
        return call("shallow_clone", qualified(source), qualified(target), arguments);
    }

    public static String deep(String source, String target, String... arguments)
    {
        return call("deep_clone", qualified(source), qualified(target), arguments);
    }

    public static String cloneSchema(String source, String target, String... arguments)
    {
        return call("clone_schema", source, target, arguments);
    }

    public static String at(Object location)
    {
        return "location => '%s'".formatted(location);
    }

    public static String refresh(String clone)
    {
        return "CALL system.refresh_clone('%s')".formatted(qualified(clone));
    }

    public static String publish(String clone)
    {
        return "CALL system.publish_clone('%s')".formatted(qualified(clone));
    }

    public static String merge(String clone)
    {
        return "CALL system.publish_clone('%s', true)".formatted(qualified(clone));
    }

    public static String vacuum(String table)
    {
        return "CALL system.vacuum(%s, '0s')".formatted(schemaAndTable(table));
    }

    public static String register(String table, Object location)
    {
        return "CALL system.register_table(%s, '%s')".formatted(schemaAndTable(table), location);
    }

    public static String registerSchema(String schema, Object location)
    {
        return "CALL system.register_schema('%s', '%s')".formatted(schema, location);
    }

    public static String unregister(String table)
    {
        return "CALL system.unregister_table(%s)".formatted(schemaAndTable(table));
    }

    public static String undrop(String table)
    {
        return "CALL system.undrop_table('%s')".formatted(qualified(table));
    }

    public static String undrop(String table, String newName)
    {
        return "CALL system.undrop_table(table_name => '%s', new_name => '%s')".formatted(qualified(table), newName);
    }

    public static String forget(Object location)
    {
        return "CALL system.forget_clone('%s')".formatted(location);
    }

    public static String expireSnapshots(String table)
    {
        return "ALTER TABLE %s EXECUTE expire_snapshots(retention_threshold => '0s')".formatted(table);
    }

    static String qualified(String table)
    {
        return table.matches("[\\w@]+") ? Lake.SCHEMA + "." + table : table;
    }

    private static String schemaAndTable(String table)
    {
        return "'%s'".formatted(qualified(table).replace(".", "', '"));
    }

    private static String call(String procedure, String source, String target, String... arguments)
    {
        String more = Stream.of(arguments).map(argument -> ", " + argument).collect(joining());
        return "CALL system.%s(source => '%s', target => '%s'%s)".formatted(procedure, source, target, more);
    }
}
