package io.deltaclone.storage;

import io.deltaclone.table.file.FileStamp;
import io.trino.filesystem.TrinoInput;
import io.trino.spi.security.ConnectorIdentity;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

import java.io.FileNotFoundException;
import java.io.IOException;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.IntStream;
import java.util.stream.Stream;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

/**
 * Google's client and Trino's file system, against {@link MockGcs}.
 */
final class TestGcsStorage
{
    private static final StoragePath TABLE = StoragePath.parse("gs://bucket/t");

    @AutoClose
    private MockGcs gcs;
    @AutoClose
    private TestingStorage catalog;
    private Storage storage;

    @BeforeEach
    void start()
            throws IOException
    {
        gcs = MockGcs.start();
        catalog = new TestingStorage(Map.of(
                "fs.gcs.enabled", "true",
                "gcs.auth-type", "ACCESS_TOKEN",
                "gcs.project-id", "test",
                "gcs.endpoint", gcs.endpoint()));
        Map<String, String> token = Map.of("internal$gcs_oauth2_token", "test-token");
        storage = catalog.storage(ConnectorIdentity.forUser("user").withExtraCredentials(token).build());
        gcs.objects.addAll(List.of("t/a", "t/b c", "t/p/", "t/p/d", "t2/e"));
    }

    @Test
    void aFailedItemOfABatchFailsTheDelete()
            throws IOException
    {
        gcs.held.add("t/b c");
        List<StoragePath> files = Stream.of("a", "missing", "b c").map(TABLE::child).toList();
        assertThatThrownBy(() -> storage.delete(files)).isInstanceOf(IOException.class)
                .hasMessageContainingAll("gs://bucket/t/b c", "on hold");
        assertThatThrownBy(() -> storage.deleteFolder(TABLE)).isInstanceOf(IOException.class).hasMessageContaining("on hold");

        gcs.held.clear();
        IntStream.range(0, 250).forEach(number -> gcs.objects.add("t/" + number));
        storage.deleteFolder(TABLE);
        assertThat(gcs.objects).containsExactly("t2/e");
    }

    @Test
    void aChangeOfStorageClassIsNoOverwrite()
            throws IOException
    {
        StoragePath file = TABLE.child("a");
        assertThat(TestingStorage.list(storage, TABLE)).containsExactly("a", "b c", "p/d");
        try (Stream<StoredFile> files = storage.list(TABLE)) {
            assertThat(files.map(StoredFile::lastModified)).containsOnly(MockGcs.CREATED);
        }
        assertThat(new FileStamp(3, MockGcs.CREATED.toEpochMilli()).wasOverwritten(storage, file)).isFalse();
        assertThat(new FileStamp(3, MockGcs.UPDATED.toEpochMilli()).wasOverwritten(storage, file)).isFalse();
        assertThat(new FileStamp(3, MockGcs.CREATED.toEpochMilli() - 1).wasOverwritten(storage, file)).isTrue();
    }

    @Test
    void aFileThatGoesDuringAReadIsMissingUnlessItWasReplaced()
            throws IOException
    {
        assertThat(TestingStorage.read(storage.inputFile(TABLE.child("a")))).asString().isEqualTo("t/a");

        gcs.duringRead = Optional.of(() -> gcs.objects.remove("t/a"));
        assertThatThrownBy(() -> TestingStorage.read(storage.inputFile(TABLE.child("a")))).isInstanceOf(FileNotFoundException.class);
        assertThatThrownBy(() -> TestingStorage.read(storage.inputFile(TABLE.child("b c"))))
                .isInstanceOf(IOException.class)
                .isNotInstanceOf(FileNotFoundException.class);

        gcs.duringRead = Optional.of(() -> gcs.objects.remove("t/p/d"));
        try (TrinoInput input = storage.inputFile(TABLE.child("p/d")).newInput()) {
            assertThatThrownBy(() -> input.readTail(2)).isInstanceOf(FileNotFoundException.class);
        }
    }
}
