package io.deltaclone.write.file;

import com.google.common.io.Closer;
import io.airlift.log.Logger;
import io.deltaclone.storage.Storage;
import io.deltaclone.storage.StoragePath;
import io.deltaclone.write.common.WriteTarget;
import io.trino.memory.context.AggregatedMemoryContext;
import io.trino.spi.TrinoException;

import java.io.IOException;
import java.util.ArrayList;
import java.util.List;

import static com.google.common.base.Verify.verify;
import static io.deltaclone.error.DeltaCloneErrorCode.DELTA_CLONE_STORAGE_ERROR;
import static io.trino.memory.context.AggregatedMemoryContext.newSimpleAggregatedMemoryContext;

/**
 * Every file that one sink makes, so that all of them can be taken back. Nothing is written but through here, and only in the table's folder.
 */
public final class NewFiles
{
    private static final Logger log = Logger.get(NewFiles.class);

    private final Storage storage;
    private final WriteTarget target;
    private final AggregatedMemoryContext memory = newSimpleAggregatedMemoryContext();
    private final List<NewFile> started = new ArrayList<>();

    public NewFiles(Storage storage, WriteTarget target)
    {
        this.storage = storage;
        this.target = target;
    }

    public WriteTarget target()
    {
        return target;
    }

    public AggregatedMemoryContext memory()
    {
        return memory;
    }

    /**
     * @param name relative to the table's folder, not encoded
     */
    public NewFile start(String name)
    {
        StoragePath path = target.root().child(name);
        verify(target.root().contains(path), "%s is outside the table", path);
        started.add(new NewFile(storage, path, memory, this::failure));
        return started.getLast();
    }

    public void discardAll()
    {
        try (Closer closer = Closer.create()) {
            closer.register(() -> storage.delete(started.stream().map(NewFile::path).toList()));
            started.forEach(file -> closer.register(file::discardUnpublished));
        }
        catch (IOException e) {
            log.warn(e, "Could not delete the files of a failed write to %s; vacuum will", target.root());
        }
    }

    public TrinoException failure(IOException cause)
    {
        return new TrinoException(
                DELTA_CLONE_STORAGE_ERROR,
                "Could not write a file in %s: %s. The table is unchanged; check the store's space and permissions, then run the statement again".formatted(target.root(), cause),
                cause);
    }
}
