package io.deltaclone.storage;

import com.google.common.util.concurrent.Futures;
import io.trino.filesystem.TrinoInput;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

import java.io.FileNotFoundException;
import java.io.IOException;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;

import static io.deltaclone.storage.TestingStorage.bytes;
import static io.deltaclone.storage.TestingStorage.list;
import static io.deltaclone.storage.TestingStorage.randomBytes;
import static io.deltaclone.storage.TestingStorage.read;
import static io.deltaclone.storage.TestingStorage.write;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

/**
 * What an object store promises beside its log. The catalog has a file cache.
 */
public abstract class ObjectStoreContract
        extends LogStoreContract
{
    private static final int SIZE = 2_500_000;

    protected abstract TestingStorage catalog();

    /**
     * An empty folder, each time in another bucket or container.
     */
    protected abstract StoragePath newFolder();

    /**
     * Between the catalog and the store so far, in both directions.
     */
    protected abstract long bytesPassed();

    @Override
    protected LogStore newLog()
    {
        return catalog().storage().logStore(newFolder());
    }

    @Test
    void namesStayAsTheyAreAndFoldersEndAtASlash()
            throws IOException
    {
        Storage storage = catalog().storage();
        StoragePath folder = newFolder();
        List<String> names = List.of("a", "p=1%3A2/b c", "p=Zürich/d", "p=c++/e&f#g?h");
        for (String name : names) {
            write(storage, folder.child("t/" + name), bytes(name));
            storage.copy(storage, folder.child("t/" + name), bytes(name).length, folder.child("t2/" + name));
            assertThat(read(storage.inputFile(folder.child("t2/" + name)))).isEqualTo(bytes(name));
        }
        assertThat(list(storage, folder.child("t"))).isEqualTo(names);
        assertThat(storage.find(folder.child("t/a")).map(StoredFile::size)).contains(1L);
        assertThat(storage.find(folder.child("t"))).isEmpty();

        storage.delete(List.of(folder.child("t/missing"), folder.child("t/" + names.get(1))));
        assertThat(list(storage, folder.child("t"))).hasSize(3).doesNotContain(names.get(1));
        storage.deleteFolder(folder.child("t"));
        assertThat(list(storage, folder)).isEqualTo(names.stream().map(name -> "t2/" + name).toList());
    }

    @ParameterizedTest
    @ValueSource(ints = {0, SIZE})
    void copyPassesNoDataAndReplacesItsTarget(int size)
            throws IOException
    {
        Storage storage = catalog().storage();
        StoragePath source = newFolder().child("source");
        StoragePath target = newFolder().child("target");
        write(storage, source, randomBytes(1, size));
        write(storage, target, bytes("earlier"));

        long before = bytesPassed();
        storage.copy(catalog().storage(), source, size, target);
        assertThat(bytesPassed() - before).isLessThan(SIZE / 20);
        assertThat(Arrays.mismatch(read(storage.inputFile(target)), randomBytes(1, size))).isEqualTo(-1);
    }

    @Test
    void copyOnTheServerHasAChecksumThatIsOursUntilItIsOverwritten()
            throws IOException
    {
        Storage storage = catalog().storage();
        StoragePath source = newFolder().child("source");
        StoragePath copy = source.parent().child("copy");
        write(storage, source, bytes("abc"));
        assertThat(storage.copiesOnServer(storage, source, copy)).isTrue();
        storage.copy(storage, source, 3, copy);

        StoreChecksum checksum = storage.storeChecksum(copy).orElseThrow();
        assertThat(checksum.writtenHere()).isTrue();
        for (String content : List.of("abc", "abd")) {
            StoreChecksum.Check check = checksum.begin();
            check.update(bytes(content), 0, 3);
            assertThat(check.matches()).as(content).isEqualTo(content.equals("abc"));
        }

        write(storage, copy, bytes("abd"));
        assertThat(storage.storeChecksum(copy).orElseThrow().writtenHere()).isFalse();
    }

    @Test
    void copyOfTheWrongFileLeavesNothing()
            throws IOException
    {
        Storage storage = catalog().storage();
        StoragePath folder = newFolder();
        write(storage, folder.child("source"), bytes("abc"));

        assertThatThrownBy(() -> storage.copy(storage, folder.child("source"), 2, folder.child("copy")))
                .isInstanceOf(WrongSizeException.class);
        assertThatThrownBy(() -> storage.copy(storage, folder.child("gone"), 3, folder.child("copy")))
                .isInstanceOf(FileNotFoundException.class);
        assertThat(list(storage, folder)).containsExactly("source");
    }

    @Test
    void racingCopiesOfOneFileAllSucceed()
            throws Exception
    {
        Storage storage = catalog().storage();
        StoragePath folder = newFolder();
        write(storage, folder.child("source"), randomBytes(1, 1000));
        Callable<Object> copy = () -> {
            storage.copy(storage, folder.child("source"), 1000, folder.child("copy"));
            return true;
        };
        try (ExecutorService executor = Executors.newFixedThreadPool(6)) {
            executor.invokeAll(Collections.nCopies(12, copy)).forEach(Futures::getUnchecked);
        }
        assertThat(read(storage.inputFile(folder.child("copy")))).isEqualTo(randomBytes(1, 1000));
    }

    @Test
    void cacheServesOnlyWhatTheStoreHasNow()
            throws IOException
    {
        Storage storage = catalog().storage();
        StoragePath file = newFolder().child("data");
        // Each of one size, mostly within one second, and the last as the first
        for (int seed : List.of(1, 2, 1)) {
            write(storage, file, randomBytes(seed, SIZE));
            assertThat(Arrays.mismatch(readCached(file), randomBytes(seed, SIZE))).isEqualTo(-1);
        }

        long before = bytesPassed();
        assertThat(Arrays.mismatch(readCached(file), randomBytes(1, SIZE))).isEqualTo(-1);
        assertThat(bytesPassed() - before).isLessThan(SIZE / 20);
        for (int round = 1; round <= 2; round++) {
            read(storage.inputFile(file));
            assertThat(bytesPassed() - before).as("a read that does not ask for the cache").isGreaterThan((long) round * SIZE);
        }

        storage.delete(List.of(file));
        assertThatThrownBy(() -> readCached(file)).isInstanceOf(FileNotFoundException.class);
    }

    private byte[] readCached(StoragePath file)
            throws IOException
    {
        try (TrinoInput input = catalog().cache().cached(catalog().storage().inputFile(file, SIZE)).newInput()) {
            return input.readFully(0, SIZE).getBytes();
        }
    }
}
