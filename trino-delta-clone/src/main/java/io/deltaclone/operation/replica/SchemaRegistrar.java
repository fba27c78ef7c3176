package io.deltaclone.operation.replica;

import com.google.common.collect.ListMultimap;
import com.google.common.collect.Maps;
import com.google.common.collect.Multimaps;
import com.google.inject.Inject;
import io.deltaclone.catalog.CatalogTable;
import io.deltaclone.catalog.TableCatalog;
import io.deltaclone.operation.call.Call;
import io.deltaclone.operation.call.Problems;
import io.deltaclone.operation.lifecycle.TableLifecycle;
import io.deltaclone.operation.lineage.SchemaManifests;
import io.deltaclone.operation.lineage.SchemaManifests.Manifest;
import io.deltaclone.operation.schema.base.ViewReferences;
import io.deltaclone.operation.schema.base.ViewText;
import io.deltaclone.protect.CloneCatalog;
import io.deltaclone.storage.StoragePath;
import io.trino.spi.TrinoException;
import io.trino.spi.connector.ConnectorSession;
import io.trino.spi.connector.ConnectorViewDefinition;
import io.trino.spi.connector.SchemaTableName;
import io.trino.spi.security.PrincipalType;
import io.trino.spi.security.TrinoPrincipal;

import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;

import static io.deltaclone.error.DeltaCloneErrorCode.DELTA_CLONE_INVALID_LOCATION;
import static io.deltaclone.error.DeltaCloneErrorCode.DELTA_CLONE_NOT_A_DELTA_TABLE;
import static io.trino.spi.StandardErrorCode.TABLE_ALREADY_EXISTS;

/**
 * Runs {@code register_schema}: every check first, then the schema, its tables and its views. What is there already is left as it is, so
 * the same statement finishes one that was cut off.
 */
public record SchemaRegistrar(CloneCatalog catalog, TableLifecycle lifecycle)
{
    @Inject
    public SchemaRegistrar {}

    public void register(Call call, String schema, StoragePath folder)
    {
        ConnectorSession session = call.session();
        TableCatalog tables = catalog.tables();
        tables.checkNewName(schema);
        boolean schemaExists = tables.schemaExists(session, schema);
        // Asked of an existing schema too, and before the folder is looked at: errors name what lies there
        call.rights().checkCanCreateSchema(schema, Optional.of(folder));

        Problems refusals = new Problems();
        Optional<Manifest> manifest = new SchemaManifests(session, catalog, folder).read();
        ListMultimap<String, StoragePath> found = new FoundTables(call, catalog, folder, schema)
                .find(manifest.map(Manifest::tables).orElse(Map.of()), refusals);
        Map<String, ConnectorViewDefinition> views = manifest.map(listed -> views(session, listed, schema, found.keySet()))
                .orElse(Map.of());
        if (found.isEmpty() && views.isEmpty() && refusals.isEmpty()) {
            throw new TrinoException(DELTA_CLONE_NOT_A_DELTA_TABLE, ("There is no Delta table under %s. Give the folder that holds the "
                    + "tables' folders").formatted(folder));
        }
        found.forEach((name, table) -> call.rights().forPlainTable().checkCanCreate(new SchemaTableName(schema, name), Optional.of(table)));
        views.keySet().forEach(name -> call.rights().checkCanCreateView(new SchemaTableName(schema, name)));
        Map<SchemaTableName, Runnable> steps = new LinkedHashMap<>();
        Multimaps.asMap(found).forEach((text, folders) -> {
            SchemaTableName name = new SchemaTableName(schema, text);
            refusals.attempt(name, () -> planTable(call, name, folders, schemaExists).ifPresent(step -> steps.put(name, step)));
        });
        views.forEach((text, view) -> {
            SchemaTableName name = new SchemaTableName(schema, text);
            refusals.attempt(name, () -> planView(call, name, view, schemaExists).ifPresent(step -> steps.put(name, step)));
        });
        // After a disaster, one damaged table must not keep the others down
        if (steps.isEmpty()) {
            refusals.throwIfAny("Nothing was registered:", true);
        }

        if (!schemaExists) {
            catalog.checkSchemaLocation(session, folder);
            tables.createSchema(session, schema, Optional.of(folder), new TrinoPrincipal(PrincipalType.USER, session.getUser()));
        }
        List<SchemaTableName> registered = new ArrayList<>();
        steps.forEach((name, step) -> refusals.attempt(name, () -> {
            call.checkCancelled().run();
            step.run();
            registered.add(name);
        }));
        refusals.throwIfAny("All else is registered. Mend these, and run the same statement again:", registered.isEmpty());
    }

    private Optional<Runnable> planTable(Call call, SchemaTableName name, List<StoragePath> folders, boolean schemaExists)
    {
        ConnectorSession session = call.session();
        catalog.tables().checkNewName(name);
        if (schemaExists && folders.stream().anyMatch(folder -> catalog.tables().standsFor(session, name, folder))) {
            return Optional.empty();
        }
        checkFree(session, name, schemaExists);
        if (folders.size() > 1) {
            throw new TrinoException(DELTA_CLONE_INVALID_LOCATION, ("Each of %s has had this name. Give it to the right one with "
                    + "register_table").formatted(folders));
        }
        return Optional.of(() -> lifecycle.register(session, new CatalogTable(name, folders.getFirst(), false)));
    }

    private Optional<Runnable> planView(Call call, SchemaTableName name, ConnectorViewDefinition view, boolean schemaExists)
    {
        ConnectorSession session = call.session();
        catalog.tables().checkNewName(name);
        if (schemaExists && catalog.views().findView(session, name).isPresent()) {
            return Optional.empty();
        }
        checkFree(session, name, schemaExists);
        return Optional.of(() -> catalog.views().createView(session, name, view, false));
    }

    private void checkFree(ConnectorSession session, SchemaTableName name, boolean schemaExists)
    {
        if (schemaExists && catalog.tables().exists(session, name)) {
            throw new TrinoException(TABLE_ALREADY_EXISTS, "%s stands for something else. Rename that, or register to another schema"
                    .formatted(catalog.qualify(name)));
        }
    }

    // They belong to the caller, as the copies of clone_schema do, and read the schema under its new name.
    private Map<String, ConnectorViewDefinition> views(ConnectorSession session, Manifest manifest, String schema, Set<String> tables)
    {
        ViewReferences references = new ViewReferences(manifest.catalog(), catalog.name(), Map.of(manifest.schema(), schema), name ->
                name.getSchemaName().equals(manifest.schema())
                        && (tables.contains(name.getTableName()) || manifest.views().containsKey(name.getTableName())));
        return Maps.transformValues(
                Maps.filterKeys(manifest.views(), name -> !tables.contains(name)),
                view -> ViewText.asCopy(references.redirect(view), session.getUser()));
    }
}
