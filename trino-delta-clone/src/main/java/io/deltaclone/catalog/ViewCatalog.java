package io.deltaclone.catalog;

import io.trino.spi.connector.ConnectorSession;
import io.trino.spi.connector.ConnectorViewDefinition;
import io.trino.spi.connector.SchemaTableName;

import java.util.List;
import java.util.Optional;

/**
 * A catalog's Trino views.
 */
public interface ViewCatalog
{
    List<SchemaTableName> listViews(ConnectorSession session, String schema);

    Optional<ConnectorViewDefinition> findView(ConnectorSession session, SchemaTableName name);

    void createView(ConnectorSession session, SchemaTableName name, ConnectorViewDefinition definition, boolean replace);

    /**
     * Changes the definition and keeps the owner.
     */
    void redefineView(ConnectorSession session, SchemaTableName name, ConnectorViewDefinition definition);

    void dropView(ConnectorSession session, SchemaTableName name);

    void renameView(ConnectorSession session, SchemaTableName name, SchemaTableName newName);

    void setComment(ConnectorSession session, SchemaTableName name, Optional<String> comment);

    void setColumnComment(ConnectorSession session, SchemaTableName name, String column, Optional<String> comment);
}
