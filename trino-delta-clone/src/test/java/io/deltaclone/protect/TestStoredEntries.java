package io.deltaclone.protect;

import com.google.common.io.Resources;
import io.deltaclone.protect.entry.Attempt;
import io.deltaclone.protect.entry.CleanupMarker;
import io.deltaclone.protect.entry.IcebergCloneEntry;
import io.deltaclone.protect.entry.KnownPeer;
import io.deltaclone.protect.entry.SchemaRun;
import io.deltaclone.protect.entry.SnapshotPin;
import io.deltaclone.protect.registry.KeptFiles;
import io.deltaclone.protect.registry.Registry;
import io.deltaclone.storage.StoragePath;
import io.deltaclone.storage.TestingStorage;
import io.deltaclone.table.TableName;
import io.deltaclone.table.lineage.CloneKind;
import io.deltaclone.table.lineage.SourceFormat;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

import java.io.IOException;
import java.net.URISyntaxException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Instant;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;

import static io.deltaclone.error.DeltaCloneErrorCode.DELTA_CLONE_BAD_REGISTRY;
import static io.trino.testing.assertions.TrinoExceptionAssert.assertTrinoExceptionThrownBy;
import static org.assertj.core.api.Assertions.assertThat;

/**
 * Entries are stored under the names of their records' components, so a renamed one would break users' registries.
 * The archives of earlier releases hold the kinds that are not here. Never change the stored files.
 */
final class TestStoredEntries
{
    private static final StoragePath SOURCE = StoragePath.parse("s3://b/source");
    private static final StoragePath CLONE = StoragePath.parse("s3://b/clone");
    private static final TableName SOURCE_NAME = new TableName("lake", "dev", "source");
    private static final TableName CLONE_NAME = new TableName("lake", "dev", "clone");
    private static final Instant NOON = Instant.parse("2026-12-25T12:00:00Z");

    @Test
    void entriesOfTheFirstFormatOpen()
            throws URISyntaxException
    {
        Path folder = Path.of(Resources.getResource("registry-format-1").toURI());
        try (TestingStorage storage = new TestingStorage(TestingStorage.localProperties(folder))) {
            Registry registry = new Registry(storage.storage(), null, StoragePath.parse(folder.toString()));

            assertThat(registry.formatOne().records("entry")).containsExactly(
                    new IcebergCloneEntry(CLONE, CLONE_NAME, true, CloneKind.SHALLOW, "lake.dev.source", Set.of(SOURCE)).toRecord());
            assertThat(registry.pins().find("entry"))
                    .contains(new SnapshotPin(CLONE_NAME, CLONE, SourceFormat.DELTA, SOURCE_NAME, SOURCE, "id", 7));
            assertThat(registry.attempts().find("entry"))
                    .contains(new Attempt(CLONE_NAME, CLONE, true, "id", "me", "digest", SOURCE, 7, Optional.empty(), Set.of(), Optional.empty(), NOON));
            assertThat(registry.markers().find("entry")).contains(new CleanupMarker(SOURCE, true, false, NOON));
            assertThat(registry.schemaRuns().find("entry")).contains(new SchemaRun(NOON, NOON.plusSeconds(1)));
            assertThat(registry.formatOne().peers().find("entry"))
                    .contains(new KnownPeer("other", StoragePath.parse("s3://b/registry"), SOURCE));
        }
    }

    @Test
    void aListOfKeptFilesThatHasLostSomeIsRefused(@TempDir Path folder)
            throws IOException
    {
        Path list = folder.resolve("list.txt");
        Path data = Files.createFile(Files.createDirectory(folder.resolve("table")).resolve("#1"));
        StoragePath table = StoragePath.parse(data.getParent().toString());
        try (TestingStorage storage = new TestingStorage(TestingStorage.localProperties(folder))) {
            KeptFiles kept = new KeptFiles(storage.storage(), StoragePath.parse(list.toString()), table);
            List<StoragePath> files = List.of(table.child("#1"), table.child("a\nb/é"));
            kept.write(files.iterator());
            try (Stream<StoragePath> read = kept.read()) {
                assertThat(read.toList()).isEqualTo(files);
            }

            List<String> lines = Files.readAllLines(list);
            for (List<String> rest : List.of(lines.subList(1, 3), lines.subList(0, 2))) {
                Files.write(list, rest);
                assertTrinoExceptionThrownBy(kept::read).hasErrorCode(DELTA_CLONE_BAD_REGISTRY).hasMessageContaining("is damaged");
            }
            Files.delete(list);
            assertTrinoExceptionThrownBy(kept::read).hasErrorCode(DELTA_CLONE_BAD_REGISTRY).hasMessageContaining("is missing");
            Files.delete(data);
            assertThat(kept.read()).isEmpty();
        }
    }
}
