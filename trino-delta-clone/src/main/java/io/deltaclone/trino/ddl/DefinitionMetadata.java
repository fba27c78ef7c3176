package io.deltaclone.trino.ddl;

import com.google.common.collect.ImmutableList;
import io.deltaclone.catalog.ViewCatalog;
import io.deltaclone.scan.skipping.Column;
import io.trino.spi.connector.ColumnHandle;
import io.trino.spi.connector.ColumnMetadata;
import io.trino.spi.connector.ColumnPosition;
import io.trino.spi.connector.ConnectorMetadata;
import io.trino.spi.connector.ConnectorSession;
import io.trino.spi.connector.ConnectorTableHandle;
import io.trino.spi.connector.ConnectorViewDefinition;
import io.trino.spi.connector.SchemaTableName;
import io.trino.spi.type.Type;

import java.util.List;
import java.util.Map;
import java.util.Optional;

/**
 * The part of the connector's metadata that alters tables and keeps views. It only delegates.
 */
public interface DefinitionMetadata
        extends ConnectorMetadata
{
    TableAlteration alter(ConnectorSession session, ConnectorTableHandle table);

    ViewCatalog views();

    @Override
    default void setTableProperties(ConnectorSession session, ConnectorTableHandle table, Map<String, Optional<Object>> properties)
    {
        alter(session, table).setProperties(properties);
    }

    @Override
    default void setTableComment(ConnectorSession session, ConnectorTableHandle table, Optional<String> comment)
    {
        alter(session, table).setComment(comment);
    }

    @Override
    default void setColumnComment(ConnectorSession session, ConnectorTableHandle table, ColumnHandle column, Optional<String> comment)
    {
        alter(session, table).setColumnComment(name(column), comment);
    }

    @Override
    default void addColumn(ConnectorSession session, ConnectorTableHandle table, ColumnMetadata column, ColumnPosition position)
    {
        alter(session, table).addColumn(column, position);
    }

    @Override
    default void addField(ConnectorSession session, ConnectorTableHandle table, List<String> parentPath, String name, Type type, boolean ignoreExisting)
    {
        alter(session, table).addField(parentPath, name, type, ignoreExisting);
    }

    @Override
    default void renameColumn(ConnectorSession session, ConnectorTableHandle table, ColumnHandle column, String newName)
    {
        alter(session, table).rename(List.of(name(column)), newName);
    }

    @Override
    default void renameField(ConnectorSession session, ConnectorTableHandle table, List<String> path, String newName)
    {
        alter(session, table).rename(path, newName);
    }

    @Override
    default void dropColumn(ConnectorSession session, ConnectorTableHandle table, ColumnHandle column)
    {
        alter(session, table).drop(List.of(name(column)));
    }

    @Override
    default void dropField(ConnectorSession session, ConnectorTableHandle table, ColumnHandle column, List<String> path)
    {
        alter(session, table).drop(ImmutableList.<String>builder().add(name(column)).addAll(path).build());
    }

    @Override
    default void setColumnType(ConnectorSession session, ConnectorTableHandle table, ColumnHandle column, Type type)
    {
        alter(session, table).setType(List.of(name(column)), type);
    }

    @Override
    default void setFieldType(ConnectorSession session, ConnectorTableHandle table, List<String> path, Type type)
    {
        alter(session, table).setType(path, type);
    }

    @Override
    default void dropNotNullConstraint(ConnectorSession session, ConnectorTableHandle table, ColumnHandle column)
    {
        alter(session, table).dropNotNull(name(column));
    }

    @Override
    default void setDefaultValue(ConnectorSession session, ConnectorTableHandle table, ColumnHandle column, String literal)
    {
        alter(session, table).setDefault(name(column), Optional.of(literal));
    }

    @Override
    default void dropDefaultValue(ConnectorSession session, ConnectorTableHandle table, ColumnHandle column)
    {
        alter(session, table).setDefault(name(column), Optional.empty());
    }

    @Override
    default Optional<ConnectorViewDefinition> getView(ConnectorSession session, SchemaTableName name)
    {
        return views().findView(session, name);
    }

    @Override
    default void createView(ConnectorSession session, SchemaTableName name, ConnectorViewDefinition definition, Map<String, Object> properties, boolean replace)
    {
        views().createView(session, name, definition, replace);
    }

    @Override
    default void refreshView(ConnectorSession session, SchemaTableName name, ConnectorViewDefinition definition)
    {
        views().redefineView(session, name, definition);
    }

    @Override
    default void renameView(ConnectorSession session, SchemaTableName name, SchemaTableName newName)
    {
        views().renameView(session, name, newName);
    }

    @Override
    default void dropView(ConnectorSession session, SchemaTableName name)
    {
        views().dropView(session, name);
    }

    @Override
    default void setViewComment(ConnectorSession session, SchemaTableName name, Optional<String> comment)
    {
        views().setComment(session, name, comment);
    }

    @Override
    default void setViewColumnComment(ConnectorSession session, SchemaTableName name, String column, Optional<String> comment)
    {
        views().setColumnComment(session, name, column, comment);
    }

    private static String name(ColumnHandle column)
    {
        return ((Column) column).field().name();
    }
}
