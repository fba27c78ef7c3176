package io.deltaclone.format.delta.damage;

import com.fasterxml.jackson.databind.node.JsonNodeFactory;
import com.fasterxml.jackson.databind.node.ObjectNode;
import com.google.common.collect.Iterables;
import io.deltaclone.scan.ScanTest;
import io.deltaclone.testing.Lake;
import io.deltaclone.testing.Sampled;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Set;

import static io.deltaclone.error.DeltaCloneErrorCode.DELTA_CLONE_FILE_MISSING;
import static io.deltaclone.error.DeltaCloneErrorCode.DELTA_CLONE_LOCATION_NOT_ALLOWED;
import static io.deltaclone.write.ForeignCommits.actions;
import static java.util.UUID.randomUUID;
import static org.assertj.core.api.Assertions.assertThat;

/**
 * A log that names a file outside {@code delta.clone.allowed-locations}. The file is there and sound, so only the fence can refuse it.
 */
@Sampled(oneIn = 2)
final class TestAllowedLocations
        extends ScanTest
{
    private static final String FENCED = "fenced";

    enum Escape
    {
        ABSOLUTE,
        ABSOLUTE_WITH_DOTS,
        DOTS,
        ENCODED_DOTS,
        LINKED_FILE,
        LINKED_FOLDER,
    }

    private final Path inside = lake.folder().resolve("fence/inside");
    // Its name starts like the allowed folder's
    private final Path outside = lake.folder().resolve("fence/inside-not").resolve(schema);
    private final Path table = inside.resolve(schema);

    @BeforeAll
    static void addCatalog()
    {
        Lake lake = Lake.shared();
        lake.addCatalog(FENCED, Map.of("hive.metastore.catalog.dir", "file://" + lake.folder().resolve(Lake.CATALOG), "delta.clone.allowed-locations", lake.folder() + "/fence/inside"));
    }

    @BeforeEach
    void createTable()
            throws IOException
    {
        Files.createDirectories(outside);
        run("CREATE TABLE t WITH (location = '%s', deletion_vectors_enabled = true) AS SELECT * FROM (VALUES 1, 2) t(id)".formatted(table), "DELETE FROM t WHERE id = 2");
    }

    @ParameterizedTest
    @EnumSource
    void aDataFile(Escape escape)
            throws IOException
    {
        String path = moveOut(only(".parquet"), escape);
        restateLastFile("t", add -> add.put("path", path));
        assertRefused();
    }

    @ParameterizedTest
    @EnumSource
    void aVector(Escape escape)
            throws IOException
    {
        Path file = only(".bin");
        String path = moveOut(file, escape);
        restateLastFile("t", add -> {
            ObjectNode vector = add.withObjectProperty("deletionVector");
            // A vector in the table's folder is named by a prefix, which is not encoded, and an id
            if (Set.of(Escape.DOTS, Escape.LINKED_FILE, Escape.LINKED_FOLDER).contains(escape)) {
                vector.put("pathOrInlineDv", path.replace(file.getFileName().toString(), "") + vector.get("pathOrInlineDv").asText());
            }
            else {
                vector.put("storageType", "p").put("pathOrInlineDv", escape == Escape.ENCODED_DOTS ? "file://" + table + "/" + path : path);
            }
        });
        assertRefused();
    }

    @ParameterizedTest
    @EnumSource
    void aSidecar(Escape escape)
            throws IOException
    {
        run("ALTER TABLE t SET PROPERTIES checkpoint_interval = 2");
        Path checkpoint = table.resolve("_delta_log/00000000000000000002.checkpoint.parquet");
        Path sidecars = table.resolve("_delta_log/_sidecars");
        Path sidecar = Files.move(checkpoint, Files.createDirectories(sidecars).resolve("files.parquet"));
        ObjectNode pointer = JsonNodeFactory.instance.objectNode().put("sizeInBytes", Files.size(sidecar)).put("modificationTime", 0).put("path", "files.parquet");
        Path manifest = table.resolve("_delta_log/00000000000000000002.checkpoint.%s.json".formatted(randomUUID()));
        List<String> definition = List.of(action("protocol", actions("t", "protocol").getLast()), action("metaData", actions("t", "metaData").getLast()));
        Files.write(manifest, Iterables.concat(definition, List.of(action("sidecar", pointer))));
        assertThat(column("SELECT id FROM %s.%s.t".formatted(FENCED, schema))).containsExactly(1);

        if (escape == Escape.LINKED_FOLDER) {
            Files.createSymbolicLink(sidecars, Files.move(sidecars, outside.resolve("sidecars")));
        }
        else {
            Files.write(manifest, Iterables.concat(definition, List.of(action("sidecar", pointer.put("path", moveOut(sidecar, escape))))));
        }
        run("CALL %s.system.flush_metadata_cache()".formatted(FENCED));
        // Of a sidecar's path only the name counts, so nothing but a link leads out at all
        assertFails("SELECT id FROM %s.%s.t".formatted(FENCED, schema), escape.name().startsWith("LINKED") ? DELTA_CLONE_LOCATION_NOT_ALLOWED : DELTA_CLONE_FILE_MISSING, "_sidecars");
    }

    @Test
    void aCommit()
            throws IOException
    {
        moveOut(table.resolve("_delta_log/00000000000000000001.json"), Escape.LINKED_FILE);
        assertRefused();
    }

    /**
     * @return a path for it, relative to the folder that it was in
     */
    private String moveOut(Path file, Escape escape)
            throws IOException
    {
        Path moved = Files.move(file, outside.resolve(file.getFileName()));
        String relative = file.getParent().relativize(moved).toString();
        return switch (escape) {
            case ABSOLUTE -> "file://" + moved;
            case ABSOLUTE_WITH_DOTS -> "file://" + file.getParent() + "/" + relative;
            case DOTS -> relative;
            case ENCODED_DOTS -> relative.replace("../", "%2e%2E%2F");
            case LINKED_FILE -> Files.createSymbolicLink(file, moved).getFileName().toString();
            case LINKED_FOLDER -> Files.createSymbolicLink(file.resolveSibling("way"), outside).getFileName() + "/" + file.getFileName();
        };
    }

    private void assertRefused()
            throws IOException
    {
        assertThat(column("SELECT id FROM t")).as("without the fence").containsExactly(1);
        String clone = "CALL %s.system.%%s_clone(source => '%2$s.t', target => '%2$s.dev', location => '%3$s-dev'%%s)".formatted(FENCED, schema, table);
        for (String statement : List.of(
                "SELECT id FROM %s.%s.t".formatted(FENCED, schema),
                clone.formatted("shallow", ""),
                clone.formatted("shallow", ", link => 'hard'"),
                clone.formatted("deep", ""))) {
            assertFails(statement, DELTA_CLONE_LOCATION_NOT_ALLOWED, "delta.clone.allowed-locations");
        }
        assertThat(column("SHOW TABLES")).containsExactly("t");
        assertThat(files(outside)).hasSize(1);
    }

    private Path only(String suffix)
            throws IOException
    {
        return Iterables.getOnlyElement(files(table).stream().filter(file -> file.toString().endsWith(suffix)).toList());
    }
}
