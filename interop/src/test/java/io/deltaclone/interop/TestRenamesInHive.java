package io.deltaclone.interop;

import com.google.common.hash.HashCode;
import com.google.inject.Module;
import com.google.inject.Provider;
import io.deltaclone.DeltaCloneConnectorFactory;
import io.deltaclone.testing.Client;
import io.deltaclone.testing.Connectors;
import io.deltaclone.testing.Lake;
import io.trino.metastore.HiveMetastoreFactory;
import io.trino.metastore.Table;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.Map;
import java.util.Optional;
import java.util.function.UnaryOperator;

import static io.deltaclone.testing.Statements.shallow;
import static io.deltaclone.write.ForeignCommits.contents;
import static io.trino.metastore.PrincipalPrivileges.NO_PRIVILEGES;
import static io.trino.testing.TestingNames.randomNameSuffix;
import static org.assertj.core.api.Assertions.assertThat;

/**
 * On a rename, Hive 4 moves the folder of an external table that it has itself made of a managed one. Clones hold paths into that folder.
 */
final class TestRenamesInHive
{
    private static final String CATALOG = "translating";

    private static Provider<HiveMetastoreFactory> metastores;

    @BeforeAll
    static void addCatalog()
    {
        Module exposeMetastore = binder -> metastores = binder.getProvider(HiveMetastoreFactory.class);
        Connectors.install(CATALOG, new DeltaCloneConnectorFactory(exposeMetastore), UnaryOperator.identity());
        Map<String, String> properties = new HashMap<>(HiveMetastore.shared().catalogProperties());
        properties.putAll(Map.of("fs.local.enabled", "true", "local.location", "/"));
        properties.put("delta.clone.registry-location", Lake.shared().newLocation());
        Lake.shared().runner().createCatalog(CATALOG, CATALOG, properties);
    }

    @ParameterizedTest
    @CsvSource({"false, false", "false, true", "true, false"})
    void theFolderStays(boolean purged, boolean toAnotherSchema)
            throws IOException
    {
        Client client = new Client(CATALOG);
        String schema = "s_" + randomNameSuffix();
        String location = Lake.shared().newLocation();
        client.run("CREATE SCHEMA %s WITH (location = '%s')".formatted(schema, location), "CREATE SCHEMA %s_other".formatted(schema));
        // Hive moves a folder that lies in its schema's, under its table's name
        client.run("CREATE TABLE %s.src WITH (location = '%s/src') AS SELECT 1 id".formatted(schema, location));
        markAsTranslated(schema, purged);
        Path folder = client.folder(schema + ".src");
        Map<Path, HashCode> before = contents(folder);
        String renamed = schema + (toAnotherSchema ? "_other" : "") + ".renamed";

        client.run(shallow(schema + ".src", schema + ".c"), "ALTER TABLE %s.src RENAME TO %s".formatted(schema, renamed));
        assertThat(contents(folder)).isEqualTo(before);
        assertThat(client.folder(renamed)).isEqualTo(folder);
        assertThat(client.ids(renamed)).containsExactly(1);

        client.run("ALTER TABLE %s RENAME TO %1$s_again".formatted(renamed), "DROP TABLE %s_again".formatted(renamed));
        assertThat(client.ids(schema + ".c")).containsExactly(1);
        assertThat(Files.exists(folder.resolve("_delta_log"))).isEqualTo(!purged);
    }

    private static void markAsTranslated(String schema, boolean purged)
    {
        io.trino.metastore.HiveMetastore metastore = metastores.get().createMetastore(Optional.empty());
        Table entry = Table.builder(metastore.getTable(schema, "src").orElseThrow())
                .setParameter("TRANSLATED_TO_EXTERNAL", "TRUE")
                .setParameter("external.table.purge", String.valueOf(purged))
                .build();
        metastore.replaceTable(schema, "src", entry, NO_PRIVILEGES, Map.of());
    }
}
