package io.deltaclone.storage.s3;

import io.deltaclone.storage.object.ObjectStore;
import io.deltaclone.storage.s3.S3Key.Condition;
import io.trino.memory.context.LocalMemoryContext;
import org.jspecify.annotations.Nullable;
import software.amazon.awssdk.core.exception.SdkException;
import software.amazon.awssdk.services.s3.model.CompletedPart;

import java.io.IOException;
import java.io.InterruptedIOException;
import java.io.OutputStream;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.UUID;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.Executor;

/**
 * The stream of an object being written. A full part is uploaded while the next one fills, so at most two lie on the heap.
 * An object that fits in one part takes one request.
 */
final class S3Upload
        extends OutputStream
{
    // S3 takes 10,000 parts, so they grow as their number does.
    private static final int PARTS_PER_SIZE_STEP = 1000;

    private final S3Key key;
    private final UUID write;
    private final Executor executor;
    private final LocalMemoryContext memory;
    private final List<CompletableFuture<CompletedPart>> parts = new ArrayList<>();

    private PartBuffer buffer = new PartBuffer();
    private long bytesInFlight;
    private @Nullable String upload;
    // False from the first failure on, so that an object with a gap can never be published.
    private boolean writable = true;
    private boolean completed;

    S3Upload(S3Key key, UUID write, Executor executor, LocalMemoryContext memory)
    {
        this.key = key;
        this.write = write;
        this.executor = executor;
        this.memory = memory;
    }

    @Override
    public void write(int value)
            throws IOException
    {
        write(new byte[] {(byte) value}, 0, 1);
    }

    @Override
    public void write(byte[] bytes, int offset, int length)
            throws IOException
    {
        Objects.checkFromIndexSize(offset, length, bytes.length);
        seal();
        long capacity = buffer.capacity();
        for (int end = offset + length; offset < end; ) {
            if (buffer.size() == partSize()) {
                sendPart();
            }
            int count = (int) Math.min(end - offset, partSize() - buffer.size());
            buffer.write(bytes, offset, count);
            offset += count;
        }
        if (buffer.capacity() != capacity) {
            memory.setBytes(buffer.capacity() + bytesInFlight);
        }
        writable = true;
    }

    /**
     * Sends all but the request that makes the object visible.
     */
    void finishWriting()
            throws IOException
    {
        seal();
        if (isMultipart()) {
            sendPart();
            awaitLastPart();
        }
    }

    boolean isMultipart()
    {
        return upload != null;
    }

    void complete(Condition condition)
    {
        if (upload == null) {
            key.put(write, buffer, condition);
        }
        else {
            key.completeUpload(upload, parts.stream().map(CompletableFuture::join).toList(), condition);
        }
        completed = true;
    }

    void release()
    {
        if (upload != null && !completed) {
            // A part that arrived after the abort would be kept and billed.
            CompletableFuture.allOf(parts.toArray(CompletableFuture<?>[]::new)).exceptionally(_ -> null).join();
            key.abortUpload(upload);
        }
        upload = null;
        writable = false;
        buffer = new PartBuffer();
        memory.close();
    }

    private void seal()
            throws IOException
    {
        if (!writable) {
            throw new IOException("Cannot write %s: it is closed, or an earlier write failed".formatted(key.path()));
        }
        writable = false;
    }

    private long partSize()
    {
        return key.access().partSize() * (1L + parts.size() / PARTS_PER_SIZE_STEP);
    }

    private void sendPart()
            throws IOException
    {
        awaitLastPart();
        try {
            if (upload == null) {
                upload = key.startUpload(write);
            }
        }
        catch (SdkException e) {
            throw ObjectStore.failure("write", key.path(), e);
        }
        String id = upload;
        int number = parts.size() + 1;
        PartBuffer content = buffer;
        parts.add(CompletableFuture.supplyAsync(() -> key.uploadPart(id, number, content), executor));
        bytesInFlight = content.capacity();
        buffer = new PartBuffer();
    }

    private void awaitLastPart()
            throws IOException
    {
        try {
            if (!parts.isEmpty()) {
                parts.getLast().get();
            }
        }
        catch (InterruptedException _) {
            Thread.currentThread().interrupt();
            throw new InterruptedIOException("Interrupted while writing " + key.path());
        }
        catch (ExecutionException e) {
            throw ObjectStore.failure("write", key.path(), e);
        }
    }
}
