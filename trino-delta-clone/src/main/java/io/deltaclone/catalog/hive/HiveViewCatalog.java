package io.deltaclone.catalog.hive;

import com.google.common.reflect.Reflection;
import com.google.inject.Inject;
import io.deltaclone.catalog.ViewCatalog;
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
final class HiveViewCatalog
        implements ViewCatalog
{
    private final Metastores metastores;
    private final EntryRenamer renamer;
    private final String trinoVersion;

    @Inject
    HiveViewCatalog(Metastores metastores, EntryRenamer renamer, NodeVersion version)
    {
        this.metastores = metastores;
        this.renamer = renamer;
        this.trinoVersion = version.toString();
    }

    @Override
    public List<SchemaTableName> listViews(ConnectorSession session, String schema)
    {
        return views(session).listViews(Optional.of(schema));
    }

    @Override
    public Optional<ConnectorViewDefinition> findView(ConnectorSession session, SchemaTableName name)
    {
        return views(session).getView(name);
    }

    @Override
    public void createView(ConnectorSession session, SchemaTableName name, ConnectorViewDefinition definition, boolean replace)
    {
        // The entry gets the session's user as its owner, and that outranks the definition's
        ConnectorSession asOwner = Reflection.newProxy(ConnectorSession.class, (_, method, arguments) -> method.getName().equals("getUser")
                ? definition.getOwner().orElse(session.getUser())
                : method.invoke(session, arguments));
        views(session).createView(asOwner, name, definition, replace);
    }

    @Override
    public void redefineView(ConnectorSession session, SchemaTableName name, ConnectorViewDefinition definition)
    {
        metastores.replaceEntry(session, Table.builder(entry(session, name)).setViewOriginalText(Optional.of(encodeViewData(definition))).build());
    }

    @Override
    public void dropView(ConnectorSession session, SchemaTableName name)
    {
        if (findView(session, name).isEmpty()) {
            throw new ViewNotFoundException(name);
        }
        metastores.dropEntry(session, name, "SHOW TABLES tells whether it is gone");
    }

    @Override
    public void renameView(ConnectorSession session, SchemaTableName name, SchemaTableName newName)
    {
        renamer.rename(session, entry(session, name), false, newName);
    }

    @Override
    public void setComment(ConnectorSession session, SchemaTableName name, Optional<String> comment)
    {
        views(session).updateViewComment(session, name, comment);
    }

    @Override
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
