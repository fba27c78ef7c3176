package io.deltaclone.table;

import io.trino.spi.connector.SchemaTableName;

import java.util.stream.Stream;

import static java.util.stream.Collectors.joining;

/**
 * A table's name in a catalog.
 */
public record TableName(String catalog, String schema, String table)
{
    public static TableName of(String catalog, SchemaTableName name)
    {
        return new TableName(catalog, name.getSchemaName(), name.getTableName());
    }

    public SchemaTableName inCatalog()
    {
        return new SchemaTableName(schema, table);
    }

    /**
     * As SQL spells it.
     */
    @Override
    public String toString()
    {
        return Stream.of(catalog, schema, table).map(TableName::quoteIfNeeded).collect(joining("."));
    }

    public static String quoteIfNeeded(String identifier)
    {
        return identifier.matches("[a-z_][a-z0-9_]*") ? identifier : quote(identifier);
    }

    public static String quote(String identifier)
    {
        return '"' + identifier.replace("\"", "\"\"") + '"';
    }
}
