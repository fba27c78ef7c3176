package io.deltaclone.catalog.unity;

import io.deltaclone.catalog.TableCatalog.Ability;
import io.deltaclone.catalog.ViewCatalog;
import io.trino.spi.connector.ConnectorSession;
import io.trino.spi.connector.ConnectorViewDefinition;
import io.trino.spi.connector.SchemaTableName;

import java.util.List;
import java.util.Optional;

import static io.deltaclone.catalog.unity.UnityTableCatalog.lacking;

/**
 * Unity Catalog has no place for a view in Trino's SQL. Its own views are in Spark's, and count as tables of another format.
 */
final class UnityViewCatalog
        implements ViewCatalog
{
    @Override
    public List<SchemaTableName> listViews(ConnectorSession session, String schema)
    {
        return List.of();
    }

    @Override
    public Optional<ConnectorViewDefinition> findView(ConnectorSession session, SchemaTableName name)
    {
        return Optional.empty();
    }

    @Override
    public void createView(ConnectorSession session, SchemaTableName name, ConnectorViewDefinition definition, boolean replace)
    {
        throw lacking(Ability.VIEWS, name);
    }

    @Override
    public void redefineView(ConnectorSession session, SchemaTableName name, ConnectorViewDefinition definition)
    {
        throw lacking(Ability.VIEWS, name);
    }

    @Override
    public void dropView(ConnectorSession session, SchemaTableName name)
    {
        throw lacking(Ability.VIEWS, name);
    }

    @Override
    public void renameView(ConnectorSession session, SchemaTableName name, SchemaTableName newName)
    {
        throw lacking(Ability.VIEWS, name);
    }

    @Override
    public void setComment(ConnectorSession session, SchemaTableName name, Optional<String> comment)
    {
        throw lacking(Ability.VIEWS, name);
    }

    @Override
    public void setColumnComment(ConnectorSession session, SchemaTableName name, String column, Optional<String> comment)
    {
        throw lacking(Ability.VIEWS, name);
    }
}
