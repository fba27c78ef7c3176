package io.deltaclone.catalog;

import com.google.inject.Inject;
import io.trino.metastore.Table;
import io.trino.plugin.hive.TrinoViewHiveMetastore;
import io.trino.spi.NodeVersion;
import io.trino.spi.connector.ConnectorSession;
import io.trino.spi.connector.ConnectorViewDefinition;
import io.trino.spi.connector.SchemaTableName;
import io.trino.spi.connector.ViewNotFoundException;

import java.util.List;
import java.util.Optional;

import static io.trino.plugin.hive.ViewReaderUtil.encodeViewData;

/**
 * Trino views, stored as Trino's own connectors store them.
 */
public class ViewCatalog
{
    private final Metastores metastores;
    private final EntryRenamer renamer;
    private final String trinoVersion;

    @Inject
    ViewCatalog(Metastores metastores, EntryRenamer renamer, NodeVersion version)
    {
        this.metastores = metastores;
        this.renamer = renamer;
        this.trinoVersion = version.toString();
    }

    public List<SchemaTableName> listViews(ConnectorSession session, String schema)
    {
        return views(session).listViews(Optional.of(schema));
    }

    public Optional<ConnectorViewDefinition> findView(ConnectorSession session, SchemaTableName name)
    {
        return views(session).getView(name);
    }

    public void createView(ConnectorSession session, SchemaTableName name, ConnectorViewDefinition definition, boolean replace)
    {
        views(session).createView(session, name, definition, replace);
    }

    /**
     * Changes the definition and keeps the owner.
     */
    public void redefineView(ConnectorSession session, SchemaTableName name, ConnectorViewDefinition definition)
    {
        metastores.replaceEntry(session, Table.builder(entry(session, name)).setViewOriginalText(Optional.of(encodeViewData(definition))).build());
    }

    public void dropView(ConnectorSession session, SchemaTableName name)
    {
        if (findView(session, name).isEmpty()) {
            throw new ViewNotFoundException(name);
        }
        metastores.dropEntry(session, name, "SHOW TABLES tells whether it is gone");
    }

    public void renameView(ConnectorSession session, SchemaTableName name, SchemaTableName newName)
    {
        renamer.rename(session, entry(session, name), false, newName);
    }

    public void setComment(ConnectorSession session, SchemaTableName name, Optional<String> comment)
    {
        views(session).updateViewComment(session, name, comment);
    }

    public void setColumnComment(ConnectorSession session, SchemaTableName name, String column, Optional<String> comment)
    {
        views(session).updateViewColumnComment(session, name, column, comment);
    }

    private Table entry(ConnectorSession session, SchemaTableName name)
    {
        return metastores.findEntry(session, name).filter(TableEntries::isView).orElseThrow(() -> new ViewNotFoundException(name));
    }

    private TrinoViewHiveMetastore views(ConnectorSession session)
    {
        return new TrinoViewHiveMetastore(metastores.of(session), metastores.engineKeepsOwners(), trinoVersion, "Trino Delta Lake connector");
    }
}
