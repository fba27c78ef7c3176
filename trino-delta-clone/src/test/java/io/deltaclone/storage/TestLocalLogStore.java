package io.deltaclone.storage;

import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.io.TempDir;

import java.nio.file.Path;

import static io.trino.testing.TestingNames.randomNameSuffix;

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

    @Override
    protected LogStore newLog()
    {
        Storage storage = catalog.storage();
        return storage.logStore(storage.locate("local:///new york/5%/" + randomNameSuffix()));
    }
}
