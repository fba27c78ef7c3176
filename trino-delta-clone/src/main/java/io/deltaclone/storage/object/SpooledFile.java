package io.deltaclone.storage.object;

import com.azure.core.exception.HttpResponseException;
import com.google.cloud.storage.StorageException;
import com.google.common.base.Throwables;
import com.google.common.io.ByteStreams;
import io.airlift.log.Logger;
import io.deltaclone.storage.OutcomeUnknownException;
import io.deltaclone.storage.StagedFile;
import io.deltaclone.storage.StoragePath;
import io.trino.filesystem.Location;
import io.trino.filesystem.TrinoFileSystem;
import io.trino.memory.context.AggregatedMemoryContext;
import io.trino.spi.TrinoException;

import java.io.FileNotFoundException;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.nio.file.FileAlreadyExistsException;

import static io.deltaclone.error.DeltaCloneErrorCode.DELTA_CLONE_UNSAFE_LOG_STORE;
import static io.deltaclone.storage.object.ObjectStore.failure;
import static java.lang.Math.toIntExact;
import static java.net.HttpURLConnection.HTTP_FORBIDDEN;

/**
 * Trino's streams can't be aborted: closing one publishes it. So the store hears nothing of a file until it is published,
 * and a stream whose upload fails is left unclosed.
 */
final class SpooledFile
        implements StagedFile
{
    private static final Logger log = Logger.get(SpooledFile.class);
    private static final int SMALL_FILE_SIZE = 4 * 1024 * 1024;
    private static final int MAX_ARRAY_SIZE = Integer.MAX_VALUE - 8;
    private static final Object LARGE_REPLACEMENT = new Object();

    private final TrinoFileSystem fileSystem;
    private final StoragePath path;
    private final Location location;
    private final long exclusiveSizeLimit;
    private final AggregatedMemoryContext memory;
    private final Spool spool;

    SpooledFile(TrinoFileSystem fileSystem, StoragePath path, Location location, long exclusiveSizeLimit, AggregatedMemoryContext memory)
    {
        this.fileSystem = fileSystem;
        this.path = path;
        this.location = location;
        this.exclusiveSizeLimit = exclusiveSizeLimit;
        this.memory = memory.newAggregatedMemoryContext();
        this.spool = new Spool(this.memory.newLocalMemoryContext(SpooledFile.class.getSimpleName()));
    }

    @Override
    public OutputStream output()
    {
        return spool;
    }

    @Override
    public void publish()
            throws IOException
    {
        if (spool.size() <= SMALL_FILE_SIZE) {
            replace();
        }
        else if (!create()) {
            // Only an array can replace a file in one step. This is rare, and one at a time bounds the heap it takes.
            synchronized (LARGE_REPLACEMENT) {
                replace();
            }
        }
    }

    @Override
    public boolean publishIfAbsent()
            throws IOException
    {
        if (spool.size() >= exclusiveSizeLimit) {
            throw new TrinoException(
                    DELTA_CLONE_UNSAFE_LOG_STORE,
                    "Cannot write %s safely: with azure.multipart-write-enabled=true, racing writers of one file mix their blocks. Switch that catalog property off".formatted(path));
        }
        return create();
    }

    @Override
    public void close()
    {
        try {
            spool.discard();
        }
        catch (IOException e) {
            log.warn(e, "Cannot close the temporary copy of %s", path);
        }
        memory.close();
    }

    private void replace()
            throws IOException
    {
        if (spool.size() > MAX_ARRAY_SIZE) {
            throw new IOException(("Cannot replace %s: on this store a file of over 2 GB can only be created. Move it out of the way and "
                    + "try again").formatted(path));
        }
        byte[] content = new byte[toIntExact(spool.size())];
        ByteStreams.readFully(spool.read(), content);
        try {
            fileSystem.newOutputFile(location).createOrOverwrite(content);
        }
        catch (IOException | RuntimeException e) {
            throw failure("write", path, e);
        }
    }

    private boolean create()
            throws IOException
    {
        OutputStream upload;
        try {
            if (fileSystem.newInputFile(location).exists()) {
                return false;
            }
            upload = fileSystem.newOutputFile(location).create(memory);
            spool.read().transferTo(upload);
        }
        catch (FileAlreadyExistsException _) {
            return false;
        }
        catch (IOException | RuntimeException e) {
            throw failure("write", path, e);
        }
        try {
            upload.close();
            return true;
        }
        catch (IOException | RuntimeException e) {
            return isOursAfter(e);
        }
    }

    private static boolean isDenial(Exception failure)
    {
        return Throwables.getCausalChain(failure).stream().anyMatch(cause -> switch (cause) {
            case HttpResponseException azure -> azure.getResponse() != null && azure.getResponse().getStatusCode() == HTTP_FORBIDDEN;
            case StorageException google -> google.getCode() == HTTP_FORBIDDEN;
            default -> false;
        });
    }

    // A refusal proves nothing, since the client may have retried a request that had succeeded. These streams can't mark
    // a file as ours, so the content decides: each commit holds an id of its own.
    private boolean isOursAfter(Exception failure)
            throws IOException
    {
        try (InputStream stored = fileSystem.newInputFile(location).newStream()) {
            return ContentDigest.of(stored).equals(ContentDigest.of(spool.read()));
        }
        catch (IOException | RuntimeException e) {
            failure.addSuppressed(e);
            if (e instanceof FileNotFoundException && isDenial(failure)) {
                throw failure("write", path, failure);
            }
            throw new OutcomeUnknownException("Cannot tell whether %s was created: %s".formatted(path, Throwables.getRootCause(failure)), failure);
        }
    }
}
