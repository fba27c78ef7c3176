package io.deltaclone.storage;

import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;

import static io.trino.testing.TestingNames.randomNameSuffix;
import static org.assertj.core.api.Assertions.assertThat;

final class TestLocalLogStore
        extends LogStoreContract
{
    private TestingStorage catalog;

    @BeforeAll
    void start(@TempDir Path root)
    {
        catalog = new TestingStorage(TestingStorage.localProperties(root));
    }

    @AfterAll
    void stop()
    {
        catalog.close();
    }

    // A folder this large takes several system calls to list, in no order.
    @Test
    void listingDuringCommitsHasNoGap()
            throws Exception
    {
        LogStore log = newLog();
        Path folder = Files.createDirectories(Path.of(log.folder().path()));
        try (ExecutorService executor = Executors.newSingleThreadExecutor()) {
            Future<?> writer = executor.submit(() -> {
                for (int version = 0; version < 5000; version++) {
                    Files.createFile(folder.resolve(TestingStorage.commitName(version)));
                }
                return null;
            });
            do {
                List<StoredFile> commits = log.listFrom("");
                if (!commits.isEmpty()) {
                    assertThat(commits.getLast().path().name()).isEqualTo(TestingStorage.commitName(commits.size() - 1));
                }
            }
            while (!writer.isDone());
            writer.get();
        }
        assertThat(log.listFrom("")).hasSize(5000);
    }

    @Override
    protected LogStore newLog()
    {
        Storage storage = catalog.storage();
        return storage.logStore(storage.locate("local:///new york/5%/" + randomNameSuffix()));
    }
}
