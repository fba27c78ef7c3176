package io.deltaclone.catalog.unity;

import com.google.common.cache.Cache;
import com.google.common.cache.CacheBuilder;
import com.google.inject.Inject;
import io.deltaclone.format.delta.managed.ManagedTable;
import io.deltaclone.format.delta.managed.ManagingCatalog;
import io.deltaclone.format.delta.managed.ManagingCatalogs;
import io.deltaclone.storage.StoragePath;
import io.deltaclone.table.definition.CatalogRules;
import io.unitycatalog.client.delta.api.DeltaTablesApi;
import io.unitycatalog.client.model.TableInfo;
import io.unitycatalog.client.model.TableType;
import jakarta.annotation.PostConstruct;
import jakarta.annotation.PreDestroy;

import java.util.Map;
import java.util.Optional;

import static io.trino.cache.SafeCaches.buildNonEvictableCache;
import static java.util.Objects.requireNonNullElse;

/**
 * Finds the catalog-managed table in a folder. Unity Catalog is asked by name, so this remembers the names that it has seen.
 */
final class UnityCommits
        implements ManagingCatalog
{
    private final UnityApi api;
    private final UnityEntries entries;
    private final ManagingCatalogs running;
    private final DeltaTablesApi tables;
    // Only a hint: each answer is checked against the table's id
    private final Cache<StoragePath, UnityManagedTable.Name> names = buildNonEvictableCache(CacheBuilder.newBuilder().maximumSize(100_000));

    @Inject
    UnityCommits(UnityApi api, UnityEntries entries, ManagingCatalogs running)
    {
        this.api = api;
        this.entries = entries;
        this.running = running;
        this.tables = new DeltaTablesApi(api.client());
    }

    @PostConstruct
    public void start()
    {
        running.add(this);
    }

    @PreDestroy
    public void stop()
    {
        running.remove(this);
    }

    void note(StoragePath folder, TableInfo entry)
    {
        if (entry.getTableType() == TableType.MANAGED && CatalogRules.isRequestedBy(requireNonNullElse(entry.getProperties(), Map.of()))) {
            names.put(folder, new UnityManagedTable.Name(entry.getSchemaName(), entry.getName(), entry.getTableId()));
        }
    }

    @Override
    public boolean remembers(StoragePath root)
    {
        return names.getIfPresent(root) != null;
    }

    @Override
    public Optional<ManagedTable> find(StoragePath root, boolean search)
    {
        Optional<ManagedTable> remembered = load(root);
        if (remembered.isPresent() || !search) {
            return remembered;
        }
        entries.listSchemas().forEach(schema -> entries.listTables(schema)
                .forEach(entry -> UnityEntries.folderOf(entry).ifPresent(folder -> note(folder, entry))));
        return load(root);
    }

    private Optional<ManagedTable> load(StoragePath root)
    {
        return Optional.ofNullable(names.getIfPresent(root)).flatMap(name -> api
                .find("give the commits of " + name, () -> tables.loadTable(api.catalog(), name.schema(), name.table()))
                .filter(reply -> name.id().equalsIgnoreCase(String.valueOf(reply.getMetadata().getTableUuid())))
                // Another engine may have dropped the feature
                .filter(reply -> CatalogRules.isRequestedBy(requireNonNullElse(reply.getMetadata().getProperties(), Map.of())))
                .map(reply -> new UnityManagedTable(api, tables, name, reply)));
    }
}
