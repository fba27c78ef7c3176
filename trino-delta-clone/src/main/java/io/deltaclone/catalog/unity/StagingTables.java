package io.deltaclone.catalog.unity;

import com.google.common.cache.Cache;
import com.google.common.cache.CacheBuilder;
import com.google.inject.Inject;
import io.deltaclone.catalog.ManagedFolders;
import io.deltaclone.format.delta.Snapshot;
import io.deltaclone.storage.Storage;
import io.deltaclone.storage.StoragePath;
import io.deltaclone.table.definition.CatalogRules;
import io.deltaclone.table.definition.TableFeature;
import io.trino.spi.TrinoException;
import io.unitycatalog.client.delta.api.DeltaTablesApi;
import io.unitycatalog.client.delta.model.DeltaCreateStagingTableRequest;
import io.unitycatalog.client.delta.model.DeltaCreateTableRequest;
import io.unitycatalog.client.delta.model.DeltaStagingTableResponse;

import java.util.EnumSet;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.function.Supplier;

import static io.deltaclone.error.DeltaCloneErrorCode.DELTA_CLONE_UNSUPPORTED_FEATURE;
import static io.trino.cache.SafeCaches.buildNonEvictableCache;
import static java.util.Objects.requireNonNullElse;

/**
 * Creates catalog-managed tables. Unity Catalog hands out a folder and its demands, version 0 is written there like any table's, and
 * only then does the table get its name.
 */
final class StagingTables
{
    private final UnityApi api;
    private final DeltaTablesApi tables;
    private final Cache<StoragePath, CatalogRules> rules = buildNonEvictableCache(CacheBuilder.newBuilder().maximumSize(10_000));

    @Inject
    StagingTables(UnityApi api)
    {
        this.api = api;
        this.tables = new DeltaTablesApi(api.client());
    }

    StoragePath stage(Storage storage, String schema, String table)
    {
        DeltaStagingTableResponse staged = ask(schema, table);
        StoragePath folder = storage.locate(UnityEntries.fromUrl(staged.getLocation()).orElseThrow());
        rules.put(folder, rulesOf(staged, staged.getTableId().toString()));
        return folder;
    }

    CatalogRules rulesFor(StoragePath folder, Supplier<String> schema, String table)
    {
        // A clone may go on in its folder after a restart, and the server states its demands only along with a new one
        return Optional.ofNullable(rules.getIfPresent(folder))
                .or(() -> ManagedFolders.tableIdOf(folder).map(id -> rulesOf(ask(schema.get(), table), id)))
                .orElse(CatalogRules.NONE);
    }

    UnityApi.Request<?> promotion(String schema, String table, Snapshot first)
    {
        DeltaCreateTableRequest request = DefinitionRequests.creation(table, first);
        return () -> tables.createTable(api.catalog(), schema, request);
    }

    // A staging table that is never used holds no name and no file, so the request can be repeated.
    private DeltaStagingTableResponse ask(String schema, String table)
    {
        return api.read(
                "give a folder to %s.%s".formatted(schema, table),
                () -> tables.createStagingTable(api.catalog(), schema, new DeltaCreateStagingTableRequest().name(table)));
    }

    private static CatalogRules rulesOf(DeltaStagingTableResponse staged, String tableId)
    {
        Set<TableFeature> features = EnumSet.of(TableFeature.CATALOG_MANAGED);
        for (String name : requireNonNullElse(staged.getRequiredProtocol().getWriterFeatures(), List.<String>of())) {
            features.add(TableFeature.named(name).orElseThrow(() -> new TrinoException(DELTA_CLONE_UNSUPPORTED_FEATURE,
                    ("Unity Catalog needs the table feature %s in its managed tables, which this connector does not support. "
                            + "Give the table a location").formatted(name))));
        }
        Map<String, String> properties = new HashMap<>(requireNonNullElse(staged.getRequiredProperties(), Map.of()));
        // A null stands for a value that the writer works out
        properties.values().removeIf(Objects::isNull);
        properties.replaceAll((_, value) -> value.equals(staged.getTableId().toString()) ? tableId : value);
        return new CatalogRules(features, properties);
    }
}
