package io.deltaclone.catalog.unity;

import com.google.common.cache.Cache;
import com.google.common.cache.CacheBuilder;
import com.google.inject.Inject;
import io.deltaclone.storage.StoragePath;
import io.deltaclone.storage.UriCodec;
import io.trino.spi.connector.SchemaTableName;
import io.unitycatalog.client.api.CatalogsApi;
import io.unitycatalog.client.api.SchemasApi;
import io.unitycatalog.client.api.TablesApi;
import io.unitycatalog.client.model.CatalogInfo;
import io.unitycatalog.client.model.ListSchemasResponse;
import io.unitycatalog.client.model.ListTablesResponse;
import io.unitycatalog.client.model.SchemaInfo;
import io.unitycatalog.client.model.TableInfo;
import org.jspecify.annotations.Nullable;

import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;
import java.util.stream.Stream;

import static com.google.common.collect.ImmutableMap.toImmutableMap;
import static com.google.common.collect.ImmutableSet.toImmutableSet;
import static io.trino.cache.SafeCaches.buildNonEvictableCache;
import static java.util.Locale.ENGLISH;

/**
 * Looks up the schemas and tables of one catalog in Unity Catalog. Every answer is the server's current one.
 */
final class UnityEntries
{
    private static final String SCHEMAS = "";

    private final UnityApi api;
    private final CatalogsApi catalogs;
    private final SchemasApi schemas;
    private final TablesApi tables;
    // Trino has only lower-case names, while the server may tell cases apart. By schema, these are the names that have capitals
    private final Cache<String, Map<String, String>> spellings =
            buildNonEvictableCache(CacheBuilder.newBuilder().expireAfterWrite(Duration.ofMinutes(1)));
    private final Cache<StoragePath, String> tableIds = buildNonEvictableCache(CacheBuilder.newBuilder().maximumSize(100_000));

    @Inject
    UnityEntries(UnityApi api)
    {
        this.api = api;
        this.catalogs = new CatalogsApi(api.client());
        this.schemas = new SchemasApi(api.client());
        this.tables = new TablesApi(api.client());
    }

    /**
     * Unity Catalog keeps a location as a URI, and knows each store by one scheme only.
     */
    static String toUrl(StoragePath path)
    {
        String scheme = path.canonicalScheme().equals("s3") ? "s3" : path.scheme();
        return path.toUri().replaceFirst("^[^:]*:(//)?", scheme + "://");
    }

    /**
     * The location as {@code Storage.locate} takes it.
     */
    static Optional<String> fromUrl(@Nullable String url)
    {
        return Optional.ofNullable(url).filter(given -> !given.isBlank()).map(UriCodec::decode);
    }

    static Optional<StoragePath> folderOf(TableInfo table)
    {
        return fromUrl(table.getStorageLocation()).flatMap(StoragePath::tryParse);
    }

    CatalogInfo catalog()
    {
        return api.read("find the catalog " + api.catalog(), () -> catalogs.getCatalog(api.catalog()));
    }

    List<SchemaInfo> listSchemas()
    {
        List<SchemaInfo> found = api.list(
                "list the schemas of " + api.catalog(),
                page -> schemas.listSchemas(api.catalog(), null, page),
                ListSchemasResponse::getSchemas,
                ListSchemasResponse::getNextPageToken);
        noteSpellings(SCHEMAS, found.stream().map(SchemaInfo::getName));
        return found;
    }

    Optional<SchemaInfo> findSchema(String schema)
    {
        return inAnyCase(SCHEMAS, schema, this::listSchemas, spelling ->
                api.find("look up the schema " + schema, () -> schemas.getSchema(api.catalog() + "." + spelling)));
    }

    List<TableInfo> listTables(String schema)
    {
        return findSchema(schema).map(this::listTables).orElse(List.of());
    }

    List<TableInfo> listTables(SchemaInfo schema)
    {
        List<TableInfo> found;
        try {
            found = api.list(
                    "list the tables of " + schema.getName(),
                    page -> tables.listTables(api.catalog(), schema.getName(), null, page),
                    ListTablesResponse::getTables,
                    ListTablesResponse::getNextPageToken);
        }
        catch (UnityFailure e) {
            if (!e.isNotFound()) {
                throw e;
            }
            return List.of();
        }
        noteSpellings(schema.getName().toLowerCase(ENGLISH), found.stream().map(TableInfo::getName));
        found.forEach(this::noteFolder);
        return found;
    }

    Optional<TableInfo> findTable(SchemaTableName name)
    {
        String schema = name.getSchemaName();
        Optional<TableInfo> found = inAnyCase(schema, name.getTableName(), () -> listTables(schema), table ->
                inAnyCase(SCHEMAS, schema, this::listSchemas, spelling -> api.find(
                        "look up the table " + name,
                        () -> tables.getTable(String.join(".", api.catalog(), spelling, table), null, null))));
        found.ifPresent(this::noteFolder);
        return found;
    }

    /**
     * The id of the table that this node has last seen in a folder. It may have been dropped since.
     */
    Optional<String> tableIdAt(StoragePath folder)
    {
        return Optional.ofNullable(tableIds.getIfPresent(folder));
    }

    private <T> Optional<T> inAnyCase(String parent, String name, Runnable listParent, Function<String, Optional<T>> find)
    {
        if (!UnityApi.canBeName(name)) {
            return Optional.empty();
        }
        return find.apply(name).or(() -> {
            if (spellings.getIfPresent(parent) == null) {
                listParent.run();
            }
            return Optional.ofNullable(spellings.getIfPresent(parent)).map(names -> names.get(name)).flatMap(find);
        });
    }

    private void noteSpellings(String parent, Stream<String> names)
    {
        // Where the lower-case name exists too, a table that its schema lacks must not be found, and dropped, in the other schema
        Set<String> all = names.collect(toImmutableSet());
        spellings.put(parent, all.stream().filter(name -> !all.contains(name.toLowerCase(ENGLISH)))
                .collect(toImmutableMap(name -> name.toLowerCase(ENGLISH), name -> name, (first, _) -> first)));
    }

    private void noteFolder(TableInfo table)
    {
        String id = table.getTableId();
        if (id != null) {
            folderOf(table).ifPresent(folder -> tableIds.put(folder, id));
        }
    }
}
