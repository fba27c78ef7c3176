package io.deltaclone.storage;

import com.google.common.util.concurrent.Uninterruptibles;
import io.deltaclone.job.copy.Copier;
import io.deltaclone.job.copy.Transfer;
import io.deltaclone.storage.GcsObjects.Refusal;
import io.deltaclone.table.file.FileStamp;
import io.trino.filesystem.TrinoInput;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

import java.io.FileNotFoundException;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.stream.IntStream;
import java.util.stream.Stream;

import static io.deltaclone.storage.TestingStorage.bytes;
import static io.deltaclone.storage.TestingStorage.cacheProperties;
import static io.deltaclone.storage.TestingStorage.read;
import static io.deltaclone.storage.TestingStorage.with;
import static io.trino.testing.TestingNames.randomNameSuffix;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

/**
 * Google's client and Trino's file system, against {@link MockGcs}.
 */
final class TestGcsStorage
        extends ObjectStoreContract
{
    @AutoClose
    private final MockGcs gcs = new MockGcs();
    @AutoClose
    private TestingStorage catalog;
    private Storage storage;
    private StoragePath table;

    @BeforeAll
    void start(@TempDir Path cache)
    {
        catalog = new TestingStorage(with(gcs.catalogProperties(), cacheProperties(cache)));
        storage = catalog.storage();
    }

    @BeforeEach
    void fill()
    {
        gcs.beforeRequest(_ -> {});
        table = newFolder();
        List.of("/a", "/b c", "/p/", "/p/d", "2/e").forEach(name -> gcs.objects().put(key(name), bytes(name)));
    }

    @Override
    protected TestingStorage catalog()
    {
        return catalog;
    }

    @Override
    protected StoragePath newFolder()
    {
        return StoragePath.parse("gs://bucket-%s/t".formatted(randomNameSuffix()));
    }

    @Override
    protected long bytesPassed()
    {
        return gcs.bytesPassed();
    }

    @Test
    void aFailedItemOfABatchFailsTheDelete()
            throws IOException
    {
        gcs.objects().held().add(key("/b c"));
        List<StoragePath> files = Stream.of("a", "missing", "b c").map(table::child).toList();
        assertThatThrownBy(() -> storage.delete(files)).isInstanceOf(IOException.class).hasMessageContainingAll(table + "/b c", "on hold");
        assertThatThrownBy(() -> storage.deleteFolder(table)).isInstanceOf(IOException.class).hasMessageContaining("on hold");

        gcs.objects().held().clear();
        IntStream.range(0, 250).forEach(number -> gcs.objects().put(key("/" + number), new byte[0]));
        storage.deleteFolder(table);
        assertThat(gcs.objects().keys(key(""))).containsExactly(key("2/e"));
    }

    @Test
    void aChangeOfStorageClassIsNoOverwrite()
            throws IOException
    {
        StoragePath file = table.child("a");
        Instant created = gcs.objects().get(key("/a"), Optional.empty()).created();
        assertThat(TestingStorage.list(storage, table)).containsExactly("a", "b c", "p/d");
        try (Stream<StoredFile> files = storage.list(table)) {
            assertThat(files).contains(new StoredFile(file, 2, created));
        }
        assertThat(new FileStamp(2, created.toEpochMilli()).wasOverwritten(storage, file)).isFalse();
        assertThat(new FileStamp(2, created.plus(GcsObjects.UPDATED_AFTER).toEpochMilli()).wasOverwritten(storage, file)).isFalse();
        assertThat(new FileStamp(2, created.toEpochMilli() - 1).wasOverwritten(storage, file)).isTrue();
    }

    @Test
    void aFileThatGoesDuringAReadIsMissingUnlessItWasReplaced()
            throws IOException
    {
        assertThat(read(storage.inputFile(table.child("a")))).asString().isEqualTo("/a");

        before("alt=media", () -> gcs.objects().delete(key("/a")));
        assertThatThrownBy(() -> read(storage.inputFile(table.child("a")))).isInstanceOf(FileNotFoundException.class);

        before("alt=media", () -> gcs.objects().put(key("/b c"), bytes("other")));
        assertThatThrownBy(() -> read(storage.inputFile(table.child("b c"))))
                .isInstanceOf(IOException.class)
                .isNotInstanceOf(FileNotFoundException.class);

        before("alt=media", () -> gcs.objects().delete(key("/p/d")));
        try (TrinoInput input = storage.inputFile(table.child("p/d")).newInput()) {
            assertThatThrownBy(() -> input.readTail(2)).isInstanceOf(FileNotFoundException.class);
        }
    }

    @Test
    void aSourceThatIsOverwrittenAfterItWasMeasuredIsNotCopied()
    {
        before("rewriteTo", () -> gcs.objects().put(key("/a"), bytes("longer")));
        assertThatThrownBy(() -> storage.copy(storage, table.child("a"), 2, table.child("copy"))).isInstanceOf(WrongSizeException.class);
        assertThat(gcs.objects().keys(key("/copy"))).isEmpty();
    }

    @Test
    void aRewritableFileIsCopiedOnTheServerAndNeverOverAGoodCopy()
            throws IOException
    {
        StoragePath original = table.child("a");
        FileStamp stamp = new FileStamp(2, storage.find(original).orElseThrow().lastModified().toEpochMilli());
        Transfer transfer = new Transfer(original, table.child("copy"), OptionalLong.of(2), Optional.of(stamp), Optional.empty());
        Copier copier = new Copier(storage, storage, Optional.empty());
        copier.run(transfer, Optional.empty());
        assertThat(gcs.downloads()).doesNotContain(key("/a"));

        before("rewriteTo", () -> {
            gcs.beforeRequest(_ -> {});
            // The store's times are whole milliseconds
            Uninterruptibles.sleepUninterruptibly(Duration.ofMillis(2));
            gcs.objects().put(key("/a"), bytes("/z"));
        });
        assertThatThrownBy(() -> copier.run(transfer, Optional.empty())).hasMessageContaining("overwritten");
        assertThat(read(storage.inputFile(transfer.to()))).isEqualTo(bytes("/a"));
        assertThat(TestingStorage.list(storage, table)).containsExactly("a", "b c", "copy", "p/d");
    }

    @Test
    void aCopyIsStreamedIfItIsRefusedOrWouldUseTheWrongAccount()
            throws IOException
    {
        try (TestingStorage other = new TestingStorage(gcs.catalogProperties())) {
            other.storage().copy(storage, table.child("a"), 2, table.child("foreign"));
        }
        before("rewriteTo", () -> {
            throw new Refusal(403, "not permitted");
        });
        storage.copy(storage, table.child("a"), 2, table.child("refused"));

        assertThat(gcs.downloads()).filteredOn(key("/a")::equals).hasSize(2);
        assertThat(read(storage.inputFile(table.child("foreign")))).isEqualTo(bytes("/a"));
        assertThat(read(storage.inputFile(table.child("refused")))).isEqualTo(bytes("/a"));
    }

    private void before(String partOfRequest, Runnable action)
    {
        gcs.beforeRequest(request -> {
            if (request.contains(partOfRequest)) {
                action.run();
            }
        });
    }

    private String key(String suffix)
    {
        return table.authority() + table.path() + suffix;
    }
}
