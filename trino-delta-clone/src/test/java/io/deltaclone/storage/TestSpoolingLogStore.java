package io.deltaclone.storage;

import com.azure.core.exception.HttpResponseException;
import com.azure.core.http.HttpHeaders;
import com.azure.core.http.HttpResponse;
import com.google.cloud.storage.StorageException;
import com.google.common.reflect.Reflection;
import io.airlift.units.DataSize;
import io.deltaclone.storage.log.ExclusiveCreateLogStore;
import io.deltaclone.storage.object.AzureStore;
import io.trino.filesystem.Location;
import io.trino.filesystem.TrinoFileSystem;
import io.trino.filesystem.TrinoOutputFile;
import io.trino.filesystem.azure.AzureFileSystemConfig;
import io.trino.filesystem.memory.MemoryFileSystem;
import io.trino.memory.context.AggregatedMemoryContext;
import org.junit.jupiter.api.Test;
import reactor.core.publisher.Flux;
import reactor.core.publisher.Mono;

import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.ByteBuffer;
import java.nio.charset.Charset;
import java.nio.file.FileAlreadyExistsException;
import java.util.Collection;
import java.util.List;
import java.util.stream.Stream;

import static io.deltaclone.error.DeltaCloneErrorCode.DELTA_CLONE_UNSAFE_LOG_STORE;
import static io.deltaclone.storage.TestingStorage.bytes;
import static io.deltaclone.storage.TestingStorage.commit;
import static io.trino.testing.assertions.TrinoExceptionAssert.assertTrinoExceptionThrownBy;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

/**
 * The code for Azure and Google Cloud Storage, on Trino's in-memory file system, whose streams also create their file
 * on close and only if it is absent. This says nothing about the two services themselves.
 */
final class TestSpoolingLogStore
        extends LogStoreContract
{
    @Override
    protected LogStore newLog()
    {
        return logOn(OutputStream::close, Long.MAX_VALUE);
    }

    @Test
    void lostReplyIsSettledByReadingBack()
            throws IOException
    {
        LogStore log = logOn(
                upload -> {
                    upload.close();
                    throw new FileAlreadyExistsException("the retry met the first attempt");
                },
                Long.MAX_VALUE);
        assertThat(commit(log, 0, bytes("ours"))).isTrue();
    }

    @Test
    void lostRequestLeavesOutcomeUnknown()
    {
        LogStore log = logOn(
                _ -> {
                    throw new IOException("timed out");
                },
                Long.MAX_VALUE);
        assertThatThrownBy(() -> commit(log, 0, bytes("ours"))).isInstanceOf(OutcomeUnknownException.class).hasMessageContaining("timed out");
    }

    @Test
    void denialIsAPlainFailure()
    {
        Exception azure = new HttpResponseException("not permitted", new Forbidden());
        for (Exception denial : List.of(azure, new StorageException(403, "not permitted"))) {
            LogStore log = logOn(
                    _ -> {
                        throw new IOException("Error closing file", denial);
                    },
                    Long.MAX_VALUE);
            assertThatThrownBy(() -> commit(log, 0, bytes("ours"))).isExactlyInstanceOf(IOException.class)
                    .hasMessageContaining("not permitted");
        }
    }

    @Test
    void commitThatRivalsCouldDamageIsRefused()
            throws IOException
    {
        LogStore log = logOn(OutputStream::close, 4);
        assertTrinoExceptionThrownBy(() -> commit(log, 0, bytes("1234")))
                .hasErrorCode(DELTA_CLONE_UNSAFE_LOG_STORE)
                .hasMessageContaining("azure.multipart-write-enabled");
        assertThat(commit(log, 0, bytes("123"))).isTrue();
    }

    private static final class Forbidden
            extends HttpResponse
    {
        Forbidden()
        {
            super(null);
        }

        @Override
        public int getStatusCode()
        {
            return 403;
        }

        @Override
        @SuppressWarnings("deprecation") // it is abstract
        public String getHeaderValue(String name)
        {
            return null;
        }

        @Override
        public HttpHeaders getHeaders()
        {
            return new HttpHeaders();
        }

        @Override
        public Flux<ByteBuffer> getBody()
        {
            return Flux.empty();
        }

        @Override
        public Mono<byte[]> getBodyAsByteArray()
        {
            return Mono.empty();
        }

        @Override
        public Mono<String> getBodyAsString()
        {
            return Mono.empty();
        }

        @Override
        public Mono<String> getBodyAsString(Charset charset)
        {
            return Mono.empty();
        }
    }

    private interface Finish
    {
        void close(OutputStream upload)
                throws IOException;
    }

    private static LogStore logOn(Finish finish, long exclusiveSizeLimit)
    {
        MemoryFileSystem memory = new MemoryFileSystem();
        TrinoFileSystem fileSystem = Reflection.newProxy(TrinoFileSystem.class, (_, method, arguments) -> {
            // The in-memory file system has no buckets.
            Object[] inMemory = Stream.of(arguments)
                    .map(argument -> switch (argument) {
                        case Location location -> inMemory(location);
                        case Collection<?> locations -> locations.stream().map(location -> inMemory((Location) location)).toList();
                        default -> argument;
                    })
                    .toArray();
            Object result = method.invoke(memory, inMemory);
            return result instanceof TrinoOutputFile file ? new FinishedBy(file, finish) : result;
        });
        AzureFileSystemConfig config = new AzureFileSystemConfig()
                .setMultipartWriteEnabled(true)
                .setWriteBlockSize(DataSize.ofBytes(exclusiveSizeLimit));
        StoragePath table = StoragePath.parse("abfs://lake@account.dfs.core.windows.net/table");
        return new ExclusiveCreateLogStore(new AzureStore(fileSystem, fileSystem, config), table, _ -> {});
    }

    private static Location inMemory(Location location)
    {
        return Location.of("memory:///" + location.path());
    }

    private record FinishedBy(TrinoOutputFile file, Finish finish)
            implements TrinoOutputFile
    {
        @Override
        public OutputStream create(AggregatedMemoryContext memory)
        {
            return new ByteArrayOutputStream()
            {
                @Override
                public void close()
                        throws IOException
                {
                    OutputStream upload = file.create(memory);
                    writeTo(upload);
                    finish.close(upload);
                }
            };
        }

        @Override
        public void createOrOverwrite(byte[] data)
                throws IOException
        {
            file.createOrOverwrite(data);
        }

        @Override
        public Location location()
        {
            return file.location();
        }
    }
}
