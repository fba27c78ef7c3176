package io.deltaclone.operation.safety;

import com.google.common.hash.HashCode;
import io.deltaclone.testing.Client;
import io.deltaclone.testing.Folders;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;

import static com.google.common.collect.Iterables.getOnlyElement;
import static io.deltaclone.error.DeltaCloneErrorCode.DELTA_CLONE_LOCATION_OVERLAP;
import static io.deltaclone.testing.Folders.dataFiles;
import static io.deltaclone.testing.Statements.AS_ICEBERG;
import static io.deltaclone.testing.Statements.EXPIRED;
import static io.deltaclone.testing.Statements.MAINTAIN;
import static io.deltaclone.testing.Statements.at;
import static io.deltaclone.testing.Statements.cloneSchema;
import static io.deltaclone.testing.Statements.deep;
import static io.deltaclone.testing.Statements.shallow;
import static io.deltaclone.testing.Statements.vacuum;
import static io.deltaclone.write.ForeignCommits.contents;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

/**
 * A table or a registry in another table's folder: refused when it is made, and never deleted if it gets there anyway.
 */
final class TestNestedFolders
        extends SafetyTest
{
    @ParameterizedTest
    @ValueSource(strings = {"..", ".", "claims", "a/b"})
    void noTableIsMadeInOrAroundAnEmptyRegistry(String relative)
            throws IOException
    {
        home.create("src", 1);
        iceberg().create("ice", 1);
        Folders.delete(registry("home"));

        assertNoTableCanBeMadeAt(registry("home").resolve(relative).normalize());
    }

    @Test
    void aFolderThatOnlyStartsLikeTheRegistrysIsFree()
    {
        home.create("src", 1);
        home.run(deep("src", "c", at(registry("home") + "_tables")));
        assertThat(home.ids("c")).containsExactly(1);
    }

    @Test
    void noTableIsMadeInARegistryByWayOfALinkOrASchema()
            throws IOException
    {
        home.create("src", 1);
        Path link = Files.createSymbolicLink(newFolder(), Files.createDirectories(registry("home")));
        home.assertFails(deep("src", "c", at(link.resolve("t"))), DELTA_CLONE_LOCATION_OVERLAP, "registry");
        assertThatThrownBy(() -> home.run(cloneSchema("main", "dev", at(registry("home"))))).hasMessageContaining("registry");
        assertThat(home.column("SELECT table_name FROM information_schema.tables WHERE table_schema = 'dev'")).isEmpty();
    }

    @Test
    void noTableIsMadeInAPeersRegistry()
    {
        Client watcher = catalog("watcher", Map.of("delta.clone.peer-registries", "file://" + registry("home")));
        watcher.create("src", 1);
        watcher.assertFails(deep("src", "c", at(registry("home").getParent())), DELTA_CLONE_LOCATION_OVERLAP, "registry");
    }

    @ParameterizedTest
    @ValueSource(strings = {"inner", "data/inner"})
    void noTableIsMadeInsideAnIcebergTable(String relative)
    {
        home.create("src", 1);
        iceberg().create("ice", 1);
        home.run(shallow("ice", "outer_clone", AS_ICEBERG, EXPIRED));

        assertNoTableCanBeMadeAt(iceberg().folder("outer_clone").resolve(relative));
    }

    @Test
    void noCleanupEntersARegistry()
            throws IOException
    {
        home.create("around", 1);
        Path registry = home.folder("around").resolve("r");
        Client inside = catalog("inside", "home", registry, Map.of());
        inside.create("src", 2);
        inside.run(shallow("src", "c"));
        Map<Path, HashCode> entries = contents(registry);

        // One catalog is configured with this registry, and the other has never heard of it
        inside.emptyAndVacuum("around");
        home.run(vacuum("around"));
        assertThat(dataFiles(registry.getParent())).isEmpty();
        home.run("DROP TABLE around", MAINTAIN);
        assertThat(contents(registry)).isEqualTo(entries);

        inside.run("DROP TABLE src");
        assertThat(inside.ids("c")).containsExactly(2);
    }

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void expiryLeavesATableInTheClonesFolder(boolean asIceberg)
            throws IOException
    {
        iceberg().create("ice", 1);
        home.run(shallow("ice", "c", EXPIRED, asIceberg ? AS_ICEBERG : "format => 'delta'"));
        Path nested = putDeltaTableIn((asIceberg ? iceberg() : home).folder("c").resolve("data/nested"));
        Map<Path, HashCode> before = contents(nested);

        home.run(MAINTAIN, MAINTAIN);
        assertThat(home.tables("main")).doesNotContain("c");
        assertThat(contents(nested)).isEqualTo(before);
    }

    @Test
    void vacuumAndDropLeaveTablesInTheFolder()
            throws IOException
    {
        home.create("around", 1);
        Path around = home.folder("around");
        Path own = getOnlyElement(dataFiles(around));
        Path nested = putDeltaTableIn(around.resolve("year=2026/nested"));
        Map<Path, HashCode> before = contents(nested);
        iceberg().run("CREATE TABLE ice WITH (location = 'file://%s/ice') AS SELECT 3 id".formatted(around));

        home.emptyAndVacuum("around");
        assertThat(own).doesNotExist();
        home.run("DROP TABLE around", MAINTAIN);
        assertThat(around.resolve("_delta_log")).doesNotExist();
        assertThat(contents(nested)).isEqualTo(before);
        assertThat(iceberg().ids("ice")).containsExactly(3);
    }

    // As another engine would, which knows no such rule
    private Path putDeltaTableIn(Path folder)
            throws IOException
    {
        home.create("pattern", 2);
        return Folders.copy(home.folder("pattern"), folder);
    }

    private void assertNoTableCanBeMadeAt(Path folder)
    {
        for (String statement : List.of(
                deep("src", "x", at(folder)),
                shallow("src", "x", at(folder)),
                deep("ice", "x", AS_ICEBERG, at(folder)),
                "CREATE TABLE x (id integer) WITH (location = '%s')".formatted(folder),
                "CREATE TABLE x WITH (location = '%s') AS SELECT 1 id".formatted(folder))) {
            home.assertFails(statement, DELTA_CLONE_LOCATION_OVERLAP, folder.toString());
        }
        assertThat(folder.resolve("_delta_log")).doesNotExist();
    }
}
