package io.deltaclone.trino.ddl;

import com.google.inject.Inject;
import io.airlift.log.Logger;
import io.deltaclone.catalog.CatalogTable;
import io.deltaclone.catalog.TableCatalog;
import io.deltaclone.operation.lifecycle.SchemaDrop;
import io.deltaclone.operation.lifecycle.TableLifecycle;
import io.deltaclone.protect.CloneCatalog;
import io.deltaclone.storage.Storage;
import io.deltaclone.storage.StoragePath;
import io.trino.spi.TrinoException;
import io.trino.spi.connector.ConnectorSession;
import io.trino.spi.connector.RelationType;
import io.trino.spi.connector.SchemaTableName;
import io.trino.spi.connector.TableNotFoundException;
import io.trino.spi.security.TrinoPrincipal;
import io.trino.spi.session.PropertyMetadata;

import java.util.List;
import java.util.Map;
import java.util.Optional;

import static io.trino.spi.StandardErrorCode.SCHEMA_NOT_EMPTY;
import static io.trino.spi.session.PropertyMetadata.stringProperty;

/**
 * CREATE SCHEMA and DROP SCHEMA.
 */
public class Schemas
{
    private static final Logger log = Logger.get(Schemas.class);
    private static final String LOCATION = "location";
    public static final List<PropertyMetadata<?>> PROPERTIES = List.of(stringProperty(LOCATION, "Folder for the schema's managed tables", null, false));

    private final TableCatalog catalog;
    private final TableLifecycle lifecycle;
    private final CloneCatalog folders;

    @Inject
    Schemas(TableCatalog catalog, TableLifecycle lifecycle, CloneCatalog folders)
    {
        this.catalog = catalog;
        this.lifecycle = lifecycle;
        this.folders = folders;
    }

    public void create(ConnectorSession session, String schema, Map<String, Object> properties, TrinoPrincipal owner)
    {
        Storage storage = folders.storage(session);
        Optional<StoragePath> location = Optional.ofNullable((String) properties.get(LOCATION)).map(storage::locate);
        location.ifPresent(folder -> folders.checkSchemaLocation(session, folder));
        catalog.createSchema(session, schema, location, owner);
    }

    public Map<String, Object> properties(ConnectorSession session, String schema)
    {
        return catalog.schemaLocation(session, schema).map(location -> Map.<String, Object>of(LOCATION, location.toString())).orElse(Map.of());
    }

    public void drop(ConnectorSession session, String schema, boolean cascade, Runnable checkCancelled)
    {
        // Glue drops a schema with whatever is in it, so a cached listing will not do
        catalog.forgetCached(session);
        Map<SchemaTableName, RelationType> relations = catalog.listRelations(session, schema);
        if (!cascade && !relations.isEmpty()) {
            throw new TrinoException(SCHEMA_NOT_EMPTY, "Cannot drop non-empty schema '%s'. Drop its tables and views first, or add CASCADE".formatted(schema));
        }
        // Looked up before anything is dropped, because a table of another format stops the statement
        List<CatalogTable> tables = relations.keySet().stream()
                .flatMap(name -> catalog.findTable(session, name).stream())
                .toList();
        SchemaDrop schemas = new SchemaDrop(session, folders);
        schemas.forgetOrigin(schema);
        lifecycle.dropAll(session, tables, checkCancelled);
        relations.forEach((name, type) -> {
            if (type != RelationType.TABLE) {
                ignoringDropped(() -> catalog.dropTable(session, name));
            }
        });

        schemas.dropEmptied(schema);
    }

    private static void ignoringDropped(Runnable drop)
    {
        try {
            drop.run();
        }
        catch (TableNotFoundException e) {
            log.debug("%s was dropped by another statement", e.getTableName());
        }
    }
}
