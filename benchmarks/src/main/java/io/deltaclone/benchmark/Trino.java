package io.deltaclone.benchmark;

import io.deltaclone.interop.Rows;

import java.nio.file.Path;
import java.sql.Connection;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.HashSet;
import java.util.List;
import java.util.Set;

/**
 * A connection to a Trino server, whose tables lie in the schema lake.bench and are named after their folders.
 */
final class Trino
        implements AutoCloseable
{
    private final String name;
    private final Connection connection;
    private final Runnable stop;
    private final Set<Path> registered = new HashSet<>();

    Trino(String name, Connection connection, Runnable stop)
            throws SQLException
    {
        this.name = name;
        this.connection = connection;
        this.stop = stop;
        sql("CREATE SCHEMA bench");
        connection.setSchema("bench");
    }

    static String literal(Object text)
    {
        return "'" + text.toString().replace("'", "''") + "'";
    }

    static String location(Path folder)
    {
        return literal("file://" + folder);
    }

    static String table(Path folder)
    {
        return "bench." + folder.getFileName();
    }

    String name()
    {
        return name;
    }

    List<List<Object>> sql(String sql)
            throws SQLException
    {
        try (Statement statement = connection.createStatement()) {
            return statement.execute(sql) ? Rows.of(statement.getResultSet()) : List.of();
        }
    }

    /**
     * Returns the table's name.
     */
    String register(Path folder)
            throws SQLException
    {
        if (registered.add(folder)) {
            sql("CALL system.register_table('bench', '%s', %s)".formatted(folder.getFileName(), location(folder)));
        }
        return table(folder);
    }

    /**
     * Clones a table that {@link #register} has been given, and returns the clone's name.
     */
    String clone(String procedure, Path source, Path target)
            throws SQLException
    {
        sql("CALL system.%s('%s', '%s', %s)".formatted(procedure, table(source), table(target), location(target)));
        return table(target);
    }

    /**
     * Leaves the files.
     */
    void drop(Path folder)
            throws SQLException
    {
        registered.remove(folder);
        sql("DROP TABLE IF EXISTS " + table(folder));
    }

    void dropAndDelete(Path folder)
            throws SQLException
    {
        drop(folder);
        Folders.delete(folder);
    }

    void forgetLogs()
            throws SQLException
    {
        sql("CALL system.flush_metadata_cache()");
    }

    @Override
    public void close()
    {
        stop.run();
    }
}
