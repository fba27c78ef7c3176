package io.deltaclone.interop;

import com.azure.storage.blob.sas.BlobContainerSasPermission;
import com.azure.storage.blob.sas.BlobServiceSasSignatureValues;
import io.deltaclone.storage.ObjectStoreContract;
import io.deltaclone.storage.Storage;
import io.deltaclone.storage.StoragePath;
import io.deltaclone.storage.TestingStorage;
import io.trino.spi.security.ConnectorIdentity;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

import java.io.IOException;
import java.time.OffsetDateTime;
import java.util.Arrays;
import java.util.Map;

import static io.deltaclone.error.DeltaCloneErrorCode.DELTA_CLONE_INVALID_LOCATION;
import static io.deltaclone.interop.Azurite.ACCOUNT;
import static io.deltaclone.interop.Azurite.OTHER_ACCOUNT;
import static io.deltaclone.storage.TestingStorage.bytes;
import static io.deltaclone.storage.TestingStorage.cacheProperties;
import static io.deltaclone.storage.TestingStorage.commit;
import static io.deltaclone.storage.TestingStorage.list;
import static io.deltaclone.storage.TestingStorage.randomBytes;
import static io.deltaclone.storage.TestingStorage.read;
import static io.deltaclone.storage.TestingStorage.with;
import static io.deltaclone.storage.TestingStorage.write;
import static io.trino.filesystem.azure.AzureFileSystemConstants.EXTRA_CREDENTIALS_AZURE_SAS_TOKEN_PREFIX;
import static io.trino.testing.assertions.TrinoExceptionAssert.assertTrinoExceptionThrownBy;
import static java.time.ZoneOffset.UTC;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

/**
 * Microsoft's client and Trino's file system, against Azurite.
 */
final class TestAzureStorage
        extends ObjectStoreContract
{
    private static final int SIZE = 1_000_000;

    @AutoClose
    private TestingStorage catalog;

    @BeforeAll
    void start()
    {
        catalog = new TestingStorage(with(Azurite.shared().catalogProperties(), cacheProperties(Workspace.newFolder("cache"))));
    }

    @Override
    protected TestingStorage catalog()
    {
        return catalog;
    }

    @Override
    protected StoragePath newFolder()
    {
        return StoragePath.parse(Azurite.shared().createContainer(ACCOUNT)).child("t");
    }

    @Override
    protected long bytesPassed()
    {
        return Azurite.shared().bytesPassed();
    }

    @Test
    void copyToAnotherAccountIsStreamed()
            throws IOException
    {
        StoragePath target = StoragePath.parse(Azurite.shared().createContainer(OTHER_ACCOUNT));
        assertThat(bytesPassedByCopy(catalog.storage(), SIZE, newFolder(), target)).isGreaterThan(2 * SIZE);
    }

    @Test
    void copyOnTheServerWorksWithASharedAccessSignature()
            throws IOException
    {
        StoragePath folder = newFolder();
        String signature = Azurite.shared().client(ACCOUNT).getBlobContainerClient(folder.authority().split("@")[0])
                .generateSas(new BlobServiceSasSignatureValues(
                        OffsetDateTime.now(UTC).plusHours(1),
                        BlobContainerSasPermission.parse("rwc")));
        Storage storage = catalog.storage(ConnectorIdentity.forUser("user")
                .withExtraCredentials(Map.of(EXTRA_CREDENTIALS_AZURE_SAS_TOKEN_PREFIX + ACCOUNT, signature))
                .build());
        assertThat(bytesPassedByCopy(storage, SIZE, folder, folder)).isLessThan(SIZE / 10);
    }

    @Test
    @Tag("slow")
    void copyOfSeveralBlocks()
            throws IOException
    {
        assertThat(bytesPassedByCopy(catalog.storage(), 110_000_000, newFolder(), newFolder())).isLessThan(SIZE / 10);
    }

    @Test
    void mistakesAreNamed()
            throws IOException
    {
        Storage storage = catalog.storage();
        assertTrinoExceptionThrownBy(() -> storage.locate("abfss://c@lake.dfs.elsewhere.localhost/t"))
                .hasErrorCode(DELTA_CLONE_INVALID_LOCATION)
                .hasMessageContaining("azure.endpoint");
        assertThatThrownBy(() -> list(storage, storage.locate("abfss://absent@lake.dfs.localhost/t")))
                .isInstanceOf(IOException.class)
                .hasMessageContaining("container does not exist");

        StoragePath folder = newFolder();
        try (TestingStorage wrongKey = new TestingStorage(with(Azurite.shared().catalogProperties(), Map.of("azure.access-key", "a2V5")))) {
            assertThatThrownBy(() -> commit(wrongKey.storage().logStore(folder), 0, bytes("ours")))
                    .isExactlyInstanceOf(IOException.class)
                    .hasMessageContaining("403");
        }
        assertThat(list(storage, folder)).isEmpty();
    }

    private long bytesPassedByCopy(Storage storage, int size, StoragePath from, StoragePath to)
            throws IOException
    {
        StoragePath source = from.child("source");
        StoragePath target = to.child("copy");
        byte[] content = randomBytes(1, size);
        write(storage, source, content);
        long before = bytesPassed();
        storage.copy(storage, source, size, target);
        long passed = bytesPassed() - before;
        assertThat(Arrays.mismatch(read(storage.inputFile(target)), content)).isEqualTo(-1);
        return passed;
    }
}
