package io.deltaclone.storage;

import io.trino.filesystem.TrinoInput;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.function.Executable;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.ValueSource;

import java.io.FileNotFoundException;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.FileTime;
import java.time.Duration;
import java.time.Instant;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;

import static io.deltaclone.error.DeltaCloneErrorCode.DELTA_CLONE_LOCATION_NOT_ALLOWED;
import static io.deltaclone.storage.TestingStorage.bytes;
import static io.deltaclone.storage.TestingStorage.list;
import static io.deltaclone.storage.TestingStorage.localProperties;
import static io.deltaclone.storage.TestingStorage.read;
import static io.deltaclone.storage.TestingStorage.with;
import static io.deltaclone.storage.TestingStorage.write;
import static io.trino.memory.context.AggregatedMemoryContext.newSimpleAggregatedMemoryContext;
import static io.trino.testing.assertions.TrinoExceptionAssert.assertTrinoExceptionThrownBy;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

final class TestLocalStorage
{
    private Path disk;
    private StoragePath root;
    private TestingStorage catalog;
    private Storage storage;

    @BeforeEach
    void start(@TempDir Path folder)
            throws IOException
    {
        disk = Files.createDirectory(folder.toRealPath().resolve("lake"));
        root = StoragePath.parse(disk.toString());
        catalog = new TestingStorage(localProperties(disk));
        storage = catalog.storage();
    }

    @AfterEach
    void stop()
    {
        catalog.close();
    }

    @Test
    void filePathIsTheRealPath()
            throws IOException
    {
        String name = "new york/5%20/c++ #1?.parquet";
        for (String spelling : List.of(disk + "/" + name, "file:" + disk + "/" + name, "file://" + disk + "/" + name, "local:///" + name, "local:///../" + name)) {
            assertThat(storage.locate(spelling)).hasToString("file://" + disk + "/" + name);
        }
        write(storage, root.child(name), bytes("data"));
        assertThat(disk.resolve(name)).hasContent("data");
        assertThat(read(storage.inputFile(root.child(name), 4))).isEqualTo(bytes("data"));
        assertThat(list(storage, root)).containsExactly(name);
    }

    @Test
    void aFileThatIsDeletedWhileOpenIsMissingAndNotEmpty()
            throws IOException
    {
        write(storage, root.child("file"), bytes("data"));
        try (TrinoInput input = storage.inputFile(root.child("file"), 4).newInput()) {
            Files.delete(disk.resolve("file"));
            assertThatThrownBy(() -> input.readTail(4)).isInstanceOf(FileNotFoundException.class);
        }
    }

    @Test
    void nothingOutsideLocalLocationIsReached()
            throws IOException
    {
        Path neighbour = Files.writeString(Files.createDirectory(disk.resolveSibling("lake2")).resolve("file"), "theirs");
        StoragePath outside = root.child("../lake2/file");
        write(storage, root.child("ours"), bytes("ours"));
        List<Executable> operations = List.of(
                () -> storage.locate(disk + "/../lake2"),
                () -> storage.inputFile(outside),
                () -> storage.find(outside),
                () -> storage.list(outside.parent()),
                () -> write(storage, outside, bytes("ours")),
                () -> storage.copy(storage, root.child("ours"), 4, outside),
                () -> storage.link(LinkKind.HARD, outside, root.child("link")),
                () -> storage.delete(List.of(outside)),
                () -> storage.deleteFolder(outside.parent()),
                () -> storage.logStore(outside.parent()).listFrom(""));
        for (Executable operation : operations) {
            assertTrinoExceptionThrownBy(operation::execute).hasErrorCode(DELTA_CLONE_LOCATION_NOT_ALLOWED).hasMessageContaining("local.location");
        }
        assertThat(neighbour).hasContent("theirs");
    }

    @Test
    void absenceIsToldFromFailure()
            throws IOException
    {
        write(storage, root.child("folder/file"), bytes("data"));
        for (String absent : List.of("missing", "folder", "folder/file/below")) {
            assertThat(storage.find(root.child(absent))).isEmpty();
            assertThatThrownBy(() -> read(storage.inputFile(root.child(absent)))).isInstanceOf(FileNotFoundException.class);
        }
        assertThat(list(storage, root.child("missing"))).isEmpty();

        Files.createSymbolicLink(disk.resolve("loop"), disk.resolve("loop"));
        assertThatThrownBy(() -> read(storage.inputFile(root.child("loop")))).isInstanceOf(IOException.class).isNotInstanceOf(FileNotFoundException.class);
        assertThatThrownBy(() -> storage.find(root.child("loop"))).isInstanceOf(IOException.class);
        assertThatThrownBy(() -> storage.resolveLinks(root.child("loop/x"))).isInstanceOf(IOException.class);
    }

    @Test
    void stagingLeavesNoTemporaryFile()
            throws IOException
    {
        for (boolean first : List.of(true, false)) {
            try (StagedFile file = storage.stage(root.child("file"), newSimpleAggregatedMemoryContext())) {
                assertThat(file.publishIfAbsent()).isEqualTo(first);
            }
        }
        try (StagedFile abandoned = storage.stage(root.child("other"), newSimpleAggregatedMemoryContext())) {
            abandoned.output().write(new byte[1_000_000]);
            assertThat(list(storage, root)).containsExactly("file");
        }
        assertThat(disk.toFile().list()).containsExactly("file");
    }

    @Test
    void copyReplacesOnlyWithFileOfExpectedSize()
            throws IOException
    {
        StoragePath target = root.child("clone/p=1/file");
        write(storage, root.child("source"), bytes("fresh"));
        write(storage, target, bytes("stale data"));
        assertThatThrownBy(() -> storage.copy(storage, root.child("source"), 4, target)).hasMessageContaining("has 5 bytes, but 4 were expected");
        assertThatThrownBy(() -> storage.copy(storage, root.child("missing"), 5, target)).isInstanceOf(FileNotFoundException.class);
        assertThat(disk.resolve("clone/p=1/file")).hasContent("stale data");

        storage.copy(storage, root.child("source"), 5, target);
        assertThat(disk.resolve("clone/p=1/file")).hasContent("fresh");
        assertThat(Files.isSameFile(disk.resolve("source"), disk.resolve("clone/p=1/file"))).isFalse();
    }

    @ParameterizedTest
    @EnumSource(LinkKind.class)
    void linkOfLinkNamesTheOriginal(LinkKind kind)
            throws IOException
    {
        write(storage, root.child("source/file"), bytes("data"));
        write(storage, root.child("second/file"), bytes("replaced"));
        storage.link(LinkKind.SYMBOLIC, root.child("source/file"), root.child("first/file"));
        storage.link(kind, root.child("first/file"), root.child("second/file"));
        storage.link(kind, root.child("first/file"), root.child("second/file"));
        storage.link(kind, root.child("first/file"), root.child("source/file"));
        storage.deleteFolder(root.child("first"));

        assertThat(disk.resolve("second").toFile().list()).containsExactly("file");
        assertThat(disk.resolve("second/file")).hasContent("data");
        assertThat(Files.isSymbolicLink(disk.resolve("second/file"))).isEqualTo(kind == LinkKind.SYMBOLIC);
        assertThat(Files.isSameFile(disk.resolve("second/file"), disk.resolve("source/file"))).isTrue();
        assertThatThrownBy(() -> storage.link(kind, root.child("missing"), root.child("link"))).isInstanceOf(FileNotFoundException.class);
    }

    @Test
    void resolvesLinksAsFarAsTheyExist()
            throws IOException
    {
        Files.createSymbolicLink(disk.resolve("alias"), Files.createDirectory(disk.resolve("real")));
        Files.createSymbolicLink(disk.resolve("broken"), Path.of("alias/gone"));
        assertThat(storage.resolveLinks(root.child("alias/a/b"))).isEqualTo(root.child("real/a/b"));
        assertThat(storage.resolveLinks(root.child("broken"))).isEqualTo(root.child("real/gone"));
        assertThat(storage.resolveLinks(root.child("broken/x"))).isEqualTo(root.child("real/gone/x"));
    }

    @Test
    void listingAndDeletingNeverFollowLinks()
            throws IOException
    {
        write(storage, root.child("source/p=1/file"), bytes("data"));
        Files.createDirectories(disk.resolve("source/empty"));
        StoragePath clone = root.child("clone");
        for (int way = 0; way < 2; way++) {
            storage.link(LinkKind.SYMBOLIC, root.child("source/p=1/file"), clone.child("a/file"));
            Files.createSymbolicLink(disk.resolve("clone/a/folder"), disk.resolve("source"));
            assertThat(list(storage, clone)).containsExactly("a/file", "a/folder");
            if (way == 0) {
                storage.deleteEmptyFolders(clone);
                storage.delete(List.of(clone.child("a/file"), clone.child("a/folder"), clone.child("missing")));
                storage.deleteEmptyFolders(clone);
            }
            else {
                storage.deleteFolder(clone);
            }
            assertThat(disk.resolve("clone")).doesNotExist();
        }
        Files.createSymbolicLink(disk.resolve("clone"), disk.resolve("source"));
        storage.deleteFolder(clone);
        storage.deleteFolder(clone);
        assertThat(disk.toFile().list()).containsExactly("source");
        assertThat(disk.resolve("source/p=1/file")).hasContent("data");
        assertThat(disk.resolve("source/empty")).exists();
    }

    @Test
    void emptyFoldersGoAndSoDoAbandonedTemporaryFiles()
            throws IOException
    {
        write(storage, root.child("t/full/file"), bytes("data"));
        Files.createDirectories(disk.resolve("t/empty/below"));
        try (StagedFile running = storage.stage(root.child("t/running/file"), newSimpleAggregatedMemoryContext());
                StagedFile _ = storage.stage(root.child("t/crashed/file"), newSimpleAggregatedMemoryContext())) {
            FileTime old = FileTime.from(Instant.now().minus(Duration.ofDays(2)));
            Files.setLastModifiedTime(disk.resolve("t/crashed").toFile().listFiles()[0].toPath(), old);
            Files.setLastModifiedTime(disk.resolve("t/full/file"), old);
            storage.deleteEmptyFolders(root.child("t"));
            running.publish();
            assertThat(disk.resolve("t").toFile().list()).containsExactlyInAnyOrder("full", "running");
        }
    }

    @Test
    void listingSurvivesDeletion()
            throws IOException
    {
        for (int file = 0; file < 20; file++) {
            write(storage, root.child("t/p=%s/%s".formatted(file % 4, file)), bytes("data"));
        }
        try (Stream<StoredFile> files = storage.list(root.child("t"))) {
            Iterator<StoredFile> iterator = files.iterator();
            iterator.next();
            storage.deleteFolder(root.child("t"));
            assertThat(iterator).isExhausted();
        }
    }

    @ParameterizedTest
    @ValueSource(strings = {"_delta_log", "_delta_log/_sidecars"})
    void linkedLogFolderIsCheckedAndNeverCleaned(String linked)
            throws IOException
    {
        write(storage, root.child("prod/_delta_log/_sidecars/file"), bytes("theirs"));
        Path link = disk.resolve("dev/t").resolve(linked);
        Files.createDirectories(link.getParent());
        Files.createSymbolicLink(link, disk.resolve("prod").resolve(linked));
        try (TestingStorage restricted = new TestingStorage(with(localProperties(disk), Map.of("delta.clone.allowed-locations", "local:///dev")))) {
            assertTrinoExceptionThrownBy(() -> restricted.storage().logStore(root.child("dev/t"))).hasErrorCode(DELTA_CLONE_LOCATION_NOT_ALLOWED);
        }

        LogStore log = storage.logStore(root.child("dev/t"));
        log.delete(log.listSubfolder("_sidecars"));
        assertThat(log.listSubfolder("_sidecars")).hasSize(1);

        Files.createSymbolicLink(disk.resolve("alias"), disk.resolve("prod"));
        LogStore ofLinkedTable = storage.logStore(root.child("alias"));
        ofLinkedTable.delete(ofLinkedTable.listSubfolder("_sidecars"));
        assertThat(log.listSubfolder("_sidecars")).isEmpty();
    }

    @Test
    void allowedLocationsHoldBySegmentAndThroughLinks()
            throws IOException
    {
        Files.createSymbolicLink(disk.resolve("dev"), Files.createDirectory(disk.resolve("volume")));
        Files.createSymbolicLink(disk.resolve("dev/out"), Files.createDirectory(disk.resolve("prod")));
        Files.createSymbolicLink(disk.resolve("dev/dangling"), disk.resolve("prod/later"));
        Files.createSymbolicLink(disk.resolve("dev/in"), disk.resolve("dev/t"));
        try (TestingStorage restricted = new TestingStorage(with(localProperties(disk), Map.of("delta.clone.allowed-locations", "local:///dev/, s3://bucket/dev")))) {
            Storage guarded = restricted.storage();
            for (String allowed : List.of("dev", "dev/t/file", "volume/t", "dev/in/file", "s3a://bucket/dev/t")) {
                guarded.checkAllowed(root.resolveUri(allowed));
            }
            for (String refused : List.of(".", "dev2/t", "dev/../prod", "dev/%2E%2E/prod", "dev/out/t", "dev/dangling", "s3://bucket/dev2", "s3://other/dev/t")) {
                assertTrinoExceptionThrownBy(() -> guarded.checkAllowed(root.resolveUri(refused)))
                        .hasErrorCode(DELTA_CLONE_LOCATION_NOT_ALLOWED)
                        .hasMessageContaining("delta.clone.allowed-locations");
                storage.checkAllowed(root.resolveUri(refused));
            }
        }
    }
}
