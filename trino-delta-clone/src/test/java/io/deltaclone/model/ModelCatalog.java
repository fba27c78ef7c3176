package io.deltaclone.model;

import io.deltaclone.testing.FrugalClient;
import io.deltaclone.testing.Lake;
import io.deltaclone.testing.TableScanner;
import io.trino.Session;
import io.trino.testing.MaterializedResult;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import java.util.stream.Stream;

import static io.trino.testing.TestingNames.randomNameSuffix;
import static org.assertj.core.api.Assertions.assertThat;

/**
 * A catalog with a metastore and a registry of its own, so that whatever is left in them is a history's.
 */
final class ModelCatalog
{
    private final Lake lake = Lake.shared();
    private final String name = "model_" + randomNameSuffix();
    private final Path folder = lake.folder().resolve(name);
    private final Session session;
    private final FrugalClient client;

    ModelCatalog()
    {
        lake.addCatalog(name, Map.of("delta.clone.registry-location", "file://" + folder.resolve(".registry"), "delta.vacuum.min-retention", "0s"));
        session = lake.newSchema(name);
        client = new FrugalClient(lake, session);
    }

    String schema()
    {
        return session.getSchema().orElseThrow();
    }

    MaterializedResult execute(String sql)
    {
        return client.execute(sql);
    }

    MaterializedResult scan(String table)
    {
        return new TableScanner(lake.runner(), session).scan(table);
    }

    MaterializedResult scan(String table, long version)
    {
        return new TableScanner(lake.runner(), session).scan(table, version);
    }

    Path folderOf(String table)
    {
        return lake.tableFolder(session, table);
    }

    void assertEmpty()
            throws IOException
    {
        Path tables = folder.resolve(schema());
        try (Stream<Path> left = Files.walk(tables).skip(1); Stream<Path> entries = Files.walk(folder.resolve(".registry"))) {
            // The file metastore leaves an empty folder for each name
            assertThat(left.filter(path -> !tables.relativize(path).toString().matches("t\\d"))).as("managed files and folders").isEmpty();
            assertThat(entries.filter(Files::isRegularFile)).as("registry entries").isEmpty();
        }
    }
}
