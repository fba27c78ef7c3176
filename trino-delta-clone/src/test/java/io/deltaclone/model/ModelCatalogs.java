package io.deltaclone.model;

import io.deltaclone.storage.StoragePath;
import io.deltaclone.testing.FrugalClient;
import io.deltaclone.testing.Lake;
import io.deltaclone.testing.TableScanner;
import io.trino.Session;
import io.trino.spi.type.SqlTimestampWithTimeZone;
import io.trino.testing.MaterializedResult;
import io.trino.testing.MaterializedRow;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.time.ZonedDateTime;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Function;
import java.util.regex.Pattern;
import java.util.stream.Stream;

import static com.google.common.collect.ImmutableMap.toImmutableMap;
import static io.trino.testing.TestingNames.randomNameSuffix;
import static org.assertj.core.api.Assertions.assertThat;

/**
 * Three catalogs, each with a metastore and a registry of its own, so that whatever is left in them is a history's.
 * They form a ring, in which each accepts clones from the one before it alone: a clone of a clone can be two hops from its lender.
 */
final class ModelCatalogs
{
    static final List<String> SCHEMAS = List.of("s", "z");
    private static final Pattern LASTING_ENTRY = Pattern.compile("clones/format-2\\.json|changes/.*|claims/.*/registry-[^/]*\\.json");

    private final Lake lake = Lake.shared();
    private final String prefix = "model_" + randomNameSuffix() + "_";
    private final List<String> names = List.of(prefix + "a", prefix + "b", prefix + "c");
    private final FrugalClient client = new FrugalClient(lake, lake.runner().getDefaultSession());

    /**
     * A row of {@code system.clones}.
     */
    record Health(String status, Optional<String> reason) {}

    /**
     * A row of {@code system.dropped_tables} for a table that can still be brought back.
     */
    record Recoverable(Name name, Path folder, String operation, Duration period) {}

    private ModelCatalogs() {}

    static ModelCatalogs create()
    {
        ModelCatalogs catalogs = new ModelCatalogs();
        catalogs.start();
        return catalogs;
    }

    private void start()
    {
        for (String previous : names) {
            String catalog = after(previous);
            lake.addCatalog(catalog, Map.of(
                    "delta.clone.registry-location", "file://" + registry(catalog),
                    "delta.clone.accept-from", previous,
                    "delta.vacuum.min-retention", "0s"));
            SCHEMAS.forEach(schema -> lake.execute("CREATE SCHEMA " + new Place(catalog, schema)));
            String iceberg = new Place(catalog, SCHEMAS.getFirst()).inIceberg().catalog();
            lake.addIcebergCatalog(iceberg, Map.of(
                    "iceberg.catalog.type", "TESTING_FILE_METASTORE",
                    "iceberg.extended-statistics.collect-on-write", "false",
                    "hive.metastore.catalog.dir", "local://" + lake.folder().resolve(catalog)));
        }
    }

    /**
     * Whatever they hold stays on the disk.
     */
    void drop()
    {
        for (String catalog : names) {
            lake.execute("DROP CATALOG " + catalog);
            lake.execute("DROP CATALOG " + new Place(catalog, SCHEMAS.getFirst()).inIceberg().catalog());
        }
    }

    List<String> names()
    {
        return names;
    }

    /**
     * The other catalog that accepts this one's clones.
     */
    String after(String catalog)
    {
        return names.get((names.indexOf(catalog) + 1) % names.size());
    }

    /**
     * Calls the catalogs a, b and c.
     */
    String shorten(String text)
    {
        return text.replace(prefix, "");
    }

    MaterializedResult execute(String sql)
    {
        return client.execute(sql);
    }

    MaterializedResult scan(Name name)
    {
        return scanner(name).scan(name.table());
    }

    MaterializedResult scan(Name name, long version)
    {
        return scanner(name).scan(name.table(), version);
    }

    boolean exists(Name name)
    {
        return Files.exists(lake.folder().resolve(name.catalog(), name.schema(), name.table(), ".trinoSchema"));
    }

    Path folderOf(Name name)
    {
        return toPath(scanner(name).location(name.table()));
    }

    Map<Name, Health> clones()
    {
        return systemRows("clones").stream().collect(toImmutableMap(SystemRow::name, row ->
                new Health(row.text("status"), Optional.ofNullable(row.text("reason")))));
    }

    List<Recoverable> recoverableTables()
    {
        return systemRows("dropped_tables").stream()
                .filter(row -> row.values().apply("recoverable_until") != null)
                .map(row -> new Recoverable(
                        row.name(),
                        toPath(row.text("location")),
                        row.text("operation"),
                        Duration.between(row.time("dropped_at"), row.time("recoverable_until"))))
                .toList();
    }

    void assertEmpty()
            throws IOException
    {
        assertThat(systemRows("dropped_tables").stream().map(SystemRow::name)).as("system.dropped_tables").isEmpty();
        for (String catalog : names) {
            for (String schema : SCHEMAS) {
                // The file metastore leaves a folder for each name, and in it the grants of an Iceberg table that was renamed
                assertThat(below(lake.folder().resolve(catalog, schema), true)).as("files and folders in %s.%s", catalog, schema)
                        .allMatch(path -> path.matches("t\\d(/\\.trinoPermissions.*)?|_delta_clone_schema\\.json"));
                // The record and the manifest of a cloned schema go with the schema
                execute("DROP SCHEMA " + new Place(catalog, schema));
                execute("CREATE SCHEMA " + new Place(catalog, schema));
            }
            assertThat(below(registry(catalog), false)).as("registry of %s", catalog).allMatch(LASTING_ENTRY.asMatchPredicate());
        }
    }

    private static List<String> below(Path folder, boolean withFolders)
            throws IOException
    {
        if (!Files.exists(folder)) {
            return List.of();
        }
        try (Stream<Path> paths = Files.walk(folder).skip(1)) {
            return paths.filter(path -> withFolders || !Files.isDirectory(path)).map(path -> folder.relativize(path).toString()).toList();
        }
    }

    private static Path toPath(String location)
    {
        return Path.of(StoragePath.parse(location).path());
    }

    private Path registry(String catalog)
    {
        return lake.folder().resolve(catalog, ".registry");
    }

    private TableScanner scanner(Name name)
    {
        Session session = Session.builder(lake.runner().getDefaultSession()).setCatalog(name.catalog()).setSchema(name.schema()).build();
        return new TableScanner(lake.runner(), session);
    }

    private List<SystemRow> systemRows(String table)
    {
        List<SystemRow> rows = new ArrayList<>();
        for (String catalog : names) {
            MaterializedResult result = scan(new Place(catalog, "system").name(table));
            for (MaterializedRow row : result) {
                rows.add(new SystemRow(catalog, column -> row.getField(result.getColumnNames().indexOf(column))));
            }
        }
        return rows;
    }

    private record SystemRow(String catalog, Function<String, Object> values)
    {
        Name name()
        {
            return new Place(catalog, text("schema_name")).name(text("table_name"));
        }

        String text(String column)
        {
            return (String) values.apply(column);
        }

        ZonedDateTime time(String column)
        {
            return ((SqlTimestampWithTimeZone) values.apply(column)).toZonedDateTime();
        }
    }
}
